//! Happens-before through atomics that release and acquire.
//!
//! A vector clock for each of a million work-items is out of reach. Instead each atomic location is
//! a channel, to which every release adds a version that says whose accesses up to when it covers.
//! A work-item knows a few versions of a few channels.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clocks::{Clocks, Shared};
use super::shadow::Record;
use crate::ir::{FENCE_GLOBAL, FENCE_LOCAL, MemoryOrder, Scope};
use crate::sim::setup::Home;

/// A longer list of versions is folded into a channel of its own.
const MOST_KNOWN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Version {
    channel: u32,
    number: u32,
    /// The fence flags of the spaces for which it is known.
    spaces: u32,
    /// A 1.x atomic acquired it, and any barrier shares it: "the last group finishes" is often
    /// written with a barrier that fences only local memory.
    is_legacy: bool,
}

/// The version and time of each release, rising in both.
type Releases = SmallVec<[(u32, u32); 1]>;

type Knowledge = SmallVec<[Version; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Members {
    Item(u16),
    SubGroup(u16),
    Group,
    /// Only the work-item's atomic that made the release.
    AtomicOf(u16),
}

/// Whose accesses to which space a release covers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Subject {
    group: u32,
    members: Members,
    space: Shared,
    /// Other groups may rely on it.
    device_wide: bool,
}

impl Subject {
    fn atomic_of(group: u32, lane: u16) -> Subject {
        Subject {
            group,
            members: Members::AtomicOf(lane),
            space: Shared::Global,
            device_wide: true,
        }
    }
}

#[derive(Default)]
struct Channel {
    latest: u32,
    /// The group that made the latest release.
    group: u32,
    /// What its releasers knew, with the version that added it.
    inherited: Vec<(u32, Version)>,
}

/// The times of a work-item, its sub-group and its group that a fence covers.
type Fenced = [u32; 3];

#[derive(Clone, Default)]
struct Item {
    known: Knowledge,
    /// Read by relaxed atomics; a fence makes it known.
    seen: Knowledge,
    /// By space, and by whether the fence was device-wide.
    fenced: [[Fenced; 2]; 2],
    /// It has passed a fence since the last barrier.
    fenced_lately: bool,
}

/// An atomic instruction of one work-item.
pub struct Exchange {
    pub lane: usize,
    pub location: (Home, usize),
    pub order: MemoryOrder,
    pub scope: Scope,
    pub reads: bool,
    pub writes: bool,
    /// It replaces the value without regard to the old one.
    pub overwrites: bool,
}

#[derive(Default)]
pub struct Channels {
    channels: Vec<Channel>,
    releases: FxHashMap<(u32, Subject), Releases>,
    newest_inherited: FxHashMap<(u32, u32, u32), u32>,
    locations: [FxHashMap<(Home, usize), u32>; 2],
    group: u32,
    sub_group_size: usize,
    items: Vec<Item>,
    /// What the whole group has learnt at its barriers.
    common: Knowledge,
    /// What members fenced before a barrier. Any member's release passes it on.
    fenced_by_group: Option<u32>,
}

impl Channels {
    pub fn start_group(&mut self, group: u32, lanes: usize, sub_group_size: usize) {
        (self.group, self.sub_group_size, self.fenced_by_group) = (group, sub_group_size, None);
        self.items.clear();
        self.items.resize(lanes, Item::default());
        self.common.clear();
        self.locations[Shared::Local as usize].clear();
    }

    /// `clocks` has just ticked.
    pub fn fence(
        &mut self,
        lane: usize,
        flags: u32,
        order: MemoryOrder,
        scope: Scope,
        clocks: &Clocks,
    ) {
        if acquires(order) {
            let seen = std::mem::take(&mut self.items[lane].seen);
            self.teach(lane, &seen);
        }
        if releases(order) {
            let reaches = 1 + usize::from(scope == Scope::Device || order == MemoryOrder::Legacy);
            let sub_group = clocks.sub_group(lane / self.sub_group_size);
            let item = &mut self.items[lane];
            item.fenced_lately = true;
            for space in Shared::BOTH
                .into_iter()
                .filter(|space| space.is_fenced_by(flags))
            {
                let fenced = [
                    clocks.now,
                    sub_group.fenced(space),
                    clocks.group.fenced(space),
                ];
                item.fenced[space as usize][..reaches].fill(fenced);
            }
        }
    }

    fn current(&self, location: (Home, usize)) -> Option<Version> {
        self.locations[space_of(location.0)]
            .get(&location)
            .map(|&channel| self.latest(channel))
    }

