//! `practice` as a student uses it, and exercises as a teacher writes them.

use std::fs;

use crate::support::{Folder, command, playground, playground_in, snapshot};

const FILE: &str = "missing-guard.cl";

fn workbook() -> Folder {
    let folder = Folder::with(&[]);
    folder
        .playground("practice init . missing-guard race-condition")
        .exits(0);
    folder
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn mend(folder: &Folder) -> String {
    let mended = read(folder, FILE).replace("    output[i]", "    if (i < n) output[i]");
    folder.write(FILE, &mended);
    mended
}

fn exercises(folder: &Folder) -> Vec<serde_json::Value> {
    let list = folder.playground("practice list --json").exits(0).json();
    list["exercises"].as_array().unwrap().clone()
}

#[test]
fn every_lesson_has_an_exercise() {
    let folder = Folder::with(&[]);
    folder.playground("practice init .").exits(0);
    let lessons = playground("lesson --json").json();
    let names = lessons["lessons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|lesson| &lesson["name"]);
    assert!(names.eq(exercises(&folder).iter().map(|exercise| &exercise["name"])));
    let files = ["race-condition.cl", "two-queues.cl", "optimized-away.cl"];
    snapshot(
        "practice-files",
        &files.map(|name| read(&folder, name)).join("\n"),
    );
}

#[test]
fn the_commands_lead_from_the_bug_to_the_solution() {
    let folder = workbook();
    let mut transcript = String::new();
    let mut type_in = |line: &str, status| {
        let ran = folder.playground(line).exits(status);
        transcript += &format!("$ playground {line}\n{}{}\n", ran.stdout, ran.stderr);
    };
    type_in("practice", 1);
    type_in("practice solution", 2);
    type_in("practice hint", 0);
    type_in("practice hint", 0);
    mend(&folder);
    type_in("practice check", 0);
    type_in("practice solution", 0);
    type_in("practice list", 0);
    type_in("practice check race-conditon", 2);
    snapshot("practice-commands", &transcript);
}

#[test]
fn work_is_replaced_only_on_request_and_then_kept() {
    let folder = workbook();
    let start = read(&folder, FILE);
    let mended = mend(&folder);
    folder.playground("practice check").exits(0);
    folder.playground("practice init . missing-guard").exits(0);
    folder.playground("practice reset missing-guard").exits(2);
    assert_eq!(read(&folder, FILE), mended);
    assert_eq!(exercises(&folder)[0]["passed"], true);

    folder
        .playground("practice reset missing-guard --yes")
        .exits(0);
    folder.write(FILE, "a second try");
    folder
        .playground("practice reset missing-guard --yes")
        .exits(0);
    assert_eq!(read(&folder, FILE), start);
    assert_eq!(
        read(&folder, ".playground/backups/missing-guard-1.cl"),
        mended
    );
    assert_eq!(
        read(&folder, ".playground/backups/missing-guard-2.cl"),
        "a second try"
    );
}

#[test]
fn runs_at_once_lose_nothing_of_each_other() {
    let folder = workbook();
    std::thread::scope(|scope| {
        for name in ["missing-guard", "race-condition"].repeat(3) {
            let folder = &folder;
            scope.spawn(move || folder.playground(&format!("practice hint {name}")).exits(0));
        }
    });
    assert!(
        exercises(&folder)
            .iter()
            .all(|exercise| exercise["hints"] == 3)
    );
}

#[test]
fn progress_that_cannot_be_read_is_left_alone() {
    let folder = workbook();
    for (text, advice) in [
        ("{\"version\": 2}", "install a newer one"),
        ("{\"vers", "delete it"),
    ] {
        folder.write(".playground/progress.json", text);
        for line in ["practice hint", "practice init ."] {
            assert!(folder.playground(line).exits(2).stderr.contains(advice));
        }
        assert_eq!(read(&folder, ".playground/progress.json"), text);
    }
}

#[test]
fn a_teachers_exercise_is_graded_and_travels_with_the_folder() {
    let folder = Folder::with(&[]);
    folder.playground("lesson new mine").exits(0);
    folder.playground("grade ./mine mine/fixed.cl").exits(0);
    folder.playground("grade ./mine mine/buggy.cl").exits(1);
    folder.playground("practice init handout ./mine").exits(0);
    let fixed = read(&folder, "mine/fixed.cl");
    fs::remove_dir_all(folder.path().join("mine")).unwrap();
    let handout = folder.path().join("handout");
    playground_in(&handout, "practice check").exits(1);
    folder.write("handout/mine.cl", fixed);
    playground_in(&handout, "practice check").exits(0);
}

#[test]
fn verify_finds_an_exercise_that_misjudges_a_fix() {
    let folder = Folder::with(&[]);
    folder.playground("lesson new mine").exits(0);
    let exercise = read(&folder, "mine/exercise.toml");
    folder.write("mine/exercise.toml", format!("max_steps = 5\n{exercise}"));
    let ran = folder.playground("lesson verify ./mine").exits(1);
    assert!(
        ran.stdout.contains("`fixed`") && ran.stdout.contains("exercise"),
        "{}",
        ran.stdout
    );
    folder.write("mine/exercise.toml", exercise.replace("hints =", "hint ="));
    let ran = folder.playground("grade ./mine mine/fixed.cl").exits(2);
    assert!(
        ran.stderr.contains("did you mean `hints`?"),
        "{}",
        ran.stderr
    );
}

#[cfg(unix)]
mod in_a_terminal {
    use super::*;
    use crate::pty::{CTRL_C, DOWN, Pty};

    fn start(folder: &Folder) -> Pty {
        let mut practice = command();
        practice.current_dir(folder.path()).arg("practice");
        Pty::start(practice)
    }

    #[test]
    fn a_save_is_checked_and_the_keys_work() {
        let folder = workbook();
        let mut pty = start(&folder);
        assert!(pty.wait_for("q:quit").contains("error[out-of-bounds]"));
        pty.press("s").wait_for("shows after a pass");
        pty.press("hh").wait_for("hint 2 of 3");
        let mended = mend(&folder);
        pty.wait_for("passed (1 of 2 done)");
        pty.press("s").wait_for("solution: Guard");
        pty.press("r").wait_for("(y/n)");
        pty.press("nl").wait_for("> [x] missing-guard");
        pty.press(DOWN).wait_for("> [ ] race-condition");
        pty.press("\r").wait_for("race-condition.cl: not yet");
        assert_eq!(pty.press("q").finish(), Some(0));
        assert!(pty.is_restored());
        assert_eq!(read(&folder, FILE), mended);
    }

    #[test]
    fn progress_survives_a_kill() {
        let folder = workbook();
        mend(&folder);
        let mut pty = start(&folder);
        pty.wait_for("q:quit");
        pty.press("nh").wait_for("hint 1 of 3");
        pty.signal(libc::SIGKILL);
        assert_eq!(pty.finish(), None);

        let mut pty = start(&folder);
        pty.wait_for("race-condition.cl: not yet (1 of 2 done)");
        pty.press("h").wait_for("hint 2 of 3");
        assert_eq!(pty.press(CTRL_C).finish(), Some(130));
        assert!(pty.is_restored());
    }
}
