//! [`System`]: a Boolean equation system or parity game that is stored whole, as files give them.
//!
//! Invariant: variables are numbered from 0 in file order, and every successor is a variable.

mod blocks;
mod builder;
mod census;
mod lookup;
mod names;

pub use blocks::Alternation;
pub(crate) use blocks::Blocks;
pub(crate) use builder::{Builder, Flaw, Part};
pub(crate) use census::Census;
pub(crate) use names::{Name, Names, Scopes};

use bytemuck::Zeroable;

use crate::graph::{Operator, Sign};
use crate::memory::{PagedVec, prefetch_all};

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
    fn equation(&self, variable: u32, successors: &mut Vec<u32>) -> Operator;

    fn priority(&self, variable: u32) -> u32;

    fn default_variable(&self) -> Option<u32>;
}

/// All of an equation but its successors.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(crate) struct Head(u32);

impl Head {
    pub const MAX_PRIORITY: u32 = u32::MAX >> 2;
    const OR: u32 = 1;
    const ABSORBED: u32 = 2;

    /// An equation is `absorbed` if it has the constant that decides it, as `X or true` has.
    #[inline(always)]
    pub fn new(operator: Operator, absorbed: bool, priority: u32) -> Head {
        let flags =
            u32::from(operator == Operator::Or) * Head::OR + u32::from(absorbed) * Head::ABSORBED;
        Head(flags).with_priority(priority)
    }

    #[inline(always)]
    pub fn with_priority(self, priority: u32) -> Head {
        debug_assert!(priority <= Head::MAX_PRIORITY);
        Head(self.0 & (Head::OR | Head::ABSORBED) | priority << 2)
    }

    #[inline(always)]
    pub fn priority(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    fn is_absorbed(self) -> bool {
        self.0 & Head::ABSORBED != 0
    }
}

/// A stored equation system, from [`read_system`](crate::format::read_system). Its variables are
/// the numbers below [`System::variables`]; [`Explicit`](crate::encode::Explicit) solves it.
#[derive(Debug)]
pub struct System {
    /// The successors of `v` are `targets[bounds[v]..bounds[v + 1]]`.
    bounds: PagedVec<u32>,
    targets: PagedVec<u32>,
    heads: PagedVec<Head>,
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
        let head = self.heads[variable as usize];
        if (head.0 & Head::OR != 0) != head.is_absorbed() { Operator::Or } else { Operator::And }
    }

    /// The variables that `variable` depends on.
    #[inline(always)]
    pub fn successors(&self, variable: u32) -> &[u32] {
        if self.heads[variable as usize].is_absorbed() { &[] } else { self.mentioned(variable) }
    }

    /// The fixpoint sign of `variable`.
    #[inline(always)]
    pub fn sign(&self, variable: u32) -> Sign {
        Sign::of_priority(self.priority(variable))
    }

    /// As in a max-parity game: even for `nu`, and greater for the outer equation.
    #[inline(always)]
    pub(crate) fn priority(&self, variable: u32) -> u32 {
        self.heads[variable as usize].priority()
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
        prefetch_all(&self.heads, positions());
        prefetch_all(&self.targets, positions().map(|variable| self.bounds[variable] as usize));
    }
}

impl Equations for System {
    #[inline(always)]
    fn equation(&self, variable: u32, successors: &mut Vec<u32>) -> Operator {
        successors.extend_from_slice(self.successors(variable));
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
