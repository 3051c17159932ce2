//! What a command prints when it succeeds, as text or as JSON.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::format::{Text, render};
use crate::lts::network::Move;
use crate::lts::{Action, Alphabet};
use crate::report::{Narrator, count};

/// The steps that are shown at each end of a long trace.
const TRACE_ENDS: usize = 20;
const WIDEST_COLUMN: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Also `true`.
    Done = 0,
    False = 1,
    Error = 2,
    Unknown = 3,
    Interrupted = 130,
}

/// Writes something that may be too long to hold in memory.
pub(super) type Stream<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

#[derive(Default)]
pub(super) struct Answer<'a> {
    pub verdict: Option<bool>,
    /// Whole lines. Under a verdict they are an explanation, which `--quiet` leaves out.
    pub text: String,
    /// The same facts, for `--json`.
    pub fields: Map<String, Value>,
    /// A field's name, and what writes its members as lines or, under `--json`, as a value.
    pub listing: Option<(&'static str, Stream<'a>)>,
}

impl Answer<'_> {
    pub fn verdict(value: bool) -> Self {
        Answer { verdict: Some(value), ..Answer::default() }
    }

    #[must_use]
    pub fn line(mut self, line: impl AsRef<str>) -> Self {
        self.text.extend([line.as_ref(), "\n"]);
        self
    }

    #[must_use]
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.to_owned(), value.into());
        self
    }

    /// Adds a trace under the first heading, or the second heading alone if it is empty.
    /// The text leaves out the middle of a long one.
    #[must_use]
    pub fn trace(
        self,
        field: &str,
        headings: (&str, &str),
        actions: &[Action],
        alphabet: &Alphabet,
    ) -> Self {
        self.steps(headings, actions, |&action| (alphabet.shown(action), String::new()))
            .field(field, labels(actions.iter().copied(), alphabet))
    }

    /// As [`Answer::trace`], with the components that move.
    #[must_use]
    pub fn run(
        self,
        field: &str,
        headings: (&str, &str),
        moves: &[Move],
        narrator: Narrator<'_>,
    ) -> Self {
        self.steps(headings, moves, |step| {
            (narrator.alphabet.shown(step.action), format!("  by {}", narrator.credit(step)))
        })
        .field(field, labels(moves.iter().map(|step| step.action), narrator.alphabet))
        .field(
            &format!("{field}_moved"),
            moves.iter().map(|step| narrator.movers(step)).collect::<Value>(),
        )
    }

    /// `show` gives two columns.
    #[must_use]
    pub fn steps<T>(
        self,
        (heading, if_empty): (&str, &str),
        steps: &[T],
        show: impl Fn(&T) -> (String, String),
    ) -> Self {
        let left_out =
            Some(steps.len().saturating_sub(2 * TRACE_ENDS)).filter(|&left_out| left_out > 1);
        let (first, last) = left_out.map_or((steps, &[][..]), |left_out| {
            (&steps[..TRACE_ENDS], &steps[TRACE_ENDS + left_out..])
        });
        let gap = left_out.map(|left_out| {
            (format!("... {} more steps ...", count(left_out as u64)), String::new())
        });
        let rows: Vec<_> =
            first.iter().map(&show).chain(gap).chain(last.iter().map(&show)).collect();
        let width = rows
            .iter()
            .filter(|(_, note)| !note.is_empty())
            .map(|(label, _)| label.chars().count())
            .max()
            .unwrap_or(0)
            .min(WIDEST_COLUMN);
        let line = |answer: Self, (label, note): &(String, String)| {
            answer.line(format!("  {label:<0$}{note}", if note.is_empty() { 0 } else { width }))
        };
        rows.iter().fold(self.line(if steps.is_empty() { if_empty } else { heading }), line)
    }

    pub fn status(&self) -> Status {
        if self.verdict == Some(false) { Status::False } else { Status::Done }
    }

    pub fn write_text(&self, quiet: bool, out: &mut dyn Write) -> io::Result<()> {
        if let Some(verdict) = self.verdict {
            writeln!(out, "{verdict}")?;
        }
        if !quiet || self.verdict.is_none() {
            out.write_all(self.text.as_bytes())?;
        }
        self.listing.map_or(Ok(()), |(_, stream)| stream(out))
    }

    pub fn write_json(&self, statistics: Value, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"{")?;
        if let Some(verdict) = self.verdict {
            write!(out, "\"verdict\":\"{verdict}\",")?;
        }
        for (name, value) in &self.fields {
            write!(out, "\"{name}\":{value},")?;
        }
        if let Some((name, stream)) = self.listing {
            write!(out, "\"{name}\":")?;
            stream(out)?;
            out.write_all(b",")?;
        }
        writeln!(out, "\"stats\":{statistics}}}")
    }
}

fn labels(actions: impl Iterator<Item = Action>, alphabet: &Alphabet) -> Value {
    actions.map(|action| String::from_utf8_lossy(alphabet.text(action))).collect()
}

/// Lists those of `count` variables that have a value, as lines or as a JSON object. No label may need an escape.
pub(super) fn list_values(
    count: usize,
    value_of: impl Fn(usize) -> Option<bool> + Sync,
    label: impl Fn(usize, &mut Text) + Sync,
    json: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let first = (0..count).find(|&variable| value_of(variable).is_some());
    out.write_all(if json { b"{" } else { b"" })?;
    render(out, count, |variables, text| {
        for variable in variables {
            let Some(value) = value_of(variable) else { continue };
            if json {
                text.put(if Some(variable) == first { "\"" } else { ",\"" });
            }
            label(variable, text);
            let value = if value { "true" } else { "false" };
            match json {
                true => text.put("\":").put(value),
                false => text.put(" = ").put(value).put("\n"),
            };
        }
    })?;
    out.write_all(if json { b"}" } else { b"" })
}
