//! Signature refinement that signs only the states whose successors have moved (Jacobs and Wissmann).
//!
//! Invariant: bisimilar states are in one block. The *clean* states of a block have one signature.
//! A *dirty* state has a step, perhaps after inert ones, into a block that is newer than its own
//! block's last split; so it differs from the clean ones, unless there are none.
//!
//! A block that would cost far more to sign than the moves that soiled it is held until the cheap
//! work has run out or has cost as much. That keeps a state with a million successors from being
//! signed once for each of them.

mod deep;
mod partition;
mod predecessors;
mod signatures;
mod split;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Lts, State};
use crate::memory::{AHEAD, PagedVec};
use partition::Partition;
use predecessors::Predecessors;
use split::{Part, Splits};

/// Work is counted in states and transitions signed. Less than this is never held or shared out.
const LITTLE_WORK: usize = if cfg!(test) { 4 } else { 4096 };
/// A block is held if it costs this many times the moves of the last round.
const DISPROPORTION: usize = if cfg!(test) { 2 } else { 32 };
/// Rounds that have signed the whole system this many times over suggest a ladder.
const PASSES_BEFORE_DEEP: usize = if cfg!(test) { 1 } else { 16 };

/// The block of each state. For branching bisimilarity, every tau step must go to a lower state.
pub(super) fn refine(lts: &Lts, is_branching: bool) -> PagedVec<u32> {
    let states = lts.states() as usize;
    let mut refiner = Refiner {
        lts,
        is_branching,
        partition: Partition::new(PagedVec::zeroed(states)),
        is_dirty: PagedVec::zeroed(states),
        class_of: (0..if is_branching { states } else { 0 }).map(|_| AtomicU32::new(0)).collect(),
        predecessors: OnceLock::new(),
    };
    let mut round = Round::default();
    let mut splits: Vec<Splits> =
        (0..rayon::current_num_threads()).map(|_| Splits::default()).collect();
    refiner.soil_all(&mut round);
    while !round.dirty.is_empty() || !round.held.is_empty() {
        let work = round.plan(&refiner);
        round.split(
            &refiner,
            &mut splits[..if work < LITTLE_WORK { 1 } else { rayon::current_num_threads() }],
        );
        refiner.apply(&mut round, &mut splits);
        round.work_since_deep += work;
        if is_branching
            && round.work_since_deep > PASSES_BEFORE_DEEP * (states + lts.transitions.len())
            && !round.dirty.is_empty()
        {
            refiner.partition =
                Partition::new(deep::split_well_founded(&refiner, &round.active_blocks(&refiner)));
            round = Round::default();
            refiner.soil_all(&mut round);
        }
    }
    refiner.partition.block_of
}

struct Refiner<'a> {
    lts: &'a Lts,
    is_branching: bool,
    partition: Partition,
    is_dirty: PagedVec<bool>,
    /// The class of each state of a block that is being signed.
    class_of: Vec<AtomicU32>,
    predecessors: OnceLock<[Predecessors; 2]>,
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Tally {
    /// Its dirty states in this round, and then where the next of them goes in `grouped`.
    count: u32,
    work: u32,
    is_held: bool,
    was_costly: bool,
}

#[derive(Default)]
struct Round {
    dirty: Vec<State>,
    /// The transitions that were followed to find them.
    soiling: usize,
    held: Vec<State>,
    /// The work that the held blocks wait for.
    debt: usize,
    work_since_deep: usize,
    tallies: PagedVec<Tally>,
    touched: Vec<u32>,
    /// The dirty states by block, each block's ascending.
    grouped: Vec<State>,
    groups: Vec<Range<u32>>,
}

impl Refiner<'_> {
    fn predecessors(&self) -> &[Predecessors; 2] {
        self.predecessors.get_or_init(|| Predecessors::of(self.lts, self.is_branching))
    }

    fn soil_all(&mut self, round: &mut Round) {
        self.is_dirty.fill(true);
        round.release(&self.partition);
        round.dirty.clear();
        round.dirty.extend(0..self.lts.states());
    }

    /// Moves the states, and finds those that this makes dirty.
    fn apply(&mut self, round: &mut Round, splits: &mut [Splits]) {
        round.grouped.iter().for_each(|&state| self.is_dirty[state as usize] = false);
        let mut moved = std::mem::take(&mut round.grouped);
        moved.clear();
        for Splits { parts, states, .. } in splits {
            let mut rest = &states[..];
            for part in parts.drain(..) {
                let (Part::Moves(count) | Part::Stays(count)) = part;
                let states = rest.split_off(..count as usize).expect("each part has its states");
                match part {
                    Part::Stays(_) => self.partition.renew_roster(states),
                    Part::Moves(_) => {
                        self.partition.split_off(states);
                        moved.extend(states);
                    }
                }
            }
            states.clear();
        }
        self.partition.tidy();
        // Following the transitions of so many would find nearly every state anyway.
        if moved.len() > self.is_dirty.len() / 3 {
            self.soil_all(round);
        } else if !moved.is_empty() {
            self.soil_predecessors(&moved, round);
        }
        round.grouped = moved;
    }

    fn soil_predecessors(&mut self, moved: &[State], round: &mut Round) {
        self.predecessors();
        let Some([taus, others]) = self.predecessors.get() else {
            unreachable!("they have just been built")
        };
        let (block_of, is_dirty, dirty) =
            (&self.partition.block_of[..], &mut self.is_dirty[..], &mut round.dirty);
        // Whether a state is dirty already cannot be predicted, so this never asks.
        let mut soil = |dirty: &mut Vec<State>, source: State, applies: bool| {
            let was_dirty = is_dirty[source as usize];
            is_dirty[source as usize] = was_dirty | applies;
            dirty.push(source);
            dirty.truncate(dirty.len() - usize::from(was_dirty | !applies));
        };
        let is_inert =
            |source: State, target: State| block_of[source as usize] == block_of[target as usize];
        round.soiling = moved.len();
        for (position, &state) in moved.iter().enumerate() {
            if let Some(&[later, .., latest]) = moved[position..].get(AHEAD / 4..AHEAD / 2) {
                others.prefetch(later, latest);
            }
            round.soiling += others.of_state(state).len();
            others.of_state(state).iter().for_each(|&source| soil(dirty, source, true));
            if self.is_branching {
                round.soiling += taus.of_state(state).len();
                taus.of_state(state)
                    .iter()
                    .for_each(|&source| soil(dirty, source, !is_inert(source, state)));
            }
        }
        let mut closed = 0;
        while self.is_branching
            && let Some(&state) = dirty.get(closed)
        {
            taus.of_state(state)
                .iter()
                .for_each(|&source| soil(dirty, source, is_inert(source, state)));
            closed += 1;
        }
    }
}

