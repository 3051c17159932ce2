//! CADP's traces, `.seq`: one quoted label on each line.

use crate::lts::{Action, Alphabet, DIVERGENCE};

/// The text of a trace, or the first action that the format cannot express.
pub(crate) fn text(
    actions: impl IntoIterator<Item = Action>,
    alphabet: &Alphabet,
) -> Result<Vec<u8>, Action> {
    let mut text = Vec::new();
    for action in actions {
        let label = if action <= DIVERGENCE { b"i" } else { alphabet.text(action) };
        if label.contains(&b'"') {
            return Err(action);
        }
        text.extend([b"\"", label, b"\"\n"].concat());
    }
    Ok(text)
}
