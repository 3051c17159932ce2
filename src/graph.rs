//! [`BooleanGraph`]: all that front ends and the solver know of each other.

use std::fmt::{self, Debug};
use std::hash::Hash;

use bytemuck::Pod;

use crate::successors::Successors;

/// How many strata a graph may declare; see [`BooleanGraph::stratum`].
pub const MAX_STRATA: usize = 64;

/// A fixed-size plain value that names a variable: an integer, an array of integers, or a struct
/// that derives [`bytemuck::Pod`]. Two variables must be equal exactly when their bytes are.
pub trait Variable: Pod + Eq + Hash + Debug + Send + Sync {}

impl<T: Pod + Eq + Hash + Debug + Send + Sync> Variable for T {}

/// How an equation combines its successors. An empty `And` is true and an empty `Or` is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// True when all successors are.
    And,
    /// True when some successor is.
    Or,
}

impl Operator {
    /// The value of one successor that decides the whole equation, which then has that value too.
    #[inline]
    pub fn decisive_value(self) -> bool {
        self == Operator::Or
    }

    /// The operator that negation turns this one into.
    #[inline]
    pub fn dual(self) -> Operator {
        Operator::of_constant(self == Operator::Or)
    }

    /// The operator that gives `value` when it has no successors.
    #[inline]
    pub fn of_constant(value: bool) -> Operator {
        if value { Operator::And } else { Operator::Or }
    }
}

/// Which fixpoint an equation stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Sign {
    /// The least fixpoint: a cycle is false.
    Mu,
    /// The greatest fixpoint: a cycle is true.
    Nu,
}

impl Sign {
    /// The value of a variable that only a cycle of this sign can decide.
    #[inline]
    pub fn default_value(self) -> bool {
        self == Sign::Nu
    }

    /// The sign that a priority of a max-parity game stands for.
    #[inline]
    pub(crate) fn of_priority(priority: u32) -> Sign {
        if priority.is_multiple_of(2) { Sign::Nu } else { Sign::Mu }
    }

    #[inline]
    pub(crate) fn least_priority(self) -> u32 {
        u32::from(self == Sign::Mu)
    }

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Sign::Mu => "mu",
            Sign::Nu => "nu",
        }
    }
}

impl fmt::Display for Sign {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.keyword())
    }
}

/// A Boolean equation system, given as a successor function.
///
/// Every method must give the same answer each time and on every thread: the solver may ask for a
/// variable again. A cycle through both a `mu` and a `nu` variable needs priorities.
pub trait BooleanGraph: Sync {
    /// What names a variable.
    type Variable: Variable;

    /// Pushes the right-hand side of `variable`'s equation onto `successors`, which is empty.
    fn successors(
        &self,
        variable: Self::Variable,
        successors: &mut Successors<Self::Variable>,
    ) -> Operator;

    /// The fixpoint sign of `variable`'s equation.
    fn sign(&self, variable: Self::Variable) -> Sign;

    /// As in a max-parity game: even for `nu`, odd for `mu`, and greater for the outer equation.
    /// It is asked only where a cycle has both signs, which without it is an error.
    fn priority(&self, _variable: Self::Variable) -> Option<u32> {
        None
    }

    /// Orders blocks from the innermost, 0, outwards: it is below [`MAX_STRATA`], and no successor
    /// has a greater stratum than its variable. Debug builds check both.
    ///
    /// Any number of blocks is solved without it. With a stratum for each sign change, inner blocks
    /// close while outer work waits, and they close in place instead of on one node.
    #[inline]
    fn stratum(&self, _variable: Self::Variable) -> u8 {
        0
    }

    /// `Some(n)` promises that the variables are the unsigned integers below `n`, which lets nodes
    /// index arrays instead of hashing.
    fn dense_count(&self) -> Option<u32> {
        None
    }

    /// [`Partition::Auto`](crate::Partition::Auto) gives variables of one neighbourhood to one node,
    /// so that the edges among them stay there. It is `Some` for all variables or for none, and
    /// any part of the search should span far more neighbourhoods than there are nodes.
    /// A dense graph is not asked: its neighbours are the variables with nearby numbers.
    #[inline]
    fn neighbourhood(&self, _variable: Self::Variable) -> Option<u64> {
        None
    }

    /// Announces the variables whose successors come next, so that their data can be prefetched.
    #[inline]
    fn prefetch(&self, _variables: &[Self::Variable]) {}
}

impl<G: BooleanGraph + ?Sized> BooleanGraph for &G {
    type Variable = G::Variable;

    #[inline]
    fn successors(
        &self,
        variable: G::Variable,
        successors: &mut Successors<G::Variable>,
    ) -> Operator {
        G::successors(self, variable, successors)
    }

    #[inline]
    fn sign(&self, variable: G::Variable) -> Sign {
        G::sign(self, variable)
    }

    fn priority(&self, variable: G::Variable) -> Option<u32> {
        G::priority(self, variable)
    }

    #[inline]
    fn stratum(&self, variable: G::Variable) -> u8 {
        G::stratum(self, variable)
    }

    fn dense_count(&self) -> Option<u32> {
        G::dense_count(self)
    }

    #[inline]
    fn neighbourhood(&self, variable: G::Variable) -> Option<u64> {
        G::neighbourhood(self, variable)
    }

    #[inline]
    fn prefetch(&self, variables: &[G::Variable]) {
        G::prefetch(self, variables);
    }
}

/// The value of one variable, with its share of a proof when one was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fact<V> {
    /// The variable.
    pub variable: V,
    /// Its value.
    pub value: bool,
    /// In a proof, the one successor that a true `or` or a false `and` rests on. `None` means that
    /// the variable rests on all its successors, or that no proof was asked for.
    pub witness: Option<V>,
}
