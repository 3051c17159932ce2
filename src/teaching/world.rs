//! All nodes and the messages between them, one chosen step at a time.
//!
//! Invariant: equal states of a node, and equal letters, have one number; they are compared by all
//! their bytes. So a world is a few numbers, and each reaction of a node is computed once.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use foldhash::HashMap;

use super::station::{Content, Input, Letter, Output, Station};
use super::{Detector, Lesson, MAX_NODES, Violation};
use crate::solver::{Backlog, Node, WaveEnd};
use crate::transport::catch_panic;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct World {
    pub stations: Vec<u32>,
    /// Oldest first.
    pub in_flight: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Move {
    Work(usize),
    /// The oldest letter with this number.
    Deliver(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stimulus {
    Work([u8; MAX_NODES]),
    Deliver(u32),
    Announcement(Backlog),
}

pub(super) struct Reaction {
    /// `None` if the node or its detector failed.
    next: Option<u32>,
    pub sent: Vec<u32>,
    pub remarks: Vec<String>,
    announces: bool,
    pub wave: Option<WaveEnd>,
}

pub(super) struct Effects {
    pub reaction: Rc<Reaction>,
    /// Whether termination was announced, and if so whether that was true.
    pub claim: Option<bool>,
    pub violation: Option<Violation>,
}

pub(super) struct Known<'a, D> {
    pub station: Station<'a, D>,
    pub is_passive: bool,
    backlog: Backlog,
}

pub(super) struct Machine<'a, D: Detector> {
    pub lesson: &'a Lesson<'a>,
    pub stations: Vec<Known<'a, D>>,
    pub letters: Vec<Letter<D::Signal>>,
    station_numbers: HashMap<Vec<u8>, u32>,
    letter_numbers: HashMap<Vec<u8>, u32>,
    reactions: HashMap<(u32, Stimulus), Rc<Reaction>>,
}

/// Keeps all that is hashed, which makes an exact key of anything that has `Hash`.
struct Recorder(Vec<u8>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("only the bytes are used")
    }
}

fn intern<T: Hash, K>(
    value: T,
    numbers: &mut HashMap<Vec<u8>, u32>,
    known: &mut Vec<K>,
    keep: impl FnOnce(T) -> K,
) -> u32 {
    let mut recorder = Recorder(Vec::new());
    value.hash(&mut recorder);
    *numbers.entry(recorder.0).or_insert_with(|| {
        known.push(keep(value));
        known.len() as u32 - 1
    })
}

impl<'a, D: Detector> Machine<'a, D> {
    pub fn new(lesson: &'a Lesson<'a>) -> Self {
        let (station_numbers, letter_numbers, reactions) = Default::default();
        Machine {
            lesson,
            stations: Vec::new(),
            letters: Vec::new(),
            station_numbers,
            letter_numbers,
            reactions,
        }
    }

    pub fn start(&mut self) -> World {
        let lesson = self.lesson;
        let station = |id| Station {
            node: Node::new(id as u32, &lesson.graph, lesson.config),
            detector: D::new(id, lesson.nodes()),
        };
        World {
            stations: (0..lesson.nodes()).map(|id| self.number(station(id))).collect(),
            in_flight: Vec::new(),
        }
    }

