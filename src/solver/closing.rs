//! A node's part in closing a stratum: by its default, or through the coordinator.
//!
//! Invariant: no variable is discovered or expanded between the quiescence that the coordinator
//! saw and the end of the closing, so every node closes exactly the set that it reported.

use std::ops::Range;

use super::message::{COORDINATOR, Kind, Record, unpack};
use super::node::Node;
use crate::graph::BooleanGraph;
use crate::memory::BURST;

impl<G: BooleanGraph> Node<G> {
    /// The variable at `position` among the expanded ones of `stratum`, if it is open.
    #[inline(always)]
    fn open_at(&mut self, stratum: u8, position: usize) -> Option<u32> {
        let expanded = self.frontier.expanded(stratum);
        if position.is_multiple_of(BURST) {
            self.table.prefetch(expanded[position..].iter().copied());
        }
        Some(expanded[position]).filter(|&index| self.table.cell(index).is_open())
    }

    pub(super) fn close(&mut self, stratum: u8, positions: Range<usize>, value: bool, last: bool) {
        for position in positions {
            match self.open_at(stratum, position) {
                Some(index) if last => self.settle_silently(index, value),
                Some(index) => self.settle(index, value),
                None => {}
            }
        }
    }

    pub(super) fn gather(&mut self, stratum: u8, positions: Range<usize>) {
        for position in positions {
            if let Some(index) = self.open_at(stratum, position) {
                self.outbox.push(Kind::Open, COORDINATOR, self.table.variable(index), index);
            }
        }
    }

    pub(super) fn handle_assign(&mut self, records: &[Record<G::Variable>]) {
        for &Record { variable: witness, word } in records {
            let (index, value) = unpack(word);
            match self.table.cell(index).is_open() {
                true if self.stakes.nobody_waits => self.settle_silently(index, value),
                true => self.settle(index, value),
                false => {}
            }
            debug_assert_eq!(self.table.cell(index).value(), Some(value));
            // An `Evl` may have come first. Its witness is replaced, because a mix of the
            // coordinator's witnesses and others could be circular.
            if self.config.query.wants_proof() && self.table.cell(index).rests_on_one() {
                self.set_witness(index, witness);
            }
        }
    }
}
