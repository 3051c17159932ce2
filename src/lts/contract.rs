//! Contracts tau cycles, and the tau steps that leave no choice.
//!
//! Invariant of the result: every tau step goes to a lower state. States that are merged are
//! branching bisimilar, with divergence if that is kept.

use super::{DIVERGENCE, Lts, Reduction, State, TAU, Transition};
use crate::memory::PagedVec;
use crate::scc::{Edge, for_each_component};

impl Edge for Transition {
    #[inline(always)]
    fn target(&self) -> u32 {
        self.target
    }
}

impl Lts {
    /// Whether a component of the tau steps has a cycle.
    #[inline(always)]
    pub(super) fn is_tau_cycle(&self, members: &[State]) -> bool {
        members.len() > 1 || self.taus(members[0]).iter().any(|step| step.target == members[0])
    }
}

/// With `keeps_divergence`, a contracted cycle leaves a [`DIVERGENCE`] loop.
pub(crate) fn contract(lts: &Lts, keeps_divergence: bool) -> Reduction {
    let mut classes = PagedVec::<State>::zeroed(lts.states() as usize);
    // The states whose transitions each class has.
    let (mut bounds, mut sources) = (PagedVec::<u32>::zeroed(1), PagedVec::new());
    // Generators number a state before its successors, so from the last one the search stays shallow.
    for_each_component(
        lts.states(),
        (0..lts.states()).rev(),
        |state| lts.taus(state),
        |members| {
            let new_class = bounds.len() as State - 1;
            members.iter().for_each(|&member| classes[member as usize] = new_class);
            let mut only_exit = None;
            let leads_to_only_exit = |step: &Transition| {
                step.action == TAU
                    && match classes[step.target as usize] {
                        class if class == new_class => !keeps_divergence,
                        class => *only_exit.get_or_insert(class) == class,
                    }
            };
            match members
                .iter()
                .flat_map(|&member| lts.outgoing(member).iter().rev())
                .all(leads_to_only_exit)
                .then_some(only_exit)
            {
                Some(Some(exit)) => {
                    members.iter().for_each(|&member| classes[member as usize] = exit)
                }
                _ => {
                    members.iter().for_each(|&member| sources.push(member));
                    bounds.push(sources.len() as u32);
                }
            }
        },
    );
    let contracted = Lts::build(bounds.len() as u32 - 1, |class, transitions| {
        for &source in
            &sources[bounds[class as usize] as usize..bounds[class as usize + 1] as usize]
        {
            for &Transition { action, target } in lts.outgoing(source) {
                let step = Transition { action, target: classes[target as usize] };
                if step != (Transition { action: TAU, target: class }) {
                    transitions.push(step);
                } else if keeps_divergence {
                    transitions.push(Transition { action: DIVERGENCE, ..step });
                }
            }
        }
    });
    Reduction { lts: contracted, classes }
}
