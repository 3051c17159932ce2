//! The words of `.exp` files, each with the place that it comes from.

use std::path::PathBuf;
use std::rc::Rc;

use crate::format::cursor::Cursor;
use crate::format::error::{Fault, Place};
use crate::format::{Input, ReadError};
use crate::lts::printable;

const SYMBOLS: [&[u8]; 5] = [b"|||", b"||", b"|[", b"]|", b"->"];
/// The words that can begin an operand, other than the name of a file.
pub(super) const OPERATORS: [&str; 10] =
    ["par", "hide", "cut", "rename", "gate", "label", "total", "partial", "single", "multiple"];
pub(super) const HEADERS: [&str; 3] = ["behaviour", "behavior", "lotos"];
const OTHER_KEYWORDS: [&str; 5] = ["in", "end", "using", "all", "but"];
/// What CADP has and dsolve leaves out.
const LEFT_OUT: [(&str, &str); 9] = [
    ("prio", "the priority operator `prio`"),
    ("elotos", "the `elotos` mode"),
    ("ccs", "the `ccs` mode"),
    ("csp", "the `csp` mode"),
    ("mcrl", "the `mcrl` mode"),
    ("comm", "a `comm` rule"),
    ("|", "CCS's parallel operator `|`"),
    ("\\", "CCS's restriction `\\`"),
    ("[", "an operator of CCS or CSP with `[`"),
];

pub(super) struct Source {
    pub name: String,
    pub text: Vec<u8>,
    /// What the names in it are relative to.
    pub folder: PathBuf,
    /// Its canonical path, after those of the files that include it.
    pub lineage: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name or a keyword.
    Word,
    Quoted,
    /// Punctuation, or a number.
    Symbol,
    End,
}

#[derive(Clone)]
pub(super) struct Token {
    pub kind: Kind,
    /// Without quotes and escapes.
    pub text: Vec<u8>,
    pub source: Rc<Source>,
    at: usize,
}

impl Token {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Quoted && self.text == text.as_bytes()
    }

    /// Whether it names a gate, a label or a file.
    pub fn is_name(&self) -> bool {
        let mut reserved = OPERATORS
            .iter()
            .chain(&HEADERS)
            .chain(&OTHER_KEYWORDS)
            .chain(LEFT_OUT.iter().map(|(word, _)| word));
        self.kind == Kind::Quoted
            || (self.kind == Kind::Word && !reserved.any(|word| self.is(word)))
    }

    pub fn shown(&self) -> String {
        printable(&self.text)
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        self.source.error(Fault::new(self.at, cause))
    }

    pub fn unexpected(&self, expected: &str) -> ReadError {
        self.error(match LEFT_OUT.iter().find(|(word, _)| self.is(word)) {
            Some((_, what)) => format!("{what} is not supported"),
            None if self.kind == Kind::End => {
                format!("expected {expected}, but the file ends here; is it cut short?")
            }
            None if self.is("!")
                || self.is("?")
                || self.is(".")
                || self.is("/")
                || (self.kind == Kind::Word
                    && !self.is_name()
                    && expected.starts_with("a gate")) =>
            {
                format!(
                    "expected {expected}, found `{}`; a name with that needs double quotes",
                    self.shown()
                )
            }
            None => format!("expected {expected}, found `{}`", self.shown()),
        })
    }
}

impl Source {
    pub fn read(input: &Input, mut lineage: Vec<PathBuf>) -> Result<Rc<Source>, ReadError> {
        lineage.extend(input.path().and_then(|path| path.canonicalize().ok()));
        let folder =
            input.path().and_then(|path| path.parent()).map(PathBuf::from).unwrap_or_default();
        Ok(Rc::new(Source {
            name: input.name().to_owned(),
            text: input.head(u64::MAX)?,
            folder,
            lineage,
        }))
    }

    fn error(&self, fault: Fault) -> ReadError {
        fault.locate(&self.name, Place::START, &self.text)
    }

    /// Last token first, so that the next one is popped. The end is one too.
    pub fn tokens(self: &Rc<Self>) -> Result<Vec<Token>, ReadError> {
        let (mut cursor, mut tokens) = (Cursor::new(&self.text, true), Vec::<Token>::new());
        while tokens.last().is_none_or(|token| token.kind != Kind::End) {
            let (at, kind, text) = next(&mut cursor).map_err(|fault| self.error(fault))?;
            tokens.push(Token { kind, text, source: Rc::clone(self), at });
        }
        tokens.reverse();
        Ok(tokens)
    }

