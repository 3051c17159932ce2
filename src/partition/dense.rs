//! Deals consecutive numbers to nodes, like cards.
//!
//! Invariant: a number corresponds to exactly one pair of owner and local index, and a node's
//! local indices have no gaps. Each round gives every node one range of `2^range_bits` numbers.

use super::NodeId;
use crate::mix::{mix, reduce};

const ROUND_SALT: u64 = 0x6A09_E667_F3BC_C909;

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Deal {
    nodes: u32,
    /// `2^64 / nodes`, rounded up, divides any `u32` exactly; one less is kept so that it fits.
    reciprocal: u64,
    range_bits: u32,
    /// Whether each round starts at a random node, so that no stride of numbers favours one.
    shuffled: bool,
}

impl Deal {
    pub fn in_ranges(nodes: u32, range_bits: u32) -> Deal {
        Deal { nodes, reciprocal: u64::MAX / u64::from(nodes), range_bits, shuffled: false }
    }

    pub fn shuffled(nodes: u32) -> Deal {
        Deal { shuffled: true, ..Deal::in_ranges(nodes, 0) }
    }

    #[inline(always)]
    fn round(&self, range: u32) -> u32 {
        ((u128::from(self.reciprocal) * (u128::from(range) + 1)) >> 64) as u32
    }

    #[inline(always)]
    fn first_node(&self, round: u32) -> NodeId {
        if self.shuffled { reduce(mix(round.into(), ROUND_SALT) as u32, self.nodes) } else { 0 }
    }

    #[inline(always)]
    fn wrap(&self, node: u32) -> NodeId {
        node.min(node.wrapping_sub(self.nodes))
    }

    #[inline(always)]
    pub fn owner(&self, number: u32) -> NodeId {
        let range = number >> self.range_bits;
        let round = self.round(range);
        self.wrap(range - round * self.nodes + self.first_node(round))
    }

    #[inline(always)]
    pub fn local_index(&self, number: u32) -> u32 {
        let offset = number & ((1 << self.range_bits) - 1);
        self.round(number >> self.range_bits) << self.range_bits | offset
    }

    /// The number at `index` on `node`. The last round may reach past the system's count.
    #[inline(always)]
    pub fn number(&self, node: NodeId, index: u32) -> u64 {
        let round = index >> self.range_bits;
        let turn = self.wrap(node + self.nodes - self.first_node(round));
        let range = u64::from(round) * u64::from(self.nodes) + u64::from(turn);
        range << self.range_bits | u64::from(index & ((1 << self.range_bits) - 1))
    }

    /// How many local indices each node needs for `count` numbers.
    pub fn share(&self, count: u32) -> u64 {
        u64::from(count).div_ceil(u64::from(self.nodes) << self.range_bits) << self.range_bits
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn owner_and_index_give_the_number_back(
            number in prop_oneof![0..5000u32, 0..u32::MAX, u32::MAX - 5000..u32::MAX],
            nodes in prop_oneof![1..5u32, 1..=1024u32],
            range_bits in 0..13u32,
        ) {
            let in_ranges = Deal::in_ranges(nodes, range_bits);
            prop_assert_eq!(in_ranges.owner(number), (number >> range_bits) % nodes);
            for deal in [in_ranges, Deal::shuffled(nodes)] {
                let (owner, index) = (deal.owner(number), deal.local_index(number));
                prop_assert!(owner < nodes && u64::from(index) < deal.share(number + 1));
                prop_assert_eq!(deal.number(owner, index), u64::from(number));
            }
        }
    }
}
