//! Where a command's nodes run, and this process's part in that.
//!
//! Over sockets and MPI every process runs the same command. The *leader* has node 0; it alone
//! reads pipes, writes files and prints.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use super::failure::Failure;
use super::options::{Solving, Transport, name_of};
use super::session::Session;
use super::simulated::Simulated;
use crate::format::Input;
use crate::netsim::{self, Model};
use crate::solver::{Config, Query};
use crate::transport::cluster::{Cluster, Link, tcp};
use crate::{BooleanGraph, Error, Fact, Options, Solution, Solver};

/// How long a failed worker waits for the leader to end it.
const REPORT_PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Nodes {
    pub solving: Solving,
    /// Unset until MPI has said.
    is_leader: OnceLock<bool>,
    options: OnceLock<Options>,
    cluster: OnceLock<Mutex<Cluster<'static>>>,
    model: OnceLock<Model>,
    workers: tcp::Workers,
    /// Under MPI, the job's processes on this host, lowest rank first.
    neighbours: OnceLock<Vec<u32>>,
}

impl Nodes {
    pub fn new(solving: Solving) -> Nodes {
        let is_leader = match solving.transport {
            Transport::Channel | Transport::Sim => OnceLock::from(true),
            Transport::Tcp => OnceLock::from(!tcp::is_worker()),
            Transport::Mpi => OnceLock::new(),
        };
        Nodes {
            solving,
            is_leader,
            options: OnceLock::new(),
            cluster: OnceLock::new(),
            model: OnceLock::new(),
            workers: tcp::Workers::default(),
            neighbours: OnceLock::new(),
        }
    }

    pub fn is_leader(&self) -> bool {
        self.is_leader.get() == Some(&true)
    }

    /// The processes whose memory this one watches: all of the run on this host, or none.
    pub fn watched_processes(&self) -> Vec<u32> {
        let own = std::process::id();
        match self.neighbours.get() {
            Some(neighbours) if neighbours[0] == own => neighbours.clone(),
            None if self.is_leader() => [vec![own], self.workers.process_ids()].concat(),
            _ => Vec::new(),
        }
    }

    /// Starts or joins the other processes, and says how many threads this one may use for other work.
    pub fn connect(&self, session: &'static Session) -> Result<usize, Failure> {
        let mut options = self.solving.apply(session.common.solver_options());
        let is_simulated = self.solving.transport == Transport::Sim;
        if !is_simulated
            && self.solving.simulated != Simulated::default()
            && !session.common.measure
        {
            return Err(Failure::new("the options of a simulated network need --transport sim"));
        }
        let link = match self.solving.transport {
            Transport::Channel | Transport::Sim => None,
            Transport::Tcp => Some(self.connect_sockets(options.nodes)?),
            Transport::Mpi => Some(self.join_mpi(session.common.threads)?),
        };
        let mut threads = options.nodes.min(options.max_workers);
        if let Some(link) = link {
            options.nodes = link.size() as usize;
            threads = options.max_workers / self.neighbours.get().map_or(options.nodes, Vec::len);
            self.cluster.get_or_init(|| Mutex::new(Cluster::new(link, &session.monitor)));
        }
        if self.solving.transport != Transport::Channel {
            options.max_workers = options.nodes;
        }
        self.options.get_or_init(|| options);
        Ok(threads.max(1))
    }

    fn connect_sockets(&self, nodes: usize) -> Result<Box<dyn Link>, Failure> {
        if nodes > tcp::MAX_PROCESSES {
            return Err(Failure::new(format_args!(
                "--transport tcp takes at most {} nodes",
                tcp::MAX_PROCESSES
            )));
        }
        Ok(Box::new(if self.is_leader() { self.workers.start(nodes)? } else { tcp::join()? }))
    }

    #[cfg(feature = "mpi")]
    fn join_mpi(&self, nodes: Option<u16>) -> Result<Box<dyn Link>, Failure> {
        let (link, neighbours) = crate::transport::cluster::mpi::Mpi::join()?;
        self.is_leader.get_or_init(|| link.rank() == 0);
        self.neighbours.get_or_init(|| neighbours);
        match nodes {
            Some(nodes) if u32::from(nodes) != link.size() => Err(Failure::new(format_args!(
                "--threads {nodes} does not match the {} MPI ranks; each rank is one node",
                link.size()
            ))),
            _ => Ok(Box::new(link)),
        }
    }

