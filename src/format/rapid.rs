//! RAPID's STD traces: `THREAD|OP|LOCATION` on each line.
//!
//! Events are passed on as they are read, so a trace is never held whole.

use std::io::{self, BufRead, BufReader};
use std::ops::Range;

use foldhash::HashMap;

use super::chunks::{self, Grammar};
use super::cursor::Cursor;
use super::error::Fault;
use super::{Input, ReadError};
use crate::hashed::HashedTable;
use crate::lts::{Spellings, printable};

const MAX_LINES: u64 = (1 << 31) - 2;
const OPERATIONS: &str = "r(x), w(x), acq(l), rel(l), fork(t), join(t), begin or end";
/// A name of up to this many bytes is its own key; the last byte is its length and its space.
const SHORT: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    Read,
    Write,
    Acquire,
    Release,
    Fork,
    Join,
    Begin,
    End,
}

/// Threads have their own numbers from 0, in order of first mention, and so have variables and locks together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub line: u32,
    pub thread: u32,
    pub act: Act,
    /// A variable, a lock or a thread; 0 for `begin` and `end`.
    pub object: u32,
    /// How many blocks its thread is in, counting one that it begins or ends.
    pub depth: u32,
}

impl Event {
    /// Outside any block, an event is a transaction of its own.
    #[inline(always)]
    pub fn begins_a_transaction(&self) -> bool {
        self.depth == u32::from(self.act == Act::Begin)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub events: u64,
    pub threads: usize,
    pub objects: usize,
}

type Key = [u64; 2];

#[derive(Default)]
struct Part {
    /// With this part's own numbers of threads, and with no object or depth yet.
    events: Vec<Event>,
    /// Where each event's line begins.
    starts: Vec<usize>,
    /// For each access, and each use of a lock.
    keys: Vec<Key>,
    /// The names that are too long for a key, with their positions in `keys`.
    long_names: Vec<(usize, Range<usize>)>,
    threads: Spellings,
    /// The trace's number for each of `threads`, once it has been committed.
    thread_numbers: Vec<u32>,
    lines: u32,
}

struct Rapid;

impl Grammar for Rapid {
    type Part = Part;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    fn parse(&self, Cursor { text, .. }: Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        Fault::check_line_ends(text)?;
        part.events.clear();
        part.starts.clear();
        part.keys.clear();
        part.long_names.clear();
        let mut start = 0;
        for (end, line) in memchr::memchr_iter(b'\n', text).chain([text.len()]).zip(0..) {
            part.lines = line;
            if !text[start..end].trim_ascii_start().is_empty() {
                part.add(text, start..end)?;
            }
            start = end + 1;
        }
        Ok(())
    }
}

/// `T3` and `3` are one thread: RAPID's loggers write both.
#[inline(always)]
fn thread_name(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"T").filter(|rest| rest.iter().all(u8::is_ascii_digit)).unwrap_or(name)
}

/// The three fields of a line. A location may have further bars.
#[inline(always)]
pub(super) fn fields(line: &[u8]) -> Option<[&[u8]; 3]> {
    let mut fields = line.splitn(3, |&byte| byte == b'|').map(<[u8]>::trim_ascii);
    Some([fields.next().filter(|thread| !thread.is_empty())?, fields.next()?, fields.next()?])
}

impl Part {
    #[inline(always)]
    fn add(&mut self, text: &[u8], line: Range<usize>) -> Result<(), Fault> {
        let Some([thread, operation, _]) = fields(&text[line.clone()]) else {
            return Err(Fault::new(line.start, "expected THREAD|OP|LOCATION"));
        };
        let offset = |part: &[u8]| part.as_ptr().addr() - text.as_ptr().addr();
        let (act, name) = match operation {
            [b'r', b'(', name @ .., b')'] => (Act::Read, name),
            [b'w', b'(', name @ .., b')'] => (Act::Write, name),
            [b'a', b'c', b'q', b'(', name @ .., b')'] => (Act::Acquire, name),
            [b'r', b'e', b'l', b'(', name @ .., b')'] => (Act::Release, name),
            [b'f', b'o', b'r', b'k', b'(', name @ .., b')'] => (Act::Fork, name),
            [b'j', b'o', b'i', b'n', b'(', name @ .., b')'] => (Act::Join, name),
            // A wish for a lock orders nothing.
            [b'r', b'e', b'q', b'(', .., b')'] => return Ok(()),
            [b'b', b'e', b'g', b'i', b'n', ..] => (Act::Begin, operation),
            [b'e', b'n', b'd', ..] => (Act::End, operation),
            _ => (Act::End, &[][..]),
        };
        let (name, mut event) = (
            name.trim_ascii(),
            Event {
                line: self.lines,
                thread: self.threads.intern(thread_name(thread)),
                act,
                object: 0,
                depth: 0,
            },
        );
        match act {
            _ if name.is_empty() => {
                return Err(Fault::new(
                    offset(operation),
                    format!(
                        "expected {OPERATIONS}, found `{}`",
                        printable(&operation[..operation.len().min(24)])
                    ),
                ));
            }
            Act::Fork | Act::Join => event.object = self.threads.intern(thread_name(name)),
            Act::Begin | Act::End => {}
            _ => {
                let mut bytes = [0; SHORT + 1];
                match text[offset(name)..].first_chunk::<{ SHORT + 1 }>() {
                    _ if name.len() > SHORT => self
                        .long_names
                        .push((self.keys.len(), offset(name)..offset(name) + name.len())),
                    Some(window) => {
                        bytes = (u128::from_le_bytes(*window) & ((1 << (8 * name.len())) - 1))
                            .to_le_bytes()
                    }
                    None => bytes[..name.len()].copy_from_slice(name),
                }
                let last = name.len().min(SHORT + 1) as u64
                    | u64::from(matches!(act, Act::Acquire | Act::Release)) << 7;
                let [low, high]: Key = bytemuck::cast(bytes);
                self.keys.push([low, high | last << 56]);
            }
        }
        self.events.push(event);
        self.starts.push(line.start);
        Ok(())
    }
}

