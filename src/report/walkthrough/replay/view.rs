//! The cells that a replay shows, and what each step does to them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Act, Memory, Progress, Touch};
use crate::ir::{Number, Space};
use crate::report::walkthrough::{Evidence, picture};
use crate::report::wording::phrase;
use crate::sim::{Step, StepKind, Trace};

const MOST_CELLS: usize = 32;
const MOST_MEMORIES: usize = 8;

/// An allocation: a region, and for local memory the group that owns this copy.
type Owner<'a> = (usize, &'a [u64]);

pub(super) fn vector(values: &[Number]) -> String {
    match values {
        [only] => only.to_string(),
        _ => format!("({})", phrase::joined(values, ", ")),
    }
}

/// The work-items and cells that a replay shows.
pub(super) struct View<'a> {
    trace: &'a Trace,
    pub(super) shown: Vec<usize>,
    /// The scalar indices in view.
    cells: BTreeMap<Owner<'a>, BTreeSet<i64>>,
}

impl<'a> View<'a> {
    pub(super) fn new(trace: &'a Trace, shown: Vec<usize>, ticks: &[&[&'a Step]]) -> View<'a> {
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

    pub(super) fn memories(&self, evidence: &Evidence) -> Vec<Memory> {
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

    pub(super) fn act(&self, step: &'a Step) -> Act {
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
