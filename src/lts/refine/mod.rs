//! Signature refinement that signs only the states whose successors have moved (Jacobs and Wissmann).
//!
//! Invariant: bisimilar states are in one block. The *clean* states of a block have one signature.
//! A *dirty* state has a step, perhaps after inert ones, into a block that is newer than its own
//! block's last split; so it differs from the clean ones, unless there are none.

mod deep;
mod partition;
mod round;
mod sign;
mod signatures;
mod soil;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use super::{Lts, Transition};
use crate::edges::Edges;
use crate::memory::PagedVec;
use partition::Partition;
use round::Round;
use signatures::Signatures;

/// Work is counted in states and transitions signed. Less than this is never held or shared out.
const LITTLE_WORK: usize = if cfg!(test) { 4 } else { 4096 };
/// Rounds that have signed the whole system this many times over suggest a ladder.
const PASSES_BEFORE_DEEP: usize = if cfg!(test) { 1 } else { 16 };

struct Refiner<'a> {
    lts: &'a Lts,
    is_branching: bool,
    partition: Partition,
    /// The class of each state of a block that is being signed, if signatures are inductive.
    class_of: Vec<AtomicU32>,
    /// The sources of the tau steps, if they are special, and of the others.
    predecessors: OnceLock<[Edges; 2]>,
    spare_scans: u32,
}

/// The block of each state. For branching bisimilarity, every tau step must go to a lower state.
pub(super) fn refine(lts: &Lts, is_branching: bool) -> PagedVec<u32> {
    let states = lts.states() as usize;
    let mut refiner = Refiner {
        lts,
        is_branching,
        partition: Partition::new(PagedVec::zeroed(states)),
        class_of: (0..if is_branching { states } else { 0 }).map(|_| AtomicU32::new(0)).collect(),
        predecessors: OnceLock::new(),
        spare_scans: soil::SCANS_BEFORE_PREDECESSORS,
    };
    let mut round = Round::first(&refiner.partition);
    let (mut signatures, mut work_since_deep) = (Signatures::default(), 0);
    while !round.is_over() {
        let (work, first_new) = (round.plan(&refiner), refiner.partition.blocks.len());
        refiner.sign_round(&mut round, work, &mut signatures);
        round.split(&mut refiner.partition);
        refiner.soil(first_new, &mut round);
        refiner.partition.tidy();
        work_since_deep += work;
        if is_branching
            && work_since_deep > PASSES_BEFORE_DEEP * (states + lts.transitions.len())
            && refiner.partition.blocks.len() > first_new
        {
            let active = round.active_blocks(&refiner.partition);
            refiner.partition = Partition::new(deep::split_well_founded(&refiner, &active));
            (round, work_since_deep) = (Round::first(&refiner.partition), 0);
        }
    }
    refiner.partition.block_of
}

impl Refiner<'_> {
    fn predecessors(&self) -> &[Edges; 2] {
        let (lts, is_branching) = (self.lts, self.is_branching);
        let build = |wants_taus: bool| {
            let pairs = |source| {
                let special = if is_branching { lts.taus(source).len() } else { 0 };
                let (taus, others) = lts.outgoing(source).split_at(special);
                let pair = move |step: &Transition| (step.target, source);
                if wants_taus { taus } else { others }.iter().map(pair)
            };
            let states = if wants_taus && !is_branching { 0 } else { lts.states() };
            Edges::sort(states as usize, || (0..states).flat_map(pairs))
        };
        self.predecessors.get_or_init(|| rayon::join(|| build(true), || build(false)).into())
    }
}
