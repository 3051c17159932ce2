//! A stored [`System`] as a [`BooleanGraph`].

use std::hash::{Hash, Hasher};

use crate::graph::{BooleanGraph, MAX_STRATA, Operator, Sign};
use crate::successors::Successors;
use crate::system::{Alternation, Blocks, Dialect, Equations, System};

/// A [`System`] whose blocks have been put in order, ready for the [`Solver`](crate::Solver).
#[derive(Debug)]
pub struct Explicit<'a> {
    system: &'a System,
    blocks: Blocks,
    /// By rank.
    strata: Vec<u8>,
}

impl<'a> Explicit<'a> {
    /// Prepares to solve any variables of `system`. Only in CADP's format, which has no priorities,
    /// is alternation an error.
    pub fn new(system: &'a System) -> Result<Self, Alternation> {
        Self::from_root(system, None)
    }

    /// Prepares to solve only `root` if there is one, whatever the rest of the system is like.
    pub(crate) fn from_root(system: &'a System, root: Option<u32>) -> Result<Self, Alternation> {
        let blocks = match system.dialect() {
            Dialect::Cadp => Blocks::new(system, root)?,
            _ => Blocks::with_alternation(system, root).0,
        };
        let strata = match &blocks {
            Blocks::Single(_) => vec![0; 2],
            Blocks::ByPriority(ranks) => group_ranks(ranks),
            Blocks::ByVariable(ranks) => group_ranks(ranks),
        };
        Ok(Explicit { system, blocks, strata })
    }

    /// The block of a variable; see [`Blocks`].
    #[inline(always)]
    fn rank(&self, variable: u32) -> u32 {
        self.blocks.rank(self.system, variable)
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

impl Hash for Explicit<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.system.hash(hasher);
    }
}

impl BooleanGraph for Explicit<'_> {
    type Variable = u32;

    #[inline(always)]
    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        self.system.equation(variable, successors)
    }

    #[inline(always)]
    fn sign(&self, variable: u32) -> Sign {
        self.system.sign(variable)
    }

    #[inline(always)]
    fn stratum(&self, variable: u32) -> u8 {
        self.strata[self.rank(variable) as usize]
    }

    fn priority(&self, variable: u32) -> Option<u32> {
        Some(self.system.priority(variable))
    }

    fn dense_count(&self) -> Option<u32> {
        Some(self.system.variables())
    }

    #[inline]
    fn prefetch(&self, variables: &[u32]) {
        self.system.prefetch(variables);
    }
}
