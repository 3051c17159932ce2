//! `dsolve linearize`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::options::{Solving, Transport};
use super::output::{Extension, Output};
use super::session::Session;
use crate::api::Engine;
use crate::format::history::{Ending, Operation, read_history};
use crate::format::{Input, render};
use crate::linearize::{Finding, Kind, NilReads, Recorded, Script, solver};
use crate::report::{short_list, timeline_page};
use crate::{Counters, Options};

/// In bytes.
const LONGEST_VALUE: usize = 200;

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve linearize history.edn --model cas-register --diagnostic timeline.html
  dsolve linearize jepsen.log --model cas-register --initial 0 --nil-reads unknown")]
pub(super) struct Arguments {
    /// EDN maps or Jepsen's log, plain or compressed; - is stdin
    history: PathBuf,
    /// What each key is
    #[arg(long, short, value_enum)]
    model: Kind,
    /// Each key's value at the start, in EDN [default: nil, "" or empty]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    initial: Option<String>,
    /// What a result of nil means
    #[arg(long, value_enum, value_name = "MEANING")]
    nil_reads: Option<NilReads>,
    /// Draw the timeline, as .html
    #[arg(long, value_name = "FILE")]
    diagnostic: Option<PathBuf>,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    if matches!(arguments.solving.transport, Transport::Tcp | Transport::Mpi) {
        return Err(Failure::new(
            "linearize shares states between nodes, so it runs only on --transport channel or sim",
        ));
    }
    let page = Output::for_diagnostic(
        arguments.diagnostic.as_deref(),
        &[Extension::Html],
        &[&arguments.history],
        session,
    )?;
    session.stage("reading");
    let history = read_history(&Input::open(&arguments.history)?)?;
    let script =
        &Script::new(history, arguments.model, arguments.initial.as_deref(), arguments.nil_reads)?;
    let recorded = Recorded::new(script);
    let finding = decide(&recorded, session)?;
    let mut answer = Answer::verdict(finding.is_none())
        .field("operations", script.history.operations.len())
        .field("keys", script.keys());
    let order =
        session.explain(finding.is_none(), page.is_some(), |options| recorded.order(&options))?;
    if let Some(finding) = &finding {
        let alternatives = session
            .explain(true, page.is_some(), |options| recorded.alternatives(finding, &options))?;
        answer = refutation(answer, script, finding, alternatives);
    }
    if let Some((_, output)) = page {
        let (marked, order) =
            (finding.map(|finding| finding.operation), order.as_deref().unwrap_or_default());
        let explanation =
            if finding.is_some() { &answer.text } else { "The numbers give a legal order." };
        output.write(session, |out| {
            out.write_all(timeline_page(script, marked, order, explanation).as_bytes())
        })?;
    }
    let Some(order) =
        order.filter(|order| session.common.json || !(session.common.quiet || order.is_empty()))
    else {
        return session.answer(&answer);
    };
    let line = |&position: &u32| summary(script, &script.history.operations[position as usize]);
    if io::stdout().is_terminal() && !session.common.json {
        return session
            .answer(&answer.steps(("in this order:", ""), &order, |position| {
                (line(position), String::new())
            }));
    }
    let list = |out: &mut dyn Write| {
        out.write_all(if session.common.json { b"[" } else { b"in this order:\n" })?;
        render(out, order.len(), |steps, text| {
            for step in steps {
                match session.common.json {
                    true => text.put(if step == 0 { "" } else { "," }).put(
                        fields(script, &script.history.operations[order[step] as usize])
                            .to_string(),
                    ),
                    false => text.put("  ").put(line(&order[step])).put("\n"),
                };
            }
        })?;
        out.write_all(if session.common.json { b"]" } else { b"" })
    };
    session.answer(&Answer { listing: Some(("order", &list)), ..answer })
}

/// On channels each thread is a node that takes whole keys. Otherwise all nodes share each key in turn.
fn decide(recorded: &Recorded<'_>, session: &Session) -> Result<Option<Finding>, Failure> {
    if session.nodes.solving.transport == Transport::Sim || session.common.measure {
        return recorded.decide(false, |orders| session.value(orders, orders.root()));
    }
    session.stage("solving");
    let (options, totals) = (
        Options { memory_limit: None, ..session.common.solver_options() },
        Mutex::new(vec![Counters::default(); rayon::current_num_threads()]),
    );
    session.monitor.reset(rayon::current_num_threads() as u32);
    recorded.decide(true, |orders| {
        let (solution, node) = (
            solver(orders, &options).solve(orders.root())?,
            rayon::current_thread_index().unwrap_or(0),
        );
        let total = &mut totals.lock()[node];
        *total = Counters {
            memory: total.memory.max(solution.nodes[0].memory),
            ..[*total, solution.nodes[0]].into_iter().sum()
        };
        session.monitor.publish(node as u32, *total);
        Ok(solution.value)
    })
}

fn summary(script: &Script, operation: &Operation) -> String {
    let remark = if operation.ending == Ending::Unknown { ", which never returned" } else { "" };
    let (line, process) = (
        itoa::Buffer::new().format(operation.lines[0]).to_owned(),
        script.history.values.shown(operation.process),
    );
    ["line ", &line, ", process ", &process, ": ", &script.describe(operation), remark].concat()
}

fn fields(script: &Script, operation: &Operation) -> Value {
    let process = script.history.values.shown(operation.process);
    let end = (operation.ending == Ending::Returned).then_some(operation.lines[1]);
    json!({ "line": operation.lines[0], "return_line": end, "process": process, "operation": script.describe(operation) })
}

/// The ends of a long value.
fn abridged(text: &str) -> String {
    match text.len() {
        ..=LONGEST_VALUE => text.to_owned(),
        length => format!(
            "{} ... {}",
            &text[..text.floor_char_boundary(LONGEST_VALUE / 2)],
            &text[text.ceil_char_boundary(length - LONGEST_VALUE / 2)..]
        ),
    }
}

fn refutation<'a>(
    answer: Answer<'a>,
    script: &Script,
    finding: &Finding,
    alternatives: Option<(Vec<String>, bool)>,
) -> Answer<'a> {
    let operation = &script.history.operations[finding.operation];
    let result = script
        .result(operation)
        .map_or("success".to_owned(), |result| script.history.values.shown(result));
    let mut answer = answer
        .line(format!(
            "{} operation that no order explains is",
            if finding.is_first { "the first" } else { "an" }
        ))
        .line(format!("  {}", abridged(&summary(script, operation))))
        .line(format!("on line {} it returned {}", operation.lines[1], abridged(&result)))
        .field("unexplained", fields(script, operation))
        .field("returned", result);
    let Some((possible, is_all)) = alternatives else { return answer };
    let listed = short_list(&Vec::from_iter(possible.iter().map(|value| abridged(value))), " or ");
    answer = answer.line(format!(
        "it could have returned{} {listed}",
        if is_all { "" } else { ", for example," }
    ));
    for (elements, verb) in
        script.difference(operation, &possible[0]).into_iter().flatten().zip(["lacks", "also has"])
    {
        if !elements.is_empty() {
            answer = answer.line(format!(
                "beside {}, it {verb} {}",
                if possible.len() == 1 { "that" } else { "the first of those" },
                short_list(&elements, ", ")
            ));
        }
    }
    answer.field("possible", possible).field("possible_is_complete", is_all)
}
