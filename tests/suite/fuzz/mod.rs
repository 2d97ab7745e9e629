//! Damaged input must end in a report or a message: no panic, crash, hang or runaway memory.
//!
//! Each input is one run of the binary, so a stack overflow or a failed allocation shows as well.

mod crashes;
mod mutate;

use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use include_dir::{Dir, include_dir};
use rayon::prelude::*;

use crate::differential::Kernel;
use crate::support::{self, Folder, Ran};
use mutate::Corpus;

static KERNELS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/kernels");
static SEEDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/suite/fuzz/seeds");

/// Seconds of processor time, and KiB of memory, for one input.
const LIMITS: &str = "ulimit -t 10 && ulimit -d 1048576 && ulimit -c 0";
const SHORT_RUN: u64 = 60;
const MOST_FAILURES: u64 = 20;

struct Target {
    name: &'static str,
    corpus: fn() -> Corpus,
    /// Saves an input in the folder, and gives the command line that reads it, if it is worth a run.
    prepare: fn(&Folder, &[u8], &mut Rng) -> Option<String>,
}

const TARGETS: [Target; 4] = [
    Target {
        name: "preprocessor",
        corpus: || Corpus::new(texts(&SEEDS, "h"), include_str!("words/preprocessor.txt")),
        prepare: check_kernel,
    },
    Target {
        name: "opencl-c",
        corpus: || {
            let generated = (0..20).map(|seed| Kernel::generate(seed).source.leak().as_bytes());
            let mut all = [texts(&KERNELS, "cl"), texts(&SEEDS, "cl").repeat(20)].concat();
            all.extend(generated);
            Corpus::new(all, include_str!("words/opencl-c.txt"))
        },
        prepare: check_kernel,
    },
    Target {
        name: "sim",
        corpus: || Corpus::new(texts(&SEEDS, "sim"), include_str!("words/sim.txt")),
        prepare: run_launch_file,
    },
    Target {
        name: "values",
        corpus: || {
            let lines = include_str!("seeds/values.txt").lines().map(str::as_bytes);
            Corpus::new(
                lines.chain(texts(&SEEDS, "csv")),
                include_str!("words/values.txt"),
            )
        },
        prepare: pass_value,
    },
];

fn texts(folder: &'static Dir<'static>, extension: &str) -> Vec<&'static [u8]> {
    let own = folder
        .files()
        .filter(|file| file.path().extension() == Some(extension.as_ref()));
    let below = folder.dirs().flat_map(|inner| texts(inner, extension));
    own.map(|file| file.contents()).chain(below).collect()
}

fn check_kernel(folder: &Folder, input: &[u8], rng: &mut Rng) -> Option<String> {
    folder.write("input.cl", input);
    let choices: [&[&str]; 4] = [
        &[
            "--global 4",
            "--global 12 --local 6",
            "--global 3,2",
            "--global 10 --local 4",
        ],
        &["--std CL1.2", "--std CL2.0", "--std CL2.0", "--std CL3.0"],
        &[
            "",
            "",
            "--schedule reverse",
            "--schedule serial",
            "--schedule random:1",
        ],
        &[
            "",
            "",
            "",
            "--cost",
            "--profile small-igpu",
            "--html page.html",
        ],
    ];
    let flags = choices.map(|flags| flags[rng.usize(..flags.len())]);
    Some(format!("check input.cl {}", flags.join(" ")))
}

/// Billions of work-items are a long job, and no hang.
fn run_launch_file(folder: &Folder, input: &[u8], _: &mut Rng) -> Option<String> {
    folder.write("input.sim", input);
    let text = String::from_utf8_lossy(input);
    let lines = text
        .split(['\n', '\r'])
        .flat_map(|line| line.split('#').next());
    let global = lines.flat_map(str::split_whitespace).skip(2).take(3);
    let work_items: f64 = global.map(|size| size.parse().unwrap_or(0.0)).product();
    (!(1e5..1e14).contains(&work_items)).then(|| "run input.sim".to_owned())
}

