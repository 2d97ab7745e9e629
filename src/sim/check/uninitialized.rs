//! `uninitialized-read`: a load of bytes that nobody wrote, or the use of a variable with no value.

use super::{Key, Kind};
use crate::finding::{Detail, UninitializedRead};
use crate::sim::machine::{Machine, Parcel, Touch};
use crate::sim::plan::{Origin, SiteId};
use crate::sim::setup::Home;

impl Machine<'_, '_> {
    pub fn report_unwritten(&mut self, touch: &Touch<'_>) {
        let key = Key {
            site: touch.site,
            kind: Kind::Unwritten {
                allocation: touch.allocation,
            },
        };
        self.report(key, touch.lane, |machine| {
            let access = Box::new(machine.describe(touch));
            let wholly_unwritten = machine.is_blank(touch);
            Detail::UninitializedRead(Box::new(UninitializedRead::Memory {
                access,
                wholly_unwritten,
            }))
        });
    }

    /// Global memory is judged as the launch found it, which does not depend on other groups.
    fn is_blank(&self, touch: &Touch<'_>) -> bool {
        let allocation = &self.setup.allocations[touch.allocation];
        let whole =
            allocation.position(touch.lane, 0)..allocation.position(touch.lane, allocation.len);
        match allocation.home {
            Home::Local(own) | Home::Private(own) => self.own[own].is_blank(whole),
            Home::Frozen(frozen) => self.setup.frozen[frozen].is_blank(whole),
            Home::Paged(paged) => self.setup.paged[paged].started_blank,
            Home::Nowhere => true,
        }
    }

    /// A vector or a struct may have unwritten parts, but one read from shared memory with no
    /// written part at all is a fault at once. Returns whether it is.
    pub fn check_wholly_unwritten(&mut self, touch: &Touch<'_>, parcel: &Parcel) -> bool {
        let is_fault = self.is_wholly_unwritten(touch, parcel);
        if is_fault {
            self.report_unwritten(touch);
        }
        is_fault
    }

    /// Reports the undefined values that an instruction uses.
    #[inline(never)]
    pub fn check_guards(&mut self, site: SiteId) {
        for &flag in &self.plan.site(site).guards {
            let (lanes, count) = self.where_set(flag);
            if count > 0 {
                lanes.iter().for_each(|lane| {
                    self.use_undefined(site, lane, self.registers.get(flag, lane) as u32)
                });
            }
        }
    }

    /// Whether a component that is stored stays unwritten.
    pub fn stores_unwritten(&mut self, site: SiteId, part: usize, lane: usize) -> bool {
        let flag = self
            .plan
            .site(site)
            .carried
            .get(part)
            .map_or(0, |&flag| self.registers.get(flag, lane) as u32);
        let is_shuffled =
            flag != 0 && matches!(self.plan.origins[flag as usize - 1], Origin::Shuffle { .. });
        if is_shuffled {
            self.use_undefined(site, lane, flag);
        }
        flag != 0 && !is_shuffled
    }

    /// A vector with no written component at all must not be stored where others can see it.
    pub fn check_stored_vector(&mut self, touch: &Touch<'_>, parcel: &mut Parcel) {
        if touch.lands && self.is_wholly_unwritten(touch, parcel) {
            let origin = self
                .registers
                .get(self.plan.site(touch.site).carried[0], touch.lane);
            self.use_undefined(touch.site, touch.lane, origin as u32);
            parcel.gaps.clear();
        }
    }

    /// Likewise a private struct.
    pub fn check_stored_struct(
        &mut self,
        source: &Touch<'_>,
        target: &Touch<'_>,
        parcel: &mut Parcel,
    ) {
        if target.lands && self.is_wholly_unwritten(target, parcel) {
            self.report_unwritten(source);
            parcel.gaps.clear();
        }
    }

    fn is_wholly_unwritten(&self, touch: &Touch<'_>, parcel: &Parcel) -> bool {
        parcel.is_blank()
            && !matches!(
                self.setup.allocations[touch.allocation].home,
                Home::Private(_)
            )
    }

    fn use_undefined(&mut self, site: SiteId, lane: usize, origin: u32) {
        let source = &self.plan.origins[origin as usize - 1];
        let key = Key {
            site,
            kind: Kind::Undefined { origin },
        };
        let wrap = |read| Detail::UninitializedRead(Box::new(read));
        match *source {
            Origin::Variable { ref name, declared } => {
                _ = self.report(key, lane, |machine| {
                    let (item, declared) = (machine.item(lane), machine.setup.excerpt(declared));
                    wrap(UninitializedRead::Variable {
                        item,
                        name: name.clone(),
                        declared,
                    })
                })
            }
            Origin::Component { index, loaded } => {
                _ = self.report(key, lane, |machine| {
                    let (item, loaded) = (machine.item(lane), machine.setup.excerpt(loaded));
                    wrap(UninitializedRead::Component {
                        item,
                        component: index,
                        loaded,
                    })
                })
            }
            Origin::Shuffle { .. } if self.plan.site(site).only_computes() => {}
            Origin::Shuffle { ref function, call } => {
                self.report_shuffled_value(key, lane, function, call)
            }
        }
    }
}
