//! A schedule as text.

use std::fmt;
use std::str::FromStr;

use super::Detector;
use super::world::{Machine, Move, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Work(usize),
    /// After this many older messages on the same link.
    Deliver {
        from: usize,
        to: usize,
        overtaken: usize,
    },
}

/// Steps with commas between them: `w1` lets node 1 work, `d0-1` delivers the oldest message from
/// node 0 to node 1, and `d0-1.2` the second oldest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule(pub(super) Vec<Step>);

/// The first step of a schedule that cannot be read, or cannot be taken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {number} of the schedule, `{step}`, {cause}")]
pub struct ScheduleError {
    pub(super) number: usize,
    pub(super) step: String,
    pub(super) cause: String,
}

impl Schedule {
    /// The number of steps.
    pub fn steps(&self) -> usize {
        self.0.len()
    }
}

impl<D: Detector> Machine<'_, D> {
    fn on_link<'w>(
        &'w self,
        world: &'w World,
        from: usize,
        to: usize,
    ) -> impl Iterator<Item = u32> + 'w {
        world.in_flight.iter().copied().filter(move |&letter| {
            (self.letters[letter as usize].from, self.letters[letter as usize].to) == (from, to)
        })
    }

    /// The schedule that makes these moves from the start.
    pub(super) fn schedule(&mut self, moves: &[Move]) -> Schedule {
        let mut world = self.start();
        let step = |&chosen: &Move| {
            let step = match chosen {
                Move::Work(node) => Step::Work(node),
                Move::Deliver(letter) => {
                    let (from, to) =
                        (self.letters[letter as usize].from, self.letters[letter as usize].to);
                    Step::Deliver {
                        from,
                        to,
                        overtaken: self
                            .on_link(&world, from, to)
                            .take_while(|&older| older != letter)
                            .count(),
                    }
                }
            };
            self.apply(&mut world, chosen);
            step
        };
        Schedule(moves.iter().map(step).collect())
    }

    /// The move that `step` is here, or why there is none.
    pub(super) fn find_move(&mut self, world: &World, step: Step) -> Result<Move, String> {
        let mut moves = Vec::new();
        self.moves(world, &mut moves);
        match step {
            _ if self.outcome(world).is_some() => Err("comes after the verdict".to_owned()),
            Step::Work(node) if moves.contains(&Move::Work(node)) => Ok(Move::Work(node)),
            Step::Work(node) if node >= world.stations.len() => {
                Err(format!("is impossible: there is no node {node}"))
            }
            Step::Work(node) => Err(format!("is impossible: node {node} can do nothing now")),
            Step::Deliver { from, to, overtaken } => {
                self.on_link(world, from, to).nth(overtaken).map(Move::Deliver).ok_or_else(|| {
                    format!(
                        "is impossible: messages in flight from node {from} to node {to}: {}",
                        self.on_link(world, from, to).count()
                    )
                })
            }
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Step::Work(node) => write!(formatter, "w{node}"),
            Step::Deliver { from, to, overtaken: 0 } => write!(formatter, "d{from}-{to}"),
            Step::Deliver { from, to, overtaken } => {
                write!(formatter, "d{from}-{to}.{}", overtaken + 1)
            }
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Step::to_string).collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Schedule {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Schedule, ScheduleError> {
        let parse = |word: &str| match word.split_at_checked(1)? {
            ("w", node) => node.parse().ok().map(Step::Work),
            ("d", link) => {
                let (link, position) = link.split_once('.').unwrap_or((link, "1"));
                let (from, to) = link.split_once('-')?;
                Some(Step::Deliver {
                    from: from.parse().ok()?,
                    to: to.parse().ok()?,
                    overtaken: position.parse::<usize>().ok()?.checked_sub(1)?,
                })
            }
            _ => None,
        };
        let words = text.split([',', ' ', '\n', '\r', '\t']).filter(|word| !word.is_empty());
        let cause = "is not like w1, d0-1 or d0-1.2";
        let step = |(word, number): (&str, usize)| {
            parse(word).ok_or_else(|| ScheduleError {
                number,
                step: word.to_owned(),
                cause: cause.to_owned(),
            })
        };
        words.zip(1..).map(step).collect::<Result<_, _>>().map(Schedule)
    }
}
