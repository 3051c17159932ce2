//! The backward half: settling variables, and sending and taking in `Evl` messages.
//!
//! Invariant: a variable's witness is the successor whose `Evl` settled it, so it settled earlier
//! and witnesses form no cycle. A variable that took its default instead gets the first successor
//! that answers with that value: one closed with it, so such cycles have the right sign.

use bytemuck::Zeroable;

use super::dependencies::Answer;
use super::message::{Kind, Record, pack, unpack};
use super::node::Node;
use super::work::Operation;
use crate::graph::BooleanGraph;
use crate::memory::BURST;

impl<G: BooleanGraph> Node<G> {
    pub(super) fn handle_evl(&mut self, records: &[Record<G::Variable>]) {
        for burst in records.chunks(BURST) {
            self.table.prefetch(burst.iter().map(|record| unpack(record.word).0));
            let (mut cells, mut settled) =
                (self.table.cells(), self.scratch.sieves[0].begin(burst.len()));
            for (index, value) in burst.iter().map(|record| unpack(record.word)) {
                settled.offer(index, cells.get(index).take_answer(value));
            }
            for &index in settled.end() {
                let cell = *cells.get(index);
                self.stakes.note_settled(index, cell, self.config.root_sign);
                self.dependencies.answer(cell.dependants, index, cell.is_true());
            }
            if self.config.query.wants_proof() {
                self.find_witnesses(burst);
            }
        }
    }

    fn find_witnesses(&mut self, answers: &[Record<G::Variable>]) {
        for &Record { variable: successor, word } in answers {
            let (index, value) = unpack(word);
            let cell = *self.table.cell(index);
            if cell.rests_on_one() & (cell.is_true() == value) & !cell.is_witnessed() {
                self.set_witness(index, successor);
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
        cell.settle(value);
        self.stakes.note_settled(index, *cell, self.config.root_sign);
    }

    #[inline]
    pub(super) fn set_witness(&mut self, index: u32, witness: G::Variable) {
        self.witnesses.grow_to(self.table.len());
        self.witnesses[index as usize] = witness;
        self.table.cell(index).mark_witnessed();
    }

    /// Sends a burst of `Evl` messages.
    pub(super) fn propagate(&mut self) {
        let Node { table, config, .. } = self;
        let answers = self
            .dependencies
            .next_answers(config.batch_records.min(BURST), &mut self.scratch.answers);
        // Naming the successor costs a cache miss, and only a proof needs it.
        if config.query.wants_proof() {
            table.prefetch(answers.iter().map(|answer| unpack(answer.settled).0));
        }
        let record = |&Answer { to, dependant, settled }: &Answer| {
            let (settled, value) = unpack(settled);
            let variable = if config.query.wants_proof() {
                table.variable(settled)
            } else {
                Zeroable::zeroed()
            };
            (to, Record { variable, word: pack(dependant, value) })
        };
        self.outbox.push_all(Kind::Evl, answers.iter().map(record));
        self.work_done.add(Operation::Evl, answers.len());
    }
}
