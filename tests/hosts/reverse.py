"""Reverses an array through local memory with pyopencl; with `buggy`, the barrier is left out."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
kernel void reverse(global int *data, local int *tile) {
    int i = get_local_id(0);
    tile[i] = data[i];
#ifndef BUGGY
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[i] = tile[get_local_size(0) - 1 - i];
}
"""

context = cl.create_some_context()
queue = cl.CommandQueue(context)
options = ["-DBUGGY"] if "buggy" in sys.argv else []
reverse = cl.Program(context, SOURCE).build(options).reverse
data = pyopencl.array.arange(queue, 64, dtype=np.int32)
reverse(queue, (64,), (64,), data.data, cl.LocalMemory(data.nbytes))
print(pyopencl.array.sum(data[:2]).get())
