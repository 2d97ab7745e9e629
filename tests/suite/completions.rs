//! Shell completions.

use std::process::Command;

use crate::support::{Folder, finish, have, playground};

#[test]
fn each_shell_gets_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = playground(&format!("completions {shell}")).exits(0).stdout;
        for word in ["lesson", "verify", "explain", "sub-group-size"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}

#[test]
fn an_unknown_shell_is_bad_usage() {
    let ran = playground("completions tcsh").exits(2);
    assert!(ran.stderr.contains("bash"), "{}", ran.stderr);
}

#[test]
fn bash_completes_commands_lessons_and_flags() {
    if !have("bash --version") {
        return;
    }
    let folder = Folder::with(&[("script", &playground("completions bash").stdout)]);
    let press_tab = r#"source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _playground playground "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
    let cases = [
        ("playground les", "lesson"),
        ("playground lesson race", "race-condition"),
        ("playground lesson ver", "verify"),
        ("playground lesson race-condition --swe", "--sweep"),
        ("playground lesson new --from build", "build-log"),
    ];
    for (typed, offered) in cases {
        let mut bash = Command::new("bash");
        bash.args(["-c", press_tab, "bash"]).args(typed.split(' '));
        let ran = finish(bash.current_dir(folder.path())).exits(0);
        assert_eq!(ran.stdout.trim(), offered, "{typed}");
    }
}
