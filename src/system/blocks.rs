//! Orders a stored system's variables into blocks by what they depend on, whatever the file says.
//!
//! Invariant: no successor has a greater rank than its variable, and a rank's parity is its sign,
//! even for `nu`. So each rank is a block, and blocks depend on each other without a cycle. Where
//! the system alternates, only the first half holds.

use rayon::prelude::*;

use super::{Heads, System};
use crate::graph::Sign;
use crate::memory::PagedVec;
use crate::scc::{for_each_component, mixed_cycle};

/// With few priorities, a set of them is one word.
const FEW: usize = Heads::FEW_PRIORITIES;
const SCANNED_TOGETHER: u32 = 1 << 14;

/// Two variables of opposite sign that lie on one cycle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the system alternates: {mu} is mu, {nu} is nu, and each depends on the other")]
pub struct Alternation {
    mu: String,
    nu: String,
}

#[derive(Debug)]
pub(crate) enum Blocks {
    Single(Sign),
    ByPriority(Vec<u32>),
    ByVariable(PagedVec<u32>),
}

impl Blocks {
    /// Ranks the variables that `root` reaches, or all of them, unless they alternate.
    pub fn new(system: &System, root: Option<u32>) -> Result<Blocks, Alternation> {
        let describe = |variable| system.names.describe(system.names.name(variable));
        match Blocks::with_alternation(system, root) {
            (_, Some((mu, nu))) => Err(Alternation { mu: describe(mu), nu: describe(nu) }),
            (blocks, None) => Ok(blocks),
        }
    }

    /// Also gives a `mu` and a `nu` variable on one cycle, if there are any.
    pub fn with_alternation(system: &System, root: Option<u32>) -> (Blocks, Option<(u32, u32)>) {
        let priorities =
            (0..system.variables()).map(|variable| system.heads.low(variable).priority());
        let (any_bits, all_bits) =
            priorities.fold((0, u32::MAX), |(any, all), priority| (any | priority, all & priority));
        if (any_bits ^ all_bits) & 1 == 0 {
            return (Blocks::Single(Sign::of_priority(any_bits)), None);
        }
        let mut coarse = Blocks::Single(Sign::Nu);
        if system.heads.has_few_priorities() {
            let edges = edges_between_priorities(system);
            let (ranks, mixed) = rank(
                FEW as u32,
                0..FEW as u32,
                |priority| &edges[priority as usize],
                Sign::of_priority,
            );
            coarse = Blocks::ByPriority(ranks.to_vec());
            if mixed.is_none() {
                return (coarse, None);
            }
        }
        // Where cycles of both signs are everywhere, ranking each variable would gain nothing.
        if let Some(mixed) = mixed_cycle(
            system.variables(),
            root.unwrap_or(0),
            |variable| system.successors(variable),
            |variable| system.sign(variable),
        ) {
            return (coarse, Some(mixed));
        }
        let starts = root.map_or(0..system.variables(), |root| root..root + 1);
        let (ranks, mixed) = rank(
            system.variables(),
            starts,
            |variable| system.successors(variable),
            |variable| system.sign(variable),
        );
        (Blocks::ByVariable(ranks), mixed)
    }

    #[inline(always)]
    pub fn rank(&self, system: &System, variable: u32) -> u32 {
        match self {
            Blocks::Single(sign) => sign.least_priority(),
            Blocks::ByPriority(ranks) => ranks[system.heads.low(variable).priority() as usize],
            Blocks::ByVariable(ranks) => ranks[variable as usize],
        }
    }
}

/// For each priority, the priorities of its variables' successors.
fn edges_between_priorities(system: &System) -> Vec<Vec<u32>> {
    let scan = |slice: u32| {
        let (mut sets, first) = ([0u64; FEW], slice * SCANNED_TOGETHER);
        let heads = &system.heads.low_bytes
            [first as usize..system.variables().min(first + SCANNED_TOGETHER) as usize];
        let mut variable = first as usize;
        // One loop over the edges of many variables has far fewer ends to mispredict.
        for stretch in heads.chunk_by(|one, next| one >> 1 == next >> 1) {
            let edges =
                system.bounds[variable] as usize..system.bounds[variable + stretch.len()] as usize;
            let head = system.heads.low(variable as u32);
            if !head.is_absorbed() {
                let bits = system.targets[edges]
                    .iter()
                    .map(|&target| 1 << system.heads.low(target).priority());
                sets[head.priority() as usize] |= bits.fold(0, |set, bit: u64| set | bit);
            }
            variable += stretch.len();
        }
        sets
    };
    let sets = (0..system.variables().div_ceil(SCANNED_TOGETHER)).into_par_iter().map(scan).reduce(
        || [0; FEW],
        |left, right| std::array::from_fn(|priority| left[priority] | right[priority]),
    );
    sets.iter()
        .map(|set| (0..FEW as u32).filter(|priority| set >> priority & 1 == 1).collect())
        .collect()
}

/// The least ranks that keep the invariant, and a `mu` and a `nu` vertex in one component.
pub(crate) fn rank<'a>(
    count: u32,
    starts: std::ops::Range<u32>,
    successors: impl Fn(u32) -> &'a [u32] + Copy,
    sign: impl Fn(u32) -> Sign,
) -> (PagedVec<u32>, Option<(u32, u32)>) {
    let (mut ranks, mut mixed) = (PagedVec::<u32>::zeroed(count as usize), None);
    for_each_component(count, starts, successors, |members| {
        let with_sign = |wanted| members.iter().copied().find(|&member| sign(member) == wanted);
        let both = with_sign(Sign::Mu).zip(with_sign(Sign::Nu));
        mixed = mixed.or(both);
        let below =
            members.iter().flat_map(|&member| successors(member)).map(|&next| ranks[next as usize]);
        let least = below.max().unwrap_or(0);
        let rank =
            least + u32::from(both.is_some() || Sign::of_priority(least) != sign(members[0]));
        members.iter().for_each(|&member| ranks[member as usize] = rank);
    });
    (ranks, mixed)
}
