//! `access-flags`: a read of a write-only buffer, or a write to a read-only one or to constant memory.

use super::{Key, Kind};
use crate::finding::Detail;
use crate::sim::machine::{Machine, Touch};
use crate::sim::setup::Home;

impl Machine<'_, '_> {
    /// Whether the access takes effect. Devices seldom enforce a buffer's flags, so it usually does.
    pub fn check_permission(&mut self, touch: &Touch<'_>) -> bool {
        let allocation = &self.setup.allocations[touch.allocation];
        let possible = !(touch.kind.writes() && matches!(allocation.home, Home::Frozen(_)));
        let allowed = if touch.kind.writes() {
            allocation.writable
        } else {
            allocation.readable
        };
        if !(allowed && possible) {
            let key = Key {
                site: touch.site,
                kind: Kind::Forbidden {
                    allocation: touch.allocation,
                },
            };
            self.report(key, touch.lane, |machine| {
                Detail::ForbiddenAccess(Box::new(machine.describe(touch)))
            });
        }
        possible
    }
}
