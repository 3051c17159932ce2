//! Writes a system, or the part of it that a proof keeps, in any of the formats.

use std::io::{self, Write};

use rayon::prelude::*;

use super::claim::Claim;
use super::naming::Naming;
use crate::format::{Text, dot, render};
use crate::graph::{Fact, Operator, Sign};
use crate::successors::Successors;
use crate::system::{Dialect, Equations, Names};

/// What a system can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Text(Dialect),
    Dot,
    /// Only for a proof.
    Solution,
}

/// What is to be written.
pub(crate) struct Listing<'a, T> {
    pub system: &'a T,
    pub names: &'a Names,
    /// The variable that the file asks about.
    pub root: u32,
    /// In order of variable. Without it, the whole system is written.
    pub proof: Option<&'a [Fact<u32>]>,
    /// The block of a variable, for CADP's format unless the system came from it. Blocks have one
    /// sign each and do not depend on each other cyclically.
    pub rank: &'a (dyn Fn(u32) -> u32 + Sync),
}

struct Equation<'a> {
    variable: u32,
    operator: Operator,
    successors: &'a [u32],
    value: Option<bool>,
    /// The variable that is written before this one.
    previous: Option<u32>,
}

impl Equation<'_> {
    /// Appends the right-hand side; `symbols` are those of `and` and `or`.
    #[inline(always)]
    fn right_side(
        &self,
        text: &mut Text,
        symbols: [&str; 2],
        mut operand: impl FnMut(u32, &mut Text),
    ) {
        if self.successors.is_empty() {
            text.put(if self.operator == Operator::And { "true" } else { "false" });
        }
        for (position, &successor) in self.successors.iter().enumerate() {
            if position > 0 {
                text.put(symbols[usize::from(self.operator == Operator::Or)]);
            }
            operand(successor, text);
        }
    }
}

