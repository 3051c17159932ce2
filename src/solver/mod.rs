//! DSOLVE (Joubert and Mateescu, 2005): nodes explore a boolean graph forward with `Exp` messages
//! and propagate settled values backward with `Evl` messages.
//!
//! Invariant: a variable is settled once, to its value in the solution, and only by its owner. It
//! settles when its successors decide it, or with its sign's default when the coordinator has seen
//! the whole system quiescent and it depends only on open variables of that sign.
//!
//! Termination: each edge carries one `Exp` and at most one `Evl`, and each round that the
//! coordinator starts expands a variable or settles one.
//!
//! A [`Node`] is a state machine with no thread, socket or clock; `transport` drives it.

mod backward;
mod cell;
mod closing;
mod config;
mod coordinator;
mod counters;
mod dependencies;
mod error;
mod evidence;
mod fan_out;
mod forward;
mod frontier;
mod message;
mod node;
mod observation;
mod outbox;
mod parity;
mod remainder;
#[cfg(test)]
mod schedules;
mod sieve;
mod stakes;
mod table;
mod termination;
mod work;

pub(crate) use config::{Config, Evidence, Query};
pub use config::{MAX_NODES, Options, Order, Scope};
pub use counters::{Counters, Traffic};
pub use error::{Error, Limit};
pub(crate) use message::{Backlog, Batch, COORDINATOR, Command, Envelope, Kind, Message, Record};
pub(crate) use node::Node;
pub(crate) use observation::Progress;
pub(crate) use termination::WaveEnd;
pub(crate) use work::{Operation, Work};
