//! A parsed formula. Terms lie in one list and name each other by position, so nothing recurses to drop them.

use foldhash::HashMap;

use crate::graph::{Operator, Sign};

pub(crate) type TermId = usize;

/// State, regular and action formulas; the parser lets each stand only where it may.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Constant(bool),
    Not(TermId),
    Junction(Operator, Vec<TermId>),
    /// `forall` is an `And` over the sort's values.
    Quantifier {
        operator: Operator,
        name: String,
        sort: String,
        body: TermId,
    },
    /// `val(left == right)`.
    Equal(String, String),

    Variable(String),
    Fixpoint {
        sign: Sign,
        name: String,
        body: TermId,
    },
    /// A box is an `And` over the paths.
    Modality {
        operator: Operator,
        paths: TermId,
        body: TermId,
    },

    Sequence(Vec<TermId>),
    Choice(Vec<TermId>),
    Repetition {
        body: TermId,
        may_be_empty: bool,
    },

    Tau,
    /// The words and signs of `a(1, d)|b`.
    MultiAction(Vec<String>),
    Label(Vec<u8>),
    Pattern(regex_lite::Regex),
}

/// The values of each sort; `None` for one that is not a plain enumeration.
pub(crate) type Sorts = HashMap<String, Option<Vec<String>>>;

#[derive(Debug, Default)]
pub(crate) struct Formula {
    /// Each with its offset in the text.
    pub terms: Vec<(usize, Term)>,
    pub root: TermId,
    pub sorts: Sorts,
    pub(super) file: String,
    pub(super) text: Vec<u8>,
}
