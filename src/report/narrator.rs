//! A network's run in words: who moves, and what each component waits for.

use std::fmt;

use serde::Serialize;

use crate::lts::Alphabet;
use crate::lts::network::{Move, Network, Party, Prospect};

/// The labels, or the components, that one line lists.
const MOST_LISTED: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Narrator<'a> {
    pub network: &'a Network,
    pub alphabet: &'a Alphabet,
}

/// The network after some steps of a run.
#[derive(Serialize)]
pub(crate) struct Scene {
    step: usize,
    /// `None` at the start.
    label: Option<String>,
    moved: Vec<String>,
    deadlock: bool,
    components: Vec<Standing>,
}

#[derive(Serialize)]
struct Standing {
    name: String,
    state: u32,
    moved: bool,
    can: Vec<String>,
    blocked: Vec<Blocked>,
}

#[derive(Serialize)]
struct Blocked {
    label: String,
    /// Empty if no step of the network has this label.
    waits_for: Vec<String>,
}

pub(crate) fn short_list(items: &[String], separator: &str) -> String {
    match items.split_at_checked(MOST_LISTED) {
        Some((first, rest @ [_, _, ..])) => {
            format!("{}{separator}{} more", first.join(separator), rest.len())
        }
        _ => items.join(separator),
    }
}

impl Narrator<'_> {
    fn name(&self, component: u32) -> String {
        self.network.components[component as usize].name.clone()
    }

    fn own_label(&self, party: Party) -> &str {
        &self.network.components[party.component as usize].labels[party.label as usize]
    }

    pub fn movers(&self, step: &Move) -> Vec<String> {
        step.parties.iter().map(|party| self.name(party.component)).collect()
    }

    /// The movers, with their own labels where the network shows another.
    pub fn credit(&self, step: &Move) -> String {
        let label = self.alphabet.shown(step.action);
        let groups = step
            .parties
            .chunk_by(|&one, &next| self.own_label(one) == self.own_label(next))
            .map(|parties| {
                let names = short_list(
                    &Vec::from_iter(parties.iter().map(|party| self.name(party.component))),
                    ", ",
                );
                match self.own_label(parties[0]) {
                    own if own == label => names,
                    own => format!("{names}: {own}"),
                }
            });
        short_list(&Vec::from_iter(groups), "; ")
    }

    pub fn scene(&self, run: &[Move], step: usize) -> Scene {
        let last = run[..step].last();
        let state = last.map_or(self.network.initial(), |last| last.target);
        let standing = |(local, component): (u32, u32)| {
            let moved = last
                .is_some_and(|last| last.parties.iter().any(|party| party.component == component));
            let mut standing = Standing {
                name: self.name(component),
                state: local,
                moved,
                can: Vec::new(),
                blocked: Vec::new(),
            };
            for Prospect { label, awaited } in self.network.prospects(state, component) {
                let label = self.own_label(Party { component, label }).to_owned();
                match awaited {
                    Some(awaited) if awaited.is_empty() => standing.can.push(label),
                    awaited => standing.blocked.push(Blocked {
                        label,
                        waits_for: awaited
                            .into_iter()
                            .flatten()
                            .map(|other| self.name(other))
                            .collect(),
                    }),
                }
            }
            standing
        };
        let components: Vec<Standing> =
            self.network.local_states(state).zip(0..).map(standing).collect();
        Scene {
            step,
            label: last.map(|last| self.alphabet.shown(last.action)),
            moved: last.map(|last| self.movers(last)).unwrap_or_default(),
            deadlock: components.iter().all(|standing| standing.can.is_empty()),
            components,
        }
    }
}

impl Standing {
    /// One that can move is not blocked, whatever else it would be ready for.
    fn outlook(&self) -> String {
        let reason = |Blocked { label, waits_for }: &Blocked| match &waits_for[..] {
            [] => format!("{label}, which nothing matches"),
            others => format!("{label} by {}", short_list(others, ", ")),
        };
        match (&self.can[..], &self.blocked[..]) {
            ([], []) => "has ended".to_owned(),
            ([], blocked) => format!(
                "blocked on {}",
                short_list(&Vec::from_iter(blocked.iter().map(reason)), "; ")
            ),
            (labels, _) => format!("can do {}", short_list(labels, "; ")),
        }
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.label {
            Some(label) => writeln!(
                formatter,
                "step {}: {label}, by {}",
                self.step,
                short_list(&self.moved, ", ")
            )?,
            None => writeln!(formatter, "at the start")?,
        }
        let width =
            self.components.iter().map(|standing| standing.name.chars().count()).max().unwrap_or(0);
        let digits = self
            .components
            .iter()
            .map(|standing| standing.state.to_string().len())
            .max()
            .unwrap_or(0);
        for standing @ Standing { name, state, moved, .. } in &self.components {
            writeln!(
                formatter,
                "{} {name:<width$}  state {state:<digits$}  {}",
                if *moved { '>' } else { ' ' },
                standing.outlook()
            )?;
        }
        if self.deadlock { writeln!(formatter, "this is a deadlock") } else { Ok(()) }
    }
}
