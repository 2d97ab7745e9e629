//! Generated kernels must give PoCL's output on the simulator, and draw no finding that is a fault.

mod expression;
mod program;
mod statement;
mod types;

use std::ops::Range;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{self, Folder};
use program::INPUT_LEN;
pub use program::Kernel;

/// PoCL takes long to start a build, so many kernels share a program.
const BATCH: u64 = 40;
/// So PoCL builds three times as fast, but the code that it makes for a few kernels crashes.
const UNOPTIMISED: &str = "-cl-opt-disable";

#[test]
fn some_kernels_agree_with_pocl() {
    if support::have_device("portable") {
        compare_all(2 * BATCH - 12..2 * BATCH + 12);
    }
}

#[test]
#[ignore = "a long run: set PLAYGROUND_SEED and PLAYGROUND_COUNT"]
fn many_kernels_agree_with_pocl() {
    let first = support::setting("PLAYGROUND_SEED", 0);
    compare_all(first..first + support::setting("PLAYGROUND_COUNT", 10_000));
}

fn compare_all(seeds: Range<u64>) {
    let agreed = AtomicU64::new(0);
    // A seed has the same input and schedule, whichever seed the run starts from.
    let batches = (seeds.start / BATCH..seeds.end.div_ceil(BATCH)).par_bridge();
    batches.for_each(|number| {
        let batch = seeds.start.max(number * BATCH)..seeds.end.min((number + 1) * BATCH);
        agreed.fetch_add(agreeing(batch), Ordering::Relaxed);
    });
    let (agreed, count) = (agreed.into_inner(), seeds.end - seeds.start);
    println!("{agreed} of {count} kernels agree with PoCL (seeds {seeds:?})");
    assert_eq!(agreed, count);
}

/// How many kernels of a batch agree. One that fails is halved, down to the kernels at fault.
fn agreeing(seeds: Range<u64>) -> u64 {
    let count = seeds.end - seeds.start;
    let Err((problem, folder)) = compare(seeds.clone(), UNOPTIMISED) else {
        return count;
    };
    let crashed = problem.starts_with("PoCL \"crashed\"");
    if count > 1 {
        let middle = seeds.start + count / 2;
        let halves = [seeds.start..middle, middle..seeds.end].map(agreeing);
        if crashed || halves[0] + halves[1] < count {
            return halves[0] + halves[1];
        }
    } else if crashed && compare(seeds.clone(), "").is_ok() {
        println!("seed {}: PoCL needs its optimiser", seeds.start);
        return 1;
    }
    println!("seeds {seeds:?}: {problem}; see {}", folder.keep());
    0
}

fn compare(seeds: Range<u64>, options: &str) -> Result<(), (String, Folder)> {
    let kernels: Vec<Kernel> = seeds.clone().map(Kernel::generate).collect();
    let source: String = kernels.iter().map(|kernel| &*kernel.source).collect();
    let scenario = scenario(&kernels, seeds.start, options);
    let folder = Folder::with(&[("kernels.cl", &source), ("scenario.toml", &scenario)]);
    let schedule = match seeds.start / BATCH % 4 {
        0 => "lockstep".to_owned(),
        1 => format!("random:{}", seeds.start / BATCH),
        2 => "serial".to_owned(),
        _ => "reverse".to_owned(),
    };
    let ran = support::finish(
        Command::new(support::chosen_binary())
            .args(["run", "scenario.toml", "--json", "--device", "portable"])
            .args(["--device-runs", "1", "--device-timeout", "280"])
            .args(["--threads", "2", "--schedule", &schedule])
            .current_dir(folder.path())
            .env("POCL_CACHE_DIR", folder.path().join("cache"))
            .env("POCL_MAX_PTHREAD_COUNT", "2"),
    );
    let problem = match serde_json::from_str(&ran.stdout) {
        Ok(report) => disagreement(&report, &kernels),
        Err(_) => Some(format!("no report: {}", ran.stderr)),
    };
    problem.map_or(Ok(()), |text| Err((format!("{text} ({schedule})"), folder)))
}

fn disagreement(report: &Value, kernels: &[Kernel]) -> Option<String> {
    let mut findings = report["findings"].as_array().into_iter().flatten();
    // Nothing stops the generator from computing a value that it never uses.
    if let Some(finding) = findings.find(|finding| finding["code"] != "dead-computation") {
        return Some(format!("line {}: {}", finding["line"], finding["message"]));
    }
    let device = &report["device"];
    if device["status"] != "ran" {
        return Some(format!("PoCL {}: {}", device["status"], device["reason"]));
    }
    kernels.iter().find_map(|kernel| {
        (0..kernel.output_len()).find_map(|index| {
            let [ours, theirs] = [report, device].map(|run| &run["buffers"][&kernel.name][index]);
            (ours != theirs || !ours.is_u64())
                .then(|| format!("output[{index}] is {ours}, and {theirs} on PoCL"))
        })
    })
}

fn scenario(kernels: &[Kernel], seed: u64, options: &str) -> String {
    let mut text = format!("version = 1\nprogram = 'kernels.cl'\noptions = '-w {options}'\n");
    let mut rng = fastrand::Rng::with_seed(seed / BATCH);
    let input = [(); INPUT_LEN].map(|()| types::awkward(&mut rng, 32));
    text += &format!("[buffers.input]\ntype = 'uint'\nvalue = {input:?}\n");
    for kernel in kernels {
        let (name, len) = (&kernel.name, kernel.output_len());
        text += &format!("[buffers.{name}]\ntype = 'uint'\nvalue = 'zeros:{len}'\n");
        text += &format!("[[steps]]\nlaunch = '{name}'\nargs = {{ output = '{name}' }}\n");
        text += &format!("global = {:?}\nlocal = {:?}\n", kernel.global, kernel.local);
    }
    text
}
