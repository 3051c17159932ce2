//! Solves Boolean equation systems on the fly, on several nodes, with the DSOLVE algorithm.
//!
//! A system is a successor function, [`BooleanGraph`]. The [`Solver`] explores it forward from one
//! variable, propagates settled values backward, and stops as soon as that variable is known.
//!
//! ```
#![doc = include_str!("../examples/jugs.rs")]
//! ```
//!
//! [`linearize`] checks a history against a model of your own.
//! [`teaching`] runs the same nodes under chosen schedules, with a termination detector of your own.
//!
//! A system from a file is a [`System`], which [`encode::Explicit`] makes a graph of:
//!
//! ```
//! use dsolve::format::{Input, read_system};
//! use dsolve::{Solver, encode::Explicit};
//!
//! let system = read_system(&Input::from_bytes("example", "pbes nu X = X && Y; mu Y = Y; init X;"))?;
//! let root = system.find("X").expect("X is defined");
//! assert!(!Solver::new(&Explicit::new(&system)?).solve(root)?.value);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The writers and reports serve only the command line.
#![cfg_attr(any(not(feature = "cli"), fuzzing), allow(dead_code, unused_imports))]

#[cfg(test)]
extern crate self as dsolve;

mod api;
#[cfg(feature = "cli")]
mod atomicity;
#[cfg(feature = "cli")]
mod blueprints;
mod budget;
#[cfg(feature = "cli")]
mod check;
#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod compare;
mod edges;
pub mod encode;
pub mod format;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod graph;
mod hashed;
pub mod linearize;
mod lts;
mod memory;
mod mix;
#[cfg(feature = "cli")]
mod netsim;
mod partition;
#[cfg(feature = "cli")]
mod recordings;
#[cfg(feature = "cli")]
mod report;
mod scc;
mod solver;
mod successors;
mod system;
pub mod teaching;
#[cfg(test)]
mod testing;
mod transport;
pub mod verify;

pub use api::{Solution, Solver};
pub use graph::{BooleanGraph, Fact, MAX_STRATA, Operator, Sign, Variable};
pub use partition::Partition;
pub use solver::{Counters, Error, Limit, MAX_NODES, Options, Order, Scope, Traffic};
pub use successors::Successors;
pub use system::{Alternation, Dialect, System};
pub use transport::Monitor;
