//! The OpenCL platform: a thin C ABI over `runtime`.
