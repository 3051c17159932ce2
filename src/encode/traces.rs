//! Trace and failures inclusion as one conjunctive `nu` block, with antichains (Laveaux, Groote
//! and Willemse).
//!
//! A variable is a state of one side, with the set of states that the other side can be in after
//! the same trace. Sets are numbered in a table that all threads share.
//!
//! Invariant: a successor is left out only if its state is in its set, or the same state with a
//! subset is a variable already. Whatever refutes it refutes that one, and with it the root. So
//! every path is a real run, but a graph serves one run of the solver only.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashmap::DashMap;
use foldhash::HashSet;
use foldhash::fast::RandomState;
use parking_lot::RwLock;

use super::relation::Observation;
use crate::budget::Budget;
use crate::graph::{BooleanGraph, Operator, Sign};
use crate::lts::{Action, DIVERGENCE, Model, State, Steps, TAU, Transition};
use crate::successors::Successors;

/// A longer antichain costs more to search than it saves. The solver still finds exact repeats.
const LONGEST_ANTICHAIN: usize = 24;

/// A state, and the number of a set.
pub(crate) type Shadowed = [u32; 2];

/// Why a variable is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The state can do this, and none in the set can.
    Step(Transition),
    /// The state is stable and refuses these, and no stable one in the set does.
    Refusal(Vec<Action>),
    Divergence,
}

struct StateSet {
    number: u32,
    /// Sorted, and closed under tau steps where those are invisible.
    states: Arc<[State]>,
    /// A bit for each state, modulo 64.
    summary: u64,
    /// Whether anything is allowed from here on.
    is_chaotic: bool,
}

impl StateSet {
    fn is_subset_of(&self, other: &StateSet) -> bool {
        let may_be = self.summary & !other.summary == 0 && self.states.len() < other.states.len();
        let mut rest = other.states.iter();
        self.number == other.number
            || may_be
                && self
                    .states
                    .iter()
                    .all(|state| rest.find(|&candidate| candidate >= state) == Some(state))
    }
}

pub(crate) struct Traces<'a, M> {
    model: &'a M,
    observation: Observation,
    pub budget: Budget,
    /// Left in right, and for an equivalence also right in left.
    pub starts: Vec<Shadowed>,
    sets: RwLock<Vec<Arc<StateSet>>>,
    by_states: DashMap<Arc<[State]>, Arc<StateSet>, RandomState>,
    moves: DashMap<(u32, Action), Arc<StateSet>, RandomState>,
    antichains: DashMap<State, Vec<Arc<StateSet>>, RandomState>,
}

impl<'a, M: Model<State = State>> Traces<'a, M> {
    pub const ROOT: Shadowed = [u32::MAX; 2];

    pub fn new(
        model: &'a M,
        observation: Observation,
        [left, right]: [State; 2],
        is_preorder: bool,
    ) -> Self {
        let (sets, by_states, moves, antichains) = Default::default();
        let mut traces = Traces {
            model,
            observation,
            budget: Budget::default(),
            starts: Vec::new(),
            sets,
            by_states,
            moves,
            antichains,
        };
        let sides =
            [(left, right), (right, left)].into_iter().take(if is_preorder { 1 } else { 2 });
        traces.starts =
            sides.map(|(own, other)| [own, traces.intern(vec![other]).number]).collect();
        traces
    }

    fn is_visible(&self, action: Action) -> bool {
        action > DIVERGENCE || self.observation == Observation::Trace
    }

    fn diverges(&self, state: State) -> bool {
        self.observation == Observation::FailuresDivergences
            && !self.model.outgoing(state).by(DIVERGENCE).is_empty()
    }

    fn intern(&self, mut states: Vec<State>) -> Arc<StateSet> {
        if !self.is_visible(TAU)
            && !states.iter().all(|&state| self.model.outgoing(state).are_stable())
        {
            let mut seen = HashSet::default();
            states.retain(|&state| seen.insert(state));
            let mut closed = 0;
            while let Some(&state) = states.get(closed) {
                states.extend(
                    self.model
                        .outgoing(state)
                        .taus()
                        .iter()
                        .map(|step| step.target)
                        .filter(|&next| seen.insert(next)),
                );
                closed += 1;
            }
        }
        states.sort_unstable();
        states.dedup();
        self.budget.spend(states.len());
        let states: Arc<[State]> = states.into();
        let new = || {
            let summary = states.iter().fold(0, |bits, state| bits | 1 << (state % 64));
            let (is_chaotic, mut sets) =
                (states.iter().any(|&state| self.diverges(state)), self.sets.write());
            let number =
                u32::try_from(sets.len()).expect("memory runs out before the numbers of sets do");
            Arc::clone(sets.push_mut(Arc::new(StateSet {
                number,
                states: Arc::clone(&states),
                summary,
                is_chaotic,
            })))
        };
        Arc::clone(&self.by_states.entry(Arc::clone(&states)).or_insert_with(new))
    }

