//! Distributed termination, to watch and to break: the real nodes on a simulated network whose
//! schedule can be chosen, with any [`Detector`]. `examples/detector.rs` plugs one in.

mod detector;
pub(crate) mod detectors;
mod sampling;
mod schedule;
mod search;
mod station;
mod story;
#[cfg(test)]
mod tests;
mod world;

pub use detector::{Detector, Port};
pub(crate) use sampling::Score;
pub use schedule::{Schedule, ScheduleError};
pub use search::{Finding, Violation};
pub(crate) use story::Story;

use crate::encode::Explicit;
use crate::format::{Input, read_system};
use crate::solver::{Config, Evidence, Options, Query, Scope};
use crate::{Solver, System};

/// The most nodes of a [`Lesson`].
pub const MAX_NODES: usize = 8;
/// The most variables of a [`Lesson`]. Every state of a node is kept.
pub const MAX_VARIABLES: u32 = 500;

/// Six variables in two blocks. Only termination can show that `X1` is true, and stopping early makes it false.
pub fn example() -> System {
    let text = include_str!("../../data/lesson.txt");
    read_system(&Input::from_bytes("lesson.txt", text)).expect("the example is valid")
}

/// Why a system cannot be a [`Lesson`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LessonError(String);

/// A small system on a few nodes. Every message has one record, so that each can be told.
#[derive(Debug)]
pub struct Lesson<'a> {
    system: &'a System,
    graph: Explicit<'a>,
    config: Config<u32>,
    /// The most messages in flight on one link.
    window: Option<u8>,
    value: bool,
}

impl<'a> Lesson<'a> {
    /// The default variable of `system`, on 2 to [`MAX_NODES`] nodes.
    pub fn new(system: &'a System, nodes: usize) -> Result<Self, LessonError> {
        let refuse = |cause: &dyn std::fmt::Display| LessonError(cause.to_string());
        if !(2..=MAX_NODES).contains(&nodes) {
            return Err(refuse(&format_args!("a lesson needs from 2 to {MAX_NODES} nodes")));
        }
        if system.variables() > MAX_VARIABLES {
            return Err(refuse(&format_args!(
                "the system has {} variables; the limit is {MAX_VARIABLES}",
                system.variables()
            )));
        }
        let root = system
            .default_variable()
            .ok_or_else(|| refuse(&"the system has no default variable"))?;
        let graph = Explicit::from_root(system, Some(root)).map_err(|cause| refuse(&cause))?;
        let value = Solver::new(&graph).nodes(1).solve(root).map_err(|cause| refuse(&cause))?.value;
        let options = Options { nodes, keep_dependencies: true, ..Options::default() };
        let config = Config::new(
            &graph,
            Query { root, scope: Scope::Root, evidence: Evidence::None },
            &options,
        )
        .map_err(|cause| refuse(&cause))?;
        let config = Config {
            batch_records: 1,
            queued_batches: usize::MAX,
            explores_in_rounds: false,
            ..config
        };
        Ok(Lesson { system, graph, config, window: None, value })
    }

    /// Lets each outbox and each link hold only this many messages, at least one.
    #[must_use]
    pub fn with_capacity(mut self, messages: u8) -> Self {
        (self.window, self.config.queued_batches) = (Some(messages.max(1)), messages.max(1).into());
        self
    }

    /// Searches all schedules, or the first `most_states` states.
    pub fn explore<D: Detector>(&self, most_states: usize) -> Finding {
        search::explore(&mut world::Machine::<D>::new(self), most_states)
    }

    /// Tells what happens under `schedule`, a step at a time.
    pub fn replay<D: Detector>(&self, schedule: &Schedule) -> Result<String, ScheduleError> {
        Ok(Story::tell::<D>(self, schedule)?.to_string())
    }

    fn nodes(&self) -> usize {
        self.config.nodes as usize
    }
}
