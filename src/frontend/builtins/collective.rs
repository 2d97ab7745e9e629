//! The functions of a whole sub-group or work-group.

use super::scalars::ZERO;
use super::signature::Parameter::{Fixed, Same};
use super::signature::{NUMBERS, WORDS};
use super::{Builtin, Result, Signature, Site, Value, row};
use crate::ir::CollectiveOp::{self, *};
use crate::ir::Reduction::{self, *};
use crate::ir::Scalar::{I32, U32, U64};
use crate::ir::Scope::{self, SubGroup, WorkGroup};
use crate::ir::{BinaryOp, Collective, Comparison, Op, Operand, Query, Rounding};

const WORD: Signature = Signature::scalar(WORDS, &[Same]);
const PREDICATE: Signature = Signature::plain(&[Same]);
const FROM_ITEM: Signature =
    Signature::scalar(WORDS, &[Same, Fixed(U64), Fixed(U64), Fixed(U64)]).optional(2);
const FROM_LANE: Signature = Signature::generic(NUMBERS, &[Same, Fixed(U32)]);
const FROM_WINDOW: Signature = Signature::generic(NUMBERS, &[Same, Same, Fixed(U32)]);

#[rustfmt::skip]
pub const TABLE: &[Builtin] = &[
    row("work_group_broadcast", FROM_ITEM, |site| broadcast(site, WorkGroup)),
    row("work_group_any", PREDICATE, |site| vote(site, WorkGroup, Max)),
    row("work_group_all", PREDICATE, |site| vote(site, WorkGroup, Min)),
    row("work_group_reduce_add", WORD, |site| combine(site, WorkGroup, Reduce(Add))),
    row("work_group_reduce_min", WORD, |site| combine(site, WorkGroup, Reduce(Min))),
    row("work_group_reduce_max", WORD, |site| combine(site, WorkGroup, Reduce(Max))),
    row("work_group_scan_inclusive_add", WORD, |site| combine(site, WorkGroup, InclusiveScan(Add))),
    row("work_group_scan_inclusive_min", WORD, |site| combine(site, WorkGroup, InclusiveScan(Min))),
    row("work_group_scan_inclusive_max", WORD, |site| combine(site, WorkGroup, InclusiveScan(Max))),
    row("work_group_scan_exclusive_add", WORD, |site| combine(site, WorkGroup, ExclusiveScan(Add))),
    row("work_group_scan_exclusive_min", WORD, |site| combine(site, WorkGroup, ExclusiveScan(Min))),
    row("work_group_scan_exclusive_max", WORD, |site| combine(site, WorkGroup, ExclusiveScan(Max))),
    row("sub_group_broadcast", FROM_LANE, |site| broadcast(site, SubGroup)),
    row("sub_group_any", PREDICATE, |site| vote(site, SubGroup, Max)),
    row("sub_group_all", PREDICATE, |site| vote(site, SubGroup, Min)),
    row("sub_group_reduce_add", WORD, |site| combine(site, SubGroup, Reduce(Add))),
    row("sub_group_reduce_min", WORD, |site| combine(site, SubGroup, Reduce(Min))),
    row("sub_group_reduce_max", WORD, |site| combine(site, SubGroup, Reduce(Max))),
    row("sub_group_scan_inclusive_add", WORD, |site| combine(site, SubGroup, InclusiveScan(Add))),
    row("sub_group_scan_inclusive_min", WORD, |site| combine(site, SubGroup, InclusiveScan(Min))),
    row("sub_group_scan_inclusive_max", WORD, |site| combine(site, SubGroup, InclusiveScan(Max))),
    row("sub_group_scan_exclusive_add", WORD, |site| combine(site, SubGroup, ExclusiveScan(Add))),
    row("sub_group_scan_exclusive_min", WORD, |site| combine(site, SubGroup, ExclusiveScan(Min))),
    row("sub_group_scan_exclusive_max", WORD, |site| combine(site, SubGroup, ExclusiveScan(Max))),
    row("sub_group_shuffle", FROM_LANE, shuffle),
    row("sub_group_shuffle_xor", FROM_LANE, |site| shuffle_relative(site, BinaryOp::Xor)),
    row("sub_group_shuffle_up", FROM_LANE, |site| shuffle_relative(site, BinaryOp::Sub)),
    row("sub_group_shuffle_down", FROM_LANE, |site| shuffle_relative(site, BinaryOp::Add)),
    row("intel_sub_group_shuffle", FROM_LANE, shuffle),
    row("intel_sub_group_shuffle_xor", FROM_LANE, |site| shuffle_relative(site, BinaryOp::Xor)),
    row("intel_sub_group_shuffle_up", FROM_WINDOW, |site| shuffle_window(site, 1, BinaryOp::Sub, BinaryOp::Add)),
    row("intel_sub_group_shuffle_down", FROM_WINDOW, |site| shuffle_window(site, 0, BinaryOp::Add, BinaryOp::Sub)),
];

