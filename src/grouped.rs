//! Numbers, grouped by a key in two flat arrays.

use crate::memory::{PagedVec, prefetch_all};

#[derive(Hash)]
pub(crate) struct Grouped {
    /// The values of `key` are `values[bounds[key]..bounds[key + 1]]`.
    bounds: PagedVec<u32>,
    values: PagedVec<u32>,
}

impl Grouped {
    /// `pairs` gives each key, which is below `keys`, with a value. It is called twice, and its order is kept.
    pub fn new<I: Iterator<Item = (u32, u32)>>(keys: u32, pairs: impl Fn() -> I) -> Grouped {
        let mut bounds = PagedVec::<u32>::zeroed(keys as usize + 2);
        pairs().for_each(|(key, _)| bounds[key as usize + 2] += 1);
        (1..bounds.len()).for_each(|key| bounds[key] += bounds[key - 1]);
        let mut values = PagedVec::zeroed(bounds[bounds.len() - 1] as usize);
        pairs().for_each(|(key, value)| {
            values[bounds[key as usize + 1] as usize] = value;
            bounds[key as usize + 1] += 1;
        });
        Grouped { bounds, values }
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> &[u32] {
        &self.values[self.bounds[key as usize] as usize..self.bounds[key as usize + 1] as usize]
    }

    /// Starts loading the values of a burst of keys.
    #[inline(always)]
    pub fn prefetch(&self, keys: impl Iterator<Item = u32> + Clone) {
        prefetch_all(&self.bounds, keys.clone().map(|key| key as usize));
        prefetch_all(&self.values, keys.map(|key| self.bounds[key as usize] as usize));
    }
}
