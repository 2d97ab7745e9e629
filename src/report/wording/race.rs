//! Two accesses that nothing orders.

use super::phrase::{self, agreeing, counted, id, item, noun, verb, with_indices, worked};
use super::{Wording, duel};
use crate::finding::{Access, Gap, Race};
use crate::ir::{BinaryOp, Space};

pub(super) fn word(wording: &mut Wording, race: &Race, count: u64) {
    wording.headline = headline(race);
    label_accesses(wording, race);
    if let Some(duel) = race.duel.as_ref().filter(|_| !race.same_value) {
        wording.notes.extend(duel::story(duel, space(race)));
    }
    wording.notes.extend(outcomes(race));
    explain_gap(wording, race);
    wording.notes.extend(extent(race, count));
    wording.help(hint(race));
    let is_plain = |access: &Access| !access.kind.is_atomic();
    if race.signals && !race.same_value && race.accesses.iter().all(is_plain) {
        wording.help(format!(
            "if a lock or a flag is meant to order them, its atomics must release and acquire: in \
             OpenCL 1.x, call `mem_fence({})` before setting it and after seeing it",
            fence(race)
        ));
    }
}

/// ``11 more elements of `output` race in the same way``
fn extent(race: &Race, count: u64) -> Option<String> {
    let more = count.checked_sub(1).filter(|&more| more > 0)?;
    let others = race.others.iter().map(String::as_str);
    let names = name(&race.accesses[1]).into_iter().chain(others);
    Some(format!(
        "{}{} of {} {} in the same way",
        if race.counted_all { "" } else { "at least " },
        counted(more, "more element"),
        phrase::joined(names.map(|name| format!("`{name}`")), " or "),
        agreeing(more, "races", "race")
    ))
}

fn name(access: &Access) -> Option<&str> {
    access.region.as_ref().map(|region| region.name.as_str())
}

fn space(race: &Race) -> Space {
    let region = race.accesses[0].region.as_ref();
    region.map_or(Space::Global, |region| region.space)
}

fn fence(race: &Race) -> &'static str {
    match space(race) {
        Space::Local => "CLK_LOCAL_MEM_FENCE",
        _ => "CLK_GLOBAL_MEM_FENCE",
    }
}

/// Both read the element and write it back, in one statement.
fn both_update(race: &Race) -> bool {
    let [first, second] = &race.accesses;
    let plain = !first.kind.is_atomic() && !second.kind.is_atomic();
    let duel = race.duel.as_ref();
    plain && on_one_line(race) && duel.is_some_and(duel::both_update)
}

fn on_one_line(race: &Race) -> bool {
    let [first, second] = race.accesses.each_ref().map(|access| &access.location);
    first.file == second.file && first.line == second.line
}

fn both_write(race: &Race) -> bool {
    race.accesses.iter().all(|access| access.kind.writes())
}

fn headline(race: &Race) -> String {
    let [first, second] = &race.accesses;
    let element = &first.element;
    let clash = if race.same_value {
        format!("two work-items write the same value to {element}")
    } else if both_update(race) || race.gap == Gap::NarrowScope && both_write(race) {
        format!("two work-items update {element}")
    } else if first.kind == second.kind {
        format!("two work-items write {element}")
    } else {
        let (one, other) = (verb(first.kind), verb(second.kind));
        format!("one work-item {one} {element}, another {other} it")
    };
    format!("{clash}, and nothing orders them")
}

fn label_accesses(wording: &mut Wording, race: &Race) {
    let mut accesses = race.accesses.each_ref();
    let is_one_place = accesses[0].location == accesses[1].location;
    if is_one_place {
        accesses.sort_by_key(|access| (&access.item.group, access.item.lane));
    }
    let [first, second] = accesses;
    let indices = worked(&first.indices);
    if is_one_place && indices == worked(&second.indices) {
        let both = format!(
            "work-items {} and {}",
            id(&first.item.global),
            id(&second.item.global)
        );
        let label = match indices.as_str() {
            "" => format!("{both} both do this"),
            _ => format!("{indices} for {both}"),
        };
        return wording.point_at(&first.location, label);
    }
    for access in accesses {
        let what = if access.element == first.element {
            "it"
        } else {
            &access.element
        };
        let verb = match is_one_place && both_update(race) {
            true => "updates",
            false => verb(access.kind),
        };
        let deed = format!("{} {verb} {what}", item(&access.item));
        wording.point_at(&access.location, with_indices(deed, access));
    }
}

/// `output[0] is 12 with --schedule lockstep, 2 with reverse, 14 with serial`
fn outcomes(race: &Race) -> Option<String> {
    let ((schedule, value), rest) = race.outcomes.split_first()?;
    if rest.iter().all(|(_, other)| other == value) {
        return None;
    }
    let rest = rest
        .iter()
        .map(|(schedule, value)| format!("{value} with {schedule}"));
    let (element, rest) = (&race.accesses[0].element, phrase::joined(rest, ", "));
    Some(format!(
        "{element} is {value} with --schedule {schedule}, {rest}"
    ))
}

