//! The command line: arguments, files and exit status.

use std::process::ExitCode;

pub fn main() -> ExitCode {
    ExitCode::from(2)
}
