//! Problems as [`BooleanGraph`](crate::BooleanGraph)s, one module for each.

mod explicit;
mod horn;
pub(crate) mod modal;
pub(crate) mod orders;
mod pairs;
mod random;
mod relation;
mod traces;
pub(crate) mod transactions;

pub use explicit::Explicit;
pub(crate) use horn::Horn;
pub(crate) use pairs::{Attack, Kind, Pair, Pairs};
pub use random::{RandomSystem, Scattered, SpecError};
pub(crate) use relation::{Family, Matching, Observation, Relation};
pub(crate) use traces::{Ending, Traces};