    fn set(&self, number: u32) -> Arc<StateSet> {
        Arc::clone(&self.sets.read()[number as usize])
    }

    fn follow(&self, set: &Arc<StateSet>, action: Action) -> Arc<StateSet> {
        if !self.is_visible(action) {
            return Arc::clone(set);
        }
        if let Some(known) = self.moves.get(&(set.number, action)) {
            return Arc::clone(&known);
        }
        self.budget.spend(set.states.len());
        let mut targets = Vec::new();
        for &state in set.states.iter() {
            targets.extend(self.model.outgoing(state).by(action).iter().map(|step| step.target));
        }
        let next = self.intern(targets);
        self.moves.insert((set.number, action), Arc::clone(&next));
        next
    }

    /// False if the pair need not be explored.
    fn admit(&self, state: State, set: &Arc<StateSet>) -> bool {
        if set.is_chaotic || set.states.binary_search(&state).is_ok() {
            return false;
        }
        let mut antichain = self.antichains.entry(state).or_default();
        if antichain.iter().any(|known| known.is_subset_of(set)) {
            return false;
        }
        antichain.retain(|known| !set.is_subset_of(known));
        if antichain.len() < LONGEST_ANTICHAIN {
            antichain.push(Arc::clone(set));
        }
        true
    }

    /// What a stable state refuses, if no stable state of the set refuses as much.
    fn lone_refusal(&self, state: State, set: &StateSet) -> Option<Vec<Action>> {
        let is_stable = |state: &State| {
            self.model.outgoing(*state).first().is_none_or(|step| step.action > DIVERGENCE)
        };
        if !matches!(self.observation, Observation::Failures | Observation::FailuresDivergences)
            || !is_stable(&state)
        {
            return None;
        }
        self.budget.spend(set.states.len() / 8);
        let own = self.model.outgoing(state);
        let extra = |other: State| {
            self.model
                .outgoing(other)
                .iter()
                .map(|step| step.action)
                .find(|&action| own.by(action).is_empty())
        };
        let extras = || set.states.iter().copied().filter(is_stable).map(extra);
        let mut refused: Vec<Action> =
            extras().all(|extra| extra.is_some()).then(|| extras().flatten().collect())?;
        refused.sort_unstable();
        refused.dedup();
        Some(refused)
    }

    /// Passes on each step of a variable with the set after it, or says why the variable is false.
    fn expand(
        &self,
        [state, set]: Shadowed,
        mut visit: impl FnMut(Transition, &Arc<StateSet>),
    ) -> Result<(), Ending> {
        let set = self.set(set);
        if set.is_chaotic {
            return Ok(());
        }
        if self.diverges(state) {
            return Err(Ending::Divergence);
        }
        for steps in self.model.outgoing(state).chunk_by(|one, next| one.action == next.action) {
            let next = self.follow(&set, steps[0].action);
            if next.states.is_empty() {
                return Err(Ending::Step(steps[0]));
            }
            steps.iter().for_each(|&step| visit(step, &next));
        }
        self.lone_refusal(state, &set).map_or(Ok(()), |refused| Err(Ending::Refusal(refused)))
    }

    /// The step from a false variable to its witness or, without one, why it is false.
    pub fn step_to(
        &self,
        variable: Shadowed,
        witness: Option<Shadowed>,
    ) -> Result<Transition, Ending> {
        let mut found = None;
        self.expand(variable, |step, set| {
            found = found.or(Some(step).filter(|_| Some([step.target, set.number]) == witness))
        })?;
        Ok(found.expect("a witness is a successor"))
    }
}

impl<M: Model<State = State>> BooleanGraph for Traces<'_, M> {
    type Variable = Shadowed;

    fn successors(&self, variable: Shadowed, successors: &mut Successors<Shadowed>) -> Operator {
        if variable == Self::ROOT {
            successors.extend(self.starts.iter().copied());
        } else if !self.budget.is_spent() && !self.model.has_given_up() {
            self.budget.spend(4 * self.model.outgoing(variable[0]).len());
            let require = |step: Transition, set: &Arc<StateSet>| {
                successors.extend(self.admit(step.target, set).then_some([step.target, set.number]))
            };
            let (holds, is_unsure) =
                (self.expand(variable, require).is_ok(), self.model.has_given_up());
            if !holds || is_unsure {
                successors.clear();
                return Operator::of_constant(is_unsure);
            }
        }
        Operator::And
    }

    fn sign(&self, _: Shadowed) -> Sign {
        Sign::Nu
    }
}

impl<M: Model> Hash for Traces<'_, M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.model, self.observation, &self.starts).hash(hasher);
    }
}
