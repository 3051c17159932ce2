//! Termination detection by Mattern's four counters.
//!
//! In a wave every node reports, while it is idle, how many counted messages it has sent and
//! received. An idle node becomes busy only through such a message or a probe's command.
//!
//! Invariant: at any moment between two waves, the first wave's received total is at most the true
//! received total, which is at most the true sent total, which is at most the second wave's sent
//! total. If the two ends are equal then nothing was in flight at that moment, and no node had
//! received anything since it reported idle. Unless the second wave has a command, that lasts.

use super::message::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wave {
    Running,
    Inconclusive,
    Quiescent,
}

/// The sums of a wave, and what followed from them.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct WaveEnd {
    pub total: Tally,
    pub previous_received: Option<u64>,
    pub is_conclusive: bool,
}

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct FourCounter {
    missing_reports: u32,
    total: Tally,
    previous_received: Option<u64>,
    pub last: Option<WaveEnd>,
}

impl FourCounter {
    pub fn is_running(&self) -> bool {
        self.missing_reports > 0
    }

    /// A wave whose probes wake the nodes cannot confirm an earlier one, but it can be confirmed.
    pub fn begin(&mut self, nodes: u32, wakes_nodes: bool) {
        debug_assert!(!self.is_running());
        (self.missing_reports, self.total) = (nodes, Tally::default());
        if wakes_nodes {
            self.previous_received = None;
        }
    }

    pub fn count(&mut self, tally: Tally) -> Wave {
        self.missing_reports -= 1;
        self.total.sent += tally.sent;
        self.total.received += tally.received;
        if self.is_running() {
            return Wave::Running;
        }
        let previous_received = self.previous_received.replace(self.total.received);
        let is_conclusive = previous_received == Some(self.total.sent);
        self.last = Some(WaveEnd { total: self.total, previous_received, is_conclusive });
        if is_conclusive { Wave::Quiescent } else { Wave::Inconclusive }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(detector: &mut FourCounter, wakes_nodes: bool, tallies: [(u64, u64); 2]) -> Wave {
        detector.begin(2, wakes_nodes);
        let [first, second] = tallies.map(|(sent, received)| Tally { sent, received });
        assert_eq!(detector.count(first), Wave::Running);
        detector.count(second)
    }

    #[test]
    fn one_balanced_wave_proves_nothing() {
        let detector = &mut FourCounter::default();
        assert_eq!(wave(detector, false, [(0, 0), (1, 1)]), Wave::Inconclusive);
        assert_eq!(wave(detector, false, [(2, 1), (1, 2)]), Wave::Inconclusive);
        assert_eq!(wave(detector, false, [(2, 1), (1, 2)]), Wave::Quiescent);
    }

    #[test]
    fn a_command_needs_its_own_confirmation() {
        let detector = &mut FourCounter::default();
        assert_eq!(wave(detector, false, [(1, 0), (0, 1)]), Wave::Inconclusive);
        assert_eq!(wave(detector, true, [(1, 0), (0, 1)]), Wave::Inconclusive);
        assert_eq!(wave(detector, false, [(1, 0), (0, 1)]), Wave::Quiescent);
    }
}
