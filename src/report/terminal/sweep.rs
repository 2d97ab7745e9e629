//! Where a kernel is right, wrong or refused.

use super::Terminal;
use crate::report::wording::phrase::joined;
use crate::report::wording::verdict::{flags, sweep_outcome};
use crate::scenario::{Sweep, SweepRow, Verdict};

impl Terminal {
    /// A row for each profile, sub-group size and outcome, with the schedules that give it.
    pub fn sweep(self, sweep: &Sweep) -> String {
        let same_device = |a: &SweepRow, b: &SweepRow| {
            (&a.setting.profile, a.setting.sub_group_size)
                == (&b.setting.profile, b.setting.sub_group_size)
        };
        let rows = sweep.rows.chunk_by(same_device).flat_map(by_outcome);
        let played = || sweep.rows.iter().filter(|row| row.lacks.is_none());
        let clean = played().filter(|row| row.verdict == Verdict::Clean).count();
        let summary = format!("clean in {clean} of {} settings", played().count());
        // Where none is clean, the run above has shown a fault.
        let failing = played().find(|row| clean > 0 && row.verdict != Verdict::Clean);
        let next = failing.map(|row| self.hanging("to see one: add ", &flags(&row.setting)));
        self.hanging(&self.bold("sweep: "), &summary)
            + &self.table(["profile", "sub-group", "schedule", "outcome"], rows)
            + &next.unwrap_or_default()
    }
}

fn by_outcome(rows: &[SweepRow]) -> Vec<[String; 4]> {
    let mut outcomes: Vec<(String, Vec<&SweepRow>)> = Vec::new();
    for row in rows {
        let outcome = sweep_outcome(row);
        match outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, alike)) => alike.push(row),
            None => outcomes.push((outcome, vec![row])),
        }
    }
    let line = |(outcome, alike): (String, Vec<&SweepRow>)| {
        let schedules = match alike.len() {
            all @ 2.. if all == rows.len() => format!("all {all}"),
            _ => joined(alike.iter().map(|row| row.setting.schedule), " "),
        };
        let setting = &alike[0].setting;
        [
            setting.profile.clone(),
            setting.sub_group_size.to_string(),
            schedules,
            outcome,
        ]
    };
    outcomes.into_iter().map(line).collect()
}
