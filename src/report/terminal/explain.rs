//! The pages of `explain`.

use super::Terminal;
use crate::report::explain::Explanation;

impl Terminal {
    pub fn explanation(self, explanation: &Explanation) -> String {
        let headline = self.headline(explanation.code, explanation.summary);
        format!("{headline}\n{}", self.markdown(explanation.text))
    }

    /// Every code in a line or two.
    pub fn codes(self) -> String {
        let rows = Explanation::all().map(|Explanation { code, summary, .. }| {
            [
                code.to_string(),
                code.severity().to_string(),
                summary.to_owned(),
            ]
        });
        self.table(["code", "severity", "meaning"], rows)
            + "\nFor an example and its fix: playground explain CODE\n"
    }
}
