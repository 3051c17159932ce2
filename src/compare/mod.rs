//! Compares two transition systems: a local search, minimisation, or first one and then the other.
//!
//! Both systems are one [`Lts`] with two initial states, so they are minimised together, and a
//! state of the quotient may belong to both.

mod counterexample;
mod formula;
mod refutation;
#[cfg(test)]
mod tests;

pub(crate) use counterexample::{Counterexample, Extent, Origin};
pub(crate) use formula::Formula;
pub(crate) use refutation::Refutation;

use crate::api::Engine;
use crate::encode::{Budget, Family, Pairs, Relation, Traces};
use crate::lts::{Lts, Reduction, State, minimize};
use crate::memory::PagedVec;
use crate::solver::{Error, Options};

/// The local search of [`Strategy::Auto`] may take this many steps, and one for every few transitions.
const LEAST_BUDGET: usize = if cfg!(test) { 10 } else { 50_000 };
const TRANSITIONS_PER_STEP: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Strategy {
    /// Search locally for a while, and then minimise
    Auto,
    /// Explore pairs of states from the start, as far as needed
    Local,
    /// Minimise both systems, and finish on the quotient
    Minimize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    LocalSearch,
    Minimisation,
    SearchOnQuotient,
}

pub(crate) struct Comparison<'a> {
    original: &'a Lts,
    initials: [State; 2],
    relation: Relation,
    is_preorder: bool,
    /// What the equations are over, if that is not the original.
    reduction: Option<Reduction>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        original: &'a Lts,
        initials: [State; 2],
        relation: Relation,
        is_preorder: bool,
    ) -> Self {
        Comparison {
            original,
            initials,
            relation,
            is_preorder,
            reduction: relation.bisimilarity().prepare(original),
        }
    }

    fn lts(&self) -> &Lts {
        self.reduction.as_ref().map_or(self.original, |reduction| &reduction.lts)
    }

    #[inline]
    fn class(&self, state: State) -> State {
        self.reduction.as_ref().map_or(state, |reduction| reduction.classes[state as usize])
    }

    fn family(&self) -> Family {
        self.relation.family(self.is_preorder)
    }

    fn roots(&self) -> [State; 2] {
        self.initials.map(|initial| self.class(initial))
    }

    pub fn decide<E: Engine>(
        &mut self,
        strategy: Strategy,
        engine: &E,
    ) -> Result<(bool, Method), E::Error> {
        let budget = match strategy {
            Strategy::Auto => {
                Some(Budget::of(LEAST_BUDGET + self.lts().transitions.len() / TRANSITIONS_PER_STEP))
            }
            Strategy::Local => Some(Budget::default()),
            Strategy::Minimize => None,
        };
        if let Some(value) = budget.map(|budget| self.search(budget, engine)).transpose()?.flatten()
        {
            return Ok((value, Method::LocalSearch));
        }
        engine.stage("minimising");
        let Reduction { lts, classes } = minimize(self.lts(), self.relation.bisimilarity());
        let mut composed = PagedVec::new();
        composed
            .extend((0..self.original.states()).map(|state| classes[self.class(state) as usize]));
        self.reduction = Some(Reduction { lts, classes: composed });
        let [left, right] = self.roots();
        let is_exact = !self.is_preorder
            && matches!(
                self.relation,
                Relation::Strong | Relation::Branching | Relation::DpBranching
            );
        if left == right || is_exact {
            return Ok((left == right, Method::Minimisation));
        }
        Ok((
            self.search(Budget::default(), engine)?.expect("the budget has no end"),
            Method::SearchOnQuotient,
        ))
    }

    /// `None` if the budget ran out first.
    fn search<E: Engine>(&self, budget: Budget, engine: &E) -> Result<Option<bool>, E::Error> {
        let [left, right] = self.roots();
        let (value, budget) = match self.family() {
            Family::Steps { matching, is_bisimulation } => {
                let mut pairs = Pairs::new(self.lts(), matching, is_bisimulation);
                pairs.budget = budget;
                (engine.value(&pairs, Pairs::root(left, right, self.is_preorder))?, pairs.budget)
            }
            Family::Traces(observation) => {
                let mut traces =
                    Traces::new(self.lts(), observation, [left, right], self.is_preorder);
                traces.budget = budget;
                (engine.value(&traces, Traces::ROOT)?, traces.budget)
            }
        };
        Ok((!value || !budget.is_spent()).then_some(value))
    }

    /// After the verdict `false`, finds out why, breadth-first on one node within the limits of `options`.
    pub fn refute(&self, options: Options) -> Result<Refutation, Error> {
        Refutation::find(self, Options { nodes: 1, ..options })
    }
}
