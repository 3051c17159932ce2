//! Model checking: one variable for each state and each equation of a formula.
//!
//! Invariant: an equation's priority is greater than those of the fixpoints inside it, and its
//! stratum is not below that of any equation it names. A *guard*, whose steps all lead to constants,
//! is evaluated on the spot and has no variable of its own.

mod actions;
mod simplify;
mod space;
mod translate;

pub(crate) use space::{Computed, Space, Stored};

use actions::{ActionSet, Actions};

use crate::format::ReadError;
use crate::format::mcf::Formula;
use crate::graph::{BooleanGraph, MAX_STRATA, Operator, Sign, Variable};
use crate::lts::{Action, Alphabet, State, Transition};
use crate::successors::Successors;
use crate::system::rank;

pub(crate) type EquationId = usize;
/// The equations before it are `false` and `true`.
pub(crate) const ROOT: EquationId = 2;

#[derive(Clone, Debug, Hash)]
struct Item {
    /// The steps that lead to `next`; without any it is asked of the same state.
    step: Option<ActionSet>,
    next: EquationId,
}

impl Item {
    fn here(next: EquationId) -> Item {
        Item { step: None, next }
    }
}

#[derive(Clone, Debug, Hash)]
struct Equation {
    operator: Operator,
    items: Vec<Item>,
    sign: Sign,
    /// The changes of sign among the fixpoints around it.
    depth: u32,
    is_fixpoint: bool,
}

/// A formula, ready for one alphabet.
#[derive(Debug, Hash)]
pub(crate) struct Property {
    equations: Vec<Equation>,
    is_guard: Vec<bool>,
    strata: Vec<u8>,
    deepest: u32,
    /// The actions and patterns of the text that match no label.
    pub unmatched: Vec<String>,
}

/// What a variable depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Operand<S = State> {
    Constant(bool),
    Variable(S, EquationId),
}

impl Property {
    pub fn new(formula: &Formula, alphabet: &Alphabet) -> Result<Property, ReadError> {
        let mut actions = Actions::new(formula, alphabet);
        let equations = simplify::simplify(translate::translate(formula, &mut actions)?);
        let edges: Vec<Vec<u32>> = equations
            .iter()
            .map(|equation| {
                equation
                    .items
                    .iter()
                    .filter(|item| item.next >= ROOT)
                    .map(|item| item.next as u32)
                    .collect()
            })
            .collect();
        let count = equations.len() as u32;
        let (ranks, _) =
            rank(count, 0..count, |id| &edges[id as usize], |id| equations[id as usize].sign);
        let mut unmatched: Vec<_> =
            actions.mentions.into_iter().filter(|(_, (_, has_matched))| !has_matched).collect();
        unmatched.sort();
        Ok(Property {
            is_guard: equations
                .iter()
                .map(|equation| {
                    equation.items.iter().all(|item| item.next < ROOT && item.step.is_some())
                })
                .collect(),
            strata: ranks.iter().map(|&rank| rank.min(MAX_STRATA as u32 - 1) as u8).collect(),
            deepest: equations.iter().map(|equation| equation.depth).max().unwrap_or(0),
            unmatched: unmatched.into_iter().map(|(_, (text, _))| text).collect(),
            equations,
        })
    }

    pub fn operator(&self, equation: EquationId) -> Operator {
        self.equations[equation].operator
    }

    /// Whether some modality treats these two actions differently.
    pub fn tells_apart(&self, one: Action, other: Action) -> bool {
        let mut sets = self
            .equations
            .iter()
            .flat_map(|equation| &equation.items)
            .filter_map(|item| item.step.as_ref());
        sets.any(|set| set.contains(one) != set.contains(other))
    }

    /// Whether showing `value` never needs all successors of a state, and so may take just one path.
    pub fn is_shown_by_a_path(&self, value: bool) -> bool {
        let needs_all =
            self.equations.iter().filter(|equation| equation.operator.decisive_value() != value);
        needs_all
            .flat_map(|equation| &equation.items)
            .all(|item| item.step.is_none() || item.next < ROOT)
    }

    /// Whether the winner's choices alone can lead from the root to the constant `value`.
    pub fn may_end_in_a_constant(&self, value: bool) -> bool {
        let (mut pending, mut is_seen) = (vec![ROOT], vec![false; self.equations.len()]);
        while let Some(id) = pending.pop() {
            let equation = &self.equations[id];
            if equation.operator.decisive_value() == value
                && !std::mem::replace(&mut is_seen[id], true)
            {
                for Item { step, next } in &equation.items {
                    if *next == usize::from(value)
                        || (step.is_none() && *next >= ROOT && self.is_guard[*next])
                    {
                        return true;
                    }
                    pending.extend((*next >= ROOT).then_some(*next));
                }
            }
        }
        false
    }

