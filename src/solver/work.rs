//! A node's work in operations, which needs no clock. It bounds a slice, and a simulation prices it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// Expanding a variable.
    Variable,
    /// Making an `Exp`, or handling one.
    Exp,
    /// What handling an `Exp` takes more in a hashed table than in an array.
    Lookup,
    /// Storing a dependency.
    Store,
    /// Making an `Evl`, or handling one.
    Evl,
    /// Any other record, or one variable of a sweep.
    Other,
    /// Handling a batch, whatever its length.
    Batch,
}

impl Operation {
    pub const ALL: [Operation; 7] = {
        use Operation::*;
        [Variable, Exp, Lookup, Store, Evl, Other, Batch]
    };
}

/// How often each [`Operation`] was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Work(pub [u64; Operation::ALL.len()]);

impl Work {
    #[inline(always)]
    pub fn add(&mut self, operation: Operation, count: usize) {
        self.0[operation as usize] += count as u64;
    }

    #[inline(always)]
    pub fn count(&self, operation: Operation) -> u64 {
        self.0[operation as usize]
    }

    /// The records handled and made.
    #[inline(always)]
    pub fn effort(&self) -> u64 {
        [Operation::Variable, Operation::Exp, Operation::Evl, Operation::Other]
            .map(|operation| self.count(operation))
            .iter()
            .sum()
    }

    pub fn since(&self, earlier: &Work) -> Work {
        Work(std::array::from_fn(|operation| self.0[operation] - earlier.0[operation]))
    }
}
