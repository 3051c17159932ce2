//! Who waits for each variable: linked lists in one arena, eight bytes an edge.
//!
//! Invariant: each stored dependency is answered at most once, after its variable settles. Many
//! lists are walked together, a step at a time, so that their cache misses overlap and a walk can pause.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::error::Limit;
use super::message::pack;
use crate::memory::{Appender, PagedVec, prefetch_all};
use crate::partition::NodeId;

/// A position in the arena, counted from 1. Zero ends a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Answer {
    pub to: NodeId,
    pub dependant: u32,
    /// The index of the variable that has settled, packed with its value.
    pub settled: u32,
}

/// Adds the dependencies of one burst, which all come from one node.
pub(super) struct Store<'a> {
    entries: Appender<'a, u64>,
    node_bits: u64,
    link_width: u32,
}

impl Store<'_> {
    #[inline(always)]
    pub fn add_if(&mut self, is_wanted: bool, list: &mut Link, index: u32) {
        let entry = self.node_bits | u64::from(index) << self.link_width | u64::from(list.0);
        self.entries.push_if(is_wanted, entry);
        *list = select_unpredictable(is_wanted, Link(self.entries.len() as u32), *list);
    }
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Dependencies {
    widths: Widths,
    /// From the top bit down: the dependant's node, its index there, and the next link.
    entries: PagedVec<u64>,
    walks: VecDeque<Walk>,
    forgotten: usize,
}

impl Dependencies {
    pub fn new(widths: Widths) -> Dependencies {
        Dependencies { widths, entries: PagedVec::new(), walks: VecDeque::new(), forgotten: 0 }
    }

    /// How many were ever stored.
    pub fn len(&self) -> usize {
        self.forgotten + self.entries.len()
    }

    /// Gives the memory back. No list may be answered or added to after this.
    pub fn forget(&mut self) {
        self.forgotten += std::mem::take(&mut self.entries).len();
    }

    /// At their most.
    pub fn bytes(&self) -> usize {
        self.len() * size_of::<u64>() + self.walks.capacity() * size_of::<Walk>()
    }

    /// Checks that `more` entries, and as many new variables as that, can still be numbered.
    #[inline]
    pub fn check_room(&self, variables: usize, more: usize) -> Result<(), Limit> {
        self.widths.check_variables(variables as u64)?;
        let most = (1 << self.widths.link) - 1;
        Limit::check_capacity((self.len() + more) as u64, most, "dependencies on one node")
    }

    /// Makes room for `most` dependencies of variables on `node`.
    #[inline(always)]
    pub fn store(&mut self, node: NodeId, most: usize) -> Store<'_> {
        let node_bits = u64::from(node) << self.widths.index << self.widths.link;
        Store { entries: self.entries.appender(most), node_bits, link_width: self.widths.link }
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

    /// Takes one step in each of up to `most` walks.
    #[inline(always)]
    pub fn next_answers<'a>(&mut self, most: usize, buffer: &'a mut Vec<Answer>) -> &'a [Answer] {
        let Dependencies { widths, ref entries, ref mut walks, .. } = *self;
        let steps = most.min(walks.as_slices().0.len());
        let front = &mut walks.as_mut_slices().0[..steps];
        prefetch_all(entries, front.iter().map(|walk| walk.next.0 as usize - 1));
        let mut going_on = 0;
        buffer.clear();
        // Backwards, so that the walks that go on can close up at the end of `front`.
        buffer.extend((0..steps).rev().map(|position| {
            let Walk { next, index_and_value } = front[position];
            let entry = entries[next.0 as usize - 1];
            let (dependant, next) =
                (entry >> widths.link, Link((entry & ((1 << widths.link) - 1)) as u32));
            front[steps - 1 - going_on] = Walk { next, index_and_value };
            going_on += usize::from(next != END);
            let (to, dependant) =
                (dependant >> widths.index, dependant & ((1 << widths.index) - 1));
            Answer { to: to as NodeId, dependant: dependant as u32, settled: index_and_value }
        }));
        walks.drain(..steps - going_on);
        buffer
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
            dependencies.store(0, 1).add_if(true, &mut list, 1);
            dependencies.store(0, 1).add_if(false, &mut list, 2);
            dependencies.store(nodes - 1, 1).add_if(true, &mut list, index);
            dependencies.answer(list, index, true);
            for (to, dependant) in [(nodes - 1, index), (0, 1)] {
                let answer = Answer { to, dependant, settled: pack(index, true) };
                assert_eq!(dependencies.next_answers(9, &mut Vec::new()), [answer]);
            }
            assert!(!dependencies.has_answers());
        }
    }
}
