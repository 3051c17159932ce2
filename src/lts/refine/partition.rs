//! States in blocks.
//!
//! Invariant: a block's `roster` in `members` has all its states, and may have some that have left,
//! so a state that moves never has to be found. A part that moves to a new block has at most four
//! fifths of the old one, so a state moves a logarithmic number of times.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::signatures::UNSIGNED;
use crate::lts::State;
use crate::memory::PagedVec;

/// Clean states stay unless a class is this many times larger, because moving them means finding them.
const CLEAN_PRIVILEGE: u32 = 4;

#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Block {
    pub size: u32,
    roster_len: u32,
    roster_start: usize,
}

/// Where the states of one class go.
#[derive(Clone, Copy, Default)]
struct Destination {
    size: u32,
    block: u32,
    next_member: usize,
}

pub(super) struct Partition {
    pub block_of: PagedVec<u32>,
    pub blocks: PagedVec<Block>,
    members: PagedVec<State>,
    destinations: Vec<Destination>,
}

impl Block {
    fn roster(&self) -> Range<usize> {
        self.roster_start..self.roster_start + self.roster_len as usize
    }
}

impl Partition {
    /// The blocks must be numbered from 0 without gaps.
    pub fn new(block_of: PagedVec<u32>) -> Partition {
        let mut blocks =
            PagedVec::<Block>::zeroed(block_of.iter().max().map_or(0, |&last| last as usize + 1));
        block_of
            .chunk_by(|one, next| one == next)
            .for_each(|run| blocks[run[0] as usize].size += run.len() as u32);
        let members = PagedVec::zeroed(block_of.len());
        let mut partition = Partition { block_of, blocks, members, destinations: Vec::new() };
        partition.write_rosters();
        partition
    }

    fn write_rosters(&mut self) {
        self.blocks.iter_mut().fold(0, |start, block| {
            (block.roster_start, block.roster_len) = (start, 0);
            start + block.size as usize
        });
        self.members.truncate(self.block_of.len());
        for (&block, state) in self.block_of.iter().zip(0..) {
            let block = &mut self.blocks[block as usize];
            self.members[block.roster().end] = state;
            block.roster_len += 1;
        }
    }

    /// Writes the rosters afresh if half of their entries are stale.
    pub fn tidy(&mut self) {
        if self.members.len() > 2 * self.block_of.len() {
            self.write_rosters();
        }
    }

    /// The states of the blocks from `first` on, none of which may have been split.
    pub fn newcomers(&self, first: usize) -> impl Iterator<Item = &[State]> {
        self.blocks[first..].iter().map(|block| &self.members[block.roster()])
    }

    /// Splits a block by the `classes` of its `dirty` states, which are below `class_count`.
    #[inline]
    pub fn split(
        &mut self,
        dirty: &[State],
        classes: &[u32],
        class_count: u32,
        is_dirty: &FixedBitSet,
    ) {
        let Partition { block_of, blocks, members, destinations } = self;
        let own = block_of[dirty[0] as usize];
        let old = blocks[own as usize];
        let clean = old.size - dirty.len() as u32;
        if clean == 0 && class_count == 2 {
            return;
        }
        destinations.clear();
        destinations.resize(class_count as usize, Destination::default());
        match class_count {
            2 => destinations[1].size = dirty.len() as u32,
            _ => classes.iter().for_each(|&class| destinations[class as usize].size += 1),
        }
        let (staying, largest) = (0..class_count)
            .map(|class| (class, destinations[class as usize].size))
            .max_by_key(|&(_, size)| size)
            .expect("there are classes");
        let staying =
            if clean.saturating_mul(CLEAN_PRIVILEGE) >= largest { UNSIGNED } else { staying };
        let mut start = old.roster_start;
        if staying == UNSIGNED {
            blocks[own as usize].size = clean;
            start = members.len();
            members.grow_to(start + dirty.len());
        } else if clean > 0 {
            // Every state gets a new place, so the old roster has room for all parts.
            for position in old.roster() {
                let state = members[position];
                if !is_dirty[state as usize] && block_of[state as usize] == own {
                    (members[start], block_of[state as usize]) = (state, blocks.len() as u32);
                    start += 1;
                }
            }
            blocks.push(Block { size: clean, roster_len: clean, ..old });
        }
        for (destination, class) in destinations.iter_mut().zip(0..).skip(1) {
            let size = destination.size;
            let block = Block { size, roster_len: size, roster_start: start };
            if class == staying {
                (destination.block, blocks[own as usize]) = (own, block);
            } else {
                destination.block = blocks.len() as u32;
                blocks.push(block);
            }
            destination.next_member = start;
            start += size as usize;
        }
        let (block_of, members) = (&mut block_of[..], &mut members[..]);
        for (&state, &class) in dirty.iter().zip(classes) {
            let destination = &mut destinations[class as usize];
            (block_of[state as usize], members[destination.next_member]) =
                (destination.block, state);
            destination.next_member += 1;
        }
    }
}
