//! Reads the solver's proof of `false` as a winning strategy for the attacker.
//!
//! Invariant: the proof is well-founded, so following answers from round to round always ends.

use foldhash::{HashMap, HashSet};

use super::networks::LARGEST_EXPLAINED_CLOSURE;
use crate::encode::{Attack, Ending, Family, Kind, Matching, Observation, Pair, Pairs, Traces};
use crate::graph::{BooleanGraph, Variable};
use crate::lts::{Model, State, TAU, Transition};
use crate::solver::{Error, Limit, Options, Scope};
use crate::{Solver, Successors};

/// Its states are those that the equations are over.
pub(crate) struct Refutation {
    /// Whether the right side attacks first.
    pub(super) is_swapped: bool,
    pub(super) proof: Proof,
}

pub(super) enum Proof {
    /// Round 0 comes first.
    Game {
        matching: Matching,
        rounds: Vec<Round>,
    },
    Run {
        observation: Observation,
        steps: Vec<Transition>,
        ending: Ending,
    },
}

/// One step of the attacker, and all that the defender can try.
pub(super) struct Round {
    pub step: Transition,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Copy)]
pub(super) struct Answer {
    /// Where the defender has gone.
    pub state: State,
    /// Whether it has done only tau steps so far, and thereby lost something that the attacker had before its step.
    pub is_early: bool,
    pub round: usize,
    /// Whether the defender attacks in that round.
    pub is_swapped: bool,
}

fn witnesses<V: Variable>(
    model: &impl Model,
    graph: &dyn BooleanGraph<Variable = V>,
    root: V,
    options: Options,
) -> Result<HashMap<V, V>, Error> {
    let mut witnesses = HashMap::default();
    let solution = Solver::with_options(graph, Options { nodes: 1, ..options }).prove(
        root,
        Scope::Root,
        |fact| witnesses.extend(fact.witness.map(|witness| (fact.variable, witness))),
    )?;
    if model.has_given_up() {
        return Err(Limit::Capacity {
            what: "states after internal steps",
            most: LARGEST_EXPLAINED_CLOSURE as u64,
        }
        .into());
    }
    assert!(!solution.value, "only a false comparison is refuted");
    Ok(witnesses)
}

impl Refutation {
    pub(super) fn find<M: Model<State = State>>(
        model: &M,
        [left, right]: [State; 2],
        family: Family,
        is_preorder: bool,
        options: Options,
    ) -> Result<Refutation, Error> {
        match family {
            Family::Steps { matching, is_bisimulation } => {
                let pairs = Pairs::new(model, matching, is_bisimulation);
                let root = pairs.root(left, right, is_preorder);
                let mut game = Game {
                    witnesses: witnesses(model, &pairs, root, options)?,
                    pairs,
                    matching,
                    numbers: HashMap::default(),
                    attacks: Vec::new(),
                };
                let (_, first_attacker) = game.number(root);
                let mut rounds = Vec::new();
                while let Some(&(attacker, attack)) = game.attacks.get(rounds.len()) {
                    rounds
                        .push(Round { step: attack.step, answers: game.answers(attacker, attack) });
                }
                Ok(Refutation {
                    is_swapped: first_attacker != left,
                    proof: Proof::Game { matching, rounds },
                })
            }
            Family::Traces(observation) => {
                let (traces, root) = (
                    Traces::new(model, observation, [left, right], is_preorder),
                    Traces::<M>::ROOT,
                );
                let witnesses = witnesses(model, &traces, root, options)?;
                let (mut variable, mut steps) = (witnesses[&root], Vec::new());
                let is_swapped = variable != traces.starts[0];
                loop {
                    match traces.step_to(variable, witnesses.get(&variable).copied()) {
                        Ok(step) => steps.push(step),
                        Err(ending) => {
                            return Ok(Refutation {
                                is_swapped,
                                proof: Proof::Run { observation, steps, ending },
                            });
                        }
                    }
                    variable = witnesses[&variable];
                }
            }
        }
    }
}

struct Game<'a, M> {
    pairs: Pairs<'a, M>,
    matching: Matching,
    witnesses: HashMap<Pair, Pair>,
    numbers: HashMap<Pair, usize>,
    /// By round: the attacking state of its pair, and the attack.
    attacks: Vec<(State, Attack)>,
}

impl<M: Model<State = State>> Game<'_, M> {
    /// The round of a false pair, and which of its two states attacks there.
    fn number(&mut self, pair: Pair) -> (usize, State) {
        let number = *self.numbers.entry(pair).or_insert(self.attacks.len());
        if number == self.attacks.len() {
            let first = self.winning_attack(pair);
            let mut attack = first;
            // Under tau*.a, the attacker's tau steps only lead up to its visible one.
            while let (Matching::Taustar, TAU, Some(next)) =
                (self.matching, attack.step.action, attack.answer)
            {
                attack = self.winning_attack(next);
            }
            self.attacks.push((first.attacker, attack));
        }
        (number, self.attacks[number].0)
    }

    fn winning_attack(&self, pair: Pair) -> Attack {
        let (witness, mut winning) = (self.witnesses.get(&pair).copied(), None);
        self.pairs.all_attacks(pair, |attack| {
            winning = Some(attack).filter(|attack| attack.answer == witness);
            winning.is_none()
        });
        winning.expect("a false pair has a winning attack")
    }

    /// The pairs that an attack's equations end in.
    fn answers(&mut self, attacker: State, attack: Attack) -> Vec<Answer> {
        let (mut answers, mut seen, mut successors) =
            (Vec::new(), HashSet::default(), Successors::new());
        let mut pending: Vec<(Pair, bool)> =
            attack.answer.map(|answer| (answer, false)).into_iter().collect();
        while let Some((pair, is_early)) = pending.pop() {
            if !seen.insert((pair, is_early)) {
                continue;
            }
            if pair.relates() {
                let own = if is_early { attacker } else { attack.step.target };
                let (state, (round, next_attacker)) = (
                    if pair.attacker == own { pair.defender } else { pair.attacker },
                    self.number(pair),
                );
                answers.push(Answer { state, is_early, round, is_swapped: next_attacker != own });
            } else if pair.kind() == Kind::Stay {
                pending.push((self.witnesses[&pair], self.witnesses[&pair].relates()));
            } else {
                successors.clear();
                self.pairs.successors(pair, &mut successors);
                pending.extend(successors.iter().rev().map(|&next| (next, false)));
            }
        }
        answers
    }
}
