//! Frames as MPI messages. Sends are synchronous, so a frame takes up room until it is received.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use mpi::environment::{Threading, Universe};
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Source};

use super::link::{Link, check_length};
use crate::partition::NodeId;
use crate::solver::Error;

const FRAMES_IN_FLIGHT: usize = 8;
/// MPI cannot wait with a time limit, so a wait is a series of looks this far apart.
const DOZE: Duration = Duration::from_micros(50);

/// Invariant: `request` borrows the heap block of `frame`, which is untouched until it completes.
struct Sending {
    request: Request<'static, [u8]>,
    frame: Vec<u8>,
}

pub(crate) struct Mpi {
    /// Never dropped after a failure, because finalising would wait for the other ranks.
    universe: ManuallyDrop<Option<Universe>>,
    world: SimpleCommunicator,
    rank: NodeId,
    /// By destination, oldest first. Never dropped, because MPI may still read them.
    sending: ManuallyDrop<Vec<VecDeque<Sending>>>,
    spare: Vec<Vec<u8>>,
    received: Vec<u8>,
}

// SAFETY: MPI was initialised for calls from any one thread at a time, and all calls need `&mut self`.
unsafe impl Send for Mpi {}

impl Mpi {
    /// Joins the job. Also returns the ids of its processes on this host, lowest rank first.
    pub fn join() -> Result<(Mpi, Vec<u32>), Error> {
        let joined = mpi::initialize_with_threading(Threading::Serialized)
            .filter(|(_, level)| *level >= Threading::Serialized);
        let (universe, _) = joined.ok_or_else(|| {
            Error::Transport("this MPI library does not support threads".to_owned())
        })?;
        let world = universe.world();
        let host = world.split_shared(world.rank());
        let mut neighbours = vec![0; host.size() as usize];
        host.all_gather_into(&std::process::id(), &mut neighbours[..]);
        let link = Mpi {
            rank: world.rank() as NodeId,
            sending: ManuallyDrop::new((0..world.size()).map(|_| VecDeque::new()).collect()),
            universe: ManuallyDrop::new(Some(universe)),
            world,
            spare: Vec::new(),
            received: Vec::new(),
        };
        Ok((link, neighbours))
    }

    /// Takes back the buffers of frames that `to` has received; true if there were any.
    fn reclaim(&mut self, to: usize) -> bool {
        let before = self.sending[to].len();
        while let Some(Sending { request, frame }) = self.sending[to].pop_front() {
            if let Err(request) = request.test() {
                self.sending[to].push_front(Sending { request, frame });
                break;
            }
            self.spare.push(frame);
        }
        self.sending[to].len() < before
    }
}

impl Link for Mpi {
    fn rank(&self) -> NodeId {
        self.rank
    }

    fn size(&self) -> u32 {
        self.sending.len() as u32
    }

    fn has_room(&mut self, to: NodeId) -> bool {
        self.sending[to as usize].len() < FRAMES_IN_FLIGHT
    }

    fn send(&mut self, to: NodeId, write: &mut dyn FnMut(&mut Vec<u8>)) {
        let mut frame = self.spare.pop().unwrap_or_default();
        frame.clear();
        write(&mut frame);
        // SAFETY: the invariant of `Sending`; moving a `Vec` does not move its heap block.
        let bytes: &'static [u8] =
            unsafe { std::slice::from_raw_parts(frame.as_ptr(), frame.len()) };
        let request =
            self.world.process_at_rank(to as i32).immediate_synchronous_send(StaticScope, bytes);
        self.sending[to as usize].push_back(Sending { request, frame });
    }

    fn poll(&mut self, patience: Duration) -> Result<(), Error> {
        let since = Instant::now();
        loop {
            let has_more_room =
                (0..self.sending.len()).fold(false, |any, to| self.reclaim(to) | any);
            if has_more_room
                || since.elapsed() >= patience
                || self.world.any_process().immediate_probe().is_some()
            {
                return Ok(());
            }
            std::thread::sleep(DOZE);
        }
    }

    fn receive(&mut self) -> Result<Option<(NodeId, &[u8])>, Error> {
        let Some((message, status)) = self.world.any_process().immediate_matched_probe() else {
            return Ok(None);
        };
        let (from, length) =
            (status.source_rank() as NodeId, status.count(u8::equivalent_datatype()) as usize);
        if let Err(error) = check_length(length, from) {
            // Dropping a message that was not received panics.
            std::mem::forget(message);
            return Err(error);
        }
        self.received.resize(self.received.len().max(length), 0);
        message.matched_receive_into(&mut self.received[..length]);
        Ok(Some((from, &self.received[..length])))
    }

    fn is_flushed(&self) -> bool {
        self.sending.iter().all(VecDeque::is_empty)
    }

    fn finish(&mut self) {
        *self.universe = None;
    }
}
