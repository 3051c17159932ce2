//! Parses a formula as mCRL2 does, by precedence climbing.
//!
//! The body of a fixpoint or a quantifier reaches as far as its context would have let any operand
//! reach: `<a>nu X. p && q` ends it after `p`, and `p && nu X. q && r` after `r`.

use super::syntax::{Term, TermId};
use crate::format::cursor::{Cursor, is_word_byte};
use crate::format::error::Fault;
use crate::graph::Operator;

/// Of brackets and binders. Chains of modalities or of one operator may have any length.
pub(super) const MAX_NESTING: usize = 400;
const FUNCTIONS: [&str; 14] = [
    "div", "mod", "in", "if", "succ", "pred", "max", "min", "abs", "exp", "head", "tail", "rhead",
    "rtail",
];

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Implies,
    Or,
    And,
    Prefix,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum World {
    States,
    Actions,
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub terms: Vec<(usize, Term)>,
    pub depth: usize,
}

fn unsupported(at: usize, what: &str) -> Fault {
    Fault::new(
        at,
        format!(
            "{what} is not supported: data may be constants, and variables over Bool or an enumerated sort"
        ),
    )
}

impl Parser<'_> {
    pub fn formula(&mut self) -> Result<TermId, Fault> {
        self.binary(World::States, Level::Implies, Level::Implies)
    }

    fn add(&mut self, at: usize, term: Term) -> TermId {
        self.terms.push((at, term));
        self.terms.len() - 1
    }

    /// Skips blanks, and says where the next token is.
    pub fn here(&mut self) -> Result<usize, Fault> {
        self.cursor.skip_line_comments().map(|()| self.cursor.at)
    }

    pub fn take<const N: usize>(&mut self, symbol: &[u8; N]) -> Result<bool, Fault> {
        self.here()?;
        Ok(if is_word_byte(symbol[0]) {
            self.cursor.take_word(symbol)
        } else {
            self.cursor.take(symbol)
        })
    }

    fn require<const N: usize>(&mut self, symbol: &[u8; N]) -> Result<(), Fault> {
        if self.take(symbol)? {
            Ok(())
        } else {
            Err(self.cursor.expected(&format!("`{}`", symbol.escape_ascii())))
        }
    }

    fn name(&mut self, what: &str) -> Result<String, Fault> {
        self.here()?;
        match self.cursor.word() {
            [] => Err(self.cursor.expected(what)),
            word => Ok(String::from_utf8_lossy(word).into_owned()),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.depth == MAX_NESTING {
            return Err(Fault::new(
                self.here()?,
                format!("the nesting is deeper than the limit of {MAX_NESTING}"),
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// `reach` is the loosest operator that a binder at the start takes in.
    fn binary(&mut self, world: World, loosest: Level, reach: Level) -> Result<TermId, Fault> {
        let (at, mut left) = (self.here()?, self.prefixed(world, reach)?);
        for (level, tighter, symbol, operator) in [
            (Level::And, Level::Prefix, b"&&", Operator::And),
            (Level::Or, Level::And, b"||", Operator::Or),
        ] {
            let mut operands = vec![left];
            while loosest <= level && self.take(symbol)? {
                operands.push(self.binary(world, tighter, level)?);
            }
            left = if operands.len() > 1 {
                self.connect(at, Term::Junction(operator, operands))?
            } else {
                left
            };
        }
        if loosest == Level::Implies && self.take(b"=>")? {
            let operands = vec![
                self.connect(at, Term::Not(left))?,
                self.nested(|parser| parser.binary(world, loosest, loosest))?,
            ];
            left = self.connect(at, Term::Junction(Operator::Or, operands))?;
        }
        Ok(left)
    }

    /// Adds a logical operator, whose operands must not be regular formulas.
    fn connect(&mut self, at: usize, term: Term) -> Result<TermId, Fault> {
        let operands = match &term {
            Term::Junction(_, operands) => operands,
            Term::Not(operand) | Term::Quantifier { body: operand, .. } => {
                std::slice::from_ref(operand)
            }
            _ => &[],
        };
        match operands.iter().map(|&operand| &self.terms[operand]).find(|(_, term)| {
            matches!(term, Term::Sequence(_) | Term::Choice(_) | Term::Repetition { .. })
        }) {
            Some(&(at, _)) => Err(Fault::new(
                at,
                "`!`, `&&`, `||`, `=>` and quantifiers apply to actions, not to regular formulas",
            )),
            None => Ok(self.add(at, term)),
        }
    }

    fn prefixed(&mut self, world: World, reach: Level) -> Result<TermId, Fault> {
        let mut prefixes = Vec::new();
        loop {
            let at = self.here()?;
            let (operator, closing) = match self.cursor.peek() {
                b'!' if world == World::States => (None, b" "),
                b'[' if world == World::States => (Some(Operator::And), b"]"),
                b'<' if world == World::States => (Some(Operator::Or), b">"),
                _ => break,
            };
            self.cursor.at += 1;
            let paths = operator
                .map(|operator| Ok((operator, self.regular()?, self.require(closing)?)))
                .transpose()?;
            prefixes.push((at, paths));
        }
        let body = self.atom(world, if prefixes.is_empty() { reach } else { Level::Prefix })?;
        let apply = |body, (at, prefix): (usize, Option<_>)| {
            self.add(
                at,
                prefix.map_or(Term::Not(body), |(operator, paths, ())| Term::Modality {
                    operator,
                    paths,
                    body,
                }),
            )
        };
        Ok(prefixes.into_iter().rev().fold(body, apply))
    }

    fn atom(&mut self, world: World, reach: Level) -> Result<TermId, Fault> {
        let at = self.here()?;
        let term = if let Some(value) = self.cursor.constant() {
            Term::Constant(value)
        } else if self.take(b"(")? {
            let inner = self.nested(|parser| {
                if world == World::States { parser.formula() } else { parser.regular() }
            })?;
            return self.require(b")").map(|()| inner);
        } else if self.take(b"!")? {
            Term::Not(self.nested(|parser| parser.atom(world, Level::Prefix))?)
        } else if self.take(b"forall")? {
            return self.quantified(Operator::And, world, reach);
        } else if self.take(b"exists")? {
            return self.quantified(Operator::Or, world, reach);
        } else if self.take(b"val")? {
            self.condition(at)?
        } else if world == World::Actions {
            self.action()?
        } else if let Some(sign) = self.cursor.sign() {
            let name = self.fixpoint_name()?;
            self.require(b".")?;
            Term::Fixpoint {
                sign,
                name,
                body: self.nested(|parser| parser.binary(world, reach, reach))?,
            }
        } else if self.take(b"delay")? || self.take(b"yaled")? {
            return Err(unsupported(at, "time"));
        } else {
            Term::Variable(self.fixpoint_name()?)
        };
        self.connect(at, term)
    }

    fn fixpoint_name(&mut self) -> Result<String, Fault> {
        let name = self.name("a formula")?;
        if self.take(b"(")? {
            Err(unsupported(self.cursor.at - 1, "a fixpoint with parameters"))
        } else {
            Ok(name)
        }
    }

    /// The rest of `forall a, b: S, c: T . body`.
    fn quantified(
        &mut self,
        operator: Operator,
        world: World,
        reach: Level,
    ) -> Result<TermId, Fault> {
        let mut names = Vec::new();
        while names.is_empty() || (names.len() < MAX_NESTING / 4 && self.take(b",")?) {
            names.push(self.name("a variable")?);
        }
        self.require(b":")?;
        let (at, sort) = (self.here()?, self.name("a sort")?);
        let mut body = self.nested(|parser| match parser.take(b",")? {
            true => parser.quantified(operator, world, reach),
            false if parser.cursor.peek() == b'(' => {
                Err(unsupported(at, &format!("the sort {sort}")))
            }
            false => parser.require(b".").and_then(|()| parser.binary(world, reach, reach)),
        })?;
        for name in names.into_iter().rev() {
            body =
                self.connect(at, Term::Quantifier { operator, name, sort: sort.clone(), body })?;
        }
        Ok(body)
    }

    /// The rest of `val(b)`, `val(!b)`, `val(a == b)` or `val(a != b)`.
    fn condition(&mut self, at: usize) -> Result<Term, Fault> {
        let refuse = |_| unsupported(at, "this data expression");
        self.require(b"(")?;
        let (is_negated, left) = (self.take(b"!")?, self.name("").map_err(refuse)?);
        let differs = self.take(b"!=")?;
        let right = if differs || self.take(b"==")? {
            self.name("").map_err(refuse)?
        } else {
            "true".to_owned()
        };
        self.require(b")").map_err(refuse)?;
        Ok(if is_negated == differs {
            Term::Equal(left, right)
        } else {
            Term::Not(self.add(at, Term::Equal(left, right)))
        })
    }

    fn regular(&mut self) -> Result<TermId, Fault> {
        let (at, mut choices, mut steps) = (self.here()?, Vec::new(), Vec::new());
        loop {
            let mut step = self.binary(World::Actions, Level::Implies, Level::Implies)?;
            // A `+` is a choice if an operand follows it.
            let is_choice = loop {
                let may_be_empty = self.take(b"*")?;
                if !may_be_empty && !self.take(b"+")? {
                    break false;
                }
                self.here()?;
                if !may_be_empty
                    && (is_word_byte(self.cursor.peek()) || b"(!\"".contains(&self.cursor.peek()))
                {
                    break true;
                }
                step = self.add(at, Term::Repetition { body: step, may_be_empty });
            };
            steps.push(step);
            if is_choice || !self.take(b".")? {
                let steps = std::mem::take(&mut steps);
                choices.push(if let [only] = steps[..] {
                    only
                } else {
                    self.add(at, Term::Sequence(steps))
                });
                if !is_choice {
                    return Ok(if let [only] = choices[..] {
                        only
                    } else {
                        self.add(at, Term::Choice(choices))
                    });
                }
            }
        }
    }

    fn action(&mut self) -> Result<Term, Fault> {
        let at = self.cursor.at;
        if let quote @ (b'"' | b'\'') = self.cursor.peek() {
            let text = self.quoted(quote)?;
            let pattern = |text| {
                regex_lite::Regex::new(&format!("^(?:{text})$"))
                    .map_err(|cause| Fault::new(at, format!("in this pattern: {cause}")))
            };
            return if quote == b'"' {
                Ok(Term::Label(text))
            } else {
                pattern(String::from_utf8_lossy(&text)).map(Term::Pattern)
            };
        }
        let mut tokens = Vec::new();
        loop {
            tokens.push(self.name("an action")?);
            self.arguments(&mut tokens)?;
            if self.cursor.rest().starts_with(b"||") || !self.take(b"|")? {
                break;
            }
            tokens.push("|".to_owned());
        }
        match self.cursor.peek() {
            b'@' => Err(unsupported(self.cursor.at, "time")),
            _ => Ok(if tokens == ["tau"] { Term::Tau } else { Term::MultiAction(tokens) }),
        }
    }

    fn arguments(&mut self, tokens: &mut Vec<String>) -> Result<(), Fault> {
        let mut depth = 0;
        loop {
            let (at, next) = (self.here()?, self.cursor.peek());
            match next {
                b'(' => depth += 1,
                _ if depth == 0 => return Ok(()),
                b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b',' | b':' => {}
                b'-' if tokens
                    .last()
                    .is_some_and(|last| ["(", "[", "{", ","].contains(&last.as_str())) => {}
                _ if is_word_byte(next) => {
                    let word = self.name("")?;
                    let is_applied =
                        self.here().is_ok_and(|_| !b",)]}".contains(&self.cursor.peek()));
                    if is_applied && FUNCTIONS.contains(&word.as_str()) {
                        return Err(unsupported(at, &format!("the function `{word}`")));
                    }
                    tokens.push(word);
                    continue;
                }
                _ if b"+-*/<=!#|&".contains(&next) => {
                    return Err(unsupported(at, &format!("the operator `{}`", char::from(next))));
                }
                _ => return Err(self.cursor.expected("an argument or `)`")),
            }
            self.cursor.at += 1;
            tokens.push(char::from(next).to_string());
        }
    }

    /// A backslash escapes the quote and, in a label, another backslash.
    fn quoted(&mut self, quote: u8) -> Result<Vec<u8>, Fault> {
        let (opening, mut text) = (self.cursor.at, Vec::new());
        self.cursor.at += 1;
        loop {
            let (byte, length) = match *self.cursor.rest() {
                [] | [b'\n', ..] => return Err(Fault::new(opening, "this quote is not closed")),
                [b'\\', escaped, ..] if escaped == quote || (escaped, quote) == (b'\\', b'"') => {
                    (escaped, 2)
                }
                [byte, ..] => (byte, 1),
            };
            self.cursor.at += length;
            if (byte, length) == (quote, 1) {
                return Ok(text);
            }
            text.push(byte);
        }
    }
}
