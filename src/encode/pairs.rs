//! Bisimulations and simulations as one `nu` block over pairs of states.
//!
//! With `p` the attacker, `p'` the target of its step `a`, and `q` the defender:
//!
//! ```text
//! Both(p,q)        = Half(p,q) and Half(q,p)       X is Both in a bisimulation, else Half
//! Half(p,q)        = AND[p-a->p'] an answer by q, as one of:
//! Strong(a,p',q)   = OR[q-a->q'] X(p',q')
//! Weak(a,p',q)     = OR[q-a->q'] Settle(p',q') or OR[q-tau->q'] Weak(a,p',q')
//! Settle(p',q)     = X(p',q) or OR[q-tau->q'] Settle(p',q')              also the answer to tau
//! Taustar(a,p',q)  = OR[q-a->q'] X(p',q') or OR[q-tau->q'] Taustar(a,p',q')   tau asks Half(p',q)
//! Branch(p-a->p',q) = (a = tau and X(p',q)) or OR[q-a->q'] X(p',q') or OR[q-tau->q'] Stay(p-a->p',q')
//! Stay(p-a->p',q)  = X(p,q) and Branch(p-a->p',q)
//! ```
//!
//! Invariant: unless the matching is strong, there is no tau cycle, and in a stored system every
//! tau step goes to a lower state. A cycle would let a defender put off its answer for ever, which `nu` would count as a win.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};

use super::relation::Matching;
use crate::budget::Budget;
use crate::graph::{BooleanGraph, Operator, Sign, Variable};
use crate::lts::{Action, Model, State, Steps, TAU, Transition, count_while};
use crate::memory::PagedVec;
use crate::partition::ordinal;
use crate::successors::Successors;

/// Neighbours share cache lines, but the nodes must also share each level of the search.
const MOST_NEIGHBOUR_BITS: u32 = 8;
const LEAST_NEIGHBOURHOODS: u32 = if cfg!(test) { 4 } else { 1 << 13 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Both,
    Half,
    Strong,
    Weak,
    Settle,
    Taustar,
    Branch,
    Stay,
}

const KINDS: [Kind; 8] = [
    Kind::Both,
    Kind::Half,
    Kind::Strong,
    Kind::Weak,
    Kind::Settle,
    Kind::Taustar,
    Kind::Branch,
    Kind::Stay,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, packed)]
pub(crate) struct Pair<S = State> {
    pub attacker: S,
    pub defender: S,
    /// The kind, and above it an action or the position of the attacker's step.
    tag: u32,
}

impl<S: Variable> Pair<S> {
    #[inline(always)]
    fn new(kind: Kind, detail: u32, attacker: S, defender: S) -> Self {
        Pair { attacker, defender, tag: detail << 3 | kind as u32 }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        KINDS[self.tag as usize % KINDS.len()]
    }

    /// Whether this variable says that its two states are related.
    #[inline(always)]
    pub fn relates(self) -> bool {
        matches!(self.kind(), Kind::Both | Kind::Half)
    }

    #[inline(always)]
    fn is_plainly_true(self) -> bool {
        self.relates() && { self.attacker } == { self.defender }
    }
}

/// A step that must be answered.
#[derive(Clone, Copy)]
pub(crate) struct Attack<S: Copy = State> {
    pub attacker: S,
    pub step: Transition<S>,
    /// `None` if there is no answer at all.
    pub answer: Option<Pair<S>>,
}

pub(crate) struct Pairs<'a, M> {
    model: &'a M,
    matching: Matching,
    is_bisimulation: bool,
    pub budget: Budget,
    /// By state of a stored system: a bit for each action, modulo 64, that it can do after tau steps.
    reach: PagedVec<u64>,
    /// In a stored system, states that differ only in this many low bits are neighbours.
    neighbour_bits: Option<u32>,
}