    pub fn read(&mut self, exchange: &Exchange) {
        let Some(version) = self.current(exchange.location) else {
            return;
        };
        if exchange.scope < Scope::Device
            && self.channels[version.channel as usize].group != self.group
        {
            return;
        }
        if acquires(exchange.order) {
            let is_legacy = exchange.order == MemoryOrder::Legacy;
            self.teach(
                exchange.lane,
                &[Version {
                    is_legacy,
                    ..version
                }],
            );
        } else {
            let seen = std::mem::take(&mut self.items[exchange.lane].seen);
            self.items[exchange.lane].seen = self.merge(seen, &[version]);
        }
    }

    pub fn write(&mut self, exchange: &Exchange, clocks: &Clocks) {
        let &Exchange {
            lane,
            location,
            order,
            ..
        } = exchange;
        let (space, mut current) = (space_of(location.0), self.current(location));
        let mut fenced = self.fenced_for(lane, order, clocks);
        if exchange.scope < Scope::Device {
            fenced
                .iter_mut()
                .for_each(|[_, device_wide]| *device_wide = Fenced::default());
        }
        let fenced_by_group = self.fenced_by_group.map(|channel| self.latest(channel));
        let is_release = fenced != <[[Fenced; 2]; 2]>::default() || fenced_by_group.is_some();
        // Whoever draws the last ticket may reset the counter with a plain store.
        let is_ticket = order == MemoryOrder::Legacy && exchange.reads;
        // A store ends the release sequence, unless it passes all of that on itself.
        let passes_on =
            is_release && current.is_some_and(|version| self.items[lane].known.contains(&version));
        if exchange.overwrites && !passes_on {
            self.locations[space].remove(&location);
            current = None;
        }
        if is_release || is_ticket {
            let channel = current.map_or_else(|| self.new_channel(), |version| version.channel);
            self.locations[space].insert(location, channel);
            self.release(channel, lane, fenced);
            if is_ticket {
                let subject = Subject::atomic_of(self.group, lane as u16);
                let release = (self.latest(channel).number, clocks.now);
                self.releases
                    .entry((channel, subject))
                    .or_default()
                    .push(release);
            }
            if !is_release {
                return;
            }
            let known = self.items[lane]
                .known
                .iter()
                .chain(&self.common)
                .copied()
                .chain(fenced_by_group);
            self.inherit(channel, &known.collect::<Vec<_>>());
        }
    }

    /// What an atomic write of this order releases.
    fn fenced_for(&self, lane: usize, order: MemoryOrder, clocks: &Clocks) -> [[Fenced; 2]; 2] {
        let sub_group = clocks.sub_group(lane / self.sub_group_size);
        Shared::BOTH.map(|space| {
            let barriers = [sub_group.fenced(space), clocks.group.fenced(space)];
            self.items[lane].fenced[space as usize].map(|fenced| match order {
                MemoryOrder::Legacy => [fenced[0], barriers[0], barriers[1]],
                _ if releases(order) => [clocks.now + 1, barriers[0], barriers[1]],
                _ => fenced,
            })
        })
    }

    /// Members share what they know of the spaces that the barrier fences.
    pub fn barrier(&mut self, members: Range<usize>, flags: u32) {
        let mut pooled = Knowledge::new();
        for lane in members.clone() {
            let mut known = std::mem::take(&mut self.items[lane].known);
            let fenced = |version: &Version| {
                if version.is_legacy {
                    version.spaces
                } else {
                    version.spaces & flags
                }
            };
            let shared = known.iter().map(|version| Version {
                spaces: fenced(version),
                ..*version
            });
            pooled = self.merge(
                pooled,
                &shared
                    .filter(|version| version.spaces != 0)
                    .collect::<Knowledge>(),
            );
            known.retain(|version| fenced(version) != version.spaces);
            self.items[lane].known = known;
        }
        if members.len() < self.items.len() {
            return members.for_each(|lane| self.teach(lane, &pooled));
        }
        let common = std::mem::take(&mut self.common);
        self.common = self.merge(common, &pooled);
        for lane in members {
            if std::mem::take(&mut self.items[lane].fenced_lately) {
                let channel = self.fenced_by_group.unwrap_or_else(|| self.new_channel());
                self.fenced_by_group = Some(channel);
                self.release(channel, lane, self.items[lane].fenced);
            }
        }
    }

