#![no_main]

playground_fuzz::target!("opencl-c");
