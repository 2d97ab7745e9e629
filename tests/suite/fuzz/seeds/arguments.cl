typedef struct { char tag; float weight; } Pair;

kernel void take(global int *ints, constant double *reals, global uchar3 *vectors,
                 global Pair *pairs, local long *scratch, ushort count, float2 scale) {
    size_t i = get_local_id(0);
    scratch[i] = ints[i] + count;
    pairs[i].weight = reals[i] * scale.y + vectors[i].z + scratch[i];
}
