//! What the reachable part of a transition system is like.

use super::{Lts, State, reachable_part};
use crate::scc::for_each_component;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Census {
    pub reachable: u32,
    /// States with no transition.
    pub deadlocks: u32,
    /// States on a cycle of internal steps.
    pub livelocks: u32,
    /// Whether no state has one action, internal or not, to two states.
    pub is_deterministic: bool,
}

impl Census {
    pub fn of(lts: &Lts, initial: State) -> Census {
        let lts = reachable_part(lts, initial);
        let mut livelocks = 0;
        for_each_component(
            lts.states(),
            0..lts.states(),
            |state| lts.taus(state),
            |members| {
                livelocks += if lts.is_tau_cycle(members) { members.len() as u32 } else { 0 };
            },
        );
        let outgoing = || (0..lts.states()).map(|state| lts.outgoing(state));
        Census {
            reachable: lts.states(),
            deadlocks: outgoing().filter(|steps| steps.is_empty()).count() as u32,
            livelocks,
            is_deterministic: outgoing()
                .all(|steps| steps.is_sorted_by(|one, next| one.action < next.action)),
        }
    }
}
