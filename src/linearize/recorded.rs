//! Checks a recorded history, one key at a time, and explains the verdict.
//!
//! The keys take turns with growing budgets, so one that is easily refuted never waits for a hard one.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::builtin::{Builtin, State, Step};
use super::script::{Object, Script};
use super::{Call, Model, legal_order, solver};
use crate::budget::Budget;
use crate::encode::orders::{Orders, Timeline};
use crate::{Error, Options};

/// The first round may take this many steps for each key, and some for each call.
const LEAST_BUDGET: usize = if cfg!(test) { 4 } else { 20_000 };
const STEPS_PER_CALL: usize = if cfg!(test) { 0 } else { 64 };
const GROWTH: usize = 16;

pub(crate) struct Recorded<'a> {
    script: &'a Script,
    keys: Vec<Key<'a>>,
}

struct Key<'a> {
    object: &'a Object,
    model: Builtin<'a>,
    calls: Vec<Call<Step>>,
    timeline: Timeline,
}

/// A return that no order explains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    /// A position in the history.
    pub operation: usize,
    /// False if the search of some other key was given up before this moment.
    pub is_first: bool,
    key: usize,
    front: u32,
    time: u64,
    steps: usize,
}

impl Key<'_> {
    fn orders(&self, goal: u32) -> Orders<'_, Builtin<'_>> {
        Orders::new(&self.model, &self.calls, &self.timeline, goal)
    }

    /// Replays `order` on the plain model, which shares none of the search's short cuts.
    fn replay(&self, model: &Builtin<'_>, order: &[usize]) -> State {
        let (mut latest_start, mut is_used) = (0, vec![false; self.calls.len()]);
        order.iter().fold(model.initial(), |state, &number| {
            let call = &self.object.calls[number];
            latest_start = call.invoked.max(latest_start);
            assert!(
                call.completed.is_none_or(|end| end > latest_start)
                    && !std::mem::replace(&mut is_used[number], true),
                "the order respects real time"
            );
            model.step(&state, &call.operation).expect("the order is legal")
        })
    }
}

