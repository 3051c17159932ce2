//! Reads and writes files.

pub(crate) mod aut;
mod chunks;
mod cursor;
mod detect;
mod dot;
pub(crate) mod equations;
mod error;
pub(crate) mod exp;
mod input;
pub(crate) mod mcf;
mod render;
pub(crate) mod seq;

pub(crate) use detect::{Format, detect};
pub use equations::read_system;
pub use error::{Place, ReadError};
pub use input::Input;
pub(crate) use render::{Text, render};
