// `one` is 1, but no compiler knows that. `tally` counts the checks that ran, and then holds the
// line of the first that failed.
#define TEST __kernel void test(__global int *tally, __global int *scratch, int one)
#define EXPECT(condition)                      \
    do {                                       \
        tally[0]++;                            \
        if (!(condition) && tally[1] == 0)     \
            tally[1] = __LINE__;               \
    } while (0)
