//! Messages to the successors of a group of variables, which a full outbox may interrupt.
//!
//! Invariant: a group ends with the variable that fills a batch. So the first batch's worth of
//! successors have a word each, and any after them have the word of the last variable.

use std::hash::{Hash, Hasher};

use super::message::{Kind, Record};
use super::outbox::Outbox;
use super::work::Work;
use crate::graph::{BooleanGraph, Variable};
use crate::partition::Owners;
use crate::successors::Successors;

/// Words that are written at once when fewer are wanted, which saves a branch on the length.
const BLOCK: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct FanOut<V> {
    pub successors: Successors<V>,
    batch_records: usize,
    words: Vec<u32>,
    last_word: u32,
    kind: Kind,
    sent: usize,
}

impl<V: Variable> FanOut<V> {
    pub fn new(batch_records: usize) -> Self {
        FanOut {
            successors: Successors::new(),
            batch_records,
            words: Vec::new(),
            last_word: 0,
            kind: Kind::Exp,
            sent: 0,
        }
    }

    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        self.sent > 0
    }

    pub fn bytes(&self) -> usize {
        self.successors.bytes() + size_of_val(&self.words[..])
    }

    /// Gives `word` to the successors of the variable in hand. False if that ends the group.
    #[inline(always)]
    pub fn end_variable(&mut self, word: u32) -> bool {
        let end = self.successors.all().len();
        let (mut position, covered) = (end - self.successors.len(), end.min(self.batch_records));
        if self.words.len() < covered + BLOCK {
            self.words.resize(covered + BLOCK, 0);
        }
        loop {
            self.words[position..position + BLOCK].fill(word);
            position += BLOCK;
            if position >= covered {
                break;
            }
        }
        self.last_word = word;
        self.successors.next_equation();
        end < self.batch_records
    }

    /// Sends the group's first batch of messages.
    #[inline(always)]
    pub fn begin(
        &mut self,
        kind: Kind,
        graph: &impl BooleanGraph<Variable = V>,
        owners: Owners,
        outbox: &mut Outbox<V>,
        work: &mut Work,
    ) {
        self.kind = kind;
        self.resume(graph, owners, outbox, work);
    }

    pub fn resume(
        &mut self,
        graph: &impl BooleanGraph<Variable = V>,
        owners: Owners,
        outbox: &mut Outbox<V>,
        work: &mut Work,
    ) {
        let waiting = &self.successors.all()[self.sent..];
        let slice = &waiting[..waiting.len().min(self.batch_records)];
        if self.sent == self.batch_records {
            self.words.fill(self.last_word);
        }
        let records =
            slice.iter().zip(&self.words).map(|(&variable, &word)| Record { variable, word });
        // The arms look alike, but each is compiled to a loop that knows how to find the owner.
        match owners {
            Owners::One => outbox.push_to(self.kind, 0, records),
            Owners::Hashed { .. } => outbox.push_all(
                self.kind,
                records.map(move |record| (owners.owner(graph, record.variable), record)),
            ),
            Owners::ByNeighbourhood { .. } => outbox.push_all(
                self.kind,
                records.map(move |record| (owners.owner(graph, record.variable), record)),
            ),
            Owners::Dealt(_) => outbox.push_all(
                self.kind,
                records.map(move |record| (owners.owner(graph, record.variable), record)),
            ),
        }
        let (count, is_done) = (slice.len(), slice.len() == waiting.len());
        self.sent += count;
        if is_done {
            self.sent = 0;
            self.successors.reset();
        }
        work.add(self.kind.operation(), count);
    }
}

impl<V: Variable> Hash for FanOut<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.is_paused()
            .then(|| (&self.successors.all()[self.sent..], self.kind, self.last_word))
            .hash(hasher);
    }
}