impl<'a, S: Variable + Ord, M: Model<State = S>> Pairs<'a, M> {
    pub fn new(model: &'a M, matching: Matching, is_bisimulation: bool) -> Self {
        let neighbour_bits = model.stored().map(|lts| {
            (lts.states() / LEAST_NEIGHBOURHOODS).max(1).ilog2().min(MOST_NEIGHBOUR_BITS)
        });
        let (budget, mut reach) = (Budget::default(), PagedVec::<u64>::new());
        let Some(lts) = model.stored().filter(|_| matching != Matching::Strong) else {
            return Pairs { model, matching, is_bisimulation, budget, reach, neighbour_bits };
        };
        reach.grow_to(lts.states() as usize);
        for state in 0..reach.len() {
            let bits = |step: &Transition| {
                if step.action == TAU {
                    reach[step.target as usize]
                } else {
                    1 << (step.action % 64)
                }
            };
            reach[state] =
                lts.outgoing(state as State).iter().map(bits).fold(0, |all, bits| all | bits);
        }
        Pairs { model, matching, is_bisimulation, budget, reach, neighbour_bits }
    }

    pub fn root(&self, left: S, right: S, is_preorder: bool) -> Pair<S> {
        Pair::new(if is_preorder { Kind::Half } else { Kind::Both }, 0, left, right)
    }

    #[inline(always)]
    fn related(&self, attacker: S, defender: S) -> Pair<S> {
        match self.is_bisimulation {
            true => Pair::new(Kind::Both, 0, attacker.min(defender), attacker.max(defender)),
            false => Pair::new(Kind::Half, 0, attacker, defender),
        }
    }

    #[inline(always)]
    fn settle(&self, attacker: S, defender: S) -> Pair<S> {
        if self.model.outgoing(defender).are_stable() {
            self.related(attacker, defender)
        } else {
            Pair::new(Kind::Settle, 0, attacker, defender)
        }
    }

    /// What must hold once the defender has done the action itself.
    #[inline(always)]
    fn after_step(&self, attacker: S, defender: S) -> Pair<S> {
        if self.matching == Matching::Weak {
            self.settle(attacker, defender)
        } else {
            self.related(attacker, defender)
        }
    }

    #[inline(always)]
    fn may_reach(&self, state: S, action: Action) -> bool {
        action == TAU
            || self
                .reach
                .get(ordinal(state) as usize)
                .is_none_or(|bits| bits >> (action % 64) & 1 == 1)
    }

    /// Passes on the attacks of a `Both` or a `Half` while `visit` says true; true if it always did.
    #[inline(always)]
    pub fn all_attacks(&self, pair: Pair<S>, mut visit: impl FnMut(Attack<S>) -> bool) -> bool {
        let sides = [(pair.attacker, pair.defender), (pair.defender, pair.attacker)];
        sides[..if pair.kind() == Kind::Both { 2 } else { 1 }].iter().all(
            |&(attacker, defender)| {
                let (attacks, defences) =
                    (self.model.outgoing(attacker), self.model.outgoing(defender));
                let answers_at_once = self.matching == Matching::Strong || defences.are_stable();
                let (mut rest, mut same): (_, Option<(Action, &[_])>) = (&defences[..], None);
                attacks.iter().zip(0..).all(|(&step @ Transition { action, target }, position)| {
                    let answer = match (self.matching, action) {
                        (Matching::Weak, TAU) => Some(self.settle(target, defender)),
                        (Matching::Taustar, TAU) => {
                            Some(Pair::new(Kind::Half, 0, target, defender))
                        }
                        (Matching::Branching, TAU) if answers_at_once => {
                            Some(self.related(target, defender))
                        }
                        _ if answers_at_once => {
                            if same.is_none_or(|(known, _)| known != action) {
                                rest = &rest[count_while(rest, |step| step.action < action)..];
                                same = Some((
                                    action,
                                    &rest[..count_while(rest, |step| step.action == action)],
                                ));
                            }
                            match same.map_or(&[][..], |(_, steps)| steps) {
                                [] => None,
                                [only] => Some(self.after_step(target, only.target)),
                                _ => Some(Pair::new(Kind::Strong, action, target, defender)),
                            }
                        }
                        _ if !self.may_reach(defender, action) => None,
                        (Matching::Branching, _) => {
                            Some(Pair::new(Kind::Branch, position, attacker, defender))
                        }
                        (Matching::Weak, _) => {
                            Some(Pair::new(Kind::Weak, action, target, defender))
                        }
                        _ => Some(Pair::new(Kind::Taustar, action, target, defender)),
                    };
                    visit(Attack { attacker, step, answer })
                })
            },
        )
    }

