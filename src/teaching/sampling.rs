//! Seeded runs, for lessons and for systems with too many schedules to search.

use super::search::{Ending, Graph};
use super::world::{Effects, Machine, Move, World};
use super::{Detector, Finding, Lesson, Schedule, Violation};
use crate::mix::mix;

const LONGEST_RUN: usize = 100_000;
const SNAPSHOT_PERIOD: usize = 8;
/// The states that are searched from one snapshot.
const STATES_PER_SNAPSHOT: usize = 200_000;
const STATES_TO_WRONG_VERDICT: usize = 2_000_000;

/// A detector's record over many runs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    pub runs: u64,
    pub solver_messages: u64,
    pub control_messages: u64,
    pub true_announcements: u64,
    /// Steps from each true termination to its announcement.
    pub delay: u64,
    pub failed_runs: u64,
}

/// Where a seeded run went wrong, and how much of it a search replaced.
pub(crate) struct Shortened {
    pub finding: Finding,
    pub seed: u64,
    pub snapshot: usize,
    pub original_length: usize,
}

impl<D: Detector> Machine<'_, D> {
    /// Runs until a verdict or a violation. `observe` gets each step's effects and the world after it.
    fn sample(
        &mut self,
        seed: u64,
        mut observe: impl FnMut(&Self, &World, &Effects),
    ) -> (Vec<Move>, Option<Violation>) {
        let (mut world, mut possible, mut made) = (self.start(), Vec::new(), Vec::new());
        while made.len() < LONGEST_RUN {
            self.moves(&world, &mut possible);
            // Nodes are quicker than links, and in each run some links are much slower than others.
            let weight = |chosen: &Move| match *chosen {
                Move::Work(_) => 32,
                Move::Deliver(letter) => {
                    let letter = &self.letters[letter as usize];
                    [1, 4, 8, 16][mix(
                        (letter.from * 16 + letter.to * 2 + usize::from(letter.is_work())) as u64,
                        !seed,
                    ) as usize
                        % 4]
                }
            };
            let Some(mut draw) =
                mix(made.len() as u64, seed).checked_rem(possible.iter().map(weight).sum())
            else {
                return (made, self.outcome(&world).is_none().then_some(Violation::Deadlock));
            };
            let is_drawn =
                |chosen: &&Move| draw.checked_sub(weight(chosen)).map(|rest| draw = rest).is_none();
            let chosen = *possible.iter().find(is_drawn).expect("the draw is below the sum");
            made.push(chosen);
            let effects = self.apply(&mut world, chosen);
            observe(self, &world, &effects);
            if effects.violation.is_some() {
                return (made, effects.violation);
            }
        }
        (made, None)
    }
}

impl Lesson<'_> {
    pub(crate) fn seeded<D: Detector>(&self, seed: u64) -> Schedule {
        let mut machine = Machine::<D>::new(self);
        let (moves, _) = machine.sample(seed, |_, _, _| {});
        machine.schedule(&moves)
    }

    /// Carries a schedule on to a wrong verdict, if one is near.
    pub(crate) fn to_wrong_verdict<D: Detector>(&self, schedule: Schedule) -> Schedule {
        let mut machine = Machine::<D>::new(self);
        let (mut world, mut moves) = (machine.start(), Vec::new());
        for &step in &schedule.0 {
            let Ok(chosen) = machine.find_move(&world, step) else { return schedule };
            machine.apply(&mut world, chosen);
            moves.push(chosen);
        }
        match Graph::default().search(&mut machine, &world, STATES_TO_WRONG_VERDICT, |violation| {
            violation == Violation::WrongVerdict
        }) {
            Ending::Violated(_, rest) => machine.schedule(&[moves, rest].concat()),
            _ => schedule,
        }
    }

    /// Runs each seed with snapshots. After a violation it searches from ever earlier snapshots, for
    /// as long as that finds one, and keeps the shortest schedule.
    pub(crate) fn hunt<D: Detector>(&self, seeds: impl Iterator<Item = u64>) -> Option<Shortened> {
        seeds.into_iter().find_map(|seed| {
            let mut machine = Machine::<D>::new(self);
            let (mut snapshots, mut steps) = (vec![machine.start()], 0usize);
            let (made, violation) = machine.sample(seed, |_, world, effects| {
                steps += 1;
                snapshots.extend(
                    (steps.is_multiple_of(SNAPSHOT_PERIOD) && effects.violation.is_none())
                        .then(|| world.clone()),
                );
            });
            let mut best = (violation?, made.clone(), made.len());
            for (number, snapshot) in snapshots.iter().enumerate().rev() {
                let Ending::Violated(violation, rest) =
                    Graph::default().search(&mut machine, snapshot, STATES_PER_SNAPSHOT, |_| true)
                else {
                    break;
                };
                best = (
                    violation,
                    [&made[..number * SNAPSHOT_PERIOD], &rest].concat(),
                    number * SNAPSHOT_PERIOD,
                );
            }
            Some(Shortened {
                finding: Finding::Broken(best.0, machine.schedule(&best.1)),
                seed,
                snapshot: best.2,
                original_length: made.len(),
            })
        })
    }

    pub(crate) fn score<D: Detector>(&self, seeds: impl Iterator<Item = u64>) -> Score {
        let mut score = Score::default();
        for seed in seeds {
            let mut quiet_steps = 0;
            let (_, violation) = Machine::<D>::new(self).sample(seed, |machine, world, effects| {
                let work = effects
                    .reaction
                    .sent
                    .iter()
                    .filter(|&&letter| machine.letters[letter as usize].is_work())
                    .count();
                score.solver_messages += work as u64;
                score.control_messages += (effects.reaction.sent.len() - work) as u64;
                if effects.claim == Some(true) {
                    (score.true_announcements, score.delay) =
                        (score.true_announcements + 1, score.delay + quiet_steps);
                }
                quiet_steps = if effects.claim.is_none() && machine.is_quiescent(world, 0) {
                    quiet_steps + 1
                } else {
                    0
                };
            });
            (score.runs, score.failed_runs) =
                (score.runs + 1, score.failed_runs + u64::from(violation.is_some()));
        }
        score
    }
}
