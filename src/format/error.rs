//! What can be wrong with an input, and where.

use std::fmt;
use std::io;

/// Why an input could not be read. It prints as `file:line:column: cause`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file could not be opened, read or decompressed.
    #[error("{file}: {cause}")]
    Io {
        /// The input's name.
        file: String,
        /// What the system or the decompressor said.
        cause: io::Error,
    },
    /// The text is wrong.
    #[error("{file}:{place}: {cause}")]
    Text {
        /// The input's name.
        file: String,
        /// Where it is wrong.
        place: Place,
        /// What is wrong.
        cause: String,
    },
}

impl ReadError {
    pub(crate) fn at_line(file: &str, line: u64, cause: impl Into<String>) -> ReadError {
        ReadError::Text {
            file: file.to_owned(),
            place: Place { line, column: 1 },
            cause: cause.into(),
        }
    }
}

/// A position in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line, from 1.
    pub line: u64,
    /// The character in that line, from 1.
    pub column: u64,
}

impl Place {
    pub(super) const START: Place = Place { line: 1, column: 1 };

    /// Where `text` ends, if it begins a file.
    pub(super) fn after(text: &[u8]) -> Place {
        let last_line = &text[memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1)..];
        let characters = last_line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let newlines = memchr::memchr_iter(b'\n', text).count();
        Place { line: 1 + newlines as u64, column: 1 + characters as u64 }
    }

    /// The place of `relative`, which counts from here.
    pub(super) fn then(self, relative: Place) -> Place {
        let indent = if relative.line == 1 { self.column - 1 } else { 0 };
        Place { line: self.line + relative.line - 1, column: indent + relative.column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// A mistake at a byte offset of the text in hand. It is boxed, so that results stay in registers.
#[derive(Debug)]
pub(super) struct Fault(pub Box<FaultDetails>);

#[derive(Debug)]
pub(super) struct FaultDetails {
    pub at: usize,
    pub cause: String,
    /// Whether more text could mend it.
    pub unfinished: bool,
}

impl Fault {
    #[cold]
    pub fn new(at: usize, cause: impl Into<String>) -> Fault {
        Fault(Box::new(FaultDetails { at, cause: cause.into(), unfinished: false }))
    }

    #[cold]
    pub fn unfinished(at: usize, cause: impl Into<String>) -> Fault {
        Fault(Box::new(FaultDetails { at, cause: cause.into(), unfinished: true }))
    }

    /// For formats in which lines matter.
    pub fn check_line_ends(text: &[u8]) -> Result<(), Fault> {
        match memchr::memchr_iter(b'\r', text)
            .find(|&at| text.get(at + 1).is_some_and(|next| !b"\r\n".contains(next)))
        {
            Some(at) => Err(Fault::new(
                at,
                "a line ends in a carriage return alone; save the file with LF or CRLF line ends",
            )),
            None => Ok(()),
        }
    }

    /// Corrects a fault that was found in one line of `text`, whose end was taken for the file's.
    #[cold]
    pub fn within_line(self, text: &[u8]) -> Fault {
        match self.0.cause.split_once(", but the file ends") {
            Some((expected, _)) if text[self.0.at..].contains(&b'\n') => {
                Fault::new(self.0.at, format!("{expected}, found the end of the line"))
            }
            _ => self,
        }
    }

    /// The error for this fault in `text`, which begins at `start` of `file`.
    pub fn locate(self, file: &str, start: Place, text: &[u8]) -> ReadError {
        let place = start.then(Place::after(&text[..self.0.at.min(text.len())]));
        ReadError::Text { file: file.to_owned(), place, cause: self.0.cause }
    }
}
