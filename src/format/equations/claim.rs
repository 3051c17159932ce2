//! The first line of a diagnostic, a comment such as `(* dsolve: X5_1 = true *)`.
//! A game has no comments; its `start` line names the variable, and the value goes without saying.

use crate::format::cursor::Cursor;
use crate::format::error::{Fault, Place, ReadError};
use crate::format::{Input, Text};

const LONGEST_LINE: u64 = 1 << 16;

/// What a diagnostic says that it proves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// A variable of the diagnostic.
    pub label: String,
    pub value: bool,
}

impl Claim {
    pub(super) fn write(&self, text: &mut Text) {
        text.put("dsolve: ").put(&self.label).put(if self.value { " = true" } else { " = false" });
    }
}

pub(crate) fn read_claim(input: &Input) -> Result<Option<Claim>, ReadError> {
    let head = input.head(LONGEST_LINE)?;
    parse(Cursor::new(&head, true)).map_err(|fault| fault.locate(input.name(), Place::START, &head))
}

fn parse(mut cursor: Cursor<'_>) -> Result<Option<Claim>, Fault> {
    cursor.skip_blanks();
    let is_comment = cursor.take(b"(*") || cursor.take(b"%");
    cursor.skip_blanks();
    if !(is_comment && cursor.take(b"dsolve:")) {
        return Ok(None);
    }
    cursor.skip_blanks();
    let label = String::from_utf8_lossy(cursor.word()).into_owned();
    cursor.skip_blanks();
    cursor.require(b"=", "`=`")?;
    cursor.skip_blanks();
    let value = cursor.constant().ok_or_else(|| cursor.expected("`true` or `false`"))?;
    Ok(Some(Claim { label, value }))
}
