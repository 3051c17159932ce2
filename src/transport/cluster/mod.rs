//! One node in each of several processes, which all run the same command.
//!
//! Invariant: a run lies between a `Hello` and a `Goodbye` from every process to every other, and
//! frames between two processes stay in order. So no frame strays into another run, and a process
//! that is gone without its `Goodbye` is an error, never quiescence.

mod link;
#[cfg(feature = "mpi")]
pub(crate) mod mpi;
mod run;
pub(crate) mod tcp;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub(crate) use link::Link;
use link::MAX_FRAME;
#[cfg(any(test, fuzzing))]
pub(crate) use wire::assert_survives_encoding;
use wire::{Frame, Hello, Notice};

use super::Monitor;
use crate::graph::Variable;
use crate::partition::NodeId;
use crate::solver::{COORDINATOR, Error, Message};

/// The longest wait between two looks at the monitor.
const NAP: Duration = Duration::from_millis(2);

#[derive(Clone, Default)]
struct Peer {
    /// Its `Hello` for the next run.
    greeting: Option<Hello>,
    votes: VecDeque<bool>,
    has_left_run: bool,
    is_gone: bool,
}

/// This process's part in a cluster.
pub(crate) struct Cluster<'a> {
    link: Box<dyn Link>,
    monitor: &'a Monitor,
    peers: Vec<Peer>,
    verdict: Option<bool>,
    /// Inputs that the coordinator has announced: the bytes of a pipe, or `None` for a file.
    inputs: VecDeque<Option<Vec<u8>>>,
    input_bytes: Vec<u8>,
}

impl<'a> Cluster<'a> {
    pub fn new(link: Box<dyn Link>, monitor: &'a Monitor) -> Self {
        let peers = vec![Peer::default(); link.size() as usize];
        Cluster {
            link,
            monitor,
            peers,
            verdict: None,
            inputs: VecDeque::new(),
            input_bytes: Vec::new(),
        }
    }

    fn is_coordinator(&self) -> bool {
        self.link.rank() == COORDINATOR
    }

    fn others(&self) -> impl Iterator<Item = NodeId> + use<> {
        let rank = self.link.rank();
        (0..self.link.size()).filter(move |&peer| peer != rank)
    }

    fn tell(&mut self, to: NodeId, notice: &Notice) {
        self.link.send(to, &mut |frame| wire::encode_notice(notice, frame));
    }

    fn tell_all(&mut self, notice: &Notice) {
        self.others().for_each(|peer| self.tell(peer, notice));
    }

    /// The next message for the node. Notices on the way are dealt with.
    fn receive<V: Variable>(&mut self) -> Result<Option<Message<V>>, Error> {
        while let Some((from, frame)) = self.link.receive()? {
            let notice = match frame {
                [] => Notice::Done,
                frame => match wire::decode(frame, from)? {
                    Frame::Message(message) => return Ok(Some(message)),
                    Frame::Notice(notice) => *notice,
                },
            };
            let peer = &mut self.peers[from as usize];
            match notice {
                Notice::Hello(hello) => peer.greeting = Some(hello),
                Notice::Progress(counters) => self.monitor.publish(from, counters),
                Notice::Goodbye { verdict, counters } => {
                    (peer.has_left_run, self.verdict) = (true, self.verdict.or(verdict));
                    self.monitor.publish(from, counters);
                }
                Notice::Failed(failure) => return Err(failure.into_error(from)),
                Notice::InputBytes(bytes) => self.input_bytes.extend(bytes),
                Notice::Input { piped } => {
                    self.inputs.push_back(piped.then(|| std::mem::take(&mut self.input_bytes)))
                }
                Notice::Vote(vote) => peer.votes.push_back(vote),
                Notice::Done => peer.is_gone = true,
            }
        }
        Ok(None)
    }

