//! A position in a chunk of text, with the steps that every grammar takes.

use super::error::Fault;
use crate::graph::Sign;

const ONES: u64 = u64::MAX / 255;
/// How much of an unexpected word a message shows.
const QUOTED_CHARACTERS: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Whether the file ends where `text` does.
    pub is_last: bool,
}

#[inline(always)]
pub(super) fn is_word_byte(byte: u8) -> bool {
    static WORD_BYTES: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'\'';
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

#[inline(always)]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], is_last: bool) -> Self {
        Cursor { text, at: 0, is_last }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    /// Steps over `symbol` if it comes next.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self, symbol: &[u8; N]) -> bool {
        let found = self.text.get(self.at..self.at + N).is_some_and(|next| next == symbol);
        if found {
            self.at += N;
        }
        found
    }

    #[inline(always)]
    pub fn require<const N: usize>(&mut self, symbol: &[u8; N], what: &str) -> Result<(), Fault> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Steps over `word` if it comes next and is not the start of a longer word.
    #[inline(always)]
    pub fn take_word<const N: usize>(&mut self, word: &[u8; N]) -> bool {
        let mut after = *self;
        let found = after.take(word) && !is_word_byte(after.peek());
        if found {
            *self = after;
        }
        found
    }

    #[inline(always)]
    pub fn constant(&mut self) -> Option<bool> {
        if self.take_word(b"true") { Some(true) } else { self.take_word(b"false").then_some(false) }
    }

    #[inline(always)]
    pub fn sign(&mut self) -> Option<Sign> {
        if self.take_word(b"nu") {
            Some(Sign::Nu)
        } else {
            self.take_word(b"mu").then_some(Sign::Mu)
        }
    }

    /// Letters, digits, `_` and `'`; perhaps none.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        while is_word_byte(self.peek()) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        while is_blank(self.peek()) {
            self.at += 1;
        }
    }

    /// Skips blanks, and comments from `%` to the end of the line.
    #[inline(always)]
    pub fn skip_line_comments(&mut self) -> Result<(), Fault> {
        self.skip_blanks();
        while self.peek() == b'%' {
            self.at = match memchr::memchr2(b'\n', b'\r', self.rest()) {
                Some(length) => self.at + length,
                None if self.is_last => self.text.len(),
                None => return Err(Fault::unfinished(self.at, "the comment goes on")),
            };
            self.skip_blanks();
        }
        Ok(())
    }

    /// A decimal number; `what` names it if there is none. Up to seven digits take no loop.
    #[inline(always)]
    pub fn number(&mut self, what: &str) -> Result<u64, Fault> {
        if let Some(bytes) = self.text.get(self.at..self.at + 8) {
            let digits = u64::from_le_bytes(bytes.try_into().expect("eight bytes")) ^ (ONES * 0x30);
            // A carry can only mislead about bytes after the first that is not a digit.
            let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
            let length = others.trailing_zeros() / 8;
            if (1..8).contains(&length) {
                self.at += length as usize;
                let singles = digits << (64 - 8 * length);
                let pairs = (singles.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
                let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
                return Ok(quads.wrapping_mul(10_000 << 32 | 1) >> 32);
            }
        }
        let (number, end) = self.long_number(what)?;
        self.at = end;
        Ok(number)
    }

    /// Takes `self` by value, so that the caller's cursor can stay in registers.
    #[inline(never)]
    fn long_number(mut self, what: &str) -> Result<(u64, usize), Fault> {
        let (start, mut number) = (self.at, 0u64);
        while self.peek().is_ascii_digit() {
            let next = number
                .checked_mul(10)
                .and_then(|tens| tens.checked_add((self.peek() - b'0').into()));
            number = next.ok_or_else(|| {
                Fault::new(start, format!("the number is above the limit of {}", u64::MAX))
            })?;
            self.at += 1;
        }
        if self.at == start { Err(self.expected(what)) } else { Ok((number, self.at)) }
    }

    /// Like [`Cursor::number`], and faster where it is mostly one digit.
    #[inline(always)]
    pub fn small_number(&mut self, what: &str) -> Result<u64, Fault> {
        match self.text.get(self.at..self.at + 2) {
            Some(&[digit @ b'0'..=b'9', b' ']) => {
                self.at += 1;
                Ok((digit - b'0').into())
            }
            _ => self.number(what),
        }
    }

    /// The fault of finding something other than `what` here.
    #[cold]
    pub fn expected(mut self, what: &str) -> Fault {
        let at = self.at;
        if self.is_done() {
            let end_of_content = self.text.trim_ascii_end().len();
            return Fault::unfinished(
                end_of_content,
                format!("expected {what}, but the file ends here; is it cut short?"),
            );
        }
        let found = match self.word() {
            [] => String::from_utf8_lossy(&self.rest()[..self.rest().len().min(4)])
                .chars()
                .take(1)
                .collect(),
            word => {
                String::from_utf8_lossy(&word[..word.len().min(QUOTED_CHARACTERS)]).into_owned()
            }
        };
        let found = match found.chars().next() {
            Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(' ' | '\t') => "a blank".to_owned(),
            Some(other) if !other.is_ascii_graphic() => {
                format!("the character U+{:04X}", u32::from(other))
            }
            _ => format!("`{found}`"),
        };
        Fault::new(at, format!("expected {what}, found {found}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn reads_numbers_as_the_standard_library_does(
            digits in "[0-9]{0,21}",
            tail in prop::collection::vec(any::<u8>(), 0..9),
        ) {
            prop_assume!(tail.first().is_none_or(|byte| !byte.is_ascii_digit()));
            let text = [digits.as_bytes(), &tail].concat();
            let mut cursor = Cursor::new(&text, true);
            let read = cursor.small_number("a number").ok().map(|number| (number, cursor.at));
            prop_assert_eq!(read, digits.parse::<u64>().ok().map(|number| (number, digits.len())));
        }
    }
}
