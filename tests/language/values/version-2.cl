#include "expect.h"

int visits = 4;
__global int zeroed[3];
__global int *__global second = &zeroed[1];
atomic_int tickets = ATOMIC_VAR_INIT(10);

int next_number(void) {
    static int number = 100;
    return number++;
}

void add(int *to, int amount) {
    *to += amount;
}

TEST {
    __local int shared;
    int own = 1;
    shared = 2;
    scratch[0] = 3;
    add(&own, one);
    add(&shared, one);
    add(scratch, one);
    add(&visits, one);
    EXPECT(own == 2 && shared == 3 && scratch[0] == 4 && visits == 5);

    int *any = one ? (int *)&shared : scratch;
    EXPECT(*(__local int *)any == 3 && any != scratch && any == &shared);
    *second = 6;
    EXPECT(zeroed[one] == 6 && zeroed[2] == 0);
    EXPECT(next_number() == 100 && next_number() == 101);
    EXPECT(atomic_fetch_add(&tickets, one) == 10 && atomic_load(&tickets) == 11);
}
