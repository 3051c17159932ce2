//! Sends values to the coordinator after the solving: all of them, or those that prove the root's.
//!
//! Invariant: every variable that a reported one rests on is reported too, and each only once.

use std::ops::Range;

use super::message::{COORDINATOR, Kind, Record, pack, unpack};
use super::node::{MISROUTED, Node};
use super::work::Operation;
use crate::graph::{BooleanGraph, Fact};
use crate::memory::{BURST, prefetch_all};

impl<G: BooleanGraph> Node<G> {
    pub(super) fn begin_proof(&mut self) {
        if self.stakes.root_index.is_some() {
            self.outbox.push(Kind::Justify, self.id, self.config.query.root, 0);
        }
    }

    pub(super) fn handle_justify(&mut self, records: &[Record<G::Variable>]) {
        let mut new = self.scratch.sieves[0].begin(records.len());
        let indices = self.table.visit(records, &mut self.scratch.indices, |position, _, cell| {
            new.offer(position as u32, cell.mark_justified())
        });
        self.unreported.extend(new.end().iter().map(|&position| indices[position as usize]));
    }

    /// Reports about a batch of the proof's variables, and asks for what they rest on.
    pub(super) fn report_proof(&mut self) {
        let first = self.unreported.len().saturating_sub(self.config.batch_records.min(BURST));
        self.table.prefetch(self.unreported[first..].iter().copied());
        self.graph
            .prefetch(self.table.variables(&self.unreported[first..], &mut self.scratch.variables));
        prefetch_all(&self.witnesses, self.unreported[first..].iter().map(|&index| index as usize));
        while self.unreported.len() > first
            && let Some(index) = self.unreported.pop()
        {
            let fact = self.send_fact(index).expect("a proof rests on settled variables only");
            match fact.witness {
                Some(witness) => self.fan_out.successors.push(witness),
                None => _ = self.graph.successors(fact.variable, &mut self.fan_out.successors),
            }
            self.work_done.add(Operation::Other, 1);
            if !self.fan_out.end_variable(0) {
                break;
            }
        }
        self.fan_out.begin(
            Kind::Justify,
            &self.graph,
            self.config.owners,
            &mut self.outbox,
            &mut self.work_done,
        );
    }

    pub(super) fn list(&mut self, indices: Range<usize>) {
        indices.for_each(|index| _ = self.send_fact(index as u32));
    }

    #[inline]
    fn send_fact(&mut self, index: u32) -> Option<Fact<G::Variable>> {
        let cell = *self.table.cell(index);
        let (value, variable) = (cell.value()?, self.table.variable(index));
        let witness = (self.config.query.wants_proof() && cell.rests_on_one()).then(|| {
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
