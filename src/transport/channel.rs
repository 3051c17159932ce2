//! Runs all nodes in this process, with a bounded channel as each one's inbox.
//!
//! A run alternates between two formations. *Together*, the calling thread runs every node, so a
//! message costs no synchronisation: best while the frontier is narrow. *Apart*, the nodes are split
//! into teams, one for each worker thread. The nodes cannot tell the difference.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crossbeam::channel::{Receiver, Sender, bounded};
use crossbeam::sync::{Parker, Unparker};
use parking_lot::Mutex;

use super::team::{Formation, Seat, Team};
use super::{Monitor, catch_panic};
use crate::graph::{BooleanGraph, Fact, Variable};
use crate::solver::{Config, Error, Message, Node, Options};

/// What all teams of a run share.
pub(super) struct Network<'a, V: Variable> {
    pub senders: Vec<Sender<Message<V>>>,
    pub inboxes: Vec<Receiver<Message<V>>>,
    pub config: Config<V>,
    pub options: &'a Options,
    pub monitor: &'a Monitor,
    pub started: Instant,
    failure: Mutex<Option<Error>>,
}

/// What the teams of one formation share.
pub(super) struct Signals {
    /// For each node, how to wake the thread that runs it.
    pub bells: Vec<Unparker>,
    disbanded: AtomicBool,
}

impl Signals {
    pub fn is_disbanded(&self) -> bool {
        self.disbanded.load(Ordering::Relaxed)
    }

    fn disband(&self) {
        if !self.disbanded.swap(true, Ordering::Relaxed) {
            self.bells.iter().for_each(Unparker::unpark);
        }
    }
}

/// Solves the configured query, passing facts to `sink`. Also returns the most threads it used.
pub(crate) fn run<G: BooleanGraph + ?Sized>(
    graph: &G,
    config: Config<G::Variable>,
    options: &Options,
    monitor: &Monitor,
    sink: &mut dyn FnMut(Fact<G::Variable>),
) -> Result<(bool, usize), Error> {
    let (senders, inboxes) = (0..config.nodes).map(|_| bounded(config.queued_batches)).unzip();
    let network = Network {
        senders,
        inboxes,
        config,
        options,
        monitor,
        started: Instant::now(),
        failure: Mutex::new(None),
    };
    monitor.reset(config.nodes);
    let mut seats: Vec<_> =
        (0..config.nodes).map(|id| Seat::new(Node::new(id, graph, config))).collect();

    let workers = options.max_workers.clamp(1, options.nodes);
    let mut patience = if workers > 1 { 8 * config.batch_records as u64 } else { u64::MAX };
    let effort = |seats: &[Seat<&G>]| seats.iter().map(|seat| seat.node.effort()).sum::<u64>();
    let (mut apart, mut threads_used) = (false, 1);
    loop {
        let effort_before = effort(&seats);
        if apart {
            network.run_teams(&mut seats, workers, Formation::Apart, sink);
            threads_used = workers;
            // Splitting up did not repay starting the threads, so wait for more evidence next time.
            if effort(&seats) - effort_before < patience.saturating_mul(8) {
                patience = patience.saturating_mul(2);
            }
        } else {
            network.run_teams(&mut seats, 1, Formation::Together { patience }, sink);
        }
        apart = !apart;
        let failure = network.failure.lock().take();
        match (failure, seats[0].node.outcome()) {
            // A limit that passes after the work is done takes nothing away from it.
            (None | Some(Error::Limit(_)), Some(value)) => return Ok((value, threads_used)),
            (Some(error), _) => return Err(error),
            (None, None) => {}
        }
    }
}

impl<V: Variable> Network<'_, V> {
    /// Runs until any team stops. The first team, which has the coordinator, stays on this thread.
    fn run_teams<G>(
        &self,
        seats: &mut [Seat<G>],
        teams: usize,
        formation: Formation,
        sink: &mut dyn FnMut(Fact<V>),
    ) where
        G: BooleanGraph<Variable = V> + Send,
    {
        let nodes = seats.len();
        let (mut rest, mut bells, mut rosters) = (seats, Vec::new(), Vec::new());
        for team in 0..teams {
            // Later teams get the odd nodes, because the first also coordinates.
            let (first, parker) = (bells.len(), Parker::new());
            let members = rest
                .split_off_mut(..nodes * (team + 1) / teams - first)
                .expect("teams divide the nodes");
            bells.resize(first + members.len(), parker.unparker().clone());
            rosters.push((first, members, parker));
        }
        let signals = Signals { bells, disbanded: AtomicBool::new(false) };
        let run_team = |(first, members, parker), sink: &mut dyn FnMut(Fact<V>)| {
            let mut team = Team::new(self, &signals, first, members, parker, formation);
            if let Err(error) = catch_panic(|| team.run(sink)) {
                self.failure.lock().get_or_insert(error);
            }
            signals.disband();
        };
        std::thread::scope(|scope| {
            let mut rosters = rosters.into_iter();
            let own = rosters.next().expect("there is a team");
            for roster in rosters {
                let work =
                    || run_team(roster, &mut |_| unreachable!("facts go to the coordinator"));
                if std::thread::Builder::new().spawn_scoped(scope, work).is_err() {
                    // The system has no more threads to give; the nodes go on together.
                    signals.disband();
                }
            }
            run_team(own, sink);
        });
    }
}
