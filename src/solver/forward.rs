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

use std::hint::select_unpredictable;
use std::ops::Range;

use super::cell::MAX_SUCCESSORS;
use super::config::Order;
use super::error::Limit;
use super::message::{ESSENTIAL, Kind, Record, pack};
use super::node::Node;
use super::work::Operation;
use crate::graph::BooleanGraph;
use crate::partition::NodeId;

/// Variables prefetched, and then expanded, together.
const GROUP: usize = 128;

impl<G: BooleanGraph> Node<G> {
    pub(super) fn handle_exp(&mut self, from: NodeId, records: &[Record<G::Variable>]) {
        let Node { table, graph, frontier, dependencies, outbox, stakes, scratch, .. } = self;
        let refuting = !self.config.root_sign.default_value();
        let mut store = dependencies.store(from, records.len());
        let [mut new, mut settled] =
            scratch.sieves.each_mut().map(|sieve| sieve.begin(records.len()));
        let mut obligations = 0;
        // Whether a variable is new or settled cannot be predicted, so this loop never asks.
        let indices = table.visit(
            records,
            &mut scratch.indices,
            #[inline(always)]
            |position, word, cell| {
                let (before, mut after, is_essential) = (*cell, *cell, word == ESSENTIAL);
                after.discover(is_essential);
                store.add_if(!is_essential & !before.is_settled(), &mut after.dependants, word);
                *cell = after;
                new.offer(position as u32, before.is_absent());
                settled.offer(position as u32, before.is_settled());
                obligations +=
                    u32::from(is_essential & !before.is_essential() & !before.is_settled());
            },
        );
        stakes.obligations += obligations;
        let stratum_and_index = |&position: &u32| {
            (graph.stratum(records[position as usize].variable), indices[position as usize])
        };
        frontier.push_all(new.end().iter().map(stratum_and_index));
        let mut cells = table.cells();
        let answer = |&position: &u32| {
            let Record { variable, word } = records[position as usize];
            let value = cells.get(indices[position as usize]).is_true();
            if word == ESSENTIAL && value == refuting {
                stakes.verdict = Some(value);
            }
            (word != ESSENTIAL).then(|| (from, Record { variable, word: pack(word, value) }))
        };
        outbox.push_all(Kind::Evl, settled.end().iter().filter_map(answer));
    }

    /// Makes this node's variables at these indices of a dense table wait for expansion.
    pub(super) fn seed(&mut self, indices: Range<usize>) {
        let (deal, count) = self.config.dense.expect("only dense tables are seeded");
        let Node { table, graph, id, .. } = self;
        self.frontier.push_all(indices.map(|index| index as u32).filter_map(|index| {
            let is_new = deal.number(*id, index) < count.into() && table.cell(index).is_absent();
            is_new.then(|| {
                table.cell(index).discover(false);
                (graph.stratum(table.variable(index)), index)
            })
        }));
    }

    /// Expands a group of variables, or fewer if they fill a batch.
    pub(super) fn expand(&mut self, stratum: u8) -> Result<(), Limit> {
        let Node { table, graph, frontier, fan_out, scratch, config, .. } = self;
        let group = frontier.upcoming(stratum, GROUP.min(config.batch_records));
        table.prefetch(group.iter().copied());
        let variables = table.variables(group, &mut scratch.variables);
        if group.len() > 1 {
            graph.prefetch(variables);
        }
        let (mut cells, mut constants) = (table.cells(), scratch.sieves[0].begin(group.len()));
        let (mut expanded, mut relayed, mut signs) = (0, 0, 0);
        for (&index, &variable) in group.iter().zip(variables) {
            let operator = graph.successors(variable, &mut fan_out.successors);
            let (sign, count) = (graph.sign(variable), fan_out.successors.len());
            debug_assert!(
                fan_out.successors.iter().all(|&successor| graph.stratum(successor) <= stratum),
                "a successor of {variable:?} has a greater stratum"
            );
            Limit::check_capacity(
                count as u64,
                MAX_SUCCESSORS.into(),
                "successors of one variable",
            )?;
            let cell = cells.get(index);
            let needs_all = (count == 1) | (operator.decisive_value() != sign.default_value());
            let relays = config.relays
                & cell.is_essential()
                & (sign == config.root_sign)
                & needs_all
                & (count > 0);
            cell.open(operator, sign, select_unpredictable(relays, 0, count.max(1) as u32));
            constants.offer(index, count == 0);
            (expanded, relayed, signs) =
                (expanded + 1, relayed + u32::from(relays), signs | 1 << sign as u8);
            if config.order == Order::DepthFirst {
                fan_out.successors.reverse();
            }
            if !fan_out.end_variable(select_unpredictable(relays, ESSENTIAL, index)) {
                break;
            }
        }
        frontier.advance(stratum, expanded, signs);
        self.stakes.obligations -= relayed;
        for &index in constants.end() {
            let cell = cells.get(index);
            cell.settle(!cell.operator().decisive_value());
            self.stakes.note_settled(index, *cell, config.root_sign);
            self.dependencies.answer(cell.dependants, index, cell.is_true());
        }
        self.work_done.add(Operation::Variable, expanded);
        self.expanded_edges += fan_out.successors.all().len() as u64;
        fan_out.begin(Kind::Exp, graph, config.owners, &mut self.outbox, &mut self.work_done);
        if config.order == Order::DepthFirst {
            self.outbox.flush_own();
        }
        Ok(())
    }
}