    /// Waits until `is_ready` holds of every other process, and passes messages to `deliver`.
    fn wait_for<V: Variable>(
        &mut self,
        is_ready: impl Fn(&mut Self, NodeId) -> bool,
        mut deliver: impl FnMut(Message<V>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut patience = Duration::ZERO;
        loop {
            self.link.poll(std::mem::replace(&mut patience, NAP))?;
            while let Some(message) = self.receive()? {
                deliver(message)?;
            }
            let awaited: Vec<NodeId> =
                self.others().filter(|&peer| !is_ready(self, peer)).collect();
            if awaited.is_empty() {
                return Ok(());
            }
            if let Some(&lost) = awaited.iter().find(|&&peer| self.peers[peer as usize].is_gone) {
                return Err(Error::Lost(lost));
            }
            self.monitor.check()?;
        }
    }

    /// As [`Cluster::wait_for`], where no run is going on.
    fn wait_between_runs(
        &mut self,
        is_ready: impl Fn(&mut Self, NodeId) -> bool,
    ) -> Result<(), Error> {
        self.wait_for::<u8>(is_ready, |_| {
            Err(Error::Transport("a message came outside any run".to_owned()))
        })
    }

    /// On the coordinator, announces the next input: its bytes if it came from a pipe.
    pub fn share_input(&mut self, piped: Option<&[u8]>) -> Result<(), Error> {
        for bytes in piped.unwrap_or_default().chunks(MAX_FRAME / 4) {
            self.wait_between_runs(|cluster, peer| {
                cluster.link.has_room(peer) && !cluster.peers[peer as usize].is_gone
            })?;
            self.tell_all(&Notice::InputBytes(bytes.to_vec()));
        }
        self.tell_all(&Notice::Input { piped: piped.is_some() });
        self.flush()
    }

    /// This takes nothing in, so that the coordinator finds a mistake in an input before it hears of it.
    fn flush(&mut self) -> Result<(), Error> {
        self.link.poll(Duration::ZERO)?;
        while !self.link.is_flushed() {
            self.link.poll(NAP)?;
        }
        Ok(())
    }

    /// On a worker, what the coordinator passed to [`Cluster::share_input`].
    pub fn next_input(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.wait_between_runs(|cluster, peer| peer != COORDINATOR || !cluster.inputs.is_empty())?;
        Ok(self.inputs.pop_front().flatten())
    }

    /// Whether `holds` in any process. All of them must ask.
    pub fn anywhere(&mut self, holds: bool) -> Result<bool, Error> {
        self.tell_all(&Notice::Vote(holds));
        self.wait_between_runs(|cluster, peer| !cluster.peers[peer as usize].votes.is_empty())?;
        self.flush()?;
        Ok(self
            .peers
            .iter_mut()
            .filter_map(|peer| peer.votes.pop_front())
            .fold(holds, |any, vote| any | vote))
    }

    /// Agrees with the other processes that the command is done.
    pub fn close(&mut self) -> Result<(), Error> {
        let is_coordinator = self.is_coordinator();
        if is_coordinator {
            self.tell_all(&Notice::Done)
        } else {
            self.tell(COORDINATOR, &Notice::Done)
        }
        self.wait_between_runs(|cluster, peer| {
            cluster.peers[peer as usize].is_gone || !(is_coordinator || peer == COORDINATOR)
        })?;
        self.flush()?;
        self.link.finish();
        Ok(())
    }

    /// On a worker, tells the coordinator why it cannot go on. The coordinator then ends all
    /// processes; until that or the end of `patience`, this one must not look lost to the others.
    pub fn report(&mut self, error: &Error, patience: Duration) {
        self.tell(COORDINATOR, &Notice::Failed(error.into()));
        let since = Instant::now();
        while since.elapsed() < patience && self.link.poll(NAP).is_ok() {
            while let Ok(Some((from, frame))) = self.link.receive() {
                if from == COORDINATOR && frame.is_empty() {
                    return;
                }
            }
        }
    }
}
