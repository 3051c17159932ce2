//! Which rules may lie on a cycle, judged from the components alone.
//!
//! Invariant: on a cycle of the product, each component that moves goes round a cycle of its own.
//! So a rule is dropped only if some party's label is on no local cycle of the rules that are left.

use super::{Network, RuleId};
use crate::edges::Edges;
use crate::scc::for_each_component;

impl Network {
    /// Of the `candidates`, by rule, those that a cycle made of candidates may have.
    pub(super) fn cyclic_rules(&self, mut candidates: Vec<bool>) -> Vec<bool> {
        let mut pending: Vec<usize> = (0..self.components.len()).rev().collect();
        while let Some(number) = pending.pop() {
            for rule in self.acyclic_in(number, &candidates) {
                candidates[rule as usize] = false;
                for party in &self.rules[rule as usize].parties {
                    let other = party.component as usize;
                    pending.extend((other != number && !pending.contains(&other)).then_some(other));
                }
            }
        }
        candidates
    }

    fn acyclic_in(&self, number: usize, candidates: &[bool]) -> Vec<RuleId> {
        let (lts, uses) = (&self.components[number].lts, &self.uses[number]);
        let is_candidate = |rule: &RuleId| candidates[*rule as usize];
        let is_open: Vec<bool> = uses.iter().map(|rules| rules.iter().any(is_candidate)).collect();
        let open_steps =
            |state| lts.outgoing(state).iter().filter(|step| is_open[step.action as usize]);
        let mut edges = Edges::new();
        (0..lts.states()).for_each(|state| edges.push(open_steps(state).map(|step| step.target)));
        let (mut roots, mut is_cyclic) =
            (vec![u32::MAX; lts.states() as usize], vec![false; uses.len()]);
        for_each_component(
            lts.states(),
            0..lts.states(),
            |state| edges.of(state),
            |members| {
                members.iter().for_each(|&member| roots[member as usize] = members[0]);
                for step in members.iter().flat_map(|&member| open_steps(member)) {
                    is_cyclic[step.action as usize] |= roots[step.target as usize] == members[0];
                }
            },
        );
        let acyclic = uses.iter().zip(is_cyclic).filter(|(_, is_cyclic)| !is_cyclic);
        acyclic.flat_map(|(rules, _)| rules.iter().copied().filter(is_candidate)).collect()
    }
}
