//! One plan over profiles, sub-group sizes and schedules.

use super::simulator::Built;
use super::{Plan, Simulator, SimulatorRun, Sweep, SweepRow};
use crate::frontend::Target;
use crate::runtime::Profile;
use crate::sim::{Options, Schedule};

const SCHEDULES: [Schedule; 4] = [
    Schedule::Lockstep,
    Schedule::Reverse,
    Schedule::Serial,
    Schedule::Random(1),
];

/// Tried on the simulator's own profile, besides the size of each other profile.
const SUB_GROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];

impl Simulator {
    /// After an interrupt, it has the rows that were complete.
    pub fn sweep(&self, plan: &Plan) -> Sweep {
        self.sweep_with(plan, |simulator, built| simulator.play_built(plan, built))
    }

    pub(super) fn sweep_with(
        &self,
        plan: &Plan,
        play: impl Fn(&Simulator, &Built) -> SimulatorRun,
    ) -> Sweep {
        let own = self.options.schedule;
        let schedules = SCHEDULES
            .into_iter()
            .chain((!SCHEDULES.contains(&own)).then_some(own));
        let mut sweep = Sweep::default();
        // Most profiles are alike to the compiler.
        let mut latest: Option<(Target, Built)> = None;
        for profile in self.swept_profiles(plan) {
            let options = Options {
                cost: false,
                trace: false,
                ..self.options.clone()
            };
            let mut simulator = Simulator { profile, options };
            let (target, lacks) = (simulator.profile.target(), simulator.lacks(plan));
            latest = latest.filter(|(known, _)| *known == target);
            let (_, built) = latest.get_or_insert_with(|| (target, simulator.build(&plan.program)));
            for schedule in schedules.clone() {
                simulator.options.schedule = schedule;
                let run = match lacks {
                    Some(_) => SimulatorRun::default(),
                    None => play(&simulator, built),
                };
                if run.partial {
                    return sweep;
                }
                sweep.rows.push(SweepRow {
                    setting: simulator.setting(),
                    verdict: run.verdict,
                    refused: run.was_refused(),
                    findings: run.findings,
                    lacks,
                });
            }
        }
        sweep
    }

    fn swept_profiles(&self, plan: &Plan) -> Vec<Profile> {
        let mut sizes = vec![self.profile.sub_group_size];
        // Only through these functions can a kernel tell one size from another.
        if plan.program.mentions("sub_group") {
            sizes.extend(SUB_GROUP_SIZES);
            sizes.sort_unstable();
            sizes.dedup();
        }
        let resized = |sub_group_size| Profile {
            sub_group_size,
            ..self.profile.clone()
        };
        let others = Profile::built_in()
            .into_iter()
            .filter(|other| other.name != self.profile.name);
        sizes.into_iter().map(resized).chain(others).collect()
    }
}
