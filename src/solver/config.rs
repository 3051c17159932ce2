//! What the user chooses, and what all nodes of a run derive from it.

use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::time::Duration;

use super::dependencies::Widths;
use super::error::Error;
use super::message::Record;
use crate::graph::{BooleanGraph, Sign};
use crate::partition::{Deal, Owners, Partition};

/// The most nodes that a run may have.
pub const MAX_NODES: usize = 1024;

/// The part-filled batches of all nodes on one core should fit in its cache.
const LANE_BYTES: usize = 128 << 10;
/// A node that has a core to itself fills larger batches, so that messages cost less.
const OWN_CORE_LANE_BYTES: usize = 512 << 10;
const QUEUED_BATCHES: usize = 8;
/// Above this many variables, a local search seldom touches enough of an array to repay it.
const DENSE_SEARCH_LIMIT: u32 = 1 << 29;

/// The order in which variables are explored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Order {
    /// Oldest variable first, each node at its own pace
    #[default]
    BreadthFirst,
    /// Newest variable first, on each node
    DepthFirst,
    /// Breadth-first, with all nodes finishing one distance from the root before the next
    Levels,
}

/// Which variables a run must settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The root; the run stops as soon as it is known.
    Root,
    /// Every variable that the root reaches, and in a dense graph all the others too.
    All,
}

/// The settings of a run. None of them changes a verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The number of nodes, from 1 to [`MAX_NODES`]. The default is the number of cores.
    pub nodes: usize,
    /// The most OS threads that run the nodes. The default is the number of cores.
    pub max_workers: usize,
    /// How variables are divided among the nodes.
    pub partition: Partition,
    /// The order in which variables are explored.
    pub order: Order,
    /// Store every dependency, even those that cannot change the root's value.
    pub keep_dependencies: bool,
    /// Messages in a batch, and batches in a queue. The default is tuned to the number of nodes.
    pub buffer_capacity: Option<NonZeroUsize>,
    /// Give up after this long.
    pub timeout: Option<Duration>,
    /// Give up when the nodes' tables together need more bytes than this.
    pub memory_limit: Option<u64>,
}

impl Default for Options {
    fn default() -> Options {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Options {
            nodes: cores.min(MAX_NODES),
            max_workers: cores,
            partition: Partition::default(),
            order: Order::default(),
            keep_dependencies: false,
            buffer_capacity: None,
            timeout: None,
            memory_limit: None,
        }
    }
}

/// The facts that a run sends to the coordinator, after the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Evidence {
    None,
    /// Only with [`Scope::All`].
    Values,
    Proof,
}

/// What a run is asked.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Query<V> {
    pub root: V,
    pub scope: Scope,
    pub evidence: Evidence,
}

impl<V> Query<V> {
    #[inline(always)]
    pub fn wants_proof(&self) -> bool {
        self.evidence == Evidence::Proof
    }

    pub fn wants_only_the_verdict(&self) -> bool {
        self.scope == Scope::Root && !self.wants_proof()
    }
}

/// What every node of a run agrees on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Config<V> {
    pub query: Query<V>,
    pub root_sign: Sign,
    pub root_stratum: u8,
    pub nodes: u32,
    pub owners: Owners,
    /// The numbering and the count of variables, if tables are plain arrays.
    pub dense: Option<(Deal, u32)>,
    pub order: Order,
    /// Whether essential variables relay instead of storing dependencies; see `forward`.
    pub relays: bool,
    /// Whether the search pauses now and then, because that could end the run sooner.
    pub explores_in_rounds: bool,
    pub batch_records: usize,
    pub queued_batches: usize,
}

impl<V: Copy> Config<V> {
    pub fn new<G>(graph: &G, query: Query<V>, options: &Options) -> Result<Self, Error>
    where
        G: BooleanGraph<Variable = V> + ?Sized,
    {
        if !(1..=MAX_NODES).contains(&options.nodes) {
            return Err(Error::NodeCount(options.nodes));
        }
        let nodes = options.nodes as u32;
        let owners = Owners::new(options.partition, nodes, graph, query.root);
        let repays_an_array = |count: u32| {
            let fits = options.memory_limit.is_none_or(|limit| u64::from(count) * 16 <= limit);
            query.scope == Scope::All || (fits && count <= DENSE_SEARCH_LIMIT)
        };
        let dense = match (owners.deal(), graph.dense_count()) {
            (Some(deal), Some(count)) if repays_an_array(count) => {
                Widths::new(nodes).check_variables(deal.share(count))?;
                Some((deal, count))
            }
            _ => None,
        };
        let lane_bytes =
            if options.max_workers >= options.nodes { OWN_CORE_LANE_BYTES } else { LANE_BYTES };
        let tuned_batch = (lane_bytes / size_of::<Record<V>>() / options.nodes).clamp(64, 2048);
        let relays = query.wants_only_the_verdict() && !options.keep_dependencies;
        Ok(Config {
            query,
            root_sign: graph.sign(query.root),
            root_stratum: graph.stratum(query.root),
            nodes,
            owners,
            dense,
            order: options.order,
            relays,
            explores_in_rounds: query.scope == Scope::Root
                && (relays || graph.stratum(query.root) > 0),
            batch_records: options.buffer_capacity.map_or(tuned_batch, NonZeroUsize::get),
            queued_batches: options.buffer_capacity.map_or(QUEUED_BATCHES, NonZeroUsize::get),
        })
    }
}

/// Covers what processes must agree on. Each may choose its own kind of table.
impl<V: Hash> Hash for Config<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.query, self.nodes, self.owners, self.order, self.relays, self.batch_records)
            .hash(hasher);
    }
}
