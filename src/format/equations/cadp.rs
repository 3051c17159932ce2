//! Reads CADP's format: `block nu B0 is X0 = X1 and X2_1 ... end block`.

use foldhash::HashSet;

use super::read::{Sheet, Syntax};
use crate::format::cursor::{Cursor, is_blank, is_word_byte};
use crate::format::error::Fault;
use crate::graph::{Operator, Sign};
use crate::system::{Dialect, Head, Heads, Name, Part, Scopes};

const MAX_BLOCKS: usize = Head::MAX_PRIORITY as usize / 2;

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Block { number: u64, scope: u32, sign: Sign },
    End,
}

#[derive(Clone, Copy)]
struct OpenBlock {
    scope: u32,
    priority: u32,
}

#[derive(Default)]
pub(super) struct Outline {
    open: Option<OpenBlock>,
    scopes: HashSet<u32>,
}

impl Syntax for Outline {
    const DIALECT: Dialect = Dialect::Cadp;
    type Keyword = Keyword;

    /// An equation has no terminator, so a chunk ends before the next `X12 =`.
    fn cut(text: &[u8]) -> Option<usize> {
        memchr::memrchr_iter(b'=', text).find_map(|equals| {
            let name = text[..equals].trim_ascii_end();
            let before_digits = name.iter().rposition(|byte| !byte.is_ascii_digit())?;
            (name[before_digits] == b'X' && is_blank(*name[..before_digits].last()?))
                .then_some(before_digits)
        })
    }

    fn parse(
        mut cursor: Cursor<'_>,
        scopes: &Scopes,
        sheet: &mut Sheet<Keyword>,
    ) -> Result<(), Fault> {
        let mut parser = Parser { scopes, sheet, scope: Part::INHERITED, recent: [None; 8] };
        skip(&mut cursor)?;
        while !cursor.is_done() {
            if cursor.peek() == b'X' {
                parser.equation(&mut cursor)?;
            } else {
                cursor = parser.keyword(cursor)?;
            }
        }
        Ok(())
    }

    fn follow(
        &mut self,
        sheet: &mut Sheet<Keyword>,
        _: usize,
        mut text: Cursor<'_>,
    ) -> Result<(), Fault> {
        if let Some(OpenBlock { scope, .. }) = self.open {
            sheet.part.inherit(scope);
        }
        for (position, mark) in sheet.marks.iter().enumerate() {
            let wrong = |cause: &str| Err(Fault::new(mark.at, cause));
            match (mark.keyword, self.open) {
                (Some(Keyword::Block { .. }), Some(_)) => {
                    return wrong("the block before this one has no `end block`");
                }
                (Some(Keyword::Block { number, scope, sign }), None) => {
                    if self.scopes.len() == MAX_BLOCKS {
                        return wrong(&format!(
                            "the system has more than {MAX_BLOCKS} blocks, which is the limit"
                        ));
                    }
                    // File order means nothing here, so any priority of the right sign will do.
                    self.open = Some(OpenBlock {
                        scope,
                        priority: 2 * self.scopes.len() as u32 + sign.least_priority(),
                    });
                    if !self.scopes.insert(scope) {
                        return wrong(&format!("block B{number} is defined twice"));
                    }
                }
                (Some(Keyword::End), Some(_)) => self.open = None,
                (Some(Keyword::End), None) => return wrong("`end block` has no block to end"),
                (None, Some(OpenBlock { priority, .. })) => {
                    let end = sheet
                        .marks
                        .get(position + 1)
                        .map_or(sheet.part.heads.len(), |next| next.equations_before);
                    sheet.part.heads[mark.equations_before..end]
                        .iter_mut()
                        .for_each(|head| *head = head.with_priority(priority));
                }
                (None, None) => return wrong("this equation is in no block"),
            }
        }
        text.at = text.text.len();
        if text.is_last && self.open.is_some() { Err(text.expected("`end block`")) } else { Ok(()) }
    }

    fn finish(self, _: &mut Heads, scopes: &Scopes) -> Name {
        Name { scope: scopes.intern_block(0), number: 0 }
    }
}

/// Skips blanks and comments.
#[inline(always)]
fn skip(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    cursor.skip_blanks();
    while cursor.peek() == b'(' && cursor.take(b"(*") {
        let length = memchr::memmem::find(cursor.rest(), b"*)");
        cursor.at += 2 + length
            .ok_or_else(|| Fault::unfinished(cursor.at - 2, "the comment has no closing `*)`"))?;
        cursor.skip_blanks();
    }
    Ok(())
}

