//! Finds again, in an original system, the steps that one step of its quotient stands for.
//!
//! Invariant: positions are queued by their distance, so the first goal is a nearest one.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{State, Transition};

/// A state, and whether the step that matters has been taken.
type Position = (State, bool);

/// The fewest steps from `start` to a state that `is_goal`, once the step that matters is taken.
/// `steps` passes on each step that may follow, and whether that one is taken after it.
pub(crate) fn shortest_route(
    start: Position,
    is_goal: impl Fn(State) -> bool,
    steps: impl Fn(Position, &mut dyn FnMut(Transition, bool)),
) -> Vec<Transition> {
    let (mut queue, mut parents) = (VecDeque::from([start]), HashMap::from_iter([(start, None)]));
    while let Some(mut position @ (state, has_acted)) = queue.pop_front() {
        if has_acted && is_goal(state) {
            let mut route = Vec::new();
            while let Some((parent, step)) = parents[&position] {
                route.push(step);
                position = parent;
            }
            route.reverse();
            return route;
        }
        steps(position, &mut |step, has_acted| {
            parents.entry((step.target, has_acted)).or_insert_with(|| {
                queue.push_back((step.target, has_acted));
                Some((position, step))
            });
        });
    }
    unreachable!("a state can do what its class can")
}
