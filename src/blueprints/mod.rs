//! Networks of any size: protocols and concurrent programs, each with a bug that can be planted.

pub(crate) mod alternating_bit;
pub(crate) mod locks;
pub(crate) mod retransmission;
pub(crate) mod stack;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::path::Path;

use crate::format::exp::Reader;
use crate::format::{Input, ReadError};
use crate::lts::network::{Network, bits_for};
use crate::lts::{Alphabet, Spelled};

/// Which system of a protocol or an object is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Correct,
    Buggy,
    /// What its users should see.
    Service,
}

/// An `.exp` text, and the components that it names.
#[derive(Default)]
pub(crate) struct Blueprint {
    /// Each with the name of its file.
    pub parts: Vec<(String, Spelled)>,
    /// `@` stands for the folder of the parts.
    expression: String,
}

type Add<'a, S> = &'a mut dyn FnMut(String, S);

impl Blueprint {
    /// Adds the component that `steps` spans from `initial`, and returns how the text names it.
    fn part<S: Copy + Eq + Hash>(
        &mut self,
        name: impl std::fmt::Display,
        initial: S,
        steps: impl Fn(S, Add<'_, S>),
    ) -> String {
        let system = Spelled::explore(initial, |state, add| {
            steps(state, &mut |label, next| add(format!("\"{label}\"").as_bytes(), next))
        });
        self.parts.push((format!("{name}.aut"), system));
        format!("\"@{name}.aut\"")
    }

    /// A component that is given by its transitions, and begins in state 0.
    fn listed(
        &mut self,
        name: impl std::fmt::Display,
        transitions: &[(usize, String, usize)],
    ) -> String {
        self.part(name, 0, |state, add| {
            transitions
                .iter()
                .filter(|(source, ..)| *source == state)
                .for_each(|(_, label, target)| add(label.clone(), *target));
        })
    }

    /// Threads that meet only objects, on `gates`, of which the `hidden` ones become internal.
    fn program(
        self,
        threads: &[String],
        gates: &str,
        objects: &[String],
        hidden: &str,
    ) -> Blueprint {
        let body = format!("{}\n|[{gates}]|\n{}", joined(threads, "|||"), joined(objects, "|||"));
        Blueprint {
            expression: if hidden.is_empty() {
                body
            } else {
                format!("hide {hidden} in\n{body}\nend hide")
            },
            ..self
        }
    }

    /// A row of one-place buffers, which hand data on in internal steps.
    pub fn pipeline(cells: usize) -> Blueprint {
        let mut blueprint = Blueprint::default();
        let gate = |place| match place {
            0 => "get".to_owned(),
            _ if place == cells => "put".to_owned(),
            _ => format!("pass{place}"),
        };
        let mut row = String::new();
        for cell in 1..=cells {
            let part = blueprint.part(format_args!("cell{cell}"), None, |held, add| match held {
                None => (0..2)
                    .for_each(|datum| add(format!("{}(d{datum})", gate(cell - 1)), Some(datum))),
                Some(datum) => add(format!("{}(d{datum})", gate(cell)), None),
            });
            row += &if cell == cells {
                format!("  {part}")
            } else {
                format!("  {part} |[{}]|\n", gate(cell))
            };
        }
        Blueprint { expression: format!("hide all but get, put in\n{row}\nend hide"), ..blueprint }
    }

    pub fn bits(&self) -> u32 {
        self.parts.iter().map(|(_, system)| bits_for(system.lts.states())).sum()
    }

    /// The text of the `.exp` file, for parts in `folder`, which is empty or ends in a slash.
    pub fn text(&self, folder: &str) -> String {
        self.expression.replace('@', &folder.replace('\\', "\\\\").replace('"', "\\\"")) + "\n"
    }

    pub fn network(self, alphabet: &mut Alphabet) -> Result<Network, ReadError> {
        let (text, mut reader) =
            (Input::from_bytes("generated.exp", self.text("")), Reader::without_files(alphabet));
        self.parts.into_iter().for_each(|(name, system)| reader.provide(Path::new(&name), system));
        Ok(reader.read(&text, alphabet)?.network)
    }
}

fn joined(operands: &[String], operator: &str) -> String {
    format!("( {} )", operands.join(&format!("\n  {operator} ")))
}
