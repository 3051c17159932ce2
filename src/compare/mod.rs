//! Compares two transition systems: a local search, minimisation, or first one and then the other.
//!
//! Both systems are one [`Lts`] with two initial states, so they are minimised together, and a
//! state of the quotient may belong to both.

mod counterexample;
mod formula;
mod networks;
mod refutation;
#[cfg(test)]
mod tests;

pub(crate) use counterexample::{Counterexample, Extent, Ground, SIDES};
pub(crate) use formula::Formula;
pub(crate) use networks::{Decision, Networks, Runs};
pub(crate) use refutation::Refutation;

use crate::api::Engine;
use crate::budget::Budget;
use crate::encode::{Family, Matching, Observation, Pairs, Relation, Traces};
use crate::lts::{Lts, Model, Reduction, State, Transition, minimize};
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
        let (lts, roots) = (self.lts(), self.roots());
        match self.family() {
            Family::Steps { matching, is_bisimulation } => search_steps(
                lts,
                roots,
                (matching, is_bisimulation, self.is_preorder),
                budget,
                engine,
            ),
            Family::Traces(observation) => {
                search_traces(lts, roots, (observation, self.is_preorder), budget, engine)
            }
        }
    }

    /// After the verdict `false`, finds out why, breadth-first on one node within the limits of `options`.
    pub fn refute(&self, options: Options) -> Result<Refutation, Error> {
        Refutation::find(self.lts(), self.roots(), self.family(), self.is_preorder, options)
    }

    fn route(&self, from: State, step: Transition, matching: Matching) -> Vec<Transition> {
        let steps = |state, visit: &mut dyn FnMut(Transition)| {
            self.original.outgoing(state).iter().copied().for_each(visit)
        };
        counterexample::route(from, step, matching, steps, |state| self.class(state))
    }

    /// The systems as they were given. `state_number` says what their files call a state.
    pub fn ground(&self, state_number: impl Fn(State) -> u32) -> impl Ground {
        Files(self, state_number)
    }
}

struct Files<'a, N>(&'a Comparison<'a>, N);

impl<N: Fn(State) -> u32> Ground for Files<'_, N> {
    fn initials(&self) -> [State; 2] {
        self.0.initials
    }

    fn follow(&self, from: State, step: Transition, matching: Matching) -> State {
        self.0.route(from, step, matching).last().map_or(from, |step| step.target)
    }

    fn name(&self, state: State) -> String {
        self.1(state).to_string()
    }
}

/// `None` if the budget ran out, or the model gave up, before a difference was found.
fn search_steps<M: Model, E: Engine>(
    model: &M,
    [left, right]: [M::State; 2],
    (matching, is_bisimulation, is_preorder): (Matching, bool, bool),
    budget: Budget,
    engine: &E,
) -> Result<Option<bool>, E::Error> {
    let mut pairs = Pairs::new(model, matching, is_bisimulation);
    pairs.budget = budget;
    let value = engine.value(&pairs, pairs.root(left, right, is_preorder))?;
    Ok((!value || !(pairs.budget.is_spent() || model.has_given_up())).then_some(value))
}

/// As [`search_steps`].
fn search_traces<M: Model<State = State>, E: Engine>(
    model: &M,
    roots: [State; 2],
    (observation, is_preorder): (Observation, bool),
    budget: Budget,
    engine: &E,
) -> Result<Option<bool>, E::Error> {
    let mut traces = Traces::new(model, observation, roots, is_preorder);
    traces.budget = budget;
    let value = engine.value(&traces, Traces::<M>::ROOT)?;
    Ok((!value || !(traces.budget.is_spent() || model.has_given_up())).then_some(value))
}
