//! What the variables of a stored system are called.
//!
//! A name is a number in a *scope*: a CADP block, the stem of an mCRL2 name such as the `X` of
//! `X12`, or the one scope of a game. Tools number in order, so most files need a few runs and no
//! memory for each name.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Zeroable;
use dashmap::DashMap;

use super::Dialect;
use super::lookup::Lookup;
use crate::memory::PagedVec;

/// One in this many variables knows its run, which bounds the search for the others.
const HINT_STEP: usize = 64;
/// More digits than this at the end of an mCRL2 name might overflow, so they belong to its stem.
const MAX_DIGITS: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Name {
    pub scope: u32,
    /// In mCRL2's format, 0 for a name that ends in no digit, else one more than its number.
    pub number: u64,
}

impl Name {
    /// The stem and the number of an mCRL2 name. Leading zeroes stay in the stem.
    #[inline]
    pub fn split(word: &[u8]) -> (&[u8], u64) {
        let (mut stem, mut number, mut weight) = (word.len(), 0, 1);
        for (position, byte) in word.iter().enumerate().rev().take(MAX_DIGITS) {
            match byte {
                b'0' if position + 1 < word.len() => {}
                b'0'..=b'9' => {
                    (stem, number) = (position, number.max(1) + u64::from(byte - b'0') * weight)
                }
                _ => break,
            }
            weight *= 10;
        }
        (&word[..stem], number)
    }
}

/// Variables from `first_variable` on have consecutive names, until the next run.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Run {
    pub name: Name,
    pub first_variable: u32,
}

/// Numbers the scopes while several threads parse. The numbers depend on a race, so they never
/// show in a variable or in output.
#[derive(Debug, Default)]
pub(crate) struct Scopes {
    by_stem: DashMap<Arc<[u8]>, u32, foldhash::fast::RandomState>,
    last: AtomicU32,
}

impl Scopes {
    /// The scope of a game's vertices, and of the variables that stand for mCRL2's brackets.
    pub const ANONYMOUS: u32 = 0;

    pub fn intern(&self, stem: &[u8]) -> u32 {
        let next = || self.last.fetch_add(1, Ordering::Relaxed) + 1;
        self.find(stem).unwrap_or_else(|| *self.by_stem.entry(stem.into()).or_insert_with(next))
    }

    /// The scope of a CADP block.
    pub fn intern_block(&self, block: u64) -> u32 {
        self.intern(itoa::Buffer::new().format(block).as_bytes())
    }

    fn find(&self, stem: &[u8]) -> Option<u32> {
        self.by_stem.get(stem).map(|scope| *scope)
    }

    /// The stems by scope. The anonymous scope gets one that the file does not use.
    fn stems(&self) -> Vec<Arc<[u8]>> {
        let mut anonymous = b"Z'".to_vec();
        while self.find(&anonymous).is_some() {
            anonymous.push(b'\'');
        }
        let anonymous: Arc<[u8]> = anonymous.into();
        self.by_stem.insert(Arc::clone(&anonymous), Scopes::ANONYMOUS);
        let mut stems = vec![anonymous; self.by_stem.len()];
        self.by_stem
            .iter()
            .for_each(|entry| stems[*entry.value() as usize] = Arc::clone(entry.key()));
        stems
    }
}

/// The quoted names of a game's vertices.
#[derive(Debug, Default)]
pub(crate) struct Titles {
    text: Vec<u8>,
    /// Each titled variable, in order, and where its title ends.
    ends: Vec<(u32, usize)>,
}

impl Titles {
    pub fn push(&mut self, variable: u32, title: &[u8]) {
        self.text.extend_from_slice(title);
        self.ends.push((variable, self.text.len()));
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u8])> {
        (0..self.ends.len()).map(|position| (self.ends[position].0, self.at(position)))
    }

    fn at(&self, position: usize) -> &[u8] {
        let start = position.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        &self.text[start..self.ends[position].1]
    }
}

#[derive(Debug)]
pub(crate) struct Names {
    dialect: Dialect,
    count: u32,
    pub(super) runs: PagedVec<Run>,
    hints: Vec<u32>,
    scopes: Scopes,
    stems: Vec<Arc<[u8]>>,
    pub(super) lookup: Lookup,
    titles: Titles,
}

impl Names {
    /// Also gives the first variable whose name an earlier one has; with one, nothing can be found.
    pub(super) fn new(
        dialect: Dialect,
        count: u32,
        runs: PagedVec<Run>,
        scopes: Scopes,
        titles: Titles,
    ) -> (Names, Option<u32>) {
        let ends = runs.iter().skip(1).map(|run| run.first_variable).chain([count]);
        let with_lengths = runs.iter().zip(ends).map(|(&run, end)| (run, end - run.first_variable));
        let mut hints = Vec::new();
        for ((run, len), position) in with_lengths.clone().zip(0..) {
            hints.resize(((run.first_variable + len) as usize).div_ceil(HINT_STEP), position);
        }
        let stems = scopes.stems();
        let lookup = Lookup::new(stems.len(), with_lengths);
        let repeated = lookup.as_ref().err().copied();
        (
            Names {
                dialect,
                count,
                runs,
                hints,
                scopes,
                stems,
                lookup: lookup.unwrap_or_default(),
                titles,
            },
            repeated,
        )
    }

