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
    Comparison, Counterexample, Decision, Extent, Formula, Ground, Method, Networks, Refutation,
    Runs, SIDES, Strategy,
};
use crate::encode::{Family, Relation};
use crate::format::seq;
use crate::lts::{Action, Bisimilarity};
use crate::report::Narrator;
use crate::{Error, Options};

const FORMATS: &[Extension] = &[Extension::Aut, Extension::Dot, Extension::Seq, Extension::Mcf];
/// In operators and actions.
const LONGEST_FORMULA: u64 = 100_000_000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve compare protocol.aut service.aut --relation branching
  dsolve compare impl.aut spec.aut --relation weak-trace --preorder --hide lock,unlock --diagnostic why.seq")]
pub(super) struct Arguments {
    /// A transition system (.aut) or a network (.exp), plain or compressed; - is stdin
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
    let relation = arguments.relation;
    let (inputs, strategy): ([&Path; 2], _) =
        ([&arguments.left, &arguments.right], arguments.strategy(session)?);
    let diagnostic =
        Output::for_diagnostic(arguments.diagnostic.as_deref(), FORMATS, &inputs, session)?;
    let models = Models::open(&inputs, &arguments.labels, session)?;
    models.require_clarity(
        relation.bisimilarity() != Bisimilarity::Strong || models.alphabet.has_tau(),
    )?;
    let job = Job { arguments, models: &models, diagnostic, session };
    session.answer(&if models.networks.is_empty() {
        job.compare_stored(strategy)?
    } else {
        job.compare_networks(strategy)?
    })
}

struct Job<'a> {
    arguments: &'a Arguments,
    models: &'a Models,
    diagnostic: Option<(Extension, Output)>,
    session: &'a Session,
}

impl Job<'_> {
    fn compare_stored(self, strategy: Strategy) -> Result<Answer<'static>, Failure> {
        let (Arguments { relation, preorder, .. }, models) = (self.arguments, self.models);
        self.session.stage("contracting");
        let mut comparison = Comparison::new(
            &models.lts,
            [models.initials[0], models.initials[1]],
            *relation,
            *preorder,
        );
        let (value, method) = comparison.decide(strategy, self.session)?;
        match self.conclude(value, method, |options| comparison.refute(options))? {
            (answer, Some(refutation)) => self.present(
                answer,
                &refutation,
                &comparison.ground(|state| models.state_number(state)),
                None,
            ),
            (answer, None) => Ok(answer),
        }
    }

    fn compare_networks(self, strategy: Strategy) -> Result<Answer<'static>, Failure> {
        let Arguments { relation, preorder, .. } = *self.arguments;
        let reduced = self.models.reduced(Some(relation.bisimilarity()), self.session);
        let networks =
            Networks { sides: [&reduced[0], &reduced[1]], relation, is_preorder: preorder };
        let decision = networks.decide(strategy, self.session)?;
        let (answer, explanation) = match &decision {
            Decision::Local(value) => {
                self.conclude(*value, Method::LocalSearch, |options| networks.refute(options))?
            }
            Decision::Stored(products) => {
                let (value, method, comparison) = products.decide(networks, self.session)?;
                self.conclude(value, method, |options| {
                    Ok((comparison.refute(options)?, products.runs(networks, comparison)))
                })?
            }
        };
        match explanation {
            Some((refutation, runs)) => self.present(answer, &refutation, &runs, Some(&runs)),
            None => Ok(answer),
        }
    }

    /// The verdict, and after `false` what `refute` finds, if anyone will see it.
    fn conclude<T>(
        &self,
        value: bool,
        method: Method,
        refute: impl FnOnce(Options) -> Result<T, Error>,
    ) -> Result<(Answer<'static>, Option<T>), Failure> {
        let method = match method {
            Method::LocalSearch => "local search",
            Method::Minimisation => "minimisation",
            Method::SearchOnQuotient => "local search on the quotient",
        };
        self.session.record("decided_by", method);
        if value && self.diagnostic.is_some() {
            self.session.note("there is no counterexample, so no diagnostic is written");
        }
        let answer = Answer::verdict(value)
            .field("relation", name_of(&self.arguments.relation))
            .field("preorder", self.arguments.preorder);
        Ok((answer, self.session.explain(!value, self.diagnostic.is_some(), refute)?))
    }

    /// Networks have `runs`.
    fn present(
        self,
        answer: Answer<'static>,
        refutation: &Refutation,
        ground: &dyn Ground,
        runs: Option<&Runs<'_>>,
    ) -> Result<Answer<'static>, Failure> {
        let (models, session, alphabet) = (self.models, self.session, &self.models.alphabet);
        let is_drawn = matches!(self.diagnostic, Some((Extension::Aut | Extension::Dot, _)));
        let example = Counterexample::new(
            refutation,
            ground,
            alphabet,
            if is_drawn { Extent::Whole } else { Extent::OneLine },
        );
        match self.diagnostic {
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
                    session.warn(
                        "the counterexample is not one trace; the .seq file has its first path",
                    );
                }
                let actions: Vec<Action> = match runs {
                    Some(runs) => runs
                        .moves(&example, example.winner.0)
                        .iter()
                        .map(|step| step.action)
                        .collect(),
                    None => example.trace.iter().copied().chain(example.last_action()).collect(),
                };
                output.write_trace(seq::text(actions, alphabet), alphabet, session)?;
            }
            Some((extension, output)) => {
                output.write_spelled(extension, &example.graph, &example.captions, session)?
            }
            None => {}
        }
        let mut answer = answer
            .trace("trace", ("after", "at the start,"), &example.trace, alphabet)
            .line(&example.conclusion)
            .field("difference", &*example.conclusion);
        if example.has_branches {
            answer =
                answer.line("the steps can be matched in other ways, and each of those fails too");
        }
        for (side, network) in
            models.networks.iter().enumerate().filter(|(_, network)| network.components.len() > 1)
        {
            if let Some(moves) =
                runs.map(|runs| runs.moves(&example, side)).filter(|moves| !moves.is_empty())
            {
                answer = answer.run(
                    SIDES[side],
                    (&format!("the run of the {}", SIDES[side]), ""),
                    &moves,
                    Narrator { network, alphabet },
                );
            }
        }
        Ok(answer)
    }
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
