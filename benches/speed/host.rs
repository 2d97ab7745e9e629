//! An ordinary OpenCL host program: one timed launch on the first device of the first platform.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use serde::{Deserialize, Serialize};

use crate::workloads::Workload;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Measurement {
    /// From enqueueing the kernel to the end of `clFinish`.
    pub seconds: f64,
    /// A hash of the output.
    pub output: u64,
    /// The peak resident memory, less what was resident before the buffers were made.
    pub bytes: u64,
}

pub fn launch(workload: &Workload, n: usize, options: &str) -> Result<Measurement, Box<dyn Error>> {
    let device = Device::new(get_platforms()?[0].get_devices(CL_DEVICE_TYPE_ALL)?[0]);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, workload.source, options)?;
    let kernel = Kernel::create(&program, "run")?;
    let mut data = vec![1.0f32; workload.elements(n)];
    let resident = status_bytes("VmRSS:")?;
    let mut random = fastrand::Rng::with_seed(1);
    // Sums of small whole numbers are exact in any order, so every platform gives one output.
    let mut buffer = |least: i8, most: i8| {
        data.fill_with(|| random.i8(least..=most).into());
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        // SAFETY: `data` holds as many floats as are asked for, and is copied before the call returns.
        unsafe { Buffer::<f32>::create(&context, flags, data.len(), data.as_mut_ptr().cast()) }
    };
    let (a, b, out) = (buffer(-4, 4)?, buffer(-4, 4)?, buffer(0, 0)?);
    let (global, local) = workload.range(n);
    queue.finish()?;

    let start = Instant::now();
    let mut call = ExecuteKernel::new(&kernel);
    // SAFETY: every workload takes three buffers and an `int`.
    unsafe {
        call.set_arg(&a)
            .set_arg(&b)
            .set_arg(&out)
            .set_arg(&(n as i32))
    };
    call.set_global_work_sizes(&global)
        .set_local_work_sizes(&local);
    // SAFETY: a workload strays from its buffers only under an option that the simulator alone gets.
    unsafe { call.enqueue_nd_range(&queue) }?;
    queue.finish()?;
    let seconds = start.elapsed().as_secs_f64();

    // SAFETY: the read blocks, and `data` is as large as the buffer.
    unsafe { queue.enqueue_read_buffer(&out, CL_BLOCKING, 0, &mut data, &[]) }?;
    let mut hasher = DefaultHasher::new();
    // A fused multiply-add may give the other zero.
    data.iter()
        .for_each(|&value| if value == 0.0 { 0 } else { value.to_bits() }.hash(&mut hasher));
    Ok(Measurement {
        seconds,
        output: hasher.finish(),
        bytes: status_bytes("VmHWM:")? - resident,
    })
}

fn status_bytes(field: &str) -> Result<u64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .ok_or("no memory figures")?;
    Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? * 1024)
}
