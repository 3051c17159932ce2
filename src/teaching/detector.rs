//! [`Detector`]: what a termination detector sees, and what it can do.

use std::fmt::Display;
use std::hash::Hash;

/// One node's share of a termination detector. All nodes start busy, and an idle node becomes busy
/// only by a message of the solver. Node 0 announces; it may then start more work, so a detector
/// must be able to announce again.
///
/// A search ends only if a detector has finitely many states, so leave wave numbers out.
pub trait Detector: Clone + Hash {
    /// The detector's own messages. They may overtake each other, and wake no node.
    type Signal: Clone + Hash + Display;

    /// The share of `node`, one of `nodes`.
    fn new(node: usize, nodes: usize) -> Self;

    /// The solver has sent a message.
    fn on_send(&mut self) {}

    /// The solver has received a message, and the node is busy.
    fn on_receive(&mut self, _from: usize, _port: &mut Port<Self::Signal>) {}

    /// A signal has arrived, whether the node is busy or not.
    fn on_signal(&mut self, signal: Self::Signal, port: &mut Port<Self::Signal>);

    /// Called after every step that leaves the node idle.
    fn on_idle(&mut self, port: &mut Port<Self::Signal>);

    /// Whether the nodes' own waves detect termination. Only the production detector says so.
    #[doc(hidden)]
    const IS_BUILT_IN: bool = false;
}

/// What a detector can do in one step.
#[derive(Debug)]
pub struct Port<S> {
    pub(super) signals: Vec<(usize, S)>,
    pub(super) remarks: Vec<String>,
    pub(super) announces: bool,
    pub(super) probes: bool,
}

impl<S> Port<S> {
    pub(super) fn new() -> Self {
        Port { signals: Vec::new(), remarks: Vec::new(), announces: false, probes: false }
    }

    /// Sends a signal to a node.
    pub fn send(&mut self, to: usize, signal: S) {
        self.signals.push((to, signal));
    }

    /// Claims that all nodes are idle and that no message of the solver is in flight.
    pub fn announce(&mut self) {
        self.announces = true;
    }

    /// Adds a sentence to the narration.
    pub fn say(&mut self, remark: impl Into<String>) {
        self.remarks.push(remark.into());
    }
}
