//! The part of a model that shows a formula's value, and the path or lasso that it is, if it is one.
//!
//! Invariant: the part has every transition that the winner's strategy takes, and every one by
//! which the loser can go on. Leaving out others only takes choices from the loser, so the formula
//! has the same value on the part.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Question;
use crate::encode::modal::{EquationId, Operand, ROOT};
use crate::lts::{Action, State, Transition};
use crate::memory::PagedVec;
use crate::solver::{Error, Options, Scope};
use crate::{BooleanGraph, Solver};

type Position = (State, EquationId);
type Moves = Vec<(Option<Transition>, Operand)>;

pub(crate) struct Evidence {
    /// Sorted, each with its source.
    pub transitions: Vec<(State, Transition)>,
    pub path: Option<Path>,
}

pub(crate) struct Path {
    pub actions: Vec<Action>,
    /// From where the actions repeat for ever.
    pub cycle_from: Option<usize>,
    pub end: State,
}

impl Question<'_> {
    /// `None` if the evidence is likely to be much of the model, unless it `is_needed` anyway.
    pub fn evidence(
        &self,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<Evidence>, Error> {
        if let Some(shortest) = self.shortest_path(value) {
            return Ok(Some(shortest));
        }
        if !is_needed && !self.property.is_shown_by_a_path(value) {
            return Ok(None);
        }
        let (product, mut witnesses) = (self.wide_product(), HashMap::default());
        let root = product.variable(self.initial, ROOT);
        Solver::with_options(&product, Options { nodes: 1, ..options }).prove(
            root,
            Scope::Root,
            |fact| {
                witnesses.insert(
                    product.parts(fact.variable),
                    fact.witness.map(|witness| product.parts(witness)),
                );
            },
        )?;
        let moves = |position: Position| {
            let chosen = witnesses[&position]
                .map_or(Operand::Constant(value), |(state, equation)| {
                    Operand::Variable(state, equation)
                });
            let (mut moves, chooses) =
                (Moves::new(), self.property.operator(position.1).decisive_value() == value);
            self.property.operands(self.lts, position.0, position.1, |step, operand| {
                moves.extend(
                    (!chooses || (operand == chosen && moves.is_empty()))
                        .then_some((step, operand)),
                );
            });
            moves
        };
        let steps = |&position: &Position| {
            moves(position).into_iter().filter_map(move |(step, _)| Some((position.0, step?)))
        };
        Ok(Some(Evidence::new(
            witnesses.keys().flat_map(steps).collect(),
            self.single_path(moves, witnesses.len()),
        )))
    }

    /// A path with the fewest steps, on which the winner makes every choice, to a constant.
    fn shortest_path(&self, value: bool) -> Option<Evidence> {
        let product = self.wide_product();
        // One more than the variable that each was first reached from.
        let (mut array, mut map) = (
            PagedVec::<u32>::zeroed(product.dense_count().unwrap_or(0) as usize),
            HashMap::<u64, u64>::default(),
        );
        let root = product.variable(self.initial, ROOT);
        let (mut queue, mut last) = (VecDeque::from([(root, root)]), None);
        while let (None, Some((variable, parent))) = (last, queue.pop_front()) {
            let is_new = match array.get_mut(variable as usize) {
                Some(slot) => *slot == 0 && std::mem::replace(slot, parent as u32 + 1) == 0,
                None => !map.contains_key(&variable) && map.insert(variable, parent + 1).is_none(),
            };
            match variable.checked_sub(1 << 63) {
                Some(_) => last = Some(parent),
                None if is_new
                    && self.property.operator(product.parts(variable).1).decisive_value()
                        == value =>
                {
                    let (state, equation) = product.parts(variable);
                    self.property.operands(self.lts, state, equation, |step, operand| {
                        let next = match operand {
                            Operand::Constant(constant) if constant == value => u64::MAX,
                            Operand::Variable(state, equation) => product.variable(state, equation),
                            Operand::Constant(_) => return,
                        };
                        if array.get(next as usize).is_none_or(|&slot| slot == 0) {
                            if step.is_some() {
                                queue.push_back((next, variable))
                            } else {
                                queue.push_front((next, variable))
                            }
                        }
                    });
                }
                None => {}
            }
        }
        let (mut variable, mut goal, mut transitions) =
            (last?, Operand::Constant(value), Vec::new());
        loop {
            let ((state, equation), mut ways) = (product.parts(variable), Vec::new());
            self.property.operands(self.lts, state, equation, |step, operand| {
                ways.extend((operand == goal).then_some(step))
            });
            transitions.extend(ways.into_iter().min().flatten().map(|step| (state, step)));
            if variable == root {
                break;
            }
            (goal, variable) = (
                Operand::Variable(state, equation),
                array.get(variable as usize).map_or_else(|| map[&variable], |&slot| slot.into())
                    - 1,
            );
        }
        let end = transitions.first().map_or(self.initial, |(_, step)| step.target);
        let path = Path {
            actions: transitions.iter().rev().map(|(_, step)| step.action).collect(),
            cycle_from: None,
            end,
        };
        Some(Evidence::new(transitions, Some(path)))
    }

    /// Follows all positions of a proof together, for as long as they take the same transition.
    fn single_path(&self, moves: impl Fn(Position) -> Moves, proof_size: usize) -> Option<Path> {
        let (mut path, mut seen) =
            (Path { actions: Vec::new(), cycle_from: None, end: self.initial }, HashMap::default());
        let (mut equations, mut sources) = (vec![ROOT], Vec::new());
        while path.actions.len() <= 2 * proof_size {
            path.cycle_from = seen.insert((path.end, equations.clone()), path.actions.len());
            let (mut taken, mut later, mut done) = (None, Vec::new(), 0);
            while let (None, Some(&equation)) = (path.cycle_from, equations.get(done)) {
                done += 1;
                for (step, operand) in moves((path.end, equation)) {
                    if step.is_some_and(|step| *taken.get_or_insert(step) != step) {
                        return None;
                    }
                    if let Operand::Variable(_, next) = operand {
                        let list = if step.is_some() { &mut later } else { &mut equations };
                        list.extend((!list.contains(&next)).then_some(next));
                    }
                }
            }
            let Some(step) = taken else { return Some(path.with_shortest_stem(&sources)) };
            sources.push(path.end);
            later.sort_unstable();
            (equations, path.end) = (later, step.target);
            path.actions.push(step.action);
        }
        None
    }
}

impl Path {
    /// The formula may enter its cycle later than the model does. `sources` has the state before each action.
    fn with_shortest_stem(mut self, sources: &[State]) -> Path {
        while let Some(before) = self.cycle_from.and_then(|from| from.checked_sub(1))
            && let last = self.actions.len() - 1
            && (sources[before], self.actions[before]) == (sources[last], self.actions[last])
        {
            self.actions.pop();
            (self.cycle_from, self.end) = (Some(before), sources[before]);
        }
        self
    }
}

impl Evidence {
    fn new(mut transitions: Vec<(State, Transition)>, path: Option<Path>) -> Evidence {
        transitions.sort_unstable();
        transitions.dedup();
        Evidence { transitions, path }
    }
}
