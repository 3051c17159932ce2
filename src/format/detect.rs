//! Tells formats apart by their first word, whatever the file is called.

use super::cursor::Cursor;
use super::error::{Fault, Place, ReadError};
use super::exp::begins_network;
use super::input::Input;
use super::rapid;
use crate::system::Dialect;

const HEAD_BYTES: u64 = 4096;
const MCRL2_BINARY: &[u8] = &[0x00, 0x8B, 0xAF];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Equations(Dialect),
    Aut,
    Network,
    Clauses,
    History,
    Trace,
    Solution,
}

pub(crate) fn detect(input: &Input) -> Result<Format, ReadError> {
    let mut wanted = HEAD_BYTES;
    loop {
        let head = input.head(wanted)?;
        let is_whole = (head.len() as u64) < wanted;
        match by_first_word(input.name(), Cursor::new(&head, is_whole)) {
            Err(fault) if fault.0.unfinished && !is_whole => wanted *= 8,
            found => return found.map_err(|fault| fault.locate(input.name(), Place::START, &head)),
        }
    }
}

fn by_first_word(name: &str, mut cursor: Cursor<'_>) -> Result<Format, Fault> {
    if name.to_ascii_lowercase().ends_with(".bcg") {
        return Err(Fault::new(
            0,
            "this is CADP's binary BCG format; convert it with `bcg_io FILE.bcg FILE.aut`",
        ));
    }
    if cursor.rest().starts_with(MCRL2_BINARY) {
        return Err(Fault::new(
            0,
            "this is one of mCRL2's binary formats; convert a system with `bespp FILE.bes FILE.txt`, \
             or a state space with `ltsconvert FILE.lts FILE.aut`",
        ));
    }
    if begins_network(cursor)? {
        return Ok(Format::Network);
    }
    let is_named_network =
        name.to_ascii_lowercase().rsplit('.').take(2).any(|extension| extension == "exp");
    cursor.skip_line_comments()?;
    if cursor.rest().starts_with(b"(*") && !is_named_network {
        return Ok(Format::Equations(Dialect::Cadp));
    }
    let first_line = cursor.rest().split(|&byte| byte == b'\n').next().unwrap_or_default();
    if !is_named_network && let Some(format) = of_a_recording(first_line) {
        return Ok(format);
    }
    let start = cursor;
    let word = cursor.word();
    if cursor.is_done() && !cursor.is_last {
        return Err(Fault::unfinished(start.at, "the first word goes on"));
    }
    let refuse = |cause| Err(Fault::new(start.at, cause));
    match word {
        b"paritysol" => Ok(Format::Solution),
        b"des" => Ok(Format::Aut),
        b"block" => Ok(Format::Equations(Dialect::Cadp)),
        b"pbes" => Ok(Format::Equations(Dialect::Mcrl2)),
        b"parity" | b"start" | [b'0'..=b'9', ..] => Ok(Format::Equations(Dialect::Game)),
        b"sort" | b"cons" | b"map" | b"var" | b"eqn" | b"glob" => {
            refuse(super::equations::HAS_DATA)
        }
        [] if start.is_done() => refuse("the file is empty"),
        _ if is_named_network => Ok(Format::Network),
        _ => Err(start.expected(
            "`des` (.aut), `block` (CADP), `pbes` (mCRL2), `parity` (PGSolver) or a network as the first word",
        )),
    }
}

fn of_a_recording(first_line: &[u8]) -> Option<Format> {
    let after_digits =
        &first_line[first_line.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    let is_event = |[thread, operation, _]: [&[u8]; 3]| {
        !thread.contains(&b' ') && operation.first().is_some_and(u8::is_ascii_lowercase)
    };
    match (first_line, after_digits.trim_ascii_start()) {
        (
            [b'c']
            | [b'c', b' ' | b'\t' | b'\r' | b'-' | b'=' | b'*', ..]
            | [b'p', b' ' | b'\t', ..],
            _,
        ) => Some(Format::Clauses),
        (
            [b'{' | b'[' | b';' | b'#', ..]
            | [b'(', b'{', ..]
            | [b'I', b'N', b'F', b'O', b' ' | b'\t', ..],
            _,
        )
        | (_, [b':', ..]) => Some(Format::History),
        _ => rapid::fields(first_line).is_some_and(is_event).then_some(Format::Trace),
    }
}
