//! A stored [`System`] as a [`BooleanGraph`].

use rayon::prelude::*;

use crate::graph::{BooleanGraph, MAX_STRATA, Operator, Sign};
use crate::memory::PagedVec;
use crate::system::{Alternation, Blocks, Equations, System};

/// A [`System`] whose blocks have been put in order, ready for the [`Solver`](crate::Solver).
#[derive(Debug)]
pub struct Explicit<'a> {
    system: &'a System,
    /// By variable; empty if there is just one stratum.
    strata: PagedVec<u8>,
}

impl<'a> Explicit<'a> {
    /// Prepares to solve any variables of `system`.
    pub fn new(system: &'a System) -> Result<Self, Alternation> {
        Ok(Self::with_blocks(system, &Blocks::new(system, None)?))
    }

    /// Prepares to solve the variables that `blocks` has ranked.
    pub(crate) fn with_blocks(system: &'a System, blocks: &Blocks) -> Self {
        let by_rank = match blocks {
            Blocks::Single(_) => return Explicit { system, strata: PagedVec::new() },
            Blocks::ByPriority(ranks) => group_ranks(ranks),
            Blocks::ByVariable(ranks) => group_ranks(ranks),
        };
        let mut strata = PagedVec::zeroed(system.variables() as usize);
        strata.par_iter_mut().enumerate().with_min_len(1 << 16).for_each(|(variable, stratum)| {
            *stratum = by_rank[blocks.rank(system, variable as u32) as usize];
        });
        Explicit { system, strata }
    }
}

/// The stratum of each rank. If there are too many, the large ranks get a stratum each, and the
/// small ones between them share one, which the solver then gathers.
fn group_ranks(ranks: &[u32]) -> Vec<u8> {
    let mut sizes = vec![0usize; ranks.iter().max().map_or(0, |&greatest| greatest as usize + 1)];
    if sizes.len() <= MAX_STRATA {
        return (0..sizes.len() as u8).collect();
    }
    ranks.iter().for_each(|&rank| sizes[rank as usize] += 1);
    let is_large = |rank: usize| sizes[rank] > ranks.len() / (MAX_STRATA / 2 - 1);
    let mut stratum = 0;
    let stratum_of = |rank: usize| {
        stratum += u8::from(rank > 0 && (is_large(rank) || is_large(rank - 1)));
        stratum
    };
    (0..sizes.len()).map(stratum_of).collect()
}

impl BooleanGraph for Explicit<'_> {
    type Variable = u32;

    #[inline(always)]
    fn successors(&self, variable: u32, successors: &mut Vec<u32>) -> Operator {
        self.system.equation(variable, successors)
    }

    #[inline(always)]
    fn sign(&self, variable: u32) -> Sign {
        self.system.sign(variable)
    }

    #[inline(always)]
    fn stratum(&self, variable: u32) -> u8 {
        self.strata.get(variable as usize).copied().unwrap_or(0)
    }

    fn dense_count(&self) -> Option<u32> {
        Some(self.system.variables())
    }

    #[inline]
    fn prefetch(&self, variables: &[u32]) {
        self.system.prefetch(variables);
    }
}
