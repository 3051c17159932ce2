//! `dsolve compare`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::model::{Labels, Models};
use super::options::{Solving, Transport, name_of};
use super::output::{Extension, Output};
use super::session::Session;
use crate::compare::{
    Comparison, Counterexample, Extent, Formula, Method, Origin, Refutation, Strategy,
};
use crate::encode::{Family, Relation};
use crate::format::seq;
use crate::lts::Bisimilarity;

const FORMATS: &[Extension] = &[Extension::Aut, Extension::Dot, Extension::Seq, Extension::Mcf];
/// In operators and actions.
const LONGEST_FORMULA: u64 = 100_000_000;

/// Decide whether two transition systems are equivalent, or one is included in the other
#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve compare protocol.aut service.aut --relation branching
  dsolve compare impl.aut spec.aut --relation weak-trace --preorder --hide lock,unlock --diagnostic why.seq")]
pub(super) struct Arguments {
    /// A transition system (.aut), plain or compressed; - is stdin
    left: PathBuf,
    /// The one to compare it with
    right: PathBuf,
    /// What must be the same
    #[arg(long, short, value_enum)]
    relation: Relation,
    /// Ask only whether LEFT is included in RIGHT
    #[arg(long)]
    preorder: bool,
    /// How to decide [default: auto on channels, else local]
    #[arg(long, value_enum)]
    strategy: Option<Strategy>,
    /// After false, write the counterexample as .aut, .dot or .seq, or a formula (.mcf) that holds only on the left
    #[arg(long, value_name = "FILE")]
    diagnostic: Option<PathBuf>,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let Arguments { relation, preorder, .. } = *arguments;
    let (inputs, strategy): ([&Path; 2], _) =
        ([&arguments.left, &arguments.right], arguments.strategy(session)?);
    let diagnostic =
        Output::for_diagnostic(arguments.diagnostic.as_deref(), FORMATS, &inputs, session)?;
    let models = Models::open(&inputs, &arguments.labels, session)?;
    models.require_clarity(
        relation.bisimilarity() != Bisimilarity::Strong || models.alphabet.has_tau(),
    )?;
    session.stage("contracting");
    let mut comparison =
        Comparison::new(&models.lts, [models.initials[0], models.initials[1]], relation, preorder);
    let (value, method) = comparison.decide(strategy, session)?;
    session.record(
        "decided_by",
        match method {
            Method::LocalSearch => "local search",
            Method::Minimisation => "minimisation",
            Method::SearchOnQuotient => "local search on the quotient",
        },
    );
    let mut answer =
        Answer::verdict(value).field("relation", name_of(&relation)).field("preorder", preorder);
    if value && diagnostic.is_some() {
        session.note("there is no counterexample, so no diagnostic is written");
    }
    let refutation =
        session.explain(!value, diagnostic.is_some(), |options| comparison.refute(options))?;
    if let Some(refutation) = refutation {
        answer = present(answer, &comparison, &refutation, &models, diagnostic, session)?;
    }
    session.answer(&answer)
}

impl Arguments {
    /// Also refuses the combinations that cannot run.
    fn strategy(&self, session: &Session) -> Result<Strategy, Failure> {
        let (relation, transport) = (name_of(&self.relation), self.solving.transport);
        if self.preorder && !self.relation.has_preorder() {
            return Err(Failure::new(format_args!(
                "{relation} has no preorder: its condition on divergence is defined only both ways"
            )));
        }
        if matches!(self.relation.family(self.preorder), Family::Traces(_))
            && matches!(transport, Transport::Tcp | Transport::Mpi)
        {
            return Err(Failure::new(format_args!(
                "{relation} shares sets of states between nodes, so it runs only on --transport channel or sim"
            )));
        }
        // Processes could not agree on when a budget is spent, and a benchmark must run the same everywhere.
        Ok(match self.strategy.unwrap_or(Strategy::Auto) {
            Strategy::Auto if transport != Transport::Channel || session.common.measure => {
                Strategy::Local
            }
            strategy => strategy,
        })
    }
}

fn present<'a>(
    answer: Answer<'a>,
    comparison: &Comparison<'_>,
    refutation: &Refutation,
    models: &Models,
    diagnostic: Option<(Extension, Output)>,
    session: &Session,
) -> Result<Answer<'a>, Failure> {
    let (alphabet, state_number) = (&models.alphabet, &|state| models.state_number(state));
    let extent = if matches!(diagnostic, Some((Extension::Aut | Extension::Dot, _))) {
        Extent::Whole
    } else {
        Extent::OneLine
    };
    let example =
        Counterexample::new(comparison, refutation, &Origin { alphabet, state_number }, extent);
    let spellings: Vec<&[u8]> = example.graph.spellings.iter().collect();
    match diagnostic {
        Some((Extension::Mcf, output)) => match Formula::new(refutation) {
            formula if formula.length() <= LONGEST_FORMULA => {
                output.write(session, |out| formula.write(alphabet, out))?
            }
            _ => session.warn(format_args!(
                "no formula is written: it would have more than {LONGEST_FORMULA} operators"
            )),
        },
        Some((Extension::Seq, output)) => {
            if example.has_branches {
                session
                    .warn("the counterexample is not one trace; the .seq file has its first path");
            }
            output.write_trace(
                seq::text(example.trace.iter().copied().chain(example.last_action), alphabet),
                alphabet,
                session,
            )?;
        }
        Some((extension, output)) => output.write(session, |out| {
            example
                .graph
                .draw(&spellings, |drawing| extension.draw(drawing, &example.captions, out))
        })?,
        None => {}
    }
    let mut answer = answer
        .trace("trace", ("after", "at the start,"), &example.trace, alphabet)
        .line(&example.conclusion)
        .field("difference", &*example.conclusion);
    if example.has_branches {
        answer = answer.line("the steps can be matched in other ways, and each of those fails too");
    }
    Ok(answer)
}