    fn number(&mut self, station: Station<'a, D>) -> u32 {
        let know = |station: Station<'a, D>| Known {
            is_passive: station.is_passive(),
            backlog: station.node.clone().backlog(),
            station,
        };
        intern(station, &mut self.station_numbers, &mut self.stations, know)
    }

    fn react(&mut self, id: usize, state: u32, stimulus: Stimulus) -> Rc<Reaction> {
        if let Some(known) = self.reactions.get(&(state, stimulus)) {
            return Rc::clone(known);
        }
        let mut station = self.stations[state as usize].station.clone();
        let input = match stimulus {
            Stimulus::Work(room) => Input::Work(room),
            Stimulus::Deliver(letter) => Input::Deliver(&self.letters[letter as usize]),
            Stimulus::Announcement(backlog) => Input::Announcement(backlog),
        };
        let reaction = match catch_panic(|| station.react(id, input)) {
            Ok(Output { letters, remarks, announces, wave })
                if letters.iter().all(|letter| letter.to < self.lesson.nodes()) =>
            {
                let sent = letters
                    .into_iter()
                    .map(|letter| {
                        intern(letter, &mut self.letter_numbers, &mut self.letters, |letter| letter)
                    })
                    .collect();
                Reaction { next: Some(self.number(station)), sent, remarks, announces, wave }
            }
            failed => {
                let remarks = vec![
                    failed
                        .err()
                        .map_or("The detector sent a signal to no node.".to_owned(), |error| {
                            error.to_string()
                        }),
                ];
                Reaction { next: None, sent: Vec::new(), remarks, announces: false, wave: None }
            }
        };
        Rc::clone(self.reactions.entry((state, stimulus)).or_insert(Rc::new(reaction)))
    }

    pub fn known(&self, world: &World, id: usize) -> &Known<'a, D> {
        &self.stations[world.stations[id] as usize]
    }

    pub fn outcome(&self, world: &World) -> Option<bool> {
        self.known(world, 0).station.node.outcome()
    }

    fn work(&self, world: &World, id: usize) -> Stimulus {
        let mut room = [self.lesson.window.unwrap_or(u8::MAX); MAX_NODES];
        for letter in world
            .in_flight
            .iter()
            .map(|&letter| &self.letters[letter as usize])
            .filter(|_| self.lesson.window.is_some())
        {
            room[letter.to] -=
                u8::from(letter.from == id && matches!(letter.content, Content::Solver(_)));
        }
        Stimulus::Work(room)
    }

    /// Every move that changes something; none once there is a verdict.
    pub fn moves(&mut self, world: &World, moves: &mut Vec<Move>) {
        moves.clear();
        if self.outcome(world).is_some() {
            return;
        }
        for (id, &state) in world.stations.iter().enumerate() {
            let reaction = self.react(id, state, self.work(world, id));
            moves.extend(
                (reaction.next != Some(state) || !reaction.sent.is_empty() || reaction.announces)
                    .then_some(Move::Work(id)),
            );
        }
        let is_oldest =
            |&(position, letter): &(usize, &u32)| !world.in_flight[..position].contains(letter);
        moves.extend(
            world
                .in_flight
                .iter()
                .enumerate()
                .filter(is_oldest)
                .map(|(_, &letter)| Move::Deliver(letter)),
        );
    }

    /// Whether no work is in flight, and the nodes from `first` on have none.
    pub fn is_quiescent(&self, world: &World, first: usize) -> bool {
        !world.in_flight.iter().any(|&letter| self.letters[letter as usize].is_work())
            && (first..world.stations.len()).all(|id| self.known(world, id).is_passive)
    }

    pub fn apply(&mut self, world: &mut World, chosen: Move) -> Effects {
        let (id, stimulus) = match chosen {
            Move::Work(id) => (id, self.work(world, id)),
            Move::Deliver(letter) => {
                world.in_flight.remove(
                    world
                        .in_flight
                        .iter()
                        .position(|&other| other == letter)
                        .expect("the move is possible"),
                );
                (self.letters[letter as usize].to, Stimulus::Deliver(letter))
            }
        };
        let reaction = self.react(id, world.stations[id], stimulus);
        // The nodes' own wave acts on its conclusion within the step, so it is judged by the world before.
        let concludes = D::IS_BUILT_IN && reaction.wave.is_some_and(|wave| wave.is_conclusive);
        let mut claim =
            concludes.then(|| self.is_quiescent(world, usize::from(chosen == Move::Work(0))));
        let mut next = reaction.next;
        world.stations[id] = next.unwrap_or(world.stations[id]);
        world.in_flight.extend(&reaction.sent);
        if reaction.announces {
            claim = Some(self.is_quiescent(world, 0));
            let mut backlog = Backlog::default();
            (0..world.stations.len()).for_each(|id| backlog.merge(self.known(world, id).backlog));
            next = self.react(0, world.stations[0], Stimulus::Announcement(backlog)).next;
            world.stations[0] = next.unwrap_or(world.stations[0]);
        }
        let violation = match self.outcome(world) {
            Some(value) if value != self.lesson.value => Some(Violation::WrongVerdict),
            _ if claim == Some(false) => Some(Violation::EarlyTermination),
            _ => next.is_none().then_some(Violation::Failure),
        };
        Effects { reaction, claim, violation }
    }
}
