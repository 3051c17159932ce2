//! The variables nearest to the root, as a graph in which all others are lost.
//!
//! Invariant: equations are monotone, so if the root has the winner's value here, it has it in the
//! whole graph too, by the same proof.

use foldhash::HashSet;

use crate::graph::{BooleanGraph, Operator, Sign, Variable};
use crate::successors::Successors;

pub(super) struct Nearby<'a, V> {
    graph: &'a dyn BooleanGraph<Variable = V>,
    members: HashSet<V>,
    winner: bool,
}

impl<'a, V: Variable> Nearby<'a, V> {
    /// About `count` variables; `None` if that is all that `root` reaches.
    pub fn new(
        graph: &'a dyn BooleanGraph<Variable = V>,
        root: V,
        count: usize,
        winner: bool,
    ) -> Option<Self> {
        let (mut queue, mut members) = (vec![root], HashSet::from_iter([root]));
        let (mut successors, mut done) = (Successors::new(), 0);
        while queue.len() < count {
            successors.clear();
            graph.successors(*queue.get(done)?, &mut successors);
            queue.extend(successors.iter().filter(|&&successor| members.insert(successor)));
            done += 1;
        }
        Some(Nearby { graph, members, winner })
    }
}

impl<V: Variable> BooleanGraph for Nearby<'_, V> {
    type Variable = V;

    fn successors(&self, variable: V, successors: &mut Successors<V>) -> Operator {
        match self.members.contains(&variable) {
            true => self.graph.successors(variable, successors),
            false => Operator::of_constant(!self.winner),
        }
    }

    fn sign(&self, variable: V) -> Sign {
        self.graph.sign(variable)
    }

    fn priority(&self, variable: V) -> Option<u32> {
        self.graph.priority(variable)
    }

    fn stratum(&self, variable: V) -> u8 {
        self.graph.stratum(variable)
    }
}
