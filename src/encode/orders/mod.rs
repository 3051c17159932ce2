//! Linearizability as reachability: one disjunctive `mu` block over configurations (Wing and Gong;
//! Lowe, 2017).
//!
//! A configuration is the next return to explain, the pending calls that have already taken effect,
//! and the object's state. A call takes effect only when some return cannot wait.
//!
//! Invariant: a successor is left out only where another can do all that it can.
//! - A legal call that changes nothing takes effect at once.
//! - A call that never returns takes effect only if that makes a difference to the next one.
//! - Of equal calls, the one that returns first takes effect first.
//! - A configuration is dropped if an otherwise equal one has done all of its read-only calls, and
//!   has used up no other calls that never return.
//!
//! The last rule looks at earlier variables, so a graph serves one run of the solver only.

mod model;
mod tables;
mod timeline;

pub use model::{Call, Model};
pub(crate) use timeline::Timeline;

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable, cast};
use foldhash::HashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::budget::Budget;
use crate::graph::{BooleanGraph, Operator, Sign};
use crate::successors::Successors;
use tables::{Bits, Interned, Slots};
use timeline::Entry;

/// As the solver sees a [`Configuration`].
pub(crate) type Packed = [u64; 4];

const NONE: u32 = u32::MAX;
/// A depth-first search mostly needs only the first choice, so the others wait in a later stage,
/// and the calls that never return in a last one. Any other stage is the number of choices tried.
const FIRST_CHOICE: u32 = 0;
const CRASHED: u32 = u32::MAX;
/// A longer antichain costs more to search than it saves.
const LONGEST_ANTICHAIN: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
struct Configuration {
    /// The first 64 slots of the calls that have taken effect, and the number of the rest.
    done: u64,
    more_done: u32,
    front: u32,
    state: u32,
    /// The number of the set of crashed calls that have taken effect.
    crashed: u32,
    /// Just after a crashed call, the state before it.
    before: u32,
    stage: u32,
}

struct Tables<S> {
    states: Interned<S>,
    sets: Interned<Bits>,
    /// The best `done` and `crashed` with which a configuration has been expanded, less its read-only calls.
    antichains: HashMap<Configuration, SmallVec<[(u64, u32); 1]>>,
    has_turned_back: bool,
    furthest: u32,
    /// The states at the goal, if they are collected.
    arrivals: Option<Vec<u32>>,
}

pub(crate) struct Orders<'a, M: Model> {
    model: &'a M,
    calls: &'a [Call<M::Operation>],
    timeline: &'a Timeline,
    /// The number of returns to explain.
    goal: u32,
    /// When it is spent, every further variable is false.
    pub budget: Budget,
    tables: Mutex<Tables<M::State>>,
}

/// Is told the calls that take effect.
type Log<'a> = &'a mut dyn FnMut(u32);

impl<'a, M: Model> Orders<'a, M> {
    pub fn new(
        model: &'a M,
        calls: &'a [Call<M::Operation>],
        timeline: &'a Timeline,
        goal: u32,
    ) -> Self {
        let tables = Tables {
            states: Interned::new(model.initial()),
            sets: Interned::new(Bits::default()),
            antichains: HashMap::default(),
            has_turned_back: false,
            furthest: 0,
            arrivals: None,
        };
        Orders {
            model,
            calls,
            timeline,
            goal,
            budget: Budget::default(),
            tables: Mutex::new(tables),
        }
    }

    /// Makes the goal false, so that the search finds all of [`Orders::arrivals`].
    pub fn collect_arrivals(&mut self) {
        self.tables.get_mut().arrivals = Some(Vec::new());
    }

    pub fn arrivals(&self) -> Vec<M::State> {
        let tables = self.tables.lock();
        tables.arrivals.iter().flatten().map(|&state| tables.states.get(state).clone()).collect()
    }

    /// The most returns that the search has explained.
    pub fn furthest(&self) -> u32 {
        self.tables.lock().furthest
    }

    pub fn root(&self) -> Packed {
        cast(self.start(&mut |_| {}))
    }

    fn start(&self, log: Log<'_>) -> Configuration {
        self.settle(
            Configuration { before: NONE, ..Zeroable::zeroed() },
            self.model.initial(),
            None,
            &mut self.tables.lock(),
            log,
        )
    }

