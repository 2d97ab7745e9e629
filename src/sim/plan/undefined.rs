//! Follows undefined values through registers.
//!
//! A register that may hold one gets a flag register beside it: zero, or the value's origin. Copies
//! copy the flag, and uses test it. An unwritten value is a fault when it is first computed with.
//! The value of a shuffle from an absent lane may be computed with, since the usual reductions do
//! so in lanes whose result nobody takes; it is a fault when it decides something.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Exit, Graph, Site, register};
use crate::ir::library::Function;
use crate::ir::{BinaryOp, CollectiveOp, Op, Operand, Reg, Role, Scalar};
use crate::source::Span;

#[derive(Clone, Debug)]
pub enum Origin {
    Variable { name: String, declared: Span },
    Component { index: usize, loaded: Span },
    Shuffle { function: String, call: Span },
}

const DEFINED: Operand = Operand::Const(0);

/// Adds the flags, and returns the origins that they name.
pub fn track(graph: &mut Graph) -> Vec<Origin> {
    mark_lenient_components(graph);
    let shuffled = reachable(graph, Site::is_shuffle, |_| true);
    let suspects = reachable(
        graph,
        |site| is_source(site) || site.is_shuffle(),
        |site| is_copy(site) || reads_any(site, &shuffled),
    );
    if suspects.is_empty() {
        return Vec::new();
    }
    let mut suspects: Vec<Reg> = suspects.into_iter().collect();
    suspects.sort();
    let flags = suspects.iter().map(|_| graph.new_register()).collect();
    let index = suspects
        .iter()
        .enumerate()
        .map(|(at, register)| (*register, at))
        .collect();
    let mut tracker = Tracker {
        index,
        flags,
        shuffled,
        origins: Vec::new(),
    };
    let entry_states = tracker.solve(graph);
    for (block, state) in entry_states.into_iter().enumerate() {
        tracker.rewrite(graph, block, state);
    }
    tracker.origins
}

fn is_source(site: &Site) -> bool {
    matches!(site.op, Op::Unset { .. }) || site.marks.iter().any(Option::is_some)
}

/// It passes its data on unchanged.
fn is_copy(site: &Site) -> bool {
    match &site.op {
        Op::Move { .. } | Op::Select { .. } => true,
        Op::Store { values, .. } => values.len() > 1,
        Op::Collective(call) => matches!(call.op, CollectiveOp::Broadcast | CollectiveOp::Shuffle),
        _ => false,
    }
}

fn is_arithmetic(op: &Op) -> bool {
    match op {
        Op::Binary {
            op: BinaryOp::Div | BinaryOp::Rem,
            ty,
            ..
        } => ty.is_float(),
        Op::Unary { .. }
        | Op::Binary { .. }
        | Op::Compare { .. }
        | Op::Convert { .. }
        | Op::Call { .. } => true,
        _ => false,
    }
}

fn reads_any(site: &Site, registers: &FxHashSet<Reg>) -> bool {
    let mut found = false;
    site.op
        .reads(|register, role| found |= role != Role::Shown && registers.contains(&register));
    found
}

/// Gives a mark to each component of a vector load, unless its block goes on to use it anyway.
/// The mark is the component's own register until there are flags.
fn mark_lenient_components(graph: &mut Graph) {
    for node in &mut graph.nodes {
        let mut used_next: FxHashSet<Reg> = FxHashSet::default();
        for site in node.sites.iter_mut().rev() {
            if let Op::Load { dst, .. } = &site.op
                && dst.len() > 1
            {
                site.marks = dst
                    .iter()
                    .map(|part| (!used_next.contains(part)).then_some(*part))
                    .collect();
            }
            site.op.results(&mut |result| _ = used_next.remove(result));
            let copies = is_copy(site);
            site.op.reads(|register, role| {
                if role == Role::Control || role == Role::Data && !copies {
                    used_next.insert(register);
                }
            });
        }
    }
}

/// The results of the `starts`, and whatever the sites that `pass` compute from them.
fn reachable(
    graph: &Graph,
    starts: impl Fn(&Site) -> bool,
    pass: impl Fn(&Site) -> bool,
) -> FxHashSet<Reg> {
    let mut pending = Vec::new();
    for site in graph.sites().filter(|site| starts(site)) {
        site.op.results(&mut |result| pending.push(*result));
    }
    let mut found = FxHashSet::default();
    if pending.is_empty() {
        return found;
    }
    let mut readers: FxHashMap<Reg, Vec<&Site>> = FxHashMap::default();
    for site in graph
        .sites()
        .filter(|site| (is_copy(site) || is_arithmetic(&site.op)) && pass(site))
    {
        site.op
            .reads(|register, _| readers.entry(register).or_default().push(site));
    }
    while let Some(register) = pending.pop() {
        if found.insert(register) {
            for site in readers.get(&register).into_iter().flatten() {
                site.op.results(&mut |result| pending.push(*result));
            }
        }
    }
    found
}

struct Tracker {
    /// The number of each register that may ever be undefined.
    index: FxHashMap<Reg, usize>,
    flags: Vec<Reg>,
    shuffled: FxHashSet<Reg>,
    origins: Vec<Origin>,
}

impl Tracker {
    /// Which registers may be undefined at the start of each block.
    fn solve(&self, graph: &Graph) -> Vec<FixedBitSet> {
        let mut states = vec![FixedBitSet::with_capacity(self.flags.len()); graph.nodes.len()];
        let mut pending: std::collections::BTreeSet<usize> = (0..graph.nodes.len()).collect();
        while let Some(block) = pending.pop_first() {
            let mut state = states[block].clone();
            graph.nodes[block]
                .sites
                .iter()
                .for_each(|site| self.step(site, &mut state));
            for target in graph.successors(block) {
                if !state.is_subset(&states[target]) {
                    states[target].union_with(&state);
                    pending.insert(target);
                }
            }
        }
        states
    }

