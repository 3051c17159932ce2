//! How a model's state and an equation are packed into one variable.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use smallvec::SmallVec;

use crate::graph::Variable;
use crate::lts::network::{Reduced, Vector, bits_for};
use crate::lts::{Lts, State, Transition};

/// A model, with room in each variable for some number of *layers*, one for each equation.
pub(crate) trait Space: Sync + Hash {
    type State: Variable + Ord;
    type Variable: Variable;

    /// Calls `then` with the transitions of `state`, in any order.
    fn with_steps<R>(
        &self,
        state: Self::State,
        then: impl FnOnce(&[Transition<Self::State>]) -> R,
    ) -> R;

    fn variable(&self, state: Self::State, layer: usize) -> Self::Variable;

    fn parts(&self, variable: Self::Variable) -> (Self::State, usize);

    /// As [`BooleanGraph::dense_count`](crate::BooleanGraph::dense_count).
    fn dense_count(&self) -> Option<u32> {
        None
    }

    #[inline(always)]
    fn prefetch(&self, _variables: &[Self::Variable]) {}
}

/// A variable is a layer above the bits of a state, in 32 bits where they fit.
pub(crate) struct Stored<'a, V> {
    lts: &'a Lts,
    layers: usize,
    state_bits: u32,
    width: PhantomData<V>,
}

impl<'a, V: TryFrom<u64>> Stored<'a, V> {
    /// `None` if `V` is too narrow.
    pub fn new(lts: &'a Lts, layers: usize) -> Option<Self> {
        let space = Stored { lts, layers, state_bits: bits_for(lts.states()), width: PhantomData };
        V::try_from(space.count()).ok().map(|_| space)
    }

    fn count(&self) -> u64 {
        (((self.layers - 1) as u64) << self.state_bits) + u64::from(self.lts.states())
    }
}

impl<V: Variable + Into<u64> + TryFrom<u64>> Space for Stored<'_, V> {
    type State = State;
    type Variable = V;

    #[inline(always)]
    fn with_steps<R>(&self, state: State, then: impl FnOnce(&[Transition]) -> R) -> R {
        then(self.lts.outgoing(state))
    }

    #[inline(always)]
    fn variable(&self, state: State, layer: usize) -> V {
        V::try_from((layer as u64) << self.state_bits | u64::from(state))
            .ok()
            .expect("all variables fit")
    }

    #[inline(always)]
    fn parts(&self, variable: V) -> (State, usize) {
        (
            (variable.into() & ((1 << self.state_bits) - 1)) as State,
            (variable.into() >> self.state_bits) as usize,
        )
    }

    /// Arrays pay only if a fair share of them may be used.
    fn dense_count(&self) -> Option<u32> {
        u32::try_from(self.count()).ok().filter(|_| self.layers <= 30)
    }

    #[inline(always)]
    fn prefetch(&self, variables: &[V]) {
        self.lts.prefetch(variables.iter().map(|&variable| self.parts(variable).0));
    }
}

impl<V> Hash for Stored<'_, V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.lts.hash(hasher);
    }
}

/// A variable is a network's state, with the layer in the highest bits.
#[derive(Hash)]
pub(crate) struct Computed<'a, const N: usize> {
    model: &'a Reduced<'a>,
    layer_bits: u32,
}

impl<'a, const N: usize> Computed<'a, N> {
    pub fn new(model: &'a Reduced<'a>, layers: usize) -> Self {
        let layer_bits = bits_for(layers as u32);
        assert!(model.bits() + layer_bits <= 64 * N as u32, "the width has room for the layers");
        Computed { model, layer_bits }
    }
}

impl<const N: usize> Space for Computed<'_, N> {
    type State = Vector<N>;
    type Variable = Vector<N>;

    #[inline(always)]
    fn with_steps<R>(
        &self,
        state: Vector<N>,
        then: impl FnOnce(&[Transition<Vector<N>>]) -> R,
    ) -> R {
        let mut steps = SmallVec::<[Transition<Vector<N>>; 64]>::new();
        self.model.steps(
            state,
            #[inline(always)]
            |_, action, target| steps.push(Transition { action, target }),
        );
        then(&steps)
    }

    #[inline(always)]
    fn variable(&self, mut state: Vector<N>, layer: usize) -> Vector<N> {
        state[N - 1] |= (layer as u64).rotate_right(self.layer_bits);
        state
    }

    #[inline(always)]
    fn parts(&self, mut variable: Vector<N>) -> (Vector<N>, usize) {
        let layer = variable[N - 1].rotate_left(self.layer_bits) & ((1 << self.layer_bits) - 1);
        variable[N - 1] &= u64::MAX >> self.layer_bits;
        (variable, layer as usize)
    }
}
