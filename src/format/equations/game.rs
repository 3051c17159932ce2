//! Reads PGSolver's format: `ID PRIORITY OWNER SUCCESSOR,... ["name"];` for each vertex.

use super::read::{Sheet, Syntax};
use crate::format::cursor::Cursor;
use crate::format::error::Fault;
use crate::graph::Operator;
use crate::system::{Dialect, Head, Heads, Name, Scopes};

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Parity,
    Start,
}

#[derive(Default)]
pub(super) struct Outline {
    has_begun: bool,
    has_start: bool,
}

fn vertex(number: u64) -> Name {
    Name { scope: Scopes::ANONYMOUS, number }
}

impl Syntax for Outline {
    const DIALECT: Dialect = Dialect::Game;
    type Keyword = Keyword;

    fn cut(text: &[u8]) -> Option<usize> {
        // A name may hold a `;`, but seldom one that ends a line.
        let ends_line = |&at: &usize| matches!(text.get(at + 1), Some(b'\n' | b'\r'));
        let mut semicolons = memchr::memrchr_iter(b';', text);
        semicolons.clone().find(ends_line).or_else(|| semicolons.next()).map(|at| at + 1)
    }

    fn parse(mut cursor: Cursor<'_>, _: &Scopes, sheet: &mut Sheet<Keyword>) -> Result<(), Fault> {
        loop {
            cursor.take(b"\n");
            if !cursor.peek().is_ascii_digit() {
                cursor = headers(cursor, sheet)?;
                if cursor.is_done() {
                    return Ok(());
                }
            }
            parse_vertex(&mut cursor, sheet)?;
        }
    }

    fn follow(&mut self, sheet: &mut Sheet<Keyword>, _: usize, _: Cursor<'_>) -> Result<(), Fault> {
        for mark in &sheet.marks {
            match mark.keyword {
                Some(Keyword::Parity) if self.has_begun => {
                    return Err(Fault::new(mark.at, "`parity` must come first, and only once"));
                }
                Some(Keyword::Start) if self.has_start => {
                    return Err(Fault::new(mark.at, "there is a second `start`"));
                }
                Some(Keyword::Start) => self.has_start = true,
                _ => self.has_begun = true,
            }
        }
        Ok(())
    }

    fn finish(self, _: &mut Heads, _: &Scopes) -> Name {
        vertex(0)
    }
}

/// Reads up to the next vertex.
#[inline(never)]
fn headers<'a>(mut cursor: Cursor<'a>, sheet: &mut Sheet<Keyword>) -> Result<Cursor<'a>, Fault> {
    loop {
        cursor.skip_line_comments()?;
        let at = cursor.at;
        let keyword = match () {
            () if cursor.take_word(b"parity") => Keyword::Parity,
            () if cursor.take_word(b"start") => Keyword::Start,
            () => return Ok(cursor),
        };
        sheet.keyword(at, keyword);
        cursor.skip_line_comments()?;
        let (at, number) = (cursor.at, cursor.number("a number")?);
        if let Keyword::Start = keyword {
            sheet.declared = Some((at, vertex(number)));
        }
        cursor.skip_line_comments()?;
        cursor.require(b";", "`;`")?;
    }
}

/// Skips what may stand before a number: as tools write it, one blank or none.
#[inline(always)]
fn gap(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    cursor.take(b" ");
    if cursor.peek().is_ascii_digit() { Ok(()) } else { cursor.skip_line_comments() }
}

#[inline(always)]
fn parse_vertex(cursor: &mut Cursor<'_>, sheet: &mut Sheet<Keyword>) -> Result<(), Fault> {
    sheet.begin_equation(cursor.at);
    let id = cursor.number("a vertex")?;
    gap(cursor)?;
    let (at, priority) = (cursor.at, cursor.small_number("a priority")?);
    if priority > Head::MAX_PRIORITY.into() {
        return Err(Fault::new(
            at,
            format!("the priority is above the limit of {}", Head::MAX_PRIORITY),
        ));
    }
    gap(cursor)?;
    let (at, owner) = (cursor.at, cursor.small_number("an owner, 0 or 1")?);
    if owner > 1 {
        return Err(Fault::new(at, "the owner must be 0 or 1"));
    }
    loop {
        gap(cursor)?;
        let (at, successor) = (cursor.at, cursor.number("a successor")?);
        sheet.refer(at, vertex(successor), Some(Scopes::ANONYMOUS));
        if cursor.take(b",") {
            continue;
        }
        if cursor.take(b";") {
            break;
        }
        cursor.skip_line_comments()?;
        if !cursor.take(b",") {
            *cursor = end_vertex(*cursor, sheet)?;
            break;
        }
    }
    let operator = if owner == 0 { Operator::Or } else { Operator::And };
    sheet.part.define(vertex(id), Head::new(operator, false, priority as u32));
    Ok(())
}

#[inline(never)]
fn end_vertex<'a>(mut cursor: Cursor<'a>, sheet: &mut Sheet<Keyword>) -> Result<Cursor<'a>, Fault> {
    let opening = cursor.at;
    if cursor.take(b"\"") {
        let length = memchr::memchr(b'"', cursor.rest());
        let length =
            length.ok_or_else(|| Fault::unfinished(opening, "the name has no closing quote"))?;
        sheet.part.titles.push(sheet.part.heads.len() as u32, &cursor.rest()[..length]);
        cursor.at += length + 1;
        cursor.skip_line_comments()?;
        cursor.require(b";", "`;` after the name")?;
    } else {
        cursor.require(b";", "`,` or `;` after a successor")?;
    }
    Ok(cursor)
}
