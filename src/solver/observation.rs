//! What a lesson needs of a node: to look inside it, and to put another detector in place of its own.

use super::error::Error;
use super::message::Backlog;
use super::node::{MISROUTED, Node};
use super::termination::WaveEnd;
use crate::graph::BooleanGraph;

pub(crate) enum Progress {
    Absent,
    Waiting,
    Open,
    Settled(bool),
}

impl<G: BooleanGraph> Node<G> {
    pub fn is_idle(&self) -> bool {
        self.idle
    }

    /// How far the variable at this local index has come.
    pub fn progress(&self, index: u32) -> Progress {
        match self.table.read(index) {
            cell if cell.is_absent() => Progress::Absent,
            cell if cell.is_open() => Progress::Open,
            cell => cell.value().map_or(Progress::Waiting, Progress::Settled),
        }
    }

    /// On the coordinator, how the last wave ended, once.
    pub fn take_wave_end(&mut self) -> Option<WaveEnd> {
        self.coordinator.as_mut()?.detector.last.take()
    }

    /// On the coordinator, acts as if its own waves had found all nodes quiescent with this backlog.
    pub fn assume_quiescence(&mut self, backlog: Backlog) -> Result<(), Error> {
        self.idle = false;
        let coordinator = self.coordinator.as_mut().expect(MISROUTED);
        (coordinator.detector, coordinator.backlog) = (Default::default(), backlog);
        coordinator.handle_quiescence(&self.graph, &self.config, &mut self.outbox)
    }
}
