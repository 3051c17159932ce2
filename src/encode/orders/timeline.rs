//! Which calls are under way when each one returns.
//!
//! Invariant: completed calls are numbered in the order of their returns, and *front* `f` is the
//! moment just before return `f`. Two calls that are pending at one front have different slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::{Call, Model};

/// Fronts that share one list of pending calls.
const BLOCK: u32 = 8;

#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Entry {
    /// Its position in the history.
    pub call: u32,
    /// The first front at which it is pending.
    pub since: u32,
    /// Its bit in a configuration.
    pub slot: u32,
    pub is_read_only: bool,
}

#[derive(Debug, Hash)]
pub(crate) struct Timeline {
    pub(super) completed: Vec<Entry>,
    /// Calls that never return, grouped by operation and then in order. They have slots of their own.
    pub(super) crashed: Vec<Vec<Entry>>,
    /// By block: where its calls begin in `pending`.
    bounds: Vec<usize>,
    pending: Vec<u32>,
}

impl Timeline {
    pub fn new<M: Model>(model: &M, calls: &[Call<M::Operation>]) -> Timeline {
        let mut returns: Vec<(u64, u32)> = calls
            .iter()
            .zip(0..)
            .filter_map(|(call, number)| Some((call.completed?, number)))
            .collect();
        returns.sort_unstable();
        let mut by_invocation: Vec<u32> = (0..calls.len() as u32).collect();
        by_invocation.sort_by_key(|&call| calls[call as usize].invoked);
        let mut fronts = vec![0; calls.len()];
        returns.iter().zip(0..).for_each(|(&(_, call), front)| fronts[call as usize] = front);

        let mut completed =
            vec![Entry { call: 0, since: 0, slot: 0, is_read_only: false }; returns.len()];
        let (mut crashed, mut groups, mut crashes) =
            (Vec::<Vec<Entry>>::new(), HashMap::default(), 0);
        let (mut since, mut free, mut slots) = (0, BinaryHeap::new(), 0..);
        for call in by_invocation {
            let Call { operation, invoked, completed: end } = &calls[call as usize];
            while returns.get(since).is_some_and(|(end, _)| end < invoked) {
                free.push(Reverse(completed[since].slot));
                since += 1;
            }
            let entry = Entry {
                call,
                since: since as u32,
                slot: crashes,
                is_read_only: model.is_read_only(operation),
            };
            if end.is_some() {
                let slot = free
                    .pop()
                    .map(|Reverse(slot)| slot)
                    .or_else(|| slots.next())
                    .expect("slots have no end");
                completed[fronts[call as usize]] = Entry { slot, ..entry };
            } else if !entry.is_read_only {
                let group = *groups.entry(operation).or_insert(crashed.len());
                crashed.resize_with(groups.len(), Vec::new);
                crashed[group].push(entry);
                crashes += 1;
            }
        }

        let blocks =
            |front: usize| (completed[front].since / BLOCK) as usize..=front / BLOCK as usize;
        let mut bounds = vec![0; completed.len() / BLOCK as usize + 2];
        (0..completed.len()).flat_map(blocks).for_each(|block| bounds[block] += 1);
        (1..bounds.len()).for_each(|block| bounds[block] += bounds[block - 1]);
        let mut pending = vec![0; bounds[bounds.len() - 1]];
        for front in (0..completed.len()).rev() {
            for block in blocks(front) {
                bounds[block] -= 1;
                pending[bounds[block]] = front as u32;
            }
        }
        Timeline { completed, crashed, bounds, pending }
    }

    /// The number of returns.
    pub fn len(&self) -> u32 {
        self.completed.len() as u32
    }

    /// The call that returns at `front`.
    pub fn call_at(&self, front: u32) -> usize {
        self.completed[front as usize].call as usize
    }

    /// The calls that are pending at `front` and will return, in the order in which they do.
    #[inline]
    pub(super) fn pending(&self, front: u32) -> impl Iterator<Item = Entry> + Clone {
        let block = (front / BLOCK) as usize;
        let later = self.pending[self.bounds[block]..self.bounds[block + 1]]
            .iter()
            .skip_while(move |&&own| own < front);
        later.map(|&own| self.completed[own as usize]).filter(move |entry| entry.since <= front)
    }
}
