//! OpenCL C to IR: preprocess, parse, type-check and lower.

pub mod builder;
pub mod builtins;
pub mod call;
pub mod convert;
pub mod draft;
pub mod error;
mod options;
pub mod preprocess;
pub mod record;
pub mod token;
pub mod types;
pub mod value;

pub use options::{BuildOptions, Include, Includes, NoIncludes, Standard, Target};

use crate::finding::Finding;
use crate::ir::Program;

/// The text of one translation unit, and how to build it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// The file name that findings show.
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a BuildOptions,
    pub includes: &'a dyn Includes,
}

/// Compiles and links. The findings are `compile-error`, `unsupported` or `limit-exceeded`.
pub fn build(_units: &[Unit<'_>], _target: &Target) -> Result<Program, Vec<Finding>> {
    unimplemented!()
}

/// Compiles one unit that may call functions which another defines.
pub fn check(_unit: Unit<'_>, _target: &Target) -> Result<(), Vec<Finding>> {
    unimplemented!()
}
