//! Compares two networks: a local search on their products, and generation where that does not end.
//!
//! The two take turns with growing budgets, so a near difference is found whatever the size of the
//! products, and products that are equivalent cost little more than their minimisation.

use std::cell::RefCell;

use foldhash::HashMap;

use super::counterexample::{Counterexample, Ground, route};
use super::{Comparison, LEAST_BUDGET, Method, Refutation, Strategy, search_steps, search_traces};
use crate::api::Engine;
use crate::budget::Budget;
use crate::encode::{Family, Matching, Relation};
use crate::lts::network::{
    Contracted, Generated, LARGEST_CLOSURE, Move, Numbered, Reduced, TooLarge, Wide, generator,
    with_width,
};
use crate::lts::{Lts, State, Transition};
use crate::solver::{Error, Options};

/// The transitions that are generated for each step of the search.
const TRANSITIONS_PER_STEP: u64 = 16;
const GROWTH: usize = 4;
/// Products of more bits than this may be far too large to store, so the first search is longer.
const LIKELY_STORED_BITS: u32 = 32;
/// An explanation cannot turn to minimisation, so it gets more room.
pub(super) const LARGEST_EXPLAINED_CLOSURE: usize = 100 * LARGEST_CLOSURE;

#[derive(Clone, Copy)]
pub(crate) struct Networks<'a> {
    pub sides: [&'a Reduced<'a>; 2],
    pub relation: Relation,
    pub is_preorder: bool,
}

pub(crate) enum Decision {
    Local(bool),
    /// The products had to be stored.
    Stored(Products),
}

/// Two products as one system.
pub(crate) struct Products {
    lts: Lts,
    initials: [State; 2],
    vectors: [Box<dyn Fn(State) -> Wide + Send + Sync>; 2],
}

enum Outcome {
    Verdict(bool),
    BudgetSpent,
    ClosureTooLarge,
}

impl<'a> Networks<'a> {
    fn family(&self) -> Family {
        self.relation.family(self.is_preorder)
    }

    fn contracted<const N: usize>(
        &self,
        largest_closure: usize,
        budget: Budget,
    ) -> Contracted<'a, N> {
        Contracted::new(self.sides, self.relation.bisimilarity(), largest_closure, budget)
    }

    fn bits(&self) -> u32 {
        self.sides[0].bits().max(self.sides[1].bits())
    }

    pub fn decide<E: Engine>(&self, strategy: Strategy, engine: &E) -> Result<Decision, E::Error> {
        let (mut generators, mut searches) =
            (self.sides.map(generator), strategy != Strategy::Minimize);
        let first_budget =
            if self.bits() > LIKELY_STORED_BITS { 20 * LEAST_BUDGET } else { LEAST_BUDGET };
        let mut steps = (strategy == Strategy::Auto).then_some(first_budget);
        loop {
            match searches.then(|| self.search(steps, engine)).transpose()? {
                Some(Outcome::Verdict(value)) => return Ok(Decision::Local(value)),
                Some(Outcome::ClosureTooLarge) => {
                    engine.note(&format!("internal steps lead from one state to more than {LARGEST_CLOSURE}, so the networks are generated and minimised"));
                    searches = false;
                }
                Some(Outcome::BudgetSpent) | None => {}
            }
            engine.stage("generating");
            let most = steps
                .filter(|_| searches)
                .map_or(u64::MAX, |steps| steps as u64 * TRANSITIONS_PER_STEP);
            match generators.each_mut().map(|generator| generator.run(most, &|_| {})) {
                [Ok(true), Ok(true)] => {
                    return Ok(Decision::Stored(Products::new(
                        generators.map(|generator| generator.finish()),
                    )));
                }
                [Ok(_), Ok(_)] => steps = steps.map(|steps| GROWTH * steps),
                _ if searches => (steps, generators) = (None, self.sides.map(generator)),
                _ => return Err(Error::from(TooLarge).into()),
            }
        }
    }

    fn search<E: Engine>(&self, steps: Option<usize>, engine: &E) -> Result<Outcome, E::Error> {
        let budget = || steps.map(Budget::of).unwrap_or_default();
        let (value, has_overflowed) = match self.family() {
            Family::Steps { matching, is_bisimulation } => {
                with_width!(self.bits() + 1, N in [1, 2, 4] => {
                    let model = self.contracted::<N>(LARGEST_CLOSURE, budget());
                    let roots = model.initials().map(|initial| model.representative(initial));
                    (search_steps(&model, roots, (matching, is_bisimulation, self.is_preorder), budget(), engine)?, model.has_overflowed())
                })
            }
            Family::Traces(observation) => {
                let model = Numbered::new(self.contracted(LARGEST_CLOSURE, budget()));
                let roots = model.initials().map(|initial| model.class(initial));
                (
                    search_traces(
                        &model,
                        roots,
                        (observation, self.is_preorder),
                        budget(),
                        engine,
                    )?,
                    model.contracted.has_overflowed(),
                )
            }
        };
        Ok(match value {
            Some(false) => Outcome::Verdict(false),
            // One process may have cut the search short while another saw nothing amiss.
            _ if engine.anywhere(has_overflowed)? => Outcome::ClosureTooLarge,
            Some(true) => Outcome::Verdict(true),
            None => Outcome::BudgetSpent,
        })
    }

    /// After a local verdict `false`, finds out why, breadth-first on one node within the limits of `options`.
    pub fn refute(self, options: Options) -> Result<(Refutation, Runs<'a>), Error> {
        let model = Numbered::new(self.contracted(LARGEST_EXPLAINED_CLOSURE, Budget::default()));
        let roots = model.initials().map(|initial| model.class(initial));
        let refutation = Refutation::find(&model, roots, self.family(), self.is_preorder, options)?;
        Ok((refutation, Runs::new(self.sides, Product::Numbered(Box::new(model)))))
    }
}