    /// The calls in the order in which they take effect along `path`, which begins at the root.
    pub fn order(&self, path: impl Iterator<Item = Packed>) -> Vec<usize> {
        let (mut order, mut taken) = (Vec::new(), Vec::new());
        let mut source = self.start(&mut |call| order.push(call as usize));
        let tables = &mut *self.tables.lock();
        for target in path.skip(1).map(cast::<_, Configuration>) {
            if (Configuration { stage: source.stage, ..target }) != source {
                let mut choices = Vec::new();
                self.choose(source, tables, |entry, state, _| choices.push((entry, state)));
                let is_found = choices.into_iter().any(|(entry, state)| {
                    taken.clear();
                    self.take(source, entry, state, tables, &mut |call| taken.push(call as usize))
                        == target
                });
                assert!(is_found, "a witness is a successor");
                order.append(&mut taken);
            }
            source = target;
        }
        order
    }

    #[inline]
    fn operation(&self, entry: Entry) -> &M::Operation {
        &self.calls[entry.call as usize].operation
    }

    /// Marks `entry`, passes the returns that are explained, and takes the legal read-only calls.
    #[inline]
    fn settle(
        &self,
        mut next: Configuration,
        state: M::State,
        entry: Option<Entry>,
        tables: &mut Tables<M::State>,
        log: Log<'_>,
    ) -> Configuration {
        let mut done = Slots::new(next.done, next.more_done, &tables.sets);
        entry.into_iter().for_each(|entry| done.flip(entry.slot));
        let mut seen_until = None;
        loop {
            while let Some(entry) = self.timeline.completed[..self.goal as usize]
                .get(next.front as usize)
                .filter(|entry| done.has(entry.slot))
            {
                done.flip(entry.slot);
                next.front += 1;
            }
            if next.front == self.goal || seen_until == Some(next.front) {
                break;
            }
            for entry in self
                .timeline
                .pending(next.front)
                .filter(|entry| entry.is_read_only && Some(entry.since) > seen_until)
            {
                if !done.has(entry.slot) && self.model.step(&state, self.operation(entry)).is_some()
                {
                    done.flip(entry.slot);
                    next.before = NONE;
                    log(entry.call);
                }
            }
            seen_until = Some(next.front);
        }
        tables.furthest = tables.furthest.max(next.front);
        let more_done = if done.rest.is_empty() { 0 } else { tables.sets.number(done.rest) };
        Configuration {
            done: done.first,
            more_done,
            state: tables.states.number(state),
            stage: FIRST_CHOICE,
            ..next
        }
    }

    /// The configuration after `entry` has taken effect and left `state`.
    #[inline]
    fn take(
        &self,
        source: Configuration,
        entry: Entry,
        state: M::State,
        tables: &mut Tables<M::State>,
        log: Log<'_>,
    ) -> Configuration {
        log(entry.call);
        if source.stage != CRASHED {
            return self.settle(
                Configuration { before: NONE, ..source },
                state,
                Some(entry),
                tables,
                log,
            );
        }
        let mut crashed = tables.sets.get(source.crashed).clone();
        crashed.flip(entry.slot);
        self.settle(
            Configuration { crashed: tables.sets.number(crashed), before: source.state, ..source },
            state,
            None,
            tables,
            log,
        )
    }

