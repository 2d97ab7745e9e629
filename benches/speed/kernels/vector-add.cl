kernel void run(global const float *a, global const float *b, global float *out, int n)
{
    int i = get_global_id(0);
#if defined(RACE)
    out[i / 2] += a[i] + b[i];
#elif defined(STRAY)
    out[i + n] = a[i] + b[i];
#else
    if (i < n)
        out[i] = a[i] + b[i];
#endif
}
