enum Shape { DOT, LINE = 4, BOX };
typedef struct Node { struct Node *next; int cells[2][3]; union { float real; uchar bytes[4]; }; } Node;
typedef struct __attribute__((packed)) { char tag; long value; } Packed;
constant float WEIGHTS[] = {0.5f, [2] = 1.0f / 3, BOX};
constant char TEXT[] = "a\tb\x41";

static inline Node make(int seed, private int *count) {
    Node node = {.cells = {{seed}, {1, 2}}};
    node.real = WEIGHTS[(*count)++ % 4];
    return node;
}

kernel __attribute__((vec_type_hint(int))) void types(global int *out, global Packed *packed, int n) {
    int i = get_global_id(0), count = 0, (*row)[3];
    Node nodes[2] = {make(i, &count), (Node){0}};
    nodes[0].next = &nodes[1];
    row = nodes->next->cells + 1;
    switch (i % 5) {
    case DOT: count += sizeof(Node);
    case LINE: break;
    default: goto done;
    }
    do { if (--n & 1) continue; count <<= 1; } while (n > 0 && count < 99);
done:
    packed[i].value = (long)&out[i] - (long)out;
    out[i] = count ? (*row)[2] + nodes[0].bytes[3] : TEXT[i & 3];
}
