//! Searches all schedules, breadth-first, with every state cached.
//!
//! Invariant: states are numbered in order of distance, so the first violation has a shortest
//! schedule. Two worlds that differ only in the age of their letters are one state, because any
//! letter may overtake any other.
//!
//! A *livelock* is a cycle that is fair: no move is possible all along it without being made.
//! A component of the state graph has one exactly when the cycle through all its edges is fair.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::world::{Machine, Move, World};
use super::{Detector, Schedule};
use crate::lts::Spellings;
use crate::scc::{Edge, for_each_component};

/// What can go wrong in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// Termination was announced while work was left.
    #[error("early termination")]
    EarlyTermination,
    /// The run ended with the wrong value.
    #[error("a wrong verdict")]
    WrongVerdict,
    /// Nothing can move, and there is no verdict.
    #[error("deadlock")]
    Deadlock,
    /// The schedule's last `cycle` steps can be repeated for ever, and hold back no message and no node.
    #[error("livelock: the last {cycle} steps can repeat for ever")]
    Livelock {
        /// The length of the cycle.
        cycle: usize,
    },
    /// A node or its detector panicked.
    #[error("a panic")]
    Failure,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// No schedule goes wrong; there are this many states.
    Sound(usize),
    /// A shortest schedule that goes wrong.
    Broken(Violation, Schedule),
    /// Nothing went wrong in this many states, but there are more.
    Unknown(usize),
}

#[derive(Clone, Copy)]
struct Arc {
    chosen: Move,
    target: u32,
}

impl Edge for Arc {
    fn target(&self) -> u32 {
        self.target
    }
}

pub(super) enum Ending {
    Complete,
    Violated(Violation, Vec<Move>),
    OutOfStates,
}

#[derive(Default)]
pub(super) struct Graph {
    states: Spellings,
    /// By state: the one before it on a shortest schedule.
    parents: Vec<u32>,
    arcs: Vec<Arc>,
    bounds: Vec<usize>,
}

pub(super) fn explore<D: Detector>(machine: &mut Machine<'_, D>, most_states: usize) -> Finding {
    let (start, mut graph) = (machine.start(), Graph::default());
    let (violation, moves) = match graph.search(machine, &start, most_states, |_| true) {
        Ending::Violated(violation, moves) => (violation, moves),
        Ending::OutOfStates => return Finding::Unknown(graph.states.len()),
        Ending::Complete => match graph.livelock() {
            Some(livelock) => livelock,
            None => return Finding::Sound(graph.states.len()),
        },
    };
    Finding::Broken(violation, machine.schedule(&moves))
}

