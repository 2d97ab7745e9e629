//! `playground completions SHELL`

use clap::CommandFactory;

use super::status::{Failure, Status};
use super::{Cli, console};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "playground", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}
