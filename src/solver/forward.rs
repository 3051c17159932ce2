//! The forward half: expanding variables, and taking in `Exp` messages.
//!
//! Invariant: an open variable's count is the number of its edges whose `Exp` is unanswered, and
//! each such `Exp` is on its way or stored with the successor.
//!
//! When only the verdict is wanted, many edges need not be stored. Say the root is `nu`; `mu` is
//! the dual. A variable is *essential* if its being false makes the root false, as the root itself
//! is. An essential `nu` conjunction *relays*: it makes its successors essential and waits for no
//! answer. The root is false as soon as an essential variable is, and true once each of them has
//! either relayed or become true.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::cell::MAX_SUCCESSORS;
use super::config::Order;
use super::error::Limit;
use super::message::{Kind, Record, pack};
use super::node::Node;
use crate::graph::{BooleanGraph, Variable};
use crate::partition::NodeId;

/// Variables prefetched, and then expanded, together.
const GROUP: usize = 128;

/// The successors of one variable, which a full outbox may interrupt on their way out.
#[derive(Clone, Debug)]
pub(super) struct FanOut<V> {
    pub successors: Vec<V>,
    sent: usize,
    kind: Kind,
    word: u32,
}

impl<V: Variable> FanOut<V> {
    pub fn new() -> Self {
        FanOut { successors: Vec::new(), sent: 0, kind: Kind::Exp, word: 0 }
    }

    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        !self.successors.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.successors.capacity() * size_of::<V>()
    }
}

impl<V: Variable> Hash for FanOut<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.is_paused()
            .then(|| (&self.successors[self.sent..], self.kind, self.word))
            .hash(hasher);
    }
}

impl<G: BooleanGraph> Node<G> {
    pub(super) fn handle_exp(&mut self, from: NodeId, records: &[Record<G::Variable>]) {
        let Node { table, graph, frontier, dependencies, outbox, stakes, .. } = self;
        let refuting = !self.config.root_sign.default_value();
        table.visit(
            records,
            #[inline(always)]
            |Record { variable, word }, index, cell| {
                if cell.is_absent() {
                    cell.discover();
                    frontier.push(graph.stratum(variable), index);
                }
                if word != Record::<G::Variable>::ESSENTIAL {
                    match cell.value() {
                        None => dependencies.add(&mut cell.dependants, from, word),
                        Some(value) => outbox.push(Kind::Evl, from, variable, pack(word, value)),
                    }
                } else if !cell.is_essential() {
                    cell.mark_essential();
                    match cell.value() {
                        None => stakes.obligations += 1,
                        Some(value) if value == refuting => stakes.verdict = Some(value),
                        Some(_) => {}
                    }
                }
            },
        );
    }

    /// Makes this node's variables at these indices of a dense table wait for expansion.
    pub(super) fn seed(&mut self, indices: Range<usize>) {
        let (deal, count) = self.config.dense.expect("only dense tables are seeded");
        for index in indices.map(|index| index as u32) {
            if deal.number(self.id, index) < count.into() && self.table.cell(index).is_absent() {
                self.table.cell(index).discover();
                self.frontier.push(self.graph.stratum(self.table.variable(index)), index);
            }
        }
    }

    /// Expands a group of variables, or fewer if they fill a batch.
    pub(super) fn expand(&mut self, stratum: u8) -> Result<(), Limit> {
        self.prefetch_group(stratum);
        let end = self.effort + self.config.batch_records as u64;
        for _ in 0..GROUP {
            let Some(index) = self.frontier.pop(stratum) else { break };
            self.expand_one(stratum, index)?;
            if self.config.order == Order::DepthFirst {
                self.outbox.flush_own();
                break;
            }
            if self.effort >= end {
                break;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch_group(&mut self, stratum: u8) {
        let upcoming = self.frontier.upcoming(stratum, GROUP);
        if upcoming.len() > 1 {
            let variables = &mut self.fan_out.successors;
            self.table.prefetch(upcoming.iter().copied());
            variables.extend(upcoming.iter().map(|&index| self.table.variable(index)));
            self.graph.prefetch(variables);
            variables.clear();
        }
    }

    #[inline(always)]
    fn expand_one(&mut self, stratum: u8, index: u32) -> Result<(), Limit> {
        let variable = self.table.variable(index);
        let operator = self.graph.successors(variable, &mut self.fan_out.successors);
        let sign = self.graph.sign(variable);
        let count = self.fan_out.successors.len();
        debug_assert!(
            self.fan_out
                .successors
                .iter()
                .all(|&successor| self.graph.stratum(successor) <= stratum),
            "a successor of {variable:?} has a greater stratum"
        );
        Limit::check_capacity(count as u64, MAX_SUCCESSORS.into(), "successors of one variable")?;
        self.expanded_variables += 1;
        self.expanded_edges += count as u64;
        self.effort += 1;

        let cell = self.table.cell(index);
        if count == 0 {
            cell.open(operator, sign, 1);
            self.settle(index, !operator.decisive_value());
            return Ok(());
        }
        let relays = self.config.relays
            && cell.is_essential()
            && sign == self.config.root_sign
            && (count == 1 || operator.decisive_value() != sign.default_value());
        cell.open(operator, sign, if relays { 0 } else { count as u32 });
        self.stakes.obligations -= u32::from(relays);
        self.frontier.note_open(stratum, sign);
        if self.config.order == Order::DepthFirst {
            self.fan_out.successors.reverse();
        }
        self.begin_fan_out(
            Kind::Exp,
            if relays { Record::<G::Variable>::ESSENTIAL } else { index },
        );
        Ok(())
    }

    /// Sends each of `fan_out.successors` to its owner, at most a batch of them for now.
    #[inline(always)]
    pub(super) fn begin_fan_out(&mut self, kind: Kind, word: u32) {
        (self.fan_out.kind, self.fan_out.word, self.fan_out.sent) = (kind, word, 0);
        self.continue_fan_out();
    }

    #[inline(always)]
    pub(super) fn continue_fan_out(&mut self) {
        let FanOut { ref mut successors, ref mut sent, kind, word } = self.fan_out;
        let end = successors.len().min(*sent + self.config.batch_records);
        let owners = self.config.owners;
        for &successor in &successors[*sent..end] {
            self.outbox.push(kind, owners.owner(successor), successor, word);
        }
        self.effort += (end - *sent) as u64;
        *sent = end;
        if end == successors.len() {
            successors.clear();
        }
    }
}
