//! Finds a run with a given trace, and says what each component waits for along it.
//!
//! Invariant: the runs in `added` have one more internal step that the trace does not list than
//! those in `pending`, so the run that is found has as few of those as can be. Where those
//! runs are too many, the search starts again depth-first, and takes any.

use foldhash::HashSet;

use super::{Move, Network, Party, Wide};
use crate::lts::{Action, TAU};

/// With a run in hand, this many more positions are searched for one that ends in a deadlock.
const MOST_FOR_A_DEADLOCK: usize = 200_000;

const MOST_ADDED: usize = 100_000;

/// Why a trace is not one of the network.
pub(crate) struct Mismatch {
    /// The most steps of it that a run has.
    pub steps: usize,
    /// What can happen after them.
    pub possible: Vec<Action>,
}

/// A label that a component is ready for.
pub(crate) struct Prospect {
    pub label: Action,
    /// Empty if the step can happen; else the components that keep it back. `None` if no rule has it.
    pub awaited: Option<Vec<u32>>,
}

#[derive(Clone, Copy)]
struct Position {
    state: Wide,
    done: usize,
    /// The position before, and which of its moves led here.
    origin: Option<(usize, usize)>,
}

impl Network {
    /// Of several runs, one that ends in a deadlock is preferred, and with `must_deadlock` required.
    pub fn replay(&self, trace: &[Action], must_deadlock: bool) -> Result<Vec<Move>, Mismatch> {
        self.search(trace, must_deadlock, false)
    }

    fn search(
        &self,
        trace: &[Action],
        must_deadlock: bool,
        is_hasty: bool,
    ) -> Result<Vec<Move>, Mismatch> {
        let (mut visited, mut seen) = (Vec::<Position>::new(), HashSet::default());
        let (mut pending, mut added) =
            (vec![Position { state: self.initial(), done: 0, origin: None }], Vec::new());
        let (mut end, mut mismatch) = (None, Mismatch { steps: 0, possible: Vec::new() });
        while let Some(position @ Position { state, done, .. }) = pending.pop() {
            if seen.insert((state, done)) {
                let (number, moves) = (visited.len(), self.moves(state));
                visited.push(position);
                if done == trace.len() && moves.is_empty() {
                    end = Some(number);
                    break;
                }
                end = end.or((done == trace.len() && !must_deadlock).then_some(number));
                if end.is_some_and(|end| is_hasty || number - end > MOST_FOR_A_DEADLOCK) {
                    break;
                }
                mismatch.note(done, &moves);
                let by = |action: Option<&Action>, done: usize| {
                    let fitting = moves
                        .iter()
                        .enumerate()
                        .rev()
                        .filter(|(_, step)| Some(&step.action) == action);
                    Vec::from_iter(fitting.map(|(choice, step)| Position {
                        state: step.target,
                        done,
                        origin: Some((number, choice)),
                    }))
                };
                if is_hasty { &mut pending } else { &mut added }
                    .extend(by(Some(&TAU), done).into_iter().filter(|_| end.is_none()));
                pending.extend(by(trace.get(done), done + 1));
            }
            if added.len() > MOST_ADDED && end.is_none() {
                return self.search(trace, must_deadlock, true);
            }
            if pending.is_empty() && end.is_none() {
                added.reverse();
                std::mem::swap(&mut pending, &mut added);
            }
        }
        let origins =
            std::iter::successors(visited[end.ok_or(mismatch)?].origin, |&(before, _)| {
                visited[before].origin
            });
        let mut run: Vec<Move> = origins
            .map(|(before, choice)| self.moves(visited[before].state).swap_remove(choice))
            .collect();
        run.reverse();
        Ok(run)
    }

    pub fn prospects(&self, state: Wide, component: u32) -> Vec<Prospect> {
        let outgoing = |number: u32| {
            self.components[number as usize].lts.outgoing(self.fields[number as usize].get(state))
        };
        let refuses = |party: &&Party| {
            outgoing(party.component).iter().all(|step| step.action != party.label)
        };
        let prospect = |label: Action| {
            let rules = self.rules_of(Party { component, label });
            let by_rule: Vec<Vec<u32>> = rules
                .map(|rule| {
                    rule.parties.iter().filter(refuses).map(|party| party.component).collect()
                })
                .collect();
            let mut awaited =
                if by_rule.iter().any(Vec::is_empty) { Vec::new() } else { by_rule.concat() };
            awaited.sort_unstable();
            awaited.dedup();
            Prospect { label, awaited: (!by_rule.is_empty()).then_some(awaited) }
        };
        outgoing(component)
            .chunk_by(|one, next| one.action == next.action)
            .map(|steps| prospect(steps[0].action))
            .collect()
    }
}

impl Mismatch {
    fn note(&mut self, done: usize, moves: &[Move]) {
        if done > self.steps {
            (self.steps, self.possible) = (done, Vec::new());
        }
        for step in moves.iter().filter(|_| done == self.steps) {
            if let Err(position) = self.possible.binary_search(&step.action) {
                self.possible.insert(position, step.action);
            }
        }
    }
}