impl Graph {
    /// Stops at the first violation that `is_wanted`; other ones are passed over.
    pub fn search<D: Detector>(
        &mut self,
        machine: &mut Machine<'_, D>,
        start: &World,
        most_states: usize,
        is_wanted: impl Fn(Violation) -> bool,
    ) -> Ending {
        let (mut world, mut next, mut moves, mut key) =
            (start.clone(), start.clone(), Vec::new(), Vec::new());
        self.add(&mut next, 0, &mut key);
        self.bounds.push(0);
        for state in 0.. {
            if state as usize == self.states.len() {
                break;
            }
            if self.states.len() > most_states {
                return Ending::OutOfStates;
            }
            let mut numbers =
                self.states.get(state).chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>);
            world
                .stations
                .iter_mut()
                .zip(&mut numbers)
                .for_each(|(station, number)| *station = number);
            world.in_flight.splice(.., numbers);
            machine.moves(&world, &mut moves);
            if moves.is_empty()
                && machine.outcome(&world).is_none()
                && is_wanted(Violation::Deadlock)
            {
                return Ending::Violated(Violation::Deadlock, self.path_to(state));
            }
            for &chosen in &moves {
                next.stations.clone_from(&world.stations);
                next.in_flight.clone_from(&world.in_flight);
                if let Some(violation) = machine
                    .apply(&mut next, chosen)
                    .violation
                    .filter(|&violation| is_wanted(violation))
                {
                    return Ending::Violated(
                        violation,
                        [self.path_to(state), vec![chosen]].concat(),
                    );
                }
                let target = self.add(&mut next, state, &mut key);
                self.arcs.push(Arc { chosen, target });
            }
            self.bounds.push(self.arcs.len());
        }
        Ending::Complete
    }

    fn add(&mut self, world: &mut World, parent: u32, key: &mut Vec<u32>) -> u32 {
        world.in_flight.sort_unstable();
        key.clear();
        key.extend(world.stations.iter().chain(&world.in_flight));
        let state = self.states.intern(bytemuck::cast_slice(key));
        self.parents.resize(self.states.len(), parent);
        state
    }

    fn arcs_of(&self, state: u32) -> &[Arc] {
        &self.arcs[self.bounds[state as usize]
            ..self.bounds.get(state as usize + 1).copied().unwrap_or(self.arcs.len())]
    }

    fn path_to(&self, mut state: u32) -> Vec<Move> {
        let mut moves = Vec::new();
        while state != 0 {
            let parent = self.parents[state as usize];
            moves.extend(
                self.arcs_of(parent).iter().find(|arc| arc.target == state).map(|arc| arc.chosen),
            );
            state = parent;
        }
        moves.reverse();
        moves
    }

    fn livelock(&self) -> Option<(Violation, Vec<Move>)> {
        let (count, mut nearest) = (self.states.len() as u32, None::<(u32, u32)>);
        let (mut components, mut number) = (vec![0; count as usize], 0);
        for_each_component(
            count,
            0..1,
            |state| self.arcs_of(state),
            |members| {
                number += 1;
                members.iter().for_each(|&member| components[member as usize] = number);
                let inner = || {
                    members
                        .iter()
                        .flat_map(|&member| self.arcs_of(member))
                        .filter(|arc| components[arc.target as usize] == number)
                };
                let is_neglected = |arc: &Arc| {
                    members.iter().all(|&member| self.allows(member, arc.chosen))
                        && !inner().any(|made| made.chosen == arc.chosen)
                };
                if inner().next().is_some() && !self.arcs_of(members[0]).iter().any(is_neglected) {
                    nearest = members.iter().map(|&member| (member, number)).chain(nearest).min();
                }
            },
        );
        let (entry, number) = nearest?;
        // Each move that is possible at the entry is made, or becomes impossible, on the way round.
        let (mut cycle, mut state) = (Vec::new(), entry);
        for owed in self.arcs_of(entry) {
            let is_fair =
                |arc: &Arc| arc.chosen == owed.chosen || !self.allows(arc.target, owed.chosen);
            state =
                self.walk(state, |state| components[state as usize] == number, is_fair, &mut cycle);
        }
        if state != entry {
            self.walk(
                state,
                |state| components[state as usize] == number,
                |arc| arc.target == entry,
                &mut cycle,
            );
        }
        Some((Violation::Livelock { cycle: cycle.len() }, [self.path_to(entry), cycle].concat()))
    }

    fn allows(&self, state: u32, chosen: Move) -> bool {
        self.arcs_of(state).iter().any(|arc| arc.chosen == chosen)
    }

    /// Appends a shortest walk inside a component that ends with a `goal` arc, and returns where it ends.
    fn walk(
        &self,
        start: u32,
        is_inside: impl Fn(u32) -> bool,
        goal: impl Fn(&Arc) -> bool,
        moves: &mut Vec<Move>,
    ) -> u32 {
        let (mut queue, mut ways) =
            (VecDeque::from([start]), HashMap::from_iter([(start, Vec::new())]));
        while let Some(state) = queue.pop_front() {
            for arc in self.arcs_of(state).iter().filter(|arc| is_inside(arc.target)) {
                let way = [&ways[&state][..], &[arc.chosen]].concat();
                if goal(arc) {
                    moves.extend(way);
                    return arc.target;
                }
                ways.entry(arc.target).or_insert_with(|| (queue.push_back(arc.target), way).1);
            }
        }
        unreachable!("the component is fair and strongly connected")
    }
}