fn emit(
    site: &mut Site<'_>,
    group: Scope,
    op: CollectiveOp,
    values: Vec<Operand>,
    source: Vec<Operand>,
) -> Vec<Operand> {
    let dst = site.builder.registers(site.ty, values.len() as u8);
    let results = dst.iter().copied().map(Operand::Reg).collect();
    site.builder.emit(Op::Collective(Box::new(Collective {
        name: site.call.name.to_owned(),
        op,
        group,
        ty: site.ty,
        dst,
        values,
        source,
    })));
    results
}

/// Lowers a collective of the first argument.
fn of_first(
    site: &mut Site<'_>,
    group: Scope,
    op: CollectiveOp,
    source: Vec<Operand>,
) -> Result<Value> {
    let values = site.values[0].clone();
    Ok(Value::numeric(
        site.ty,
        emit(site, group, op, values, source),
    ))
}

fn combine(site: &mut Site<'_>, group: Scope, op: CollectiveOp) -> Result<Value> {
    of_first(site, group, op, Vec::new())
}

fn vote(site: &mut Site<'_>, group: Scope, reduction: Reduction) -> Result<Value> {
    site.values[0][0] = site
        .builder
        .compare(Comparison::Ne, I32, site.value(0), ZERO);
    combine(site, group, Reduce(reduction))
}

fn broadcast(site: &mut Site<'_>, group: Scope) -> Result<Value> {
    let given = if group == WorkGroup { U64 } else { U32 };
    let ids = site.values[1..].concat().into_iter();
    let source = ids
        .map(|id| {
            site.builder
                .convert(given, U32, Rounding::TowardZero, true, id)
        })
        .collect();
    of_first(site, group, Broadcast, source)
}

fn shuffle(site: &mut Site<'_>) -> Result<Value> {
    of_first(site, SubGroup, Shuffle, vec![site.value(1)])
}

/// The caller's own lane, combined with the last argument.
fn relative_lane(site: &mut Site<'_>, op: BinaryOp) -> Operand {
    let own = site.query(Query::SubGroupLocalId, U32, ZERO);
    site.builder
        .binary(op, U32, own, site.value(site.values.len() - 1))
}

fn shuffle_relative(site: &mut Site<'_>, op: BinaryOp) -> Result<Value> {
    let lane = relative_lane(site, op);
    of_first(site, SubGroup, Shuffle, vec![lane])
}

/// Takes from argument `current`; a lane past the sub-group's edge wraps into the other argument.
fn shuffle_window(
    site: &mut Site<'_>,
    current: usize,
    step: BinaryOp,
    wrap: BinaryOp,
) -> Result<Value> {
    let lane = relative_lane(site, step);
    let size = site.query(Query::MaxSubGroupSize, U32, ZERO);
    let mut lanes = site.scalars_of(U32);
    let inside = lanes.compare(Comparison::Lt, lane, size);
    let wrapped = lanes.binary(wrap, lane, size);
    let source = lanes.select(inside, lane, wrapped);
    for at in [0, 1] {
        site.values[at] = emit(
            site,
            SubGroup,
            Shuffle,
            site.values[at].clone(),
            vec![source],
        );
    }
    site.each(|s, taken| s.select(inside, taken[current], taken[1 - current]))
}
