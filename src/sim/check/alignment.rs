//! `misaligned-access`: an address that is no multiple of what its type needs.

use super::{Key, Kind};
use crate::finding::{Detail, MisalignedAccess};
use crate::sim::machine::{Machine, Touch};

impl Machine<'_, '_> {
    pub fn check_alignment(&mut self, touch: &Touch<'_>) {
        let alignment = touch
            .address
            .map_or(1, |address| u64::from(address.align.max(1)));
        if touch.offset as u64 & (alignment - 1) != 0 {
            self.report(
                Key {
                    site: touch.site,
                    kind: Kind::Misaligned,
                },
                touch.lane,
                |machine| {
                    Detail::MisalignedAccess(Box::new(MisalignedAccess {
                        access: machine.describe(touch),
                        alignment,
                    }))
                },
            );
        }
    }
}