    /// `X0`, `X1` and so on, in block `B0`.
    pub fn numbered(count: u32) -> Names {
        let (scopes, mut runs) = (Scopes::default(), PagedVec::new());
        runs.push(Run {
            name: Name { scope: scopes.intern_block(0), number: 0 },
            first_variable: 0,
        });
        let stems = scopes.stems();
        let lookup = Lookup::new(stems.len(), std::iter::once((runs[0], count)))
            .expect("one run repeats no name");
        Names {
            dialect: Dialect::Cadp,
            count,
            runs,
            hints: Vec::new(),
            scopes,
            stems,
            lookup,
            titles: Titles::default(),
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn name(&self, variable: u32) -> Name {
        let hint =
            |step: usize| self.hints.get(step).map_or(self.runs.len() - 1, |&run| run as usize);
        let step = variable as usize / HINT_STEP;
        let candidates = &self.runs[hint(step)..=hint(step + 1)];
        let run = candidates[candidates.partition_point(|run| run.first_variable <= variable) - 1];
        Name { number: run.name.number + u64::from(variable - run.first_variable), ..run.name }
    }

    /// The digits of a CADP block, or the stem of an mCRL2 name.
    pub fn stem(&self, scope: u32) -> &[u8] {
        &self.stems[scope as usize]
    }

    /// Whether `variable` stands for brackets, and so has no name in the file.
    pub fn is_helper(&self, variable: u32) -> bool {
        self.dialect == Dialect::Mcrl2 && self.name(variable).scope == Scopes::ANONYMOUS
    }

    pub fn title(&self, variable: u32) -> Option<&[u8]> {
        let position = self.titles.ends.binary_search_by_key(&variable, |&(titled, _)| titled);
        position.ok().map(|position| self.titles.at(position))
    }

    /// Appends the label of `name`, which has only letters, digits, `_` and `'`.
    #[inline]
    pub fn write_label(&self, name: Name, text: &mut Vec<u8>) {
        let (stem, mut digits) = (self.stem(name.scope), itoa::Buffer::new());
        match self.dialect {
            Dialect::Game => text.extend_from_slice(digits.format(name.number).as_bytes()),
            Dialect::Cadp => {
                text.push(b'X');
                text.extend_from_slice(digits.format(name.number).as_bytes());
                if stem != b"0" {
                    text.push(b'_');
                    text.extend_from_slice(stem);
                }
            }
            Dialect::Mcrl2 => {
                text.extend_from_slice(stem);
                if let Some(number) = name.number.checked_sub(1) {
                    text.extend_from_slice(digits.format(number).as_bytes());
                }
            }
        }
    }

    pub fn label(&self, variable: u32) -> String {
        self.label_of(self.name(variable))
    }

    fn label_of(&self, name: Name) -> String {
        let mut text = Vec::new();
        self.write_label(name, &mut text);
        String::from_utf8(text).expect("labels are ASCII")
    }

    /// How a message refers to `name`.
    pub fn describe(&self, name: Name) -> String {
        let number = name.number;
        match self.dialect {
            Dialect::Game => format!("vertex {number}"),
            Dialect::Cadp => {
                format!("X{number} of block B{}", self.stem(name.scope).escape_ascii())
            }
            Dialect::Mcrl2 => self.label_of(name),
        }
    }

    pub fn find_name(&self, name: Name) -> Option<u32> {
        self.lookup.find(name)
    }

    pub fn find_in(&self, stem: &[u8], number: u64) -> Option<u32> {
        self.find_name(Name { scope: self.scopes.find(stem)?, number })
    }

    /// The variable with this label. A vertex may be written `X5` too, as other formats have it.
    pub fn find(&self, label: &str) -> Option<u32> {
        let unprefixed = label.strip_prefix('X');
        match self.dialect {
            Dialect::Game => self.find_name(Name {
                scope: Scopes::ANONYMOUS,
                number: unprefixed.unwrap_or(label).parse().ok()?,
            }),
            Dialect::Cadp => {
                let (number, block) = unprefixed?.split_once('_').unwrap_or((unprefixed?, "0"));
                self.find_in(
                    block.parse::<u64>().ok()?.to_string().as_bytes(),
                    number.parse().ok()?,
                )
            }
            Dialect::Mcrl2 => {
                let (stem, number) = Name::split(label.as_bytes());
                self.find_in(stem, number)
            }
        }
    }

    /// The only vertex with this title, or the only `X5` if it is not in block `B0`.
    pub fn find_informal(&self, text: &str) -> Option<u32> {
        let matches: Vec<u32> = match self.dialect {
            Dialect::Game => {
                let titled = self.titles.iter().filter(|&(_, title)| title == text.as_bytes());
                titled.map(|(variable, _)| variable).take(2).collect()
            }
            Dialect::Cadp => {
                let number = text.strip_prefix('X')?.parse().ok()?;
                let scopes = 0..self.stems.len() as u32;
                scopes.filter_map(|scope| self.find_name(Name { scope, number })).take(2).collect()
            }
            Dialect::Mcrl2 => Vec::new(),
        };
        (matches.len() == 1).then(|| matches[0])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn a_split_name_joins_to_itself(word in "[XY_][a0-1]{0,3}[0-9]{0,22}") {
            let (stem, number) = Name::split(word.as_bytes());
            let digits = number.checked_sub(1).map_or(String::new(), |number| number.to_string());
            prop_assert_eq!([stem, digits.as_bytes()].concat(), word.as_bytes());
        }
    }
}
