//! Labels as text.

use std::hash::BuildHasher;

use hashbrown::HashTable;

/// Byte strings, numbered in order of first occurrence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spellings {
    text: Vec<u8>,
    ends: Vec<usize>,
    numbers: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

#[inline(always)]
fn slice<'a>(text: &'a [u8], ends: &[usize], number: u32) -> &'a [u8] {
    &text[number.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[number as usize]]
}

impl Spellings {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &[u8] {
        slice(&self.text, &self.ends, number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    #[inline(always)]
    pub fn find(&self, spelling: &[u8]) -> Option<u32> {
        let mut candidates = self.numbers.iter_hash(self.hasher.hash_one(spelling)).copied();
        candidates.find(|&number| self.get(number) == spelling)
    }

    #[inline(always)]
    pub fn intern(&mut self, spelling: &[u8]) -> u32 {
        self.find(spelling).unwrap_or_else(|| self.push(spelling))
    }

    /// Adds a spelling under a new number, even if it has one.
    pub fn push(&mut self, spelling: &[u8]) -> u32 {
        let Spellings { text, ends, numbers, hasher } = self;
        text.extend_from_slice(spelling);
        ends.push(text.len());
        let rehash = |&number: &u32| hasher.hash_one(slice(text, ends, number));
        *numbers.insert_unique(hasher.hash_one(spelling), ends.len() as u32 - 1, rehash).get()
    }
}

/// A spelling without its one pair of outer quotes.
pub(crate) fn unquoted(spelling: &[u8]) -> &[u8] {
    if let [b'"', text @ .., b'"'] = spelling { text } else { spelling }
}

/// For a terminal: control characters are escaped.
pub(crate) fn printable(text: &[u8]) -> String {
    if text.iter().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return String::from_utf8_lossy(text).into_owned();
    }
    let mut shown = String::new();
    for character in String::from_utf8_lossy(text).chars() {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// The name in `G`, `G(1)` and `G !1`.
pub(crate) fn gate(text: &[u8]) -> &[u8] {
    text.split(|byte| b"!?( \t".contains(byte)).next().unwrap_or(text)
}

/// The actions of an mCRL2 multi-action such as `a(1, 2)|b`; any other label is one part.
pub(crate) fn parts(text: &[u8]) -> Vec<&[u8]> {
    multi_action(text).unwrap_or_else(|| vec![text])
}

pub(crate) fn is_multi_action(text: &[u8]) -> bool {
    multi_action(text).is_some()
}

fn multi_action(text: &[u8]) -> Option<Vec<&[u8]>> {
    let mut depth = 0i64;
    let is_separator = |&byte: &u8| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        byte == b'|' && depth == 0
    };
    let parts: Vec<&[u8]> = text.split(is_separator).collect();
    let is_action = |part: &&[u8]| {
        let (name, arguments) = part.split_at(gate(part).len());
        let is_name = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_'".contains(&byte));
        is_name && matches!(arguments, [] | [b'(', .., b')'])
    };
    (depth == 0 && parts.iter().all(is_action)).then_some(parts)
}
