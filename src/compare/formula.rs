//! A formula of the modal mu-calculus that holds on the left and fails on the right.
//!
//! Invariant: a term is closed, and binds as tightly as a modality, so it can stand anywhere as it
//! is. Equal terms are one term, so answers that fail for one reason give one conjunct.

use std::io::{self, Write};

use foldhash::HashMap;

use super::refutation::{Proof, Refutation, Round};
use crate::encode::{Ending, Matching, Observation};
use crate::format::mcf::action_text;
use crate::lts::{Action, Alphabet, DIVERGENCE, TAU};

const DIVERGES: &str = "(nu Y. <tau>Y)";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece {
    Text(&'static str),
    Action(Action),
    Term(usize),
}

use Piece::{Term, Text};

#[derive(Default)]
pub(crate) struct Formula {
    /// The last is the whole.
    terms: Vec<Vec<Piece>>,
    /// The number of pieces that each term has when it is written out.
    lengths: Vec<u64>,
    numbers: HashMap<Vec<Piece>, usize>,
}

impl Formula {
    pub fn new(refutation: &Refutation) -> Formula {
        let mut formula = Formula::default();
        let whole = match &refutation.proof {
            Proof::Game { matching, rounds } => formula.of_game(*matching, rounds),
            Proof::Run { observation, steps, ending } => {
                formula.of_run(*observation, steps.iter().map(|step| step.action), ending)
            }
        };
        formula.term(vec![
            Text(if refutation.is_swapped { "!" } else { "" }),
            Term(whole),
            Text("\n"),
        ]);
        formula
    }

    fn term(&mut self, pieces: Vec<Piece>) -> usize {
        *self.numbers.entry(pieces).or_insert_with_key(|pieces| {
            let length =
                |piece: &Piece| if let Term(term) = piece { self.lengths[*term] } else { 1 };
            self.lengths.push(pieces.iter().map(length).fold(0, u64::saturating_add));
            self.terms.push(pieces.clone());
            self.terms.len() - 1
        })
    }

    fn conjunction(&mut self, mut conjuncts: Vec<usize>) -> usize {
        conjuncts.sort_unstable();
        conjuncts.dedup();
        match conjuncts[..] {
            [] => self.term(vec![Text("true")]),
            [only] => only,
            _ => {
                let joined =
                    conjuncts.iter().flat_map(|&conjunct| [Text(" && "), Term(conjunct)]).skip(1);
                self.term([Text("(")].into_iter().chain(joined).chain([Text(")")]).collect())
            }
        }
    }

    fn of_game(&mut self, matching: Matching, rounds: &[Round]) -> usize {
        let (mut terms, mut pending) = (vec![None; rounds.len()], vec![(0, false)]);
        while let Some((number, has_answers)) = pending.pop() {
            let Round { step, answers } = &rounds[number];
            if terms[number].is_some() {
                continue;
            }
            if !has_answers {
                pending.push((number, true));
                pending.extend(answers.iter().map(|answer| (answer.round, false)));
                continue;
            }
            let [mut early, mut late] = [Vec::new(), Vec::new()];
            for answer in answers {
                let term = terms[answer.round].expect("its answers came first");
                let term =
                    if answer.is_swapped { self.term(vec![Text("!"), Term(term)]) } else { term };
                if answer.is_early { &mut early } else { &mut late }.push(term);
            }
            let (meanwhile, after) = (
                (!early.is_empty()).then(|| Term(self.conjunction(early))),
                Term(self.conjunction(late)),
            );
            terms[number] = Some(self.term(modality(matching, step.action, meanwhile, after)));
        }
        terms[0].expect("there is a first round")
    }

    fn of_run(
        &mut self,
        observation: Observation,
        actions: impl Iterator<Item = Action>,
        ending: &Ending,
    ) -> usize {
        let is_weak = observation != Observation::Trace;
        let last = if let Ending::Step(step) = ending { Some(step.action) } else { None };
        let visible = actions.chain(last).filter(|&action| !is_weak || action > DIVERGENCE);
        let mut pieces: Vec<Piece> = visible
            .flat_map(|action| {
                [Text(if is_weak { "<tau*." } else { "<" }), Piece::Action(action), Text(">")]
            })
            .collect();
        match ending {
            Ending::Step(_) => pieces.push(Text("true")),
            Ending::Divergence => pieces.push(Text(DIVERGES)),
            Ending::Refusal(refused) => {
                pieces.push(Text("<tau*>([tau]false"));
                pieces.extend(
                    refused
                        .iter()
                        .flat_map(|&action| [Text(" && ["), Piece::Action(action), Text("]false")]),
                );
                pieces.push(Text(")"));
            }
        }
        self.term(pieces)
    }

    /// The number of operators and actions in its text, which may be exponential in the proof.
    pub fn length(&self) -> u64 {
        self.lengths[self.terms.len() - 1]
    }

    pub fn write(&self, alphabet: &Alphabet, out: &mut dyn Write) -> io::Result<()> {
        let mut pending: Vec<&Piece> = self.terms[self.terms.len() - 1].iter().rev().collect();
        while let Some(piece) = pending.pop() {
            match *piece {
                Text(text) => out.write_all(text.as_bytes())?,
                Piece::Action(TAU) => out.write_all(b"tau")?,
                Piece::Action(action) => out.write_all(&action_text(alphabet.text(action)))?,
                Term(term) => pending.extend(self.terms[term].iter().rev()),
            }
        }
        Ok(())
    }
}

/// "Can do `action`, as `matching` counts it, and then `after`", with `meanwhile` holding until then.
fn modality(
    matching: Matching,
    action: Action,
    meanwhile: Option<Piece>,
    after: Piece,
) -> Vec<Piece> {
    let step = Piece::Action(action);
    match (matching, action, meanwhile) {
        (Matching::Strong, ..) => vec![Text("<"), step, Text(">"), after],
        (Matching::Weak, DIVERGENCE, _) => {
            vec![Text("<tau*>(nu Y. <tau*>"), after, Text(" && <tau>Y)")]
        }
        (_, DIVERGENCE, None) => vec![Text("<tau*>(nu Y. "), after, Text(" && <tau>Y)")],
        (_, TAU, None) => vec![Text("<tau*>"), after],
        (Matching::Weak, ..) => vec![Text("<tau*."), step, Text(".tau*>"), after],
        (_, _, None) => vec![Text("<tau*."), step, Text(">"), after],
        (_, DIVERGENCE, Some(meanwhile)) => {
            vec![
                Text("(mu Z. "),
                meanwhile.clone(),
                Text(" && (<tau>Z || (nu Y. "),
                meanwhile,
                Text(" && "),
                after,
                Text(" && <tau>Y)))"),
            ]
        }
        (_, TAU, Some(meanwhile)) => {
            vec![Text("(mu Z. "), after, Text(" || ("), meanwhile, Text(" && <tau>Z))")]
        }
        (_, _, Some(meanwhile)) => vec![
            Text("(mu Z. "),
            meanwhile,
            Text(" && (<tau>Z || <"),
            step,
            Text(">"),
            after,
            Text("))"),
        ],
    }
}
