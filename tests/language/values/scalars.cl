#include "expect.h"

TEST {
    int two = one + one, seven = 7 * one;
    EXPECT(seven / two == 3 && -seven / two == -3 && -seven % two == -1);
    EXPECT(two + seven * two - 1 == 15 && (two | 4 ^ seven & 5) == 3);
    EXPECT(seven - two - one == 4 && 64 / two / two == 16);
    EXPECT(one << 33 == 2 && -seven >> one == -4 && (uint)-one >> 28 == 15);
    EXPECT((long)one << 33 == 8589934592L && one << 3L == 8);

    // Small integers become int, and signed ones give way to unsigned.
    uchar byte = 200 * one;
    char negative = -one;
    EXPECT(byte + byte == 400 && ~byte == -201 && -byte == -200);
    EXPECT(negative < byte && (uchar)negative == 255);
    EXPECT((-one < 1u) == 0 && -one < 1L && (-one + 0u) / 2 == 2147483647);
    EXPECT(-1L * one < 1u && (ulong)negative == ULONG_MAX);
    byte += 100;
    EXPECT(byte == 44);
    byte /= -one;
    EXPECT(byte == 212);
    char top = 127 * one;
    top++;
    EXPECT(top == -128);

    int scaled = seven;
    scaled *= 1.5f;
    EXPECT(scaled == 10 && (int)(-2.9f * one) == -2);
    EXPECT(seven / two * 1.0f == 3.0f && seven / 2.0f == 3.5f);
    EXPECT(0.1f * one != 0.1 && (float)(0.1 * one) == 0.1f);
    EXPECT(as_uint(-(0.0f * one)) == 0x80000000 && !(0.0f * -one));

    bool truth = 256 * one, fraction = 0.5f * one, wide = (long)one << 40;
    EXPECT(truth == 1 && fraction == 1 && wide == 1 && truth + truth == 2);
    truth -= 1;
    EXPECT(truth == false && !truth == true);

    int counter = one;
    int before = counter++, after = ++counter;
    EXPECT(before == 1 && after == 3 && counter-- == 3 && counter == 2);
    int a, b;
    a = b = seven;
    EXPECT((a += 1, b -= a, a * b) == -8);
    EXPECT((byte = 257 * one) == 1);

    EXPECT(010 == 8 && 0x1F == 31 && 0b101 == 5 && 'a' == 97 && '\n' == 10);
    EXPECT('\377' == -1 && '\x41' == 'A' && '\'' == 39 && '\0' == 0);
    EXPECT(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0x80000000) == 4);
    EXPECT(0x1.8p1f == 3.0f && .5e1f == 5.0f && 0x1p-149f > 0 && sizeof(1.0) == 8);
    EXPECT(sizeof(byte + byte) == 4 && sizeof(counter++) == 4 && counter == 2);
    EXPECT(sizeof(one ? byte : 1.0f) == 4 && (one ? -1 : 1u) > 0);
}
