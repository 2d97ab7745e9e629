//! Most damaged kernels do not compile, and would crowd out those that reach the simulator.
#![no_main]

use playground::Check;

playground_fuzz::target!("opencl-c", compiles);

/// Only a program that has compiled can be found to lack a kernel.
fn compiles(input: &[u8]) -> bool {
    let check = Check::new(String::from_utf8_lossy(input)).options("-cl-std=CL2.0");
    check.global([1]).kernel("no such kernel").run().is_err()
}
