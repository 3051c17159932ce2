//! A table for fixed-size keys: entries in order of arrival, found through cache-line buckets.
//!
//! Invariant: an entry's index is in the first bucket, from its home bucket on, that had room when
//! it arrived. Nothing is removed, so a search ends at the first bucket with room. A tag only
//! narrows the search; the variable itself is always compared.

use bytemuck::Zeroable;
use wide::u8x16;

use crate::graph::Variable;
use crate::memory::{AHEAD, PagedVec, prefetch, prefetch_all};
use crate::mix::stir_variable;

const TABLE_SALT: u64 = 0xBB67_AE85_84CA_A73B;
const SLOTS: usize = 12;
/// The mean entries per bucket at which the buckets double.
const LOAD: usize = 8;

#[derive(Clone, Copy, Debug, Hash, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    /// A nonzero tag for each used slot; the last byte counts them.
    tags: [u8; 16],
    indices: [u32; SLOTS],
}

impl Bucket {
    #[inline(always)]
    fn used(&self) -> usize {
        self.tags[15].into()
    }

    /// One bit for each slot that may hold the variable with this hash.
    #[inline(always)]
    fn candidates(&self, hash: u64) -> u32 {
        u8x16::from_array(self.tags).simd_eq(u8x16::splat(tag(hash))).to_bitmask()
            & ((1 << SLOTS) - 1)
    }

    #[inline(always)]
    fn add(&mut self, hash: u64, index: u32) {
        let slot = self.used();
        self.indices[slot] = index;
        self.tags[slot] = tag(hash);
        self.tags[15] += 1;
    }
}

#[inline(always)]
fn tag(hash: u64) -> u8 {
    ((hash >> 56) as u8).max(1)
}

#[inline(always)]
fn hash<V: Variable>(variable: V) -> u64 {
    stir_variable(variable, TABLE_SALT)
}

#[derive(Clone, Copy, Debug, Hash, Zeroable)]
pub(crate) struct Entry<V, C> {
    pub variable: V,
    pub cell: C,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct HashedTable<V: Variable, C: Copy + Zeroable> {
    pub entries: PagedVec<Entry<V, C>>,
    /// A power of two of them.
    buckets: PagedVec<Bucket>,
}

impl<V: Variable, C: Copy + Zeroable> HashedTable<V, C> {
    pub fn new() -> Self {
        HashedTable { entries: PagedVec::new(), buckets: PagedVec::zeroed(1) }
    }