fn pass_value(folder: &Folder, input: &[u8], rng: &mut Rng) -> Option<String> {
    let names = [
        "ints", "reals", "vectors", "pairs", "scratch", "count", "scale",
    ];
    let name = names[rng.usize(..names.len())];
    let flag = if rng.u8(..4) == 0 { "expect" } else { "arg" };
    let text = String::from_utf8_lossy(&input[..input.len().min(30_000)]).replace('\0', "");
    let value = match text.contains('\n') {
        true => "@input.csv",
        false => &text,
    };
    folder.write("input.csv", input);
    let argument = format!("--{flag}={name}={value}");
    let quoted = shlex::try_quote(&argument).expect("it has no zero byte");
    Some(format!("check arguments.cl --global 4 {quoted}"))
}

#[test]
fn a_short_run_of_each_target() {
    for target in &TARGETS {
        let statuses = target.fuzz(0, |done| done < SHORT_RUN);
        let name = target.name;
        assert!(statuses[0] > 0, "no input of {name} ran cleanly");
        assert!(
            statuses[1] + statuses[2] > 0,
            "no input of {name} was refused"
        );
    }
}

#[test]
#[ignore = "a long run: set PLAYGROUND_TARGET, PLAYGROUND_SEED and PLAYGROUND_SECONDS"]
fn a_long_run() {
    let wanted = std::env::var("PLAYGROUND_TARGET").ok();
    let is_wanted = |target: &&Target| wanted.as_ref().is_none_or(|name| name == target.name);
    let targets: Vec<&Target> = TARGETS.iter().filter(is_wanted).collect();
    assert!(!targets.is_empty(), "there is no target {wanted:?}");
    let first = support::setting("PLAYGROUND_SEED", SHORT_RUN);
    let time = Duration::from_secs(support::setting("PLAYGROUND_SECONDS", 600));
    for target in targets {
        let start = Instant::now();
        target.fuzz(first, |_| start.elapsed() < time);
    }
}

impl Target {
    /// Tries one seed after another on every core. Gives how many inputs had each exit status.
    fn fuzz(&self, first: u64, goes_on: impl Fn(u64) -> bool + Sync) -> [u64; 3] {
        let corpus = (self.corpus)();
        let (statuses, failures) = ([0; 3].map(AtomicU64::new), AtomicU64::new(0));
        let goes_on =
            |done: &u64| goes_on(*done) && failures.load(Ordering::Relaxed) < MOST_FAILURES;
        (0..).take_while(goes_on).par_bridge().for_each(|done| {
            let counter = self
                .try_seed(&corpus, first + done)
                .map_or(&failures, |at| &statuses[at]);
            counter.fetch_add(1, Ordering::Relaxed);
        });
        let (statuses, failures) = (statuses.map(AtomicU64::into_inner), failures.into_inner());
        let (name, count) = (self.name, statuses.iter().sum::<u64>() + failures);
        println!("{name}: {count} inputs, {failures} failures; exits 0, 1 and 2: {statuses:?}");
        assert_eq!(failures, 0);
        statuses
    }

    /// Gives the exit status, or `None` after a failure, whose files stay on disk.
    fn try_seed(&self, corpus: &Corpus, seed: u64) -> Option<usize> {
        let mut rng = Rng::with_seed(seed);
        let folder = Folder::with(&[
            ("arguments.cl", include_str!("seeds/arguments.cl")),
            ("header.h", include_str!("seeds/header.h")),
        ]);
        let mut line = loop {
            if let Some(line) = (self.prepare)(&folder, &corpus.mutant(&mut rng), &mut rng) {
                break line;
            }
        };
        line += " --threads 1 --max-steps 20000";
        line += if rng.u8(..4) == 0 { " --json" } else { "" };
        let ran = run_within_limits(&folder, &line);
        let silent = ran.stdout.is_empty() && ran.stderr.is_empty() && ran.status != Some(0);
        match ran.status {
            Some(status @ 0..=2) if !silent && !ran.stderr.contains("panicked") => {
                Some(status as usize)
            }
            status => {
                let (name, kept) = (self.name, folder.keep());
                println!(
                    "{name}, seed {seed}: status {status:?}; see {kept}\n{:.400}",
                    ran.stderr
                );
                None
            }
        }
    }
}

/// Leaves the command in the folder, as `run.sh`.
fn run_within_limits(folder: &Folder, line: &str) -> Ran {
    folder.write("run.sh", format!("{LIMITS} && exec \"$1\" {line}\n"));
    let mut shell = Command::new("sh");
    shell.arg("run.sh").arg(support::chosen_binary());
    support::finish(shell.current_dir(folder.path()))
}
