//! Model checking: one variable for each state and each equation of a formula.
//!
//! Invariant: an equation's priority is greater than those of the fixpoints inside it, and its
//! stratum is not below that of any equation it names. A *guard*, whose steps all lead to constants,
//! is evaluated on the spot and has no variable of its own.

mod actions;
mod simplify;
mod translate;

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use actions::{ActionSet, Actions};

use crate::format::ReadError;
use crate::format::mcf::Formula;
use crate::graph::{BooleanGraph, MAX_STRATA, Operator, Sign, Variable};
use crate::lts::{Action, Alphabet, Lts, State, Transition};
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
pub(crate) enum Operand {
    Constant(bool),
    Variable(State, EquationId),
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

    /// Passes on each operand of a variable, with the transition that it rests on.
    #[inline(always)]
    pub fn operands(
        &self,
        lts: &Lts,
        state: State,
        equation: EquationId,
        mut visit: impl FnMut(Option<Transition>, Operand),
    ) {
        let (Equation { operator, items, .. }, outgoing) =
            (&self.equations[equation], lts.outgoing(state));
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

/// A variable is an equation above the bits of a state, in 32 bits where they fit.
pub(crate) struct Product<'a, V> {
    lts: &'a Lts,
    property: &'a Property,
    state_bits: u32,
    width: PhantomData<V>,
}

impl<'a, V: Variable + Into<u64> + TryFrom<u64>> Product<'a, V> {
    /// `None` if `V` is too narrow.
    pub fn new(lts: &'a Lts, property: &'a Property) -> Option<Self> {
        let product = Product {
            lts,
            property,
            state_bits: lts.states().next_power_of_two().ilog2(),
            width: PhantomData,
        };
        V::try_from(product.count()).ok().map(|_| product)
    }

    fn count(&self) -> u64 {
        (((self.property.equations.len() - 1 - ROOT) as u64) << self.state_bits)
            + u64::from(self.lts.states())
    }

    #[inline(always)]
    pub fn variable(&self, state: State, equation: EquationId) -> V {
        V::try_from(((equation - ROOT) as u64) << self.state_bits | u64::from(state))
            .ok()
            .expect("all variables fit")
    }

    #[inline(always)]
    pub fn parts(&self, variable: V) -> (State, EquationId) {
        (
            (variable.into() & ((1 << self.state_bits) - 1)) as State,
            ROOT + (variable.into() >> self.state_bits) as usize,
        )
    }
}

impl<V: Variable + Into<u64> + TryFrom<u64>> BooleanGraph for Product<'_, V> {
    type Variable = V;

    #[inline]
    fn successors(&self, variable: V, successors: &mut Successors<V>) -> Operator {
        let (state, equation) = self.parts(variable);
        let (operator, mut is_decided) = (self.property.operator(equation), false);
        self.property.operands(
            self.lts,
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

    /// Arrays pay only if a fair share of them may be used.
    fn dense_count(&self) -> Option<u32> {
        u32::try_from(self.count()).ok().filter(|_| self.property.equations.len() <= 32)
    }

    #[inline]
    fn prefetch(&self, variables: &[V]) {
        self.lts.prefetch(variables.iter().map(|&variable| self.parts(variable).0));
    }
}

impl<V> Hash for Product<'_, V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.lts, self.property).hash(hasher);
    }
}
