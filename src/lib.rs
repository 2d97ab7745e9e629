//! A checking simulator for OpenCL kernels.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod device;
pub mod finding;
pub mod frontend;
pub mod ir;
#[cfg(feature = "cli")]
pub mod lesson;
#[cfg(target_os = "linux")]
pub mod platform;
#[cfg(feature = "cli")]
pub mod report;
pub mod runtime;
#[cfg(feature = "cli")]
pub mod scenario;
pub mod sim;
pub mod source;
