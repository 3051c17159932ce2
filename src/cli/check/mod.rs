//! `dsolve check`.

mod network;

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::model::{Labels, Models};
use super::options::Solving;
use super::output::{Extension, Output};
use super::session::Session;
use crate::check::{DEADLOCK_FREE, Evidence, LIVELOCK_FREE, NetworkQuestion, Question};
use crate::encode::modal::Property;
use crate::format::aut::Drawing;
use crate::format::mcf::read_formula;
use crate::format::{Input, seq};
use crate::lts::{Action, Alphabet, Bisimilarity, Lts, Numbering, TAU};
use crate::memory::PagedVec;
use crate::report::Narrator;
use crate::{Error, Options};

const FORMATS: &[Extension] = &[Extension::Aut, Extension::Dot, Extension::Seq];
/// On a model this small, evidence is sought whatever it is likely to be.
const FEW_TRANSITIONS: usize = 20_000;
const MOST_WARNINGS: usize = 10;

type Diagnostic = Option<(Extension, Output)>;

#[derive(Args)]
#[command(group(ArgGroup::new("question").required(true)), after_help = "\
Examples:
  dsolve check protocol.aut --deadlock-free
  dsolve check protocol.aut --formula '[true*.get(d1)]<true*.put(d1)>true'
  dsolve check protocol.aut fair.mcf --data protocol.mcrl2 --diagnostic why.aut")]
pub(super) struct Arguments {
    /// A transition system (.aut) or a network (.exp), plain or compressed; - is stdin
    model: PathBuf,
    /// A formula in mCRL2's syntax
    #[arg(value_name = "FORMULA.mcf", group = "question")]
    file: Option<PathBuf>,
    /// The formula itself
    #[arg(long, value_name = "TEXT", group = "question")]
    formula: Option<String>,
    /// Every reachable state has a transition
    #[arg(long, group = "question")]
    deadlock_free: bool,
    /// No reachable state can do internal steps for ever
    #[arg(long, group = "question")]
    livelock_free: bool,
    /// An mCRL2 specification that declares the formula's sorts
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Write the part of the model on which the formula has the same value, as .aut, .dot or .seq
    #[arg(long, value_name = "FILE")]
    diagnostic: Option<PathBuf>,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let inputs: Vec<&Path> =
        [Some(&arguments.model), arguments.file.as_ref(), arguments.data.as_ref()]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
            .collect();
    let diagnostic =
        Output::for_diagnostic(arguments.diagnostic.as_deref(), FORMATS, &inputs, session)?;
    let built_in = if arguments.deadlock_free { DEADLOCK_FREE } else { LIVELOCK_FREE };
    let text =
        || Ok(Input::from_bytes("--formula", arguments.formula.as_deref().unwrap_or(built_in)));
    let input = arguments.file.as_ref().map_or_else(text, |path| session.nodes.open(path))?;
    let formula = read_formula(
        &input,
        arguments.data.as_ref().map(|path| session.nodes.open(path)).transpose()?.as_ref(),
    )?;
    let models = Models::open(&[&arguments.model], &arguments.labels, session)?;
    let property = Property::new(&formula, &models.alphabet)?;
    models.require_clarity(
        models.ambiguous.as_ref().is_some_and(|&(_, i)| property.tells_apart(i, TAU)),
    )?;
    for action in property.unmatched.iter().take(MOST_WARNINGS) {
        let nearest = models.alphabet.suggestion(action);
        session.warn(format_args!("{} matches no label{nearest}", action.escape_debug()));
    }
    if models.networks.is_empty() {
        return session.answer(&answer(
            &models,
            &property,
            arguments.deadlock_free,
            diagnostic,
            session,
        )?);
    }
    let is_built_in = arguments.deadlock_free || arguments.livelock_free;
    let reduced = models.reduced(
        Some(if is_built_in { Bisimilarity::DpBranching } else { Bisimilarity::Strong }),
        session,
    );
    let (question, narrator) = (
        NetworkQuestion { model: &reduced[0], property: &property },
        Narrator { network: &models.networks[0], alphabet: &models.alphabet },
    );
    session.answer(&network::answer(
        question,
        narrator,
        arguments.deadlock_free,
        diagnostic,
        session,
    )?)
}

