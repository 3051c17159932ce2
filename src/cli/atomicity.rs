//! `dsolve atomicity`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::options::Solving;
use super::session::Session;
use crate::api::Engine;
use crate::atomicity::{Line, Violation};
use crate::encode::transactions::Transactions;

#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve generate trace --bug -o run.std
  dsolve atomicity run.std")]
pub(super) struct Arguments {
    /// A trace in RAPID's STD format, plain or compressed; - is stdin
    trace: PathBuf,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let input = session.nodes.open(&arguments.trace)?;
    let (graph, totals) = Transactions::read(&input)?;
    let is_atomic = session.value(&graph, Transactions::ROOT)?;
    let answer = Answer::verdict(is_atomic)
        .field("events", totals.events)
        .field("transactions", graph.count);
    let Some(Violation { conflicts, blamed }) =
        session.explain(!is_atomic, false, |_| Ok(Violation::find(&graph, &input)))?.transpose()?
    else {
        return session.answer(&answer);
    };
    let show = |Line { line, thread, operation, location }: &Line| {
        format!("{thread} {operation} at {location} (line {line})")
    };
    let answer = answer.steps(
        ("these conflicts order transactions in a cycle", ""),
        &conflicts,
        |[from, to]| (show(from), format!("  before  {}", show(to))),
    );
    let blame = blamed
        .as_ref()
        .map_or("no one transaction of this cycle is to blame".to_owned(), |begin| {
            format!("to blame is the transaction {}", show(begin))
        });
    session
        .answer(&answer.line(blame).field("cycle", json!(conflicts)).field("blamed", json!(blamed)))
}
