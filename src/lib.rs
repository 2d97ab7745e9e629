//! A checking simulator for OpenCL kernels.

pub mod cli;
pub mod device;
pub mod finding;
pub mod frontend;
pub mod ir;
pub mod lesson;
pub mod platform;
pub mod report;
pub mod runtime;
pub mod scenario;
pub mod sim;
pub mod source;
