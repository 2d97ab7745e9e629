//! A scenario with every size, value and name worked out: what a back end plays.

use serde::{Deserialize, Serialize};

use super::{Access, Array, Feature, ProgramSource};

/// Commands name buffers, arrays, queues and events by their index here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub program: ProgramSource,
    pub requires: Vec<Feature>,
    pub tolerance: Option<f64>,
    pub sizes: Vec<(String, i64)>,
    pub buffers: Vec<Allocation>,
    pub arrays: Vec<Allocation>,
    /// The first is `main`.
    pub queues: Vec<Queue>,
    pub events: Vec<String>,
    pub commands: Vec<Command>,
    /// What `long-running` is estimated from.
    #[serde(skip)]
    pub growth: Option<Box<Growth>>,
}

impl Plan {
    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.commands
            .iter()
            .filter_map(|command| match &command.call {
                Call::Launch(launch) => Some(launch),
                _ => None,
            })
    }

    /// The buffers, then the host arrays: the order of a run's outputs.
    pub fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.buffers.iter().chain(&self.arrays)
    }
}

/// A buffer or a host array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    pub name: String,
    pub initial: Array,
    /// Otherwise `initial` gives only its type and length.
    pub initialized: bool,
    pub access: Access,
    pub columns: Option<u64>,
    pub expected: Option<Array>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub name: String,
    pub out_of_order: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub call: Call,
    pub queue: usize,
    pub event: Option<usize>,
    /// The wait list; for [`Call::Wait`], the events that the host waits for.
    pub after: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Call {
    Launch(Launch),
    Upload(Transfer),
    Read(Transfer),
    Map { transfer: Transfer, write: bool },
    Unmap { array: usize },
    Barrier,
    Flush,
    Finish,
    Wait,
    Use { array: usize },
    Set { array: usize, contents: Array },
}

/// Moves as many bytes as the array has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    pub buffer: usize,
    pub array: usize,
    pub blocking: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
    /// One for each parameter; none when the program does not build.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    Value(Array),
    Buffer(usize),
    /// So many bytes of local memory.
    Local(u64),
    Null,
}

/// The same scenario at larger sizes, on the way to the real ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// Each with its scale; the plan itself has scale 1.
    pub samples: Vec<(f64, Plan)>,
    pub real_scale: f64,
    pub real_sizes: Vec<(String, i64)>,
    /// The first launch of each launch step at the real sizes, without arguments.
    pub real_launches: Vec<Launch>,
}
