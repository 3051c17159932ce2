//! Turns a right-hand side of mCRL2's format into equations that each have one operator.
//!
//! Invariant: a term's operands come before it in `terms`, so no step recurses. Negations are
//! pushed to the leaves, and a part with the other operator gets a helper variable of the same sign.

use std::collections::VecDeque;

use super::read::Sheet;
use crate::format::cursor::Cursor;
use crate::format::error::Fault;
use crate::graph::{Operator, Sign};
use crate::system::{Head, Name, Scopes};

pub(in crate::format) const HAS_DATA: &str =
    "this is a PBES with data; instantiate it first, with mCRL2's `pbes2bes` and `bespp`";

/// Reads names. Most have the stem of the one before them.
pub(super) struct Identifiers<'a> {
    scopes: &'a Scopes,
    stem: &'a [u8],
    scope: u32,
}

impl<'a> Identifiers<'a> {
    pub fn new(scopes: &'a Scopes) -> Self {
        Identifiers { scopes, stem: &[], scope: Scopes::ANONYMOUS }
    }

    /// Reads a name, and the blanks after it.
    #[inline(always)]
    pub fn read(&mut self, cursor: &mut Cursor<'a>, what: &str) -> Result<Name, Fault> {
        let start = *cursor;
        let word = cursor.word();
        match word {
            b"forall" | b"exists" => return Err(Fault::new(start.at, HAS_DATA)),
            []
            | [b'0'..=b'9' | b'\'', ..]
            | b"true"
            | b"false"
            | b"val"
            | b"mu"
            | b"nu"
            | b"init"
            | b"pbes" => {
                return Err(start.expected(what));
            }
            _ => cursor.skip_line_comments()?,
        }
        if cursor.peek() == b'(' {
            return Err(Fault::new(cursor.at, HAS_DATA));
        }
        let (stem, number) = Name::split(word);
        if !stem.iter().eq(self.stem) {
            (self.stem, self.scope) = (stem, self.scopes.intern(stem));
        }
        Ok(Name { scope: self.scope, number })
    }
}

#[derive(Clone, Copy)]
enum Term {
    Constant(bool),
    Variable { at: usize, name: Name },
    Not(usize),
    Binary(Operator, usize, usize),
}

/// What waits for its right operand, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Bracket,
    Implies,
    Or,
    And,
    Not,
}

/// A term, and whether it is negated.
type Literal = (usize, bool);

/// One right-hand side. The buffers serve many in turn.
#[derive(Default)]
pub(super) struct Expression {
    terms: Vec<Term>,
    /// Each with its left operand, if it has one.
    waiting: Vec<(Binding, usize)>,
    operands: Vec<Literal>,
    helpers: VecDeque<Literal>,
}