fn explain_gap(wording: &mut Wording, race: &Race) {
    let [first, second] = &race.accesses;
    if let (Some(one), Some(other)) = (name(first), name(second))
        && one != other
    {
        wording.note(format!(
            "`{one}` and `{other}` are the same memory in this launch"
        ));
    }
    if first.kind.is_atomic() != second.kind.is_atomic() {
        wording.note("an atomic is safe only against other atomics, and one of these is plain");
    }
    if race.same_value {
        wording.note("either order leaves the same value, but OpenCL still calls this a race");
    }
    match &race.gap {
        Gap::WrongFence(barrier) => {
            let space = phrase::space(space(race));
            wording.point_at(
                barrier,
                format!("this barrier does not order {space} memory"),
            );
        }
        Gap::DifferentGroups => wording.note(format!(
            "they are in work-groups {} and {}, and no barrier orders different groups",
            id(&first.item.group),
            id(&second.item.group)
        )),
        Gap::NarrowScope => {
            wording.note("both are atomic, but the memory scope of one leaves the other out");
        }
        Gap::NoBarrier if race.same_sub_group && !both_write(race) && !both_update(race) => {
            wording.note("they share a sub-group, but even its members need not move together");
        }
        Gap::NoBarrier => {}
    }
}

fn hint(race: &Race) -> String {
    const ALL_ATOMIC: &str = "if either order would do, make both accesses atomic";
    let [first, second] = &race.accesses;
    let mixed = first.kind.is_atomic() != second.kind.is_atomic();
    match &race.gap {
        Gap::WrongFence(barrier) => {
            format!(
                "add {} to the flags of the barrier on line {}",
                fence(race),
                barrier.line
            )
        }
        Gap::NarrowScope if first.item.group == second.item.group => {
            "give both atomics `memory_scope_work_group`, or a wider scope".to_owned()
        }
        Gap::NarrowScope => "give both atomics `memory_scope_device`".to_owned(),
        _ if race.same_value => {
            "let one work-item write it, or use an atomic such as `atomic_xchg`".to_owned()
        }
        _ if both_update(race) => update_hint(race),
        _ if both_write(race) && first.location == second.location => {
            "give each element one owner: make the index differ between work-items, or let only \
             one of them write"
                .to_owned()
        }
        Gap::DifferentGroups if mixed => {
            format!("move the plain access to an earlier or later launch; {ALL_ATOMIC}")
        }
        Gap::DifferentGroups if both_write(race) => {
            "give each element one owner, or do the later write in a second launch".to_owned()
        }
        Gap::DifferentGroups => {
            "if the read wants the old value, write the results to a second buffer; if it wants \
             the new one, read it in a second launch"
                .to_owned()
        }
        Gap::NoBarrier if mixed => format!("{}; {ALL_ATOMIC}", barrier_hint(race)),
        Gap::NoBarrier => barrier_hint(race),
    }
}

fn update_hint(race: &Race) -> String {
    let states = race.duel.iter().flat_map(|duel| &duel.states);
    let mut moves = states.flat_map(|state| state.moves.iter().flatten());
    let write = moves.find(|made| made.kind.writes());
    let atomic = match write.map(|write| (write.value.ty, write.update.map(|(op, _)| op))) {
        Some((ty, _)) if ty.is_float() => "a compare-exchange loop",
        Some((_, Some(BinaryOp::Add))) => "an atomic, such as `atomic_add`",
        Some((_, Some(BinaryOp::Sub))) => "an atomic, such as `atomic_sub`",
        Some((_, Some(BinaryOp::And))) => "an atomic, such as `atomic_and`",
        Some((_, Some(BinaryOp::Or))) => "an atomic, such as `atomic_or`",
        Some((_, Some(BinaryOp::Xor))) => "an atomic, such as `atomic_xor`",
        _ => "one atomic, such as `atomic_add` or `atomic_max`, or a compare-exchange loop",
    };
    format!(
        "give each element one owner, and add up in a private variable; where sharing is the \
         point, use {atomic}"
    )
}

fn barrier_hint(race: &Race) -> String {
    let barrier = format!("`barrier({})`", fence(race));
    let [first, second] = &race.accesses;
    if on_one_line(race) {
        return format!(
            "if the read wants the old value, read into a private variable, call {barrier}, then \
             write; if it wants that of a loop's previous turn, end each turn with that barrier"
        );
    }
    let place =
        |access: &Access| format!("the {} on line {}", noun(access.kind), access.location.line);
    // The later access stands above a barrier that both have passed, so it is on a later turn.
    let goes_round = race.last_barrier.as_ref().is_some_and(|passed| {
        (second.location.line..first.location.line).contains(&passed.line)
            && passed.file == first.location.file
    });
    let mut places = [first, second];
    if goes_round {
        let [this_turn, next_turn] = places.map(place);
        return format!(
            "put a second {barrier} after {this_turn}, so that on the next turn {next_turn} \
             waits for it"
        );
    }
    places.sort_by_key(|access| access.location.line);
    let [upper, lower] = places.map(place);
    let in_a_loop = match first.location.line > second.location.line {
        true => "; in a loop, each turn must also end with one",
        false => "",
    };
    format!(
        "put {barrier} between {upper} and {lower}, where the whole group reaches it{in_a_loop}"
    )
}
