//! What `lesson verify` found.

use colored::Color;

use super::Terminal;
use crate::lesson::{Played, Problem};
use crate::report::wording::lesson::problem;
use crate::report::wording::phrase::{counted, shell_word};

impl Terminal {
    pub fn verified(self, played: &Played, problems: &[Problem]) -> String {
        let name = played.lesson.folder.argument();
        if problems.is_empty() {
            let variants = counted(played.variants.len() as u64, "variant");
            let text = format!("{name}: {variants} do what the lesson says");
            return self.hanging(&self.paint("ok     ", Color::BrightGreen), &text);
        }
        let text = format!("{name}: {}", counted(problems.len() as u64, "problem"));
        let mut out = self.hanging(&self.paint("FAILED ", Color::BrightRed), &text);
        out.extend(problems.iter().map(|it| self.hanging("  - ", &problem(it))));
        let quoted = shell_word(&name);
        out + &self.hanging(
            "  to see the runs: ",
            &format!("playground lesson {quoted} --sweep"),
        )
    }
}
