//! Runs one launch of a kernel, and checks it.

mod launch;
mod memory;
mod outcome;
mod range;
mod trace;

pub use launch::{Argument, Binding, Control, DEFAULT_MAX_STEPS, Launch, Options, Schedule};
pub use memory::{MAX_MEMORY_BYTES, Memory};
pub use outcome::{Ending, Footprint, Outcome, Usage, Work};
pub use range::NdRange;
pub use trace::{Step, StepKind, Trace, TracedFile, TracedRegion};

/// Runs a launch whose range and arguments fit its kernel. `memories` are what its bindings index.
///
/// Work-groups run on the current rayon pool; the outcome is the same for any number of threads.
pub fn run(_launch: &Launch<'_>, _memories: &mut [&mut Memory]) -> Outcome {
    unimplemented!()
}
