//! A stored graph without labels, in two flat arrays.

use crate::memory::{PagedVec, prefetch, prefetch_all};

/// The edges of `v` go to `targets[bounds[v]..bounds[v + 1]]`.
#[derive(Hash)]
pub(crate) struct Edges {
    bounds: PagedVec<u32>,
    targets: PagedVec<u32>,
}

impl Edges {
    pub fn new() -> Edges {
        Edges { bounds: PagedVec::zeroed(1), targets: PagedVec::new() }
    }

    /// Adds the next vertex.
    #[inline]
    pub fn push(&mut self, targets: impl Iterator<Item = u32>) {
        targets.for_each(|target| self.targets.push(target));
        self.bounds.push(self.targets.len() as u32);
    }

    /// `pairs` gives each edge's source and target; it is run twice.
    pub fn sort<I: Iterator<Item = (u32, u32)>>(count: usize, pairs: impl Fn() -> I) -> Edges {
        let mut bounds = PagedVec::<u32>::zeroed(count + 1);
        pairs().for_each(|(source, _)| bounds[source as usize] += 1);
        (1..=count).for_each(|source| bounds[source] += bounds[source - 1]);
        let mut targets = PagedVec::zeroed(bounds[count] as usize);
        pairs().for_each(|(source, target)| {
            bounds[source as usize] -= 1;
            targets[bounds[source as usize] as usize] = target;
        });
        Edges { bounds, targets }
    }

    pub fn reversed(&self) -> Edges {
        let count = self.bounds.len() - 1;
        Edges::sort(count, || {
            (0..count as u32)
                .flat_map(|source| self.of(source).iter().map(move |&target| (target, source)))
        })
    }

    #[inline(always)]
    pub fn prefetch_bounds(&self, source: u32) {
        prefetch(&self.bounds[source as usize]);
    }

    /// Starts loading the edges of a burst of vertices.
    #[inline(always)]
    pub fn prefetch(&self, sources: impl Iterator<Item = u32> + Clone) {
        prefetch_all(&self.bounds, sources.clone().map(|source| source as usize));
        prefetch_all(&self.targets, sources.map(|source| self.bounds[source as usize] as usize));
    }

    pub fn vertices(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    #[inline(always)]
    pub fn of(&self, source: u32) -> &[u32] {
        &self.targets
            [self.bounds[source as usize] as usize..self.bounds[source as usize + 1] as usize]
    }
}
