//! Sorts states into classes by their signatures, which are compared exactly.
//!
//! A signature is the set of a state's steps, each as an action and a block. For branching
//! bisimilarity it is *inductive* (Blom and van de Pol): a tau step inside the block is entered with
//! the class of its target, and a state joins the newest such class if that can do all the rest.
//!
//! Invariant: a class is newer than those that its signature names.

use hashbrown::HashTable;

use crate::lts::{Action, sort_and_dedup};
use crate::memory::PagedVec;
use crate::mix::stir_variable;

const SALT: u64 = 0x3C6E_F372_FE94_F82B;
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
    /// The signature in hand. Its entries may be in any order, and repeat.
    pub in_hand: Vec<u64>,
    /// The signatures of the classes.
    entries: PagedVec<u64>,
    /// By class: where its signature ends.
    ends: PagedVec<usize>,
    /// Each class, with the hash of its signature.
    classes: HashTable<(u32, u32)>,
    latest: u32,
}

impl Signatures {
    /// Forgets all classes, in time proportional to the `states` that come next.
    pub fn reset(&mut self, states: usize) {
        if self.classes.capacity() > 8 * states + 64 {
            self.classes = HashTable::new();
        }
        self.classes.clear();
        self.latest = UNSIGNED;
        self.entries.truncate(0);
        self.ends.truncate(0);
        self.ends.push(0);
    }

    /// With [`UNSIGNED`].
    pub fn class_count(&self) -> usize {
        self.ends.len()
    }

    /// Takes in the classes of plain signatures, and says what each of them is here.
    pub fn absorb(&mut self, other: &Signatures) -> Vec<u32> {
        let classes = other.ends.windows(2).map(|bounds| {
            self.in_hand.extend(&other.entries[bounds[0]..bounds[1]]);
            self.classify()
        });
        std::iter::once(UNSIGNED).chain(classes).collect()
    }

    /// Takes the signature in hand, and gives its class.
    #[inline(always)]
    pub fn classify(&mut self) -> u32 {
        let len = sort_and_dedup(&mut self.in_hand, |entry| entry);
        self.in_hand.truncate(len);
        // Neighbouring states are often alike.
        if self.latest == UNSIGNED || !self.is_in_hand(self.latest) {
            self.latest = self.inherited().unwrap_or_else(|| self.intern());
        }
        self.in_hand.clear();
        self.latest
    }

    /// Most signatures are too short to repay a call of `memcmp`.
    #[inline(always)]
    fn is_in_hand(&self, class: u32) -> bool {
        let known = self.of(class);
        known.len() == self.in_hand.len()
            && known.iter().zip(&self.in_hand).all(|(one, other)| one == other)
    }

    #[inline(always)]
    fn of(&self, class: u32) -> &[u64] {
        &self.entries[self.ends[class as usize - 1]..self.ends[class as usize]]
    }

    #[inline(always)]
    fn inherited(&self) -> Option<u32> {
        let (&last, rest) = self.in_hand.split_last()?;
        (last > inert_entry(UNSIGNED) && is_subset(rest, self.of(last as u32)))
            .then_some(last as u32)
    }

    #[inline(always)]
    fn intern(&mut self) -> u32 {
        let own = &self.in_hand[..];
        let hash = own.iter().fold(SALT, |hash, &entry| stir_variable(entry, hash)) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        for &(class, other) in self.classes.iter_hash(spread(hash)) {
            if other == hash && self.is_in_hand(class) {
                return class;
            }
        }
        let class = self.ends.len() as u32;
        self.entries.extend_from_slice(own);
        self.ends.push(self.entries.len());
        self.classes.insert_unique(spread(hash), (class, hash), |&(_, hash)| spread(hash));
        class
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
