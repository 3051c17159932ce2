//! EDN values, rewritten in one spelling: single blanks, lists as vectors, sets and maps sorted,
//! integers plain, and in strings only `"` and `\` escaped. Tags are dropped.

use crate::format::cursor::{Cursor, is_blank};
use crate::format::error::Fault;

const MAX_DEPTH: usize = 200;

#[inline(always)]
fn ends_atom(byte: u8) -> bool {
    static ENDS: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = matches!(
                byte,
                0..=b' ' | b',' | b';' | b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}'
            );
            byte += 1;
        }
        table
    };
    ENDS[usize::from(byte)]
}

/// Commas and comments are blanks too.
#[inline(always)]
pub(super) fn skip_blanks(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    loop {
        match cursor.peek() {
            b';' => {
                let length = memchr::memchr2(b'\n', b'\r', cursor.rest())
                    .or(cursor.is_last.then(|| cursor.rest().len()));
                cursor.at +=
                    length.ok_or_else(|| Fault::unfinished(cursor.at, "the comment goes on"))?;
            }
            byte if is_blank(byte) || byte == b',' => cursor.at += 1,
            _ => return Ok(()),
        }
    }
}

/// A keyword, a symbol or a number; perhaps empty.
#[inline(always)]
pub(super) fn atom<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let start = cursor.at;
    while !ends_atom(cursor.peek()) {
        cursor.at += 1;
    }
    &cursor.text[start..cursor.at]
}

/// Appends the next value to `out`.
#[inline(always)]
pub(super) fn value(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
    nested(cursor, out, 0)
}

fn nested(cursor: &mut Cursor<'_>, out: &mut Vec<u8>, depth: usize) -> Result<(), Fault> {
    skip_blanks(cursor)?;
    match cursor.rest() {
        _ if depth > MAX_DEPTH => Err(Fault::new(
            cursor.at,
            format!("the nesting is deeper than the limit of {MAX_DEPTH}"),
        )),
        [b'"', ..] | [b'#', b'"', ..] => string(cursor, out),
        [b'[' | b'(' | b'{', ..] | [b'#', b'{', ..] => collection(cursor, out, depth),
        [b'#', b'_', ..] => {
            cursor.at += 2;
            nested(cursor, &mut Vec::new(), depth + 1).and_then(|()| nested(cursor, out, depth + 1))
        }
        [b'#', b'a'..=b'z' | b'A'..=b'Z' | b':', ..] => {
            atom(cursor);
            nested(cursor, out, depth + 1)
        }
        &[b'\\', character, ..] if ends_atom(character) => {
            cursor.at += 2;
            out.extend([b'\\', character]);
            Ok(())
        }
        _ => {
            match atom(cursor) {
                [] => return Err(cursor.expected("a value")),
                [b'+', number @ ..] | [number @ .., b'N']
                    if number.iter().skip(1).all(u8::is_ascii_digit)
                        && number.last().is_some_and(u8::is_ascii_digit)
                        && matches!(number[0], b'-' | b'0'..=b'9') =>
                {
                    out.extend_from_slice(number)
                }
                atom => out.extend_from_slice(atom),
            }
            Ok(())
        }
    }
}

fn collection(cursor: &mut Cursor<'_>, out: &mut Vec<u8>, depth: usize) -> Result<(), Fault> {
    let (is_set, opener) = (cursor.take(b"#"), cursor.peek());
    let closer = if opener == b'(' { b')' } else { opener + 2 };
    let (start, mut ends) = (out.len(), Vec::new());
    cursor.at += 1;
    out.push(b'[');
    while skip_blanks(cursor).map(|()| !cursor.take(&[closer]))? {
        out.extend((out.len() > start + 1).then_some(b' '));
        nested(cursor, out, depth + 1)?;
        ends.extend((opener == b'{').then_some(out.len() - start));
    }
    if opener != b'{' {
        out.push(b']');
        return Ok(());
    }
    let (text, mut from) = (out.split_off(start), 0);
    let entry =
        |ends: &[usize]| &text[std::mem::replace(&mut from, ends[ends.len() - 1]) + 1..from];
    let mut entries: Vec<&[u8]> = ends.chunks(if is_set { 1 } else { 2 }).map(entry).collect();
    entries.sort_unstable_by_key(|entry| (entry.len(), *entry));
    out.extend([if is_set { &b"#{"[..] } else { b"{" }, &entries.join(&b' '), b"}"].concat());
    Ok(())
}

fn string(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
    let start = cursor.at;
    cursor.at += 1 + usize::from(cursor.peek() == b'#');
    out.push(b'"');
    loop {
        let length = memchr::memchr2(b'"', b'\\', cursor.rest())
            .ok_or_else(|| Fault::unfinished(start, "this string is never closed"))?;
        out.extend_from_slice(&cursor.rest()[..length]);
        cursor.at += length;
        let mut units = Vec::new();
        while let [b'\\', b'u', digits @ ..] = cursor.rest()
            && let Some(unit) = digits
                .get(..4)
                .and_then(|digits| u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok())
        {
            units.push(unit);
            cursor.at += 6;
        }
        let mut decoded = String::from_utf16_lossy(&units).into_bytes();
        match *cursor.rest() {
            _ if !units.is_empty() => {}
            [b'\\', escaped, ..] => {
                decoded.push(
                    b"ntrbf"
                        .iter()
                        .position(|&known| known == escaped)
                        .map_or(escaped, |known| b"\n\t\r\x08\x0c"[known]),
                );
                cursor.at += 2;
            }
            [b'"', ..] => break,
            _ => cursor.at += 1,
        }
        decoded.into_iter().for_each(|byte| {
            out.extend(b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]))
        });
    }
    cursor.at += 1;
    out.push(b'"');
    Ok(())
}
