//! `dsolve atomicity`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::options::Solving;
use super::output::{Extension, Output};
use super::session::Session;
use crate::api::Engine;
use crate::atomicity::{Line, Violation};
use crate::encode::transactions::Transactions;
use crate::lts::Spelled;

#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve generate trace --bug -o run.std
  dsolve atomicity run.std")]
pub(super) struct Arguments {
    /// A trace in RAPID's STD format, plain or compressed; - is stdin
    trace: PathBuf,
    /// After false, draw the cycle, as .dot
    #[arg(long, value_name = "FILE")]
    diagnostic: Option<PathBuf>,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let drawing = Output::for_diagnostic(
        arguments.diagnostic.as_deref(),
        &[Extension::Dot],
        &[&arguments.trace],
        session,
    )?;
    session.stage("reading");
    let input = session.nodes.open(&arguments.trace)?;
    let (graph, totals) = Transactions::read(&input)?;
    let is_atomic = session.value(&graph, Transactions::ROOT)?;
    let answer = Answer::verdict(is_atomic)
        .field("events", totals.events)
        .field("transactions", graph.count);
    let Some(Violation { conflicts, blamed }) = session
        .explain(!is_atomic, drawing.is_some(), |_| Ok(Violation::find(&graph, &input)))?
        .transpose()?
    else {
        return session.answer(&answer);
    };
    let show = |Line { line, thread, operation, location }: &Line| {
        format!("{thread} {operation} at {location} (line {line})")
    };
    if let Some((extension, output)) = drawing {
        let cycle = Spelled::explore(0, |step: usize, add| {
            let [from, to] = &conflicts[step];
            add(
                format!("\"{} before {}\"", show(from), show(to)).as_bytes(),
                (step + 1) % conflicts.len(),
            );
        });
        let threads = Vec::from_iter(conflicts.iter().map(|[from, _]| from.thread.clone()));
        output.write_spelled(extension, &cycle, &threads, session)?;
    }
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
