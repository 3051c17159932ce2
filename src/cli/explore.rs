//! `dsolve explore`.

use clap::Args;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::lesson::{Setting, with_detector};
use super::session::Session;
use crate::Limit;
use crate::report::count;
use crate::teaching::{Detector, Finding, Lesson, Story};

#[derive(Args)]
#[command(after_help = "\
The verdict is false with a bad schedule, true only if all schedules were searched, and else unknown.

Examples:
  dsolve explore --detector one-wave
  dsolve explore --detector one-wave --runs 1000 larger.bes")]
pub(super) struct Arguments {
    #[command(flatten)]
    setting: Setting,
    /// Give up after this many states
    #[arg(long, value_name = "N", default_value_t = 30_000_000)]
    max_states: u32,
    /// Try this many seeded runs instead, and search from the last snapshots of one that goes wrong
    #[arg(long, value_name = "N", conflicts_with = "schedule")]
    runs: Option<u64>,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let system = arguments.setting.system()?;
    let lesson = arguments.setting.lesson(&system, session)?;
    session.stage("searching");
    session
        .answer(&with_detector!(arguments.setting.detector, D => examine::<D>(arguments, &lesson))?)
}

fn examine<'a, D: Detector>(
    Arguments { setting, max_states, runs }: &Arguments,
    lesson: &Lesson<'_>,
) -> Result<Answer<'a>, Failure> {
    let bound = |what, most| Failure::Limit(Limit::Capacity { what, most });
    let mut history = None;
    let finding = if let Some(schedule) = &setting.schedule {
        let violation = Story::tell::<D>(lesson, schedule).map_err(Failure::new)?.violation;
        Finding::Broken(
            violation.ok_or_else(|| bound("schedule, in which nothing went wrong,", 1))?,
            schedule.clone(),
        )
    } else if let Some(runs) = runs.or(setting.seed.map(|_| 1)) {
        let seeds = (0..runs).map(|run| setting.seed.unwrap_or(0).wrapping_add(run));
        let found = lesson
            .hunt::<D>(seeds)
            .ok_or_else(|| bound("seeded runs, in which nothing went wrong,", runs))?;
        history = Some(format!(
            "seed {} went wrong at step {}; this schedule is the same up to the snapshot at step {}",
            found.seed, found.original_length, found.snapshot
        ));
        found.finding
    } else {
        lesson.explore::<D>(*max_states as usize)
    };
    match finding {
        Finding::Unknown(_) => Err(bound("states", (*max_states).into())),
        Finding::Sound(states) => {
            let line = format!(
                "no schedule ends early, gives a wrong verdict, deadlocks or livelocks: all {} states were searched",
                count(states as u64)
            );
            Ok(Answer::verdict(true).line(line).field("states", states))
        }
        Finding::Broken(violation, schedule) => {
            let answer = Answer::verdict(false)
                .line(format!("{violation}, in {} steps", schedule.steps()))
                .line(format!("schedule: {schedule}"));
            let answer = history.into_iter().fold(answer, Answer::line).line(format!(
                "\n{}",
                lesson.replay::<D>(&schedule).map_err(Failure::new)?.trim_end()
            ));
            Ok(answer
                .field("violation", violation.to_string())
                .field("schedule", schedule.to_string()))
        }
    }
}
