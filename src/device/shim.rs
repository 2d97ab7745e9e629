//! Sub-group functions for NVIDIA GPUs, whose hardware has them and whose OpenCL driver does not.

pub const WARP_SIZE: u32 = 32;

/// Sub-groups of this size tile a warp.
pub fn can_make(size: u32) -> bool {
    WARP_SIZE.is_multiple_of(size)
}

/// The text that goes before a program.
pub fn text(size: u32) -> String {
    format!(
        "#define PLAYGROUND_LANES {size}u\n{}",
        include_str!("shim.cl")
    )
}

pub fn note(size: u32) -> String {
    format!(
        "this driver has no sub-group functions: a shim over the GPU's shuffle instruction \
         supplies them, with sub-groups of {size}"
    )
}
