//! Who waits for each variable: linked lists in one arena, eight bytes an edge.
//!
//! Invariant: each stored dependency is answered at most once, after its variable settles. Lists
//! are walked a step at a time in turn, so that their cache misses overlap and a walk can pause.

use std::collections::VecDeque;

use bytemuck::Zeroable;

use super::error::Limit;
use super::message::{pack, unpack};
use crate::memory::{PagedVec, prefetch_all};
use crate::partition::NodeId;

/// A position in the arena, counted from 1. Zero ends a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Zeroable)]
pub(super) struct Link(u32);

const END: Link = Link(0);

/// How an entry's 64 bits are shared. More nodes leave each fewer bits, but the total still grows.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Widths {
    index: u32,
    link: u32,
}

impl Widths {
    pub fn new(nodes: u32) -> Widths {
        let rest = 64 - nodes.next_power_of_two().ilog2();
        let index = (rest / 2 - 1).min(31);
        Widths { index, link: (rest - index).min(32) }
    }

    #[inline]
    pub fn check_variables(self, count: u64) -> Result<(), Limit> {
        Limit::check_capacity(count, (1 << self.index) - 1, "variables on one node")
    }
}

/// A settled variable whose list is being walked.
#[derive(Clone, Copy, Debug, Hash)]
struct Walk {
    next: Link,
    index_and_value: u32,
}

/// One `Evl` to send.
pub(super) struct Answer {
    pub to: NodeId,
    pub dependant: u32,
    pub settled: u32,
    pub value: bool,
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Dependencies {
    widths: Widths,
    /// From the top bit down: the dependant's node, its index there, and the next link.
    entries: PagedVec<u64>,
    walks: VecDeque<Walk>,
}

impl Dependencies {
    pub fn new(widths: Widths) -> Dependencies {
        Dependencies { widths, entries: PagedVec::new(), walks: VecDeque::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.walks.capacity() * size_of::<Walk>()
    }

    /// Checks that `more` entries, and as many new variables as that, can still be numbered.
    #[inline]
    pub fn check_room(&self, variables: usize, more: usize) -> Result<(), Limit> {
        self.widths.check_variables(variables as u64)?;
        let most = (1 << self.widths.link) - 1;
        Limit::check_capacity((self.len() + more) as u64, most, "dependencies on one node")
    }

    #[inline(always)]
    pub fn add(&mut self, list: &mut Link, node: NodeId, index: u32) {
        let dependant = u64::from(node) << self.widths.index | u64::from(index);
        self.entries.push(dependant << self.widths.link | u64::from(list.0));
        *list = Link(self.entries.len() as u32);
    }

    /// Starts to answer `list`, which belongs to the variable at `index`.
    #[inline(always)]
    pub fn answer(&mut self, list: Link, index: u32, value: bool) {
        if list != END {
            self.walks.push_back(Walk { next: list, index_and_value: pack(index, value) });
        }
    }

    #[inline(always)]
    pub fn has_answers(&self) -> bool {
        !self.walks.is_empty()
    }

    /// Starts loading what the next burst of answers needs.
    #[inline(always)]
    pub fn prefetch(&self) {
        if self.walks.len() > 1 {
            prefetch_all(&self.entries, self.walks.iter().map(|walk| walk.next.0 as usize - 1));
        }
    }

    #[inline(always)]
    pub fn next_answer(&mut self) -> Option<Answer> {
        let walk = self.walks.pop_front()?;
        let entry = self.entries[walk.next.0 as usize - 1];
        let (settled, value) = unpack(walk.index_and_value);
        self.answer(Link((entry & ((1 << self.widths.link) - 1)) as u32), settled, value);
        let dependant = entry >> self.widths.link;
        Some(Answer {
            to: (dependant >> self.widths.index) as NodeId,
            dependant: (dependant & ((1 << self.widths.index) - 1)) as u32,
            settled,
            value,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_node_and_index_survive_packing() {
        for nodes in [1, 2, 3, 16, 1000, 1024] {
            let widths = Widths::new(nodes);
            let index = (1 << widths.index) - 1;
            assert!(widths.check_variables(u64::from(index) + 1).is_err());
            let (mut dependencies, mut list) = (Dependencies::new(widths), END);
            dependencies.add(&mut list, 0, 1);
            dependencies.add(&mut list, nodes - 1, index);
            dependencies.answer(list, index, true);
            let answers: Vec<_> = std::iter::from_fn(|| dependencies.next_answer())
                .map(|answer| (answer.to, answer.dependant, answer.settled, answer.value))
                .collect();
            assert_eq!(answers, [(nodes - 1, index, index, true), (0, 1, index, true)]);
        }
    }
}
