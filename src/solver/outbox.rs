//! Collects records into batches: one lane for each kind of record and destination.
//!
//! Invariant: a record is in a lane, in `own` or in `ready` until it is handled or handed to the
//! transport, and every lane that is not empty is listed in `filling_own` or `filling_other`.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use super::config::Config;
use super::counters::Counters;
use super::message::{Batch, Envelope, Kind, Message, Record};
use crate::graph::Variable;
use crate::partition::NodeId;

#[derive(Clone, Debug)]
pub(super) struct Outbox<V: Variable> {
    node: NodeId,
    nodes: u32,
    batch_records: usize,
    queued_batches: usize,
    /// By kind, then by destination. The rare kinds get their lanes when first used.
    lanes: Vec<Vec<Record<V>>>,
    filling_own: Vec<Kind>,
    filling_other: Vec<(Kind, NodeId)>,
    /// Messages from this node to itself, which skip the transport.
    own: VecDeque<Message<V>>,
    pub ready: VecDeque<Envelope<V>>,
    /// Counted messages for other nodes. They are in flight from the moment that they are `ready`.
    pub sent: u64,
    /// Only the message counts are used.
    pub counters: Counters,
    spare: Vec<Vec<Record<V>>>,
}

impl<V: Variable> Outbox<V> {
    pub fn new(node: NodeId, config: &Config<V>) -> Self {
        Outbox {
            node,
            nodes: config.nodes,
            batch_records: config.batch_records,
            queued_batches: config.queued_batches,
            lanes: Vec::new(),
            filling_own: Vec::new(),
            filling_other: Vec::new(),
            own: VecDeque::new(),
            ready: VecDeque::new(),
            sent: 0,
            counters: Counters::default(),
            spare: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let buffers =
            self.filling_other.len() + self.filling_own.len() + self.ready.len() + self.spare.len();
        buffers * self.batch_records * size_of::<Record<V>>() + size_of_val(&self.lanes[..])
    }

    /// Whether the node must stop making work for others until the transport has taken some.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.ready.len() >= self.queued_batches
    }

    #[inline(always)]
    fn lane(&self, kind: Kind, to: NodeId) -> usize {
        kind as usize * self.nodes as usize + to as usize
    }

    #[inline(always)]
    pub fn push(&mut self, kind: Kind, to: NodeId, variable: V, word: u32) {
        self.push_all(kind, std::iter::once((to, Record { variable, word })));
    }

    #[inline(always)]
    pub fn push_all(&mut self, kind: Kind, records: impl Iterator<Item = (NodeId, Record<V>)>) {
        let (first_lane, most) = (self.lane(kind, 0), self.batch_records);
        let mut lanes = self.lanes.get_mut(first_lane..).unwrap_or_default();
        for (to, record) in records {
            match lanes.get_mut(to as usize) {
                // One comparison finds a lane that is neither empty nor full.
                Some(lane) if lane.len().wrapping_sub(1) < most - 1 => lane.push(record),
                _ => {
                    self.begin_batch(kind, to, record);
                    lanes = &mut self.lanes[first_lane..];
                }
            }
        }
    }

    /// Like [`Outbox::push_all`], and faster, for records that all go to one node.
    #[inline(always)]
    pub fn push_to(
        &mut self,
        kind: Kind,
        to: NodeId,
        mut records: impl ExactSizeIterator<Item = Record<V>>,
    ) {
        while let Some(record) = records.next() {
            self.push_all(kind, std::iter::once((to, record)));
            let lane = self.lane(kind, to);
            let room = self.batch_records.saturating_sub(self.lanes[lane].len());
            if records.len() <= room {
                return self.lanes[lane].extend(records);
            }
            self.lanes[lane].extend(records.by_ref().take(room));
        }
    }

    /// Adds a record to the batch of the previous one, even if that is full.
    pub fn attach(&mut self, kind: Kind, to: NodeId, variable: V) {
        let lane = self.lane(kind, to);
        self.lanes[lane].push(Record { variable, word: 0 });
    }

    #[inline(never)]
    fn begin_batch(&mut self, kind: Kind, to: NodeId, record: Record<V>) {
        let lane = self.lane(kind, to);
        if lane >= self.lanes.len() {
            self.lanes.resize_with(self.lane(kind, self.nodes), Vec::new);
        }
        if !self.lanes[lane].is_empty() {
            self.seal(kind, to);
        } else if to == self.node {
            self.filling_own.push(kind);
        } else {
            self.filling_other.push((kind, to));
        }
        let mut records =
            self.spare.pop().unwrap_or_else(|| Vec::with_capacity(self.batch_records));
        records.push(record);
        self.lanes[lane] = records;
    }

    #[inline]
    fn seal(&mut self, kind: Kind, to: NodeId) {
        let lane = self.lane(kind, to);
        let records = std::mem::take(&mut self.lanes[lane]);
        let traffic = match kind {
            Kind::Exp => &mut self.counters.exp,
            Kind::Evl => &mut self.counters.evl,
            Kind::Justify | Kind::Fact => &mut self.counters.evidence,
            Kind::Open | Kind::Assign => &mut self.counters.remainder,
        };
        traffic.messages += records.len() as u64;
        traffic.batches += 1;
        if to != self.node {
            self.counters.crossing += records.len() as u64;
            self.counters.crossing_bytes += (records.len() * Record::<V>::BYTES) as u64;
            self.sent += 1;
        }
        self.post(to, Message::Batch(Batch { kind, from: self.node, records }));
    }

    /// Sends a message that is not a batch.
    pub fn signal(&mut self, to: NodeId, message: Message<V>) {
        if to != self.node {
            self.counters.termination += 1;
            self.sent += u64::from(matches!(message, Message::Verdict(_)));
        }
        self.post(to, message);
    }

    pub fn broadcast(&mut self, message: &Message<V>) {
        (0..self.nodes).for_each(|to| self.signal(to, message.clone()));
    }

    #[inline(always)]
    fn post(&mut self, to: NodeId, message: Message<V>) {
        if to == self.node {
            self.own.push_back(message);
        } else {
            self.ready.push_back(Envelope { to, message });
        }
    }

    /// Seals the lanes to this node itself; true if there were any.
    #[inline]
    pub fn flush_own(&mut self) -> bool {
        let any = !self.filling_own.is_empty();
        while let Some(kind) = self.filling_own.pop() {
            self.seal(kind, self.node);
        }
        any
    }

    #[inline]
    pub fn flush_others(&mut self) {
        while let Some((kind, to)) = self.filling_other.pop() {
            self.seal(kind, to);
        }
    }

    #[inline(always)]
    pub fn next_own(&mut self) -> Option<Message<V>> {
        self.own.pop_front()
    }

    /// Keeps a handled batch's buffer for a later one.
    #[inline(always)]
    pub fn recycle(&mut self, mut records: Vec<Record<V>>) {
        if self.spare.len() < self.queued_batches {
            records.clear();
            self.spare.push(records);
        }
    }
}

impl<V: Variable> Hash for Outbox<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let own = self.filling_own.iter().map(|&kind| (kind, self.node));
        for (kind, to) in own.chain(self.filling_other.iter().copied()) {
            (kind, to, &self.lanes[self.lane(kind, to)]).hash(hasher);
        }
        (&self.own, &self.ready, self.sent).hash(hasher);
    }
}
