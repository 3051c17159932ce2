//! One node: messages in, a bounded slice of work, messages out.
//!
//! A driver calls, in any order: [`Node::handle`] for each message that arrives, which never
//! refuses one; [`Node::work`] while the node [`Node::is_runnable`]; [`Node::outgoing`] to take what
//! it sends; and [`Node::start_wave`] when it [`Node::wants_wave`] and the run seems quiet.
//!
//! Invariant: `idle` means that no queue, lane or task here holds work that the node may do.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::config::{Config, Order, Scope};
use super::coordinator::Coordinator;
use super::counters::Counters;
use super::dependencies::{Answer, Dependencies, Widths};
use super::error::Error;
use super::fan_out::FanOut;
use super::frontier::Frontier;
use super::message::{
    Backlog, Batch, COORDINATOR, Command, ESSENTIAL, Envelope, Grant, Kind, Message, Record,
    Report, Tally,
};
use super::outbox::Outbox;
use super::sieve::Sieve;
use super::stakes::Stakes;
use super::table::Table;
use super::work::{Operation, Work};
use crate::graph::{BooleanGraph, Fact};
use crate::memory::PagedVec;
use crate::partition::NodeId;

/// Work after which a node that lives from hand to mouth still sends what it has for others.
const FLUSH_PERIOD_DRY: u64 = 4096;
/// A node with plenty to do sends part-filled batches after it could have filled each this often.
const FLUSH_PERIOD_BATCHES: u64 = 32;

/// A pass over part of the table, which takes several slices of work.
#[derive(Clone, Debug, Hash)]
pub(super) struct Sweep {
    pub action: Action,
    pub positions: Range<usize>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Action {
    Seed,
    Close { stratum: u8, value: bool, last: bool },
    Gather { stratum: u8 },
    List,
}

#[derive(Clone)]
pub(crate) struct Node<G: BooleanGraph> {
    pub(super) id: NodeId,
    pub(super) graph: G,
    pub(super) config: Config<G::Variable>,
    pub(super) table: Table<G::Variable>,
    pub(super) frontier: Frontier,
    pub(super) dependencies: Dependencies,
    pub(super) outbox: Outbox<G::Variable>,
    pub(super) fan_out: FanOut<G::Variable>,
    pub(super) scratch: Box<Scratch<G::Variable>>,
    pub(super) sweep: Option<Sweep>,
    pub(super) stakes: Stakes,
    /// By local index, when a proof is wanted.
    pub(super) witnesses: PagedVec<G::Variable>,
    /// Variables of the proof that are not yet reported.
    pub(super) unreported: Vec<u32>,
    pub(super) coordinator: Option<Box<Coordinator<G::Variable>>>,
    received: u64,
    probed: bool,
    halted: bool,
    pub(super) idle: bool,
    stopped: bool,
    pub(super) work_done: Work,
    effort_at_flush: u64,
    pub(super) expanded_edges: u64,
}

/// Buffers that mean nothing between two pieces of work.
#[derive(Clone)]
pub(super) struct Scratch<V> {
    pub indices: Vec<u32>,
    pub sieves: [Sieve; 2],
    pub variables: Vec<V>,
    pub answers: Vec<Answer>,
}

impl<G: BooleanGraph> Node<G> {
    pub fn new(id: NodeId, graph: G, config: Config<G::Variable>) -> Self {
        let grant = match config.order {
            Order::Levels => Grant::Nothing,
            _ if !config.explores_in_rounds => Grant::Unlimited,
            _ => Grant::Round { focus: config.root_stratum, quota: config.batch_records as u32 },
        };
        let mut node = Node {
            id,
            graph,
            config,
            table: Table::new(config.dense, id),
            frontier: Frontier::new(config.order, grant),
            dependencies: Dependencies::new(Widths::new(config.nodes)),
            outbox: Outbox::new(id, &config),
            fan_out: FanOut::new(config.batch_records),
            scratch: Box::new(Scratch {
                indices: Vec::new(),
                sieves: Default::default(),
                variables: Vec::new(),
                answers: Vec::new(),
            }),
            sweep: None,
            stakes: Stakes::default(),
            witnesses: PagedVec::new(),
            unreported: Vec::new(),
            coordinator: (id == COORDINATOR).then(|| Box::new(Coordinator::new())),
            received: 0,
            probed: false,
            halted: false,
            idle: false,
            stopped: false,
            work_done: Work::default(),
            effort_at_flush: 0,
            expanded_edges: 0,
        };
        if config.owners.owner(&node.graph, config.query.root) == id {
            let root = [Record { variable: config.query.root, word: ESSENTIAL }];
            node.handle_exp(id, &root);
            let indices = node.table.visit(&root, &mut node.scratch.indices, |_, _, _| {});
            node.stakes.root_index = Some(indices[0]);
        }
        if config.query.scope == Scope::All && config.dense.is_some() {
            node.sweep = Some(Sweep { action: Action::Seed, positions: 0..node.table.len() });
        }
        node
    }

