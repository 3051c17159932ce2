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
use crate::format::dimacs::{CONFLICT, read_dimacs};
use crate::format::history::{Ending, read_history};
use crate::format::rapid::{Totals, read_trace};
use crate::format::{Format, Input, detect, read_system};
use crate::lts::{self, Action, TAU};
use crate::report::count;
use crate::system::{Blocks, Census};

#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve info game.pg")]
pub(super) struct Arguments {
    /// A system, game, model, history, trace or set of clauses; - is stdin
    file: PathBuf,
    #[command(flatten)]
    labels: Labels,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let input = Input::open(&arguments.file)?;
    match detect(&input)? {
        Format::Aut => return describe_stored(&input, &arguments.labels, session),
        Format::Network => return describe_network(input, &arguments.labels, session),
        Format::Clauses => {
            let clauses = read_dimacs(&input)?;
            let literals = clauses.bodies.len()
                + clauses.heads.iter().filter(|&&head| head != CONFLICT).count();
            return session.answer(&describe([
                ("format", json!("DIMACS Horn clauses")),
                ("variables", json!(clauses.declared)),
                ("clauses", json!(clauses.heads.len())),
                ("literals", json!(literals)),
            ]));
        }
        Format::History => {
            let operations = read_history(&input)?.operations;
            let with = |ending| {
                json!(operations.iter().filter(|operation| operation.ending == ending).count())
            };
            return session.answer(&describe([
                ("format", json!("Jepsen history")),
                ("operations", json!(operations.len())),
                ("failed", with(Ending::Failed)),
                ("unfinished", with(Ending::Unknown)),
            ]));
        }
        Format::Trace => {
            let Totals { events, threads, objects } = read_trace(&input, |_| {})?;
            return session.answer(&describe([
                ("format", json!("RAPID trace")),
                ("events", json!(events)),
                ("threads", json!(threads)),
                ("shared_objects", json!(objects)),
            ]));
        }
        Format::Equations(_) | Format::Solution => {}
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

fn describe_stored(input: &Input, labels: &Labels, session: &Session) -> Result<Status, Failure> {
    let (model, mut models) = (read_aut(input)?, Models::new(labels));
    let states = model.declared_states;
    models.add(model, input);
    report_idle_hiders(&models.alphabet, session);
    session.stage("counting");
    let (facts, census) = (
        [("format", json!("Aldebaran transition system")), ("states", json!(states))],
        lts::Census::of(&models.lts, models.initials[0]),
    );
    describe_model(&models, facts.into(), census, session)
}

fn describe_network(input: Input, labels: &Labels, session: &Session) -> Result<Status, Failure> {
    let mut models = Models::read(&[input], labels, session)?;
    let (components, bits) = (models.networks[0].components.len(), models.networks[0].bits());
    models.store_product(None, session)?;
    session.stage("counting");
    let facts = [
        ("format", json!("network")),
        ("components", json!(components)),
        ("state_bits", json!(bits)),
        ("states", json!(models.lts.states())),
    ];
    describe_model(&models, facts.into(), lts::Census::of_reachable(&models.lts), session)
}

fn describe_model(
    models: &Models,
    first_facts: Vec<(&'static str, Value)>,
    census: lts::Census,
    session: &Session,
) -> Result<Status, Failure> {
    let Models { lts, alphabet, initials, ambiguous, .. } = models;
    if let Some((_, i)) = *ambiguous {
        let with_i_hidden: Vec<Action> = (0..alphabet.len() as Action)
            .map(|action| if action == i { TAU } else { action })
            .collect();
        models.require_clarity(
            lts::Census::of(&lts.clone().relabel(&with_i_hidden), initials[0]) != census,
        )?;
    }
    session.answer(&describe(first_facts.into_iter().chain([
        ("reachable_states", json!(census.reachable)),
        ("transitions", json!(lts.transitions.len())),
        ("labels", json!(lts.actions_in_use(alphabet.len()))),
        ("deadlocks", json!(census.deadlocks)),
        ("livelocks", json!(census.livelocks)),
        ("deterministic", json!(census.is_deterministic)),
    ])))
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
