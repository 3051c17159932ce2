//! The events in a chunk of a history, before invocations and completions are paired.

use std::ops::Range;

use super::edn;
use crate::format::chunks::Grammar;
use crate::format::cursor::{Cursor, is_blank};
use crate::format::error::Fault;

const LEVELS: [&[u8]; 6] = [b"INFO", b"WARN", b"ERROR", b"DEBUG", b"TRACE", b"FATAL"];
const LOGGERS: [&[u8]; 2] = [b"jepsen.util", b"jepsen.print"];
const NEMESIS: &[u8] = b":nemesis";
const EVENT: &str = "an operation, such as `{:process 0, :type :invoke, :f :read, :value nil}` or `0 :invoke :read nil`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Invoke,
    Ok,
    Fail,
    Info,
}

pub(super) struct Event {
    pub at: usize,
    /// From 0, in its chunk.
    pub line: u64,
    pub kind: Type,
    /// The process, function, key and value in [`Part::spelled`]; empty if there is none.
    pub fields: [Range<usize>; 4],
}

#[derive(Default)]
pub(super) struct Part {
    pub events: Vec<Event>,
    pub spelled: Vec<u8>,
    /// Those outside any map.
    pub brackets: Vec<(usize, u8)>,
    pub lines: u64,
}

pub(super) struct Events {
    /// Whether the file is a log, in which other loggers' entries may run over several lines.
    pub is_log: bool,
}

/// A log's entry has its level first, or after a date.
pub(super) fn begins_entry(text: &[u8]) -> bool {
    let is_dated = matches!(text, [b'1' | b'2', _, _, _, b'-', ..]);
    let words = text.split(|byte| b" \t\n".contains(byte)).take(if is_dated { 3 } else { 1 });
    words.into_iter().any(|word| LEVELS.contains(&word))
}

fn is_bare_event(line: &[u8]) -> bool {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let types = [&b":invoke"[..], b":ok", b":fail", b":info"];
    digits > 0 && types.iter().any(|kind| line[digits..].trim_ascii_start().starts_with(kind))
}

impl Grammar for Events {
    type Part = Part;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        let begins_event = |&at: &usize| match &text[at + 1..] {
            next if self.is_log => begins_entry(next),
            next => matches!(next, [b'{' | b'#' | b'0'..=b'9', ..] | [b' ', b'{' | b'#', ..]),
        };
        memchr::memrchr_iter(b'\n', text).find(begins_event).map(|at| at + 1)
    }

    fn parse(&self, mut cursor: Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        Fault::check_line_ends(cursor.text)?;
        part.events.clear();
        part.spelled.clear();
        part.brackets.clear();
        let mut newlines = memchr::memchr_iter(b'\n', cursor.text).peekable();
        let mut is_foreign = false;
        part.lines = 0;
        loop {
            edn::skip_blanks(&mut cursor)?;
            while newlines.next_if(|&newline| newline < cursor.at).is_some() {
                part.lines += 1;
            }
            let end = newlines.peek().copied().unwrap_or(cursor.text.len());
            match cursor.peek() {
                _ if cursor.is_done() => return Ok(()),
                _ if is_foreign
                    && !begins_entry(cursor.rest())
                    && !is_bare_event(cursor.rest()) =>
                {
                    cursor.at = end
                }
                b'{' => part.map(&mut cursor)?,
                b'#' => _ = edn::atom(&mut cursor),
                bracket @ (b'[' | b']' | b'(' | b')') => {
                    part.brackets.push((cursor.at, bracket));
                    cursor.at += 1;
                }
                _ => {
                    is_foreign = !part
                        .log_line(Cursor { text: &cursor.text[..end], is_last: true, ..cursor })
                        .map_err(|fault| fault.within_line(cursor.text))?;
                    cursor.at = end;
                }
            }
        }
    }
}

fn kind(cursor: &mut Cursor<'_>) -> Result<Type, Fault> {
    edn::skip_blanks(cursor)?;
    let start = *cursor;
    match edn::atom(cursor) {
        b":invoke" => Ok(Type::Invoke),
        b":ok" => Ok(Type::Ok),
        b":fail" => Ok(Type::Fail),
        b":info" => Ok(Type::Info),
        [b':', ..] => Err(Fault::new(start.at, "the type must be :invoke, :ok, :fail or :info")),
        _ => Err(start.expected(":invoke, :ok, :fail or :info")),
    }
}

impl Part {
    #[inline(always)]
    fn value(&mut self, cursor: &mut Cursor<'_>) -> Result<Range<usize>, Fault> {
        let start = self.spelled.len();
        edn::value(cursor, &mut self.spelled).map(|()| start..self.spelled.len())
    }

    fn map(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let (at, mut found, mut fields) = (cursor.at, None, [const { 0..0 }; 4]);
        cursor.at += 1;
        while edn::skip_blanks(cursor).map(|()| !cursor.take(b"}"))? {
            let name = if cursor.peek() == b':' {
                edn::atom(cursor)
            } else {
                self.value(cursor).map(|_| &[][..])?
            };
            match name {
                b":type" => found = Some(kind(cursor)?),
                b":process" => fields[0] = self.value(cursor)?,
                b":f" => fields[1] = self.value(cursor)?,
                b":key" => fields[2] = self.value(cursor)?,
                b":value" => fields[3] = self.value(cursor)?,
                _ => self.value(cursor).map(|skipped| self.spelled.truncate(skipped.start))?,
            }
        }
        match found.filter(|_| !fields[0].is_empty() && !fields[1].is_empty()) {
            _ if self.spelled[fields[0].clone()] == *NEMESIS => {}
            Some(kind) => self.events.push(Event { at, line: self.lines, kind, fields }),
            None => return Err(Fault::new(at, "an operation needs a :process, a :type and an :f")),
        }
        Ok(())
    }

    /// `PROCESS TYPE F VALUE`, alone or after a logger's prefix. After a failure, an error message may follow.
    /// False if the line is another logger's.
    fn log_line(&mut self, mut cursor: Cursor<'_>) -> Result<bool, Fault> {
        let (start, line) = (cursor, cursor.rest());
        let after = |word: &[u8]| {
            line.windows(word.len()).position(|window| window == word).map(|at| at + word.len())
        };
        if let Some(prefix) =
            LOGGERS.iter().find_map(|logger| after(logger)).filter(|_| !is_bare_event(line))
        {
            cursor.at += prefix;
            while b" \t-".contains(&cursor.peek()) || matches!(cursor.rest(), [b':', b' ', ..]) {
                cursor.at += 1;
            }
        } else if begins_entry(line)
            && !(1..line.len()).any(|at| is_blank(line[at - 1]) && is_bare_event(&line[at..]))
        {
            return Ok(false);
        }
        if cursor.rest().starts_with(NEMESIS) {
            return Ok(true);
        }
        if !cursor.peek().is_ascii_digit() {
            return Err(cursor.expected(EVENT));
        }
        let (process, kind, function) =
            (self.value(&mut cursor)?, kind(&mut cursor)?, self.value(&mut cursor)?);
        let fields = [process, function, 0..0, self.value(&mut cursor)?];
        if matches!(kind, Type::Invoke | Type::Ok)
            && edn::skip_blanks(&mut cursor).map(|()| !cursor.is_done())?
        {
            return Err(cursor.expected("the end of the line"));
        }
        self.events.push(Event { at: start.at, line: self.lines, kind, fields });
        Ok(true)
    }
}