struct Numbers {
    threads: Spellings,
    objects: HashedTable<Key, ()>,
    long_names: Spellings,
    indices: Vec<u32>,
    /// By thread.
    depths: Vec<u32>,
    /// How often a thread holds a lock.
    held: HashMap<(u32, u32), u32>,
    lines: u64,
}

impl Numbers {
    fn resolve(&mut self, part: &mut Part, text: &[u8]) -> Result<(), Fault> {
        if self.lines + u64::from(part.lines) > MAX_LINES {
            return Err(Fault::new(
                0,
                format!("the trace has more than the limit of {MAX_LINES} lines"),
            ));
        }
        let known = part.thread_numbers.len();
        part.thread_numbers.extend(
            (known..part.threads.len())
                .map(|own| self.threads.intern(part.threads.get(own as u32))),
        );
        self.depths.resize(self.threads.len(), 0);
        part.long_names.iter().for_each(|(position, name)| {
            part.keys[*position][0] = self.long_names.intern(&text[name.clone()]).into()
        });
        self.indices.resize(part.keys.len(), 0);
        self.objects.visit(&part.keys, |&key| key, &mut self.indices, |_, _, _| {});
        let mut objects = self.indices.iter();
        for (event, &start) in part.events.iter_mut().zip(&part.starts) {
            (event.line, event.thread) =
                (event.line + self.lines as u32 + 1, part.thread_numbers[event.thread as usize]);
            event.object = match event.act {
                Act::Fork | Act::Join => part.thread_numbers[event.object as usize],
                Act::Begin | Act::End => 0,
                _ => *objects.next().expect("each access has a key"),
            };
            let depth = &mut self.depths[event.thread as usize];
            *depth += u32::from(event.act == Act::Begin);
            event.depth = *depth;
            match event.act {
                Act::End => {
                    *depth = depth
                        .checked_sub(1)
                        .ok_or_else(|| Fault::new(start, "this end has no begin"))?
                }
                Act::Acquire => *self.held.entry((event.thread, event.object)).or_default() += 1,
                Act::Release => match self.held.remove(&(event.thread, event.object)) {
                    None => {
                        return Err(Fault::new(
                            start,
                            "this release has no acquire: the thread does not hold the lock",
                        ));
                    }
                    Some(1) => {}
                    Some(count) => _ = self.held.insert((event.thread, event.object), count - 1),
                },
                _ => {}
            }
        }
        self.lines += u64::from(part.lines);
        Ok(())
    }
}

/// Some consecutive events.
pub(crate) struct Batch<'a> {
    pub events: &'a [Event],
    /// Up to the last of these events.
    pub totals: Totals,
}

/// Passes all events to `visit`, in order.
pub(crate) fn read_trace(
    input: &Input,
    mut visit: impl FnMut(Batch<'_>) + Send,
) -> Result<Totals, ReadError> {
    let (threads, long_names, indices, depths, held) = Default::default();
    let (mut numbers, mut totals) = (
        Numbers {
            threads,
            objects: HashedTable::new(),
            long_names,
            indices,
            depths,
            held,
            lines: 0,
        },
        Totals::default(),
    );
    chunks::parse(input, &Rapid, |part, Cursor { text, .. }| {
        numbers.resolve(part, text)?;
        totals = Totals {
            events: totals.events + part.events.len() as u64,
            threads: numbers.threads.len(),
            objects: numbers.objects.entries.len(),
        };
        visit(Batch { events: &part.events, totals });
        Ok(())
    })?;
    if totals.events == 0 { Err(input.refused("the file is empty")) } else { Ok(totals) }
}

/// The three fields of each of these lines, whose numbers are in order.
pub(crate) fn read_lines(input: &Input, numbers: &[u32]) -> Result<Vec<[String; 3]>, ReadError> {
    let (mut reader, mut line, mut found) =
        (BufReader::with_capacity(1 << 16, input.text()?), 1, Vec::new());
    let mut read = |number: u32| {
        while line < number {
            let text = reader.fill_buf()?;
            let (ends, wanted) = (|| memchr::memchr_iter(b'\n', text), number - line);
            let (passed, length) = match if wanted < 1 << 10 {
                ends().take(wanted as usize).count()
            } else {
                ends().count()
            } as u32
            {
                _ if text.is_empty() => {
                    return Err(io::Error::other("the file has changed while it was read"));
                }
                count if count < wanted => (count, text.len()),
                _ => (wanted, ends().nth(wanted as usize - 1).map_or(0, |end| end + 1)),
            };
            reader.consume(length);
            line += passed;
        }
        found.clear();
        line += 1;
        reader
            .read_until(b'\n', &mut found)
            .map(|_| fields(&found).unwrap_or_default().map(printable))
    };
    numbers.iter().map(|&number| read(number).map_err(|cause| input.failed(cause))).collect()
}