impl Round {
    fn release(&mut self, partition: &Partition) {
        self.held.iter().for_each(|&state| {
            self.tallies[partition.block_of[state as usize] as usize].is_held = false
        });
        self.dirty.append(&mut self.held);
        (self.debt, self.soiling) = (0, usize::MAX / DISPROPORTION);
    }

    /// Groups the dirty states of the blocks that are split in this round, and returns their work.
    fn plan(&mut self, refiner: &Refiner<'_>) -> usize {
        let Partition { block_of, blocks, .. } = &refiner.partition;
        if !self.held.is_empty() && (self.dirty.is_empty() || self.debt == 0) {
            self.release(&refiner.partition);
        }
        if self.dirty.len() < block_of.len() / 32 {
            self.dirty.sort_unstable();
        } else if !self.dirty.is_sorted() {
            // The flags have the held states too.
            self.release(&refiner.partition);
            self.dirty.push(0);
            let count = refiner.is_dirty.iter().zip(0..).fold(0, |count, (&is_dirty, state)| {
                self.dirty[count] = state;
                count + usize::from(is_dirty)
            });
            self.dirty.truncate(count);
        }
        self.tallies.grow_to(blocks.len());
        for &state in &self.dirty {
            let tally = &mut self.tallies[block_of[state as usize] as usize];
            self.touched.extend((tally.count == 0).then_some(block_of[state as usize]));
            (tally.count, tally.work) = (
                tally.count + 1,
                tally.work.saturating_add(1 + refiner.lts.outgoing(state).len() as u32),
            );
        }
        let (mut end, mut work) = (0, 0);
        self.groups.clear();
        for &block in &self.touched {
            let (tally, is_alone) =
                (&mut self.tallies[block as usize], blocks[block as usize].size == 1);
            let cost = std::mem::take(&mut tally.work) as usize;
            tally.was_costly |= cost >= LITTLE_WORK;
            if !tally.is_held && !is_alone && cost >= LITTLE_WORK.max(DISPROPORTION * self.soiling)
            {
                (tally.is_held, self.debt) = (true, self.debt + cost);
            }
            if !tally.is_held {
                let start = end;
                end += std::mem::replace(&mut tally.count, start);
                self.groups.extend((!is_alone).then_some(start..end));
                work += if is_alone { 1 } else { cost };
            }
        }
        self.grouped.clear();
        self.grouped.resize(end as usize, 0);
        for state in self.dirty.drain(..) {
            match &mut self.tallies[block_of[state as usize] as usize] {
                Tally { is_held: true, .. } => self.held.push(state),
                Tally { count: next, .. } => {
                    self.grouped[std::mem::replace(next, *next + 1) as usize] = state
                }
            }
        }
        self.touched.drain(..).for_each(|block| self.tallies[block as usize].count = 0);
        self.debt = self.debt.saturating_sub(work);
        work
    }

    /// Each of `splits` takes the next few blocks whenever it is free, the large ones first.
    fn split(&mut self, refiner: &Refiner<'_>, splits: &mut [Splits]) {
        let states = |group: &Range<u32>| &self.grouped[group.start as usize..group.end as usize];
        if let [only] = splits {
            return self.groups.iter().for_each(|group| only.split(refiner, states(group)));
        }
        let (mut large, small): (Vec<_>, Vec<_>) =
            self.groups.iter().partition(|group| group.len() >= LITTLE_WORK);
        large.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let (tasks, next) =
            (large.chunks(1).chain(small.chunks(16)).collect::<Vec<_>>(), AtomicUsize::new(0));
        splits.par_iter_mut().with_max_len(1).for_each(|slot| {
            // Neighbours share cache lines, so each works on its own thread's stack.
            let mut splits = std::mem::take(slot);
            while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
                task.iter().for_each(|group| splits.split(refiner, states(group)));
            }
            *slot = splits;
        });
    }

    /// The large ones among the blocks that have been costly since the last deep pass.
    fn active_blocks(&self, refiner: &Refiner<'_>) -> Vec<bool> {
        let was_costly =
            |block: usize| self.tallies.get(block).is_some_and(|tally| tally.was_costly);
        let sizes = || {
            refiner
                .partition
                .blocks
                .iter()
                .enumerate()
                .map(|(block, entry)| if was_costly(block) { entry.size } else { 0 })
        };
        let largest = sizes().max().unwrap_or(0);
        sizes().map(|size| size > (largest / 64).max(1)).collect()
    }
}
