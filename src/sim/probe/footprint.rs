//! Finds exactly which bytes of its buffers a launch touches.

use std::ops::Range;

use super::{Event, Probe, Replay};
use crate::sim::Footprint;
use crate::sim::machine::{Machine, Stop};
use crate::sim::memory::mark;
use crate::sim::plan::SiteId;
use crate::sim::setup::Home;

/// For each parameter, a bit for each byte that is read and for each that is written.
struct Prints(Vec<[Vec<u64>; 2]>);

/// One for each parameter.
pub fn measure(replay: &Replay<'_, '_>) -> Vec<Footprint> {
    let parameters = &replay.setup.allocations[replay.setup.numbering.first_parameter..];
    let bitmap = |len: usize| vec![0; len.div_ceil(64)];
    let mut prints = Prints(
        parameters
            .iter()
            .map(|allocation| [bitmap(allocation.len), bitmap(allocation.len)])
            .collect(),
    );
    let _ = replay.run(Some(&mut prints));
    prints
        .0
        .iter()
        .map(|[read, written]| Footprint {
            read: ranges(read),
            written: ranges(written),
        })
        .collect()
}

impl Probe for Prints {
    fn follows(&self, _: u64, _: SiteId) -> bool {
        true
    }

    fn see(&mut self, machine: &mut Machine<'_, '_>, event: Event<'_>) -> Result<(), Stop> {
        if let Event::Accessed(touch, _) = event
            && let Some(allocation) = machine
                .setup
                .allocation(touch.allocation)
                .filter(|_| touch.lands)
            && let (Some(parameter), Home::Frozen(_) | Home::Paged(_)) =
                (allocation.parameter, allocation.home)
        {
            let start = touch.offset as usize;
            mark(
                &mut self.0[parameter][usize::from(touch.kind.writes())],
                start..start + touch.bytes,
            );
        }
        Ok(())
    }
}

fn ranges(bitmap: &[u64]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (index, &word) in bitmap.iter().enumerate() {
        let mut rest = word;
        while rest != 0 {
            let skipped = rest.trailing_zeros();
            let len = (rest >> skipped).trailing_ones();
            let start = index * 64 + skipped as usize;
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end += len as usize,
                _ => ranges.push(start..start + len as usize),
            }
            rest &= u64::MAX.checked_shl(skipped + len).unwrap_or(0);
        }
    }
    ranges
}
