#include "expect.h"

void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

int sum(const int values[], int count) {
    int total = 0;
    while (count--)
        total += *values++;
    return total;
}

int bumped(int value) {
    int *at = &value;
    return ++*at;
}

__global int *row(__global int *matrix, int number) {
    return matrix + number * 4;
}

int later(int value);

__attribute__((overloadable)) int kind(int value) { return 1; }
__attribute__((overloadable)) int kind(float value) { return 2; }
__attribute__((overloadable)) int kind(__global int *value) { return 3; }

TEST {
    int a = one, b = 2, values[4] = {1, 2, 3, 4};
    swap(&a, &b);
    swap(values, &values[3]);
    EXPECT(a == 2 && b == 1 && values[0] == 4 && 3[values] == 1);
    int count = 3;
    EXPECT(sum(values + 1, count) == 6 && count == 3 && bumped(count) == 4 && count == 3);

    // A pointer may rest just past its array.
    int *end = &values[4], *cursor = values;
    EXPECT(end[-1] == 1 && (values + 4)[-2] == 3 && *(values + 4 * one - 3) == 2);
    EXPECT(end - cursor == 4 && cursor - end == -4 && cursor < end && cursor + 4 == end);
    *cursor++ = 7;
    *++cursor += 10;
    cursor -= one;
    EXPECT(values[0] == 7 && values[2] == 13 && *cursor == 2);
    int **indirect = &cursor;
    ++*indirect;
    EXPECT(**indirect == 13 && (char *)end - (char *)cursor == 8);

    __local int tile[2][4];
    __local int(*line)[4] = tile;
    __local int *flat = &tile[0][0];
    line[one][2] = 5;
    EXPECT(flat[6] == 5 && sizeof *line == 16 && (&tile[0][0])[6 * one] == 5);

    row(scratch, 2)[one] = 0x01020304;
    EXPECT(scratch[9] == 0x01020304 && ((__global uchar *)scratch)[37] == 3);
    __global int *maybe = one ? NULL : scratch;
    EXPECT(!maybe && maybe == 0 && scratch != NULL && (maybe ? 1 : 2) == 2);
    EXPECT(*(__global int *)((uintptr_t)scratch + 36) == 0x01020304);
    EXPECT((size_t)scratch % 16 == 0);

    EXPECT(later(later(one)) == 9);
    EXPECT(kind((char)one) == 1 && kind(1.0f) == 2 && kind(scratch) == 3);
}

int later(int value) {
    value *= 3;
    return value;
}
