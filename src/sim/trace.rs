//! A record of what some work-items did, for walkthroughs.

use serde::{Deserialize, Serialize};

use super::NdRange;
use crate::finding::{AccessKind, Region, WorkItem, WorkedIndex};
use crate::ir::{BinaryOp, Number};

/// A small launch is recorded whole. A large one is cut to the work-items of its findings and a few
/// neighbours, and to a bounded number of steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub kernel: String,
    pub range: NdRange,
    pub sub_group_size: u32,
    pub files: Vec<TracedFile>,
    /// Scalar and vector arguments by name.
    pub scalars: Vec<(String, Vec<Number>)>,
    pub items: Vec<WorkItem>,
    pub regions: Vec<TracedRegion>,
    /// In the order in which they ran.
    pub steps: Vec<Step>,
    /// Work-items or steps were left out.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedFile {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedRegion {
    pub region: Region,
    /// The first scalars of a global or constant region before the launch; `None` where unwritten.
    pub initial: Vec<Option<Number>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Indexes [`Trace::items`].
    pub item: usize,
    /// Steps that work-items took together have the same tick.
    pub tick: u64,
    /// Indexes [`Trace::files`].
    pub file: usize,
    pub line: u32,
    pub kind: StepKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StepKind {
    /// A statement starts.
    Statement,
    Assigned {
        name: String,
        values: Vec<Number>,
    },
    Access {
        kind: AccessKind,
        /// Indexes [`Trace::regions`].
        region: usize,
        /// In bytes.
        offset: i64,
        element: String,
        indices: Vec<WorkedIndex>,
        /// What was read or written; empty for the copy of a struct.
        values: Vec<Number>,
        update: Option<(BinaryOp, Number)>,
        in_bounds: bool,
    },
    /// It arrives at a barrier or a collective.
    Arrived {
        function: String,
    },
    Finished,
}
