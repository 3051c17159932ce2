//! A stored graph without labels, in two flat arrays.

use crate::memory::{PagedVec, prefetch_rows};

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

    /// Adds a vertex for each of `ends`, which are positions in `targets`.
    pub fn extend(&mut self, targets: &[u32], ends: impl ExactSizeIterator<Item = usize>) {
        let before = self.targets.len();
        self.targets.extend_from_slice(targets);
        self.bounds.extend(ends.map(|end| (before + end) as u32));
    }

    /// `pairs` gives each edge's source and target; it is run twice. Each source's edges keep their order.
    pub fn sort<I: Iterator<Item = (u32, u32)>>(count: usize, pairs: impl Fn() -> I) -> Edges {
        // Until the end, `bounds[v + 1]` is where the next edge of `v` goes.
        let mut bounds = PagedVec::<u32>::zeroed(count + 2);
        pairs().for_each(|(source, _)| bounds[source as usize + 2] += 1);
        bounds.iter_mut().fold(0, |sum, bound| (*bound += sum, *bound).1);
        let mut targets = PagedVec::zeroed(bounds[count + 1] as usize);
        pairs().for_each(|(source, target)| {
            let next = &mut bounds[source as usize + 1];
            targets[std::mem::replace(next, *next + 1) as usize] = target;
        });
        bounds.truncate(count + 1);
        Edges { bounds, targets }
    }

    pub fn reversed(&self) -> Edges {
        let pairs = |source| self.of(source).iter().map(move |&target| (target, source));
        Edges::sort(self.vertices() as usize, || (0..self.vertices()).flat_map(pairs))
    }

    /// The targets of all edges, by source.
    pub fn into_targets(self) -> PagedVec<u32> {
        self.targets
    }

    /// Starts loading the edges of a burst of vertices.
    #[inline(always)]
    pub fn prefetch(&self, sources: impl Iterator<Item = u32> + Clone) {
        prefetch_rows(&self.bounds, &self.targets, sources);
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