    /// The equations from the root on, up to the last that has variables.
    pub fn layers(&self) -> usize {
        let items = self.equations.iter().flat_map(|equation| &equation.items);
        let named = items.filter(|item| item.step.is_some() || !self.is_guard[item.next]);
        named.map(|item| item.next).fold(ROOT, usize::max) + 1 - ROOT
    }

    #[inline(always)]
    fn operands<S: Copy>(
        &self,
        outgoing: &[Transition<S>],
        state: S,
        equation: EquationId,
        mut visit: impl FnMut(Option<Transition<S>>, Operand<S>),
    ) {
        let Equation { operator, items, .. } = &self.equations[equation];
        for Item { step, next } in items {
            match step {
                // Steps to a constant that decides nothing need not be looked at.
                Some(_) if *next == usize::from(!operator.decisive_value()) => {}
                Some(actions) => {
                    for &step in outgoing.iter().filter(|step| actions.contains(step.action)) {
                        visit(
                            Some(step),
                            if *next < ROOT {
                                Operand::Constant(*next == 1)
                            } else {
                                Operand::Variable(step.target, *next)
                            },
                        );
                    }
                }
                None if self.is_guard[*next] => {
                    let (guard, decisive) =
                        (&self.equations[*next], self.operator(*next).decisive_value());
                    let mut deciding = guard
                        .items
                        .iter()
                        .filter(|item| item.next == usize::from(decisive))
                        .filter_map(|item| item.step.as_ref());
                    let found = deciding.find_map(|actions| {
                        outgoing.iter().find(|step| actions.contains(step.action))
                    });
                    visit(found.copied(), Operand::Constant(found.is_some() == decisive));
                }
                None => visit(None, Operand::Variable(state, *next)),
            }
        }
    }
}

/// A formula's equations in every state of a model.
#[derive(Hash)]
pub(crate) struct Product<'a, P> {
    pub space: P,
    pub property: &'a Property,
}

impl<P: Space> Product<'_, P> {
    #[inline(always)]
    pub fn variable(&self, state: P::State, equation: EquationId) -> P::Variable {
        self.space.variable(state, equation - ROOT)
    }

    #[inline(always)]
    pub fn parts(&self, variable: P::Variable) -> (P::State, EquationId) {
        let (state, layer) = self.space.parts(variable);
        (state, ROOT + layer)
    }

    /// Passes on each operand of a variable, with the transition that it rests on.
    #[inline(always)]
    pub fn operands(
        &self,
        state: P::State,
        equation: EquationId,
        visit: impl FnMut(Option<Transition<P::State>>, Operand<P::State>),
    ) {
        self.space.with_steps(
            state,
            #[inline(always)]
            |outgoing| self.property.operands(outgoing, state, equation, visit),
        );
    }
}

impl<V: Variable, P: Space<Variable = V>> BooleanGraph for Product<'_, P> {
    type Variable = V;

    #[inline]
    fn successors(&self, variable: V, successors: &mut Successors<V>) -> Operator {
        let (state, equation) = self.parts(variable);
        let (operator, mut is_decided) = (self.property.operator(equation), false);
        self.operands(
            state,
            equation,
            #[inline(always)]
            |_, operand| match operand {
                Operand::Constant(value) => is_decided |= value == operator.decisive_value(),
                Operand::Variable(state, equation) => {
                    successors.push(self.variable(state, equation))
                }
            },
        );
        if is_decided {
            successors.clear();
            return operator.dual();
        }
        operator
    }

    #[inline(always)]
    fn sign(&self, variable: V) -> Sign {
        self.property.equations[self.parts(variable).1].sign
    }

    /// Depth 0 is `nu`, and each further depth changes the sign.
    fn priority(&self, variable: V) -> Option<u32> {
        Some(
            self.property.deepest.next_multiple_of(2)
                - self.property.equations[self.parts(variable).1].depth,
        )
    }

    #[inline(always)]
    fn stratum(&self, variable: V) -> u8 {
        self.property.strata[self.parts(variable).1]
    }

    fn dense_count(&self) -> Option<u32> {
        self.space.dense_count()
    }

    #[inline]
    fn prefetch(&self, variables: &[V]) {
        self.space.prefetch(variables);
    }
}
