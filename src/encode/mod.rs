//! Problems as [`BooleanGraph`](crate::BooleanGraph)s, one module for each.

mod explicit;
pub(crate) mod modal;
mod pairs;
mod random;
mod relation;
mod traces;

pub use explicit::Explicit;
pub(crate) use pairs::{Attack, Kind, Pair, Pairs};
pub use random::{RandomSystem, Scattered, SpecError};
pub(crate) use relation::{Family, Matching, Observation, Relation};
pub(crate) use traces::{Ending, Traces};
