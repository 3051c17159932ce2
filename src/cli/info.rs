//! `dsolve info`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::session::Session;
use crate::Dialect;
use crate::format::{Input, read_system};
use crate::report::count;
use crate::system::{Blocks, Census};

/// Count what is in a file
#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve info game.pg")]
pub(super) struct Arguments {
    /// An equation system or a parity game; - is stdin
    file: PathBuf,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let system = read_system(&Input::open(&arguments.file)?)?;
    session.stage("counting");
    let census = Census::of(&system);
    let (format, groups) = match system.dialect() {
        Dialect::Cadp => ("CADP equation system", "blocks"),
        Dialect::Mcrl2 => ("mCRL2 equation system", "blocks"),
        Dialect::Game => ("PGSolver parity game", "priorities"),
    };
    session.answer(&describe([
        ("format", json!(format)),
        ("variables", json!(system.variables())),
        ("edges", json!(census.edges)),
        (groups, json!(census.priorities)),
        ("mu_variables", json!(census.mu)),
        ("nu_variables", json!(system.variables() - census.mu)),
        ("conjunctions", json!(census.conjunctions)),
        ("disjunctions", json!(census.disjunctions)),
        ("copies", json!(census.copies)),
        ("constants", json!(census.constants)),
        ("longest_equation", json!(census.longest)),
        ("alternation_free", json!(Blocks::new(&system, None).is_ok())),
        (
            "default_variable",
            json!(system.default_variable().map(|variable| system.label(variable))),
        ),
    ]))
}

fn describe<'a>(facts: impl IntoIterator<Item = (&'static str, Value)>) -> Answer<'a> {
    facts.into_iter().fold(Answer::default(), |answer, (name, value)| {
        let shown = match &value {
            Value::Bool(holds) => if *holds { "yes" } else { "no" }.to_owned(),
            Value::Null => "none".to_owned(),
            Value::String(text) => text.clone(),
            number => number.as_u64().map_or_else(|| number.to_string(), count),
        };
        answer.line(format!("{:<18}{shown}", name.replace('_', " "))).field(name, value)
    })
}
