//! A bound on the work of a search for a difference.
//!
//! When it is spent, the graph takes every further variable to be true. In one `nu` block that can
//! only hide a difference: `false` is still right, and `true` means nothing.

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

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.0.as_ref().is_some_and(|left| left.load(Relaxed) < 0)
    }
}
