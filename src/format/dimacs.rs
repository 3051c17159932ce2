//! DIMACS `.cnf` files in which every clause is Horn: it has at most one positive literal.

use super::chunks::{self, Grammar};
use super::cursor::{Cursor, is_blank};
use super::error::Fault;
use super::{Input, ReadError};
use crate::memory::PagedVec;

/// The head of a clause with no positive literal.
pub(crate) const CONFLICT: u32 = 0;
/// Variables and clauses together are numbered in 31 bits.
const MOST: u64 = (1 << 30) - 1;

/// Each clause says that its body's variables together imply its head.
pub(crate) struct Clauses {
    /// Variables are from 1 to this.
    pub variables: u32,
    /// What the file calls each variable, if it has large gaps.
    numbers: Option<Vec<u32>>,
    /// The number of variables that the header gives.
    pub declared: u32,
    pub heads: PagedVec<u32>,
    /// By clause: where its body begins.
    pub bounds: PagedVec<u32>,
    pub bodies: PagedVec<u32>,
}

impl Clauses {
    #[inline(always)]
    pub fn body(&self, clause: u32) -> &[u32] {
        &self.bodies
            [self.bounds[clause as usize] as usize..self.bounds[clause as usize + 1] as usize]
    }

    /// What the file calls `variable`.
    pub fn number(&self, variable: u32) -> u32 {
        self.numbers.as_ref().map_or(variable, |numbers| numbers[variable as usize])
    }

    /// `None` if no clause has this variable of the file.
    pub fn variable(&self, number: u32) -> Option<u32> {
        match &self.numbers {
            Some(numbers) => numbers.binary_search(&number).ok().map(|variable| variable as u32),
            None => (number <= self.variables).then_some(number),
        }
    }
}

#[derive(Default)]
struct Part {
    /// Its place, and its counts of variables and clauses.
    header: Option<(usize, [u64; 2])>,
    heads: Vec<u32>,
    ends: Vec<u32>,
    bodies: Vec<u32>,
    greatest: u64,
    /// SATLIB's files end in a `%`, and what follows it means nothing.
    has_end_mark: bool,
}

struct Dimacs {
    /// It is known only after the header, so only a second parse checks it.
    variables: u64,
}

fn skip_line(cursor: &mut Cursor<'_>) {
    cursor.at += memchr::memchr2(b'\n', b'\r', cursor.rest()).unwrap_or(cursor.rest().len());
}

fn header(cursor: &mut Cursor<'_>) -> Result<[u64; 2], Fault> {
    cursor.at += 1;
    cursor.skip_blanks();
    cursor.require(b"cnf", "`cnf`")?;
    let mut count = |what: &str| {
        cursor.skip_blanks();
        let (at, count) = (cursor.at, cursor.number(what)?);
        if count <= MOST {
            Ok(count)
        } else {
            Err(Fault::new(at, format!("{what} is above the limit of {MOST}")))
        }
    };
    Ok([count("the number of variables")?, count("the number of clauses")?])
}

impl Dimacs {
    #[inline(always)]
    fn clause(&self, cursor: &mut Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        let (start, mut head) = (cursor.at, u64::from(CONFLICT));
        loop {
            let (at, is_negative) = (cursor.at, cursor.peek() == b'-');
            cursor.at += usize::from(is_negative);
            let variable = cursor.number("a literal, or the 0 that ends the clause")?;
            if variable > self.variables
                || !(is_blank(cursor.peek()) || cursor.is_done())
                || (is_negative && variable == 0)
            {
                return Err(self.bad_literal(Cursor { at, ..*cursor }, variable));
            }
            part.greatest = part.greatest.max(variable);
            match variable {
                0 => break,
                _ if is_negative => part.bodies.push(variable as u32),
                _ if head == u64::from(CONFLICT) || head == variable => head = variable,
                _ => {
                    return Err(Fault::new(
                        start,
                        format!(
                            "this clause is not Horn: it has the positive literals {head} and {variable}"
                        ),
                    ));
                }
            }
            cursor.skip_blanks();
            while cursor.peek() == b'c' {
                skip_line(cursor);
                cursor.skip_blanks();
            }
        }
        part.heads.push(head as u32);
        part.ends.push(part.bodies.len() as u32);
        Ok(())
    }

