//! Splits ladders in one pass, where rounds would split one rung at a time and sign all the rest.
//!
//! Take some blocks as *active*. A state with no endless path through active blocks is well-founded,
//! and so is every state that is bisimilar to it. Such states can be signed bottom-up with the new
//! classes of all their active successors, not only of the inert ones.

use super::Refiner;
use super::signatures::{Signatures, entry, inert_entry};
use crate::lts::{Action, State, TAU, Transition};
use crate::memory::PagedVec;

/// Marks the entry that has a state's own block, and those that have a class in place of a block.
const OWN_BLOCK: Action = Action::MAX - 1;
const BY_CLASS: Action = 1 << 30;

/// A finer block for each state, numbered from 0 without gaps.
pub(super) fn split_well_founded(refiner: &Refiner<'_>, is_active_block: &[bool]) -> PagedVec<u32> {
    let (lts, block_of) = (refiner.lts, &refiner.partition.block_of);
    let is_active = |state: State| is_active_block[block_of[state as usize] as usize];
    let (mut pending, mut classes) =
        (PagedVec::<u32>::new(), PagedVec::<u32>::zeroed(block_of.len()));
    pending.extend((0..lts.states()).map(|state| {
        lts.outgoing(state).iter().filter(|step| is_active(step.target)).count() as u32
    }));
    let mut ready: Vec<State> = (0..lts.states())
        .filter(|&state| is_active(state) && pending[state as usize] == 0)
        .collect();
    let mut signatures = Signatures::default();
    signatures.reset(0);
    while let Some(state) = ready.pop() {
        let block = block_of[state as usize];
        signatures.in_hand.push(entry(OWN_BLOCK, block));
        signatures.in_hand.extend(lts.outgoing(state).iter().map(
            |&Transition { action, target }| match block_of[target as usize] {
                same if (action, same) == (TAU, block) => inert_entry(classes[target as usize]),
                _ if is_active(target) => entry(BY_CLASS | action, classes[target as usize]),
                other => entry(action, other),
            },
        ));
        classes[state as usize] = signatures.classify();
        for &source in refiner.predecessors().iter().flat_map(|predecessors| predecessors.of(state))
        {
            pending[source as usize] -= 1;
            ready.extend((pending[source as usize] == 0 && is_active(source)).then_some(source));
        }
    }
    let (mut numbers, mut count) =
        (vec![None; is_active_block.len() + signatures.class_count()], 0);
    for (class, &block) in classes.iter_mut().zip(block_of.iter()) {
        let key =
            if *class == 0 { block as usize } else { is_active_block.len() + *class as usize };
        *class = *numbers[key].get_or_insert_with(|| (count, count += 1).0);
    }
    classes
}
