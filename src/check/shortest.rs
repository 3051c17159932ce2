//! A path with the fewest steps, on which the winner makes every choice, to a constant.
//!
//! Invariant: the queue has variables at one distance from the root, and then some at the next.
//! An operand in the same state costs no step, so it goes to the front.

use std::collections::VecDeque;
use std::time::Instant;

use super::evidence::{Evidence, Path};
use crate::encode::modal::{Operand, Product, ROOT, Space};
use crate::graph::Variable;
use crate::hashed::HashedTable;
use crate::memory::PagedVec;
use crate::partition::{from_ordinal, ordinal};
use crate::solver::{Limit, Options};

/// Variables between two looks at the limits.
const PERIOD: usize = 1 << 12;

/// The variable that each one was first reached from.
enum Parents<V: Variable> {
    /// One more than its number, or 0.
    Dense(PagedVec<u32>),
    /// The same, with numbers in order of arrival.
    Hashed(HashedTable<V, u32>),
}

impl<V: Variable> Parents<V> {
    /// The number of `variable`, and its cell.
    #[inline(always)]
    fn find(&mut self, variable: V) -> (u32, &mut u32) {
        match self {
            Parents::Dense(cells) => (ordinal(variable), &mut cells[ordinal(variable) as usize]),
            Parents::Hashed(table) => table.find(variable),
        }
    }

    #[inline(always)]
    fn get(&self, number: u32) -> (V, u32) {
        match self {
            Parents::Dense(cells) => (from_ordinal(number), cells[number as usize]),
            Parents::Hashed(table) => {
                (table.entries[number as usize].variable, table.entries[number as usize].cell)
            }
        }
    }

    fn set(&mut self, number: u32, parent: u32) {
        *match self {
            Parents::Dense(cells) => &mut cells[number as usize],
            Parents::Hashed(table) => &mut table.entries[number as usize].cell,
        } = parent + 1;
    }

    fn check(&self, options: &Options, started: Instant) -> Result<(), Limit> {
        match self {
            _ if options.timeout.is_some_and(|timeout| started.elapsed() > timeout) => {
                Err(Limit::Time)
            }
            Parents::Hashed(table)
                if options.memory_limit.is_some_and(|limit| table.bytes() as u64 > limit)
                    || table.entries.len() > i32::MAX as usize =>
            {
                Err(Limit::Memory)
            }
            _ => Ok(()),
        }
    }
}

impl<P: Space> Product<'_, P> {
    pub(super) fn shortest_path(
        &self,
        initial: P::State,
        value: bool,
        options: &Options,
    ) -> Result<Option<Evidence<P::State>>, Limit> {
        if !self.property.may_end_in_a_constant(value) {
            return Ok(None);
        }
        let mut parents = self.space.dense_count().map_or_else(
            || Parents::Hashed(HashedTable::new()),
            |count| Parents::Dense(PagedVec::zeroed(count as usize)),
        );
        let (root, started) = (parents.find(self.variable(initial, ROOT)).0, Instant::now());
        // Each with its parent; `None` is the constant.
        let mut queue = VecDeque::from([(Some(root), root)]);
        for turn in 1.. {
            let (number, parent) = match queue.pop_front() {
                None => break,
                Some((None, last)) => {
                    return Ok(Some(self.path_to(last, &parents, initial, value)));
                }
                Some((Some(number), parent)) => (number, parent),
            };
            if turn % PERIOD == 0 {
                parents.check(options, started)?;
            }
            let (variable, 0) = parents.get(number) else { continue };
            parents.set(number, parent);
            let (state, equation) = self.parts(variable);
            if self.property.operator(equation).decisive_value() != value {
                continue;
            }
            self.operands(state, equation, |step, operand| {
                let next = match operand {
                    Operand::Constant(constant) if constant == value => None,
                    Operand::Constant(_) => return,
                    Operand::Variable(state, equation) => {
                        match parents.find(self.variable(state, equation)) {
                            (next, 0) => Some(next),
                            _ => return,
                        }
                    }
                };
                if step.is_some() {
                    queue.push_back((next, number))
                } else {
                    queue.push_front((next, number))
                }
            });
        }
        Ok(None)
    }

    fn path_to(
        &self,
        mut number: u32,
        parents: &Parents<P::Variable>,
        initial: P::State,
        value: bool,
    ) -> Evidence<P::State> {
        let (mut goal, mut transitions) = (Operand::Constant(value), Vec::new());
        loop {
            let (variable, cell) = parents.get(number);
            let ((state, equation), mut ways) = (self.parts(variable), Vec::new());
            self.operands(state, equation, |step, operand| {
                ways.extend((operand == goal).then_some(step))
            });
            transitions.extend(ways.into_iter().min().flatten().map(|step| (state, step)));
            if cell - 1 == number {
                break;
            }
            (goal, number) = (Operand::Variable(state, equation), cell - 1);
        }
        let steps = transitions.iter().rev().map(|&(_, step)| step).collect();
        Evidence::new(transitions, Some(Path { start: initial, steps, cycle_from: None }))
    }
}
