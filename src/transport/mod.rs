//! How messages travel between nodes, and the step that connects a node to any transport.

pub(crate) mod channel;
#[cfg(feature = "cli")]
pub(crate) mod cluster;
mod monitor;
mod team;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

pub use monitor::Monitor;

use crate::graph::{BooleanGraph, Variable};
use crate::solver::{Envelope, Error, Message, Node};

/// Records that a node handles or makes in one step, between two looks at its inbox.
const SLICE: u64 = 8192;
/// Messages taken in by one step, so that a fast sender cannot keep the answers from leaving.
const INTAKE: usize = 32;

/// Quiet this long suggests that the work has run out, and a wave may end it.
pub(crate) const QUIET: Duration = Duration::from_micros(10);
/// Waking a parked thread takes about this long, so a shorter wait is spent looking.
const SPIN: Duration = Duration::from_micros(100);

/// One node's end of a network with bounded buffers. Neither method blocks.
///
/// A message that was accepted must arrive, in any order, or the run must fail: a lost peer is an
/// error, because silence would be taken for quiescence.
pub(crate) trait Transport<V: Variable> {
    /// Sends a message, or hands it back if there is no room for it now.
    fn try_send(&mut self, envelope: Envelope<V>) -> Result<Option<Envelope<V>>, Error>;

    fn try_receive(&mut self) -> Result<Option<Message<V>>, Error>;
}

/// Lets `node` receive, work for a slice and send. False if it could do none of these.
///
/// Input is taken even when the output is blocked, so two full nodes cannot wait for each other.
#[inline]
pub(crate) fn step<G: BooleanGraph>(
    node: &mut Node<G>,
    transport: &mut impl Transport<G::Variable>,
) -> Result<bool, Error> {
    let mut progress = false;
    for _ in 0..INTAKE {
        let Some(message) = transport.try_receive()? else { break };
        node.handle(message)?;
        progress = true;
    }
    progress |= node.is_runnable();
    node.work(SLICE)?;
    for _ in 0..node.outgoing().len() {
        let Some(envelope) = node.outgoing().pop_front() else { break };
        match transport.try_send(envelope)? {
            Some(refused) => node.outgoing().push_back(refused),
            None => progress = true,
        }
    }
    Ok(progress)
}

/// Turns a panic of the nodes into an error, so that the driver can stop the others.
pub(crate) fn catch_panic<T>(nodes: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(nodes)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::Panic(text.unwrap_or("no message").to_owned()))
    })
}
