//! `dsolve check`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::model::{Labels, Models};
use super::options::Solving;
use super::output::{Extension, Output};
use super::session::Session;
use crate::check::{DEADLOCK_FREE, Evidence, LIVELOCK_FREE, Question};
use crate::encode::modal::Property;
use crate::format::aut::Drawing;
use crate::format::mcf::read_formula;
use crate::format::{Input, seq};
use crate::lts::{Action, Alphabet, DIVERGENCE, Lts, Numbering, TAU};
use crate::memory::PagedVec;

const FORMATS: &[Extension] = &[Extension::Aut, Extension::Dot, Extension::Seq];
/// On a model this small, evidence is sought whatever it is likely to be.
const FEW_TRANSITIONS: usize = 20_000;
const MOST_WARNINGS: usize = 10;

/// Check a transition system against a formula of the modal mu-calculus
#[derive(Args)]
#[command(group(ArgGroup::new("question").required(true)), after_help = "\
Examples:
  dsolve check protocol.aut --deadlock-free
  dsolve check protocol.aut --formula '[true*.get(d1)]<true*.put(d1)>true'
  dsolve check protocol.aut fair.mcf --data protocol.mcrl2 --diagnostic why.aut")]
pub(super) struct Arguments {
    /// A transition system (.aut), plain or compressed; - is stdin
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
        let nearest = nearest_label(action, &models.alphabet)
            .map_or(String::new(), |label| format!("; the nearest is {label}"));
        session.warn(format_args!("{} matches no label{nearest}", action.escape_debug()));
    }
    let question = Question { lts: &models.lts, initial: models.initials[0], property: &property };
    let value = question.decide(session)?;
    let is_needed = diagnostic.is_some() || models.lts.transitions.len() <= FEW_TRANSITIONS;
    let evidence = session
        .explain(true, diagnostic.is_some(), |options| {
            question.evidence(value, is_needed, options)
        })?
        .flatten();
    if let (Some(evidence), Some((extension, output))) = (&evidence, diagnostic) {
        write(evidence, &models, extension, output, session)?;
    }
    let mut answer = Answer::verdict(value);
    if let Some(path) = evidence
        .and_then(|evidence| evidence.path)
        .filter(|path| !path.actions.is_empty() || arguments.deadlock_free)
    {
        let (stem, cycle) = path.actions.split_at(path.cycle_from.unwrap_or(path.actions.len()));
        let end = models.state_number(path.end);
        answer = answer
            .trace("trace", ("after", "at the start,"), stem, &models.alphabet)
            .field("state", end);
        answer = match cycle {
            [] if models.lts.outgoing(path.end).is_empty() => {
                answer.line(format!("the model is in state {end}, a deadlock"))
            }
            [] => answer.line(format!("the model is in state {end}")),
            _ => answer.trace(
                "cycle",
                (&format!("the model is in state {end}, and can repeat for ever"), ""),
                cycle,
                &models.alphabet,
            ),
        };
    }
    session.answer(&answer)
}

fn nearest_label(action: &str, alphabet: &Alphabet) -> Option<String> {
    let labels = (DIVERGENCE + 1..alphabet.len() as Action)
        .take(100_000)
        .map(|action| alphabet.shown(action));
    labels.min_by_key(|label| strsim::levenshtein(action, label))
}

fn write(
    evidence: &Evidence,
    models: &Models,
    extension: Extension,
    output: Output,
    session: &Session,
) -> Result<(), Failure> {
    if extension == Extension::Seq {
        match &evidence.path {
            Some(path) => {
                path.cycle_from.into_iter().for_each(|from| {
                    session.note(format_args!(
                        "the .seq file has one round of a cycle, from its line {}",
                        from + 1
                    ))
                });
                return output.write_trace(
                    seq::text(path.actions.iter().copied(), &models.alphabet),
                    &models.alphabet,
                    session,
                );
            }
            None => session.warn(
                "no .seq file is written: the evidence is not one trace; ask for .aut or .dot",
            ),
        }
        return Ok(());
    }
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
