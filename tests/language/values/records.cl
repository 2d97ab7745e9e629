#include "expect.h"

typedef struct {
    char tag;
    float2 at;
    short sides[3];
} Shape;

struct __attribute__((packed)) Tight {
    char first;
    int numbers[2];
};

typedef struct {
    char first;
    int second __attribute__((aligned(16)));
} Loose;

struct Node {
    int value;
    struct Node *next;
};

typedef struct {
    union {
        uint bits;
        float real;
        uchar bytes[4];
    };
    struct {
        int inner;
    };
} Mixed;

enum Colour { RED, GREEN = 5, BLUE, LAST = BLUE * 2 };

Shape moved(Shape shape, float by) {
    shape.at += by;
    return shape;
}

TEST {
    EXPECT(sizeof(Shape) == 24 && __builtin_offsetof(Shape, sides[1]) == 18);
    EXPECT(sizeof(struct Tight) == 9 && sizeof(Loose) == 32 && __alignof__(Loose) == 16);

    Shape shape = {'s', (float2)(one, 2), {3, 4}};
    Shape far = moved(moved(shape, 1), 10);
    EXPECT(shape.at.x == 1 && far.at.y == 13 && far.sides[1] == 4 && far.sides[2] == 0);
    EXPECT(moved(shape, 1).at.x + moved(shape, 5).at.x == 8);
    EXPECT((one ? far : shape).at.x == 12 && (one - 1 ? far : shape).at.x == 1);
    shape = (Shape){.sides = {shape.sides[1], shape.sides[0]}, .tag = 't'};
    EXPECT(shape.sides[0] == 4 && shape.sides[1] == 3 && shape.at.y == 0);

    __global Shape *stored = (__global Shape *)scratch;
    stored[one] = far;
    stored[0] = stored[1];
    stored->sides[one]++;
    EXPECT(stored[0].sides[1] == 5 && stored[1].sides[1] == 4 && stored[0].tag == 's');

    struct Tight tight = {1, {2, 3}};
    tight.numbers[one] += 4;
    EXPECT(tight.numbers[1] == 7 && ((uchar *)&tight)[5] == 7);

    struct Node last = {2, 0}, first = {one, &last};
    int total = 0;
    for (struct Node *node = &first; node; node = node->next)
        total += node->value;
    EXPECT(total == 3);

    Mixed mixed = {.real = one, 9};
    EXPECT(mixed.bits == 0x3f800000 && mixed.bytes[3] == 0x3f && mixed.inner == 9);

    enum Colour colour = BLUE;
    EXPECT(RED == 0 && colour == 6 && LAST == 12 && sizeof colour == 4);
}
