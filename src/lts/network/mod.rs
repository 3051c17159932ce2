//! Networks: small systems that move alone or together, and whose product is never stored.
//!
//! However its operators were nested, a network is flat: a step is one [`Rule`], in which each party
//! takes a transition with its label while the other components stay put.
//!
//! Invariant: a component's label [`TAU`](super::TAU) is in exactly one rule, which has no other
//! party and is internal.

mod confluence;
mod contracted;
mod cycles;
mod generate;
mod numbered;
mod reduced;
mod replay;
mod stepper;
#[cfg(test)]
pub(crate) mod tests;
mod vector;

pub(crate) use contracted::{Contracted, LARGEST_CLOSURE};
pub(crate) use generate::{Generated, TooLarge, generator};
pub(crate) use numbered::Numbered;
pub(crate) use reduced::Reduced;
pub(crate) use replay::{Mismatch, Prospect};
pub(crate) use vector::{MAX_BITS, Vector, Wide, bits_for, resize, with_width};

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Action, Lts, Numbering, State};
use stepper::Stepper;
use vector::Field;

pub(crate) type RuleId = u32;

#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub name: String,
    /// Its actions are positions in `labels`.
    pub lts: Arc<Lts>,
    pub initial: State,
    /// As a terminal shows them.
    pub labels: Arc<[String]>,
    pub numbering: Arc<Numbering>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Party {
    pub component: u32,
    pub label: Action,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Rule {
    pub action: Action,
    /// Not empty, and in the order of the components.
    pub parties: Vec<Party>,
}

/// One step of a run, with who took it.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub action: Action,
    pub parties: Vec<Party>,
    pub target: Wide,
}

#[derive(Debug)]
pub(crate) struct Network {
    pub components: Vec<Component>,
    rules: Vec<Rule>,
    /// By component and label: the rules that it is in.
    uses: Vec<Vec<Vec<RuleId>>>,
    /// By component: where its state is in a vector.
    fields: Vec<Field>,
    stepper: Stepper,
}

impl Network {
    /// The components' states must fit in [`MAX_BITS`] together.
    pub fn new(components: Vec<Component>, rules: Vec<Rule>) -> Network {
        let mut uses: Vec<_> =
            components.iter().map(|component| vec![Vec::new(); component.labels.len()]).collect();
        for (rule, id) in rules.iter().zip(0..) {
            for party in &rule.parties {
                uses[party.component as usize][party.label as usize].push(id);
            }
        }
        let fields = Field::side_by_side(components.iter().map(|component| component.lts.states()));
        let stepper = Stepper::new(&components, &rules, &fields);
        Network { components, rules, uses, fields, stepper }
    }

    pub fn bits(&self) -> u32 {
        self.fields.last().map_or(0, |field| field.end())
    }

    pub fn initial<const N: usize>(&self) -> Vector<N> {
        self.vector(self.components.iter().map(|component| component.initial))
    }

    fn vector<const N: usize>(&self, states: impl Iterator<Item = State>) -> Vector<N> {
        self.fields
            .iter()
            .zip(states)
            .fold([0; N], |vector, (field, state)| field.flip(vector, state))
    }

    /// Passes on each step from `source`: its rule, its action and its target. Some may repeat.
    #[inline(always)]
    fn steps<const N: usize>(
        &self,
        source: Vector<N>,
        visit: impl FnMut(RuleId, Action, Vector<N>),
    ) {
        self.stepper.steps(&self.components, source, visit);
    }

    pub fn moves(&self, source: Wide) -> Vec<Move> {
        let mut moves = Vec::new();
        self.steps(source, |rule, action, target| {
            moves.push(Move { action, parties: self.rules[rule as usize].parties.clone(), target });
        });
        moves
    }

    fn rules_of(&self, party: Party) -> impl Iterator<Item = &Rule> + Clone {
        let ids = &self.uses[party.component as usize][party.label as usize];
        ids.iter().map(|&id| &self.rules[id as usize])
    }

    /// Each component's state, as its file numbers it.
    pub fn local_states(&self, vector: Wide) -> impl Iterator<Item = u32> {
        let numbers = self.components.iter().map(|component| &component.numbering);
        numbers.zip(&self.fields).map(move |(numbers, field)| numbers.original(field.get(vector)))
    }

    /// Such as `[0, 3, 1]`, or one number if there is one component.
    pub fn state_name(&self, vector: Wide) -> String {
        match Vec::from_iter(self.local_states(vector))[..] {
            [only] => only.to_string(),
            ref states => format!("{states:?}"),
        }
    }
}

impl Hash for Network {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.components
            .iter()
            .for_each(|component| (&component.lts, component.initial).hash(hasher));
        self.rules.hash(hasher);
    }
}
