//! The part of a model that shows a formula's value, and the path or lasso that it is, if it is one.
//!
//! Invariant: the part has every transition that the winner's strategy takes, and every one by
//! which the loser can go on. Leaving out others only takes choices from the loser, so the formula
//! has the same value on the part.

use foldhash::HashMap;

use super::nearby::Nearby;
use crate::encode::modal::{EquationId, Operand, Product, ROOT, Space};
use crate::graph::Variable;
use crate::lts::{Action, Lts, State, Transition};
use crate::solver::{Error, Options, Scope};
use crate::{BooleanGraph, Solver};

const NEARBY_VARIABLES: [usize; 2] = if cfg!(test) { [3, 8] } else { [1 << 10, 1 << 14] };

type Position<S> = (S, EquationId);
type Witnesses<S> = HashMap<Position<S>, Option<Position<S>>>;
type Moves<S> = Vec<(Option<Transition<S>>, Operand<S>)>;

pub(crate) struct Evidence<S = State> {
    /// Sorted, each with its source.
    pub transitions: Vec<(S, Transition<S>)>,
    pub path: Option<Path<S>>,
}

pub(crate) struct Path<S = State> {
    pub start: S,
    pub steps: Vec<Transition<S>>,
    /// From where the steps repeat for ever.
    pub cycle_from: Option<usize>,
}

impl<P: Space> Product<'_, P> {
    /// `None` if the evidence is likely to be much of the model, unless it `is_needed` anyway.
    pub(super) fn evidence(
        &self,
        initial: P::State,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<Evidence<P::State>>, Error> {
        if let Some(shortest) = self.shortest_path(initial, value, &options)? {
            return Ok(Some(shortest));
        }
        if !is_needed && !self.property.is_shown_by_a_path(value) {
            return Ok(None);
        }
        let witnesses = self.witnesses(initial, value, options)?;
        let moves = |position: Position<P::State>| {
            let chosen = witnesses[&position]
                .map_or(Operand::Constant(value), |(state, equation)| {
                    Operand::Variable(state, equation)
                });
            let (mut moves, chooses) =
                (Moves::new(), self.property.operator(position.1).decisive_value() == value);
            self.operands(position.0, position.1, |step, operand| {
                moves.extend(
                    (!chooses || (operand == chosen && moves.is_empty()))
                        .then_some((step, operand)),
                );
            });
            moves
        };
        let steps = |&position: &Position<P::State>| {
            moves(position).into_iter().filter_map(move |(step, _)| Some((position.0, step?)))
        };
        Ok(Some(Evidence::new(
            witnesses.keys().flat_map(steps).collect(),
            single_path(initial, moves, witnesses.len()),
        )))
    }

    /// The positions of a proof, each with the one that it rests on. A proof near the start is
    /// tried first, which is quick to find and short to read.
    fn witnesses(
        &self,
        initial: P::State,
        value: bool,
        options: Options,
    ) -> Result<Witnesses<P::State>, Error> {
        let (root, options) = (self.variable(initial, ROOT), Options { nodes: 1, ..options });
        let prove = |graph: &dyn BooleanGraph<Variable = P::Variable>| {
            let mut witnesses = HashMap::default();
            let solver = Solver::with_options(graph, options.clone());
            let solution = solver.prove(root, Scope::Root, |fact| {
                let witness = fact.witness.map(|witness| self.parts(witness));
                witnesses.insert(self.parts(fact.variable), witness);
            })?;
            Ok::<_, Error>((solution.value == value).then_some(witnesses))
        };
        for nearby in
            NEARBY_VARIABLES.iter().map_while(|&count| Nearby::new(self, root, count, value))
        {
            if let Some(witnesses) = prove(&nearby)? {
                return Ok(witnesses);
            }
        }
        Ok(prove(self)?.expect("the value is the root's"))
    }
}

/// Follows all positions of a proof together, for as long as they take the same transition.
fn single_path<S: Variable>(
    start: S,
    moves: impl Fn(Position<S>) -> Moves<S>,
    proof_size: usize,
) -> Option<Path<S>> {
    let (mut path, mut seen, mut equations) =
        (Path { start, steps: Vec::new(), cycle_from: None }, HashMap::default(), vec![ROOT]);
    while path.steps.len() <= 2 * proof_size {
        path.cycle_from = seen.insert((path.end(), equations.clone()), path.steps.len());
        let (mut taken, mut later, mut done) = (None, Vec::new(), 0);
        while let (None, Some(&equation)) = (path.cycle_from, equations.get(done)) {
            done += 1;
            for (step, operand) in moves((path.end(), equation)) {
                if step.is_some_and(|step| *taken.get_or_insert(step) != step) {
                    return None;
                }
                if let Operand::Variable(_, next) = operand {
                    let list = if step.is_some() { &mut later } else { &mut equations };
                    list.extend((!list.contains(&next)).then_some(next));
                }
            }
        }
        let Some(step) = taken else { return Some(path.with_shortest_stem()) };
        later.sort_unstable();
        equations = later;
        path.steps.push(step);
    }
    None
}

impl<S: Variable> Path<S> {
    /// The state after this many steps.
    pub fn after(&self, steps: usize) -> S {
        self.steps[..steps].last().map_or(self.start, |step| step.target)
    }

    pub fn end(&self) -> S {
        self.after(self.steps.len())
    }

    pub fn actions(&self) -> Vec<Action> {
        self.steps.iter().map(|step| step.action).collect()
    }

    pub(super) fn map<T>(self, rename: impl Fn(S) -> T) -> Path<T> {
        let step = |Transition { action, target }| Transition { action, target: rename(target) };
        let steps = self.steps.into_iter().map(step).collect();
        Path { start: rename(self.start), steps, cycle_from: self.cycle_from }
    }

    /// The formula may enter its cycle later than the model does.
    fn with_shortest_stem(mut self) -> Self {
        while let Some(before) = self.cycle_from.and_then(|from| from.checked_sub(1))
            && let last = self.steps.len() - 1
            && (self.after(before), self.steps[before]) == (self.after(last), self.steps[last])
        {
            self.steps.pop();
            self.cycle_from = Some(before);
        }
        self
    }
}

impl<S: Variable + Ord> Evidence<S> {
    pub(super) fn new(mut transitions: Vec<(S, Transition<S>)>, path: Option<Path<S>>) -> Self {
        transitions.sort_unstable();
        transitions.dedup();
        Evidence { transitions, path }
    }

    /// The transitions with their states numbered breadth-first, and the state that each number is.
    pub(super) fn numbered(&self, initial: S) -> (Lts, Vec<S>) {
        let by_source = self.transitions.chunk_by(|(one, _), (next, _)| one == next);
        let steps: HashMap<S, _> = by_source.map(|own| (own[0].0, own)).collect();
        let (mut lts, states) = Lts::explore(initial, |state, add| {
            let own = steps.get(&state).copied().unwrap_or_default();
            own.iter().for_each(|(_, step)| add(step.action, step.target));
        });
        for state in lts.bounds.windows(2) {
            lts.transitions[state[0] as usize..state[1] as usize].sort_unstable();
        }
        (lts, states)
    }
}
