//! Quotients modulo bisimilarity.
//!
//! Invariant: classes are numbered by their least state, which no thread schedule can change. In a
//! contracted system that state has no inert step, so it has all transitions of its class, and tau
//! steps still go down.

use super::refine::refine;
use super::{Lts, State, Transition};
use crate::memory::PagedVec;

const UNSEEN: u32 = 0;

/// The three equivalences that systems are minimised by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Bisimilarity {
    /// The internal action is a letter like any other
    Strong,
    /// Internal steps that change nothing are left out
    Branching,
    /// As branching, but endless internal activity is kept
    DpBranching,
}

/// A smaller system, and the state of it that each state of the larger one has become.
pub(crate) struct Reduction {
    pub lts: Lts,
    pub classes: PagedVec<State>,
}

impl Bisimilarity {
    /// The system as [`minimize`] and the equations need it; `None` if that is as it is.
    pub fn prepare(self, lts: &Lts) -> Option<Reduction> {
        (self != Bisimilarity::Strong && lts.has_tau())
            .then(|| super::contract(lts, self == Bisimilarity::DpBranching))
    }
}

/// The quotient of a system that has been prepared.
pub(crate) fn minimize(lts: &Lts, bisimilarity: Bisimilarity) -> Reduction {
    let mut classes = refine(lts, bisimilarity != Bisimilarity::Strong);
    let (mut numbers, mut representatives) = (PagedVec::<u32>::new(), PagedVec::new());
    for (class, state) in classes.iter_mut().zip(0..) {
        numbers.grow_to(*class as usize + 1);
        if numbers[*class as usize] == UNSEEN {
            representatives.push(state);
            numbers[*class as usize] = representatives.len() as u32;
        }
        *class = numbers[*class as usize] - 1;
    }
    Reduction { lts: image(lts, &representatives, |state| classes[state as usize]), classes }
}

fn image(lts: &Lts, sources: &[State], rename: impl Fn(State) -> State + Sync) -> Lts {
    Lts::build(sources.len() as u32, |state, transitions| {
        let outgoing = lts.outgoing(sources[state as usize]).iter();
        transitions
            .extend(outgoing.map(|step| Transition { target: rename(step.target), ..*step }));
    })
}

/// What `initial` reaches, numbered breadth-first from 0.
pub(crate) fn reachable_part(lts: &Lts, initial: State) -> Lts {
    let (mut numbers, mut order) =
        (PagedVec::<u32>::zeroed(lts.states() as usize), PagedVec::new());
    order.push(initial);
    numbers[initial as usize] = 1;
    let mut next = 0;
    while let Some(&state) = order.get(next) {
        next += 1;
        for step in lts.outgoing(state) {
            if numbers[step.target as usize] == UNSEEN {
                order.push(step.target);
                numbers[step.target as usize] = order.len() as u32;
            }
        }
    }
    image(lts, &order, |state| numbers[state as usize] - 1)
}
