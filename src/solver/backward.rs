//! The backward half: settling variables, and sending and taking in `Evl` messages.
//!
//! Invariant: a variable's witness is the successor whose `Evl` settled it, so it settled earlier
//! and witnesses form no cycle. A variable that took its default instead gets the first successor
//! that answers with that value: one closed with it, so such cycles have the right sign.

use bytemuck::Zeroable;

use super::message::{Kind, Record, pack, unpack};
use super::node::Node;
use crate::graph::BooleanGraph;
use crate::memory::BURST;

impl<G: BooleanGraph> Node<G> {
    pub(super) fn handle_evl(&mut self, records: &[Record<G::Variable>]) {
        for (position, &Record { variable: successor, word }) in records.iter().enumerate() {
            if position % BURST == 0 {
                self.table.prefetch(records[position..].iter().map(|record| unpack(record.word).0));
            }
            let (index, value) = unpack(word);
            let cell = self.table.cell(index);
            if cell.is_open() && cell.is_settled_by(value) {
                self.settle(index, value);
            }
            if self.config.query.proof {
                let cell = *self.table.cell(index);
                if cell.rests_on_one() && cell.value() == Some(value) && !cell.is_witnessed() {
                    self.set_witness(index, successor);
                }
            }
        }
    }

    /// Gives an open variable its value, and queues the answers to those that wait for it.
    #[inline(always)]
    pub(super) fn settle(&mut self, index: u32, value: bool) {
        self.settle_silently(index, value);
        self.dependencies.answer(self.table.cell(index).dependants, index, value);
    }

    #[inline(always)]
    pub(super) fn settle_silently(&mut self, index: u32, value: bool) {
        let cell = self.table.cell(index);
        if cell.is_essential() {
            self.stakes.obligations -= u32::from(!cell.has_relayed());
            if value != self.config.root_sign.default_value()
                || self.stakes.root_index == Some(index)
            {
                self.stakes.verdict = Some(value);
            }
        }
        cell.settle(value);
    }

    pub(super) fn set_witness(&mut self, index: u32, witness: G::Variable) {
        self.witnesses.grow_to(self.table.len());
        self.witnesses[index as usize] = witness;
        self.table.cell(index).mark_witnessed();
    }

    /// Sends up to a batch of `Evl` messages.
    pub(super) fn propagate(&mut self) {
        for sent in 0..self.config.batch_records {
            if sent % BURST == 0 {
                self.dependencies.prefetch();
            }
            let Some(answer) = self.dependencies.next_answer() else { break };
            // Naming the successor costs a cache miss, and only a proof needs it.
            let successor = if self.config.query.proof {
                self.table.variable(answer.settled)
            } else {
                Zeroable::zeroed()
            };
            self.outbox.push(Kind::Evl, answer.to, successor, pack(answer.dependant, answer.value));
            self.effort += 1;
        }
    }
}
