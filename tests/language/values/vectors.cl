#include "expect.h"

float2 turned(float2 v) {
    return (float2)(-v.y, v.x);
}

TEST {
    int4 v = (int4)(one, (int2)(2, 3), 4);
    EXPECT(all(v.wzyx == (int4)(4, 3, 2, 1)) && all(v.s11 == 2) && v.hi.x == 3);
    EXPECT(all(v.even == (int2)(1, 3)) && all(v.odd == (int2)(2, 4)) && v[2] == 3);
    v = v.yzwx;
    EXPECT(all(v == (int4)(2, 3, 4, 1)));
    v.xy = v.yx;
    v.hi.y += 10;
    EXPECT(all(v == (int4)(3, 2, 4, 11)));
    int2 pair = (int2)(one, 2), copy;
    copy = pair = pair.yx;
    EXPECT(copy.x == 2 && copy.y == 1 && pair++.x == 2 && pair.y == 2);

    // In a vector, true is -1.
    EXPECT(all((v > 3) == (int4)(0, 0, -1, -1)) && all(!(v - 2) == (int4)(0, -1, 0, 0)));
    EXPECT(all((v - 3 && v - 2) == (int4)(0, 0, -1, -1)) && all((0 || v) == -1));
    EXPECT(all((v > 3 ? v : -v) == (int4)(-3, -2, 4, 11)));
    EXPECT(all(((int2)(one, -1) ? 5 : 6) == (int2)(6, 5)) && ((int2)true).x == -1);
    EXPECT(sizeof((double2)(1) < 2) == 16 && sizeof((char2)(1) < (char)2) == 2);

    // Components are not promoted.
    uchar2 bytes = (uchar2)(200 * one, 1);
    EXPECT((bytes + bytes).x == 144 && (bytes << 9).y == 2 && (-bytes).y == 255);

    float3 three = (float3)(1.0f * one, 2, 3) * 2 + 0.5f;
    three.lo = turned(three.lo);
    EXPECT(three.x == -4.5f && three.y == 2.5f && three.hi.x == 6.5f);
    EXPECT(sizeof(float3) == 16 && vec_step(three) == 4 && vec_step(int) == 1);
    int16 wide = (int16)(v, v.wzyx, (int8)(one));
    EXPECT(wide.s4 == 11 && wide.sF == 1 && wide.lo.odd.w == 3);
    int4 braced = {one, 2, 3, 4};
    braced[one] = 9;
    EXPECT(braced.y == 9 && (braced + 1)[one + 2] == 5);

    // True is -1 in a vector that it is assigned to, but 1 as an operand or an argument.
    bool flag = one;
    float2 assigned = flag;
    EXPECT(assigned.x == -1 && (one ? flag : assigned).x == 1);
    EXPECT(mix((float2)(2), (float2)(5), flag).x == 5);

    __global int4 *memory = (__global int4 *)scratch;
    memory[1] = 0;
    memory[one].wx = (int2)(7, 8);
    (memory + 1)->yz += (int2)(1, 2);
    EXPECT(scratch[4] == 8 && scratch[5] == 1 && scratch[6] == 2 && scratch[7] == 7);
    *(__global int3 *)scratch = (int3)(4, 5, 6);
    EXPECT(all(memory[0].zyx == (int3)(6, 5, 4)));
}