    #[cfg(not(feature = "mpi"))]
    fn join_mpi(&self, _nodes: Option<u16>) -> Result<Box<dyn Link>, Failure> {
        Err(Failure::new(
            "this dsolve was built without MPI; install an MPI library and libclang (on Debian: openmpi-bin, \
             libopenmpi-dev and libclang-dev), and build it with `cargo install --path . --features mpi`",
        ))
    }

    /// Opens an input on every process. Each reads a file itself; a pipe's bytes come from the leader.
    pub fn open(&self, path: &Path) -> Result<Input, Failure> {
        let Some(cluster) = self.cluster.get() else { return Ok(Input::open(path)?) };
        if self.is_leader() {
            let input = Input::open(path)?;
            cluster.lock().share_input(input.piped_bytes())?;
            return Ok(input);
        }
        let piped = cluster.lock().next_input()?;
        Ok(piped.map_or_else(
            || Input::open(path),
            |bytes| Ok(Input::from_bytes(path.display().to_string(), bytes)),
        )?)
    }

    /// Runs the solver. Every process gets the verdict, and the leader the facts too.
    pub fn solve<G: BooleanGraph + Hash>(
        &self,
        session: &Session,
        graph: &G,
        query: Query<G::Variable>,
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Failure> {
        let options =
            Options { memory_limit: Some(session.memory_left()), ..self.options.wait().clone() };
        let model =
            (self.solving.transport == Transport::Sim).then(|| self.model(session)).transpose()?;
        session.stage(if model.is_some() { "simulating" } else { "solving" });
        session.record("transport", name_of(&self.solving.transport));
        // These drivers are compiled once for each type of variable, not for each graph.
        let erased: &dyn BooleanGraph<Variable = G::Variable> = graph;
        let config = || Config::new(graph, query, &options);
        let solution = match (model, self.cluster.get()) {
            (Some(model), _) => netsim::run(erased, config()?, model, &session.monitor, sink),
            (None, Some(cluster)) => cluster.lock().run(
                erased,
                config()?,
                &|mut hasher: &mut dyn Hasher| graph.hash(&mut hasher),
                sink,
            ),
            // Beside the cost of a wide variable's successors, a dynamic call is nothing.
            (None, None) if const { size_of::<G::Variable>() > 12 } => {
                Solver::with_options(erased, options.clone())
                    .monitor(&session.monitor)
                    .run(query, sink)
            }
            (None, None) => Solver::with_options(graph, options.clone())
                .monitor(&session.monitor)
                .run(query, sink),
        }?;
        session.record("os_threads", solution.workers);
        session.record(
            if model.is_some() { "simulated_seconds" } else { "solver_seconds" },
            solution.elapsed.as_secs_f64(),
        );
        Ok(solution)
    }

    fn model(&self, session: &Session) -> Result<&Model, Failure> {
        if self.model.get().is_none() {
            session.stage("calibrating");
            let model = self.solving.simulated.model()?;
            session.record("busy_and_idle_times", "simulated");
            session.record("costs", model.costs.to_string());
            self.model.get_or_init(|| model);
        }
        Ok(self.model.wait())
    }

    /// Whether `holds` in any process.
    pub fn anywhere(&self, holds: bool) -> Result<bool, Failure> {
        Ok(self.cluster.get().map_or(Ok(holds), |cluster| cluster.lock().anywhere(holds))?)
    }

    /// Agrees with the other processes that nothing is left to solve.
    pub fn close(&self) -> Result<(), Failure> {
        Ok(self.cluster.get().map_or(Ok(()), |cluster| cluster.lock().close())?)
    }

    /// The first worker process that has died.
    pub fn dead_worker(&self) -> Option<Failure> {
        let (node, process, status) = self.workers.first_failure()?;
        Some(Failure::new(format_args!("node {node} (process {process}) died, with {status}")))
    }

    /// Passes a worker's failure on to the leader. This returns only if the leader does not act.
    pub fn report(&self, session: &Session, failure: &Failure) {
        let error = match failure {
            Failure::Limit(limit) => Error::Limit(*limit),
            Failure::Lost(node) => Error::Lost(*node),
            Failure::Error(message) => Error::Transport(message.clone()),
        };
        // Another thread may be in a run, which has the cluster until it stops.
        session.monitor.cancel();
        if let Some(mut cluster) =
            self.cluster.get().and_then(|cluster| cluster.try_lock_for(Duration::from_secs(2)))
        {
            cluster.report(&error, REPORT_PATIENCE);
        }
    }

    pub fn end_workers(&self) {
        self.workers.end();
    }
}
