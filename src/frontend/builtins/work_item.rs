//! Where a work-item is in its launch.

use super::scalars::ZERO;
use super::signature::Parameter::Fixed;
use super::{Builtin, Result, Signature, Site, Value, row};
use crate::ir::Query::{self, *};
use crate::ir::Scalar::{self, U32, U64};

const WHOLE: Signature = Signature::plain(&[]);
const BY_DIMENSION: Signature = Signature::plain(&[Fixed(U32)]);

#[rustfmt::skip]
pub const TABLE: &[Builtin] = &[
    row("get_global_id", BY_DIMENSION, |site| ask(site, GlobalId, U64)),
    row("get_local_id", BY_DIMENSION, |site| ask(site, LocalId, U64)),
    row("get_group_id", BY_DIMENSION, |site| ask(site, GroupId, U64)),
    row("get_global_size", BY_DIMENSION, |site| ask(site, GlobalSize, U64)),
    row("get_local_size", BY_DIMENSION, |site| ask(site, LocalSize, U64)),
    row("get_num_groups", BY_DIMENSION, |site| ask(site, NumGroups, U64)),
    row("get_global_offset", BY_DIMENSION, |site| ask(site, GlobalOffset, U64)),
    row("get_work_dim", WHOLE, |site| ask(site, WorkDim, U32)),
    row("get_enqueued_local_size", BY_DIMENSION.since_version_2(), |site| ask(site, EnqueuedLocalSize, U64)),
    row("get_global_linear_id", WHOLE.since_version_2(), |site| ask(site, GlobalLinearId, U64)),
    row("get_local_linear_id", WHOLE.since_version_2(), |site| ask(site, LocalLinearId, U64)),
    row("get_sub_group_size", WHOLE, |site| ask(site, SubGroupSize, U32)),
    row("get_max_sub_group_size", WHOLE, |site| ask(site, MaxSubGroupSize, U32)),
    row("get_num_sub_groups", WHOLE, |site| ask(site, NumSubGroups, U32)),
    row("get_enqueued_num_sub_groups", WHOLE, |site| ask(site, EnqueuedNumSubGroups, U32)),
    row("get_sub_group_id", WHOLE, |site| ask(site, SubGroupId, U32)),
    row("get_sub_group_local_id", WHOLE, |site| ask(site, SubGroupLocalId, U32)),
];

fn ask(site: &mut Site<'_>, query: Query, result: Scalar) -> Result<Value> {
    let dimension = site.values.first().map_or(ZERO, |value| value[0]);
    Ok(Value::scalar(result, site.query(query, result, dimension)))
}
