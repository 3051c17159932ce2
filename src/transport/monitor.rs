//! A window on a run, for other threads.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::solver::Counters;

/// Shows the counters of a run while it lasts and after it ends, however it ends, and can cancel it.
#[derive(Debug, Default)]
pub struct Monitor {
    pub(super) nodes: Mutex<Vec<Counters>>,
    cancelled: AtomicBool,
}

impl Monitor {
    /// The latest counters of each node. A busy node renews them about every millisecond.
    pub fn counters(&self) -> Vec<Counters> {
        self.nodes.lock().clone()
    }

    /// Ends the run, and any later one with this monitor, with [`Limit::Cancelled`](crate::Limit::Cancelled).
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
