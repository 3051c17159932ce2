//! What the reachable part of a transition system is like.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Lts, State, Steps, reachable_part};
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
        Census::of_reachable(&reachable_part(lts, initial))
    }

    /// Of a system with no unreachable state.
    pub fn of_reachable(lts: &Lts) -> Census {
        let outgoing = || (0..lts.states()).into_par_iter().map(|state| lts.outgoing(state));
        let (mut livelocks, is_stable) = (0, outgoing().all(|steps| steps.are_stable()));
        for_each_component(
            lts.states(),
            0..if is_stable { 0 } else { lts.states() },
            |state| lts.taus(state),
            |members| {
                livelocks += if lts.is_tau_cycle(members) { members.len() as u32 } else { 0 };
            },
        );
        Census {
            reachable: lts.states(),
            deadlocks: outgoing().filter(|steps| steps.is_empty()).count() as u32,
            livelocks,
            is_deterministic: outgoing()
                .all(|steps| steps.is_sorted_by(|one, next| one.action < next.action)),
        }
    }
}

impl Lts {
    /// How many of the actions below `actions` some transition has.
    pub fn actions_in_use(&self, actions: usize) -> usize {
        let is_used: Vec<AtomicBool> = (0..actions).map(|_| AtomicBool::new(false)).collect();
        let unmarked = self
            .transitions
            .par_iter()
            .map(|step| &is_used[step.action as usize])
            .filter(|flag| !flag.load(Relaxed));
        unmarked.filter(|flag| !flag.swap(true, Relaxed)).count()
    }
}
