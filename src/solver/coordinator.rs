//! Node 0's second job: to decide, each time all nodes are quiescent, what they do next.
//!
//! Invariant: a stratum is closed only when neither it nor an inner one has a waiting variable and
//! no inner one has an open variable. Its open variables then depend only on each other.

use super::config::{Config, Evidence, Order, Scope};
use super::error::Error;
use super::message::{Backlog, Command, Grant, Kind, Message, Record, Report, pack};
use super::outbox::Outbox;
use super::remainder::{self, Member};
use super::termination::{FourCounter, Wave};
use crate::graph::{BooleanGraph, Fact, Sign, Variable};
use crate::memory::PagedVec;
use crate::partition::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Solving,
    Gathering,
    /// The values of the remainder are going back; this many have gone.
    Returning(usize),
    Reporting,
    Finished,
}

enum Next {
    Run(Command),
    /// The root's value follows from the backlog alone.
    Answer(bool),
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Coordinator<V: Variable> {
    phase: Phase,
    pub detector: FourCounter,
    pub backlog: Backlog,
    verdict: Option<bool>,
    remainder: PagedVec<Member<V>>,
    /// Facts that the driver has not yet passed on.
    pub facts: Vec<Fact<V>>,
}

impl<V: Variable> Coordinator<V> {
    pub fn new() -> Self {
        Coordinator {
            phase: Phase::Solving,
            detector: FourCounter::default(),
            backlog: Backlog::default(),
            verdict: None,
            remainder: PagedVec::new(),
            facts: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.remainder.bytes()
    }

    /// The verdict, once nothing else is left to fetch.
    pub fn outcome(&self) -> Option<bool> {
        self.verdict.filter(|_| self.phase == Phase::Finished)
    }

    pub fn wants_wave(&self) -> bool {
        !self.detector.is_running() && !matches!(self.phase, Phase::Finished | Phase::Returning(_))
    }

    pub fn start_wave(&mut self, command: Command, config: &Config<V>, outbox: &mut Outbox<V>) {
        self.detector.begin(config.nodes, command != Command::Continue);
        self.backlog = Backlog::default();
        outbox.broadcast(&Message::Probe(command));
    }

    pub fn handle_verdict(&mut self, value: bool, config: &Config<V>, outbox: &mut Outbox<V>) {
        if self.verdict.is_some() {
            debug_assert_eq!(self.verdict, Some(value));
        } else if config.query.wants_only_the_verdict() {
            self.finish(value, outbox);
        } else {
            self.verdict = Some(value);
            if config.query.scope == Scope::Root {
                outbox.broadcast(&Message::Halt);
            }
        }
    }

    pub fn handle_open(&mut self, from: NodeId, records: &[Record<V>]) {
        records.iter().for_each(|record| self.remainder.push(Member::new(from, *record)));
    }

    pub fn handle_report<G: BooleanGraph<Variable = V>>(
        &mut self,
        report: Report,
        graph: &G,
        config: &Config<V>,
        outbox: &mut Outbox<V>,
    ) -> Result<(), Error> {
        self.backlog.merge(report.backlog);
        if self.detector.count(report.tally) != Wave::Quiescent {
            return Ok(());
        }
        self.handle_quiescence(graph, config, outbox)
    }

    pub fn handle_quiescence<G: BooleanGraph<Variable = V>>(
        &mut self,
        graph: &G,
        config: &Config<V>,
        outbox: &mut Outbox<V>,
    ) -> Result<(), Error> {
        match self.phase {
            Phase::Solving => match self.decide(config) {
                Next::Run(command) => self.start_wave(command, config, outbox),
                Next::Answer(value) => self.finish(value, outbox),
            },
            Phase::Gathering => {
                remainder::solve(graph, &mut self.remainder)?;
                self.phase = Phase::Returning(0);
            }
            Phase::Reporting => self.finish(self.verdict.expect("the root is settled"), outbox),
            Phase::Returning(_) | Phase::Finished => {}
        }
        Ok(())
    }

    fn decide(&mut self, config: &Config<V>) -> Next {
        let Backlog { waiting, open_mu, open_nu, obligations, expanded } = self.backlog;
        let only_the_verdict = config.query.wants_only_the_verdict();
        let open = open_mu | open_nu;
        if only_the_verdict && !obligations {
            return Next::Answer(config.root_sign.default_value());
        }
        if config.query.scope == Scope::Root && self.verdict.is_some() {
            self.phase = Phase::Reporting;
            return Next::Run(Command::Justify);
        }
        if open | waiting == 0 {
            if config.query.evidence == Evidence::None {
                return Next::Answer(self.verdict.expect("the root is settled"));
            }
            self.phase = Phase::Reporting;
            return Next::Run(Command::List);
        }
        if waiting.trailing_zeros() <= open.trailing_zeros() {
            // Each round is as long as all before it twice over, so there are few of them.
            let quota = expanded.saturating_mul(2).max(config.batch_records as u32);
            return Next::Run(Command::Explore(match config.order {
                Order::Levels => Grant::Level,
                _ => Grant::Round { focus: waiting.trailing_zeros() as u8, quota },
            }));
        }
        let stratum = open.trailing_zeros() as u8;
        let is_last = (open | waiting) >> stratum == 1;
        let sign = match (open_mu >> stratum & 1, open_nu >> stratum & 1) {
            (1, 0) => Sign::Mu,
            (0, 1) => Sign::Nu,
            _ => {
                self.phase = Phase::Gathering;
                return Next::Run(Command::Gather { stratum, last: is_last });
            }
        };
        if only_the_verdict && stratum == config.root_stratum {
            return Next::Answer(sign.default_value());
        }
        // A proof needs the propagation anyway: that is how a closed variable learns its witness.
        let last = !config.query.wants_proof() && is_last;
        Next::Run(Command::Close { stratum, sign, last })
    }

    /// Sends up to `most` values of the remainder back to their owners, and says how many.
    pub fn return_values(
        &mut self,
        most: usize,
        config: &Config<V>,
        outbox: &mut Outbox<V>,
    ) -> usize {
        let Phase::Returning(done) = self.phase else { return 0 };
        let end = self.remainder.len().min(done + most);
        for member in &self.remainder[done..end] {
            // Naming the witness costs a cache miss, and only a proof needs it.
            let witness = match config.query.wants_proof() {
                true => self.remainder[member.witness as usize].variable,
                false => V::zeroed(),
            };
            outbox.push(Kind::Assign, member.owner, witness, pack(member.index, member.value));
        }
        self.phase = Phase::Returning(end);
        if end == self.remainder.len() {
            (self.phase, self.remainder) = (Phase::Solving, PagedVec::new());
            // This node was busy without a message, so earlier waves no longer count.
            self.detector = FourCounter::default();
            self.start_wave(Command::Continue, config, outbox);
        }
        end - done
    }

    fn finish(&mut self, value: bool, outbox: &mut Outbox<V>) {
        (self.verdict, self.phase) = (Some(value), Phase::Finished);
        outbox.broadcast(&Message::Stop);
    }
}
