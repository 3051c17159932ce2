//! Oink's solutions: `paritysol N;`, and then `ID WINNER [SUCCESSOR];` for each vertex.

use std::io::{self, Write};

use super::Naming;
use crate::format::chunks::{self, Grammar};
use crate::format::cursor::Cursor;
use crate::format::error::{Fault, ReadError};
use crate::format::{Input, render};
use crate::graph::Fact;

struct Solution;

impl Grammar for Solution {
    type Part = Vec<Fact<u64>>;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b';', text).map(|at| at + 1)
    }

    fn parse(&self, mut cursor: Cursor<'_>, facts: &mut Vec<Fact<u64>>) -> Result<(), Fault> {
        let number = |cursor: &mut Cursor<'_>, what| {
            cursor.skip_line_comments()?;
            let number = cursor.number(what)?;
            cursor.skip_line_comments().map(|()| number)
        };
        facts.clear();
        cursor.skip_line_comments()?;
        while !cursor.is_done() {
            if cursor.take_word(b"paritysol") {
                number(&mut cursor, "a number")?;
            } else {
                let (variable, at) = (number(&mut cursor, "a vertex")?, cursor.at);
                let value = [true, false]
                    .get(number(&mut cursor, "a winner")? as usize)
                    .copied()
                    .ok_or_else(|| Fault::new(at, "the winner must be 0 or 1"))?;
                let witness = cursor
                    .peek()
                    .is_ascii_digit()
                    .then(|| number(&mut cursor, "a successor"))
                    .transpose()?;
                facts.push(Fact { variable, value, witness });
            }
            cursor.require(b";", "`;`")?;
            cursor.skip_line_comments()?;
        }
        Ok(())
    }
}

/// The variables are vertices as the file numbers them.
pub(crate) fn read_solution(input: &Input) -> Result<Vec<Fact<u64>>, ReadError> {
    let mut facts = Vec::new();
    chunks::parse(input, &Solution, |part, _| {
        facts.append(part);
        Ok(())
    })?;
    Ok(facts)
}

pub(super) fn write_solution(
    facts: &[Fact<u32>],
    naming: Naming<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "paritysol {};", facts.len())?;
    render(out, facts.len(), |positions, text| {
        for fact in &facts[positions] {
            text.number(naming.number(fact.variable)).put(if fact.value { " 0" } else { " 1" });
            fact.witness
                .into_iter()
                .for_each(|witness| _ = text.put(" ").number(naming.number(witness)));
            text.put(";\n");
        }
    })
}
