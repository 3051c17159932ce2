//! Writes a transition system as `.aut` or for Graphviz.

use std::io::{self, Write};

use crate::format::{Text, dot, render};
use crate::lts::{Action, Lts, Numbering, Spelled, State, unquoted};

/// A system with what it takes to write it.
pub(crate) struct Drawing<'a> {
    pub lts: &'a Lts,
    pub initial: State,
    pub declared_states: u64,
    pub numbering: &'a Numbering,
    /// With its quotes, if it has any.
    pub spelling: &'a (dyn Fn(Action) -> &'a [u8] + Sync),
}

impl Drawing<'_> {
    /// Renders each transition. Slices are of transitions, so one state may have any number.
    fn for_each(
        &self,
        out: &mut dyn Write,
        line: impl Fn(u32, &[u8], u32, &mut Text) + Sync,
    ) -> io::Result<()> {
        let Lts { bounds, transitions } = self.lts;
        render(out, transitions.len(), |positions, text| {
            let mut source = bounds.partition_point(|&bound| bound as usize <= positions.start) - 1;
            for (position, step) in positions.clone().zip(&transitions[positions]) {
                while bounds[source + 1] as usize <= position {
                    source += 1;
                }
                line(
                    self.numbering.original(source as State),
                    (self.spelling)(step.action),
                    self.numbering.original(step.target),
                    text,
                );
            }
        })
    }

    pub fn write_aut(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "des ({},{},{})",
            self.numbering.original(self.initial),
            self.lts.transitions.len(),
            self.declared_states
        )?;
        self.for_each(out, |source, spelling, target, text| {
            _ = text
                .put("(")
                .number(source)
                .put(",")
                .put(spelling)
                .put(",")
                .number(target)
                .put(")\n")
        })
    }

    /// A state shows its entry in `captions` if it has one, and else its number.
    pub fn write_dot(&self, captions: &[String], out: &mut dyn Write) -> io::Result<()> {
        let mut text = Text::default();
        text.put(
            "digraph {\n  node [fontname=\"Helvetica\"];\n  edge [fontname=\"Helvetica\"];\n  ",
        );
        text.number(self.numbering.original(self.initial)).put(" [penwidth=3];\n");
        for (state, caption) in captions.iter().enumerate() {
            dot::escape(
                caption.as_bytes(),
                text.put("  ").number(state).put(" [shape=box, label=\""),
            );
            text.put("\"];\n");
        }
        out.write_all(&text.0)?;
        self.for_each(out, |source, spelling, target, text| {
            dot::escape(
                unquoted(spelling),
                text.put("  ").number(source).put(" -> ").number(target).put(" [label=\""),
            );
            text.put("\"];\n");
        })?;
        out.write_all(b"}\n")
    }
}

impl Spelled {
    /// Passes `write` this system, with each label spelled as in `spellings`.
    pub fn draw<T>(&self, spellings: &[&[u8]], write: impl FnOnce(&Drawing<'_>) -> T) -> T {
        let Spelled { lts, initial, declared_states, numbering, .. } = self;
        write(&Drawing {
            lts,
            initial: *initial,
            declared_states: *declared_states,
            numbering,
            spelling: &|label| spellings[label as usize],
        })
    }
}
