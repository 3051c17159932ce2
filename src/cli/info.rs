//! `dsolve info`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::model::{Labels, Models, report_idle_hiders};
use super::session::Session;
use crate::Dialect;
use crate::format::aut::read_aut;
use crate::format::{Format, Input, detect, read_system};
use crate::lts::{self, Action, TAU};
use crate::report::count;
use crate::system::{Blocks, Census};

/// Count what is in a file
#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve info game.pg")]
pub(super) struct Arguments {
    /// An equation system, a parity game or a transition system; - is stdin
    file: PathBuf,
    #[command(flatten)]
    labels: Labels,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let input = Input::open(&arguments.file)?;
    if detect(&input)? == Format::Aut {
        return describe_model(&input, &arguments.labels, session);
    }
    let system = read_system(&input)?;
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

fn describe_model(input: &Input, labels: &Labels, session: &Session) -> Result<Status, Failure> {
    let (model, mut models) = (read_aut(input)?, Models::new(labels));
    let states = model.declared_states;
    models.add(model, input);
    report_idle_hiders(&models.alphabet, session);
    session.stage("counting");
    let Models { lts, alphabet, initials, ambiguous, .. } = &models;
    let census = lts::Census::of(lts, initials[0]);
    if let Some((_, i)) = *ambiguous {
        let with_i_hidden: Vec<Action> = (0..alphabet.len() as Action)
            .map(|action| if action == i { TAU } else { action })
            .collect();
        models.require_clarity(
            lts::Census::of(&lts.clone().relabel(&with_i_hidden), initials[0]) != census,
        )?;
    }
    session.answer(&describe([
        ("format", json!("Aldebaran transition system")),
        ("states", json!(states)),
        ("reachable_states", json!(census.reachable)),
        ("transitions", json!(lts.transitions.len())),
        ("labels", json!(alphabet.len() - 2 + usize::from(alphabet.has_tau()))),
        ("deadlocks", json!(census.deadlocks)),
        ("livelocks", json!(census.livelocks)),
        ("deterministic", json!(census.is_deterministic)),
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
