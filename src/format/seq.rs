//! CADP's traces, `.seq`: one quoted label on each line.

use super::error::Fault;
use super::{Input, Place, ReadError};
use crate::lts::network::Mismatch;
use crate::lts::{Action, Alphabet, DIVERGENCE, TAU, printable};

const MOST_LISTED: usize = 10;

/// The text of a trace, or the first action that the format cannot express.
pub(crate) fn text(
    actions: impl IntoIterator<Item = Action>,
    alphabet: &Alphabet,
) -> Result<Vec<u8>, Action> {
    let has_visible_i = alphabet.find(b"i").is_some_and(|action| action != TAU);
    let (mut text, internal): (_, &[u8]) = (Vec::new(), if has_visible_i { b"tau" } else { b"i" });
    for action in actions {
        let label = if action <= DIVERGENCE { internal } else { alphabet.text(action) };
        if label.contains(&b'"') {
            return Err(action);
        }
        text.extend([b"\"", label, b"\"\n"].concat());
    }
    Ok(text)
}

/// The simple form of a `.seq` file, with one trace.
pub(crate) struct Trace {
    file: String,
    /// Each with its line.
    labels: Vec<(u64, Vec<u8>)>,
    pub ends_in_deadlock: bool,
}

impl Trace {
    pub fn read(input: &Input) -> Result<Trace, ReadError> {
        let mut trace =
            Trace { file: input.name().to_owned(), labels: Vec::new(), ends_in_deadlock: false };
        let (mut text, mut is_comment, mut first_comment) = (input.head(u64::MAX)?, false, None);
        Fault::check_line_ends(&text)
            .map_err(|fault| fault.locate(input.name(), Place::START, &text))?;
        text.retain(|&byte| {
            is_comment = (is_comment || byte == 1) && byte != 2;
            byte == b'\n' || !(is_comment || byte == 2)
        });
        for (line, number) in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).zip(1..) {
            match line {
                [b'"', label @ .., b'"'] if !trace.ends_in_deadlock && !label.contains(&b'"') => {
                    trace.labels.push((number, label.to_vec()))
                }
                b"<deadlock>" => trace.ends_in_deadlock = true,
                b"[]" => {
                    return Err(trace.error(
                        number,
                        "a second trace begins here, and only one can be replayed",
                    ));
                }
                [b'"' | b'[' | b'(' | b'<' | b'~', ..] => {
                    return Err(trace.error(number, "expected one label in double quotes, before any `<deadlock>`; search patterns are not supported"));
                }
                [] => {}
                _ => first_comment = first_comment.or(Some(number)),
            }
        }
        match first_comment {
            Some(number) if trace.labels.is_empty() && !trace.ends_in_deadlock => {
                Err(trace.error(number, "there are only comments: a label needs double quotes"))
            }
            _ => Ok(trace),
        }
    }

    fn error(&self, line: u64, cause: impl Into<String>) -> ReadError {
        ReadError::at_line(&self.file, line, cause)
    }

    /// `"i"` is the internal action, unless the model has a visible one of that name.
    pub fn actions(&self, alphabet: &Alphabet) -> Result<Vec<Action>, ReadError> {
        let action = |(line, label): &(u64, Vec<u8>)| {
            let action = alphabet
                .find(label)
                .or((label == b"i" || alphabet.is_internal(label)).then_some(TAU));
            action.ok_or_else(|| {
                let label = printable(label);
                self.error(
                    *line,
                    format!("the model has no label {label}{}", alphabet.suggestion(&label)),
                )
            })
        };
        self.labels.iter().map(action).collect()
    }

    pub fn refuse(
        &self,
        Mismatch { steps, possible }: &Mismatch,
        alphabet: &Alphabet,
    ) -> ReadError {
        let possible = match &possible[..] {
            [] => "it is in a deadlock".to_owned(),
            _ => {
                format!("it can do {}", alphabet.list(&possible[..possible.len().min(MOST_LISTED)]))
            }
        };
        match self.labels.get(*steps) {
            Some((line, label)) => self.error(
                *line,
                format!(
                    "at step {} the model cannot do {}; {possible}",
                    steps + 1,
                    printable(label)
                ),
            ),
            None => self.error(
                self.labels.last().map_or(1, |(line, _)| line + 1),
                format!("the trace ends in no deadlock; {possible}"),
            ),
        }
    }
}
