//! Flags that several commands share. Use each group with `#[command(flatten)]`.

use std::num::NonZeroUsize;

use clap::ColorChoice;

use super::console;
use super::status::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct GlobalFlags {
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Threads that run work-groups [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl GlobalFlags {
    pub(super) fn apply(&self) -> Result<(), Failure> {
        const MAX_THREADS: usize = 1024;
        console::choose_color(self.color);
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(MAX_THREADS));
            pool.build_global()
                .map_err(|error| format!("cannot start {threads} threads: {error}"))?;
        }
        Ok(())
    }
}
