#include "expect.h"

int count(__global int *calls, int result) {
    ++*calls;
    return result;
}

int classify(int value) {
    int trail = 0;
    switch (value) {
    case 0:
        trail += 1;
    case 1 + 1:
        trail += 10;
        break;
    default:
        trail += 100;
    case -3: {
        trail += 1000;
    }
    }
    return trail;
}

// The cases lead into the middle of a loop.
int unrolled(int steps) {
    int done = 0, rounds = (steps + 2) / 3;
    switch (steps % 3) {
    case 0:
        do {
            done++;
        case 2:
            done++;
        case 1:
            done++;
        } while (--rounds > 0);
    }
    return done;
}

TEST {
    int zero = one - 1;
    scratch[0] = 0;
    EXPECT((zero && count(scratch, 1)) == 0 && (one || count(scratch, 1)) == 1 && scratch[0] == 0);
    int both = count(scratch, 5) && count(scratch, 6), either = count(scratch, 0) || zero;
    EXPECT(both == 1 && either == 0 && scratch[0] == 3);
    int folded = count(scratch, 1) && 0;
    EXPECT(folded == 0 && (1 && count(scratch, 9)) == 1 && scratch[0] == 5);
    EXPECT((zero ? count(scratch, 1) : one ? 2 : count(scratch, 3)) == 2 && scratch[0] == 5);
    EXPECT(!(zero || (one && zero)) && (0 ? 1 / zero : 4) == 4);

    int sum = 0;
    for (int i = 0, j = 10; i < j; i++, j--) {
        if (i == 1)
            continue;
        for (int i = 0;; i++)
            if (i == 2)
                break;
            else
                sum += j;
    }
    EXPECT(sum == 62);
    do {
        if (--sum > 60)
            continue;
        sum -= 50;
    } while (sum > 20);
    EXPECT(sum == 10);
    while (sum) {
        switch (sum--) {
        case 5:
            break;
        default:
            continue;
        }
        break;
    }
    EXPECT(sum == 4);

    EXPECT(classify(zero) == 11 && classify(2 * one) == 10);
    EXPECT(classify(9 * one) == 1100 && classify(-3 * one) == 1000);
    EXPECT(unrolled(7 * one) == 7 && unrolled(5 * one) == 5 && unrolled(3) == 3);

    int turns = 0;
again:
    if (++turns < 3)
        goto again;
    for (;;)
        for (;;)
            goto out;
out:
    EXPECT(turns == 3);

    int shadowed = 1;
    {
        int shadowed = 2;
        shadowed++;
    }
    EXPECT(shadowed == 1 && ({ int twice = turns * 2; twice + 1; }) == 7);
}
