//! Why a command ends without its result.

use std::fmt::Display;

use crate::format::ReadError;
use crate::{Alternation, Error, Limit};

#[derive(Debug)]
pub(super) enum Failure {
    /// The answer is unknown.
    Limit(Limit),
    /// This node is gone, for a reason that the leader may be able to find.
    Lost(u32),
    Error(String),
}

impl Failure {
    pub fn new(message: impl Display) -> Failure {
        Failure::Error(message.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Limit(limit) => Failure::Limit(limit),
            Error::Lost(node) => Failure::Lost(node),
            other => Failure::new(other),
        }
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Failure {
        Failure::new(error)
    }
}

impl From<Alternation> for Failure {
    fn from(alternation: Alternation) -> Failure {
        Failure::new(format_args!(
            "{alternation}; CADP's format cannot say which of them dominates"
        ))
    }
}
