#include "header.h"
#define ITSELF ITSELF
#define APPLY(f, ...) f(__VA_ARGS__)
#define LOG(format, ...) printf(format "\n", ## __VA_ARGS__)
#define SWAP(a, b) do { \
        int kept = a; a = b; b = kept; /* three moves */ \
    } while (0)
#define EMPTY
#define NAME JOIN(ker, nel)

NAME void macros(global int *out) {
    int ITSELF = APPLY(TWICE, TWICE(__LINE__)) EMPTY, JOIN(x, 1) = FIRST(__COUNTER__, (2, 3), 4);
    SWAP(ITSELF, x1);
    _Pragma("unroll") for (int i = 0; i < 2; i++) LOG("%s %d", TEXT("a\n" 'b' + c), i);
    out[get_global_id(0)] = JOIN(0x, 1f) + JOIN(, x1) + ITSELF; // done
}