    /// Whether `lane` of the running group has acquired an earlier access.
    pub fn orders(&self, earlier: &Record, space: Shared, lane: usize) -> bool {
        let &Record { group, time, .. } = earlier;
        let members = self.members_with(earlier.lane.into());
        let device_wide = group != self.group;
        let covers = |version: Version| {
            let known = |subject: Subject| {
                let releases = self
                    .releases
                    .get(&(version.channel, subject))
                    .map_or(&[][..], |list| list);
                &releases[..releases.partition_point(|&(number, _)| number <= version.number)]
            };
            let is_ticket = || {
                let tickets = known(Subject::atomic_of(group, earlier.lane));
                tickets
                    .binary_search_by_key(&time, |&(_, drawn)| drawn)
                    .is_ok()
            };
            let is_released = |members| {
                known(Subject {
                    group,
                    members,
                    space,
                    device_wide,
                })
                .last()
                .is_some_and(|&(_, released)| released > time)
            };
            members.into_iter().any(is_released) || earlier.kind.is_atomic() && is_ticket()
        };
        let applies = |version: &Version| space.is_fenced_by(version.spaces);
        let direct = self
            .common
            .iter()
            .chain(&self.items[lane].known)
            .copied()
            .filter(applies);
        if direct.clone().rev().any(covers) {
            return true;
        }
        let mut pending: Vec<Version> = direct.collect();
        let mut explored: FxHashMap<u32, u32> = FxHashMap::default();
        while let Some(version) = pending.pop() {
            let done = explored.entry(version.channel).or_default();
            if version.number <= *done {
                continue;
            }
            if covers(version) {
                return true;
            }
            let inherited = &self.channels[version.channel as usize].inherited;
            let [from, to] = [*done, version.number]
                .map(|last| inherited.partition_point(|&(added, _)| added <= last));
            pending.extend(
                inherited[from..to]
                    .iter()
                    .map(|&(_, version)| version)
                    .filter(applies),
            );
            *done = version.number;
        }
        false
    }

    fn members_with(&self, lane: usize) -> [Members; 3] {
        [
            Members::Item(lane as u16),
            Members::SubGroup((lane / self.sub_group_size) as u16),
            Members::Group,
        ]
    }

    fn latest(&self, channel: u32) -> Version {
        Version {
            channel,
            number: self.channels[channel as usize].latest,
            spaces: FENCE_LOCAL | FENCE_GLOBAL,
            is_legacy: false,
        }
    }

    fn new_channel(&mut self) -> u32 {
        self.channels.push(Channel::default());
        self.channels.len() as u32 - 1
    }

    fn release(&mut self, channel: u32, lane: usize, fenced: [[Fenced; 2]; 2]) {
        self.channels[channel as usize].latest += 1;
        self.channels[channel as usize].group = self.group;
        let number = self.latest(channel).number;
        for (space, fenced) in Shared::BOTH.into_iter().zip(fenced) {
            for (device_wide, times) in [false, true].into_iter().zip(fenced) {
                for (members, time) in self.members_with(lane).into_iter().zip(times) {
                    if time == 0 || device_wide && space == Shared::Local {
                        continue;
                    }
                    let subject = Subject {
                        group: self.group,
                        members,
                        space,
                        device_wide,
                    };
                    let releases = self.releases.entry((channel, subject)).or_default();
                    if releases.last().is_none_or(|&(_, released)| released < time) {
                        releases.push((number, time));
                    }
                }
            }
        }
    }

    fn inherit(&mut self, channel: u32, known: &[Version]) {
        for version in known.iter().filter(|version| version.channel != channel) {
            let newest = self
                .newest_inherited
                .entry((channel, version.channel, version.spaces))
                .or_default();
            if *newest < version.number {
                *newest = version.number;
                let channel = &mut self.channels[channel as usize];
                channel.inherited.push((channel.latest, *version));
            }
        }
    }

    fn teach(&mut self, lane: usize, versions: &[Version]) {
        let known = std::mem::take(&mut self.items[lane].known);
        self.items[lane].known = self.merge(known, versions);
    }

    fn merge(&mut self, mut known: Knowledge, versions: &[Version]) -> Knowledge {
        for &version in versions {
            if let Some(held) = known.iter_mut().find(|held| {
                Version {
                    number: version.number,
                    ..**held
                } == version
            }) {
                held.number = held.number.max(version.number);
                continue;
            }
            if known.len() == MOST_KNOWN {
                let channel = self.new_channel();
                self.channels[channel as usize].latest = 1;
                let is_legacy = known.iter().any(|version| version.is_legacy);
                self.inherit(channel, &std::mem::take(&mut known));
                known.push(Version {
                    is_legacy,
                    ..self.latest(channel)
                });
            }
            known.push(version);
        }
        known
    }
}

fn space_of(home: Home) -> usize {
    (if matches!(home, Home::Local(_)) {
        Shared::Local
    } else {
        Shared::Global
    }) as usize
}

fn acquires(order: MemoryOrder) -> bool {
    !matches!(order, MemoryOrder::Relaxed | MemoryOrder::Release)
}

fn releases(order: MemoryOrder) -> bool {
    !matches!(order, MemoryOrder::Relaxed | MemoryOrder::Acquire)
}