    /// Takes in a message from another node.
    #[inline]
    pub fn handle(&mut self, message: Message<G::Variable>) -> Result<(), Error> {
        self.received += u64::from(matches!(message, Message::Batch(_) | Message::Verdict(_)));
        self.idle = false;
        self.dispatch(message)
    }

    /// Works until it is idle, its outbox is full, or about `budget` records have been handled or made.
    #[inline]
    pub fn work(&mut self, budget: u64) -> Result<(), Error> {
        let end = self.effort() + budget;
        while !self.idle && !self.stopped {
            if self.stakes.verdict.is_some() && !self.stakes.announced {
                self.announce();
            }
            if let Some(message) = self.outbox.next_own() {
                self.dispatch(message)?;
            } else if self.outbox.is_full() {
                break;
            } else if self.effort() >= end {
                let lanes_full = u64::from(self.config.nodes) * self.config.batch_records as u64;
                if self.effort() - self.effort_at_flush >= FLUSH_PERIOD_BATCHES * lanes_full {
                    self.outbox.flush_own();
                    self.flush_others();
                }
                break;
            } else if !self.advance()? {
                self.run_dry();
            }
        }
        Ok(())
    }

    /// Does one piece of the most urgent work; false if there is none. Values go first, because
    /// they may end the run.
    #[inline(always)]
    fn advance(&mut self) -> Result<bool, Error> {
        if self.dependencies.has_answers() {
            self.propagate();
        } else if self.fan_out.is_paused() {
            self.fan_out.resume(
                &self.graph,
                self.config.owners,
                &mut self.outbox,
                &mut self.work_done,
            );
        } else if self.sweep.is_some() {
            self.continue_sweep();
        } else if let Some(stratum) = self.frontier.next_stratum() {
            self.expand(stratum)?;
        } else if !self.unreported.is_empty() {
            self.report_proof();
        } else if let Some(coordinator) = &mut self.coordinator {
            let returned = coordinator.return_values(
                self.config.batch_records,
                &self.config,
                &mut self.outbox,
            );
            self.work_done.add(Operation::Other, returned);
            return Ok(returned > 0);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// With nothing queued, the lanes are all that is left; after them the node is idle.
    #[inline(always)]
    fn run_dry(&mut self) {
        let more_to_do = self.outbox.flush_own();
        if !more_to_do || self.effort() - self.effort_at_flush >= FLUSH_PERIOD_DRY {
            self.flush_others();
        }
        if more_to_do {
            return;
        }
        if self.probed {
            self.report();
        } else {
            self.idle = true;
        }
    }

    #[inline(always)]
    fn flush_others(&mut self) {
        self.outbox.flush_others();
        self.effort_at_flush = self.effort();
    }

    pub fn backlog(&mut self) -> Backlog {
        Backlog {
            obligations: self.stakes.obligations > 0,
            ..self.frontier.backlog(&mut self.table)
        }
    }

    #[cold]
    fn report(&mut self) {
        self.probed = false;
        let tally = Tally { sent: self.outbox.sent, received: self.received };
        let backlog = self.backlog();
        self.outbox.signal(COORDINATOR, Message::Report(Box::new(Report { tally, backlog })));
    }

    #[cold]
    fn announce(&mut self) {
        if let Some(value) = self.stakes.verdict {
            self.stakes.announced = true;
            self.outbox.signal(COORDINATOR, Message::Verdict(value));
        }
    }

    #[inline(always)]
    fn dispatch(&mut self, message: Message<G::Variable>) -> Result<(), Error> {
        match message {
            _ if self.stopped => Ok(()),
            Message::Batch(batch) => self.handle_batch(batch),
            signal => self.handle_signal(signal),
        }
    }

    fn handle_batch(
        &mut self,
        Batch { kind, from, records }: Batch<G::Variable>,
    ) -> Result<(), Error> {
        match kind {
            Kind::Exp => {
                self.dependencies.check_room(self.table.len_after(records.len()), records.len())?;
                self.handle_exp(from, &records);
                self.work_done.add(
                    Operation::Lookup,
                    if self.config.dense.is_some() { 0 } else { records.len() },
                );
            }
            Kind::Evl => self.handle_evl(&records),
            Kind::Justify => self.handle_justify(&records),
            Kind::Fact => self.handle_facts(&records),
            Kind::Open => self.coordinator.as_mut().expect(MISROUTED).handle_open(from, &records),
            Kind::Assign => self.handle_assign(&records),
        }
        self.work_done.add(kind.operation(), records.len());
        self.work_done.add(Operation::Batch, 1);
        self.outbox.recycle(records);
        Ok(())
    }

    #[cold]
    fn handle_signal(&mut self, message: Message<G::Variable>) -> Result<(), Error> {
        let Node { coordinator, graph, config, outbox, .. } = self;
        match message {
            Message::Batch(_) => unreachable!("a batch is not a signal"),
            Message::Verdict(value) => {
                coordinator.as_mut().expect(MISROUTED).handle_verdict(value, config, outbox)
            }
            Message::Report(report) => coordinator
                .as_mut()
                .expect(MISROUTED)
                .handle_report(*report, graph, config, outbox)?,
            Message::Probe(command) => {
                self.probed = true;
                self.obey(command);
            }
            Message::Halt => {
                self.halted = true;
                self.frontier.grant(Grant::Nothing);
            }
            Message::Stop => self.stopped = true,
        }
        Ok(())
    }

    fn obey(&mut self, command: Command) {
        let (action, positions) = match command {
            Command::Continue => return,
            Command::Explore(_) if self.halted => return,
            Command::Explore(grant) => return self.frontier.grant(grant),
            Command::Justify => return self.begin_proof(),
            Command::Close { stratum, sign, last } => (
                Action::Close { stratum, value: sign.default_value(), last },
                self.frontier.maybe_open(stratum),
            ),
            Command::Gather { stratum, last } => {
                self.stakes.nobody_waits = last;
                if last {
                    self.dependencies.forget();
                }
                (Action::Gather { stratum }, self.frontier.maybe_open(stratum))
            }
            Command::List => (Action::List, 0..self.table.len()),
        };
        self.sweep = Some(Sweep { action, positions });
    }

    fn continue_sweep(&mut self) {
        let Some(Sweep { action, positions }) = self.sweep.take() else { return };
        let slice = positions.start..positions.end.min(positions.start + self.config.batch_records);
        if slice.end < positions.end {
            self.sweep = Some(Sweep { action, positions: slice.end..positions.end });
        }
        self.work_done.add(Operation::Other, slice.len());
        match action {
            Action::Seed => self.seed(slice),
            Action::Close { stratum, value, last } => self.close(stratum, slice, value, last),
            Action::Gather { stratum } => self.gather(stratum, slice),
            Action::List => self.list(slice),
        }
    }

    /// Messages for other nodes. The driver removes those that the transport accepts.
    #[inline(always)]
    pub fn outgoing(&mut self) -> &mut VecDeque<Envelope<G::Variable>> {
        &mut self.outbox.ready
    }

    /// Whether [`Node::work`] would do something.
    #[inline(always)]
    pub fn is_runnable(&self) -> bool {
        !self.idle && !self.stopped && !self.outbox.is_full()
    }

    /// Whether the coordinator has said that the run is over.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// Whether this node is the coordinator and needs another wave. Waves are correct at any time,
    /// but wasted while work goes on, so the driver, which has a clock, picks the moment.
    pub fn wants_wave(&self) -> bool {
        self.idle && self.coordinator.as_ref().is_some_and(|coordinator| coordinator.wants_wave())
    }

    pub fn start_wave(&mut self) {
        self.idle = false;
        self.coordinator.as_mut().expect(MISROUTED).start_wave(
            Command::Continue,
            &self.config,
            &mut self.outbox,
        );
    }

    /// On the coordinator, the root's value once the run is complete.
    #[inline(always)]
    pub fn outcome(&self) -> Option<bool> {
        self.coordinator.as_ref()?.outcome()
    }

    /// On the coordinator, passes on the facts that have arrived since the last call.
    #[inline(always)]
    pub fn drain_facts(&mut self, sink: &mut dyn FnMut(Fact<G::Variable>)) {
        if let Some(coordinator) = &mut self.coordinator {
            coordinator.facts.drain(..).for_each(sink);
        }
    }

    #[inline(always)]
    pub fn effort(&self) -> u64 {
        self.work_done.effort()
    }

    #[inline(always)]
    pub fn work_done(&self) -> Work {
        let mut work = self.work_done;
        work.add(Operation::Store, self.dependencies.len());
        work
    }

    /// Everything but the times, which only a driver knows.
    pub fn counters(&self) -> Counters {
        let memory = self.table.bytes()
            + self.frontier.bytes()
            + self.dependencies.bytes()
            + self.outbox.bytes()
            + self.fan_out.bytes()
            + self.witnesses.bytes()
            + self.coordinator.as_ref().map_or(0, |coordinator| coordinator.bytes());
        Counters {
            work: self.work_done(),
            variables: self.work_done.count(Operation::Variable),
            edges: self.expanded_edges,
            dependencies: self.dependencies.len() as u64,
            memory: memory as u64,
            ..self.outbox.counters
        }
    }
}

pub(super) const MISROUTED: &str = "only the coordinator gets this message";

/// Covers what decides the node's future, and leaves out what only measures its past.
impl<G: BooleanGraph> Hash for Node<G> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.table, &self.frontier, &self.dependencies, &self.outbox, &self.fan_out).hash(hasher);
        (&self.sweep, &self.stakes, &self.witnesses, &self.unreported, &self.coordinator)
            .hash(hasher);
        (self.id, self.received, self.probed, self.halted, self.idle, self.stopped).hash(hasher);
    }
}
