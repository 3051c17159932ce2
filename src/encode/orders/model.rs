//! What a history is made of, and what it is checked against.

use std::hash::Hash;

/// The sequential behaviour of an object.
pub trait Model: Sync {
    /// The fewer states there are, the faster the search is.
    type State: Clone + Eq + Hash + Send;
    /// A call with its result or, if it never returned, with a result that is left open.
    type Operation: Eq + Hash + Sync;

    /// The state before any operation.
    fn initial(&self) -> Self::State;

    /// The state after `operation`, or `None` if it cannot have its result in `state`.
    fn step(&self, state: &Self::State, operation: &Self::Operation) -> Option<Self::State>;

    /// Promises that `operation` never changes a state, which saves much of the search.
    fn is_read_only(&self, _operation: &Self::Operation) -> bool {
        false
    }

    /// A guess that `one` took effect before `other`. It only decides what is tried first.
    fn seems_before(&self, _one: &Self::Operation, _other: &Self::Operation) -> bool {
        false
    }
}

/// One operation of a history. Calls overlap unless one completes strictly before the other is invoked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<O> {
    /// What was asked, and what came back.
    pub operation: O,
    /// When it began, on any clock.
    pub invoked: u64,
    /// When it returned, which is not before it began. Without that, it may take effect at any later time, or never.
    pub completed: Option<u64>,
}
