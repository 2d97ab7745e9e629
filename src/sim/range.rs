//! The index space of a launch.

use serde::{Deserialize, Serialize};

/// Unused dimensions have size 1 and offset 0. Where `local` does not divide `global`, the last
/// group is short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NdRange {
    pub dimensions: usize,
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub offset: [u64; 3],
}

impl NdRange {
    pub fn groups(&self) -> [u64; 3] {
        std::array::from_fn(|d| self.global[d].div_ceil(self.local[d]))
    }

    pub fn group_count(&self) -> u64 {
        product(self.groups())
    }

    pub fn item_count(&self) -> u64 {
        product(self.global)
    }

    /// Work-items in a full group.
    pub fn group_size(&self) -> u64 {
        product(self.local)
    }
}

fn product(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}
