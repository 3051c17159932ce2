//! The relations that two transition systems can be compared by.

use crate::lts::Bisimilarity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Relation {
    /// Strong bisimilarity; its preorder is simulation
    Strong,
    /// Branching bisimilarity
    Branching,
    /// Divergence-preserving branching bisimilarity
    DpBranching,
    /// Weak bisimilarity, or observational equivalence
    #[cfg_attr(feature = "cli", value(alias = "observational"))]
    Weak,
    /// Divergence-preserving weak bisimilarity
    DpWeak,
    /// tau*.a bisimilarity; its preorder is that of safety
    Taustar,
    /// tau*.a simulation, both ways
    Safety,
    /// Strong simulation, both ways
    Simulation,
    /// The same traces, with tau as a letter
    Trace,
    /// The same traces of visible actions
    WeakTrace,
    /// The same weak traces and stable failures
    Failures,
    /// The same divergences and failures
    FailuresDivergences,
}

/// How one side may answer a step of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Matching {
    Strong,
    Branching,
    Weak,
    Taustar,
}

/// What is observed at the end of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Observation {
    Trace,
    WeakTrace,
    Failures,
    FailuresDivergences,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// `is_bisimulation` if the sides may change roles at every step.
    Steps {
        matching: Matching,
        is_bisimulation: bool,
    },
    Traces(Observation),
}

impl Relation {
    pub fn family(self, is_preorder: bool) -> Family {
        let steps = |matching, is_symmetric: bool| Family::Steps {
            matching,
            is_bisimulation: is_symmetric && !is_preorder,
        };
        match self {
            Relation::Strong => steps(Matching::Strong, true),
            Relation::Branching | Relation::DpBranching => steps(Matching::Branching, true),
            Relation::Weak | Relation::DpWeak => steps(Matching::Weak, true),
            Relation::Taustar => steps(Matching::Taustar, true),
            Relation::Safety => steps(Matching::Taustar, false),
            Relation::Simulation => steps(Matching::Strong, false),
            Relation::Trace => Family::Traces(Observation::Trace),
            Relation::WeakTrace => Family::Traces(Observation::WeakTrace),
            Relation::Failures => Family::Traces(Observation::Failures),
            Relation::FailuresDivergences => Family::Traces(Observation::FailuresDivergences),
        }
    }

    /// The coarsest bisimilarity that implies this relation, and so may be minimised by.
    pub fn bisimilarity(self) -> Bisimilarity {
        use Relation::*;
        match self {
            Strong | Simulation | Trace => Bisimilarity::Strong,
            Branching | Weak | Taustar | Safety | WeakTrace => Bisimilarity::Branching,
            DpBranching | DpWeak | Failures | FailuresDivergences => Bisimilarity::DpBranching,
        }
    }

    pub fn has_preorder(self) -> bool {
        !matches!(self, Relation::DpBranching | Relation::DpWeak)
    }
}
