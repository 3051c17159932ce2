//! What the equations need of a transition system, whether it is stored or computed on demand.

use std::hash::Hash;
use std::ops::Deref;

use super::{Action, Lts, State, TAU, Transition, count_while};
use crate::graph::Variable;

pub(crate) trait Model: Sync + Hash {
    type State: Variable + Ord;
    type Steps<'a>: Deref<Target = [Transition<Self::State>]>
    where
        Self: 'a;

    /// Sorted.
    fn outgoing(&self, state: Self::State) -> Self::Steps<'_>;

    /// The whole system, if it is stored.
    fn stored(&self) -> Option<&Lts> {
        None
    }

    /// Whether a limit was reached. From then on, [`Model::outgoing`] may leave transitions out.
    #[inline(always)]
    fn has_given_up(&self) -> bool {
        false
    }

    /// Starts loading the transitions of a burst of states.
    #[inline(always)]
    fn prefetch(&self, _states: impl Iterator<Item = Self::State> + Clone) {}
}

impl Model for Lts {
    type State = State;
    type Steps<'a> = &'a [Transition];

    #[inline(always)]
    fn outgoing(&self, state: State) -> &[Transition] {
        Lts::outgoing(self, state)
    }

    fn stored(&self) -> Option<&Lts> {
        Some(self)
    }

    #[inline(always)]
    fn prefetch(&self, states: impl Iterator<Item = State> + Clone) {
        Lts::prefetch(self, states);
    }
}

/// The sorted transitions of one state.
pub(crate) trait Steps {
    fn by(&self, action: Action) -> &Self;
    fn taus(&self) -> &Self;
    fn are_stable(&self) -> bool;
}

impl<S> Steps for [Transition<S>] {
    #[inline(always)]
    fn by(&self, action: Action) -> &Self {
        let rest = &self[count_while(self, |step| step.action < action)..];
        &rest[..count_while(rest, |step| step.action == action)]
    }

    #[inline(always)]
    fn taus(&self) -> &Self {
        &self[..count_while(self, |step| step.action == TAU)]
    }

    #[inline(always)]
    fn are_stable(&self) -> bool {
        self.first().is_none_or(|step| step.action != TAU)
    }
}
