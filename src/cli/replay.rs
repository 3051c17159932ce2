//! `dsolve replay`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::model::{Labels, Models};
use super::pager;
use super::session::Session;
use crate::format::Input;
use crate::format::seq::Trace;
use crate::report::Narrator;

#[derive(Args)]
#[command(after_help = "\
On a terminal it steps forward and back by key; piped, it prints every step.

Example:
  dsolve check dining.exp --deadlock-free --diagnostic stuck.seq
  dsolve replay dining.exp stuck.seq")]
pub(super) struct Arguments {
    /// A network (.exp) or a transition system (.aut)
    model: PathBuf,
    /// One quoted label on each line; internal steps may be left out
    #[arg(value_name = "TRACE.seq")]
    trace: PathBuf,
    #[command(flatten)]
    labels: Labels,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let (trace, mut models) =
        (Trace::read(&Input::open(&arguments.trace)?)?, Models::new(&arguments.labels));
    models.add_network(&Input::open(&arguments.model)?, session)?;
    let (network, alphabet) = (&models.networks[0], &models.alphabet);
    session.stage("searching");
    let run = network
        .replay(&trace.actions(alphabet)?, trace.ends_in_deadlock)
        .map_err(|mismatch| trace.refuse(&mismatch, alphabet))?;
    let narrator = Narrator { network, alphabet };
    if pager::is_wanted(session) {
        return pager::browse(run.len(), |step| narrator.scene(&run, step).to_string(), session);
    }
    let list = |out: &mut dyn Write| {
        for step in 0..=run.len() {
            let scene = narrator.scene(&run, step);
            match session.common.json {
                true => write!(
                    out,
                    "{}{}",
                    if step == 0 { '[' } else { ',' },
                    serde_json::json!(scene)
                )?,
                false => write!(out, "{}{scene}", if step == 0 { "" } else { "\n" })?,
            }
        }
        out.write_all(if session.common.json { b"]" } else { b"" })
    };
    session.answer(&Answer { listing: Some(("steps", &list)), ..Answer::default() })
}
