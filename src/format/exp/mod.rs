//! CADP's `.exp`: a network of `.aut` files under parallel composition, hiding, cutting and renaming.

mod compose;
mod leaves;
mod parse;
mod pattern;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use leaves::{Read, Reader};
pub(super) use tokens::begins_network;