impl Products {
    fn new([mut left, right]: [Generated; 2]) -> Products {
        let initials = [0, left.lts.states()];
        left.lts.append(&right.lts);
        Products { lts: left.lts, initials, vectors: [left.vectors, right.vectors] }
    }

    pub fn decide<'a, E: Engine>(
        &'a self,
        networks: Networks<'a>,
        engine: &E,
    ) -> Result<(bool, Method, Comparison<'a>), E::Error> {
        engine.stage("contracting");
        let mut comparison =
            Comparison::new(&self.lts, self.initials, networks.relation, networks.is_preorder);
        let (value, method) = comparison.decide(Strategy::Minimize, engine)?;
        Ok((value, method, comparison))
    }

    pub fn runs<'a>(&'a self, networks: Networks<'a>, comparison: Comparison<'a>) -> Runs<'a> {
        Runs::new(networks.sides, Product::Stored(self, Box::new(comparison)))
    }
}

/// The reduced networks' products, which a refutation is about.
enum Product<'a> {
    Numbered(Box<Numbered<'a>>),
    Stored(&'a Products, Box<Comparison<'a>>),
}

/// Follows a refutation in the user's own networks.
pub(crate) struct Runs<'a> {
    sides: [&'a Reduced<'a>; 2],
    product: Product<'a>,
    /// Each spot's side, and its state in the product and in the user's network.
    spots: RefCell<(Vec<Spot>, HashMap<Spot, State>)>,
}

type Spot = (usize, State, Wide);

impl<'a> Runs<'a> {
    fn new(sides: [&'a Reduced<'a>; 2], product: Product<'a>) -> Self {
        Runs { sides, product, spots: RefCell::default() }
    }

    fn start(&self, side: usize) -> Spot {
        let initials = match &self.product {
            Product::Numbered(model) => model.initials(),
            Product::Stored(products, _) => products.initials,
        };
        (side, initials[side], self.sides[side].original.initial())
    }

    fn number(&self, spot: Spot) -> State {
        let (spots, numbers) = &mut *self.spots.borrow_mut();
        *numbers.entry(spot).or_insert_with(|| {
            spots.push(spot);
            spots.len() as State - 1
        })
    }

    fn advance(
        &self,
        (side, from, state): Spot,
        step: Transition,
        matching: Matching,
        moves: &mut Vec<Move>,
    ) -> Spot {
        let (path, vector): (_, &dyn Fn(State) -> Wide) = match &self.product {
            Product::Numbered(model) => (
                route(
                    from,
                    step,
                    matching,
                    |state, visit| model.plain_steps(state, visit),
                    |state| model.class(state),
                ),
                &|state| model.vector(state),
            ),
            Product::Stored(products, comparison) => {
                (comparison.route(from, step, matching), &|state| {
                    products.vectors[side](state - products.initials[side])
                })
            }
        };
        let run: Vec<Transition<Wide>> = path
            .iter()
            .map(|step| Transition { action: step.action, target: vector(step.target) })
            .collect();
        (
            side,
            path.last().map_or(from, |step| step.target),
            self.sides[side].realise(state, &run, moves),
        )
    }

    /// What one side really does on the first path, with the step that only it can take.
    pub fn moves(&self, example: &Counterexample, side: usize) -> Vec<Move> {
        let (mut moves, last) = (Vec::new(), example.winner.1.filter(|_| example.winner.0 == side));
        let steps = example.steps[side].iter().copied().chain(last);
        steps.fold(self.start(side), |spot, step| {
            self.advance(spot, step, example.matching, &mut moves)
        });
        moves
    }
}

impl Ground for Runs<'_> {
    fn initials(&self) -> [State; 2] {
        [0, 1].map(|side| self.number(self.start(side)))
    }

    fn follow(&self, from: State, step: Transition, matching: Matching) -> State {
        let spot = self.spots.borrow().0[from as usize];
        self.number(self.advance(spot, step, matching, &mut Vec::new()))
    }

    fn name(&self, state: State) -> String {
        let (side, _, vector) = self.spots.borrow().0[state as usize];
        self.sides[side].original.state_name(vector)
    }
}
