//! Messages as bytes. A frame's first byte says what the rest is: the records of a batch as they
//! are in memory, or a signal or a notice in postcard's encoding.

use serde::{Deserialize, Serialize};

use crate::graph::Variable;
use crate::partition::NodeId;
use crate::solver::{Batch, Counters, Error, Kind, Limit, Message, Record};

/// To be raised with every change to a frame, or to what a node does with one.
pub(super) const PROTOCOL: u32 = 1;

const NOTICE: u8 = 0;
const SIGNAL: u8 = 1;
const FIRST_BATCH: u8 = 2;

/// What the processes tell each other, outside the nodes' own protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Notice {
    /// Begins a run. It must stay the first variant, so that any two versions can compare.
    Hello(Hello),
    Progress(Counters),
    /// The sender's last frame of a run. The coordinator's has the verdict.
    Goodbye {
        verdict: Option<bool>,
        counters: Counters,
    },
    Failed(Failure),
    /// Part of an input that only the coordinator can read.
    InputBytes(Vec<u8>),
    /// The next input is the bytes so far or, if it is not `piped`, a file that each process reads.
    Input {
        piped: bool,
    },
    /// The sender needs no more runs.
    Done,
    /// The sender's answer to a question that all are asked between two runs.
    Vote(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Hello {
    pub protocol: u32,
    /// Digests of the question with its options, and of the numbered input.
    pub settings: u64,
    pub input: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Failure {
    Time,
    Memory,
    Cancelled,
    Capacity { what: String, most: u64 },
    Lost(u32),
    Other(String),
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Failure {
        match *error {
            Error::Limit(Limit::Time) => Failure::Time,
            Error::Limit(Limit::Memory) => Failure::Memory,
            Error::Limit(Limit::Cancelled) => Failure::Cancelled,
            Error::Limit(Limit::Capacity { what, most }) => {
                Failure::Capacity { what: what.to_owned(), most }
            }
            Error::Lost(node) => Failure::Lost(node),
            _ => Failure::Other(error.to_string()),
        }
    }
}

impl Failure {
    pub fn into_error(self, from: NodeId) -> Error {
        match self {
            Failure::Time => Limit::Time.into(),
            Failure::Memory => Limit::Memory.into(),
            Failure::Cancelled => Error::Transport(format!("node {from} was interrupted")),
            // A process fails once, so this leaks once.
            Failure::Capacity { what, most } => Limit::Capacity { what: what.leak(), most }.into(),
            Failure::Lost(node) => Error::Lost(node),
            Failure::Other(message) => Error::Transport(format!("on node {from}: {message}")),
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Frame<V: Copy> {
    Message(Message<V>),
    Notice(Box<Notice>),
}

fn append(tag: u8, value: &impl Serialize, frame: &mut Vec<u8>) {
    frame.push(tag);
    *frame = postcard::to_extend(value, std::mem::take(frame)).expect("a vector takes any value");
}

pub(super) fn encode_notice(notice: &Notice, frame: &mut Vec<u8>) {
    append(NOTICE, notice, frame);
}

pub(super) fn encode<V: Variable>(message: &Message<V>, frame: &mut Vec<u8>) {
    let Message::Batch(Batch { kind, records, .. }) = message else {
        return append(SIGNAL, message, frame);
    };
    frame.push(FIRST_BATCH + *kind as u8);
    let start = frame.len();
    frame.resize(start + records.len() * Record::<V>::BYTES, 0);
    for (bytes, &Record { variable, word }) in
        frame[start..].chunks_exact_mut(Record::<V>::BYTES).zip(records)
    {
        bytes[..size_of::<V>()].copy_from_slice(bytemuck::bytes_of(&variable));
        bytes[size_of::<V>()..].copy_from_slice(&word.to_le_bytes());
    }
}

pub(super) fn decode<V: Variable>(frame: &[u8], from: NodeId) -> Result<Frame<V>, Error> {
    let record = |bytes: &[u8]| {
        let (variable, word) = bytes.split_at(size_of::<V>());
        Record {
            variable: bytemuck::pod_read_unaligned(variable),
            word: bytemuck::pod_read_unaligned(word),
        }
    };
    let decoded = match frame {
        [NOTICE, rest @ ..] => postcard::from_bytes(rest).ok().map(Frame::Notice),
        [SIGNAL, rest @ ..] => postcard::from_bytes(rest).ok().map(Frame::Message),
        [tag, rest @ ..] if rest.len().is_multiple_of(Record::<V>::BYTES) => {
            Kind::ALL.get(usize::from(tag - FIRST_BATCH)).map(|&kind| {
                let records = rest.chunks_exact(Record::<V>::BYTES).map(record).collect();
                Frame::Message(Message::Batch(Batch { kind, from, records }))
            })
        }
        _ => None,
    };
    decoded.ok_or_else(|| {
        Error::Transport(format!(
            "node {from} sent a malformed frame; is it another version of dsolve?"
        ))
    })
}

/// Any bytes are either refused, or mean the same after encoding.
#[cfg(any(test, fuzzing))]
pub(crate) fn assert_survives_encoding(bytes: &[u8]) {
    let (Ok(decoded), mut again) = (decode::<u64>(bytes, 1), Vec::new()) else { return };
    match &decoded {
        Frame::Message(message) => encode(message, &mut again),
        Frame::Notice(notice) => encode_notice(notice, &mut again),
    }
    assert_eq!(decode(&again, 1), Ok(decoded));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn a_batch_comes_back(kind in prop::sample::select(&Kind::ALL[..]), records: Vec<([u8; 5], u32)>) {
            let records = records.into_iter().map(|(variable, word)| Record { variable, word }).collect();
            let (message, mut frame) = (Message::Batch(Batch { kind, from: 3, records }), Vec::new());
            encode(&message, &mut frame);
            prop_assert_eq!(decode(&frame, 3), Ok(Frame::Message(message)));
        }

        #[test]
        fn any_bytes_are_refused_or_survive_encoding(bytes in prop::collection::vec(prop_oneof![0..9u8, any::<u8>()], 0..30)) {
            assert_survives_encoding(&bytes);
        }
    }
}
