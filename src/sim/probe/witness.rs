//! Finds the two accesses of each race again, to describe the earlier one and to set up their duel.

use std::ops::Range;

use super::{Event, Probe, Replay};
use crate::finding::{Access, AccessKind};
use crate::ir::{Number, Scalar};
use crate::sim::check::race::{Pair, Side};
use crate::sim::machine::{Machine, Parcel, Stop, Touch};
use crate::sim::plan::SiteId;
use crate::sim::setup::{Home, Setup};

/// The scalar over which two work-items race.
#[derive(Clone)]
pub struct Element {
    pub home: Home,
    pub range: Range<usize>,
    pub ty: Scalar,
    pub name: String,
}

impl Element {
    fn of(setup: &Setup<'_>, pair: &Pair) -> Element {
        let allocation = &setup.allocations[pair.allocation];
        let offset = (pair.position - allocation.start) as i64;
        let ty = allocation.scalar_at(offset);
        let start = offset as usize / ty.size() as usize * ty.size() as usize;
        let range = allocation.start + start
            ..allocation.start + allocation.len.min(start + ty.size() as usize);
        Element {
            home: allocation.home,
            range,
            ty,
            name: allocation.element_name(start as i64, ty.size()),
        }
    }

    /// Whether an access is one work-item's to this element.
    pub fn is_touched(&self, machine: &Machine<'_, '_>, touch: &Touch<'_>, side: &Side) -> bool {
        touch.lands && (machine.group.linear, touch.lane) == (side.group, side.lane) && {
            let (home, range) = machine.extent(touch);
            home == self.home && range.start < self.range.end && self.range.start < range.end
        }
    }

    pub fn value(&self, machine: &Machine<'_, '_>) -> u64 {
        let mut parcel = Parcel::default();
        machine.fetch_from(self.home, self.range.clone(), &mut parcel);
        self.number(parcel).bits
    }

    /// For an element of global memory, which outlasts every machine.
    pub fn global_value(&self, setup: &Setup<'_>) -> Number {
        let mut parcel = Parcel::default();
        setup.fetch_global(self.home, self.range.clone(), &mut parcel);
        self.number(parcel)
    }

    /// The end of its buffer may cut an element short.
    fn number(&self, mut parcel: Parcel) -> Number {
        parcel.bytes.resize(self.ty.size() as usize, 0);
        Number::read(self.ty, &parcel.bytes)
    }

    pub fn set(&self, machine: &mut Machine<'_, '_>, bits: u64) {
        let mut parcel = Parcel::default();
        parcel.fill(&bits.to_le_bytes()[..self.range.len()]);
        machine.put_into(self.home, self.range.clone(), &parcel);
    }
}

/// Where a work-item's part in a race begins: at its racing access, or at the read before it.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// How many accesses to the element it has made before.
    pub skipped: usize,
    /// What the element holds then, and how early that is in the replay.
    pub value: u64,
    pub moment: u64,
}

#[derive(Default)]
pub struct Sighting {
    pub access: Option<Access>,
    pub opening: Opening,
    seen: usize,
    /// The time of its latest access, if that was a plain read.
    read_at: Option<u32>,
}

pub struct Testimony {
    pub pair: Pair,
    pub element: Element,
    pub sides: [Sighting; 2],
}

struct Witness {
    cases: Vec<Testimony>,
    moment: u64,
}

pub fn hear(replay: &Replay<'_, '_>, pairs: impl Iterator<Item = Pair>) -> Vec<Testimony> {
    let cases = pairs.map(|pair| Testimony {
        pair,
        element: Element::of(replay.setup, &pair),
        sides: Default::default(),
    });
    let mut witness = Witness {
        cases: cases.collect(),
        moment: 0,
    };
    let _ = replay.run(Some(&mut witness));
    witness.cases
}

impl Probe for Witness {
    fn follows(&self, group: u64, _: SiteId) -> bool {
        let mut sides = self
            .cases
            .iter()
            .flat_map(|case| case.pair.sides.iter().zip(&case.sides));
        sides.any(|(side, sighting)| side.group == group && sighting.access.is_none())
    }

    fn see(&mut self, machine: &mut Machine<'_, '_>, event: Event<'_>) -> Result<(), Stop> {
        let Event::Accessing(touch) = event else {
            return Ok(());
        };
        self.moment += 1;
        let time = machine.races.clocks.now;
        for Testimony {
            pair,
            element,
            sides,
        } in &mut self.cases
        {
            for (side, sighting) in pair.sides.iter().zip(sides) {
                if sighting.access.is_some() || !element.is_touched(machine, touch, side) {
                    continue;
                }
                if !(touch.kind.writes() && sighting.read_at == Some(time)) {
                    sighting.opening = Opening {
                        skipped: sighting.seen,
                        value: element.value(machine),
                        moment: self.moment,
                    };
                }
                sighting.seen += 1;
                sighting.read_at = (touch.kind == AccessKind::Read).then_some(time);
                // A struct's copy reads and writes at one site.
                if (touch.site, time) == (side.site, side.time)
                    && (touch.kind.writes() || !side.writes)
                {
                    sighting.access = Some(machine.describe(touch));
                }
            }
        }
        let all_seen = self
            .cases
            .iter()
            .flat_map(|case| &case.sides)
            .all(|sighting| sighting.access.is_some());
        if all_seen { Err(Stop::Dropped) } else { Ok(()) }
    }
}
