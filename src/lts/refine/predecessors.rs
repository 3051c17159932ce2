//! Transitions by target.

use rayon::prelude::*;

use crate::lts::{Lts, State};
use crate::memory::{PagedVec, prefetch};

/// The sources of some of a system's transitions.
pub(super) struct Predecessors {
    bounds: PagedVec<u32>,
    sources: PagedVec<State>,
}

impl Predecessors {
    /// Of the tau steps, if they are special, and of the others. Each is built on its own thread.
    pub fn of(lts: &Lts, is_branching: bool) -> [Predecessors; 2] {
        let build = |wants_taus: bool| {
            let steps = |state| {
                let (taus, others) = lts.outgoing(state).split_at(if is_branching {
                    lts.taus(state).len()
                } else {
                    0
                });
                if wants_taus { taus } else { others }
            };
            let states = if wants_taus && !is_branching { 0 } else { lts.states() };
            let mut bounds = PagedVec::<u32>::zeroed(states as usize + 2);
            (0..states).flat_map(steps).for_each(|step| bounds[step.target as usize + 2] += 1);
            (2..bounds.len()).for_each(|state| bounds[state] += bounds[state - 1]);
            let mut sources = PagedVec::zeroed(bounds[bounds.len() - 1] as usize);
            for state in 0..states {
                for step in steps(state) {
                    sources[bounds[step.target as usize + 1] as usize] = state;
                    bounds[step.target as usize + 1] += 1;
                }
            }
            Predecessors { bounds, sources }
        };
        let both: Vec<_> = [true, false].into_par_iter().map(build).collect();
        both.try_into().ok().expect("two were built")
    }

    /// Starts loading the sources of one state, and where those of a later one are.
    #[inline(always)]
    pub fn prefetch(&self, state: State, later: State) {
        prefetch(&self.bounds[later as usize]);
        prefetch(self.of_state(state).as_ptr());
    }

    #[inline(always)]
    pub fn of_state(&self, state: State) -> &[State] {
        &self.sources
            [self.bounds[state as usize] as usize..self.bounds[state as usize + 1] as usize]
    }
}
