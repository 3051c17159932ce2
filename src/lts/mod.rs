//! Labelled transition systems: storage, labels, tau cycles and minimisation.

mod alphabet;
mod census;
mod contract;
mod label;
mod minimize;
mod model;
pub(crate) mod network;
mod refine;
mod route;
mod spelled;
#[cfg(test)]
mod tests;

pub(crate) use alphabet::{Alphabet, Reading};
pub(crate) use census::Census;
pub(crate) use contract::contract;
pub(crate) use label::{Spellings, gate, is_multi_action, parts, printable, unquoted};
pub(crate) use minimize::{Bisimilarity, Reduction, minimize, reachable_part};
pub(crate) use model::{Model, Steps};
pub(crate) use route::shortest_route;
pub(crate) use spelled::{Numbering, Spelled};

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::memory::{PagedVec, prefetch_rows};

pub(crate) type State = u32;
/// A label's meaning, as an [`Alphabet`] numbers it.
pub(crate) type Action = u32;

/// The internal action. It sorts first.
pub(crate) const TAU: Action = 0;
/// The label of the self-loop that stands for a contracted tau cycle, where divergence matters.
pub(crate) const DIVERGENCE: Action = 1;

/// For one file. Two files together still fit in 32 bits.
pub(crate) const MAX_STATES: u64 = (1 << 31) - 1;
pub(crate) const MAX_TRANSITIONS: u64 = (1 << 31) - 1;
/// Two files' labels, or a position among one state's transitions, fit in the 28 bits that a variable has for them.
pub(crate) const MAX_LABELS: usize = (1 << 27) - 2;
pub(crate) const MAX_DEGREE: usize = 1 << 28;

const BUILT_TOGETHER: u32 = if cfg!(test) { 2 } else { 1 << 13 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable)]
pub(crate) struct Transition<S = State> {
    pub action: Action,
    pub target: S,
}

impl Transition {
    /// Sorts as the transition does.
    #[inline(always)]
    fn key(self) -> u64 {
        u64::from(self.action) << 32 | u64::from(self.target)
    }
}

/// Invariant, except inside [`Spelled`]: each state's transitions are sorted. They may repeat.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Lts {
    /// The transitions of `s` are `transitions[bounds[s]..bounds[s + 1]]`.
    pub bounds: PagedVec<u32>,
    pub transitions: PagedVec<Transition>,
}

impl Lts {
    pub fn new() -> Lts {
        Lts { bounds: PagedVec::zeroed(1), transitions: PagedVec::new() }
    }

    /// Builds on all threads. `outgoing` appends a state's transitions, in any order and with repeats.
    pub fn build(states: u32, outgoing: impl Fn(State, &mut Vec<Transition>) + Sync) -> Lts {
        let mut lts = Lts::new();
        let mut parts = vec![(Vec::<u32>::new(), Vec::new()); 4 * rayon::current_num_threads()];
        for wave in (0..states).step_by(parts.len() * BUILT_TOGETHER as usize) {
            parts.par_iter_mut().enumerate().for_each(|(number, part)| {
                let (mut ends, mut transitions) = std::mem::take(part);
                for state in (wave.saturating_add(number as u32 * BUILT_TOGETHER)..states)
                    .take(BUILT_TOGETHER as usize)
                {
                    let start = transitions.len();
                    outgoing(state, &mut transitions);
                    let kept = sort_and_dedup(&mut transitions[start..], Transition::key);
                    transitions.truncate(start + kept);
                    ends.push(transitions.len() as u32);
                }
                *part = (ends, transitions);
            });
            for (ends, transitions) in &mut parts {
                let before = lts.transitions.len() as u32;
                lts.bounds.extend(ends.drain(..).map(|end| before + end));
                lts.transitions.extend(transitions.drain(..));
            }
        }
        lts
    }

    #[inline(always)]
    pub fn states(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    #[inline(always)]
    pub fn outgoing(&self, state: State) -> &[Transition] {
        &self.transitions
            [self.bounds[state as usize] as usize..self.bounds[state as usize + 1] as usize]
    }

    #[inline(always)]
    pub fn degree(&self, state: State) -> u32 {
        self.bounds[state as usize + 1] - self.bounds[state as usize]
    }

    #[inline(always)]
    pub fn steps(&self, state: State, action: Action) -> &[Transition] {
        self.outgoing(state).by(action)
    }

    #[inline(always)]
    pub fn taus(&self, state: State) -> &[Transition] {
        self.outgoing(state).taus()
    }

    #[inline(always)]
    pub fn is_stable(&self, state: State) -> bool {
        self.outgoing(state).are_stable()
    }

    pub fn has_tau(&self) -> bool {
        (0..self.states()).any(|state| !self.is_stable(state))
    }

    /// Adds the states of `other` after these.
    pub fn append(&mut self, other: &Lts) {
        let (states, transitions) = (self.states(), self.transitions.len() as u32);
        self.bounds.extend(other.bounds[1..].iter().map(|bound| bound + transitions));
        self.transitions.extend(
            other
                .transitions
                .iter()
                .map(|step| Transition { target: step.target + states, ..*step }),
        );
    }

    /// Starts loading the transitions of a burst of states.
    #[inline(always)]
    pub fn prefetch(&self, states: impl Iterator<Item = State> + Clone) {
        prefetch_rows(&self.bounds, &self.transitions, states);
    }
}

/// The length of the prefix in which `holds`. Most slices are too short to repay a binary search.
#[inline(always)]
pub(crate) fn count_while<T>(values: &[T], holds: impl Fn(&T) -> bool) -> usize {
    if values.len() <= 16 {
        values.iter().take_while(|value| holds(value)).count()
    } else {
        values.partition_point(holds)
    }
}

/// Returns how many distinct values there are; they come first.
#[inline(always)]
fn sort_and_dedup<T: Copy>(values: &mut [T], key: impl Fn(T) -> u64) -> usize {
    if values.len() < 2 {
        return values.len();
    }
    values.sort_unstable_by_key(|&value| key(value));
    let mut kept = 1;
    for position in 1..values.len() {
        values[kept] = values[position];
        kept += usize::from(key(values[kept]) != key(values[kept - 1]));
    }
    kept
}
