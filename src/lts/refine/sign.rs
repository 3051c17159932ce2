//! Sorts the dirty states of each block into classes. Blocks can be signed at the same time.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::round::{Group, Round};
use super::signatures::{Signatures, UNSIGNED, entry, inert_entry};
use super::{LITTLE_WORK, Refiner};
use crate::lts::{State, TAU, Transition};
use crate::memory::prefetch;

const STATES_AHEAD: usize = 8;
/// Each thread gets about this many tasks, so that none waits long for the last.
const TASKS_PER_THREAD: usize = 16;

/// Consecutive groups, with their states and the room for their classes.
struct Task<'a> {
    groups: &'a mut [Group],
    states: &'a [State],
    classes: &'a mut [u32],
}

impl<'a> Task<'a> {
    /// Takes groups off the front until they have `least` states.
    fn split_off(&mut self, least: usize) -> Option<Task<'a>> {
        let mut len = 0;
        let is_wanted = |group: &&Group| {
            let has_room = len == 0 || (len < least && (group.len as usize) < least);
            len += if has_room { group.len as usize } else { 0 };
            has_room
        };
        let count = self.groups.iter().take_while(is_wanted).count();
        Some(Task {
            groups: self.groups.split_off_mut(..count).filter(|_| count > 0)?,
            states: self.states.split_off(..len)?,
            classes: self.classes.split_off_mut(..len)?,
        })
    }
}

impl Refiner<'_> {
    /// `signatures` is only lent, so that a small round allocates nothing.
    pub(super) fn sign_round(&self, round: &mut Round, work: usize, signatures: &mut Signatures) {
        let Round { groups, grouped, classes, .. } = round;
        classes.grow_to(grouped.len());
        let (mut whole, threads) =
            (Task { groups, states: grouped, classes }, rayon::current_num_threads());
        if work < LITTLE_WORK || threads == 1 {
            return self.sign_task(whole, usize::MAX, signatures);
        }
        let fair_share = grouped.len().div_ceil(threads).max(LITTLE_WORK);
        let least = fair_share / TASKS_PER_THREAD;
        let mut tasks = Vec::from_iter(std::iter::from_fn(|| whole.split_off(least)));
        tasks.sort_by_key(|task| std::cmp::Reverse(task.states.len()));
        tasks.into_iter().par_bridge().for_each_init(Signatures::default, |signatures, task| {
            self.sign_task(task, fair_share, signatures)
        });
    }

    /// A block with more than `fair_share` dirty states is shared among threads, where it can be.
    fn sign_task(&self, mut task: Task<'_>, fair_share: usize, signatures: &mut Signatures) {
        for group in task.groups {
            let len = group.len as usize;
            let states = task.states.split_off(..len).expect("each group has its states");
            let classes = task.classes.split_off_mut(..len).expect("each state has a class");
            if let [only] = classes {
                (*only, group.class_count) = (UNSIGNED + 1, 2);
                continue;
            }
            self.sign_shared(states, classes, fair_share, signatures);
            group.class_count = signatures.class_count() as u32;
        }
    }

    /// Inductive signatures name the classes of earlier states, so only plain ones can be shared.
    fn sign_shared(
        &self,
        dirty: &[State],
        classes: &mut [u32],
        fair_share: usize,
        signatures: &mut Signatures,
    ) {
        if self.is_branching || dirty.len() <= fair_share {
            return self.sign(dirty, classes, signatures);
        }
        let (half, mut others) = (dirty.len() / 2, Signatures::default());
        let (front, back) = classes.split_at_mut(half);
        rayon::join(
            || self.sign_shared(&dirty[..half], front, fair_share, signatures),
            || self.sign_shared(&dirty[half..], back, fair_share, &mut others),
        );
        let renamed = signatures.absorb(&others);
        back.iter_mut().for_each(|class| *class = renamed[*class as usize]);
    }

    /// `dirty` is ascending, so the targets of tau steps are signed before their sources.
    fn sign(&self, dirty: &[State], classes: &mut [u32], signatures: &mut Signatures) {
        let (lts, block_of) = (self.lts, &self.partition.block_of[..]);
        let inert = entry(TAU, block_of[dirty[0] as usize]);
        signatures.reset(dirty.len());
        for (position, (&state, class)) in dirty.iter().zip(classes).enumerate() {
            if let Some(&[later, .., latest]) =
                dirty[position..].get(STATES_AHEAD..2 * STATES_AHEAD)
            {
                prefetch(lts.bounds.as_ptr().wrapping_add(latest as usize));
                prefetch(lts.outgoing(later).as_ptr());
                let next = lts.outgoing(dirty[position + STATES_AHEAD / 2]).first();
                prefetch(
                    block_of.as_ptr().wrapping_add(next.map_or(0, |step| step.target as usize)),
                );
            }
            let plain = |step: &Transition| entry(step.action, block_of[step.target as usize]);
            let steps = lts.outgoing(state).iter();
            if self.is_branching {
                signatures.in_hand.extend(steps.map(|step| match plain(step) == inert {
                    true => inert_entry(self.class_of[step.target as usize].load(Relaxed)),
                    false => plain(step),
                }));
            } else {
                signatures.in_hand.extend(steps.map(plain));
            }
            *class = signatures.classify();
            if self.is_branching {
                self.class_of[state as usize].store(*class, Relaxed);
            }
        }
        if self.is_branching {
            dirty.iter().for_each(|&state| self.class_of[state as usize].store(UNSIGNED, Relaxed));
        }
    }
}
