//! What a simulation assumes about its nodes and links.

use std::ops::Range;
use std::time::Duration;

use super::Costs;
use crate::partition::NodeId;

/// The same model and question give the same run, message for message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub network: Network,
    pub costs: Costs,
    pub faults: Vec<Fault>,
    /// Draws the jitter.
    pub seed: u64,
}

/// Every node has one port to a switch that is never the bottleneck.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Network {
    pub latency: Duration,
    /// Up to this much is added to each message's latency, so messages may overtake each other.
    pub jitter: Duration,
    /// Bytes a second that leave one node.
    pub bandwidth: f64,
    /// Processor time at each end, in nanoseconds, for a message and for each of its bytes.
    pub per_message: f64,
    pub per_byte: f64,
}

impl Network {
    pub const SHARED_MEMORY: Network = Network {
        latency: Duration::from_nanos(200),
        jitter: Duration::from_nanos(100),
        bandwidth: 10e9,
        per_message: 100.0,
        per_byte: 0.05,
    };
    /// With the kernel's TCP stack at both ends.
    pub const GIGABIT: Network = Network {
        latency: Duration::from_micros(50),
        jitter: Duration::from_micros(20),
        bandwidth: 117e6,
        per_message: 3000.0,
        per_byte: 0.5,
    };
    /// 100 Gbit/s, with a user-space stack.
    pub const INFINIBAND: Network = Network {
        latency: Duration::from_nanos(1500),
        jitter: Duration::from_nanos(500),
        bandwidth: 12e9,
        per_message: 300.0,
        per_byte: 0.1,
    };
}

impl Default for Network {
    fn default() -> Network {
        Network::SHARED_MEMORY
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// All that `node` does takes `factor` times as long.
    Slow { node: NodeId, factor: f64 },
    /// What would arrive over this link `during` this time arrives at its end.
    Hold { from: NodeId, to: NodeId, during: Range<Duration> },
    /// The node stops, and the run fails when the others notice.
    Crash { node: NodeId, at: Duration },
}

impl Fault {
    pub fn greatest_node(&self) -> NodeId {
        match *self {
            Fault::Slow { node, .. } | Fault::Crash { node, .. } => node,
            Fault::Hold { from, to, .. } => from.max(to),
        }
    }
}
