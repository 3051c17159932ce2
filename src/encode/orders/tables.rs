//! The parts of a configuration that have no fixed size, and their numbers.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// Values, numbered in order of arrival.
pub(super) struct Interned<T> {
    values: Vec<T>,
    /// Each with its hash, so that growing needs no value.
    numbers: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl<T: Hash + Eq> Interned<T> {
    /// `first` is number 0.
    pub fn new(first: T) -> Self {
        let mut interned = Interned {
            values: Vec::new(),
            numbers: HashTable::new(),
            hasher: RandomState::default(),
        };
        interned.number(first);
        interned
    }

    #[inline]
    pub fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }

    #[inline]
    pub fn number(&mut self, value: T) -> u32 {
        let (hash, values) = (self.hasher.hash_one(&value) as u32, &mut self.values);
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let entry = self.numbers.entry(
            spread(hash),
            |&(own, number)| own == hash && values[number as usize] == value,
            |&(own, _)| spread(own),
        );
        let add = || {
            values.push(value);
            (hash, u32::try_from(values.len() - 1).expect("memory runs out before the numbers do"))
        };
        entry.or_insert_with(add).get().1
    }
}

/// A set of small numbers. Its last word is never zero, so equal sets are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn has(&self, bit: u32) -> bool {
        self.0.get(bit as usize / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    pub fn flip(&mut self, bit: u32) {
        let word = bit as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] ^= 1 << (bit % 64);
        self.0.truncate(self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
    }

    pub fn is_subset_of(&self, other: &Bits) -> bool {
        self.0.len() <= other.0.len()
            && self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }
}

/// A set of slots: the first 64 in a word, and the rest as they are interned.
pub(super) struct Slots {
    pub first: u64,
    pub rest: Bits,
}

impl Slots {
    #[inline]
    pub fn new(first: u64, rest: u32, sets: &Interned<Bits>) -> Slots {
        Slots { first, rest: if rest == 0 { Bits::default() } else { sets.get(rest).clone() } }
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        slot.checked_sub(64).map_or_else(|| self.first >> slot & 1 == 1, |slot| self.rest.has(slot))
    }

    #[inline]
    pub fn flip(&mut self, slot: u32) {
        match slot.checked_sub(64) {
            None => self.first ^= 1 << slot,
            Some(slot) => self.rest.flip(slot),
        }
    }
}
