//! Counts the kinds of equation in a system.

use foldhash::HashSet;

use super::System;
use crate::graph::{Operator, Sign};

#[derive(Debug, Default)]
pub(crate) struct Census {
    pub edges: u64,
    pub priorities: usize,
    pub mu: u32,
    pub conjunctions: u32,
    pub disjunctions: u32,
    /// Equations with one successor, for which the operator does not matter.
    pub copies: u32,
    pub constants: u32,
    pub longest: usize,
}

impl Census {
    pub fn of(system: &System) -> Census {
        let mut census = Census::default();
        for variable in 0..system.variables() {
            let length = system.successors(variable).len();
            *match (length, system.operator(variable)) {
                (0, _) => &mut census.constants,
                (1, _) => &mut census.copies,
                (_, Operator::And) => &mut census.conjunctions,
                (_, Operator::Or) => &mut census.disjunctions,
            } += 1;
            census.edges += length as u64;
            census.longest = census.longest.max(length);
            census.mu += u32::from(system.sign(variable) == Sign::Mu);
        }
        let changes = (0..system.variables()).filter(|&variable| {
            variable == 0 || system.priority(variable - 1) != system.priority(variable)
        });
        census.priorities =
            changes.map(|variable| system.priority(variable)).collect::<HashSet<_>>().len();
        census
    }
}
