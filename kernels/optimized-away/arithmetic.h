#define ADD(x, y) ((x) + (y))
#ifdef FPGA
#define MUL(x, y) ((DTYPE)1) // stands in for a hardware multiplier
#else
#define MUL(x, y) ((x) * (y))
#endif