    #[cold]
    fn bad_literal(&self, cursor: Cursor<'_>, variable: u64) -> Fault {
        match variable > self.variables {
            true => Fault::new(
                cursor.at,
                format!(
                    "variable {variable} is out of range: the header says that there are {}",
                    self.variables
                ),
            ),
            false => Fault::new(cursor.at, "expected a literal, such as 3 or -3"),
        }
    }
}

impl Grammar for Dimacs {
    type Part = Part;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    fn parse(&self, mut cursor: Cursor<'_>, part: &mut Part) -> Result<(), Fault> {
        [&mut part.heads, &mut part.ends, &mut part.bodies].into_iter().for_each(Vec::clear);
        (part.header, part.greatest, part.has_end_mark) = (None, 0, false);
        loop {
            cursor.skip_blanks();
            match cursor.peek() {
                _ if cursor.is_done() => return Ok(()),
                b'c' => skip_line(&mut cursor),
                b'p' if part.header.is_none() && part.heads.is_empty() => {
                    part.header = Some((cursor.at, header(&mut cursor)?))
                }
                b'%' => {
                    part.has_end_mark = true;
                    return Ok(());
                }
                _ => self.clause(&mut cursor, part)?,
            }
        }
    }
}

pub(crate) fn read_dimacs(input: &Input) -> Result<Clauses, ReadError> {
    let mut clauses = Clauses {
        variables: 0,
        numbers: None,
        declared: 0,
        heads: PagedVec::new(),
        bounds: PagedVec::zeroed(1),
        bodies: PagedVec::new(),
    };
    let (mut header, mut has_ended) = (None, false);
    chunks::parse(input, &Dimacs { variables: u64::MAX }, |part, text| {
        match (part.header, header) {
            _ if has_ended => return Ok(()),
            (Some((at, _)), Some(_)) => return Err(Fault::new(at, "there is a second header")),
            (found, _) => header = header.or(found.map(|(_, counts)| counts)),
        }
        has_ended = text.is_last || part.has_end_mark;
        let Some([variables, declared]) = header else {
            return if part.heads.is_empty() && !has_ended {
                Ok(())
            } else {
                Err(Fault::new(0, "the header `p cnf VARIABLES CLAUSES` is missing"))
            };
        };
        if part.greatest > variables {
            return Dimacs { variables }.parse(text, part);
        }
        let (count, before) =
            ((clauses.heads.len() + part.heads.len()) as u64, clauses.bodies.len());
        if (has_ended && count != declared) || count > MOST {
            let hint = if count < declared { "; is it cut short?" } else { "" };
            return Err(Fault::new(
                text.text.trim_ascii_end().len(),
                format!(
                    "the header says that there are {declared} clauses, but the file has {count}{hint}"
                ),
            ));
        }
        if before + part.bodies.len() > u32::MAX as usize {
            return Err(Fault::new(
                0,
                format!("the file has more than the limit of {} negative literals", u32::MAX),
            ));
        }
        clauses.heads.extend_from_slice(&part.heads);
        clauses.bounds.extend(part.ends.iter().map(|end| before as u32 + end));
        clauses.bodies.extend_from_slice(&part.bodies);
        (clauses.variables, clauses.declared) =
            (clauses.variables.max(part.greatest as u32), variables as u32);
        Ok(())
    })?;
    if clauses.variables as usize > 2 * (clauses.heads.len() + clauses.bodies.len()) {
        let mut numbers = [&[CONFLICT][..], &clauses.heads, &clauses.bodies].concat();
        numbers.sort_unstable();
        numbers.dedup();
        let variables = clauses.heads.iter_mut().chain(clauses.bodies.iter_mut());
        variables.for_each(|variable| {
            *variable = numbers.partition_point(|number| number < variable) as u32
        });
        (clauses.variables, clauses.numbers) = (numbers.len() as u32 - 1, Some(numbers));
    }
    Ok(clauses)
}
