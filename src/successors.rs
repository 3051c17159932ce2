//! [`Successors`]: the buffer that a graph writes a right-hand side into.

use std::ops::{Deref, DerefMut};

use crate::graph::Variable;

/// Values that are copied at once when fewer are wanted, which saves a branch on the length.
const BLOCK: usize = 8;

/// The right-hand side of one equation, which is empty when a graph gets it.
///
/// The solver collects many equations in one buffer; a graph sees only its own, as a slice.
#[derive(Clone, Debug)]
pub struct Successors<V> {
    /// Longer than what is in use, so that it can be written without growing.
    slots: Vec<V>,
    start: usize,
    end: usize,
}

impl<V: Variable> Successors<V> {
    /// An empty buffer, for calling a graph directly.
    pub fn new() -> Self {
        Successors { slots: Vec::new(), start: 0, end: 0 }
    }

    /// Adds a successor. It may be there already.
    #[inline(always)]
    pub fn push(&mut self, successor: V) {
        self.room(1)[0] = successor;
        self.end += 1;
    }

    /// Removes all successors.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.end = self.start;
    }

    /// Adds the first `count` of `successors`.
    #[inline(always)]
    pub(crate) fn extend_from_prefix(&mut self, successors: &[V], count: usize) {
        match successors.first_chunk::<BLOCK>() {
            Some(block) if count <= BLOCK => self.room(BLOCK).copy_from_slice(block),
            _ => self.room(count).copy_from_slice(&successors[..count]),
        }
        self.end += count;
    }

    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [V] {
        if self.end + count > self.slots.len() {
            self.grow(count);
        }
        &mut self.slots[self.end..self.end + count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.slots.resize(self.end + count + self.end.clamp(BLOCK, 1024), V::zeroed());
    }

    /// Keeps this equation, and begins the next one.
    #[inline(always)]
    pub(crate) fn next_equation(&mut self) {
        self.start = self.end;
    }

    /// The successors of all equations since the last reset.
    #[inline(always)]
    pub(crate) fn all(&self) -> &[V] {
        &self.slots[..self.end]
    }

    #[inline(always)]
    pub(crate) fn reset(&mut self) {
        (self.start, self.end) = (0, 0);
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}

impl<V: Variable> Default for Successors<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Variable> Extend<V> for Successors<V> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = V>>(&mut self, successors: I) {
        let mut successors = successors.into_iter();
        let mut written = 0;
        for slot in self.room(successors.size_hint().0) {
            let Some(successor) = successors.next() else { break };
            *slot = successor;
            written += 1;
        }
        self.end += written;
        successors.for_each(|successor| self.push(successor));
    }
}

impl<V> Deref for Successors<V> {
    type Target = [V];

    #[inline(always)]
    fn deref(&self) -> &[V] {
        &self.slots[self.start..self.end]
    }
}

impl<V> DerefMut for Successors<V> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [V] {
        &mut self.slots[self.start..self.end]
    }
}
