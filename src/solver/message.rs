//! The protocol between nodes. Messages may overtake each other, but none may be lost.

use serde::{Deserialize, Serialize};

use super::work::Operation;
use crate::graph::Sign;
use crate::partition::NodeId;

pub(crate) const COORDINATOR: NodeId = 0;

/// One message inside a batch. Its [`Kind`] says what the two fields mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub(crate) struct Record<V> {
    pub variable: V,
    pub word: u32,
}

impl<V> Record<V> {
    /// Its length on a wire.
    pub const BYTES: usize = size_of::<V>() + size_of::<u32>();
}

/// The `word` of an `Exp` that wants no answer, because its variable is essential.
pub(super) const ESSENTIAL: u32 = u32::MAX;

/// A local index or a flag, and a value, in one word.
#[inline(always)]
pub(super) fn pack(index: u32, value: bool) -> u32 {
    index << 1 | u32::from(value)
}

#[inline(always)]
pub(super) fn unpack(word: u32) -> (u32, bool) {
    (word >> 1, word & 1 == 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// The sender's variable at index `word` depends on `variable`.
    Exp,
    /// A successor of the receiver's variable has settled: `word` packs the index of the one and
    /// the value of the other. `variable` names the successor, if a proof is wanted.
    Evl,
    /// `variable` is part of the proof.
    Justify,
    /// To the coordinator: `word` packs the number of witness records that follow, 0 or 1, and `variable`'s value.
    Fact,
    /// To the coordinator: `variable`, at the sender's index `word`, is still open.
    Open,
    /// From the coordinator: `word` packs an index and its value; `variable` is its witness, if it needs one.
    Assign,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Exp, Kind::Evl, Kind::Justify, Kind::Fact, Kind::Open, Kind::Assign];

    #[inline(always)]
    pub(super) fn operation(self) -> Operation {
        match self {
            Kind::Exp => Operation::Exp,
            Kind::Evl => Operation::Evl,
            _ => Operation::Other,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Batch<V: Copy> {
    pub kind: Kind,
    pub from: NodeId,
    pub records: Vec<Record<V>>,
}

/// How many more variables a node may expand before it counts as idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Grant {
    Unlimited,
    /// `quota` in stratum `focus`, more inside it, and a trickle outside it.
    Round {
        focus: u8,
        quota: u32,
    },
    /// Those that were waiting at the node's last report.
    Level,
    Nothing,
}

/// What a probe tells a node to do before it reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Command {
    Continue,
    Explore(Grant),
    /// Give the open variables of `stratum` the default of `sign`; `last` if nothing depends on them.
    Close {
        stratum: u8,
        sign: Sign,
        last: bool,
    },
    /// Send the open variables of `stratum` to the coordinator.
    Gather {
        stratum: u8,
        /// Whether nothing else is open or waiting.
        last: bool,
    },
    /// Send the proof of the root.
    Justify,
    /// Send every value.
    List,
}

/// What is left to do, on one node or on all. The masks have one bit for each stratum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Backlog {
    pub waiting: u64,
    pub open_mu: u64,
    pub open_nu: u64,
    /// Whether an essential variable is still undecided.
    pub obligations: bool,
    /// The most variables that one node has expanded.
    pub expanded: u32,
}

impl Backlog {
    pub fn merge(&mut self, other: Backlog) {
        self.waiting |= other.waiting;
        self.open_mu |= other.open_mu;
        self.open_nu |= other.open_nu;
        self.obligations |= other.obligations;
        self.expanded = self.expanded.max(other.expanded);
    }
}

/// Counted messages that have left for other nodes, and that have arrived from them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub sent: u64,
    pub received: u64,
}

/// An idle node's answer to a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Report {
    pub tally: Tally,
    pub backlog: Backlog,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) enum Message<V: Copy> {
    /// To the coordinator: the root has this value. Counted for termination.
    Verdict(bool),
    Probe(Command),
    Report(Box<Report>),
    /// Expand nothing more: only the proof is missing.
    Halt,
    /// The run is over.
    Stop,
    /// Counted for termination. It has an encoding of its own, and comes last so that the others keep their numbers.
    #[serde(skip)]
    Batch(Batch<V>),
}

impl<V: Copy> Message<V> {
    /// Whether it can give an idle node something to solve.
    pub fn is_work(&self) -> bool {
        !matches!(
            self,
            Message::Probe(Command::Continue) | Message::Report(_) | Message::Halt | Message::Stop
        )
    }

    /// The length of its records on a wire.
    pub fn payload_bytes(&self) -> u64 {
        if let Message::Batch(batch) = self {
            (batch.records.len() * Record::<V>::BYTES) as u64
        } else {
            0
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Envelope<V: Copy> {
    pub to: NodeId,
    pub message: Message<V>,
}

const _: () = assert!(size_of::<Record<u64>>() == 12 && size_of::<Message<u64>>() <= 32);
