//! Reads and writes files.

pub(crate) mod aut;
mod chunks;
mod cursor;
mod detect;
pub(crate) mod dimacs;
mod dot;
pub(crate) mod equations;
mod error;
pub(crate) mod exp;
pub(crate) mod history;
mod input;
pub(crate) mod mcf;
pub(crate) mod rapid;
mod render;
pub(crate) mod seq;

pub(crate) use detect::{Format, detect};
pub use equations::read_system;
pub use error::{Place, ReadError};
pub use input::Input;
pub(crate) use render::{Text, render};
