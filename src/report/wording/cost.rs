//! Accesses that are right, and slower than they need be.

use super::Wording;
use super::phrase::{counted, grouped, joined, noun};
use crate::finding::CostlyAccess;

pub const GLOBAL_MODEL: &str = "a request costs one transaction for each 32-byte sector that it touches, and nothing is cached";
pub const LOCAL_MODEL: &str = "there are 32 banks of 4-byte words, and a request costs one pass for \
                               each distinct word in its busiest bank";

const OFFSETS_SHOWN: usize = 4;

pub(super) fn uncoalesced(wording: &mut Wording, access: &CostlyAccess) {
    describe(wording, access, "transaction");
    wording.note(format!("in this model, {GLOBAL_MODEL}"));
    wording.help(
        "let neighbouring work-items touch neighbouring elements: `get_global_id(0)` belongs in \
         the part of the index that is not multiplied",
    );
}

pub(super) fn bank_conflict(wording: &mut Wording, access: &CostlyAccess) {
    describe(wording, access, "pass");
    wording.note(format!("in this model, {LOCAL_MODEL}"));
    wording.help(
        "make the distance between neighbouring work-items an odd number of words: pad each row of \
         a tile by one element, or let neighbours touch neighbouring elements",
    );
}

fn describe(wording: &mut Wording, access: &CostlyAccess, unit: &str) {
    wording.headline = format!(
        "this {} of `{}` takes {} where {} would do",
        noun(access.kind),
        access.region,
        counted(access.cost, unit),
        grouped(access.ideal)
    );
    wording.point_at(&access.location, pattern(&access.worst_offsets));
    wording.note(format!(
        "sub-groups of {} make {}, for {} in each work-item",
        access.sub_group_size,
        counted(access.requests, "request"),
        counted(access.bytes, "byte")
    ));
}

fn pattern(offsets: &[u64]) -> String {
    let steps: Vec<_> = offsets
        .windows(2)
        .map(|pair| pair[1].abs_diff(pair[0]))
        .collect();
    match steps.first() {
        Some(step) if steps.iter().all(|other| other == step) => {
            format!(
                "neighbouring work-items are {} apart",
                counted(*step, "byte")
            )
        }
        _ => {
            let more = if offsets.len() > OFFSETS_SHOWN {
                ", ..."
            } else {
                ""
            };
            let first = joined(offsets.iter().take(OFFSETS_SHOWN), ", ");
            format!("one sub-group touches bytes {first}{more}")
        }
    }
}
