//! Problems as [`BooleanGraph`](crate::BooleanGraph)s, one module for each.

mod explicit;
mod random;

pub use explicit::Explicit;
pub use random::{RandomSystem, Scattered, SpecError};
