//! Which node owns a variable. Ownership is static, and the same in every process.

mod dense;

pub(crate) use dense::Deal;

use crate::graph::{BooleanGraph, Variable};
use crate::mix::{mix_variable, reduce};

/// A node's number, from 0. Node 0 is also the coordinator.
pub(crate) type NodeId = u32;

const OWNER_SALT: u64 = 0x2545_F491_4F6C_DD1D;
/// Ranges of 4,096 keep neighbours together, yet a frontier still spans many of them.
const RANGE_BITS: u32 = 12;

/// How variables are divided among nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Partition {
    /// Keep neighbours together where the problem says which they are, as most files do, and else hash
    #[default]
    Auto,
    /// Scatter the variables evenly, whatever their numbers
    Hash,
    /// Deal out ranges of consecutive variables in turn, which keeps neighbours on one node
    Range,
}

/// A [`Partition`] applied to one graph and node count.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Owners {
    One,
    Hashed { nodes: u32 },
    ByNeighbourhood { nodes: u32 },
    Dealt(Deal),
}

impl Owners {
    pub fn new<G>(partition: Partition, nodes: u32, graph: &G, root: G::Variable) -> Owners
    where
        G: BooleanGraph + ?Sized,
    {
        match (partition, graph.dense_count()) {
            _ if nodes == 1 => Owners::One,
            (Partition::Auto, None) if graph.neighbourhood(root).is_some() => {
                Owners::ByNeighbourhood { nodes }
            }
            (Partition::Auto | Partition::Hash, None) => Owners::Hashed { nodes },
            (Partition::Hash, Some(_)) => Owners::Dealt(Deal::shuffled(nodes)),
            (Partition::Range, None) => Owners::Dealt(Deal::in_ranges(nodes, RANGE_BITS)),
            (Partition::Auto | Partition::Range, Some(count)) => {
                // Shorter ranges for a small system, so that every node has some.
                let bits = (count / nodes / 4).max(1).ilog2().min(RANGE_BITS);
                Owners::Dealt(Deal::in_ranges(nodes, bits))
            }
        }
    }

    /// How dense variables are numbered on their nodes, if that follows from the owner.
    pub fn deal(&self) -> Option<Deal> {
        match *self {
            Owners::One => Some(Deal::in_ranges(1, 0)),
            Owners::Hashed { .. } | Owners::ByNeighbourhood { .. } => None,
            Owners::Dealt(deal) => Some(deal),
        }
    }

    #[inline(always)]
    pub fn owner<G: BooleanGraph + ?Sized>(&self, graph: &G, variable: G::Variable) -> NodeId {
        match *self {
            Owners::One => 0,
            Owners::Hashed { nodes } => reduce(mix_variable(variable, OWNER_SALT) as u32, nodes),
            Owners::ByNeighbourhood { nodes } => reduce(
                mix_variable(graph.neighbourhood(variable).unwrap_or(0), OWNER_SALT) as u32,
                nodes,
            ),
            Owners::Dealt(deal) => deal.owner(ordinal(variable)),
        }
    }
}

/// The number that a dense variable is: its first four bytes, little-endian.
#[inline(always)]
pub(crate) fn ordinal<V: Variable>(variable: V) -> u32 {
    let (mut bytes, width) = ([0; 4], size_of::<V>().min(4));
    bytes[..width].copy_from_slice(&bytemuck::bytes_of(&variable)[..width]);
    u32::from_le_bytes(bytes)
}

/// The inverse of [`ordinal`].
#[inline(always)]
pub(crate) fn from_ordinal<V: Variable>(ordinal: u32) -> V {
    const { assert!(cfg!(target_endian = "little"), "variables are read as little-endian numbers") };
    let (mut variable, width) = (V::zeroed(), size_of::<V>().min(4));
    bytemuck::bytes_of_mut(&mut variable)[..width].copy_from_slice(&ordinal.to_le_bytes()[..width]);
    variable
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::{Operator, Sign, Solver, Successors};

    /// Its count, and how many consecutive variables are a neighbourhood.
    struct Keys(Option<u32>, Option<u64>);

    impl BooleanGraph for Keys {
        type Variable = u64;

        fn successors(&self, _: u64, _: &mut Successors<u64>) -> Operator {
            Operator::And
        }

        fn sign(&self, _: u64) -> Sign {
            Sign::Nu
        }

        fn dense_count(&self) -> Option<u32> {
            self.0
        }

        fn neighbourhood(&self, key: u64) -> Option<u64> {
            Some(key / self.1?)
        }
    }

    #[test]
    fn hashing_balances_strided_keys() {
        for (stride, dense_count) in [(1, None), (1 << 32, None), (16, Some(1 << 20))] {
            let graph = Keys(dense_count, Some(u64::MAX));
            let (owners, mut loads) = (Owners::new(Partition::Hash, 16, &graph, 0), [0; 16]);
            (0..16_000u64).for_each(|key| loads[owners.owner(&graph, key * stride) as usize] += 1);
            assert!(loads.iter().all(|load| (850..1150).contains(load)), "{stride}: {loads:?}");
        }
    }

    #[test]
    fn a_dense_graph_with_neighbourhoods_is_solved_whole() {
        let mut count = 0;
        Solver::new(&Keys(Some(50), Some(10))).nodes(2).solve_all(0, |_| count += 1).unwrap();
        assert_eq!(count, 50);
    }

    #[test]
    fn a_neighbourhood_has_one_owner_and_each_node_its_share_of_them() {
        let graph = Keys(None, Some(10));
        let (owners, mut loads) = (Owners::new(Partition::Auto, 4, &graph, 0), [0; 4]);
        for first in (0..40_000).step_by(10) {
            assert_eq!(owners.owner(&graph, first), owners.owner(&graph, first + 9));
            loads[owners.owner(&graph, first) as usize] += 1;
        }
        assert!(loads.iter().all(|load| (850..1150).contains(load)), "{loads:?}");
    }
}
