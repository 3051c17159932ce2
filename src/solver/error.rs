//! Why a run ends without a verdict.

use super::config::MAX_NODES;

/// Why a run gave no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The run was cut short, so the answer is unknown.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// Two variables of opposite sign, as `Debug` prints them, lie on one cycle and have no priorities.
    #[error("the system alternates: mu variable {mu} and nu variable {nu} depend on each other")]
    Alternation {
        /// The least fixpoint variable.
        mu: String,
        /// The greatest fixpoint variable.
        nu: String,
    },
    /// A node panicked with this message, and all others were stopped.
    #[error("a node panicked: {0}")]
    Panic(String),
    /// This node stopped answering.
    #[error("node {0} was lost")]
    Lost(u32),
    /// The nodes could not be connected, or one of them failed.
    #[error("{0}")]
    Transport(String),
    /// The number of nodes is out of range.
    #[error("{0} nodes were asked for; the number must be from 1 to {MAX_NODES}")]
    NodeCount(usize),
}

/// What cut a run short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The timeout passed.
    #[error("the time limit was reached")]
    Time,
    /// The tables outgrew the memory limit.
    #[error("the memory limit was reached")]
    Memory,
    /// The run was cancelled through its monitor.
    #[error("the run was interrupted")]
    Cancelled,
    /// Something outgrew the bits that number it.
    #[error("the limit of {most} {what} was reached")]
    Capacity {
        /// What there were too many of.
        what: &'static str,
        /// How many fit.
        most: u64,
    },
}

impl Limit {
    #[inline]
    pub(super) fn check_capacity(count: u64, most: u64, what: &'static str) -> Result<(), Limit> {
        if count <= most { Ok(()) } else { Err(Limit::Capacity { what, most }) }
    }
}
