//! Reads mCRL2's textual format: `pbes nu X = Y && (X || Z); mu Y = ...; init X;`.

use super::expression::{Expression, HAS_DATA, Identifiers};
use super::read::{Sheet, Syntax};
use crate::format::cursor::Cursor;
use crate::format::error::Fault;
use crate::system::{Dialect, Head, Heads, Name, Scopes};

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Pbes,
    Init,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Outline {
    #[default]
    BeforePbes,
    Equations,
    AfterInit,
}

impl Syntax for Outline {
    const DIALECT: Dialect = Dialect::Mcrl2;
    type Keyword = Keyword;

    fn cut(text: &[u8]) -> Option<usize> {
        memchr::memrchr(b';', text).map(|at| at + 1)
    }

    fn parse<'a>(
        mut cursor: Cursor<'a>,
        scopes: &'a Scopes,
        sheet: &mut Sheet<Keyword>,
    ) -> Result<(), Fault> {
        let (mut identifiers, mut expression) = (Identifiers::new(scopes), Expression::default());
        loop {
            cursor.skip_line_comments()?;
            let at = cursor.at;
            if let Some(sign) = cursor.sign() {
                cursor.skip_line_comments()?;
                let (at, name) =
                    (cursor.at, identifiers.read(&mut cursor, "the name of a variable")?);
                cursor.require(b"=", "`=`")?;
                expression.parse(&mut cursor, &mut identifiers)?;
                expression.define(at, name, sign, sheet)?;
            } else if cursor.take_word(b"pbes") {
                sheet.keyword(at, Keyword::Pbes);
            } else if cursor.take_word(b"init") {
                sheet.keyword(at, Keyword::Init);
                cursor.skip_line_comments()?;
                sheet.declared =
                    Some((cursor.at, identifiers.read(&mut cursor, "the name of a variable")?));
                cursor.require(b";", "`;`")?;
            } else if cursor.is_done() {
                return Ok(());
            } else if cursor.take_word(b"glob") {
                return Err(Fault::new(at, HAS_DATA));
            } else {
                return Err(cursor.expected("`mu`, `nu` or `init`"));
            }
        }
    }

    fn follow(
        &mut self,
        sheet: &mut Sheet<Keyword>,
        variables: usize,
        mut text: Cursor<'_>,
    ) -> Result<(), Fault> {
        sheet.part.renumber(Scopes::ANONYMOUS, variables as u64);
        for mark in &sheet.marks {
            *self = match (*self, mark.keyword) {
                (Outline::BeforePbes, Some(Keyword::Pbes)) | (Outline::Equations, None) => {
                    Outline::Equations
                }
                (Outline::Equations, Some(Keyword::Init)) => Outline::AfterInit,
                (Outline::AfterInit, _) => {
                    return Err(Fault::new(mark.at, "nothing may follow `init`"));
                }
                _ => return Err(Fault::new(mark.at, "`pbes` must come first, and only once")),
            };
        }
        text.at = text.text.len();
        match self {
            Outline::BeforePbes | Outline::Equations if text.is_last => {
                Err(text.expected("`init`"))
            }
            _ if variables + sheet.part.heads.len() > Head::MAX_PRIORITY as usize => {
                Err(Fault::new(
                    0,
                    format!(
                        "the system has more than {} variables, which is the limit",
                        Head::MAX_PRIORITY
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Earlier equations dominate, so each change of sign, going backwards, raises the priority.
    fn finish(self, heads: &mut Heads, _: &Scopes) -> Name {
        let mut priority = 0;
        for variable in (0..heads.len() as u32).rev() {
            priority += (priority ^ heads.get(variable).priority()) & 1;
            heads.raise_priority(variable, priority);
        }
        Name { scope: Scopes::ANONYMOUS, number: 0 }
    }
}
