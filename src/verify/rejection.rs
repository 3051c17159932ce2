//! Why a diagnostic is no proof.

use crate::graph::Sign;
use crate::system::System;

/// Why a diagnostic does not prove what it claims.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{subject} {reason}")]
pub struct Rejection {
    subject: String,
    reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Reason {
    #[error("is not in the diagnostic")]
    Absent,
    #[error("is not in the system")]
    Foreign,
    #[error("is the constant {0} in the system")]
    Constant(bool),
    #[error("is a constant in the diagnostic, but not in the system")]
    NoConstant,
    #[error("is {0} in the system, but not in the diagnostic")]
    Sign(Sign),
    #[error("has another operator in the system")]
    Operator,
    #[error("does not depend on {0} in the system")]
    ExtraEdge(String),
    #[error("is {value} only if {successor} is, but the diagnostic leaves that edge out")]
    MissingEdge { value: bool, successor: String },
    #[error("rests on itself, and a {sign} cycle cannot prove it {}", !sign.default_value())]
    Circular { sign: Sign },
    #[error("is the constant {0}, but what rests on it should be {other}", other = !.0)]
    WrongLeaf(bool),
    #[error("rests on both true and false variables")]
    Mixed,
    #[error("is said to be won by one player, but the other can take the play there")]
    Contested,
    #[error("is said to be won by its owner, but has no move")]
    NoMove,
    #[error("is listed twice")]
    Repeated,
}

impl Rejection {
    pub(super) fn new(part: &System, variable: u32, reason: Reason) -> Rejection {
        Rejection { subject: part.names().describe(part.names().name(variable)), reason }
    }

    pub(super) fn about(subject: String, reason: Reason) -> Rejection {
        Rejection { subject, reason }
    }

    pub(super) fn absent(label: &str) -> Rejection {
        Rejection { subject: label.to_owned(), reason: Reason::Absent }
    }
}
