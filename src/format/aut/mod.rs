//! Aldebaran's `.aut`: `des (INITIAL, TRANSITIONS, STATES)`, and then `(FROM, LABEL, TO)` on each line.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use read::read_aut;
pub(crate) use write::Drawing;
