//! Runs the test suite's fuzz targets under libFuzzer, with the whole command line in one process.

#[path = "../tests/suite/differential"]
#[allow(dead_code, reason = "only the source of a kernel is wanted")]
mod differential {
    mod expression;
    pub mod program;
    mod statement;
    mod types;
}
#[path = "../tests/suite/fuzz/mutate.rs"]
mod mutate;
#[path = "../tests/suite/fuzz/targets.rs"]
mod targets;

use std::env;
use std::path::PathBuf;

use fastrand::Rng;
use include_dir::{Dir, include_dir};

use differential::program::Kernel;
use mutate::Corpus;
use targets::Target;

static KERNELS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../kernels");
static SEEDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../tests/suite/fuzz/seeds");

/// Only the inputs for which `is_wanted` holds are run, and kept.
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        $crate::target!($name, |_| true);
    };
    ($name:literal, $is_wanted:expr) => {
        static FUZZER: std::sync::LazyLock<$crate::Fuzzer> =
            std::sync::LazyLock::new(|| $crate::Fuzzer::new($name));

        libfuzzer_sys::fuzz_target!(|input: &[u8]| -> libfuzzer_sys::Corpus {
            if !$is_wanted(input) {
                return libfuzzer_sys::Corpus::Reject;
            }
            FUZZER.run(input);
            libfuzzer_sys::Corpus::Keep
        });
        libfuzzer_sys::fuzz_mutator!(|room: &mut [u8], len: usize, most: usize, seed: u32| {
            FUZZER.mutate(room, len, most, seed)
        });
    };
}

pub struct Fuzzer {
    target: &'static Target,
    corpus: Corpus,
    folder: PathBuf,
}

impl Fuzzer {
    pub fn new(name: &str) -> Fuzzer {
        let target = Target::named(name);
        let folder = tempfile::tempdir().expect("a temporary folder").keep();
        targets::furnish(&folder);
        Fuzzer {
            target,
            corpus: (target.corpus)(),
            folder,
        }
    }

    pub fn run(&self, input: &[u8]) {
        let Some(line) = self.target.prepare(&self.folder, input) else {
            return;
        };
        // libFuzzer keeps quiet about this while it fuzzes, and shows it for a saved input.
        eprintln!("in {}: playground {line}", self.folder.display());
        let arguments = shlex::split(&format!("playground {line}")).expect("quotes are balanced");
        let home = env::current_dir().expect("a working folder");
        env::set_current_dir(&self.folder).expect("the folder exists");
        playground::run_arguments(arguments);
        env::set_current_dir(home).expect("the working folder exists");
    }

    /// Changes the first `len` bytes of `room` by bytes or by words, or starts from a sample.
    pub fn mutate(&self, room: &mut [u8], len: usize, most: usize, seed: u32) -> usize {
        let mut rng = Rng::with_seed(seed.into());
        let parent = match rng.u8(..10) {
            0..2 => return libfuzzer_sys::fuzzer_mutate(room, len, most),
            2 => None,
            _ => Some(&room[..len]),
        };
        let mutant = self.corpus.mutant(parent, &mut rng);
        let len = mutant.len().min(most);
        room[..len].copy_from_slice(&mutant[..len]);
        len
    }
}
