//! The three text formats of equation systems.

mod cadp;
mod claim;
mod expression;
mod game;
mod mcrl2;
mod naming;
mod read;
mod solution;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use claim::{Claim, read_claim};
pub(super) use expression::HAS_DATA;
pub(crate) use naming::Naming;
pub use read::read_system;
pub(crate) use solution::read_solution;
pub(crate) use write::{Listing, Target};
