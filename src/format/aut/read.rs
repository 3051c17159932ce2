//! Reads `.aut` as CADP, mCRL2, LTSmin and MERC write it.

use crate::format::chunks::{self, Grammar};
use crate::format::cursor::Cursor;
use crate::format::error::{Fault, ReadError};
use crate::format::{Format, Input, detect};
use crate::lts::{
    Lts, MAX_DEGREE, MAX_LABELS, MAX_STATES, MAX_TRANSITIONS, Numbering, Spelled, Spellings, State,
    Transition,
};
use crate::memory::PagedVec;

const UNKNOWN: u32 = u32::MAX;
/// A part keeps its labels for its next chunk, unless they are this many.
const MOST_KEPT_LABELS: usize = 1 << 14;
const PROBABILISTIC: &str = "this is a probabilistic state, which is not supported";

#[derive(Clone, Copy)]
struct Header {
    initial: u64,
    transitions: u64,
    states: u64,
}

/// The parse of one chunk, with labels numbered in its own way.
#[derive(Default)]
struct Part {
    header: Option<(usize, Header)>,
    /// Each source, with the first of its transitions.
    runs: Vec<[u32; 2]>,
    transitions: Vec<Transition>,
    greatest_state: u64,
    spellings: Spellings,
    /// The file's number for each of `spellings`, once it has been committed.
    file_numbers: Vec<u32>,
}

struct Aut {
    /// What a state must be below. It is known only after the header, so only a second parse checks it.
    states: u64,
}

impl Grammar for Aut {
    type Part = Part;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    fn parse(&self, mut cursor: Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        if part.spellings.len() > MOST_KEPT_LABELS {
            (part.spellings, part.file_numbers) = Default::default();
        }
        part.runs.clear();
        part.transitions.clear();
        (part.header, part.greatest_state) = (None, 0);
        let text = cursor.text;
        for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            cursor.text = &text[..end];
            cursor.skip_blanks();
            if cursor.peek() == b'(' {
                self.transition(cursor, part).map_err(|fault| fault.within_line(text))?;
            } else if !cursor.is_done() {
                let at = cursor.at;
                if part.header.is_some() || !part.transitions.is_empty() || !cursor.take(b"des") {
                    return Err(cursor.expected("a transition such as `(0, \"a\", 1)`"));
                }
                part.header = Some((at, header(cursor).map_err(|fault| fault.within_line(text))?));
            }
            cursor.at = end + 1;
        }
        Ok(())
    }
}

fn header(mut cursor: Cursor<'_>) -> Result<Header, Fault> {
    Fault::check_line_ends(cursor.text)?;
    if cursor.rest().contains(&b'?') || cursor.rest().trim_ascii().is_empty() {
        return Err(Fault::new(
            cursor.at,
            "unfinished file: the header is a placeholder, so the tool that wrote it was interrupted",
        ));
    }
    let mut field = |separator: &[u8; 1], what: &str, most: u64| {
        cursor.skip_blanks();
        cursor.require(separator, &format!("`{}`", separator.escape_ascii()))?;
        cursor.skip_blanks();
        let (at, number) = (cursor.at, cursor.number(what)?);
        cursor.skip_blanks();
        match () {
            () if cursor.peek().is_ascii_digit() && cursor.rest().contains(&b'/') => {
                Err(Fault::new(at, PROBABILISTIC))
            }
            () if number > most => {
                Err(Fault::new(at, format!("{what} is above the limit of {most}")))
            }
            () => Ok((at, number)),
        }
    };
    let (at, initial) = field(b"(", "the initial state", MAX_STATES)?;
    let (_, transitions) = field(b",", "the number of transitions", MAX_TRANSITIONS)?;
    let (_, states) = field(b",", "the number of states", MAX_STATES)?;
    cursor.require(b")", "`)`")?;
    cursor.skip_blanks();
    match () {
        () if !cursor.is_done() => Err(cursor.expected("the end of the line")),
        () if initial >= states => Err(out_of_range(at, initial, states)),
        () => Ok(Header { initial, transitions, states }),
    }
}

#[cold]
fn out_of_range(at: usize, state: u64, states: u64) -> Fault {
    Fault::new(
        at,
        format!(
            "state {state} is out of range: the header says that there are {states} states, from 0"
        ),
    )
}

impl Aut {
    /// The line is split at its first and last comma, whatever lies between them.
    #[inline(always)]
    fn transition(&self, mut cursor: Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        cursor.at += 1;
        cursor.skip_blanks();
        let (source_at, source) = (cursor.at, cursor.number("a state")?);
        cursor.skip_blanks();
        cursor.require(b",", "`,`")?;
        let line = cursor.text.trim_ascii_end();
        let Some((b')', inside)) = line.split_last() else {
            return Err(Cursor { at: cursor.text.len(), ..cursor }.expected("`)`"));
        };
        let inside = inside.trim_ascii_end();
        let (mut target_at, mut target, mut weight) = (inside.len(), 0u64, 1u64);
        while let Some(digit @ b'0'..=b'9') = inside[..target_at].last() {
            target = target.saturating_add(weight.saturating_mul((digit - b'0').into()));
            (target_at, weight) = (target_at - 1, weight.saturating_mul(10));
        }
        let spelling = match inside[cursor.at.min(target_at)..target_at].trim_ascii() {
            [spelling @ .., b','] if target_at < inside.len() && !spelling.is_empty() => {
                spelling.trim_ascii_end()
            }
            _ => return Err(malformed(cursor)),
        };
        if source.max(target) >= self.states {
            return Err(if source >= self.states {
                out_of_range(source_at, source, self.states)
            } else {
                out_of_range(target_at, target, self.states)
            });
        }
        if part.runs.last().is_none_or(|&[last, _]| u64::from(last) != source) {
            part.runs.push([source as State, part.transitions.len() as u32]);
        }
        part.greatest_state = part.greatest_state.max(source.max(target));
        part.transitions
            .push(Transition { action: part.spellings.intern(spelling), target: target as State });
        Ok(())
    }
}

