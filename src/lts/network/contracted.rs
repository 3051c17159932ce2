//! Two networks as one system, with its tau cycles contracted on demand.
//!
//! Invariant: a state is the least vector of its component of tau steps, so every thread and every
//! process names it alike without asking another. What a thread remembers only saves it time.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use thread_local::ThreadLocal;

use super::Reduced;
use super::vector::Vector;
use crate::budget::Budget;
use crate::edges::Edges;
use crate::lts::{Bisimilarity, DIVERGENCE, Model, TAU, Transition};
use crate::scc::for_each_component;

/// The most states that one search for tau cycles may visit.
pub(crate) const LARGEST_CLOSURE: usize = 20_000;
/// A thread forgets all it knows when that is about this many vectors.
const MOST_REMEMBERED: usize = if cfg!(test) { 40 } else { 1 << 19 };
/// In the last word of a state of the second network.
const SECOND: u64 = 1 << 63;

type Steps<const N: usize> = Arc<[Transition<Vector<N>>]>;

pub(crate) struct Contracted<'a, const N: usize> {
    sides: [&'a Reduced<'a>; 2],
    /// By side and rule: whether it may be on a tau cycle. Empty if none may, or none is contracted.
    is_cyclic: [Vec<bool>; 2],
    keeps_divergence: bool,
    largest_closure: usize,
    budget: Budget,
    has_overflowed: AtomicBool,
    memories: ThreadLocal<RefCell<Memory<N>>>,
}

#[derive(Default)]
struct Memory<const N: usize> {
    /// Sorted. A component is here with all its members, or with none.
    components: HashMap<Vector<N>, Arc<[Vector<N>]>>,
    outgoing: HashMap<Vector<N>, Steps<N>>,
    transitions: usize,
}

impl<'a, const N: usize> Contracted<'a, N> {
    /// `N` must have a bit to spare.
    pub fn new(
        sides: [&'a Reduced<'a>; 2],
        bisimilarity: Bisimilarity,
        largest_closure: usize,
        budget: Budget,
    ) -> Self {
        let cyclic_rules = |side: &Reduced<'_>| {
            let is_contracted =
                |rule: &super::Rule| rule.action == TAU && bisimilarity != Bisimilarity::Strong;
            let rules = side
                .network()
                .cyclic_rules(side.network().rules.iter().map(is_contracted).collect());
            if rules.contains(&true) { rules } else { Vec::new() }
        };
        Contracted {
            sides,
            is_cyclic: sides.map(cyclic_rules),
            keeps_divergence: bisimilarity == Bisimilarity::DpBranching,
            largest_closure,
            budget,
            has_overflowed: AtomicBool::new(false),
            memories: ThreadLocal::new(),
        }
    }

    /// Whether a search for tau cycles grew too large.
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.load(Relaxed)
    }

    /// Before contraction.
    pub fn initials(&self) -> [Vector<N>; 2] {
        let [first, mut second] = self.sides.map(Reduced::initial::<N>);
        second[N - 1] |= SECOND;
        [first, second]
    }

    /// A state's side, and its vector in that network.
    #[inline(always)]
    pub fn split(mut state: Vector<N>) -> (usize, Vector<N>) {
        let side = usize::from(state[N - 1] >= SECOND);
        state[N - 1] &= !SECOND;
        (side, state)
    }

    /// The steps before contraction, each with whether it may be on a tau cycle.
    pub(super) fn plain_steps(
        &self,
        state: Vector<N>,
        visit: &mut dyn FnMut(Transition<Vector<N>>, bool),
    ) {
        let ((side, vector), mut count) = (Self::split(state), 1);
        self.sides[side].steps(vector, |rule, action, mut target| {
            target[N - 1] |= state[N - 1] & SECOND;
            count += 1;
            visit(
                Transition { action, target },
                self.is_cyclic[side].get(rule as usize) == Some(&true),
            );
        });
        self.budget.spend(count);
    }

    pub fn representative(&self, state: Vector<N>) -> Vector<N> {
        self.component(state, &mut self.memories.get_or_default().borrow_mut())
            .map_or(state, |members| members[0])
    }

    /// `None` if the state is known to be on no tau cycle, or if the search is given up.
    fn component(&self, state: Vector<N>, memory: &mut Memory<N>) -> Option<Arc<[Vector<N>]>> {
        if self.is_cyclic[Self::split(state).0].is_empty() {
            return None;
        }
        if let Some(members) = memory.components.get(&state) {
            return Some(Arc::clone(members));
        }
        let (mut states, mut numbers) = (vec![state], HashMap::from_iter([(state, 0)]));
        let (mut edges, mut targets) = (Edges::new(), Vec::new());
        while let Some(&source) = states.get(edges.vertices() as usize) {
            if states.len() > self.largest_closure {
                self.has_overflowed.store(true, Relaxed);
            }
            if self.has_given_up() {
                return None;
            }
            self.plain_steps(source, &mut |Transition { target, .. }, is_cyclic| {
                if is_cyclic && !memory.components.contains_key(&target) {
                    targets.push(*numbers.entry(target).or_insert_with(|| {
                        states.push(target);
                        states.len() as u32 - 1
                    }));
                }
            });
            edges.push(targets.drain(..));
        }
        for_each_component(
            states.len() as u32,
            0..1,
            |number| edges.of(number),
            |numbers| {
                let mut members: Vec<Vector<N>> =
                    numbers.iter().map(|&number| states[number as usize]).collect();
                members.sort_unstable();
                let members: Arc<[Vector<N>]> = members.into();
                memory
                    .components
                    .extend(members.iter().map(|&member| (member, Arc::clone(&members))));
            },
        );
        Some(Arc::clone(&memory.components[&state]))
    }
}

impl<const N: usize> Model for Contracted<'_, N> {
    type State = Vector<N>;
    type Steps<'a>
        = Steps<N>
    where
        Self: 'a;

    fn outgoing(&self, state: Vector<N>) -> Steps<N> {
        let memory = &mut *self.memories.get_or_default().borrow_mut();
        if let Some(known) = memory.outgoing.get(&state) {
            return Arc::clone(known);
        }
        if memory.components.len() + memory.outgoing.len() + memory.transitions > MOST_REMEMBERED {
            memory.components.clear();
            memory.outgoing.clear();
            memory.transitions = 0;
        }
        let (members, mut steps) = (self.component(state, memory), Vec::new());
        for &member in
            members.as_deref().unwrap_or(&[state]).iter().take_while(|_| !self.has_given_up())
        {
            self.plain_steps(member, &mut |step, _| steps.push(step));
        }
        if members.is_some() {
            steps.retain_mut(|step| {
                step.target =
                    self.component(step.target, memory).map_or(step.target, |members| members[0]);
                let is_inside = *step == Transition { action: TAU, target: state };
                step.action = if is_inside { DIVERGENCE } else { step.action };
                self.keeps_divergence || !is_inside
            });
        }
        steps.sort_unstable();
        steps.dedup();
        memory.transitions += steps.len();
        Arc::clone(memory.outgoing.entry(state).or_insert(steps.into()))
    }

    #[inline]
    fn has_given_up(&self) -> bool {
        self.budget.is_spent() || self.has_overflowed()
    }
}

impl<const N: usize> Hash for Contracted<'_, N> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.sides, &self.is_cyclic, self.keeps_divergence).hash(hasher);
    }
}