    /// A file of patterns has one on each line, or `A -> B`, and needs no quotes. Last token first.
    pub fn lines_as_tokens(self: &Rc<Self>, has_arrows: bool) -> Result<Vec<Token>, ReadError> {
        Fault::check_line_ends(&self.text).map_err(|fault| self.error(fault))?;
        let (mut tokens, mut start) = (Vec::new(), 0);
        for line in self.text.split(|&byte| byte == b'\n') {
            let at = start + line.len() - line.trim_ascii_start().len();
            start += line.len() + 1;
            let (mut cursor, mut add) =
                (Cursor { at, ..Cursor::new(&self.text[..start - 1], true) }, |kind, text, at| {
                    tokens.push(Token { kind, text, source: Rc::clone(self), at })
                });
            while !cursor.is_done() {
                let (at, rest) = (cursor.at, cursor.rest());
                let arrow = memchr::memmem::find(rest, b"->").filter(|_| has_arrows);
                if rest[0] == b'"' || arrow == Some(0) {
                    let (_, kind, text) = next(&mut cursor).map_err(|fault| self.error(fault))?;
                    add(kind, text, at);
                } else {
                    cursor.at += arrow.unwrap_or(rest.len());
                    add(Kind::Quoted, self.text[at..cursor.at].trim_ascii().to_vec(), at);
                }
                cursor.skip_blanks();
            }
        }
        tokens.push(Token {
            kind: Kind::End,
            text: Vec::new(),
            source: Rc::clone(self),
            at: self.text.trim_ascii_end().len(),
        });
        tokens.reverse();
        Ok(tokens)
    }
}

fn skip_comments(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    loop {
        cursor.skip_blanks();
        let start = cursor.at;
        if cursor.take(b"(*") {
            let length = memchr::memmem::find(cursor.rest(), b"*)");
            cursor.at += 2 + length
                .ok_or_else(|| Fault::unfinished(start, "this comment is never closed"))?;
        } else if cursor.take(b"--") {
            cursor.at +=
                memchr::memchr2(b'\n', b'\r', cursor.rest()).unwrap_or(cursor.rest().len());
        } else {
            return Ok(());
        }
    }
}

fn next(cursor: &mut Cursor<'_>) -> Result<(usize, Kind, Vec<u8>), Fault> {
    skip_comments(cursor)?;
    let (at, rest) = (cursor.at, cursor.rest());
    let run = |holds: fn(&u8) -> bool| rest.iter().take_while(|byte| holds(byte)).count();
    let (kind, length) = match rest.first() {
        None => return Ok((cursor.text.trim_ascii_end().len(), Kind::End, Vec::new())),
        Some(b'"') => return Ok((at, Kind::Quoted, quoted(cursor)?)),
        Some(first) if first.is_ascii_alphabetic() => {
            (Kind::Word, run(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
        }
        Some(b'0'..=b'9') => (Kind::Symbol, run(u8::is_ascii_digit)),
        Some(128..) => return Err(cursor.expected("ASCII outside plain double quotes")),
        Some(_) => (
            Kind::Symbol,
            SYMBOLS.iter().find(|symbol| rest.starts_with(symbol)).map_or(1, |symbol| symbol.len()),
        ),
    };
    cursor.at += length;
    Ok((at, kind, rest[..length].to_vec()))
}

/// An escape that C does not have, such as `\(` or `\1`, stays as it is.
fn quoted(cursor: &mut Cursor<'_>) -> Result<Vec<u8>, Fault> {
    let (start, mut text) = (cursor.at, Vec::new());
    cursor.at += 1;
    loop {
        let escape = |escaped: &u8| b"\"\\'?tabfrv".iter().position(|known| known == escaped);
        let (byte, length) = match cursor.rest() {
            [] | [b'\n' | b'\r', ..] => {
                return Err(Fault::new(start, "this quote is not closed on its line"));
            }
            [b'"', ..] => break,
            [b'\\', escaped, ..] => escape(escaped)
                .map_or((b'\\', 1), |known| (b"\"\\'?\t\x07\x08\x0c\r\x0b"[known], 2)),
            [byte, ..] => (*byte, 1),
        };
        text.push(byte);
        cursor.at += length;
    }
    cursor.at += 1;
    Ok(text)
}

/// Whether a text begins as only a network can. A bare file name alone does not.
pub(in crate::format) fn begins_network(mut cursor: Cursor<'_>) -> Result<bool, Fault> {
    let mut has_bracket = false;
    loop {
        skip_comments(&mut cursor)?;
        if !cursor.take(b"(") {
            break;
        }
        has_bracket = true;
    }
    let (at, is_quoted, word) = (cursor.at, cursor.peek() == b'"', cursor.word());
    cursor.skip_blanks();
    let has_operator = cursor.take(b"||") || cursor.take(b"|[");
    if cursor.is_done() && !cursor.is_last {
        return Err(Fault::unfinished(at, "the first word goes on"));
    }
    let mut keywords =
        OPERATORS.iter().chain(&HEADERS).chain(LEFT_OUT.iter().map(|(word, _)| word));
    Ok(is_quoted
        || keywords.any(|keyword| keyword.as_bytes() == word)
        || ((has_bracket || has_operator) && word.first().is_some_and(u8::is_ascii_alphabetic)))
}