/// What is wrong after the first comma.
#[cold]
fn malformed(cursor: Cursor<'_>) -> Fault {
    match memchr::memrchr(b',', cursor.rest())
        .map(|comma| (cursor.at + comma + 1, &cursor.rest()[comma..]))
    {
        Some((at, target)) if target.contains(&b'/') => Fault::new(at, PROBABILISTIC),
        Some((at, _)) if !cursor.text[cursor.at..at - 1].trim_ascii().is_empty() => {
            Fault::new(at, "expected the number of a state, and then `)`")
        }
        _ => Fault::new(cursor.at, "expected a label, `,` and a state"),
    }
}

#[derive(Default)]
struct Builder {
    header: Option<Header>,
    runs: PagedVec<[u32; 2]>,
    transitions: PagedVec<Transition>,
    spellings: Spellings,
    greatest_state: u64,
}

impl Builder {
    fn commit(&mut self, part: &mut Part, text: Cursor<'_>) -> Result<(), Fault> {
        match part.header {
            Some((at, _)) if self.header.is_some() => {
                return Err(Fault::new(at, "there is a second header"));
            }
            found => self.header = self.header.or(found.map(|(_, header)| header)),
        }
        let Some(header) = self.header else { return Ok(()) };
        if part.greatest_state >= header.states {
            return Aut { states: header.states }.parse(text, part);
        }
        let (before, count) =
            (self.transitions.len(), (self.transitions.len() + part.transitions.len()) as u64);
        if (text.is_last && count != header.transitions) || count > MAX_TRANSITIONS {
            let hint = if count < header.transitions { "; is it cut short?" } else { "" };
            let cause = format!(
                "the header says that there are {} transitions, but the file has {count}{hint}",
                header.transitions
            );
            return Err(Fault::new(text.text.trim_ascii_end().len(), cause));
        }
        part.file_numbers.resize(part.spellings.len(), UNKNOWN);
        self.transitions.extend(part.transitions.iter().map(|&Transition { action, target }| {
            let number = &mut part.file_numbers[action as usize];
            if *number == UNKNOWN {
                *number = self.spellings.intern(part.spellings.get(action));
            }
            Transition { action: *number, target }
        }));
        self.runs.extend(part.runs.iter().map(|&[source, first]| [source, first + before as u32]));
        self.greatest_state = self.greatest_state.max(part.greatest_state).max(header.initial);
        match self.spellings.len() {
            ..=MAX_LABELS => Ok(()),
            _ => Err(Fault::new(
                0,
                format!("the file has more than {MAX_LABELS} labels, which is the limit"),
            )),
        }
    }

    fn finish(mut self) -> Spelled {
        let header = self.header.expect("the format was told by its header");
        let (mut initial, mut states, mut numbering) =
            (header.initial as State, self.greatest_state as u32 + 1, Numbering::default());
        if self.greatest_state > 2 * self.transitions.len() as u64 {
            let mentioned = self
                .runs
                .iter_mut()
                .map(|[source, _]| source)
                .chain(self.transitions.iter_mut().map(|step| &mut step.target));
            let mentioned: Vec<&mut State> = mentioned.chain([&mut initial]).collect();
            let mut numbers: Vec<State> = mentioned.iter().map(|state| **state).collect();
            numbers.sort_unstable();
            numbers.dedup();
            mentioned.into_iter().for_each(|state| {
                *state = numbers.partition_point(|number| number < state) as State
            });
            (states, numbering) = (numbers.len() as u32, Numbering(Some(numbers)));
        }
        let lts = Lts::from_runs(states, &self.runs, self.transitions);
        Spelled {
            lts,
            spellings: self.spellings,
            initial,
            declared_states: header.states,
            numbering,
        }
    }
}

pub(crate) fn read_aut(input: &Input) -> Result<Spelled, ReadError> {
    if detect(input)? != Format::Aut {
        return Err(input.refused("this is not a transition system (.aut) or a network (.exp)"));
    }
    let mut builder = Builder::default();
    chunks::parse(input, &Aut { states: u64::MAX }, |part, text| builder.commit(part, text))?;
    let spelled = builder.finish();
    match spelled.lts.bounds.windows(2).all(|state| ((state[1] - state[0]) as usize) <= MAX_DEGREE)
    {
        true => Ok(spelled),
        false => Err(input.refused(format!(
            "a state has more than {MAX_DEGREE} transitions, which is the limit"
        ))),
    }
}
