//! A submission's text reaches the grader's terminal as text, never as an escape sequence.

use crate::support::{Folder, Ran};

/// Clears the screen, sets the title and the colour, and reverses the writing direction.
const HOSTILE: &str = "\x1b[2J\x1b]0;title\x07\u{9b}31m\u{202e}";

#[track_caller]
fn is_shown_as_text(ran: Ran) {
    let shown = format!("{}{}", ran.stdout, ran.stderr);
    let acts = |c: char| c.is_control() && !"\n\t".contains(c) || c == '\u{202e}';
    assert!(!shown.contains(acts), "{shown:?}");
    assert!(shown.contains("␛[2J"), "{shown}");
}

fn check(name: &str, body: &str, flags: &str) -> Ran {
    let source = format!("kernel void k(global int *out) {{\n{body}\n}}\n");
    Folder::with(&[(name, &source)]).playground(&format!("check '{name}' --global 2 {flags}"))
}

#[test]
fn in_a_line_that_a_finding_shows() {
    let body = format!("out[0 /* {HOSTILE} */ + 0] += 1; // {HOSTILE}");
    is_shown_as_text(check("k.cl", &body, "").exits(1));
    is_shown_as_text(check("k.cl", &body, "--sweep --cost").exits(1));
}

#[test]
fn in_compile_errors() {
    let bodies = [
        format!("#error {HOSTILE}"),
        format!("#include \"{HOSTILE}.h\""),
        format!("out[0] = {HOSTILE};"),
    ];
    for body in bodies {
        is_shown_as_text(check("k.cl", &body, "").exits(1));
    }
}

#[test]
fn in_what_a_kernel_prints() {
    let body = r#"printf("%c[2J\r\b%s\n", 27, "\x1b]0;title\a");"#;
    is_shown_as_text(check("k.cl", body, "").exits(0));
}

#[test]
#[cfg(unix)]
fn in_the_name_of_a_file() {
    let name = format!("{HOSTILE}.cl");
    is_shown_as_text(check(&name, "out[0] += 1;", "").exits(1));
    let missing = Folder::with(&[]).playground(&format!("check '{name}' --global 2"));
    is_shown_as_text(missing.exits(2));
}

#[test]
fn in_a_scenario() {
    let name = r"\u001b[2J";
    let scenario = format!(
        r#"version = 1
program = "k.cl"
buffers."{name}" = {{ type = "int", value = "uninit:2" }}
steps = [{{ launch = "k", global = [2], args = {{ out = "{name}" }} }}]
expect."{name}" = "5,5"
"#
    );
    let kernel = "kernel void k(global int *out) { out[get_global_id(0)] += 1; }";
    let folder = Folder::with(&[("k.cl", kernel), ("host.toml", &scenario)]);
    is_shown_as_text(folder.playground("run host.toml"));
}
