//! What a system's variables are called in another format. It depends on the system alone, so a
//! diagnostic in any format can be matched with the system again.
//!
//! In its own format a variable keeps its name. mCRL2's format takes the label, with an `X` before
//! a vertex. The other two need numbers: the vertex or else the position in the file, except that
//! the default variable swaps with number 0, which is the one that their tools solve.

use crate::system::{Dialect, Name, Names, Scopes};

#[derive(Clone, Copy)]
pub(crate) struct Naming<'a> {
    names: &'a Names,
    target: Dialect,
    swaps_with_zero: u64,
}

impl<'a> Naming<'a> {
    pub fn new(names: &'a Names, default_variable: Option<u32>, target: Dialect) -> Self {
        let mut naming = Naming { names, target, swaps_with_zero: 0 };
        if target != names.dialect() {
            naming.swaps_with_zero = default_variable.map_or(0, |variable| naming.number(variable));
        }
        naming
    }

    fn swap(&self, number: u64) -> u64 {
        match number {
            0 => self.swaps_with_zero,
            _ if number == self.swaps_with_zero => 0,
            _ => number,
        }
    }

    /// The vertex, or the number after CADP's `X`.
    #[inline]
    pub fn number(&self, variable: u32) -> u64 {
        let is_numbered =
            self.target == self.names.dialect() || self.names.dialect() == Dialect::Game;
        self.swap(if is_numbered { self.names.name(variable).number } else { variable.into() })
    }

    /// Appends the name in mCRL2's format.
    #[inline]
    pub fn write_identifier(&self, variable: u32, text: &mut Vec<u8>) {
        if self.names.dialect() == Dialect::Game {
            text.push(b'X');
        }
        self.names.write_label(self.names.name(variable), text);
    }

    /// The variable that is called what `variable` of `other`, a system in the target format, is.
    pub fn find(&self, other: &Names, variable: u32) -> Option<u32> {
        let name = other.name(variable);
        match self.names.dialect() {
            own if own == self.target && own != Dialect::Game => {
                self.names.find_in(other.stem(name.scope), name.number)
            }
            _ if self.target == Dialect::Mcrl2 => self.names.find(&other.label(variable)),
            _ => self.find_number(name.number),
        }
    }

    /// The inverse of [`Naming::number`], except within CADP's format.
    pub fn find_number(&self, number: u64) -> Option<u32> {
        match self.names.dialect() {
            Dialect::Game => {
                self.names.find_name(Name { scope: Scopes::ANONYMOUS, number: self.swap(number) })
            }
            _ => u32::try_from(self.swap(number))
                .ok()
                .filter(|&position| position < self.names.count()),
        }
    }
}
