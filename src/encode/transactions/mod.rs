//! Atomicity as well-foundedness: one conjunctive `mu` block, in which a transaction is true when
//! all that it must follow are. The root is false exactly if the happens-before graph has a cycle.
//!
//! Invariant: transactions are numbered as they begin, so a cycle has a *late* edge, to an older
//! transaction that was still open, and lies within a span that late edges cover without a gap.
//! Only edges within such a span are kept, and the root asks only for the ends of late edges.

mod conflicts;

pub(crate) use conflicts::{Cause, Conflicts, Transaction};

use crate::edges::Edges;
use crate::format::rapid::{Totals, read_trace};
use crate::format::{Input, ReadError};
use crate::graph::{BooleanGraph, Operator, Sign};
use crate::memory::PagedVec;
use crate::successors::Successors;

/// The root is a tree of conjunctions with this many successors each.
const FAN: usize = 1 << 10;

#[derive(Hash)]
pub(crate) struct Transactions {
    /// By transaction: those that it must follow.
    pub predecessors: Edges,
    pub count: u32,
    /// The transactions that a late edge ends in.
    late: Vec<Transaction>,
}

impl Transactions {
    /// No transaction has this number.
    pub const ROOT: u32 = 0;

    pub fn read(input: &Input) -> Result<(Transactions, Totals), ReadError> {
        let (mut conflicts, mut edges) = (Conflicts::new(), PagedVec::<[Transaction; 2]>::new());
        // By transaction: the youngest that it must follow, if that is younger than itself.
        let mut reach = PagedVec::<Transaction>::new();
        let totals = read_trace(input, |batch| {
            reach.grow_to(conflicts.transactions as usize + batch.events.len() + 1);
            conflicts.add(&batch, |earlier, later, _| {
                let edge @ [to, from] = [later.transaction, earlier.transaction];
                if from > to {
                    reach[to as usize] = reach[to as usize].max(from);
                }
                if edges.last() != Some(&edge) {
                    edges.push(edge);
                }
            });
        })?;
        if edges.len() > u32::MAX as usize {
            return Err(input
                .refused(format!("the trace has more than the limit of {} conflicts", u32::MAX)));
        }
        let (count, mut late, mut span) = (conflicts.transactions, Vec::new(), [0, 0]);
        // From here on it holds the first transaction of each one's span.
        for (slot, transaction) in reach[..=count as usize].iter_mut().zip(0..) {
            late.extend((*slot != 0).then_some(transaction));
            span = if transaction <= span[1] {
                [span[0], span[1].max(*slot)]
            } else {
                [transaction, *slot]
            };
            *slot = span[0];
        }
        let kept = || {
            edges[..if late.is_empty() { 0 } else { edges.len() }]
                .iter()
                .filter(|&&[to, from]| from >= reach[to as usize])
                .map(|&[to, from]| (to, from))
        };
        Ok((
            Transactions { predecessors: Edges::sort(count as usize + 1, kept), count, late },
            totals,
        ))
    }
}

impl BooleanGraph for Transactions {
    type Variable = u32;

    #[inline(always)]
    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        match variable.checked_sub(self.count + 1) {
            _ if variable == Self::ROOT => successors
                .extend(self.count + 1..self.count + 1 + self.late.len().div_ceil(FAN) as u32),
            Some(branch) => {
                successors.extend(self.late[branch as usize * FAN..].iter().copied().take(FAN))
            }
            None => successors.extend(self.predecessors.of(variable).iter().copied()),
        }
        Operator::And
    }

    #[inline(always)]
    fn sign(&self, _: u32) -> Sign {
        Sign::Mu
    }

    fn dense_count(&self) -> Option<u32> {
        Some(self.count + 1 + self.late.len().div_ceil(FAN) as u32)
    }

    #[inline]
    fn prefetch(&self, variables: &[u32]) {
        self.predecessors
            .prefetch(variables.iter().copied().filter(|&variable| variable <= self.count));
    }
}