impl<'a> Recorded<'a> {
    pub fn new(script: &'a Script) -> Self {
        let key = |object: &'a Object| {
            let (model, calls) = script.model().quick(&object.calls);
            Key { object, timeline: Timeline::new(&model, &calls), model, calls }
        };
        Recorded { script, keys: script.objects.par_iter().map(key).collect() }
    }

    /// `None` if the history is linearizable. `value` runs the solver, for several keys `at_once` or not.
    pub fn decide<E: Send>(
        &self,
        at_once: bool,
        value: impl Fn(&Orders<'_, Builtin<'_>>) -> Result<bool, E> + Sync,
    ) -> Result<Option<Finding>, E> {
        let (mut open, mut found, mut scale) =
            (Vec::from_iter(0..self.keys.len()), None::<Finding>, 1);
        while !open.is_empty() {
            let search = |&number: &usize| {
                let key = &self.keys[number];
                let time_of = |front| {
                    key.calls[key.timeline.call_at(front)].completed.expect("it has returned")
                };
                let goal = (0..key.timeline.len())
                    .take_while(|&front| found.is_none_or(|found| time_of(front) < found.time))
                    .count();
                let (mut orders, is_alone) =
                    (key.orders(goal as u32), open.len() == 1 && found.is_none());
                let allowance = if is_alone {
                    isize::MAX as usize
                } else {
                    (LEAST_BUDGET + STEPS_PER_CALL * key.calls.len()) * scale
                };
                orders.budget = Budget::of(allowance);
                let (is_legal, front) = (value(&orders)?, orders.furthest());
                let finding = || {
                    let operation = key.object.operations[key.timeline.call_at(front)] as usize;
                    Finding {
                        operation,
                        is_first: true,
                        key: number,
                        front,
                        time: time_of(front),
                        steps: allowance - orders.budget.left(),
                    }
                };
                Ok((is_legal || !orders.budget.is_spent()).then(|| (!is_legal).then(finding)))
            };
            let results: Vec<Option<Option<Finding>>> = if at_once {
                open.par_iter().map(search).collect::<Result<_, E>>()
            } else {
                open.iter().map(search).collect()
            }?;
            let (was_found, mut decided) = (found.is_some(), results.iter().map(Option::is_some));
            found = results
                .iter()
                .flatten()
                .flatten()
                .copied()
                .chain(found)
                .min_by_key(|finding| finding.time);
            open.retain(|_| decided.next() == Some(false));
            if was_found {
                break;
            }
            scale *= if found.is_some() { 2 } else { GROWTH };
        }
        Ok(found.map(|found| Finding { is_first: open.is_empty(), ..found }))
    }

    /// Of a linearizable history: positions in it, in a legal order.
    pub fn order(&self, options: &Options) -> Result<Vec<u32>, Error> {
        let of_key = |key: &Key<'_>| {
            let (order, mut moment) = (legal_order(&key.orders(key.timeline.len()), options)?, 0);
            key.replay(&self.script.model(), &order);
            assert_eq!(
                order.iter().filter(|&&call| key.calls[call].completed.is_some()).count(),
                key.timeline.len() as usize,
                "the order is complete"
            );
            let timed = order.into_iter().map(|call| {
                moment = key.calls[call].invoked.max(moment);
                (moment, key.object.operations[call])
            });
            Ok(Vec::from_iter(timed))
        };
        let mut all = self.keys.par_iter().map(of_key).collect::<Result<Vec<_>, Error>>()?.concat();
        all.par_sort_by_key(|&(moment, _)| moment);
        Ok(all.into_iter().map(|(_, operation)| operation).collect())
    }

    /// What the operation could have returned instead, and whether that is all of it.
    pub fn alternatives(
        &self,
        finding: &Finding,
        options: &Options,
    ) -> Result<(Vec<String>, bool), Error> {
        let (key, model) = (&self.keys[finding.key], self.script.model());
        let target = key.timeline.call_at(finding.front);
        let probing = key.object.calls.iter().enumerate().map(
            |(number, &Call { operation, invoked, completed })| Call {
                operation: (operation, number == target),
                invoked,
                completed,
            },
        );
        let (probe, calls) = (Probe(&model), Vec::from_iter(probing));
        let timeline = Timeline::new(&probe, &calls);
        let front = (0..timeline.len())
            .find(|&front| timeline.call_at(front) == target)
            .expect("it has returned");
        let mut orders = Orders::new(&probe, &calls, &timeline, front + 1);
        orders.budget = Budget::of(LEAST_BUDGET / 4 + 2 * finding.steps);
        orders.collect_arrivals();
        solver(&orders, options).solve(orders.root())?;
        let mut outcomes = BTreeSet::from_iter(
            orders.arrivals().into_iter().filter_map(|(_, outcome)| Some(outcome?.to_string())),
        );
        if orders.budget.is_spent() {
            outcomes.clear();
            let state = key.replay(&model, &legal_order(&key.orders(finding.front), options)?);
            outcomes.insert(model.outcome(&state, key.object.calls[target].operation).0);
        }
        Ok((outcomes.into_iter().collect(), !orders.budget.is_spent()))
    }
}

/// The plain model, in which one marked call may have any result, and the state remembers which.
struct Probe<'a>(&'a Builtin<'a>);

impl Model for Probe<'_> {
    type State = (State, Option<Arc<str>>);
    type Operation = (Step, bool);

    fn initial(&self) -> Self::State {
        (self.0.initial(), None)
    }

    fn step(
        &self,
        (state, outcome): &Self::State,
        &(step, is_marked): &Self::Operation,
    ) -> Option<Self::State> {
        if is_marked {
            let (outcome, next) = self.0.outcome(state, step);
            return Some((next, Some(outcome.into())));
        }
        Some((self.0.step(state, &step)?, outcome.clone()))
    }

    fn is_read_only(&self, (step, is_marked): &Self::Operation) -> bool {
        !is_marked && self.0.is_read_only(step)
    }
}
