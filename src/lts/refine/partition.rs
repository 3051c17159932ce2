//! States in blocks.
//!
//! Invariant: a block's `roster` in `members` has all its states, and may have some that have left.
//! So a state moves by being appended, and never has to be found.

use std::ops::Range;

use crate::lts::State;
use crate::memory::PagedVec;

/// The rosters are written afresh when they have this many entries for each state.
const MOST_ENTRIES: usize = 3;

#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Block {
    pub size: u32,
    roster_len: u32,
    roster_start: usize,
}

pub(super) struct Partition {
    pub block_of: PagedVec<u32>,
    pub blocks: PagedVec<Block>,
    members: PagedVec<State>,
}

impl Block {
    fn roster(&self) -> Range<usize> {
        self.roster_start..self.roster_start + self.roster_len as usize
    }
}

impl Partition {
    pub fn new(block_of: PagedVec<u32>) -> Partition {
        let mut partition =
            Partition { block_of, blocks: PagedVec::new(), members: PagedVec::new() };
        partition.write_rosters();
        partition
    }

    fn write_rosters(&mut self) {
        self.blocks =
            PagedVec::zeroed(self.block_of.iter().max().map_or(0, |&last| last as usize + 1));
        self.block_of.iter().for_each(|&block| self.blocks[block as usize].size += 1);
        self.blocks.iter_mut().fold(0, |start, block| {
            block.roster_start = start;
            start + block.size as usize
        });
        self.members = PagedVec::zeroed(self.block_of.len());
        for (&block, state) in self.block_of.iter().zip(0..) {
            let block = &mut self.blocks[block as usize];
            self.members[block.roster().end] = state;
            block.roster_len += 1;
        }
    }

    pub fn tidy(&mut self) {
        if self.members.len() > MOST_ENTRIES * self.block_of.len() {
            self.write_rosters();
        }
    }

    pub fn members(&self, block: u32) -> impl Iterator<Item = State> {
        let roster = &self.members[self.blocks[block as usize].roster()];
        roster.iter().copied().filter(move |&state| self.block_of[state as usize] == block)
    }

    fn with_roster(&mut self, states: &[State]) -> Block {
        let roster_start = self.members.len();
        self.members.extend(states.iter().copied());
        Block { size: states.len() as u32, roster_len: states.len() as u32, roster_start }
    }

    /// Moves some states of one block to a new one.
    #[inline]
    pub fn split_off(&mut self, states: &[State]) {
        self.blocks[self.block_of[states[0] as usize] as usize].size -= states.len() as u32;
        states.iter().for_each(|&state| self.block_of[state as usize] = self.blocks.len() as u32);
        let block = self.with_roster(states);
        self.blocks.push(block);
    }

    /// Replaces the roster of the block that has just these states.
    pub fn renew_roster(&mut self, states: &[State]) {
        self.blocks[self.block_of[states[0] as usize] as usize] = self.with_roster(states);
    }
}
