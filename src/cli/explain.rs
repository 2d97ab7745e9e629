//! `explain`: what a finding's code means.

use serde_json::json;

use super::console;
use super::status::{Failure, Status};
use crate::report::Terminal;
use crate::report::explain::Explanation;
use crate::report::json::SCHEMA;

#[derive(clap::Args)]
pub struct Args {
    /// A code such as data-race; without one, all are listed
    code: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let terminal = Terminal::of(&std::io::stdout());
    let explanation = args.code.as_deref().map(Explanation::named).transpose()?;
    match (explanation, args.json) {
        (None, false) => console::print(&terminal.codes()),
        (Some(explanation), false) => console::print(&terminal.explanation(&explanation)),
        (None, true) => {
            let codes = Explanation::all().map(|Explanation { code, summary, .. }| {
                json!({"code": code, "severity": code.severity(), "summary": summary})
            });
            console::print_json(&json!({"schema": SCHEMA, "codes": Vec::from_iter(codes)}))
        }
        (
            Some(Explanation {
                code,
                summary,
                text,
            }),
            true,
        ) => console::print_json(&json!({
            "schema": SCHEMA,
            "code": code,
            "severity": code.severity(),
            "summary": summary,
            "text": text,
        })),
    }?;
    Ok(Status::Clean)
}
