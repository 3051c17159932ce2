//! Finds the states that a round's moves make dirty: those with a step to a moved state that is not
//! inert, and those with an inert step to a dirty one.
//!
//! Reading all transitions finds them on all threads and in no more memory. Following predecessors
//! is quicker where few have moved, but they must first be built.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::Refiner;
use super::round::Round;
use crate::lts::{State, TAU, Transition};
use crate::memory::BURST;

const WORD: usize = usize::BITS as usize;
/// The words of flags that one thread fills at a time.
const SCANNED_WORDS: usize = if cfg!(test) { 1 } else { 128 };
/// The states that a scan skips at a time, on its way to a step's source.
const STRIDE: usize = if cfg!(test) { 2 } else { 16 };
/// If one in this many states has moved, nearly all are dirty.
const MOVES_FOR_ALL: usize = if cfg!(test) { 2 } else { 3 };
/// If one in this many has, a scan is as quick as the predecessors.
const MOVES_FOR_SCAN: usize = if cfg!(test) { 3 } else { 24 };
/// Building the predecessors costs about this many scans.
pub(super) const SCANS_BEFORE_PREDECESSORS: u32 = if cfg!(test) { 1 } else { 16 };

impl Refiner<'_> {
    /// The states of the blocks from `first_new` on have just moved.
    pub(super) fn soil(&mut self, first_new: usize, round: &mut Round) {
        let moved: usize = self.partition.newcomers(first_new).map(<[_]>::len).sum();
        let states = round.is_dirty.len();
        if moved > states / MOVES_FOR_ALL {
            round.unlist(&self.partition).insert_range(..);
        } else if moved > states / MOVES_FOR_SCAN {
            self.scan(first_new, round.unlist(&self.partition));
        } else if moved > 0 && self.spare_scans > 0 {
            self.spare_scans -= 1;
            self.scan(first_new, round.unlist(&self.partition));
        } else if moved > 0 {
            self.follow_predecessors(first_new, round);
        }
    }

    #[inline(always)]
    fn are_together(&self, one: State, other: State) -> bool {
        self.partition.block_of[one as usize] == self.partition.block_of[other as usize]
    }

    fn scan(&self, first_new: usize, is_dirty: &mut FixedBitSet) {
        let (lts, block_of) = (self.lts, &self.partition.block_of[..]);
        let slices = is_dirty.as_mut_slice().par_chunks_mut(SCANNED_WORDS).enumerate();
        slices.for_each(|(number, words)| {
            let first = number * SCANNED_WORDS * WORD;
            let bounds = &lts.bounds[first..lts.bounds.len().min(first + words.len() * WORD + 1)];
            let steps = &lts.transitions[bounds[0] as usize..bounds[bounds.len() - 1] as usize];
            let mut source = 0;
            // One loop over the steps of many states has far fewer ends to mispredict.
            for (&Transition { action, target }, position) in steps.iter().zip(bounds[0]..) {
                if block_of[target as usize] as usize >= first_new {
                    while bounds.get(source + STRIDE).is_some_and(|&bound| bound <= position) {
                        source += STRIDE;
                    }
                    while bounds[source + 1] <= position {
                        source += 1;
                    }
                    let is_inert = self.is_branching
                        && action == TAU
                        && self.are_together((first + source) as State, target);
                    words[source / WORD] |= usize::from(!is_inert) << (source % WORD);
                }
            }
        });
        // Tau steps go down, so one pass upwards finds all that reach a dirty state by inert ones.
        for state in (0..lts.states()).take_while(|_| self.is_branching) {
            let inherits = |step: &Transition| {
                is_dirty[step.target as usize] && self.are_together(state, step.target)
            };
            if !is_dirty[state as usize] && lts.taus(state).iter().any(inherits) {
                is_dirty.insert(state as usize);
            }
        }
    }

    fn follow_predecessors(&self, first_new: usize, round: &mut Round) {
        let ([taus, others], Round { is_dirty, listed, soiling, .. }) =
            (self.predecessors(), round);
        // Whether a state is dirty already cannot be predicted, so this never asks.
        let mut soil = |listed: &mut Vec<State>, source: State, applies: bool| {
            let was_dirty = is_dirty[source as usize];
            is_dirty.set(source as usize, was_dirty | applies);
            listed.push(source);
            listed.truncate(listed.len() - usize::from(was_dirty | !applies));
        };
        *soiling = 0;
        for moved in self.partition.newcomers(first_new).flat_map(|block| block.chunks(BURST)) {
            others.prefetch(moved.iter().copied());
            for &state in moved {
                *soiling += 1 + others.of(state).len();
                others.of(state).iter().for_each(|&source| soil(listed, source, true));
                if self.is_branching {
                    *soiling += taus.of(state).len();
                    for &source in taus.of(state) {
                        soil(listed, source, !self.are_together(source, state));
                    }
                }
            }
        }
        let mut closed = 0;
        while self.is_branching
            && let Some(&state) = listed.get(closed)
        {
            for &source in taus.of(state) {
                soil(listed, source, self.are_together(source, state));
            }
            closed += 1;
        }
    }
}
