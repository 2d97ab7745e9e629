#include "expect.h"

typedef struct {
    int key;
    char name[4];
} Entry;

__constant int SIDE = 3;
__constant int SQUARES[] = {0, 1, 4, [5] = 25, SIDE * 12};
__constant int *__constant FROM_TWO = &SQUARES[2];
__constant Entry ENTRIES[] = {{1, "one"}, 2, "two", [3].name[1] = 'x'};
__constant float4 AXES[2] = {(float4)(1, 0, 0, 0), {0, 1.0f / 4, 0, 0}};
__constant char GREETING[] = "hi" "\tthere";
__constant uint MASK = SIDE > 2 && sizeof(Entry) == 8 ? ~0u << SIDE : 0;

TEST {
    EXPECT(sizeof SQUARES == 28 && SQUARES[4 * one] == 0 && SQUARES[6 * one] == 36);
    EXPECT(FROM_TWO[-one] == 1 && MASK == 0xfffffff8 && AXES[one].y == 0.25f);
    EXPECT(sizeof ENTRIES == 32 && ENTRIES[one].key == 2 && ENTRIES[one].name[2] == 'o');
    EXPECT(ENTRIES[3].name[one] == 'x' && ENTRIES[2 * one].key == 0);
    EXPECT(sizeof GREETING == 9 && GREETING[2 * one] == 9 && "abc"[one] == 'b');

    const int rows = 2;
    int grid[rows][SIDE] = {one, 2, 3, 4};
    EXPECT(grid[0][2] == 3 && grid[1][0] == 4 && grid[one][2] == 0);
    int ragged[][2] = {{one}, {2, 3}, [3] = {[1] = 4}};
    EXPECT(sizeof ragged == 32 && ragged[0][one] == 0 && ragged[3][one] == 4);
    int empty[2] = {}, braced = {one};
    EXPECT(empty[one] == 0 && braced == 1);
    Entry entry = {one, "abcd"}, entries[2] = {entry, ENTRIES[0]};
    EXPECT(entries[0].name[3] == 'd' && entries[one].name[3] == 0);

    // Each turn of a loop starts from the initialiser again.
    int total = 0;
    for (int turn = 0; turn < 3; turn++) {
        int fresh[2] = {turn};
        total += fresh[0] + fresh[1]++;
    }
    EXPECT(total == 3);
    __constant short inside[] = {7, 8};
    EXPECT(inside[one] == 8);
}
