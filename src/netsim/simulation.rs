//! The discrete-event loop.
//!
//! Invariant: steps are taken in the order of their virtual start. A step sees only messages that
//! have arrived by then, and what it sends leaves at its end, so no effect precedes its cause.
//! A node that can do something has an alarm set for the first moment that it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::wires::Wires;
use super::{Fault, Model, Time, nanoseconds};
use crate::api::Solution;
use crate::graph::{BooleanGraph, Fact};
use crate::partition::NodeId;
use crate::solver::{Config, Counters, Error, Node, Work};
use crate::transport::{Monitor, QUIET, catch_panic, step};

/// Steps for each node between two updates of the monitor.
const PUBLISH_STEPS: u64 = 32;

struct Seat<G: BooleanGraph> {
    node: Node<G>,
    slowness: f64,
    alarm: Option<Time>,
    /// The end of its last step in which something happened.
    free_at: Time,
    busy: Time,
    charged: Work,
}

struct Simulation<'a, G: BooleanGraph> {
    model: &'a Model,
    seats: Vec<Seat<G>>,
    wires: Wires<'a, G::Variable>,
    /// An entry that is not its node's `alarm` has been superseded.
    alarms: BinaryHeap<Reverse<(Time, NodeId)>>,
    now: Time,
}

/// Solves the configured query. The solution's times are virtual.
pub(crate) fn run<G: BooleanGraph + Copy>(
    graph: G,
    config: Config<G::Variable>,
    model: &Model,
    monitor: &Monitor,
    sink: &mut dyn FnMut(Fact<G::Variable>),
) -> Result<Solution, Error> {
    if let Some(node) =
        model.faults.iter().map(Fault::greatest_node).find(|&node| node >= config.nodes)
    {
        return Err(Error::Transport(format!(
            "a fault names node {node}, but the last node is {}",
            config.nodes - 1
        )));
    }
    monitor.reset(config.nodes);
    let seat = |id| {
        let slow = |fault: &Fault| match *fault {
            Fault::Slow { node, factor } if node == id => factor,
            _ => 1.0,
        };
        let slowness = model.faults.iter().map(slow).product();
        Seat {
            node: Node::new(id, graph, config),
            slowness,
            alarm: Some(0),
            free_at: 0,
            busy: 0,
            charged: Work::default(),
        }
    };
    let mut simulation = Simulation {
        model,
        seats: (0..config.nodes).map(seat).collect(),
        wires: Wires::new(model, config.nodes as usize, config.queued_batches),
        alarms: (0..config.nodes).map(|id| Reverse((0, id))).collect(),
        now: 0,
    };
    let value = catch_panic(|| simulation.run(monitor, sink));
    simulation.publish(monitor);
    Ok(Solution {
        value: value?,
        nodes: monitor.counters(),
        workers: 1,
        elapsed: Duration::from_nanos(simulation.now),
    })
}

impl<G: BooleanGraph> Simulation<'_, G> {
    fn run(
        &mut self,
        monitor: &Monitor,
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<bool, Error> {
        let crash = |fault: &Fault| match *fault {
            Fault::Crash { node, at } => Some((nanoseconds(at), node)),
            _ => None,
        };
        let crashes: Vec<_> = self.model.faults.iter().filter_map(crash).collect();
        let noticed = crashes
            .iter()
            .map(|&(at, node)| (at.saturating_add(nanoseconds(self.model.network.latency)), node))
            .min();
        let mut steps = 0;
        while let Some(Reverse((time, id))) = self.alarms.pop() {
            if noticed.is_some_and(|(noticed, _)| time >= noticed) {
                break;
            }
            let has_crashed = crashes.iter().any(|&(at, node)| node == id && at <= time);
            if self.seats[id as usize].alarm.take_if(|alarm| *alarm == time).is_none()
                || has_crashed
            {
                continue;
            }
            self.now = time;
            self.take_step(id)?;
            let Seat { node, free_at, .. } = &mut self.seats[id as usize];
            node.drain_facts(sink);
            if let Some(value) = node.outcome() {
                self.now = *free_at;
                return Ok(value);
            }
            steps += 1;
            if steps % (PUBLISH_STEPS * self.seats.len() as u64) == 0 {
                self.publish(monitor);
                monitor.check()?;
            }
        }
        Err(Error::Lost(noticed.expect("without a crash, some node can always move").1))
    }

    fn take_step(&mut self, id: NodeId) -> Result<(), Error> {
        let seat = &mut self.seats[id as usize];
        self.wires.begin_step(id, self.now);
        let quiet_enough_at = |seat: &Seat<G>| {
            seat.node.wants_wave().then(|| seat.free_at.saturating_add(nanoseconds(QUIET)))
        };
        if quiet_enough_at(seat).is_some_and(|time| time <= self.now)
            && self.wires.next_arrival(id).is_none_or(|time| time > self.now)
        {
            seat.node.start_wave();
        }
        if step(&mut seat.node, &mut self.wires)? {
            let work = seat.node.work_done();
            let cost =
                self.model.costs.of(&work.since(&std::mem::replace(&mut seat.charged, work)))
                    + self.wires.overhead();
            let duration = ((cost * seat.slowness) as Time).max(1);
            (seat.free_at, seat.busy) =
                (self.now.saturating_add(duration), seat.busy.saturating_add(duration));
            self.wires.end_step(seat.free_at);
            // Room on a link may have come during the step, so a blocked node looks once more.
            if seat.node.is_runnable() || !seat.node.outgoing().is_empty() {
                self.wires.wakings.push((id, seat.free_at));
            }
        }
        let later = [quiet_enough_at(seat), self.wires.next_arrival(id)];
        self.wires.wakings.extend(later.into_iter().flatten().map(|time| (id, time)));
        for (id, time) in self.wires.wakings.drain(..) {
            let seat = &mut self.seats[id as usize];
            let time = time.max(seat.free_at);
            if seat.alarm.is_none_or(|alarm| time < alarm) {
                seat.alarm = Some(time);
                self.alarms.push(Reverse((time, id)));
            }
        }
        Ok(())
    }

    fn publish(&self, monitor: &Monitor) {
        for (seat, id) in self.seats.iter().zip(0..) {
            let busy = seat.busy.saturating_sub(seat.free_at.saturating_sub(self.now));
            let [busy, idle] = [busy, self.now.saturating_sub(busy)].map(Duration::from_nanos);
            monitor.publish(id, Counters { busy, idle, ..seat.node.counters() });
        }
    }
}
