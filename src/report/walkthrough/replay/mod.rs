//! A trace as frames to step through, forward and back.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Cell, Evidence, Grid, Listing, Row, picture};
use crate::finding::{Finding, WorkItem};
use crate::ir::{Number, Space};
use crate::report::wording::phrase;
use crate::sim::{Step, StepKind, Trace};

const MOST_ITEMS: usize = 32;
const MOST_FRAMES: usize = 1500;
const MOST_CELLS: usize = 32;
const MOST_MEMORIES: usize = 8;
/// The main key pauses at no more frames than this.
const MOST_STOPS: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Replay {
    #[serde(skip)]
    pub files: Vec<Listing>,
    pub items: Vec<String>,
    #[serde(skip)]
    pub item_columns: usize,
    /// The scalar arguments, which every work-item sees.
    #[serde(skip)]
    pub arguments: Vec<(String, String)>,
    pub memories: Vec<Memory>,
    /// The first is empty: nothing has run.
    pub frames: Vec<Frame>,
    /// The frames that a presenter pauses at, in order, from the first to the last.
    pub stops: Vec<usize>,
    /// Work-items or steps were left out.
    #[serde(skip)]
    pub cut: bool,
}

/// The cells of one allocation that are in view.
#[derive(Clone, Debug, Serialize)]
pub struct Memory {
    pub name: String,
    pub columns: usize,
    /// The index and the first contents of each.
    pub cells: Vec<(i64, String)>,
}

impl Memory {
    /// The cells as they are before the launch.
    pub fn grid(&self) -> Grid {
        let in_a_run = self.cells.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let cell = |(index, value): &(i64, String)| match in_a_run {
            true => Cell::new(value),
            false => Cell::new(value).labelled(index),
        };
        let row = |cells: &[(i64, String)]| {
            let start = if in_a_run {
                format!("[{}]", cells[0].0)
            } else {
                String::new()
            };
            Row::new(start, cells.iter().map(cell).collect())
        };
        Grid {
            caption: self.name.clone(),
            rows: self.cells.chunks(self.columns).map(row).collect(),
            ..Grid::default()
        }
    }
}

/// What some work-items do together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Frame {
    /// Indexes [`Replay::files`].
    pub file: usize,
    pub line: u32,
    pub acts: Vec<Act>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Act {
    /// Indexes [`Replay::items`].
    pub item: usize,
    /// "reads left[0]: 1"
    pub says: String,
    pub status: Progress,
    pub assigns: Option<(String, String)>,
    pub touches: Vec<Touch>,
}

/// Where a work-item stands after an act.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    #[default]
    Runs,
    Waits,
    Done,
}

#[derive(Clone, Debug, Serialize)]
pub struct Touch {
    pub memory: usize,
    pub cell: usize,
    /// What the cell holds afterwards.
    pub value: String,
    pub writes: bool,
}

/// An allocation: a region, and for local memory the group that owns this copy.
type Owner<'a> = (usize, &'a [u64]);

impl Replay {
    /// `None` when the trace holds no step. The findings say which work-items and lines matter most.
    pub fn new(trace: &Trace, evidence: &Evidence) -> Option<Replay> {
        let findings = evidence.findings;
        let shown = shown_items(trace, findings);
        let steps: Vec<&Step> = (trace.steps.iter())
            .filter(|step| shown.contains(&step.item))
            .collect();
        let together = |a: &&Step, b: &&Step| (a.tick, a.file, a.line) == (b.tick, b.file, b.line);
        let mut ticks: Vec<&[&Step]> = steps.chunk_by(together).collect();
        drop_idle_starts(&mut ticks);
        let cut = trace.cut || shown.len() < trace.items.len() || ticks.len() > MOST_FRAMES;
        ticks.truncate(MOST_FRAMES);
        ticks.first()?;

        let view = View::new(trace, shown, &ticks);
        let frames = ticks.iter().map(|tick| Frame {
            file: tick[0].file,
            line: tick[0].line,
            acts: tick.iter().map(|step| view.act(step)).collect(),
        });
        let frames: Vec<Frame> = std::iter::once(Frame::default()).chain(frames).collect();
        let argument = |(name, values): &(String, Vec<Number>)| (name.clone(), vector(values));
        Some(Replay {
            files: visited_source(trace, &frames),
            items: view
                .shown
                .iter()
                .map(|&at| phrase::id(&trace.items[at].global))
                .collect(),
            item_columns: picture::item_columns(&trace.range),
            arguments: trace.scalars.iter().map(argument).collect(),
            memories: view.memories(evidence),
            stops: stops(&ticks, findings),
            frames,
            cut,
        })
    }
}

