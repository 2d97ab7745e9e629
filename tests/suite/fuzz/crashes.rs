//! Inputs that once ended in a crash, a hang or runaway memory.

use super::run_within_limits;
use crate::support::{Folder, codes};

#[test]
fn many_faults_on_one_very_long_line() {
    let stores = String::from_iter((1..=600).map(|index| format!("out[{index}] = 1;")));
    let padding = "x".repeat(2 << 20);
    let source = format!("kernel void k(global int *out) {{ {stores} }} // {padding}");
    let folder = Folder::with(&[("k.cl", &source)]);
    let line = "check k.cl --global 1 --arg out=zeros:1 --threads 1 --json";
    let report = run_within_limits(&folder, line).exits(1).json();
    assert_eq!(codes(&report)[0], "out-of-bounds");
}
