#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HEADER "header.h"
#include HEADER
#define SIZE 4
#if defined(SIZE) && TWICE(SIZE) / 2 >= 4 % 3 || !defined MISSING
#  if (1 << 3) - 'a' < 0u ? -1 : ~0 * 7 >> 1
#    define VALUE 1
#  elif __has_include(<absent.h>)
#    error no "such" header
#  else
#    define VALUE 2
#  endif
#else
#  warning it's skipped
#endif
#undef SIZE
#line 40 "other.cl"
#ifndef SIZE
kernel void conditions(global int *out) { out[get_global_id(0)] = VALUE + sizeof(__FILE__); }
#endif
