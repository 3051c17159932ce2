//! mCRL2's modal formulas, `.mcf`.

mod parse;
mod sorts;
mod syntax;

pub(crate) use syntax::{Formula, Term, TermId};

use super::cursor::Cursor;
use super::error::Fault;
use super::{Input, Place, ReadError};
use crate::lts::is_multi_action;
use parse::Parser;
use sorts::read_declarations;
use syntax::Sorts;

const KEYWORDS: [&str; 11] =
    ["true", "false", "tau", "val", "mu", "nu", "forall", "exists", "form", "delay", "yaled"];

/// A label as a formula has it: as it is where mCRL2 would read that, and else in quotes.
pub(crate) fn action_text(label: &[u8]) -> Vec<u8> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'(),[]| ".contains(byte);
    let has_keyword = label
        .split(|&byte| byte == b'|')
        .any(|part| KEYWORDS.iter().any(|keyword| crate::lts::gate(part) == keyword.as_bytes()));
    // `a(1,2)` would match `a(1, 2)` too, so only mCRL2's own spacing goes without quotes.
    let is_spaced = label.windows(2).all(|pair| (pair[0] == b',') == (pair[1] == b' '));
    if is_spaced && is_multi_action(label) && label.iter().all(is_plain) && !has_keyword {
        return label.to_vec();
    }
    let escaped = label.iter().flat_map(|&byte| {
        (byte == b'"' || byte == b'\\').then_some(b'\\').into_iter().chain([byte])
    });
    [b'"'].into_iter().chain(escaped).chain([b'"']).collect()
}

/// Reads a formula. `data` is an mCRL2 specification with more sorts.
pub(crate) fn read_formula(input: &Input, data: Option<&Input>) -> Result<Formula, ReadError> {
    let mut sorts =
        Sorts::from_iter([("Bool".to_owned(), Some(vec!["false".to_owned(), "true".to_owned()]))]);
    if let Some(data) = data {
        let text = data.head(u64::MAX)?;
        read_declarations(&mut Cursor::new(&text, true), &mut sorts)
            .map_err(|fault| fault.locate(data.name(), Place::START, &text))?;
    }
    let text = input.head(u64::MAX)?;
    let mut parser = Parser { cursor: Cursor::new(&text, true), terms: Vec::new(), depth: 0 };
    let mut parse = || {
        read_declarations(&mut parser.cursor, &mut sorts)?;
        let (_, root, _) = (parser.take(b"form")?, parser.formula()?, parser.take(b";")?);
        read_declarations(&mut parser.cursor, &mut sorts)?;
        if parser.here()? < text.len() {
            Err(parser.cursor.expected("`&&`, `||`, `=>` or the end of the formula"))
        } else {
            Ok(root)
        }
    };
    let root = parse().map_err(|fault| fault.locate(input.name(), Place::START, &text))?;
    Ok(Formula { terms: parser.terms, root, sorts, file: input.name().to_owned(), text })
}

impl Formula {
    /// An error at the place of a term.
    pub fn error(&self, term: TermId, cause: impl Into<String>) -> ReadError {
        Fault::new(self.terms[term].0, cause).locate(&self.file, Place::START, &self.text)
    }
}
