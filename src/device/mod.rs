//! The back end for real OpenCL devices.