    /// Counts a doubling of the buckets a little before it happens, so that a limit can prevent it.
    pub fn bytes(&self) -> usize {
        let soon = self.entries.len() + self.entries.len() / 128;
        let doublings = u32::from(soon > self.buckets.len() * LOAD);
        self.entries.bytes() + (self.buckets.bytes() << doublings)
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    /// Finds or adds each record's variable, puts its index in `indices`, and calls `visit` with the
    /// position, the record and the cell, which is zero if it is new.
    ///
    /// A lookup misses the cache twice, so each step of the loop prefetches the bucket of a later
    /// record, and the likely entry of one between them.
    #[inline(always)]
    pub fn visit<R>(
        &mut self,
        records: &[R],
        variable_of: impl Fn(&R) -> V,
        indices: &mut [u32],
        mut visit: impl FnMut(usize, &R, &mut C),
    ) {
        if self.entries.len() + records.len() > self.buckets.len() * LOAD {
            self.grow(self.entries.len() + records.len());
        }
        let hashes = || records.iter().map(|record| hash(variable_of(record)));
        prefetch_all(&self.buckets, hashes().take(2 * AHEAD).map(|hash| self.home(hash)));
        indices
            .iter_mut()
            .zip(hashes())
            .take(AHEAD)
            .for_each(|(guess, hash)| *guess = self.guess(hash));
        prefetch_all(&self.entries, indices.iter().take(AHEAD).map(|&guess| guess as usize));
        for (position, record) in records.iter().enumerate() {
            if let Some(later) = records.get(position + AHEAD) {
                let guess = self.guess(hash(variable_of(later)));
                indices[position + AHEAD] = guess;
                let latest = records.get(position + 2 * AHEAD).unwrap_or(later);
                prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash(variable_of(latest)))));
                prefetch(self.entries.as_ptr().wrapping_add(guess as usize));
            }
            let (variable, index) = (variable_of(record), &mut indices[position]);
            if self.entries.get(*index as usize).is_none_or(|entry| entry.variable != variable) {
                *index = self.find_or_add(variable);
            }
            visit(position, record, &mut self.entries[*index as usize].cell);
        }
    }

    /// The index and the cell of one variable, which is added if it is new.
    #[inline]
    pub fn find(&mut self, variable: V) -> (u32, &mut C) {
        if self.entries.len() >= self.buckets.len() * LOAD {
            self.grow(self.entries.len() + 1);
        }
        let index = self.find_or_add(variable);
        (index, &mut self.entries[index as usize].cell)
    }

    #[inline(always)]
    fn guess(&self, hash: u64) -> u32 {
        let bucket = &self.buckets[self.home(hash)];
        // With no candidate this takes the last slot, which is mostly empty and so points to a
        // cached entry. That is cheaper than a branch that cannot be predicted.
        let slot = |candidates: u32| {
            bucket.indices[(candidates | 1 << (SLOTS - 1)).trailing_zeros() as usize]
        };
        let found = bucket.candidates(hash);
        // Rare, but a miss that nothing overlaps costs as much as ten lookups.
        if (found & found.wrapping_sub(1) != 0) | ((found == 0) & (bucket.used() == SLOTS)) {
            prefetch(
                self.entries.as_ptr().wrapping_add(slot(found & found.wrapping_sub(1)) as usize),
            );
            prefetch(std::ptr::from_ref(bucket).wrapping_add(1));
        }
        slot(found)
    }

    #[inline(always)]
    fn find_or_add(&mut self, variable: V) -> u32 {
        let hash = hash(variable);
        let mut position = self.home(hash);
        loop {
            let bucket = &mut self.buckets[position];
            let mut candidates = bucket.candidates(hash);
            while candidates != 0 {
                let index = bucket.indices[candidates.trailing_zeros() as usize];
                if self.entries[index as usize].variable == variable {
                    return index;
                }
                candidates &= candidates - 1;
            }
            if bucket.used() < SLOTS {
                let index = self.entries.len() as u32;
                bucket.add(hash, index);
                self.entries.push(Entry { variable, cell: C::zeroed() });
                return index;
            }
            position = self.home(position as u64 + 1);
        }
    }

    /// The entries hold all that the buckets do, so the old buckets go before the new ones come.
    #[cold]
    fn grow(&mut self, entries: usize) {
        self.buckets = PagedVec::new();
        self.buckets.grow_to(entries.div_ceil(LOAD).next_power_of_two());
        for index in 0..self.entries.len() {
            if let Some(later) = self.entries.get(index + AHEAD) {
                prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash(later.variable))));
            }
            let hash = hash(self.entries[index].variable);
            let mut position = self.home(hash);
            while self.buckets[position].used() == SLOTS {
                position = self.home(position as u64 + 1);
            }
            self.buckets[position].add(hash, index as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::mix::mix;

    #[test]
    fn numbers_variables_as_a_hash_map_does() {
        let (mut table, mut numbers) = (HashedTable::<[u32; 3], ()>::new(), HashMap::new());
        let mut keys =
            (0..).map(|draw| mix(draw, 1) % 50_000).map(|key| [7, key as u32 % 3, key as u32 / 3]);
        for batch_len in 0..500 {
            let (batch, mut indices) =
                (Vec::from_iter(keys.by_ref().take(batch_len)), vec![0; batch_len]);
            table.visit(&batch, |&key| key, &mut indices, |_, _, _| {});
            for (key, index) in batch.into_iter().zip(indices) {
                let next = numbers.len() as u32;
                assert_eq!(index, *numbers.entry(key).or_insert(next));
            }
        }
        assert_eq!(table.entries.len(), numbers.len());
    }
}
