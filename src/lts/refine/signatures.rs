//! Sorts states into classes by their signatures, which are compared exactly.
//!
//! A signature is the set of a state's steps, each as an action and a block. For branching
//! bisimilarity it is *inductive* (Blom and van de Pol): a tau step inside the block is entered with
//! the class of its target, and a state joins the newest such class if that can do all the rest.
//!
//! Invariant: a class is newer than those that its signature names.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use crate::lts::{Action, sort_and_dedup};

/// The action of a tau step inside the block. It sorts last.
const INERT: Action = Action::MAX;

/// The class of the states that were not signed.
pub(super) const UNSIGNED: u32 = 0;

#[inline(always)]
pub(super) fn entry(action: Action, block: u32) -> u64 {
    u64::from(action) << 32 | u64::from(block)
}

#[inline(always)]
pub(super) fn inert_entry(class: u32) -> u64 {
    entry(INERT, class)
}

#[derive(Default)]
pub(super) struct Signatures {
    /// The signatures of the classes, and after them the one in hand.
    pub entries: Vec<u64>,
    /// By class: where its signature ends.
    ends: Vec<usize>,
    /// Each class, with the hash of its signature.
    classes: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Signatures {
    /// Forgets all classes, in time proportional to the `states` that come next.
    pub fn reset(&mut self, states: usize) {
        if self.classes.capacity() > 8 * states + 64 {
            self.classes = HashTable::new();
        }
        self.classes.clear();
        self.entries.clear();
        self.ends.clear();
        self.ends.push(0);
    }

    /// With [`UNSIGNED`].
    pub fn class_count(&self) -> usize {
        self.ends.len()
    }

    /// The class of the signature in hand, whose entries may be in any order and repeat.
    #[inline(always)]
    pub fn classify(&mut self) -> u32 {
        let Signatures { entries, ends, classes, hasher } = self;
        let start = ends[ends.len() - 1];
        let length = sort_and_dedup(&mut entries[start..], |entry| entry);
        let (own, of) = (&entries[start..start + length], |class: u32| {
            &entries[ends[class as usize - 1]..ends[class as usize]]
        });
        let inherited = own.split_last().filter(|&(&last, rest)| {
            last > inert_entry(UNSIGNED) && is_subset(rest, of(last as u32))
        });
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let known = inherited
            .map(|(&last, _)| last as u32)
            .ok_or_else(|| hasher.hash_one(own) as u32)
            .or_else(|hash| {
                let is_same =
                    |&(class, other): &(u32, u32)| other == hash && of(class).iter().eq(own);
                classes.find(spread(hash), is_same).map(|&(class, _)| class).ok_or(hash)
            });
        entries.truncate(if known.is_ok() { start } else { start + length });
        known.unwrap_or_else(|hash| {
            ends.push(start + length);
            classes
                .insert_unique(spread(hash), (ends.len() as u32 - 1, hash), |&(_, hash)| {
                    spread(hash)
                })
                .get()
                .0
        })
    }
}

#[inline(always)]
fn is_subset(small: &[u64], large: &[u64]) -> bool {
    small.iter().all(|entry| {
        if large.len() <= 8 {
            large.iter().fold(false, |found, other| found | (other == entry))
        } else {
            large.binary_search(entry).is_ok()
        }
    })
}
