//! [`System`]: a Boolean equation system or parity game that is stored whole, as files give them.
//!
//! Invariant: variables are numbered from 0 in file order, and every successor is a variable.

mod blocks;
mod builder;
mod census;
mod head;
mod lookup;
mod names;

pub use blocks::Alternation;
pub(crate) use blocks::{Blocks, rank};
pub(crate) use builder::{Builder, Flaw, Part};
pub(crate) use census::Census;
pub(crate) use head::{Head, Heads};
pub(crate) use names::{Name, Names, Scopes};

use std::hash::{Hash, Hasher};

use crate::graph::{Operator, Sign};
use crate::memory::{PagedVec, prefetch_all};
use crate::successors::Successors;

/// A text format for equation systems.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// CADP's `.bes`.
    Cadp,
    /// mCRL2's textual BES.
    Mcrl2,
    /// PGSolver's `.pg`, a max-parity game.
    Game,
}

/// Equations that are numbered from 0, stored or computed: all that a writer needs.
pub(crate) trait Equations: Sync {
    /// Pushes the successors of `variable`.
    fn equation(&self, variable: u32, successors: &mut Successors<u32>) -> Operator;

    fn priority(&self, variable: u32) -> u32;

    fn default_variable(&self) -> Option<u32>;
}

/// A stored equation system, from [`read_system`](crate::format::read_system). Its variables are
/// the numbers below [`System::variables`]; [`Explicit`](crate::encode::Explicit) solves it.
#[derive(Debug)]
pub struct System {
    /// The successors of `v` are `targets[bounds[v]..bounds[v + 1]]`.
    bounds: PagedVec<u32>,
    targets: PagedVec<u32>,
    heads: Heads,
    names: Names,
    default_variable: Option<u32>,
}

impl System {
    /// How many variables there are, with those that stand for brackets in mCRL2's format.
    pub fn variables(&self) -> u32 {
        self.heads.len() as u32
    }

    /// The format that the system was read from.
    pub fn dialect(&self) -> Dialect {
        self.names.dialect()
    }

    /// The variable that the file asks about: `X0` of block `B0`, `init`, `start` or vertex 0.
    pub fn default_variable(&self) -> Option<u32> {
        self.default_variable
    }

    /// The variable called `label`: `X5_1` for `X5` of block `B1`, a name, or a vertex's id or name.
    pub fn find(&self, label: &str) -> Option<u32> {
        self.names.find(label).or_else(|| self.names.find_informal(label))
    }

    /// What [`System::find`] takes for `variable`.
    pub fn label(&self, variable: u32) -> String {
        self.names.label(variable)
    }

    /// How `variable` combines its successors. A constant is an operator with none.
    #[inline(always)]
    pub fn operator(&self, variable: u32) -> Operator {
        self.heads.low(variable).operator()
    }

    /// The variables that `variable` depends on.
    #[inline(always)]
    pub fn successors(&self, variable: u32) -> &[u32] {
        if self.heads.low(variable).is_absorbed() { &[] } else { self.mentioned(variable) }
    }

    /// The fixpoint sign of `variable`.
    #[inline(always)]
    pub fn sign(&self, variable: u32) -> Sign {
        Sign::of_priority(self.heads.low(variable).priority())
    }

    /// As in a max-parity game: even for `nu`, and greater for the outer equation.
    #[inline(always)]
    pub(crate) fn priority(&self, variable: u32) -> u32 {
        self.heads.get(variable).priority()
    }

    /// The variables in an equation's text, even where a constant makes them irrelevant.
    #[inline(always)]
    pub(crate) fn mentioned(&self, variable: u32) -> &[u32] {
        let variable = variable as usize;
        &self.targets[self.bounds[variable] as usize..self.bounds[variable + 1] as usize]
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    /// Starts loading the equations of `variables`.
    #[inline]
    pub(crate) fn prefetch(&self, variables: &[u32]) {
        let positions = || variables.iter().map(|&variable| variable as usize);
        prefetch_all(&self.heads.low_bytes, positions());
        prefetch_all(&self.targets, positions().map(|variable| self.bounds[variable] as usize));
    }
}

/// Covers the equations, and not their names.
impl Hash for System {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.bounds, &self.targets, &self.heads).hash(hasher);
    }
}

impl Equations for System {
    #[inline(always)]
    fn equation(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        let first = self.bounds[variable as usize] as usize;
        successors.extend_from_prefix(&self.targets[first..], self.successors(variable).len());
        self.operator(variable)
    }

    #[inline(always)]
    fn priority(&self, variable: u32) -> u32 {
        self.priority(variable)
    }

    fn default_variable(&self) -> Option<u32> {
        self.default_variable
    }
}