/// Indexes into the trace's items: those of the findings first, then their neighbours.
fn shown_items(trace: &Trace, findings: &[Finding]) -> Vec<usize> {
    let involved: Vec<&WorkItem> = findings.iter().flat_map(super::fault::culprits).collect();
    let mut shown: Vec<usize> = (0..trace.items.len()).collect();
    shown.sort_by_key(|&at| {
        let item = &trace.items[at];
        let same_group = involved.iter().filter(|other| other.group == item.group);
        let distance = same_group.map(|other| other.lane.abs_diff(item.lane)).min();
        distance.unwrap_or(u32::MAX)
    });
    // Each group has its own local memory, and there is no room for every copy.
    if trace
        .regions
        .iter()
        .any(|traced| traced.region.space == Space::Local)
    {
        let first = shown.first().map(|&at| &trace.items[at]);
        let hosts: Vec<&WorkItem> = involved.iter().copied().take(2).chain(first).collect();
        shown.retain(|&at| hosts.iter().any(|host| host.group == trace.items[at].group));
    }
    shown.truncate(MOST_ITEMS);
    shown.sort_by_key(|&at| trace.items[at].global.iter().rev().collect::<Vec<_>>());
    shown
}

/// The start of a statement needs no frame of its own when the next frame is on its line.
fn drop_idle_starts(ticks: &mut Vec<&[&Step]>) {
    ticks.dedup_by(|next, start| {
        let idle = start.iter().all(|step| step.kind == StepKind::Statement);
        let place = |step: &Step| (step.item, step.file, step.line);
        let redundant = idle && place(start[0]) == place(next[0]);
        if redundant {
            *start = next;
        }
        redundant
    });
}

/// Pauses where a faulty line first touches memory, at barriers, and where work-items finish.
fn stops(ticks: &[&[&Step]], findings: &[Finding]) -> Vec<usize> {
    let places = findings.iter().filter_map(|found| found.location.as_ref());
    let mut faulty_lines: BTreeSet<u32> = places.map(|place| place.line).collect();
    let mut stops = vec![0];
    for (frame, tick) in (1..).zip(ticks) {
        let pauses = tick.iter().any(|step| match step.kind {
            StepKind::Access {
                kind, in_bounds, ..
            } => (kind.writes() || !in_bounds) && faulty_lines.remove(&step.line),
            StepKind::Arrived { .. } | StepKind::Finished => true,
            _ => false,
        });
        if pauses && stops.len() < MOST_STOPS && frame < ticks.len() {
            stops.push(frame);
        }
    }
    stops.push(ticks.len());
    stops
}

/// Each file, cut to the stretches that the frames visit.
fn visited_source(trace: &Trace, frames: &[Frame]) -> Vec<Listing> {
    const CONTEXT: usize = 6;
    let visited: BTreeSet<_> = frames[1..].iter().map(|f| (f.file, f.line)).collect();
    let files = trace.files.iter().enumerate();
    let listings = files.map(|(index, file)| {
        let whole = Listing::whole(&file.name, &file.text);
        whole.around(CONTEXT, |line| visited.contains(&(index, line.number)))
    });
    listings.collect()
}

fn vector(values: &[Number]) -> String {
    match values {
        [only] => only.to_string(),
        _ => format!("({})", phrase::joined(values, ", ")),
    }
}

/// The work-items and cells that a replay shows.
struct View<'a> {
    trace: &'a Trace,
    shown: Vec<usize>,
    /// The scalar indices in view.
    cells: BTreeMap<Owner<'a>, BTreeSet<i64>>,
}

