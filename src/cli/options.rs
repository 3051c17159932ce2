//! The options that mean the same in every command.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::simulated::Simulated;
use crate::{MAX_NODES, Options, Order, Partition};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Common {
    /// The number of nodes [default: the cores available]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_NODES as i64))]
    pub threads: Option<u16>,
    /// Give up after this long, such as 30, 1.5s or 10m
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub timeout: Option<Duration>,
    /// Give up above this much memory, such as 500MB or 16GiB [default: what the machine has free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    pub memory_limit: Option<u64>,
    /// Print the counters of each node, and the time of each stage, on stderr
    #[arg(long, global = true)]
    pub stats: bool,
    /// Print one JSON object in place of the text
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress, notes or explanation
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// A run of `bench`, which wants only the verdict and the statistics.
    #[arg(long, global = true, hide = true)]
    pub measure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Transport {
    /// Threads of this process
    #[default]
    Channel,
    /// One process for each node, on loopback sockets
    Tcp,
    /// A simulated cluster, in virtual time
    Sim,
    /// One MPI rank for each node, under mpirun or srun
    Mpi,
}

// How the solver runs. None of this changes a verdict.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options of the solver")]
pub(super) struct Solving {
    /// What connects the nodes
    #[arg(long, value_enum, default_value_t)]
    pub transport: Transport,
    /// How variables are divided among the nodes
    #[arg(long, value_enum, default_value_t)]
    pub partition: Partition,
    /// The order in which variables are explored [default: breadth-first; linearize goes depth-first]
    #[arg(long, value_enum)]
    pub order: Option<Order>,
    /// Store every dependency, even those that cannot change the verdict
    #[arg(long)]
    pub keep_dependencies: bool,
    #[command(flatten)]
    pub simulated: Simulated,
}

// Lets a script give every command the same options.
#[derive(Args, Clone, Debug)]
pub(super) struct NotSolving {
    /// Has no effect: this command does not run the solver
    #[arg(long, value_enum, hide_possible_values = true)]
    transport: Option<Transport>,
}

impl Common {
    /// The solver's defaults, with the number of nodes that was asked for.
    pub fn solver_options(&self) -> Options {
        let defaults = Options::default();
        Options { nodes: self.threads.map_or(defaults.nodes, usize::from), ..defaults }
    }
}

impl Solving {
    pub fn apply(&self, options: Options) -> Options {
        Options {
            partition: self.partition,
            order: self.order.unwrap_or_default(),
            keep_dependencies: self.keep_dependencies,
            ..options
        }
    }
}

/// The name of `value` on the command line.
pub(super) fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is skipped").get_name().to_owned()
}

pub(super) fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 30, 1.5s, 200ms or 10m".to_owned())
}

/// A small bare number is more likely megabytes than bytes, so it is refused.
fn parse_memory(text: &str) -> Result<u64, String> {
    let bytes = parse_size::parse_size(text)
        .ok()
        .filter(|&bytes| bytes >= 1_000_000 || text.parse::<f64>().is_err());
    bytes.ok_or_else(|| "expected a size with a unit, such as 500MB or 16GiB".to_owned())
}
