//! The messages in flight, and one node's view of them during a step.
//!
//! Invariant: `in_flight` counts, for each link, the messages that its receiver has not taken in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Fault, Model, Time, nanoseconds};
use crate::graph::Variable;
use crate::mix::mix;
use crate::partition::NodeId;
use crate::solver::{Envelope, Error, Message};
use crate::transport::Transport;

/// A message's length beyond its records: our header and the network's.
const HEADER_BYTES: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Parcel {
    arrival: Time,
    /// Messages that arrive together are taken in the order that they were sent.
    serial: u64,
    from: NodeId,
    slot: u32,
}

pub(super) struct Wires<'a, V: Variable> {
    model: &'a Model,
    nodes: usize,
    /// The most messages in flight on one link.
    window: u32,
    in_flight: Vec<u32>,
    inboxes: Vec<BinaryHeap<Reverse<Parcel>>>,
    messages: Vec<Option<Message<V>>>,
    free_slots: Vec<u32>,
    /// When each node's port has sent all that it was given.
    port_free_at: Vec<Time>,
    serial: u64,
    /// The node whose step it is, and when that began.
    current: NodeId,
    now: Time,
    accepted: Vec<Envelope<V>>,
    /// Processor time that this step has spent on the network.
    overhead: f64,
    /// Nodes that may have something new to do, and from when.
    pub wakings: Vec<(NodeId, Time)>,
}

fn bytes_of<V: Variable>(message: &Message<V>) -> f64 {
    (HEADER_BYTES + message.payload_bytes()) as f64
}

impl<'a, V: Variable> Wires<'a, V> {
    pub fn new(model: &'a Model, nodes: usize, window: usize) -> Self {
        Wires {
            model,
            nodes,
            window: window as u32,
            in_flight: vec![0; nodes * nodes],
            inboxes: vec![BinaryHeap::new(); nodes],
            messages: Vec::new(),
            free_slots: Vec::new(),
            port_free_at: vec![0; nodes],
            serial: 0,
            current: 0,
            now: 0,
            accepted: Vec::new(),
            overhead: 0.0,
            wakings: Vec::new(),
        }
    }

    pub fn begin_step(&mut self, node: NodeId, now: Time) {
        (self.current, self.now, self.overhead) = (node, now, 0.0);
    }

    pub fn overhead(&self) -> f64 {
        self.overhead
    }

    fn charge(&mut self, message: &Message<V>) {
        self.overhead +=
            self.model.network.per_message + self.model.network.per_byte * bytes_of(message);
    }

    /// Sends off what the step made. It leaves when the step is over, at `end`.
    pub fn end_step(&mut self, end: Time) {
        let (from, network) = (self.current, self.model.network);
        for Envelope { to, message } in self.accepted.drain(..) {
            let port_free_at = &mut self.port_free_at[from as usize];
            *port_free_at = end
                .max(*port_free_at)
                .saturating_add((bytes_of(&message) * 1e9 / network.bandwidth) as Time);
            let jitter =
                mix(self.serial, self.model.seed) % nanoseconds(network.jitter).saturating_add(1);
            let mut arrival =
                port_free_at.saturating_add(nanoseconds(network.latency)).saturating_add(jitter);
            for fault in &self.model.faults {
                if let Fault::Hold { from: held_from, to: held_to, during } = fault
                    && (*held_from, *held_to) == (from, to)
                    && arrival >= nanoseconds(during.start)
                {
                    arrival = arrival.max(nanoseconds(during.end));
                }
            }
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.messages.push(None);
                self.messages.len() as u32 - 1
            });
            self.messages[slot as usize] = Some(message);
            self.inboxes[to as usize].push(Reverse(Parcel {
                arrival,
                serial: self.serial,
                from,
                slot,
            }));
            self.serial += 1;
            self.wakings.push((to, arrival));
        }
    }

    pub fn next_arrival(&self, node: NodeId) -> Option<Time> {
        self.inboxes[node as usize].peek().map(|Reverse(parcel)| parcel.arrival)
    }
}

impl<V: Variable> Transport<V> for Wires<'_, V> {
    fn try_send(&mut self, envelope: Envelope<V>) -> Result<Option<Envelope<V>>, Error> {
        let in_flight =
            &mut self.in_flight[self.current as usize * self.nodes + envelope.to as usize];
        if *in_flight >= self.window {
            return Ok(Some(envelope));
        }
        *in_flight += 1;
        self.charge(&envelope.message);
        self.accepted.push(envelope);
        Ok(None)
    }

    fn try_receive(&mut self) -> Result<Option<Message<V>>, Error> {
        if self.next_arrival(self.current).is_none_or(|arrival| arrival > self.now) {
            return Ok(None);
        }
        let Reverse(Parcel { from, slot, .. }) =
            self.inboxes[self.current as usize].pop().expect("one has arrived");
        let in_flight = &mut self.in_flight[from as usize * self.nodes + self.current as usize];
        if *in_flight == self.window {
            self.wakings
                .push((from, self.now.saturating_add(nanoseconds(self.model.network.latency))));
        }
        *in_flight -= 1;
        self.free_slots.push(slot);
        let message = self.messages[slot as usize].take().expect("a parcel has its message");
        self.charge(&message);
        Ok(Some(message))
    }
}
