//! Async copies. They are checked when they start, and move their bytes when they are waited for.

use super::{Machine, Parcel, Stop, Touch};
use crate::finding::AccessKind;
use crate::ir::{Address, AsyncCopy, Number, Operand, Scalar, pointer};
use crate::sim::plan::SiteId;
use crate::sim::probe::Event;

/// No allocation has room for more, so a longer copy strays whatever its other arguments are.
const MAX_BYTES: u64 = crate::sim::MAX_MEMORY_BYTES + 1;

pub struct Transfer {
    pub site: SiteId,
    event: u64,
    /// The read and the write of each stretch of neighbouring bytes, rising.
    pub stretches: Vec<[Touch<'static>; 2]>,
}

impl Machine<'_, '_> {
    pub(super) fn start_copy(&mut self, site: SiteId, copy: &AsyncCopy) -> Result<(), Stop> {
        let lane = self.active.first;
        let operands = [
            copy.from,
            copy.to,
            copy.from_stride,
            copy.to_stride,
            copy.count,
            copy.event,
        ];
        let [from, to, from_stride, to_stride, count, event] =
            operands.map(|operand| self.registers.get(operand, lane));
        let (count, bytes) = match (from_stride, to_stride) {
            (1, 1) => (
                count.min(1),
                count.saturating_mul(copy.element_bytes).min(MAX_BYTES),
            ),
            _ => (count, copy.element_bytes),
        };
        let mut stretches = Vec::new();
        for index in 0..count {
            let touch = |kind, start: u64, stride: u64| {
                let distance = index
                    .saturating_mul(stride)
                    .saturating_mul(bytes)
                    .min(i64::MAX as u64);
                Touch::new(
                    site,
                    lane,
                    kind,
                    pointer::add(start, distance as i64),
                    bytes as usize,
                )
            };
            let read = self.admit(touch(AccessKind::Read, from, from_stride))?;
            let write = self.admit(touch(AccessKind::Write, to, to_stride))?;
            for touch in [&read, &write]
                .into_iter()
                .filter(|touch| touch.lands && !touch.premature)
            {
                self.check_race(touch, |_| touch.kind.writes())?;
                self.announce(Event::Accessed(touch, &[]))?;
            }
            // More elements than the target holds can land only by a stride of zero.
            let has_room =
                write.lands && index * bytes < self.setup.allocations[write.allocation].len as u64;
            if !has_room && count > 1 {
                break;
            }
            stretches.push([read, write]);
        }
        // Each access is compared with every copy in flight.
        self.steps += stretches.len() as u64 * (16 + bytes / 8) + self.in_flight.len() as u64 * 16;
        self.events += u64::from(event == 0);
        let event = if event == 0 { self.events } else { event };
        self.in_flight.push(Transfer {
            site,
            event,
            stretches,
        });
        self.registers.set(copy.dst, &self.active, event);
        self.announce(Event::Done(site))
    }

    pub(super) fn wait_for_copies(
        &mut self,
        site: SiteId,
        count: Operand,
        events: &Address,
    ) -> Result<(), Stop> {
        let (lane, mut parcel) = (self.active.first, Parcel::default());
        let count = Scalar::I32.integer(self.registers.get(count, lane)).max(0) as usize;
        let list = self.locate(site, events, lane, AccessKind::Read, count * 8)?;
        if !list.lands {
            return Ok(());
        }
        self.fetch(&list, &mut parcel);
        let events: Vec<u64> = parcel
            .bytes
            .chunks(8)
            .map(|bytes| Number::read(Scalar::U64, bytes).bits)
            .collect();
        self.check_events(site, &events);
        let waited_for: Vec<Transfer> = self
            .in_flight
            .extract_if(.., |copy| events.contains(&copy.event))
            .collect();
        for [read, write] in waited_for.iter().flat_map(|copy| &copy.stretches) {
            self.carry(read, write, &mut parcel);
            if !(read.lands && write.lands) {
                // The part that fits still arrives, as it would by a loop.
                let bytes = read.bytes.min(self.room(read)).min(self.room(write));
                let lands = bytes > 0;
                let [read, write] = [read, write].map(|&touch| Touch {
                    bytes,
                    lands,
                    ..touch
                });
                self.carry(&read, &write, &mut parcel);
            }
        }
        Ok(())
    }

    fn carry(&mut self, read: &Touch<'_>, write: &Touch<'_>, parcel: &mut Parcel) {
        if write.lands {
            self.fetch(read, parcel);
            self.put(write, parcel);
            self.note_write(self.setup.allocations[write.allocation].home);
        }
    }

    /// The bytes from the start of an access to the end of its allocation.
    fn room(&self, touch: &Touch<'_>) -> usize {
        match (
            self.setup.allocation(touch.allocation),
            usize::try_from(touch.offset),
        ) {
            (Some(allocation), Ok(offset)) => allocation.len.saturating_sub(offset),
            _ => 0,
        }
    }
}