impl Expression {
    /// Reads up to and including the `;`. The whole expression is then the last term.
    #[inline(always)]
    pub fn parse<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        identifiers: &mut Identifiers<'a>,
    ) -> Result<(), Fault> {
        self.terms.clear();
        self.waiting.clear();
        loop {
            self.operand(cursor, identifiers)?;
            while cursor.peek() == b')' {
                self.complete_tighter_than(Binding::Bracket);
                self.waiting
                    .pop()
                    .ok_or_else(|| Fault::new(cursor.at, "this `)` closes no bracket"))?;
                cursor.at += 1;
                cursor.skip_line_comments()?;
            }
            let binding = match () {
                () if cursor.take(b"&&") => Binding::And,
                () if cursor.take(b"||") => Binding::Or,
                () if cursor.take(b"=>") => Binding::Implies,
                () => break,
            };
            self.complete_tighter_than(binding);
            self.waiting.push((binding, self.terms.len() - 1));
        }
        self.complete_tighter_than(Binding::Bracket);
        if !self.waiting.is_empty() {
            return Err(cursor.expected("`&&`, `||`, `=>` or `)`"));
        }
        cursor.require(b";", "`&&`, `||`, `=>` or `;`")
    }

    #[inline(always)]
    fn operand<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        identifiers: &mut Identifiers<'a>,
    ) -> Result<(), Fault> {
        loop {
            cursor.skip_line_comments()?;
            match () {
                () if cursor.take(b"(") => self.waiting.push((Binding::Bracket, 0)),
                () if cursor.take(b"!") => self.waiting.push((Binding::Not, 0)),
                () => break,
            }
        }
        let at = cursor.at;
        let constant = match cursor.peek() {
            b'v' if cursor.take_word(b"val") => {
                Some(wrapped_constant(cursor)?.ok_or_else(|| Fault::new(at, HAS_DATA))?)
            }
            b't' | b'f' => cursor.constant(),
            _ => None,
        };
        self.terms.push(match constant {
            Some(value) => Term::Constant(value),
            None => Term::Variable {
                at,
                name: identifiers.read(cursor, "a variable, `true`, `false`, `!` or `(`")?,
            },
        });
        cursor.skip_line_comments()
    }

    #[inline(always)]
    fn complete_tighter_than(&mut self, binding: Binding) {
        while let Some((tighter, left)) = self.waiting.pop_if(|(waiting, _)| *waiting > binding) {
            let right = self.terms.len() - 1;
            match tighter {
                Binding::Not => self.terms.push(Term::Not(right)),
                Binding::And => self.terms.push(Term::Binary(Operator::And, left, right)),
                Binding::Or => self.terms.push(Term::Binary(Operator::Or, left, right)),
                Binding::Implies => self
                    .terms
                    .extend([Term::Not(left), Term::Binary(Operator::Or, right + 1, right)]),
                Binding::Bracket => unreachable!("nothing is looser than a bracket"),
            }
        }
    }

    /// Adds the equation of `name`, which stands at `at`, and after it those of its helpers.
    #[inline(always)]
    pub fn define<K>(
        &mut self,
        at: usize,
        mut name: Name,
        sign: Sign,
        sheet: &mut Sheet<K>,
    ) -> Result<(), Fault> {
        let helper =
            |variable: usize| Name { scope: Scopes::ANONYMOUS, number: variable as u64 + 1 };
        let mut next = Some((self.terms.len() - 1, false));
        while let Some(whole) = next {
            sheet.begin_equation(at);
            let (mut own_operator, mut constants) = (None, [false; 2]);
            self.operands.push(whole);
            while let Some((term, negated)) = self.operands.pop() {
                match self.terms[term] {
                    Term::Constant(value) => constants[usize::from(value != negated)] = true,
                    Term::Not(inner) => self.operands.push((inner, !negated)),
                    Term::Variable { at, .. } if negated => {
                        return Err(Fault::new(
                            at,
                            "this variable is negated, by `!` or on the left of `=>`, so the system is not monotone",
                        ));
                    }
                    Term::Variable { at, name: successor } => {
                        sheet.refer(at, successor, Some(name.scope))
                    }
                    Term::Binary(operator, left, right) => {
                        let operator = if negated { operator.dual() } else { operator };
                        if *own_operator.get_or_insert(operator) == operator {
                            self.operands.extend([(right, negated), (left, negated)]);
                        } else {
                            self.helpers.push_back((term, negated));
                            sheet.refer(
                                at,
                                helper(sheet.part.heads.len() + self.helpers.len()),
                                None,
                            );
                        }
                    }
                }
            }
            let operator = own_operator.unwrap_or(Operator::And);
            let absorbed = constants[usize::from(operator.decisive_value())];
            sheet.part.define(name, Head::new(operator, absorbed, sign.least_priority()));
            (next, name) = (self.helpers.pop_front(), helper(sheet.part.heads.len()));
        }
        Ok(())
    }
}

/// The rest of `val(true)` or `val(false)`; `None` for any other data.
fn wrapped_constant(cursor: &mut Cursor<'_>) -> Result<Option<bool>, Fault> {
    cursor.skip_line_comments()?;
    cursor.require(b"(", "`(`")?;
    cursor.skip_line_comments()?;
    let value = cursor.constant();
    cursor.skip_line_comments()?;
    if cursor.is_done() {
        return Err(cursor.expected("`)`"));
    }
    Ok(value.filter(|_| cursor.take(b")")))
}
