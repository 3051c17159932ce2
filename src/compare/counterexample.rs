//! Plays a refutation on the user's own systems, so that it has their states and labels.
//!
//! Invariant: the states of a position are in the classes that its round is about, and each was
//! reached from the position before it by real transitions.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::Comparison;
use super::refutation::{Proof, Refutation, Round};
use crate::encode::{Ending, Matching, Observation};
use crate::lts::{Action, Alphabet, DIVERGENCE, Spelled, State, TAU, Transition};

const SIDES: [&str; 2] = ["left", "right"];

/// How to call things as the user's files do.
pub(crate) struct Origin<'a> {
    pub alphabet: &'a Alphabet,
    pub state_number: &'a dyn Fn(State) -> u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The defender's first answer to each step.
    OneLine,
    Whole,
}

pub(crate) struct Counterexample {
    /// Acyclic. A last step of each path says what one side can do there and the other cannot.
    pub graph: Spelled,
    /// By state of the graph.
    pub captions: Vec<String>,
    /// The first path, without invisible steps.
    pub trace: Vec<Action>,
    /// What one side can do after it, if that is an action.
    pub last_action: Option<Action>,
    pub conclusion: String,
    /// Whether the defender has other answers than those of the first path.
    pub has_branches: bool,
}

/// A round with its states by side, and the attacking side; `None` is the end.
type Position = Option<(usize, [State; 2], usize)>;

struct Player<'a> {
    comparison: &'a Comparison<'a>,
    origin: &'a Origin<'a>,
    matching: Matching,
}

impl Counterexample {
    pub fn new(
        comparison: &Comparison<'_>,
        refutation: &Refutation,
        origin: &Origin<'_>,
        extent: Extent,
    ) -> Counterexample {
        let attacker = usize::from(refutation.is_swapped);
        match &refutation.proof {
            Proof::Game { matching, rounds } => {
                Player { comparison, origin, matching: *matching }.play(rounds, attacker, extent)
            }
            Proof::Run { observation, steps, ending } => {
                let matching = if *observation == Observation::Trace {
                    Matching::Strong
                } else {
                    Matching::Taustar
                };
                Player { comparison, origin, matching }.run(steps, ending, attacker)
            }
        }
    }
}

impl Player<'_> {
    fn is_shown(&self, action: Action) -> bool {
        self.matching == Matching::Strong || action > DIVERGENCE
    }

    /// The nearest state in the class of `step`'s target that `from` gets to by its action.
    fn follow(&self, from: State, Transition { action, target }: Transition) -> State {
        let (lts, arrives) =
            (self.comparison.original, |state: State| self.comparison.class(state) == target);
        let start = (from, !self.is_shown(action));
        let (mut queue, mut seen) = (VecDeque::from([start]), HashSet::from_iter([start]));
        while let Some((state, has_acted)) = queue.pop_front() {
            if has_acted && arrives(state) {
                return state;
            }
            let may_idle = self.matching == Matching::Weak
                || (self.matching != Matching::Strong && has_acted == start.1);
            let acts = if has_acted { &[] } else { lts.steps(state, action) }
                .iter()
                .map(|step| (step.target, true));
            let idles = if may_idle { lts.taus(state) } else { &[] }
                .iter()
                .map(|step| (step.target, has_acted));
            queue.extend(acts.chain(idles).filter(|&next| seen.insert(next)));
        }
        unreachable!("a state can do what its class can")
    }

    fn place(&self, side: usize, state: State) -> String {
        format!("the {} (state {})", SIDES[side], (self.origin.state_number)(state))
    }

    fn can_do(&self, action: Action) -> String {
        match action {
            DIVERGENCE => "can do internal steps for ever".to_owned(),
            _ => format!("can do {}", self.origin.alphabet.shown(action)),
        }
    }

    fn play(&self, rounds: &[Round], attacker: usize, extent: Extent) -> Counterexample {
        let conclusion = |round: &Round, states: [State; 2], attacker: usize| {
            let (own, other) = (
                self.place(attacker, states[attacker]),
                self.place(1 - attacker, states[1 - attacker]),
            );
            format!("{own} {}, and {other} cannot", self.can_do(round.step.action))
        };
        let start: Position = Some((0, self.comparison.initials, attacker));
        let (mut captions, mut first_moves) = (Vec::new(), HashMap::default());
        let graph = Spelled::explore(start, |position, add| {
            let Some((number, states, attacker)) = position else {
                return captions.push("difference".to_owned());
            };
            let round @ Round { step, answers } = &rounds[number];
            captions.push(format!(
                "left {}, right {}",
                (self.origin.state_number)(states[0]),
                (self.origin.state_number)(states[1])
            ));
            if answers.is_empty() {
                return add(
                    format!("\"{}\"", conclusion(round, states, attacker)).as_bytes(),
                    None,
                );
            }
            let moved = self.follow(states[attacker], *step);
            for answer in &answers[..if extent == Extent::Whole { answers.len() } else { 1 }] {
                let (action, own) =
                    if answer.is_early { (TAU, states[attacker]) } else { (step.action, moved) };
                let mut next = [own; 2];
                next[1 - attacker] =
                    self.follow(states[1 - attacker], Transition { action, target: answer.state });
                let next = Some((answer.round, next, attacker ^ usize::from(answer.is_swapped)));
                first_moves.entry(position).or_insert((action, next));
                add(self.origin.alphabet.spelling(action), next);
            }
        });
        let (mut position, mut trace, mut has_branches) = (start, Vec::new(), false);
        while let (Some(&(action, next)), Some((number, ..))) =
            (first_moves.get(&position), position)
        {
            trace.extend(self.is_shown(action).then_some(action));
            (position, has_branches) = (next, has_branches || rounds[number].answers.len() > 1);
        }
        let (number, states, attacker) = position.expect("the first path ends in a round");
        let last_action = Some(rounds[number].step.action).filter(|&action| self.is_shown(action));
        Counterexample {
            graph,
            captions,
            trace,
            last_action,
            conclusion: conclusion(&rounds[number], states, attacker),
            has_branches,
        }
    }

    fn run(&self, steps: &[Transition], ending: &Ending, side: usize) -> Counterexample {
        let mut states = vec![self.comparison.initials[side]];
        steps.iter().for_each(|&step| states.push(self.follow(states[states.len() - 1], step)));
        let (own, other) = (self.place(side, states[steps.len()]), SIDES[1 - side]);
        let ability = match ending {
            Ending::Step(step) => self.can_do(step.action),
            Ending::Divergence => self.can_do(DIVERGENCE),
            Ending::Refusal(refused) if refused.is_empty() => "can come to rest".to_owned(),
            Ending::Refusal(refused) => {
                format!("can come to rest and refuse {}", self.origin.alphabet.list(refused))
            }
        };
        let conclusion = format!("{own} {ability}, and the {other} cannot, however it got there");
        let graph = Spelled::explore(0, |done, add| match steps.get(done) {
            Some(step) => add(self.origin.alphabet.spelling(step.action), done + 1),
            None if done == steps.len() => add(format!("\"{conclusion}\"").as_bytes(), done + 1),
            None => {}
        });
        let captions = states
            .iter()
            .map(|&state| format!("{} {}", SIDES[side], (self.origin.state_number)(state)));
        Counterexample {
            graph,
            captions: captions.chain(["difference".to_owned()]).collect(),
            trace: steps
                .iter()
                .map(|step| step.action)
                .filter(|&action| self.is_shown(action))
                .collect(),
            last_action: if let Ending::Step(step) = ending { Some(step.action) } else { None },
            conclusion,
            has_branches: false,
        }
    }
}
