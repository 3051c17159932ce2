//! Plays a refutation on the user's own systems, so that it has their states and labels.
//!
//! Invariant: the states of a position are in the classes that its round is about, and each was
//! reached from the position before it by real transitions.

use foldhash::HashMap;

use super::refutation::{Proof, Refutation, Round};
use crate::encode::{Ending, Matching, Observation};
use crate::lts::{Action, Alphabet, DIVERGENCE, Spelled, State, TAU, Transition, shortest_route};

pub(crate) const SIDES: [&str; 2] = ["left", "right"];

/// The user's own two systems, of which a refutation knows only classes of states.
pub(crate) trait Ground {
    fn initials(&self) -> [State; 2];
    /// A state in the class of `step`'s target that `from` gets to by its action.
    fn follow(&self, from: State, step: Transition, matching: Matching) -> State;
    fn name(&self, state: State) -> String;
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
    pub conclusion: String,
    /// Whether the defender has other answers than those of the first path.
    pub has_branches: bool,
    pub matching: Matching,
    /// By side: its steps on the first path, between classes. A trace has them for one side only.
    pub steps: [Vec<Transition>; 2],
    /// The side that the conclusion is about, and the step that only it can take.
    pub winner: (usize, Option<Transition>),
}

/// A round with its states by side, and the attacking side; `None` is the end.
type Position = Option<(usize, [State; 2], usize)>;

struct Player<'a> {
    ground: &'a dyn Ground,
    alphabet: &'a Alphabet,
    matching: Matching,
}

impl Counterexample {
    /// What the winner can do after the trace, if that is an action.
    pub fn last_action(&self) -> Option<Action> {
        self.winner.1.map(|step| step.action).filter(|&action| is_shown(action, self.matching))
    }

    pub fn new(
        refutation: &Refutation,
        ground: &dyn Ground,
        alphabet: &Alphabet,
        extent: Extent,
    ) -> Counterexample {
        let attacker = usize::from(refutation.is_swapped);
        match &refutation.proof {
            Proof::Game { matching, rounds } => {
                Player { ground, alphabet, matching: *matching }.play(rounds, attacker, extent)
            }
            Proof::Run { observation, steps, ending } => {
                let matching = if *observation == Observation::Trace {
                    Matching::Strong
                } else {
                    Matching::Taustar
                };
                Player { ground, alphabet, matching }.run(steps, ending, attacker)
            }
        }
    }
}

fn is_shown(action: Action, matching: Matching) -> bool {
    matching == Matching::Strong || action > DIVERGENCE
}

/// The fewest of a system's `steps` by which `from` does `goal`'s action, as `matching` counts it,
/// and ends in the class of its target.
pub(super) fn route(
    from: State,
    goal: Transition,
    matching: Matching,
    steps: impl Fn(State, &mut dyn FnMut(Transition)),
    class: impl Fn(State) -> State,
) -> Vec<Transition> {
    let is_silent = !is_shown(goal.action, matching);
    shortest_route(
        (from, is_silent),
        |state| class(state) == goal.target,
        |(state, has_acted), visit| {
            let may_idle = matching == Matching::Weak
                || (matching != Matching::Strong && has_acted == is_silent);
            steps(state, &mut |step| {
                let acts = !has_acted && step.action == goal.action;
                if acts || (may_idle && step.action == TAU) {
                    visit(step, has_acted || acts);
                }
            });
        },
    )
}

impl Player<'_> {
    fn is_shown(&self, action: Action) -> bool {
        is_shown(action, self.matching)
    }

    fn follow(&self, from: State, step: Transition) -> State {
        self.ground.follow(from, step, self.matching)
    }

    fn place(&self, side: usize, state: State) -> String {
        format!("the {} (state {})", SIDES[side], self.ground.name(state))
    }

    fn can_do(&self, action: Action) -> String {
        match action {
            DIVERGENCE => "can do internal steps for ever".to_owned(),
            _ => format!("can do {}", self.alphabet.shown(action)),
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
        let start: Position = Some((0, self.ground.initials(), attacker));
        let (mut captions, mut first_moves) = (Vec::new(), HashMap::default());
        let graph = Spelled::explore(start, |position, add| {
            let Some((number, states, attacker)) = position else {
                return captions.push("difference".to_owned());
            };
            let round @ Round { step, answers } = &rounds[number];
            captions.push(format!(
                "left {}, right {}",
                self.ground.name(states[0]),
                self.ground.name(states[1])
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
                add(self.alphabet.spelling(action), next);
            }
        });
        let (mut position, mut trace, mut has_branches) = (start, Vec::new(), false);
        let mut steps = [Vec::new(), Vec::new()];
        while let (Some(&(action, next)), Some((number, _, attacker))) =
            (first_moves.get(&position), position)
        {
            let Round { step, answers } = &rounds[number];
            steps[attacker].extend((!answers[0].is_early).then_some(*step));
            steps[1 - attacker].push(Transition { action, target: answers[0].state });
            trace.extend(self.is_shown(action).then_some(action));
            (position, has_branches) = (next, has_branches || answers.len() > 1);
        }
        let (number, states, attacker) = position.expect("the first path ends in a round");
        Counterexample {
            graph,
            captions,
            trace,
            conclusion: conclusion(&rounds[number], states, attacker),
            has_branches,
            matching: self.matching,
            steps,
            winner: (attacker, Some(rounds[number].step)),
        }
    }

    fn run(&self, steps: &[Transition], ending: &Ending, side: usize) -> Counterexample {
        let mut states = vec![self.ground.initials()[side]];
        steps.iter().for_each(|&step| states.push(self.follow(states[states.len() - 1], step)));
        let (own, other) = (self.place(side, states[steps.len()]), SIDES[1 - side]);
        let ability = match ending {
            Ending::Step(step) => self.can_do(step.action),
            Ending::Divergence => self.can_do(DIVERGENCE),
            Ending::Refusal(refused) if refused.is_empty() => "can come to rest".to_owned(),
            Ending::Refusal(refused) => {
                format!("can come to rest and refuse {}", self.alphabet.list(refused))
            }
        };
        let last = if let Ending::Step(step) = ending { Some(*step) } else { None };
        let conclusion = format!("{own} {ability}, and the {other} cannot, however it got there");
        let graph = Spelled::explore(0, |done, add| match steps.get(done) {
            Some(step) => add(self.alphabet.spelling(step.action), done + 1),
            None if done == steps.len() => add(format!("\"{conclusion}\"").as_bytes(), done + 1),
            None => {}
        });
        let captions =
            states.iter().map(|&state| format!("{} {}", SIDES[side], self.ground.name(state)));
        Counterexample {
            graph,
            captions: captions.chain(["difference".to_owned()]).collect(),
            trace: steps
                .iter()
                .map(|step| step.action)
                .filter(|&action| self.is_shown(action))
                .collect(),
            conclusion,
            has_branches: false,
            matching: self.matching,
            steps: [0, 1].map(|own| if own == side { steps.to_vec() } else { Vec::new() }),
            winner: (side, last),
        }
    }
}
