//! Sends values to the coordinator after the solving: all of them, or those that prove the root's.
//!
//! Invariant: every variable that a reported one rests on is reported too, and each only once.

use std::ops::Range;

use super::message::{COORDINATOR, Kind, Record, pack, unpack};
use super::node::{MISROUTED, Node};
use crate::graph::{BooleanGraph, Fact};

impl<G: BooleanGraph> Node<G> {
    pub(super) fn begin_proof(&mut self) {
        if self.stakes.root_index.is_some() {
            self.outbox.push(Kind::Justify, self.id, self.config.query.root, 0);
        }
    }

    pub(super) fn handle_justify(&mut self, records: &[Record<G::Variable>]) {
        self.table.visit(records, |_, index, cell| {
            if cell.mark_justified() {
                self.unreported.push(index);
            }
        });
    }

    /// Reports about a batch of the proof's variables, and asks for what they rest on.
    pub(super) fn report_proof(&mut self) {
        let end = self.effort + self.config.batch_records as u64;
        while self.effort < end
            && let Some(index) = self.unreported.pop()
        {
            let fact = self.send_fact(index).expect("a proof rests on settled variables only");
            match fact.witness {
                Some(witness) => self.fan_out.successors.push(witness),
                None => _ = self.graph.successors(fact.variable, &mut self.fan_out.successors),
            }
            self.effort += 1;
            self.begin_fan_out(Kind::Justify, 0);
        }
    }

    pub(super) fn list(&mut self, indices: Range<usize>) {
        indices.for_each(|index| _ = self.send_fact(index as u32));
    }

    #[inline]
    fn send_fact(&mut self, index: u32) -> Option<Fact<G::Variable>> {
        let cell = *self.table.cell(index);
        let (value, variable) = (cell.value()?, self.table.variable(index));
        let witness = (self.config.query.proof && cell.rests_on_one()).then(|| {
            assert!(cell.is_witnessed(), "{variable:?} was settled without a witness");
            self.witnesses[index as usize]
        });
        self.outbox.push(Kind::Fact, COORDINATOR, variable, pack(witness.is_some().into(), value));
        if let Some(witness) = witness {
            self.outbox.attach(Kind::Fact, COORDINATOR, witness);
        }
        Some(Fact { variable, value, witness })
    }

    pub(super) fn handle_facts(&mut self, records: &[Record<G::Variable>]) {
        let facts = &mut self.coordinator.as_mut().expect(MISROUTED).facts;
        let mut records = records.iter().copied();
        while let Some(Record { variable, word }) = records.next() {
            let (witnesses, value) = unpack(word);
            let witness =
                if witnesses == 1 { records.next().map(|record| record.variable) } else { None };
            facts.push(Fact { variable, value, witness });
        }
    }
}
