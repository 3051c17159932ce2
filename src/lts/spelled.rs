//! A transition system as a file has it, before its labels are given a meaning.

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Action, Lts, Spellings, State, Transition};
use crate::memory::PagedVec;

const SORTED_TOGETHER: usize = if cfg!(test) { 2 } else { 1 << 13 };

/// What the file calls each state. A file with large gaps in its numbers is packed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering(pub Option<Vec<u32>>);

impl Numbering {
    pub fn original(&self, state: State) -> u32 {
        self.0.as_ref().map_or(state, |numbers| numbers[state as usize])
    }
}

#[derive(Debug)]
pub(crate) struct Spelled {
    /// Its actions are numbers of `spellings`, and each state's transitions are in file order.
    pub lts: Lts,
    pub spellings: Spellings,
    pub initial: State,
    /// With the states that no transition mentions.
    pub declared_states: u64,
    pub numbering: Numbering,
}

impl Spelled {
    /// All that `initial` reaches, breadth-first. `steps` passes each label and successor to its second argument.
    pub fn explore<S: Copy + Eq + Hash>(
        initial: S,
        mut steps: impl FnMut(S, &mut dyn FnMut(&[u8], S)),
    ) -> Spelled {
        let mut spellings = Spellings::default();
        let (lts, _) = Lts::explore(initial, |state, add| {
            steps(state, &mut |spelling, successor| add(spellings.intern(spelling), successor))
        });
        Spelled {
            declared_states: lts.states().into(),
            lts,
            spellings,
            initial: 0,
            numbering: Numbering::default(),
        }
    }
}

impl Lts {
    /// All that `initial` reaches, numbered breadth-first, and the state that each number is. The
    /// transitions are in the order that `steps` passes them on.
    pub fn explore<S: Copy + Eq + Hash>(
        initial: S,
        mut steps: impl FnMut(S, &mut dyn FnMut(Action, S)),
    ) -> (Lts, Vec<S>) {
        let mut lts = Lts::new();
        let (mut states, mut numbers) = (vec![initial], HashMap::from_iter([(initial, 0)]));
        while let Some(&state) = states.get(lts.states() as usize) {
            steps(state, &mut |action, successor| {
                let target = *numbers.entry(successor).or_insert_with(|| {
                    states.push(successor);
                    states.len() as State - 1
                });
                lts.transitions.push(Transition { action, target });
            });
            lts.bounds.push(lts.transitions.len() as u32);
        }
        (lts, states)
    }

    /// Replaces each action by its entry in `actions`, and sorts.
    pub fn relabel(mut self, actions: &[Action]) -> Lts {
        let (mut rest, mut slices) = (&mut self.transitions[..], Vec::new());
        for first in (0..self.bounds.len() - 1).step_by(SORTED_TOGETHER) {
            let bounds = &self.bounds[first..self.bounds.len().min(first + SORTED_TOGETHER + 1)];
            let length = (bounds[bounds.len() - 1] - bounds[0]) as usize;
            slices.push((
                bounds,
                rest.split_off_mut(..length).expect("the bounds divide the transitions"),
            ));
        }
        slices.into_par_iter().for_each(|(bounds, transitions)| {
            transitions.iter_mut().for_each(|step| step.action = actions[step.action as usize]);
            for state in bounds.windows(2).filter(|state| state[1] - state[0] > 1) {
                transitions[(state[0] - bounds[0]) as usize..(state[1] - bounds[0]) as usize]
                    .sort_unstable_by_key(|step| step.key());
            }
        });
        self
    }

    /// Groups `transitions` by source. Each of `runs` is a source and the first of its transitions.
    pub fn from_runs(states: u32, runs: &[[u32; 2]], mut transitions: PagedVec<Transition>) -> Lts {
        let ends =
            || runs.iter().skip(1).map(|&[_, first]| first).chain([transitions.len() as u32]);
        let mut bounds = PagedVec::<u32>::zeroed(states as usize + 1);
        runs.iter()
            .zip(ends())
            .for_each(|(&[source, first], end)| bounds[source as usize + 1] += end - first);
        (1..bounds.len()).for_each(|state| bounds[state] += bounds[state - 1]);
        if !runs.is_sorted_by_key(|&[source, _]| source) {
            let (mut next, mut grouped) = (bounds.clone(), PagedVec::zeroed(transitions.len()));
            for (&[source, first], end) in runs.iter().zip(ends()) {
                let start = next[source as usize] as usize;
                next[source as usize] += end - first;
                grouped[start..next[source as usize] as usize]
                    .copy_from_slice(&transitions[first as usize..end as usize]);
            }
            transitions = grouped;
        }
        transitions.trim();
        Lts { bounds, transitions }
    }
}