    fn step(&self, site: &Site, state: &mut FixedBitSet) {
        let mut tainted = is_source(site) || site.is_shuffle();
        site.op.reads(|register, role| {
            let passes =
                is_copy(site) || is_arithmetic(&site.op) && self.shuffled.contains(&register);
            tainted |=
                passes && role != Role::Shown && self.flag(register.into(), state) != DEFINED;
        });
        site.op.results(&mut |result| {
            if let Some(&at) = self.index.get(result) {
                let reported = !site.marks.is_empty() && !site.marks.contains(&Some(*result));
                state.set(at, tainted && !reported);
            }
        });
    }

    /// The flag of an operand, where it may be set.
    fn flag(&self, operand: Operand, state: &FixedBitSet) -> Operand {
        match register(operand).and_then(|register| self.index.get(&register)) {
            Some(&at) if state.contains(at) => self.flags[at].into(),
            _ => DEFINED,
        }
    }

    fn flag_register(&self, register: Reg) -> Option<Reg> {
        self.index.get(&register).map(|&at| self.flags[at])
    }

    fn new_origin(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32
    }

    fn rewrite(&mut self, graph: &mut Graph, block: usize, mut state: FixedBitSet) {
        let mut sites = Vec::new();
        for mut site in std::mem::take(&mut graph.nodes[block].sites) {
            let before = state.clone();
            self.step(&site, &mut state);
            let [early, late] = self.instrument(graph, &mut site, &before);
            let span = site.span;
            sites.extend(early.into_iter().map(|op| Site::new(op, span)));
            sites.push(site);
            let late = late.into_iter().map(|op| Site::new(op, span));
            if graph.nodes[block].exit == Exit::Meet {
                // A meeting is alone in its block; the next block has no other way in.
                graph.nodes[block + 1].sites.splice(0..0, late);
            } else {
                sites.extend(late);
            }
        }
        if let Some(condition) = graph.nodes[block].exit.condition()
            && let Operand::Reg(flag) = self.flag(condition.into(), &state)
        {
            let test = Op::Move {
                dst: graph.new_register(),
                src: condition.into(),
            };
            sites.push(Site {
                guards: vec![flag],
                ..Site::new(test, graph.nodes[block].span)
            });
        }
        graph.nodes[block].sites = sites;
    }

    /// Fills in a site's flags, and returns the instructions that go before it and after it.
    fn instrument(
        &mut self,
        graph: &mut Graph,
        site: &mut Site,
        state: &FixedBitSet,
    ) -> [Vec<Op>; 2] {
        let (copies, is_select) = (is_copy(site), matches!(site.op, Op::Select { .. }));
        let mut guards = Vec::new();
        site.op.reads(|operand, role| {
            let used = role == Role::Control || role == Role::Data && !copies;
            guards.extend(register(self.flag(operand.into(), state)).filter(|_| used));
        });
        guards.dedup();
        let (mut early, mut late) = (Vec::new(), Vec::new());
        let mut result_flag = DEFINED;
        match &site.op {
            Op::Unset { name, .. } => {
                let origin = Origin::Variable {
                    name: name.clone(),
                    declared: site.span,
                };
                result_flag = Operand::Const(self.new_origin(origin).into());
            }
            Op::Move { src, .. } => result_flag = self.flag(*src, state),
            &Op::Select {
                condition,
                then,
                otherwise,
                ..
            } => {
                let (then, otherwise) = (self.flag(then, state), self.flag(otherwise, state));
                if (then, otherwise) != (DEFINED, DEFINED) {
                    let dst = graph.new_register();
                    early.push(Op::Select {
                        dst,
                        condition,
                        then,
                        otherwise,
                    });
                    result_flag = dst.into();
                }
            }
            Op::Store { values, .. } if copies => {
                site.carried = values
                    .iter()
                    .map(|value| self.flag(*value, state))
                    .collect();
            }
            Op::Load { .. } => {
                site.origin = self.origins.len() as u32 + 1;
                for (index, mark) in site.marks.iter_mut().enumerate() {
                    self.new_origin(Origin::Component {
                        index,
                        loaded: site.span,
                    });
                    *mark = mark.and_then(|part| self.flag_register(part));
                }
            }
            Op::Collective(call) if copies => {
                site.origin = self.new_origin(Origin::Shuffle {
                    function: call.name.clone(),
                    call: site.span,
                });
                site.carried = call
                    .values
                    .iter()
                    .map(|value| self.flag(*value, state))
                    .collect();
                site.marks = call
                    .dst
                    .iter()
                    .map(|part| self.flag_register(*part))
                    .collect();
            }
            _ => {}
        }
        if (is_select || is_arithmetic(&site.op)) && reads_any(site, &self.shuffled) {
            for &flag in &guards {
                let (dst, arguments) = (graph.new_register(), vec![result_flag, flag.into()]);
                early.push(Op::Call {
                    function: Function::Max,
                    ty: Scalar::U32,
                    dst,
                    arguments,
                });
                result_flag = dst.into();
            }
        }
        site.guards = guards;
        site.op.results(&mut |result| {
            if let Some(dst) = self.flag_register(*result)
                && !site.marks.contains(&Some(dst))
            {
                late.push(Op::Move {
                    dst,
                    src: result_flag,
                });
            }
        });
        [early, late]
    }
}

impl Site {
    /// It only computes with its operands, so a value from a shuffle may pass through it.
    pub fn only_computes(&self) -> bool {
        is_arithmetic(&self.op) || matches!(self.op, Op::Select { .. })
    }
}
