//! Runs the binary as a user would, and skips visibly where a test's tools are missing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub const BINARY: &str = env!("CARGO_BIN_EXE_playground");

/// The project's folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary, to be started in the project's folder with no colour settings of the caller's.
pub fn command() -> Command {
    let mut command = Command::new(chosen_binary());
    command.current_dir(root()).env_remove("NO_COLOR");
    command
}

/// For long runs: the binary that `PLAYGROUND_BINARY` names, such as a release build, if any.
pub fn chosen_binary() -> PathBuf {
    let named = std::env::var_os("PLAYGROUND_BINARY").unwrap_or(BINARY.into());
    std::fs::canonicalize(named).expect("PLAYGROUND_BINARY names a file")
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number"))
    })
}

/// What a finished command left.
#[derive(Debug)]
pub struct Ran {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs any command to its end. One that hangs is killed, and so has no status.
pub fn finish(command: &mut Command) -> Ran {
    let owned = std::mem::replace(command, Command::new(BINARY));
    let output = assert_cmd::Command::from_std(owned)
        .timeout(Duration::from_secs(300))
        .output()
        .expect("the command starts");
    Ran {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Runs `playground` with a command line that is split as a shell would.
pub fn playground(line: &str) -> Ran {
    playground_in(root(), line)
}

pub fn playground_in(folder: &Path, line: &str) -> Ran {
    let arguments = shlex::split(line).expect("the quotes are balanced");
    finish(command().current_dir(folder).args(arguments))
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        let (stdout, stderr) = (&self.stdout, &self.stderr);
        assert_eq!(self.status, Some(status), "\n{stdout}\n{stderr}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

/// The codes of a JSON report's findings, in order.
pub fn codes(report: &serde_json::Value) -> Vec<&str> {
    let findings = report["findings"].as_array().expect("a report");
    findings
        .iter()
        .flat_map(|finding| finding["code"].as_str())
        .collect()
}

/// A temporary folder of files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().expect("a temporary folder"));
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Leaves the folder on disk, and gives its path.
    pub fn keep(self) -> String {
        self.0.keep().display().to_string()
    }

    /// Runs `playground` in this folder.
    pub fn playground(&self, line: &str) -> Ran {
        playground_in(self.path(), line)
    }
}

/// Compares with `snapshots/NAME.snap`.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// Says that the test is skipped for want of something, or fails if `PLAYGROUND_REQUIRE_ALL=1`.
#[track_caller]
pub fn skip(missing: &str) {
    let required = std::env::var_os("PLAYGROUND_REQUIRE_ALL").is_some_and(|value| value == "1");
    assert!(!required, "this test needs {missing}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // The harness swallows `eprintln!`, but not a write to the stream itself.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: it needs {missing}");
}

/// Whether a command line, such as `cc --version`, succeeds. If not, the test is skipped.
#[track_caller]
pub fn have(line: &str) -> bool {
    let words = shlex::split(line).expect("the quotes are balanced");
    let output = Command::new(&words[0]).args(&words[1..]).output();
    let works = output.is_ok_and(|output| output.status.success());
    if !works {
        skip(&format!("`{line}` to work"));
    }
    works
}

/// Whether a real device's name or platform holds `text`; "" is any. If not, the test is skipped.
#[track_caller]
pub fn have_device(text: &str) -> bool {
    let listing = playground("devices --json").json();
    let devices = listing["devices"].as_array().expect("a list of devices");
    let found = devices.iter().any(|device| {
        let names = format!("{} {}", device["name"], device["platform"]);
        names.to_lowercase().contains(&text.to_lowercase())
    });
    if !found {
        skip(&format!("an OpenCL device that matches `{text}`"));
    }
    found
}
