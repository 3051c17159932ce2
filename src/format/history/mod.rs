//! Jepsen's histories, as EDN maps or as lines of its log.

mod edn;
mod events;

use foldhash::HashMap;

use super::cursor::Cursor;
use super::error::{Fault, Place};
use super::{Input, ReadError, chunks};
use crate::lts::{Spellings, printable, unquoted};
use events::{Event, Events, Part, Type};

/// The number of a value's text in [`Values`].
pub(crate) type Value = u32;
pub(crate) const NIL: Value = 0;
const MAX_LINES: u64 = i32::MAX as u64;

/// EDN values, each in one spelling, so that equal values have equal numbers.
#[derive(Clone, Debug)]
pub(crate) struct Values(Spellings);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Returned,
    /// It did not happen.
    Failed,
    /// It may take effect at any later time, or never.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub process: Value,
    pub function: Value,
    pub key: Value,
    pub argument: Value,
    pub result: Value,
    pub ending: Ending,
    /// Of its invocation and its completion, or of the first twice.
    pub lines: [u32; 2],
    /// The same, as positions among the events.
    pub times: [u32; 2],
}

#[derive(Debug)]
pub(crate) struct History {
    pub file: String,
    pub values: Values,
    /// In the order of their invocations.
    pub operations: Vec<Operation>,
}

impl Values {
    pub fn len(&self) -> Value {
        self.0.len() as Value
    }

    /// `text` must be in the one spelling.
    pub fn intern(&mut self, text: &[u8]) -> Value {
        self.0.intern(text)
    }

    pub fn text(&self, value: Value) -> &[u8] {
        self.0.get(value)
    }

    /// As a string: one without its quotes, `nil` as nothing, and anything else as it is written.
    #[inline]
    pub fn content(&self, value: Value) -> &[u8] {
        if value == NIL { b"" } else { unquoted(self.text(value)) }
    }

    pub fn shown(&self, value: Value) -> String {
        printable(self.text(value))
    }

    pub fn shown_string(&self, pieces: impl Iterator<Item = Value>) -> String {
        format!(
            "\"{}\"",
            printable(&Vec::from_iter(pieces.map(|piece| self.content(piece))).concat())
        )
    }

    /// One value as a user typed it; an error calls it `name`.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<Value, ReadError> {
        let (mut cursor, mut spelled) = (Cursor::new(text.as_bytes(), true), Vec::new());
        let read =
            edn::value(&mut cursor, &mut spelled).and_then(|()| edn::skip_blanks(&mut cursor));
        let read = read.and_then(|()| {
            if cursor.is_done() {
                Ok(())
            } else {
                Err(cursor.expected("one value; a string needs double quotes"))
            }
        });
        read.map(|()| self.intern(&spelled))
            .map_err(|fault| fault.locate(name, Place::START, text.as_bytes()))
    }

    /// Of a vector, a list or a set.
    pub fn elements(&mut self, value: Value) -> Option<Vec<Value>> {
        let ([b'[', inside @ .., b']'] | [b'#', b'{', inside @ .., b'}']) = self.text(value) else {
            return None;
        };
        let (inside, mut elements, mut element) = (inside.to_vec(), Vec::new(), Vec::new());
        let mut cursor = Cursor::new(&inside, true);
        while !cursor.is_done() {
            element.clear();
            edn::value(&mut cursor, &mut element).ok()?;
            elements.push(self.intern(&element));
        }
        Some(elements)
    }
}

struct Builder {
    history: History,
    /// By process: the operation that it is in.
    open: HashMap<Value, usize>,
    lines: u64,
    events: u32,
    /// What must close the brackets around the maps.
    closers: Vec<u8>,
}

impl Builder {
    fn commit(&mut self, part: &Part, text: Cursor<'_>) -> Result<(), Fault> {
        for &(at, bracket) in &part.brackets {
            match bracket {
                b'[' | b'(' => self.closers.push(if bracket == b'[' { b']' } else { b')' }),
                _ if self.closers.pop() == Some(bracket) => {}
                _ => return Err(Fault::new(at, "this bracket closes nothing")),
            }
        }
        if self.lines + part.lines + part.events.len() as u64 + u64::from(self.events)
            > 2 * MAX_LINES
        {
            return Err(Fault::new(
                0,
                format!("the history has more than the limit of {MAX_LINES} lines or events"),
            ));
        }
        part.events.iter().try_for_each(|event| {
            self.add(event, &part.spelled).map_err(|cause| Fault::new(event.at, cause))
        })?;
        self.lines += part.lines;
        match self.closers.last() {
            Some(closer) if text.is_last => Err(Cursor { at: text.text.len(), ..text }
                .expected(&format!("`{}`", char::from(*closer)))),
            None if text.is_last && self.events == 0 => {
                Err(Fault::new(0, "the file has no operations"))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, event: &Event, spelled: &[u8]) -> Result<(), String> {
        let History { values, operations, .. } = &mut self.history;
        let [process, function, key, value] = event
            .fields
            .clone()
            .map(|field| if field.is_empty() { NIL } else { values.intern(&spelled[field]) });
        let (line, time) = ((self.lines + event.line + 1) as u32, self.events);
        self.events += 1;
        let ending = match event.kind {
            Type::Invoke => {
                operations.push(Operation {
                    process,
                    function,
                    key,
                    argument: value,
                    result: NIL,
                    ending: Ending::Unknown,
                    lines: [line; 2],
                    times: [time; 2],
                });
                return self.open.insert(process, operations.len() - 1).map_or(Ok(()), |earlier| {
                    Err(format!(
                        "process {} begins an operation while that of line {} is unfinished",
                        values.shown(process),
                        operations[earlier].lines[0]
                    ))
                });
            }
            Type::Ok => Ending::Returned,
            Type::Fail => Ending::Failed,
            Type::Info => Ending::Unknown,
        };
        let position = self.open.remove(&process).ok_or_else(|| {
            format!("this completion of process {} has no invocation", values.shown(process))
        })?;
        let operation = &mut operations[position];
        if operation.function != function || (key != NIL && operation.key != key) {
            return Err(format!(
                "this completion has another :f or :key than its invocation on line {}",
                operation.lines[0]
            ));
        }
        (operation.result, operation.ending, operation.lines[1], operation.times[1]) =
            (value, ending, line, time);
        Ok(())
    }
}

pub(crate) fn read_history(input: &Input) -> Result<History, ReadError> {
    let mut values = Values(Spellings::default());
    assert_eq!(values.intern(b"nil"), NIL);
    let history = History { file: input.name().to_owned(), values, operations: Vec::new() };
    let mut builder =
        Builder { history, open: HashMap::default(), lines: 0, events: 0, closers: Vec::new() };
    let is_log = events::begins_entry(input.head(256)?.trim_ascii_start());
    chunks::parse(input, &Events { is_log }, |part, text| builder.commit(part, text))?;
    Ok(builder.history)
}