    /// The disjuncts of an answer.
    #[inline(always)]
    fn answers(&self, pair: Pair<S>, successors: &mut Successors<Pair<S>>) {
        let (Pair { attacker, defender, .. }, kind, detail) = (pair, pair.kind(), pair.tag >> 3);
        let defences = self.model.outgoing(defender);
        let taus = || defences.taus().iter().map(|step| step.target);
        if kind == Kind::Settle {
            successors.push(self.related(attacker, defender));
            return successors.extend(taus().map(|next| self.settle(attacker, next)));
        }
        let Transition { action, target } = match kind {
            Kind::Branch => match self.model.outgoing(attacker).get(detail as usize) {
                Some(&step) => step,
                None => return debug_assert!(self.model.has_given_up()),
            },
            _ => Transition { action: detail, target: attacker },
        };
        if kind == Kind::Branch && action == TAU {
            successors.push(self.related(target, defender));
        }
        successors
            .extend(defences.by(action).iter().map(|step| self.after_step(target, step.target)));
        if kind != Kind::Strong {
            let later = if kind == Kind::Branch { Kind::Stay } else { kind };
            successors.extend(
                taus()
                    .filter(|&next| self.may_reach(next, action))
                    .map(|next| Pair::new(later, detail, attacker, next)),
            );
        }
    }
}

impl<S: Variable + Ord, M: Model<State = S>> BooleanGraph for Pairs<'_, M> {
    type Variable = Pair<S>;

    #[inline]
    fn successors(&self, pair: Pair<S>, successors: &mut Successors<Pair<S>>) -> Operator {
        if self.budget.is_spent() || self.model.has_given_up() || pair.is_plainly_true() {
            return Operator::And;
        }
        let (operator, is_decided) = match pair.kind() {
            Kind::Both | Kind::Half => {
                let mut require = |answer: Pair<S>| {
                    if !answer.is_plainly_true() {
                        successors.push(answer);
                    }
                };
                (
                    Operator::And,
                    !self.all_attacks(pair, |attack| attack.answer.map(&mut require).is_some()),
                )
            }
            Kind::Stay => {
                successors.push(Pair::new(
                    Kind::Branch,
                    pair.tag >> 3,
                    pair.attacker,
                    pair.defender,
                ));
                successors.push(self.related(pair.attacker, pair.defender));
                (Operator::And, false)
            }
            _ => {
                self.answers(pair, successors);
                (Operator::Or, successors.iter().any(|answer| answer.is_plainly_true()))
            }
        };
        self.budget.spend(1 + successors.len());
        if self.model.has_given_up() {
            successors.clear();
            return Operator::And;
        }
        if is_decided {
            successors.clear();
            return operator.dual();
        }
        operator
    }

    #[inline(always)]
    fn sign(&self, _: Pair<S>) -> Sign {
        Sign::Nu
    }

    /// The same whichever state attacks, so all equations of one pair are on one node.
    #[inline(always)]
    fn neighbourhood(&self, pair: Pair<S>) -> Option<u64> {
        let bits = self.neighbour_bits?;
        let [one, other] = [pair.attacker, pair.defender].map(|state| ordinal(state) >> bits);
        Some(u64::from(one.min(other)) << 32 | u64::from(one.max(other)))
    }

    #[inline]
    fn prefetch(&self, pairs: &[Pair<S>]) {
        self.model.prefetch(pairs.iter().flat_map(|pair| [pair.attacker, pair.defender]));
    }
}

impl<M: Model> Hash for Pairs<'_, M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.model, self.matching, self.is_bisimulation).hash(hasher);
    }
}