    /// Passes on the calls of this stage that may come next, each with its state. Returns the next stage, if there is one.
    #[inline]
    fn choose(
        &self,
        source: Configuration,
        tables: &mut Tables<M::State>,
        mut visit: impl FnMut(Entry, M::State, &mut Tables<M::State>),
    ) -> Option<u32> {
        let (state, before) = (
            tables.states.get(source.state).clone(),
            (source.before != NONE).then(|| tables.states.get(source.before).clone()),
        );
        let effect = |entry: Entry| {
            let next = self.model.step(&state, self.operation(entry))?;
            before
                .as_ref()
                .is_none_or(|before| {
                    self.model.step(before, self.operation(entry)).as_ref() != Some(&next)
                })
                .then_some(next)
        };
        if source.stage == CRASHED {
            let used = tables.sets.get(source.crashed).clone();
            for group in
                self.timeline.crashed.iter().take_while(|group| group[0].since <= source.front)
            {
                let oldest = group
                    .get(group.partition_point(|entry| used.has(entry.slot)))
                    .filter(|entry| entry.since <= source.front);
                if let Some((entry, next)) = oldest
                    .and_then(|&entry| Some((entry, effect(entry)?)))
                    .filter(|(_, next)| *next != state && Some(next) != before.as_ref())
                {
                    visit(entry, next, tables);
                }
            }
            return None;
        }
        let done = Slots::new(source.done, source.more_done, &tables.sets);
        let mut waiting: SmallVec<[Entry; 32]> = self
            .timeline
            .pending(source.front)
            .filter(|entry| !entry.is_read_only && !done.has(entry.slot))
            .collect();
        if let Some(best) = (0..waiting.len()).reduce(|best, other| {
            if self
                .model
                .seems_before(self.operation(waiting[other]), self.operation(waiting[best]))
            {
                other
            } else {
                best
            }
        }) {
            let twin = waiting
                .iter()
                .position(|&entry| self.operation(entry) == self.operation(waiting[best]));
            waiting[..=twin.unwrap_or(best)].rotate_right(1);
        }
        for (&entry, tried) in waiting.iter().zip(1..).skip(source.stage as usize) {
            let is_repeat = || {
                waiting[..tried as usize - 1]
                    .iter()
                    .any(|&earlier| self.operation(earlier) == self.operation(entry))
            };
            if let Some(next) = effect(entry).filter(|_| !is_repeat()) {
                visit(entry, next, tables);
                if source.stage == FIRST_CHOICE && (tried as usize) < waiting.len() {
                    return Some(tried);
                }
            }
        }
        self.timeline
            .crashed
            .first()
            .is_some_and(|group| group[0].since <= source.front)
            .then_some(CRASHED)
    }

    fn is_subsumed(&self, source: Configuration, tables: &mut Tables<M::State>) -> bool {
        // Until the search has had to turn back, it meets no configuration twice.
        if source.stage != FIRST_CHOICE || source.before != NONE || !tables.has_turned_back {
            return false;
        }
        let reads = self
            .timeline
            .pending(source.front)
            .filter(|entry| entry.is_read_only)
            .fold(0, |bits, entry| bits | 1u64.unbounded_shl(entry.slot));
        if reads == 0 && self.timeline.crashed.is_empty() {
            return false;
        }
        let (sets, own) = (&tables.sets, (source.done, source.crashed));
        let beats = |one: (u64, u32), other: (u64, u32)| {
            other.0 & !one.0 == 0
                && (one.1 == other.1 || sets.get(one.1).is_subset_of(sets.get(other.1)))
        };
        let known = tables
            .antichains
            .entry(Configuration { done: source.done & !reads, crashed: 0, ..source })
            .or_default();
        if known.iter().any(|&other| other != own && beats(other, own)) {
            return true;
        }
        known.retain(|other| !beats(own, *other));
        known.extend((known.len() < LONGEST_ANTICHAIN).then_some(own));
        false
    }
}

impl<M: Model> BooleanGraph for Orders<'_, M> {
    type Variable = Packed;

    fn successors(&self, variable: Packed, successors: &mut Successors<Packed>) -> Operator {
        let (source, tables): (Configuration, _) = (cast(variable), &mut *self.tables.lock());
        if source.front == self.goal {
            return Operator::of_constant(
                tables.arrivals.as_mut().map(|arrivals| arrivals.push(source.state)).is_none(),
            );
        }
        if !self.budget.is_spent() && !self.is_subsumed(source, tables) {
            let later = self.choose(source, tables, |entry, state, tables| {
                successors.push(cast(self.take(source, entry, state, tables, &mut |_| {})))
            });
            successors.extend(later.map(|stage| cast(Configuration { stage, ..source })));
            self.budget.spend(successors.len());
            tables.has_turned_back |= successors.is_empty();
        }
        Operator::Or
    }

    fn sign(&self, _: Packed) -> Sign {
        Sign::Mu
    }
}

impl<M: Model> Hash for Orders<'_, M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.timeline, self.goal).hash(hasher);
    }
}