/// The number after the letter of `X12` or `B3`.
#[inline(always)]
fn numbered<const N: usize>(
    cursor: &mut Cursor<'_>,
    letter: &[u8; N],
    what: &str,
) -> Result<u64, Fault> {
    let start = *cursor;
    if !(cursor.take(letter) && cursor.peek().is_ascii_digit()) {
        return Err(start.expected(what));
    }
    cursor.number(what)
}

struct Parser<'a> {
    scopes: &'a Scopes,
    sheet: &'a mut Sheet<Keyword>,
    scope: u32,
    /// The scopes of blocks that were referred to lately.
    recent: [Option<(u64, u32)>; 8],
}

impl Parser<'_> {
    #[inline(never)]
    fn keyword<'a>(&mut self, mut cursor: Cursor<'a>) -> Result<Cursor<'a>, Fault> {
        let at = cursor.at;
        let is_end = cursor.take_word(b"end");
        skip(&mut cursor)?;
        if !cursor.take_word(b"block") {
            return Err(cursor.expected(if is_end {
                "`block`"
            } else {
                "`and`, `or`, an equation, `end block` or `block`"
            }));
        }
        skip(&mut cursor)?;
        let keyword = if is_end { Keyword::End } else { self.block_header(&mut cursor)? };
        self.sheet.keyword(at, keyword);
        Ok(cursor)
    }

    fn block_header(&mut self, cursor: &mut Cursor<'_>) -> Result<Keyword, Fault> {
        let sign = cursor.sign().ok_or_else(|| cursor.expected("`mu` or `nu`"))?;
        skip(cursor)?;
        let number = numbered(cursor, b"B", "a block name such as `B0`")?;
        loop {
            skip(cursor)?;
            if cursor.take_word(b"mode") {
                skip(cursor)?;
                cursor.number("the number of a mode")?;
            } else if cursor.take_word(b"is") {
                break;
            } else if !cursor.take_word(b"unique") {
                return Err(cursor.expected("`is`"));
            }
        }
        skip(cursor)?;
        self.scope = self.scopes.intern_block(number);
        Ok(Keyword::Block { number, scope: self.scope, sign })
    }

    #[inline(always)]
    fn equation(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        self.sheet.begin_equation(cursor.at);
        let number = numbered(cursor, b"X", "a variable such as `X0`")?;
        if !cursor.take(b" = ") {
            skip(cursor)?;
            cursor.require(b"=", "`=`")?;
        }
        let (mut ands, mut ors, mut constants) = (false, false, [false; 2]);
        loop {
            self.operand(cursor, &mut constants)?;
            let at = cursor.at;
            // As tools write it, first.
            if cursor.take(b" and ") {
                ands = true;
            } else if cursor.take(b" or ") {
                ors = true;
            } else {
                skip(cursor)?;
                match cursor.peek() {
                    b'a' if cursor.take_word(b"and") => ands = true,
                    b'o' if cursor.take_word(b"or") => ors = true,
                    _ => break,
                }
            }
            if ands & ors {
                return Err(mixed_operators(Cursor { at, ..*cursor }));
            }
        }
        let operator = if ors { Operator::Or } else { Operator::And };
        let head = Head::new(operator, constants[usize::from(operator.decisive_value())], 0);
        self.sheet.part.define(Name { scope: self.scope, number }, head);
        Ok(())
    }

    /// Notes a constant in `constants`, by its value.
    #[inline(always)]
    fn operand(&mut self, cursor: &mut Cursor<'_>, constants: &mut [bool; 2]) -> Result<(), Fault> {
        const WHAT: &str = "`true`, `false` or a variable such as `X1` or `X1_2`";
        if cursor.peek() != b'X' {
            skip(cursor)?;
            if let Some(value) = cursor.constant() {
                constants[usize::from(value)] = true;
                return Ok(());
            }
        }
        let start = *cursor;
        let (number, mut scope) = (numbered(cursor, b"X", WHAT)?, self.scope);
        if is_word_byte(cursor.peek()) {
            let block = numbered(cursor, b"_", WHAT).ok().filter(|_| !is_word_byte(cursor.peek()));
            scope = self.scope_of(block.ok_or_else(|| start.expected(WHAT))?);
        }
        self.sheet.refer(start.at, Name { scope, number }, Some(self.scope));
        Ok(())
    }

    #[inline(always)]
    fn scope_of(&mut self, block: u64) -> u32 {
        let slot = &mut self.recent[block as usize % 8];
        match *slot {
            Some((known, scope)) if known == block => scope,
            _ => slot.insert((block, self.scopes.intern_block(block))).1,
        }
    }
}

#[cold]
fn mixed_operators(mut cursor: Cursor<'_>) -> Fault {
    let cause = "one equation cannot have both `and` and `or`; give one part a variable of its own";
    skip(&mut cursor).err().unwrap_or_else(|| Fault::new(cursor.at, cause))
}
