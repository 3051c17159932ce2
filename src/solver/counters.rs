//! What a node has done.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::work::Work;

/// Messages of one kind that a node sent, to others or to itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traffic {
    /// Single messages.
    pub messages: u64,
    /// The batches that carried them.
    pub batches: u64,
}

/// The work of one node, or the sum over several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counters {
    /// Variables whose successors were explored.
    pub variables: u64,
    /// Edges out of those variables.
    pub edges: u64,
    /// Edges stored for backward propagation.
    pub dependencies: u64,
    /// Forward messages, one for each edge.
    pub exp: Traffic,
    /// Backward messages, at most one for each edge.
    pub evl: Traffic,
    /// Messages that fetch a proof or list values.
    pub evidence: Traffic,
    /// Messages that take open variables to the coordinator and bring their values back.
    pub remainder: Traffic,
    /// How many messages of the four kinds above went to another node.
    pub crossing: u64,
    /// The bytes of those messages.
    pub crossing_bytes: u64,
    /// Probes and reports of termination detection, and the verdict and stop signals.
    pub termination: u64,
    /// Time spent working.
    pub busy: Duration,
    /// The rest of the run: waiting for messages, or for a thread.
    pub idle: Duration,
    /// Bytes in the node's tables and buffers.
    pub memory: u64,
    pub(crate) work: Work,
}

impl std::iter::Sum for Counters {
    fn sum<I: Iterator<Item = Counters>>(nodes: I) -> Counters {
        let both = |left: Traffic, right: Traffic| Traffic {
            messages: left.messages + right.messages,
            batches: left.batches + right.batches,
        };
        nodes.fold(Counters::default(), |total, node| Counters {
            variables: total.variables + node.variables,
            edges: total.edges + node.edges,
            dependencies: total.dependencies + node.dependencies,
            exp: both(total.exp, node.exp),
            evl: both(total.evl, node.evl),
            evidence: both(total.evidence, node.evidence),
            remainder: both(total.remainder, node.remainder),
            crossing: total.crossing + node.crossing,
            crossing_bytes: total.crossing_bytes + node.crossing_bytes,
            work: Work(std::array::from_fn(|operation| {
                total.work.0[operation] + node.work.0[operation]
            })),
            termination: total.termination + node.termination,
            busy: total.busy + node.busy,
            idle: total.idle + node.idle,
            memory: total.memory + node.memory,
        })
    }
}
