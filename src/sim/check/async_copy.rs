//! `missing-wait` within a kernel: async copies that are not waited for as they must be.

use std::ops::Range;

use super::{Key, Kind};
use crate::finding::{AsyncCopyFault, Detail};
use crate::sim::machine::{Machine, Touch, Transfer};
use crate::sim::plan::SiteId;
use crate::sim::setup::Home;

impl Machine<'_, '_> {
    /// Whether an access meets bytes that a copy is still to read or write.
    pub fn check_copies_in_flight(&mut self, touch: &Touch<'_>) -> bool {
        let (home, range) = self.extent(touch);
        let Some(copy) = self.copy_in_flight(home, range, touch.kind.writes()) else {
            return false;
        };
        self.report_copy(touch.site, touch.lane, |machine| {
            AsyncCopyFault::TouchedInFlight {
                access: Box::new(machine.describe(touch)),
                copy: machine.setup.excerpt(machine.plan.site(copy).span),
            }
        });
        true
    }

    /// The first copy that is still to write some of these bytes, or to read those that are written.
    pub fn copy_in_flight(&self, home: Home, range: Range<usize>, writes: bool) -> Option<SiteId> {
        let meets = |copy: &&Transfer| self.meets(copy, home, &range, writes);
        self.in_flight.iter().find(meets).map(|copy| copy.site)
    }

    fn meets(&self, copy: &Transfer, home: Home, range: &Range<usize>, writes: bool) -> bool {
        (0..2).filter(|&side| side == 1 || writes).any(|side| {
            let is_before = |stretch: &[Touch<'_>; 2]| {
                stretch[side].lands && self.extent(&stretch[side]).1.end <= range.start
            };
            let nearest = copy
                .stretches
                .get(copy.stretches.partition_point(is_before))
                .map(|stretch| &stretch[side]);
            let nearest = nearest
                .filter(|moved| moved.lands)
                .map(|moved| self.extent(moved));
            nearest.is_some_and(|(moved_home, moved)| moved_home == home && moved.start < range.end)
        })
    }

    pub fn check_events(&mut self, site: SiteId, events: &[u64]) {
        if !events.iter().all(|event| (1..=self.events).contains(event)) {
            self.report_copy(site, 0, |machine| AsyncCopyFault::UnknownEvent {
                group: machine.in_dimensions(machine.group.id),
            });
        }
    }

    pub fn check_copies_were_waited_for(&mut self) {
        for copy in std::mem::take(&mut self.in_flight) {
            self.report_copy(copy.site, 0, |machine| AsyncCopyFault::NeverWaited {
                group: machine.in_dimensions(machine.group.id),
            });
        }
    }

    fn report_copy(
        &mut self,
        site: SiteId,
        lane: usize,
        describe: impl FnOnce(&Self) -> AsyncCopyFault,
    ) {
        self.report(
            Key {
                site,
                kind: Kind::AsyncCopy,
            },
            lane,
            |machine| Detail::AsyncCopy(describe(machine)),
        );
    }
}
