//! A window on a run, for other threads.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::partition::NodeId;
use crate::solver::{Counters, Limit};

/// Shows the counters of a run while it lasts and after it ends, however it ends, and can cancel it.
#[derive(Debug, Default)]
pub struct Monitor {
    pub(super) nodes: Mutex<Vec<Counters>>,
    is_cancelled: AtomicBool,
}

impl Monitor {
    /// The latest counters of each node. A busy node renews them about every millisecond.
    pub fn counters(&self) -> Vec<Counters> {
        self.nodes.lock().clone()
    }

    /// Ends the run, and any later one with this monitor, with [`Limit::Cancelled`].
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Limit> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Limit::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn reset(&self, nodes: u32) {
        *self.nodes.lock() = vec![Counters::default(); nodes as usize];
    }

    pub(crate) fn publish(&self, node: NodeId, counters: Counters) {
        if let Some(slot) = self.nodes.lock().get_mut(node as usize) {
            *slot = counters;
        }
    }
}
