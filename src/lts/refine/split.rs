//! Splits one block by the signatures of its dirty states. Blocks can be split at the same time.
//!
//! Invariant: a part that moves to a new block has at most four fifths of the old one, so a state
//! moves a logarithmic number of times.

use std::sync::atomic::Ordering::Relaxed;

use super::Refiner;
use super::signatures::{Signatures, UNSIGNED, entry, inert_entry};
use crate::lts::{State, TAU, Transition};
use crate::memory::prefetch;

/// Clean states stay unless a class is this many times larger, because moving them means finding them.
const CLEAN_PRIVILEGE: u32 = 4;
const AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Part {
    /// This many states move to a new block.
    Moves(u32),
    /// This many states are all that is left of their block.
    Stays(u32),
}

/// What one thread has found in a round.
#[derive(Default)]
pub(super) struct Splits {
    pub parts: Vec<Part>,
    /// The states of each part in turn.
    pub states: Vec<State>,
    signatures: Signatures,
    classes: Vec<u32>,
    sizes: Vec<u32>,
}

impl Splits {
    /// `dirty` is ascending, so the targets of tau steps are signed before their sources.
    pub fn split(&mut self, refiner: &Refiner<'_>, dirty: &[State]) {
        let block = refiner.partition.block_of[dirty[0] as usize];
        let clean = refiner.partition.blocks[block as usize].size - dirty.len() as u32;
        if let [only] = *dirty {
            self.parts.push(Part::Moves(1));
            return self.states.push(only);
        }
        self.sign(refiner, block, dirty);
        self.sizes.clear();
        self.sizes.resize(self.signatures.class_count(), 0);
        self.classes.iter().for_each(|&class| self.sizes[class as usize] += 1);
        let (largest, &size) =
            self.sizes.iter().enumerate().max_by_key(|&(_, size)| size).expect("there are classes");
        let staying =
            if clean.saturating_mul(CLEAN_PRIVILEGE) >= size { UNSIGNED as usize } else { largest };
        if staying != UNSIGNED as usize && clean > 0 {
            self.parts.push(Part::Moves(clean));
            self.states.extend(
                refiner.partition.members(block).filter(|&state| !refiner.is_dirty[state as usize]),
            );
        }
        if size as usize == dirty.len() && clean == 0 {
            return;
        }
        // From here on `sizes` has the position of each class's next state.
        let mut end = self.states.len() as u32;
        for class in (1..self.sizes.len())
            .filter(|&class| class != staying)
            .chain((staying != UNSIGNED as usize).then_some(staying))
        {
            let size = std::mem::replace(&mut self.sizes[class], end);
            self.parts.push(if class == staying { Part::Stays(size) } else { Part::Moves(size) });
            end += size;
        }
        self.states.resize(end as usize, 0);
        for (&state, &class) in dirty.iter().zip(&self.classes) {
            self.states[self.sizes[class as usize] as usize] = state;
            self.sizes[class as usize] += 1;
        }
    }

    fn sign(&mut self, refiner: &Refiner<'_>, block: u32, dirty: &[State]) {
        let (lts, block_of) = (refiner.lts, &refiner.partition.block_of[..]);
        self.signatures.reset(dirty.len());
        self.classes.clear();
        for (position, &state) in dirty.iter().enumerate() {
            if let Some(&[later, .., latest]) = dirty[position..].get(AHEAD..2 * AHEAD) {
                prefetch(lts.bounds.as_ptr().wrapping_add(latest as usize));
                prefetch(lts.outgoing(later).as_ptr());
                let next = lts.outgoing(dirty[position + AHEAD / 2]).first();
                prefetch(
                    block_of.as_ptr().wrapping_add(next.map_or(0, |step| step.target as usize)),
                );
            }
            let steps = lts.outgoing(state).iter().map(|&Transition { action, target }| {
                (entry(action, block_of[target as usize]), target)
            });
            if refiner.is_branching {
                self.signatures.entries.extend(steps.map(|(plain, target)| {
                    match plain == entry(TAU, block) {
                        true => inert_entry(refiner.class_of[target as usize].load(Relaxed)),
                        false => plain,
                    }
                }));
            } else {
                self.signatures.entries.extend(steps.map(|(plain, _)| plain));
            }
            let class = self.signatures.classify();
            self.classes.push(class);
            if refiner.is_branching {
                refiner.class_of[state as usize].store(class, Relaxed);
            }
        }
        if refiner.is_branching {
            dirty
                .iter()
                .for_each(|&state| refiner.class_of[state as usize].store(UNSIGNED, Relaxed));
        }
    }
}
