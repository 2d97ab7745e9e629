//! The optional features that the device reports as absent. To use one anyway is `unsupported`.
//!
//! A function here leaves out the parameters after the last that it needs, which the C calling
//! convention allows. Each that it skips fits one register or stack slot.

use opencl_sys::*;

use super::Context;
use crate::platform::abi::Out;
use crate::platform::objects::Handle;
use crate::platform::state::{call, create};

/// Defines functions that fail. `NAME(_, _)` returns an object, and takes so many parameters
/// before its `errcode_ret`; a bare `NAME` returns a status.
macro_rules! absent {
    ($($feature:literal: $($name:ident $(($($skipped:tt),*))?),*;)*) => {
        $($(absent!(@one $feature $name $(($($skipped),*))?);)*)*

        pub fn functions() -> Vec<(usize, usize)> {
            vec![$($(super::dispatch::slot!(self::$name),)*)*]
        }
    };
    (@one $feature:literal $name:ident) => {
        extern "C" fn $name() -> cl_int {
            call(stringify!($name), |platform| Err(platform.unsupported($feature)))
        }
    };
    (@one $feature:literal $name:ident ($($skipped:tt),*)) => {
        extern "C" fn $name($($skipped: usize,)* status: Out<cl_int>) -> Handle {
            create(stringify!($name), status, |platform| Err(platform.unsupported($feature)))
        }
    };
}

absent! {
    "images":
        clCreateImage(_, _, _, _, _),
        clCreateImage2D(_, _, _, _, _, _, _),
        clCreateImage3D(_, _, _, _, _, _, _, _, _),
        clCreateImageWithProperties(_, _, _, _, _, _),
        clCreateSampler(_, _, _, _),
        clCreateSamplerWithProperties(_, _),
        clEnqueueMapImage(_, _, _, _, _, _, _, _, _, _, _),
        clGetImageInfo, clRetainSampler, clReleaseSampler, clGetSamplerInfo,
        clEnqueueReadImage, clEnqueueWriteImage, clEnqueueCopyImage, clEnqueueFillImage,
        clEnqueueCopyImageToBuffer, clEnqueueCopyBufferToImage;
    "shared virtual memory":
        clEnqueueSVMFree, clEnqueueSVMMemcpy, clEnqueueSVMMemFill, clEnqueueSVMMap,
        clEnqueueSVMUnmap, clEnqueueSVMMigrateMem, clSetKernelArgSVMPointer, clSetKernelExecInfo,
        clSVMFree;
    "pipes": clCreatePipe(_, _, _, _, _), clGetPipeInfo;
    "SPIR-V": clCreateProgramWithIL(_, _, _), clSetProgramSpecializationConstant;
    "native kernels": clEnqueueNativeKernel;
    "queues on the device": clSetDefaultDeviceCommandQueue;
    "changing a queue's properties": clSetCommandQueueProperty;
    "program-scope destructors": clSetProgramReleaseCallback;
    "sharing with OpenGL":
        clCreateFromGLBuffer(_, _, _),
        clCreateFromGLRenderbuffer(_, _, _),
        clCreateFromGLTexture(_, _, _, _, _),
        clCreateFromGLTexture2D(_, _, _, _, _),
        clCreateFromGLTexture3D(_, _, _, _, _),
        clCreateEventFromGLsyncKHR(_, _),
        clCreateFromEGLImageKHR(_, _, _, _, _),
        clCreateEventFromEGLSyncKHR(_, _, _);
}

/// Fills the slots of the remaining extensions, whose functions all return a status.
pub extern "C" fn other_extension() -> cl_int {
    call("an extension", |platform| {
        Err(platform.unsupported("extensions that its device does not list"))
    })
}

pub extern "C" fn clSVMAlloc() -> usize {
    call("clSVMAlloc", |platform| {
        Err(platform.unsupported("shared virtual memory"))
    });
    0
}

pub extern "C" fn clGetSupportedImageFormats(
    context: Handle,
    _flags: u64,
    _kind: u32,
    _room: u32,
    _formats: usize,
    count: Out<u32>,
) -> cl_int {
    call("clGetSupportedImageFormats", |platform| {
        platform.objects.get::<Context>(context)?;
        count.set(0);
        Ok(())
    })
}
