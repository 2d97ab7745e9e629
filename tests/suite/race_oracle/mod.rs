//! The race checker against an oracle of the test's own, on generated kernels.

mod generate;
mod kernel;
mod trace;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::{Folder, codes, setting};
use kernel::{Kernel, Memory};
use trace::{Race, Trace, Values};

/// The tags of the accesses, and the work-items, that a finding names.
fn accused(finding: &Value, text: &str) -> BTreeSet<(u32, u32)> {
    let mut sides = BTreeSet::new();
    for label in finding["labels"].as_array().unwrap() {
        let line = text
            .lines()
            .nth(label["line"].as_u64().unwrap() as usize - 1);
        let tag = line.and_then(|line| line.split_once("// "));
        let named = label["text"].as_str().unwrap().split_once("work-item");
        if let (Some((_, tag)), Some((_, named))) = (tag, named) {
            let count = if named.starts_with('s') { 2 } else { 1 };
            let items = named.split(' ').filter_map(|word| word.parse::<u32>().ok());
            sides.extend(items.take(count).map(|item| (tag.parse().unwrap(), item)));
        }
    }
    sides
}

/// Each finding is one of the races, and each memory that has a race has a finding as grave.
fn agree_on_races(races: &[Race], report: &Value, text: &str) -> Result<(), String> {
    let mut reported = BTreeSet::new();
    for finding in report["findings"].as_array().unwrap() {
        let sides = accused(finding, text);
        let is_error = finding["code"] == "data-race";
        let fits = |race: &&Race| match race.values {
            Values::Other => is_error,
            Values::SameBytes => is_error || finding["code"] == "same-value-race",
            // A third access may have changed the value in between.
            Values::Same if is_error => {
                let is_grave = |other: &Race| other.values != Values::Same;
                (races.iter()).any(|other| other.memory == race.memory && is_grave(other))
            }
            Values::Same => finding["code"] == "same-value-race",
        };
        let mut named = races.iter().filter(|race| sides == race.sides.into());
        let race = named.find(fits).ok_or(format!("false alarm: {finding}"))?;
        reported.insert((race.memory, is_error));
    }
    let is_missed = |race: &&Race| {
        let may_warn = race.values != Values::Other && reported.contains(&(race.memory, false));
        !may_warn && !reported.contains(&(race.memory, true))
    };
    match races.iter().find(is_missed) {
        Some(race) => Err(format!(
            "missed: (tag, work-item) {:?}; drew {:?}",
            race.sides,
            codes(report)
        )),
        None => Ok(()),
    }
}

fn agree_on_output(trace: &Trace, report: &Value) -> Result<(), String> {
    let expected = [
        ("a", trace.words(Memory::A)),
        ("b", trace.words(Memory::B)),
        ("seen", trace.seen.clone()),
    ];
    for (name, words) in expected {
        let got = &report["buffers"][name];
        if *got != json!(words) {
            return Err(format!("`{name}` is {got}, not {words:?}"));
        }
    }
    Ok(())
}

/// Whether the kernel races, if the tool agrees under every schedule.
fn examine(seed: u64, kernel: &Kernel) -> Result<bool, String> {
    let (trace, text) = (Trace::of(kernel), kernel.text());
    let races: Vec<_> = trace.races().collect();
    let folder = Folder::with(&[("generated.cl", &text)]);
    let random = format!("random:{seed}");
    let schedules = ["lockstep", "serial", "reverse", &random];
    let usable = if kernel.needs_groups_in_order() { 2 } else { 4 };
    for (at, schedule) in schedules[..usable].iter().enumerate() {
        let threads = [1, 2, 8][(seed as usize + at) % 3];
        let flags = kernel.flags();
        let line = format!("check generated.cl {flags} --schedule {schedule} --threads {threads}");
        let ran = folder.playground(&format!("{line} --json"));
        let report = serde_json::from_str(&ran.stdout).map_err(|_| format!("no report: {ran:?}"));
        let agreed = report.and_then(|report: Value| {
            agree_on_races(&races, &report, &text)?;
            match races.is_empty() {
                true => agree_on_output(&trace, &report),
                false => Ok(()),
            }
        });
        agreed.map_err(|why| format!("seed {seed}: {why}\nplayground {line}\n{text}"))?;
    }
    Ok(!races.is_empty())
}

#[test]
fn some_kernels_agree_with_the_oracle() {
    examine_all(0..100);
}

#[test]
#[ignore = "a long run: set PLAYGROUND_SEED and PLAYGROUND_COUNT"]
fn many_kernels_agree_with_the_oracle() {
    let first = setting("PLAYGROUND_SEED", 0);
    examine_all(first..first + setting("PLAYGROUND_COUNT", 10_000));
}

fn examine_all(seeds: Range<u64>) {
    let results: Vec<_> = seeds
        .into_par_iter()
        .map(|seed| examine(seed, &generate::kernel(seed)))
        .collect();
    let count = |races| results.iter().filter(|&done| *done == Ok(races)).count();
    let (racy, sound) = (count(true), count(false));
    let mut failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    println!("{racy} race, {sound} do not, {} disagree", failures.len());
    failures.sort_by_key(String::len);
    failures.truncate(5);
    assert!(
        failures.is_empty(),
        "the shortest:\n{}",
        failures.join("\n")
    );
    if racy + sound >= 100 {
        assert!(racy.min(sound) * 4 > racy + sound, "one side is too rare");
    }
}
