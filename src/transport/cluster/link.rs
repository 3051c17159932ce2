//! What a cluster needs of sockets or of MPI.

use std::time::Duration;

use crate::partition::NodeId;
use crate::solver::Error;

/// No frame is longer. A receiver checks this before it allocates.
pub(super) const MAX_FRAME: usize = 1 << 20;

/// Carries frames between processes, whole and in order for each pair. Only `poll` may block.
pub(crate) trait Link: Send {
    fn rank(&self) -> NodeId;

    fn size(&self) -> u32;

    /// Whether the frames that wait to leave for `to` are below their bound.
    fn has_room(&mut self, to: NodeId) -> bool;

    /// Queues the frame that `write` appends to its buffer, with or without room.
    fn send(&mut self, to: NodeId, write: &mut dyn FnMut(&mut Vec<u8>));

    /// Moves frames along, and waits up to `patience` for something to happen.
    fn poll(&mut self, patience: Duration) -> Result<(), Error>;

    /// The next frame and its sender. An empty frame says that the sender is gone.
    fn receive(&mut self) -> Result<Option<(NodeId, &[u8])>, Error>;

    /// Whether every frame has left, or never can.
    fn is_flushed(&self) -> bool;

    /// Ends the link when all processes agree that they are done.
    fn finish(&mut self) {}
}

pub(super) fn check_length(length: usize, from: NodeId) -> Result<(), Error> {
    match length {
        1..=MAX_FRAME => Ok(()),
        _ => Err(Error::Transport(format!(
            "node {from} sent a frame of {length} bytes; the limit is {MAX_FRAME}"
        ))),
    }
}
