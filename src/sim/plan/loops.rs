//! Finds loops, and what decides whether each goes on.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::SiteId;
use super::graph::{Exit, Graph, Node, Site};
use crate::finding::Limit;
use crate::ir::{BinaryOp, Comparison, Op, Operand, Reg, Role, Scalar, Space};
use crate::source::Span;

/// Each loop is analysed by itself, with all that is inside it.
const MAX_LOOPED_INSTRUCTIONS: u64 = 1 << 24;

#[derive(Clone, Debug)]
pub struct Loop {
    pub blocks: RangeInclusive<u32>,
    pub span: Span,
    /// The registers, carried from turn to turn, on which its branches depend.
    pub deciders: Vec<Reg>,
    /// A read of shared memory on which its branches depend.
    pub polled: Option<SiteId>,
    /// Such a read is atomic or volatile, so the loop is likely to wait for another work-item.
    pub spins: bool,
    pub reads_private: bool,
    /// It holds a barrier or a collective.
    pub meets: bool,
    /// It has the form `for (int i = ...; i < n; i += 1)`, and so must end.
    pub is_counted: bool,
}

/// The first and last block of each loop, outermost first.
fn ranges(graph: &Graph) -> BTreeMap<usize, usize> {
    let mut ranges = BTreeMap::new();
    for block in 0..graph.nodes.len() {
        ranges.extend(
            graph
                .successors(block)
                .filter(|&head| head <= block)
                .map(|head| (head, block)),
        );
    }
    ranges
}

pub fn check_size(graph: &Graph) -> Result<(), Limit> {
    let mut before = vec![0];
    for node in &graph.nodes {
        before.push(before[before.len() - 1] + node.sites.len() as u64 + 1);
    }
    let ranges = ranges(graph).into_iter();
    let needed = ranges
        .map(|(head, last)| before[last + 1] - before[head])
        .sum();
    let what = "instructions in one kernel, counted once for each loop round them";
    super::within(what, MAX_LOOPED_INSTRUCTIONS, needed)
}

/// Counts the turns of each loop round a meeting, since work-items must meet on the same turn.
pub fn count_turns(graph: &mut Graph) {
    let predecessors = graph.predecessors();
    for (head, last) in ranges(graph) {
        let meetings: Vec<usize> = (head..=last)
            .filter(|&block| graph.nodes[block].exit == Exit::Meet)
            .collect();
        if meetings.is_empty() {
            continue;
        }
        let (dst, span) = (graph.new_register(), graph.nodes[last].span);
        for block in meetings {
            graph.nodes[block].sites[0].turns.push(dst);
        }
        let count = Op::Binary {
            op: BinaryOp::Add,
            ty: Scalar::U32,
            dst,
            left: dst.into(),
            right: Operand::Const(1),
        };
        graph.nodes[head].sites.insert(0, Site::new(count, span));
        let entries = predecessors[head..=last].iter().flatten();
        for &outside in entries.filter(|block| !(head..=last).contains(block)) {
            let reset = Op::Move {
                dst,
                src: Operand::Const(0),
            };
            graph.nodes[outside].sites.push(Site::new(reset, span));
        }
    }
}

pub fn describe(graph: &Graph, live: &[FixedBitSet]) -> Vec<Loop> {
    let mut first_site = vec![0];
    for node in &graph.nodes {
        first_site.push(first_site[first_site.len() - 1] + node.sites.len() as SiteId);
    }
    let describe = |(head, last): (usize, usize)| {
        let nodes = &graph.nodes[head..=last];
        let mut found = Loop {
            blocks: head as u32..=last as u32,
            span: graph.nodes[last].span,
            deciders: Vec::new(),
            polled: None,
            spins: false,
            reads_private: false,
            is_counted: is_counted(nodes, last),
            meets: nodes.iter().any(|node| node.exit == Exit::Meet),
        };
        let sites = (first_site[head]..).zip(nodes.iter().flat_map(|node| &node.sites));
        let conditions = nodes.iter().filter_map(|node| node.exit.condition());
        let slice = follow_conditions(sites.collect(), conditions.collect(), &mut found);
        found.deciders = slice
            .into_iter()
            .filter(|register| live[head].contains(register.0 as usize))
            .collect();
        found
    };
    ranges(graph).into_iter().map(describe).collect()
}

fn is_counted(nodes: &[Node], last: usize) -> bool {
    let (head, latch) = (&nodes[0], &nodes[nodes.len() - 1]);
    let writes = |operand: Operand| {
        let mut count = 0;
        for site in nodes.iter().flat_map(|node| &node.sites) {
            site.writes(|result| count += usize::from(operand == result.into()));
        }
        count
    };
    let (
        Exit::Branch {
            condition,
            otherwise,
            ..
        },
        Some(test),
    ) = (head.exit, head.sites.last())
    else {
        return false;
    };
    let Op::Compare {
        op: Comparison::Lt,
        ty: Scalar::I32,
        dst,
        left: counter,
        right: bound,
    } = test.op
    else {
        return false;
    };
    let steps = latch.sites.iter().any(|site| {
        matches!(site.op, Op::Binary { op: BinaryOp::Add, ty: Scalar::I32, dst, left, right: Operand::Const(1..=0xffff) }
            if left == counter && left == dst.into())
    });
    dst == condition
        && otherwise as usize > last
        && steps
        && writes(counter) == 1
        && writes(bound) == 0
}

/// Every register that the `pending` ones are computed from. Notes in `found` the memory they read.
fn follow_conditions(
    sites: Vec<(SiteId, &Site)>,
    mut pending: Vec<Reg>,
    found: &mut Loop,
) -> FxHashSet<Reg> {
    let mut definitions: FxHashMap<Reg, Vec<(SiteId, &Site)>> = FxHashMap::default();
    for &(id, site) in &sites {
        site.op
            .results(&mut |result| definitions.entry(*result).or_default().push((id, site)));
    }
    let mut slice = FxHashSet::default();
    let mut writers = Some(
        sites
            .iter()
            .filter(|(_, site)| site.addresses()[1].is_some()),
    );
    while let Some(register) = pending.pop() {
        if !slice.insert(register) {
            continue;
        }
        let mut causes = definitions.get(&register).cloned().unwrap_or_default();
        if causes.iter().any(|(_, site)| site.addresses()[0].is_some()) {
            // A write that changes nothing on this turn may do so on a later one.
            causes.extend(writers.take().into_iter().flatten());
        }
        for (id, site) in causes {
            site.op
                .reads(|operand, role| pending.extend((role != Role::Shown).then_some(operand)));
            let Some(address) = site.addresses()[0] else {
                continue;
            };
            found.reads_private |= matches!(address.space, Space::Private | Space::Generic);
            let spins = site.result_used && (address.volatile || matches!(site.op, Op::Atomic(_)));
            if !matches!(address.space, Space::Private | Space::Constant) && !found.spins {
                (found.polled, found.spins) = (Some(id), spins);
            }
        }
    }
    slice
}