impl<T: Equations> Listing<'_, T> {
    pub fn write(&self, target: Target, out: &mut dyn Write) -> io::Result<()> {
        let naming = |dialect| Naming::new(self.names, self.system.default_variable(), dialect);
        match target {
            Target::Text(Dialect::Cadp) => self.write_cadp(naming(Dialect::Cadp), out),
            Target::Text(Dialect::Mcrl2) => self.write_mcrl2(naming(Dialect::Mcrl2), out),
            Target::Text(Dialect::Game) => self.write_game(naming(Dialect::Game), out),
            Target::Solution => super::solution::write_solution(
                self.proof.unwrap_or_default(),
                naming(Dialect::Game),
                out,
            ),
            Target::Dot => self.write_dot(out),
        }
    }

    fn len(&self) -> usize {
        self.proof.map_or(self.names.count() as usize, <[_]>::len)
    }

    #[inline(always)]
    fn variable(&self, position: u32) -> u32 {
        self.proof.map_or(position, |proof| proof[position as usize].variable)
    }

    /// Renders each equation, in the order of `key` and then of the system.
    fn for_each<K: Ord + Send>(
        &self,
        out: &mut dyn Write,
        key: impl Fn(u32) -> K + Sync,
        line: impl Fn(&Equation<'_>, &mut Text) + Sync,
    ) -> io::Result<()> {
        let (positions, key_at) = (0..self.len() as u32, |position| key(self.variable(position)));
        let mut order = Vec::new();
        if !(1..positions.end)
            .into_par_iter()
            .with_min_len(1 << 14)
            .all(|position| key_at(position - 1) <= key_at(position))
        {
            order
                .par_extend(positions.into_par_iter().map(|position| (key_at(position), position)));
            order.par_sort_unstable();
        }
        let order: Vec<u32> = order.into_iter().map(|(_, position)| position).collect();
        let position_of = |item: usize| order.get(item).copied().unwrap_or(item as u32);
        render(out, self.len(), |items, text| {
            let mut successors = Successors::new();
            for item in items {
                let variable = self.variable(position_of(item));
                let fact = self.proof.map(|proof| proof[position_of(item) as usize]);
                successors.clear();
                let operator = self.system.equation(variable, &mut successors);
                if let Some(witness) = fact.and_then(|fact| fact.witness) {
                    successors.clear();
                    successors.push(witness);
                }
                let previous = item.checked_sub(1).map(|item| self.variable(position_of(item)));
                line(
                    &Equation {
                        variable,
                        operator,
                        successors: &successors,
                        value: fact.map(|fact| fact.value),
                        previous,
                    },
                    text,
                );
            }
        })
    }

    fn sign(&self, variable: u32) -> Sign {
        Sign::of_priority(self.system.priority(variable))
    }

    fn write_claim(
        &self,
        label: Text,
        [opening, closing]: [&str; 2],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Some(proof) = self.proof else { return Ok(()) };
        let position = proof
            .binary_search_by_key(&self.root, |fact| fact.variable)
            .expect("a proof has its root");
        let mut text = Text::default();
        Claim {
            label: String::from_utf8_lossy(&label.0).into_owned(),
            value: proof[position].value,
        }
        .write(text.put(opening));
        out.write_all(&text.put(closing).0)
    }

    fn write_cadp(&self, naming: Naming<'_>, out: &mut dyn Write) -> io::Result<()> {
        let keeps_blocks = self.names.dialect() == Dialect::Cadp;
        let first_rank = if keeps_blocks {
            0
        } else {
            (self.rank)(self.system.default_variable().unwrap_or(self.root))
        };
        // Different for each block. The default variable's rank swaps with 0, to make it `B0`.
        let block = |variable| match keeps_blocks {
            true => self.system.priority(variable),
            false => match (self.rank)(variable) {
                0 => first_rank,
                rank => {
                    if rank == first_rank {
                        0
                    } else {
                        rank
                    }
                }
            },
        };
        let put_block = |variable, text: &mut Text| match keeps_blocks {
            true => _ = text.put(self.names.stem(self.names.name(variable).scope)),
            false => _ = text.number(block(variable)),
        };
        let mut label = Text::default();
        put_block(self.root, label.put("X").number(naming.number(self.root)).put("_"));
        label.0.truncate(label.0.strip_suffix(b"_0").unwrap_or(&label.0).len());
        self.write_claim(label, ["(* ", " *)\n"], out)?;
        self.for_each(out, block, |equation, text| {
            let own_block = block(equation.variable);
            if equation.previous.is_none_or(|previous| block(previous) != own_block) {
                text.put(if equation.previous.is_some() { "end block\nblock " } else { "block " });
                put_block(
                    equation.variable,
                    text.put(self.sign(equation.variable).keyword()).put(" B"),
                );
                text.put(" is\n");
            }
            text.put("  X").number(naming.number(equation.variable)).put(" = ");
            equation.right_side(text, [" and ", " or "], |successor, text| {
                text.put("X").number(naming.number(successor));
                if block(successor) != own_block {
                    put_block(successor, text.put("_"));
                }
            });
            text.put("\n");
        })?;
        out.write_all(b"end block\n")
    }

    fn write_mcrl2(&self, naming: Naming<'_>, out: &mut dyn Write) -> io::Result<()> {
        let mut root = Text::default();
        naming.write_identifier(self.root, &mut root.0);
        let ending = [b"\ninit ", &root.0[..], b";\n"].concat();
        self.write_claim(root, ["% ", "\n"], out)?;
        self.for_each(
            out,
            |variable| std::cmp::Reverse(self.system.priority(variable)),
            |equation, text| {
                text.put(if equation.previous.is_some() { "     " } else { "pbes " })
                    .put(self.sign(equation.variable).keyword())
                    .put(" ");
                naming.write_identifier(equation.variable, &mut text.0);
                equation.right_side(text.put(" = "), [" && ", " || "], |successor, text| {
                    naming.write_identifier(successor, &mut text.0)
                });
                text.put(";\n");
            },
        )?;
        out.write_all(&ending)
    }

    fn write_game(&self, naming: Naming<'_>, out: &mut dyn Write) -> io::Result<()> {
        let ids = (0..self.len() as u32)
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(|position| naming.number(self.variable(position)));
        writeln!(out, "parity {};", ids.max().unwrap_or(0))?;
        if naming.number(self.root) != 0 {
            writeln!(out, "start {};", naming.number(self.root))?;
        }
        self.for_each(
            out,
            |variable| naming.number(variable),
            |&Equation { variable, operator, successors, .. }, text| {
                // A vertex needs a successor, so a constant is a loop with a priority of its own.
                let (priority, successors) = match successors {
                    [] => (u32::from(operator == Operator::Or), &[variable][..]),
                    _ => (self.system.priority(variable), successors),
                };
                text.number(naming.number(variable))
                    .put(" ")
                    .number(priority)
                    .put(if operator == Operator::Or { " 0" } else { " 1" });
                for (position, &successor) in successors.iter().enumerate() {
                    text.put(if position == 0 { " " } else { "," })
                        .number(naming.number(successor));
                }
                if let Some(title) = self.names.title(variable) {
                    text.put(" \"").put(title).put("\"");
                } else if self.proof.is_some() && self.names.dialect() != Dialect::Game {
                    self.names.write_label(self.names.name(variable), &mut text.put(" \"").0);
                    text.put("\"");
                }
                text.put(";\n");
            },
        )
    }

    fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(
            b"digraph {\n  node [fontname=\"Helvetica\", style=filled, fillcolor=white];\n",
        )?;
        self.for_each(
            out,
            |_| (),
            |equation, text| {
                let Equation { variable, operator, successors, value, .. } = *equation;
                text.put("  ").number(variable).put(" [label=\"");
                self.names.write_label(self.names.name(variable), &mut text.0);
                if let Some(title) = self.names.title(variable) {
                    dot::escape(title, text.put(" "));
                }
                if let Some(value) = value {
                    text.put(if value { " = true" } else { " = false" });
                }
                text.put("\\n");
                let (word, shape) = match (operator, successors) {
                    (Operator::And, []) => ("constant true", "note"),
                    (Operator::Or, []) => ("constant false", "note"),
                    (Operator::And, _) => (" and", "box"),
                    (Operator::Or, _) => (" or", "ellipse"),
                };
                if !successors.is_empty() {
                    match self.names.dialect() {
                        Dialect::Game => {
                            text.put("priority ").number(self.system.priority(variable)).put(",")
                        }
                        _ => text.put(self.sign(variable).keyword()).put(","),
                    };
                }
                text.put(word).put("\", shape=").put(shape);
                if let Some(value) = value {
                    text.put(", fillcolor=\"")
                        .put(if value { dot::TRUE_COLOUR } else { dot::FALSE_COLOUR })
                        .put("\"");
                }
                text.put(if variable == self.root { ", penwidth=3];\n" } else { "];\n" });
                for &successor in successors {
                    text.put("  ").number(variable).put(" -> ").number(successor).put(";\n");
                }
            },
        )?;
        out.write_all(b"}\n")
    }
}