impl<'a> View<'a> {
    fn new(trace: &'a Trace, shown: Vec<usize>, ticks: &[&[&'a Step]]) -> View<'a> {
        let mut cells: BTreeMap<Owner, BTreeSet<i64>> = BTreeMap::new();
        for step in ticks.iter().copied().flatten() {
            for (owner, index, value) in scalars_touched(trace, step) {
                if cells.len() == MOST_MEMORIES && !cells.contains_key(&owner) {
                    continue;
                }
                let indices = cells.entry(owner).or_default();
                let len = trace.regions[owner.0].region.bytes / value.ty.size();
                if indices.is_empty() && len <= MOST_CELLS as u64 {
                    indices.extend(0..len as i64);
                } else if indices.len() < MOST_CELLS {
                    indices.insert(index);
                }
            }
        }
        View {
            trace,
            shown,
            cells,
        }
    }

    fn memories(&self, evidence: &Evidence) -> Vec<Memory> {
        let memory = |(&(region, group), indices): (&Owner, &BTreeSet<i64>)| {
            let traced = &self.trace.regions[region];
            let name = &traced.region.name;
            let first = |index: i64| {
                let value = match traced.initial.get(index as usize) {
                    Some(Some(value)) => value.to_string(),
                    None if group.is_empty() => picture::UNRECORDED.into(),
                    _ if self.hides_sharers(group) => picture::UNRECORDED.into(),
                    _ => picture::UNWRITTEN.into(),
                };
                (index, value)
            };
            Memory {
                name: match group {
                    [] => name.clone(),
                    _ => format!("{name} of group {}", phrase::id(group)),
                },
                columns: evidence.columns(name, indices.len()),
                cells: indices.iter().copied().map(first).collect(),
            }
        };
        self.cells.iter().map(memory).collect()
    }

    /// Work-items that are not shown may write the memory of `group`, which is empty for global memory.
    fn hides_sharers(&self, group: &[u64]) -> bool {
        let (range, items) = (&self.trace.range, &self.trace.items);
        let (shown, sharers) = match group {
            [] => (self.shown.len(), range.item_count()),
            _ => (
                self.shown
                    .iter()
                    .filter(|&&at| items[at].group == group)
                    .count(),
                range.group_size(),
            ),
        };
        (shown as u64) < sharers
    }

    fn act(&self, step: &'a Step) -> Act {
        let mut act = Act {
            item: self
                .shown
                .iter()
                .position(|&at| at == step.item)
                .unwrap_or(0),
            ..Act::default()
        };
        match &step.kind {
            StepKind::Statement => act.says = format!("runs line {}", step.line),
            StepKind::Assigned { name, values } => {
                act.says = format!("sets {name} to {}", vector(values));
                act.assigns = Some((name.clone(), vector(values)));
            }
            StepKind::Access {
                kind,
                region,
                element,
                values,
                in_bounds,
                ..
            } => {
                let value = vector(values);
                act.says = match (kind.writes(), in_bounds, values.is_empty()) {
                    (true, false, _) => format!("writes {element}, which is out of bounds"),
                    (false, false, _) => format!("reads {element}, which is out of bounds"),
                    (true, _, true) => format!("writes {element}"),
                    (false, _, true) => format!("reads {element}"),
                    (true, ..) => format!("writes {value} to {element}"),
                    (false, ..) => format!("reads {value} from {element}"),
                };
                let private = self.trace.regions[*region].region.space == Space::Private;
                let assigned = private && kind.writes() && *in_bounds && !values.is_empty();
                act.assigns = assigned.then(|| (element.clone(), value));
                act.touches = self.touches(step, kind.writes());
            }
            StepKind::Arrived { function } => {
                act.says = format!("arrives at {function}");
                act.status = Progress::Waits;
            }
            StepKind::Finished => {
                act.says = "finishes".into();
                act.status = Progress::Done;
            }
        }
        act
    }

    fn touches(&self, step: &'a Step, writes: bool) -> Vec<Touch> {
        let touch = |(owner, index, value): (Owner, i64, Number)| {
            Some(Touch {
                memory: self.cells.keys().position(|key| *key == owner)?,
                cell: self.cells[&owner].iter().position(|&at| at == index)?,
                value: value.to_string(),
                writes,
            })
        };
        let touched = scalars_touched(self.trace, step);
        touched.into_iter().filter_map(touch).collect()
    }
}

/// The scalars of shared memory that a step reads or writes, each with its index.
fn scalars_touched<'a>(trace: &'a Trace, step: &Step) -> Vec<(Owner<'a>, i64, Number)> {
    let StepKind::Access {
        region,
        offset,
        values,
        in_bounds: true,
        ..
    } = &step.kind
    else {
        return Vec::new();
    };
    let owner: Owner = match trace.regions[*region].region.space {
        Space::Private => return Vec::new(),
        Space::Local => (*region, &trace.items[step.item].group),
        _ => (*region, &[]),
    };
    let scalar =
        |(at, value): (i64, &Number)| (owner, offset / value.ty.size() as i64 + at, *value);
    (0..).zip(values).map(scalar).collect()
}
