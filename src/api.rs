//! [`Solver`]: the library's front door.

use std::time::{Duration, Instant};

use crate::graph::{BooleanGraph, Fact};
use crate::lts::MAX_TRANSITIONS;
use crate::lts::network::TooLarge;
use crate::solver::{Config, Counters, Error, Evidence, Limit, Options, Query, Scope};
use crate::transport::{Monitor, channel};

/// Solves a [`BooleanGraph`] on the fly. The [crate documentation](crate) has an example.
#[derive(Debug)]
pub struct Solver<'a, G: ?Sized> {
    graph: &'a G,
    options: Options,
    monitor: Option<&'a Monitor>,
}

/// The answer of a run, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The value of the root.
    pub value: bool,
    /// The counters of each node; they can be summed.
    pub nodes: Vec<Counters>,
    /// The most OS threads that ran nodes at one time.
    pub workers: usize,
    /// The wall-clock time of the run.
    pub elapsed: Duration,
}

impl<'a, G: BooleanGraph + ?Sized> Solver<'a, G> {
    /// A solver with the default [`Options`]: one node for each core, and no limits.
    pub fn new(graph: &'a G) -> Self {
        Solver::with_options(graph, Options::default())
    }

    /// A solver with the given settings.
    pub fn with_options(graph: &'a G, options: Options) -> Self {
        Solver { graph, options, monitor: None }
    }

    /// Sets the number of nodes.
    #[must_use]
    pub fn nodes(mut self, nodes: usize) -> Self {
        self.options.nodes = nodes;
        self
    }

    /// Lets other threads watch and cancel runs through `monitor`, one run at a time.
    #[must_use]
    pub fn monitor(mut self, monitor: &'a Monitor) -> Self {
        self.monitor = Some(monitor);
        self
    }

    /// Finds the value of `root`, exploring no more of the graph than it has to.
    pub fn solve(&self, root: G::Variable) -> Result<Solution, Error> {
        self.run(Query { root, scope: Scope::Root, evidence: Evidence::None }, &mut |_| {})
    }

    /// Finds the value of every variable in [`Scope::All`], and passes each to `sink` in no fixed order.
    pub fn solve_all(
        &self,
        root: G::Variable,
        mut sink: impl FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Error> {
        self.run(Query { root, scope: Scope::All, evidence: Evidence::Values }, &mut sink)
    }

    /// Solves the variables in `scope` and passes their proof to `sink`: one [`Fact`] for each of
    /// them and for each variable that they rest on, in no fixed order.
    pub fn prove(
        &self,
        root: G::Variable,
        scope: Scope,
        mut sink: impl FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Error> {
        self.run(Query { root, scope, evidence: Evidence::Proof }, &mut sink)
    }

    pub(crate) fn run(
        &self,
        query: Query<G::Variable>,
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Error> {
        let (started, private) = (Instant::now(), Monitor::default());
        let monitor = self.monitor.unwrap_or(&private);
        let config = Config::new(self.graph, query, &self.options)?;
        let (value, workers) = channel::run(self.graph, config, &self.options, monitor, sink)?;
        Ok(Solution { value, nodes: monitor.counters(), workers, elapsed: started.elapsed() })
    }
}

impl From<TooLarge> for Error {
    fn from(_: TooLarge) -> Error {
        Limit::Capacity { what: "stored states or transitions", most: MAX_TRANSITIONS }.into()
    }
}

/// Runs the solver for a front end, on whatever nodes the user has chosen.
pub(crate) trait Engine {
    type Error: From<Error>;

    fn value<G: BooleanGraph + std::hash::Hash>(
        &self,
        graph: &G,
        root: G::Variable,
    ) -> Result<bool, Self::Error>;

    /// Whether `holds` in any process of the run. All of them must ask.
    fn anywhere(&self, holds: bool) -> Result<bool, Self::Error> {
        Ok(holds)
    }

    /// Tells the user of a change of method.
    fn note(&self, _message: &str) {}

    /// Says what the front end does between two runs.
    fn stage(&self, _stage: &'static str) {}
}

#[cfg(test)]
impl Engine for Options {
    type Error = Error;

    fn value<G: BooleanGraph>(&self, graph: &G, root: G::Variable) -> Result<bool, Error> {
        Ok(Solver::with_options(graph, self.clone()).solve(root)?.value)
    }
}
