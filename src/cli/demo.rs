//! `dsolve demo`.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::lesson::{DetectorName, Setting, with_detector};
use super::options::name_of;
use super::output::Output;
use super::pager;
use super::session::Session;
use crate::report::{Table, lesson_page};
use crate::teaching::{Detector, Finding, Lesson, Schedule, Score, Story};

const MOST_DRAWN: u32 = 30;
const COMPARED_RUNS: u64 = 500;
/// The states that are searched for a mistake to show.
const MOST_STATES: usize = 2_000_000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve demo
  dsolve demo --detector one-wave --html lesson.html
  dsolve demo --compare")]
pub(super) struct Arguments {
    #[command(flatten)]
    setting: Setting,
    /// Write the lesson as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Compare all detectors by control messages and delay, over many seeded runs
    #[arg(long, conflicts_with_all = ["html", "schedule", "detector"])]
    compare: bool,
}

pub(super) fn run(
    Arguments { setting, html, compare }: &Arguments,
    session: &Session,
) -> Result<Status, Failure> {
    let inputs: Vec<&Path> = setting.file.as_deref().into_iter().collect();
    let page = html.as_deref().map(|path| Output::create(path, &inputs, session)).transpose()?;
    let system = setting.system()?;
    if system.variables() > MOST_DRAWN && !compare {
        return Err(Failure::new(format_args!(
            "the system has {} variables; a demo can show at most {MOST_DRAWN}",
            system.variables()
        )));
    }
    let lesson = setting.lesson(&system, session)?;
    if *compare {
        return session.answer(&comparison(&lesson, setting.seed.unwrap_or(0)));
    }
    let story = with_detector!(setting.detector, D => Story::tell::<D>(&lesson, &choose::<D>(&lesson, setting))).map_err(Failure::new)?;
    if let Some(page) = page {
        page.write(session, |out| {
            out.write_all(lesson_page(&story, &name_of(&setting.detector)).as_bytes())
        })?;
        return Ok(Status::Done);
    }
    if pager::is_wanted(session) {
        return pager::browse(story.frames.len() - 1, |number| screen(&story, number), session);
    }
    let answer =
        Answer::default().line(story.to_string()).line(format!("schedule: {}", story.schedule));
    session.answer(
        &answer.field("story", serde_json::to_value(&story).expect("a story is plain data")),
    )
}

/// Unless the user has chosen, a mistaken detector is shown at its worst.
fn choose<D: Detector>(lesson: &Lesson<'_>, setting: &Setting) -> Schedule {
    let is_mistaken = matches!(setting.detector, DetectorName::IdlePoll | DetectorName::OneWave);
    match (
        &setting.schedule,
        (is_mistaken && setting.seed.is_none()).then(|| lesson.explore::<D>(MOST_STATES)),
    ) {
        (Some(schedule), _) => schedule.clone(),
        (None, Some(Finding::Broken(_, earliest))) => {
            Some(lesson.to_wrong_verdict::<D>(Schedule::default()))
                .filter(|worst| worst.steps() > 0)
                .unwrap_or(earliest)
        }
        (None, _) => match setting.seed {
            Some(seed) => lesson.to_wrong_verdict::<D>(lesson.seeded::<D>(seed)),
            None => (0..20)
                .map(|seed| lesson.seeded::<D>(seed))
                .min_by_key(Schedule::steps)
                .unwrap_or_default(),
        },
    }
}

fn screen(story: &Story, number: usize) -> String {
    let mut screen = String::new();
    let written = story
        .write_system(number, &mut screen)
        .and_then(|()| writeln!(screen))
        .and_then(|()| story.write_frame(number, &mut screen));
    written.expect("a string takes any text");
    screen
}

fn comparison<'a>(lesson: &Lesson<'_>, first_seed: u64) -> Answer<'a> {
    let (mut table, mut answer) = (Table::default(), Answer::default());
    table.row([
        "detector",
        "solver messages",
        "control messages",
        "delay in steps",
        "runs gone wrong",
    ]);
    for &name in DetectorName::value_variants() {
        let score: Score = with_detector!(name, D => lesson.score::<D>((0..COMPARED_RUNS).map(|run| first_seed.wrapping_add(run))));
        let [solver, control] = [score.solver_messages, score.control_messages]
            .map(|sum| sum as f64 / score.runs as f64);
        let delay = (score.true_announcements > 0)
            .then(|| score.delay as f64 / score.true_announcements as f64);
        let shown = [Some(solver), Some(control), delay]
            .map(|mean| mean.map_or("-".to_owned(), |mean| format!("{mean:.1}")));
        table.row([name_of(&name)].into_iter().chain(shown).chain([score.failed_runs.to_string()]));
        let figures = serde_json::json!({ "solver_messages": solver, "control_messages": control, "delay_steps": delay, "failed_runs": score.failed_runs });
        answer = answer.field(&name_of(&name), figures);
    }
    answer.line(format!("{table}\nSimulated: means of {COMPARED_RUNS} seeded runs, each up to its verdict or its first mistake."))
}