fn answer<'a>(
    models: &Models,
    property: &Property,
    shows_empty_path: bool,
    diagnostic: Diagnostic,
    session: &Session,
) -> Result<Answer<'a>, Failure> {
    let question = Question { lts: &models.lts, initial: models.initials[0], property };
    let value = question.decide(session)?;
    let is_small = models.lts.transitions.len() <= FEW_TRANSITIONS;
    let evidence = seek_evidence(is_small, &diagnostic, session, |is_needed, options| {
        question.evidence(value, is_needed, options)
    })?;
    let Some(evidence) = evidence else { return Ok(Answer::verdict(value)) };
    match diagnostic {
        Some((Extension::Seq, output)) => write_path(
            evidence.path.as_ref().map(|path| (path.actions(), path.cycle_from)),
            &models.alphabet,
            output,
            session,
        )?,
        Some((extension, output)) => write_part(&evidence, models, extension, output, session)?,
        None => {}
    }
    let Some(path) = evidence.path.filter(|path| !path.steps.is_empty() || shows_empty_path) else {
        return Ok(Answer::verdict(value));
    };
    let (actions, end) = (path.actions(), models.state_number(path.end()));
    let (stem, cycle) = actions.split_at(path.cycle_from.unwrap_or(actions.len()));
    let ending =
        ending(&end.to_string(), !cycle.is_empty(), models.lts.outgoing(path.end()).is_empty());
    let answer = Answer::verdict(value)
        .trace("trace", ("after", "at the start,"), stem, &models.alphabet)
        .field("state", end);
    Ok(if cycle.is_empty() {
        answer.line(ending)
    } else {
        answer.trace("cycle", (&ending, ""), cycle, &models.alphabet)
    })
}

/// `search` is told whether evidence is needed even if it may be much of the model.
fn seek_evidence<T>(
    is_small: bool,
    diagnostic: &Diagnostic,
    session: &Session,
    search: impl FnOnce(bool, Options) -> Result<Option<T>, Error>,
) -> Result<Option<T>, Failure> {
    let is_written = diagnostic.is_some();
    Ok(session
        .explain(true, is_written, |options| search(is_written || is_small, options))?
        .flatten())
}

fn ending(state: &str, has_cycle: bool, is_deadlock: bool) -> String {
    let remark = match (has_cycle, is_deadlock) {
        (true, _) => ", and can repeat for ever",
        (_, true) => ", a deadlock",
        _ => "",
    };
    format!("the model is in state {state}{remark}")
}

/// `path` has the actions, and where their cycle begins.
fn write_path(
    path: Option<(Vec<Action>, Option<usize>)>,
    alphabet: &Alphabet,
    output: Output,
    session: &Session,
) -> Result<(), Failure> {
    let Some((actions, cycle_from)) = path else {
        session
            .warn("no .seq file is written: the evidence is not one trace; ask for .aut or .dot");
        return Ok(());
    };
    if let Some(from) = cycle_from {
        session.note(format_args!(
            "the .seq file has one round of a cycle, from its line {}",
            from + 1
        ));
    }
    output.write_trace(seq::text(actions, alphabet), alphabet, session)
}

fn write_part(
    evidence: &Evidence,
    models: &Models,
    extension: Extension,
    output: Output,
    session: &Session,
) -> Result<(), Failure> {
    let (runs, mut transitions): (Vec<[u32; 2]>, _) = (
        evidence
            .transitions
            .iter()
            .zip(0..)
            .map(|(&(source, _), position)| [source, position])
            .collect(),
        PagedVec::new(),
    );
    transitions.extend(evidence.transitions.iter().map(|&(_, step)| step));
    let numbers: Vec<u32> =
        (0..models.lts.states()).map(|state| models.state_number(state)).collect();
    let drawing = Drawing {
        lts: &Lts::from_runs(models.lts.states(), &runs, transitions),
        initial: models.initials[0],
        declared_states: u64::from(numbers[numbers.len() - 1]) + 1,
        numbering: &Numbering(Some(numbers)),
        spelling: &|action| models.alphabet.spelling(action),
    };
    output.write(session, |out| extension.draw(&drawing, &[], out))
}
