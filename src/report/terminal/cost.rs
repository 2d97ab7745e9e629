//! What each access of the source costs.

use super::{Terminal, sections};
use crate::finding::CostlyAccess;
use crate::ir::Space;
use crate::report::wording::cost::{GLOBAL_MODEL, LOCAL_MODEL};
use crate::report::wording::phrase::{grouped, noun};

impl Terminal {
    /// A table for global memory and one for local memory, each with its model. The costs of one
    /// access in several launches are added up.
    pub fn costs<'a>(self, costs: impl IntoIterator<Item = &'a CostlyAccess>) -> String {
        let costs = CostlyAccess::added_up(costs);
        let (local, global): (Vec<_>, Vec<_>) = costs
            .iter()
            .partition(|access| access.space == Space::Local);
        let tables = [
            self.cost_table(&global, "global memory", "transactions", GLOBAL_MODEL),
            self.cost_table(&local, "local memory", "passes", LOCAL_MODEL),
        ];
        sections(tables.into_iter().flatten())
    }

    fn cost_table(
        self,
        costs: &[&CostlyAccess],
        title: &str,
        unit: &str,
        model: &str,
    ) -> Option<String> {
        let lanes = costs.first()?.sub_group_size;
        let rows = costs.iter().map(|access| {
            let ratio = access.cost as f64 / access.ideal.max(1) as f64;
            [
                access.location.line.to_string(),
                format!("{} of {}", noun(access.kind), access.region),
                grouped(access.requests),
                grouped(access.cost),
                grouped(access.ideal),
                format!("{ratio:.1}x"),
            ]
        });
        let lead = self.bold(&format!("{title}: "));
        let model = format!("a request is one access by a sub-group of {lanes}; {model}");
        let heading = ["line", "access", "requests", unit, "at best", "ratio"];
        Some(self.hanging(&lead, &model) + &self.table(heading, rows))
    }
}
