//! What `demo` and `explore` share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::failure::Failure;
use super::session::Session;
use crate::System;
use crate::format::{Input, read_system};
use crate::teaching::{Lesson, Schedule, example};

const USUAL_NODES: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum DetectorName {
    /// Two counting waves through a coordinator; the one that dsolve uses
    #[default]
    FourCounter,
    /// A coloured token round a ring
    Safra,
    /// A tree of acknowledgements
    DijkstraScholten,
    /// A mistake: believes that all nodes are idle
    IdlePoll,
    /// A mistake: believes one wave of equal counts
    OneWave,
}

/// Evaluates `$body` with `$D` as the type of the named detector.
macro_rules! with_detector {
    ($name:expr, $D:ident => $body:expr) => {
        $crate::cli::lesson::with_detector!($name, $D => $body; FourCounter, Safra, DijkstraScholten, IdlePoll, OneWave)
    };
    ($name:expr, $D:ident => $body:expr; $($detector:ident),*) => {
        match $name {
            $($crate::cli::lesson::DetectorName::$detector => {
                type $D = $crate::teaching::detectors::$detector;
                $body
            })*
        }
    };
}
pub(super) use with_detector;

#[derive(Args)]
pub(super) struct Setting {
    /// A small equation system or game [default: six variables in two blocks]
    pub file: Option<PathBuf>,
    /// Who decides that all work is over
    #[arg(long, value_enum, default_value_t)]
    pub detector: DetectorName,
    /// The messages that an outbox and a link can hold [default: any number]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    capacity: Option<u8>,
    /// Draws the schedule
    #[arg(long, conflicts_with = "schedule")]
    pub seed: Option<u64>,
    /// Replay these steps, such as w0,d0-1,w1
    #[arg(long, value_name = "STEPS")]
    pub schedule: Option<Schedule>,
}

impl Setting {
    pub fn system(&self) -> Result<System, Failure> {
        Ok(self
            .file
            .as_ref()
            .map_or_else(|| Ok(example()), |path| read_system(&Input::open(path)?))?)
    }

    pub fn lesson<'a>(&self, system: &'a System, session: &Session) -> Result<Lesson<'a>, Failure> {
        let lesson = Lesson::new(system, session.common.threads.map_or(USUAL_NODES, usize::from))
            .map_err(Failure::new)?;
        Ok(self.capacity.into_iter().fold(lesson, Lesson::with_capacity))
    }
}
