//! A bound on the work of a search.
//!
//! When it is spent, a graph of one block gives every further variable the block's default. That
//! can only hide what the search looks for: the other verdict is still right, and the default means nothing.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub(crate) struct Budget(Option<AtomicI64>);

impl Budget {
    pub fn of(steps: usize) -> Budget {
        Budget(Some(AtomicI64::new(steps as i64)))
    }

    #[inline(always)]
    pub fn spend(&self, steps: usize) {
        if let Some(left) = &self.0 {
            left.fetch_sub(steps as i64, Relaxed);
        }
    }

    /// The steps that are left; none if there is no bound.
    pub fn left(&self) -> usize {
        self.0.as_ref().map_or(0, |left| left.load(Relaxed).max(0) as usize)
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.0.as_ref().is_some_and(|left| left.load(Relaxed) < 0)
    }
}
