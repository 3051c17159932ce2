//! Which blocks are signed in a round.
//!
//! A block that would cost far more to sign than the moves that soiled it is held until the cheap
//! work has run out or has cost as much. That keeps a state with a million successors from being
//! signed once for each of them.
//!
//! Invariant: the flags are set for just the dirty states. While they are `listed`, those are the
//! states of that list and of `held`.

use fixedbitset::FixedBitSet;

use super::partition::Partition;
use super::{LITTLE_WORK, Refiner};
use crate::lts::State;
use crate::memory::PagedVec;

/// A block is held if it costs this many times the moves of the last round.
const DISPROPORTION: usize = if cfg!(test) { 2 } else { 32 };
/// Reading the flags is cheaper than sorting a list that has one in this many states.
const LIST_DENSITY: usize = if cfg!(test) { 2 } else { 256 };

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Tally {
    /// Its dirty states in this round, and then where the next of them goes in `grouped`.
    count: u32,
    work: u32,
    is_held: bool,
    was_costly: bool,
}

/// The dirty states of one block.
pub(super) struct Group {
    pub len: u32,
    /// With the class of the clean states.
    pub class_count: u32,
}

#[derive(Default)]
pub(super) struct Round {
    pub is_dirty: FixedBitSet,
    pub listed: Vec<State>,
    is_listed: bool,
    /// The transitions that were followed to find the dirty states.
    pub soiling: usize,
    held: Vec<State>,
    /// The work that the held blocks wait for.
    debt: usize,
    tallies: PagedVec<Tally>,
    touched: Vec<u32>,
    pub groups: Vec<Group>,
    /// The states of each group in turn, ascending.
    pub grouped: PagedVec<State>,
    /// The class of each of them.
    pub classes: PagedVec<u32>,
}

impl Round {
    /// All states are dirty.
    pub fn first(partition: &Partition) -> Round {
        let is_dirty = FixedBitSet::with_capacity(partition.block_of.len());
        let mut round = Round { is_dirty, ..Round::default() };
        round.unlist(partition).insert_range(..);
        round
    }

    pub fn is_over(&self) -> bool {
        self.is_listed && self.listed.is_empty() && self.held.is_empty()
    }

    /// Lets the caller set flags without listing their states. The next round holds nothing.
    pub fn unlist(&mut self, partition: &Partition) -> &mut FixedBitSet {
        self.release(partition);
        self.is_listed = false;
        &mut self.is_dirty
    }

    fn release(&mut self, partition: &Partition) {
        self.held.iter().for_each(|&state| {
            self.tallies[partition.block_of[state as usize] as usize].is_held = false
        });
        self.listed.append(&mut self.held);
        (self.debt, self.soiling) = (0, usize::MAX / DISPROPORTION);
    }

    /// Groups the dirty states of the blocks that are signed in this round, and returns their work.
    pub fn plan(&mut self, refiner: &Refiner<'_>) -> usize {
        if !self.held.is_empty() && (self.listed.is_empty() || self.debt == 0) {
            self.release(&refiner.partition);
        }
        let (mut listed, is_dirty) =
            (std::mem::take(&mut self.listed), std::mem::take(&mut self.is_dirty));
        let is_short = listed.len() < is_dirty.len() / LIST_DENSITY || !self.held.is_empty();
        let work = if self.is_listed && is_short {
            listed.sort_unstable();
            self.group(refiner, || listed.iter().copied())
        } else {
            self.group(refiner, || is_dirty.ones().map(|state| state as State))
        };
        listed.clear();
        (self.listed, self.is_dirty, self.is_listed) = (listed, is_dirty, true);
        work
    }

    fn group<I: Iterator<Item = State>>(
        &mut self,
        refiner: &Refiner<'_>,
        dirty: impl Fn() -> I,
    ) -> usize {
        let Partition { block_of, blocks, .. } = &refiner.partition;
        self.tallies.grow_to(blocks.len());
        let (block_of, tallies) = (&block_of[..], &mut self.tallies[..]);
        for state in dirty() {
            let tally = &mut tallies[block_of[state as usize] as usize];
            if tally.count == 0 {
                self.touched.push(block_of[state as usize]);
            }
            tally.count += 1;
            tally.work = tally.work.saturating_add(1 + refiner.lts.degree(state));
        }
        let (mut end, mut work) = (0, 0);
        self.groups.clear();
        for &block in &self.touched {
            let tally = &mut tallies[block as usize];
            let cost = std::mem::take(&mut tally.work) as usize;
            // One dirty state is a class of its own, without being signed.
            let cost = if tally.count == 1 { 1 } else { cost };
            tally.was_costly |= cost >= LITTLE_WORK;
            if !tally.is_held && cost >= LITTLE_WORK.max(DISPROPORTION * self.soiling) {
                (tally.is_held, self.debt) = (true, self.debt + cost);
            }
            if !tally.is_held {
                let len = std::mem::replace(&mut tally.count, end);
                self.groups.push(Group { len, class_count: 0 });
                (end, work) = (end + len, work + cost);
            }
        }
        self.grouped.truncate(end as usize);
        self.grouped.grow_to(end as usize);
        let grouped = &mut self.grouped[..];
        for state in dirty() {
            match &mut tallies[block_of[state as usize] as usize] {
                Tally { is_held: true, .. } => self.held.push(state),
                Tally { count: next, .. } => {
                    grouped[std::mem::replace(next, *next + 1) as usize] = state
                }
            }
        }
        self.touched.drain(..).for_each(|block| tallies[block as usize].count = 0);
        self.debt = self.debt.saturating_sub(work);
        work
    }

    /// Splits the blocks that have been signed, whose states are then clean.
    pub fn split(&mut self, partition: &mut Partition) {
        let mut start = 0;
        for &Group { len, class_count } in &self.groups {
            let own = start..start + len as usize;
            start = own.end;
            let (states, classes) = (&self.grouped[own.clone()], &self.classes[own]);
            partition.split(states, classes, class_count, &self.is_dirty);
        }
        match self.held.is_empty() && start > self.is_dirty.len() / LIST_DENSITY {
            true => self.is_dirty.clear(),
            false => self.grouped.iter().for_each(|&state| self.is_dirty.remove(state as usize)),
        }
    }

    /// The large ones among the blocks that have been costly since the last deep pass.
    pub fn active_blocks(&self, partition: &Partition) -> Vec<bool> {
        let was_costly =
            |block: usize| self.tallies.get(block).is_some_and(|tally| tally.was_costly);
        let sizes = || {
            let blocks = partition.blocks.iter().enumerate();
            blocks.map(|(block, entry)| if was_costly(block) { entry.size } else { 0 })
        };
        let largest = sizes().max().unwrap_or(0);
        sizes().map(|size| size > (largest / 64).max(1)).collect()
    }
}
