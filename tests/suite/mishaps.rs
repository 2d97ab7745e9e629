//! Faults around the tool: pipes, disks, homes and signals.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use crate::device::Unruly;
use crate::pty::{CTRL_C, Pty};
use crate::support::{Folder, command, finish};

const COUNT: &str = "kernel void k(global int *a) { a[get_global_id(0)] = get_global_id(0); }";

fn check_in(folder: &Folder, flags: &str) -> std::process::Command {
    let mut command = command();
    command
        .current_dir(folder.path())
        .args(["check", "k.cl"])
        .args(flags.split(' '));
    command
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_standard_error() {
    let folder = Folder::with(&[("k.cl", COUNT)]);
    for (flags, status) in [("--global 8 --json", 0), ("--global 8 --arg a=0", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = check_in(&folder, flags).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new())
        );
    }
}

#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::with(&[("k.cl", COUNT)]);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let output = check_in(&folder, "--global 8")
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}

#[test]
fn a_page_that_cannot_be_finished_leaves_the_old_one() {
    let folder = Folder::with(&[("k.cl", COUNT)]);
    folder
        .playground("check k.cl --global 2 --html page.html")
        .exits(0);
    let old = fs::read(folder.path().join("page.html")).unwrap();
    let mut limited = std::process::Command::new("sh");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" check k.cl --global 8 --html page.html";
    let ran =
        finish(
            limited
                .current_dir(folder.path())
                .args(["-c", script, crate::support::BINARY]),
        );
    assert!(ran.exits(2).stderr.contains("cannot write page.html"));
    assert_eq!(fs::read(folder.path().join("page.html")).unwrap(), old);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn neither_a_home_nor_a_temporary_folder_is_needed() {
    let folder = Folder::with(&[("k.cl", COUNT)]);
    let mut command = check_in(&folder, "--global 8 --device auto --json");
    // Nobody, not even root, can write under a plain file.
    let nowhere = folder.path().join("k.cl/home");
    command.envs(["HOME", "TMPDIR", "XDG_CACHE_HOME"].map(|name| (name, &nowhere)));
    assert_eq!(finish(&mut command).exits(0).json()["verdict"], "clean");
}

#[test]
fn ctrl_c_gives_the_findings_so_far() {
    let slow = "kernel void k(global uint *a) {
        uint x = 1 / (uint)get_global_id(0);
        for (int k = 0; k < 100000; k++) x = x * 3 + k;
        a[get_global_id(0)] = x;
    }";
    let folder = Folder::with(&[("k.cl", slow)]);
    let mut terminal = Pty::start(check_in(
        &folder,
        "--global 1048576 --local 16 --arg a=zeros:1048576",
    ));
    terminal.wait_for("of 65,536 work-groups");
    assert_eq!(terminal.press(CTRL_C).finish(), Some(130));
    let screen = terminal.screen().contents();
    assert!(
        screen.contains("partial; 1 error so far") && !screen.contains("Ctrl-C stops"),
        "{screen}"
    );
}

fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let looks =
        (0..6000).map(|_| look().ok_or_else(|| std::thread::sleep(Duration::from_millis(20))));
    looks.flatten().next().unwrap_or_else(|| panic!("{what}"))
}

#[test]
fn no_worker_outlives_the_tool() {
    let Some(unruly) = Unruly::new() else { return };
    let file = unruly.folder.path().join("worker.pid");
    for (signal, status) in [(libc::SIGKILL, None), (libc::SIGINT, Some(130))] {
        let mut command = unruly.command("hang", "--global 2 --device-timeout 200");
        let mut tool = command.stdout(Stdio::null()).spawn().unwrap();
        let worker = eventually("the driver never hung", || fs::read_to_string(&file).ok());
        fs::remove_file(&file).unwrap();
        // SAFETY: the child has not been waited for, so the ID is still its own.
        unsafe { libc::kill(tool.id() as i32, signal) };
        assert_eq!(tool.wait().unwrap().code(), status);
        let lives = || {
            fs::read_to_string(format!("/proc/{worker}/stat"))
                .is_ok_and(|stat| !stat.contains(") Z"))
        };
        eventually("the worker lives on", || (!lives()).then_some(()));
    }
}
