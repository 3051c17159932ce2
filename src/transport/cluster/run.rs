//! Drives this process's node through one run.

use std::hash::{Hash, Hasher};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3Default;

use super::wire::{self, Hello, Notice, PROTOCOL};
use super::{Cluster, NAP};
use crate::api::Solution;
use crate::graph::{BooleanGraph, Fact, Variable};
use crate::solver::{COORDINATOR, Config, Counters, Envelope, Error, Message, Node};
use crate::transport::{QUIET, SPIN, Transport, catch_panic, step};

const PROGRESS_PERIOD: Duration = Duration::from_millis(50);

impl<V: Variable> Transport<V> for Cluster<'_> {
    fn try_send(&mut self, envelope: Envelope<V>) -> Result<Option<Envelope<V>>, Error> {
        if !self.link.has_room(envelope.to) {
            return Ok(Some(envelope));
        }
        self.link.send(envelope.to, &mut |frame| wire::encode(&envelope.message, frame));
        Ok(None)
    }

    fn try_receive(&mut self) -> Result<Option<Message<V>>, Error> {
        self.receive()
    }
}

fn digest(write: impl FnOnce(&mut dyn Hasher)) -> u64 {
    let mut hasher = Xxh3Default::new();
    write(&mut hasher);
    hasher.finish()
}

struct Clock {
    started: Instant,
    busy: Duration,
}

impl Clock {
    fn stamp(&self, counters: Counters) -> Counters {
        Counters {
            busy: self.busy,
            idle: self.started.elapsed().saturating_sub(self.busy),
            ..counters
        }
    }
}

impl Cluster<'_> {
    /// Solves the query together with the other processes. `hash_input` must cover all that the
    /// graph's variables and edges depend on. Only the coordinator gets facts.
    pub fn run<G: BooleanGraph>(
        &mut self,
        graph: G,
        config: Config<G::Variable>,
        hash_input: &dyn Fn(&mut dyn Hasher),
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Error> {
        let hello = Hello {
            protocol: PROTOCOL,
            settings: digest(|mut hasher| config.hash(&mut hasher)),
            input: digest(hash_input),
        };
        self.monitor.reset(config.nodes);
        let mut node = Node::new(self.link.rank(), graph, config);
        catch_panic(|| {
            self.greet(hello, &mut node)?;
            let mut clock = Clock { started: Instant::now(), busy: Duration::ZERO };
            let value = self.drive(&mut node, &mut clock, sink)?;
            let elapsed = clock.started.elapsed();
            self.leave::<G::Variable>(value, clock.stamp(node.counters()))?;
            Ok(Solution {
                value,
                nodes: self.monitor.counters(),
                workers: config.nodes as usize,
                elapsed,
            })
        })
    }

    fn greet<G: BooleanGraph>(&mut self, own: Hello, node: &mut Node<G>) -> Result<(), Error> {
        self.verdict = None;
        self.peers.iter_mut().for_each(|peer| peer.has_left_run = false);
        self.tell_all(&Notice::Hello(own));
        // A process sends messages only when all agree, this one included.
        self.wait_for(
            |cluster, peer| cluster.peers[peer as usize].greeting.is_some(),
            |message| node.handle(message),
        )?;
        for peer in self.others() {
            let difference = match self.peers[peer as usize].greeting.take() {
                Some(theirs) if theirs.protocol != own.protocol => {
                    "run different versions of dsolve"
                }
                Some(theirs) if theirs.input != own.input => "have read different inputs",
                Some(theirs) if theirs.settings != own.settings => "were given different options",
                _ => continue,
            };
            return Err(Error::Transport(format!(
                "nodes {} and {peer} {difference}",
                self.link.rank()
            )));
        }
        Ok(())
    }

    fn drive<G: BooleanGraph>(
        &mut self,
        node: &mut Node<G>,
        clock: &mut Clock,
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<bool, Error> {
        let (mut last_progress, mut published) = (clock.started, clock.started);
        let (mut before, mut patience) = (clock.started, Duration::ZERO);
        loop {
            self.link.poll(patience)?;
            if !patience.is_zero() {
                before = Instant::now();
            }
            let has_progressed = step(node, self)?;
            node.drain_facts(sink);
            if let Some(value) = node.outcome().or(self.verdict) {
                return Ok(value);
            }
            if let Some(lost) =
                self.peers.iter().position(|peer| peer.is_gone && !peer.has_left_run)
            {
                return Err(Error::Lost(lost as u32));
            }
            let now = Instant::now();
            let quiet = now - last_progress;
            patience = Duration::ZERO;
            if has_progressed {
                (clock.busy, last_progress) = (clock.busy + (now - before), now);
            } else if node.wants_wave() && quiet >= QUIET {
                node.start_wave();
            } else if quiet < SPIN {
                std::thread::yield_now();
            } else {
                patience = NAP;
            }
            before = now;
            self.monitor.check()?;
            if now - published >= PROGRESS_PERIOD {
                published = now;
                self.publish(clock.stamp(node.counters()));
            }
        }
    }

    fn publish(&mut self, counters: Counters) {
        self.monitor.publish(self.link.rank(), counters);
        if !self.is_coordinator() && self.link.has_room(COORDINATOR) {
            self.tell(COORDINATOR, &Notice::Progress(counters));
        }
    }

    /// Messages that are still on their way cannot change the verdict, and are dropped.
    pub(super) fn leave<V: Variable>(
        &mut self,
        value: bool,
        counters: Counters,
    ) -> Result<(), Error> {
        self.monitor.publish(self.link.rank(), counters);
        self.tell_all(&Notice::Goodbye {
            verdict: self.is_coordinator().then_some(value),
            counters,
        });
        self.wait_for::<V>(|cluster, peer| cluster.peers[peer as usize].has_left_run, |_| Ok(()))?;
        // The others wait for this `Goodbye`, and this process may now be busy for long.
        // One that has finished meanwhile is not lost: it waits for nothing.
        self.wait_for::<V>(
            |cluster, peer| cluster.link.is_flushed() || cluster.peers[peer as usize].is_gone,
            |_| Ok(()),
        )
    }
}
