//! Two contracted networks whose states get numbers as they are met.
//!
//! The numbers depend on the order of the questions, so they mean nothing in another process.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashmap::DashMap;
use foldhash::fast::RandomState;
use parking_lot::RwLock;

use super::{Contracted, Wide};
use crate::lts::{Model, State, Transition};

pub(crate) struct Numbered<'a> {
    pub contracted: Contracted<'a, 8>,
    vectors: RwLock<Vec<Wide>>,
    numbers: DashMap<Wide, State, RandomState>,
    outgoing: DashMap<State, Arc<[Transition]>, RandomState>,
}

impl<'a> Numbered<'a> {
    pub fn new(contracted: Contracted<'a, 8>) -> Self {
        let (vectors, numbers, outgoing) = Default::default();
        Numbered { contracted, vectors, numbers, outgoing }
    }

    fn number(&self, vector: Wide) -> State {
        *self.numbers.entry(vector).or_insert_with(|| {
            let mut vectors = self.vectors.write();
            vectors.push(vector);
            State::try_from(vectors.len() - 1).expect("memory runs out before the numbers do")
        })
    }

    fn tagged_vector(&self, state: State) -> Wide {
        self.vectors.read()[state as usize]
    }

    /// The state in its own network.
    pub fn vector(&self, state: State) -> Wide {
        Contracted::split(self.tagged_vector(state)).1
    }

    /// Before contraction.
    pub fn initials(&self) -> [State; 2] {
        self.contracted.initials().map(|initial| self.number(initial))
    }

    /// What contraction makes of `state`.
    pub fn class(&self, state: State) -> State {
        self.number(self.contracted.representative(self.tagged_vector(state)))
    }

    /// Passes on the transitions before contraction.
    pub fn plain_steps(&self, state: State, visit: &mut dyn FnMut(Transition)) {
        self.contracted
            .plain_steps(self.tagged_vector(state), &mut |step, _| visit(self.numbered(&step)));
    }

    fn numbered(&self, step: &Transition<Wide>) -> Transition {
        Transition { action: step.action, target: self.number(step.target) }
    }
}

impl Model for Numbered<'_> {
    type State = State;
    type Steps<'a>
        = Arc<[Transition]>
    where
        Self: 'a;

    fn outgoing(&self, state: State) -> Arc<[Transition]> {
        if let Some(known) = self.outgoing.get(&state) {
            return Arc::clone(&known);
        }
        let mut steps: Vec<Transition> = self
            .contracted
            .outgoing(self.tagged_vector(state))
            .iter()
            .map(|step| self.numbered(step))
            .collect();
        steps.sort_unstable();
        Arc::clone(&self.outgoing.entry(state).or_insert(steps.into()))
    }

    fn has_given_up(&self) -> bool {
        self.contracted.has_given_up()
    }
}

impl Hash for Numbered<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.contracted.hash(hasher);
    }
}
