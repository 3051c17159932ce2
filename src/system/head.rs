//! The operator and the priority of each equation, in one byte where priorities are few.

use crate::graph::Operator;
use crate::memory::PagedVec;

/// All of an equation but its successors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head(u32);

impl Head {
    pub const MAX_PRIORITY: u32 = u32::MAX >> 2;
    const OR: u32 = 1;
    const ABSORBED: u32 = 2;

    /// An equation is `absorbed` if it has the constant that decides it, as `X or true` has.
    #[inline(always)]
    pub fn new(operator: Operator, absorbed: bool, priority: u32) -> Head {
        let flags =
            u32::from(operator == Operator::Or) * Head::OR + u32::from(absorbed) * Head::ABSORBED;
        Head(flags).with_priority(priority)
    }

    #[inline(always)]
    pub fn with_priority(self, priority: u32) -> Head {
        debug_assert!(priority <= Head::MAX_PRIORITY);
        Head(self.0 & (Head::OR | Head::ABSORBED) | priority << 2)
    }

    #[inline(always)]
    pub fn priority(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    pub fn operator(self) -> Operator {
        if (self.0 & Head::OR != 0) != self.is_absorbed() { Operator::Or } else { Operator::And }
    }

    #[inline(always)]
    pub fn is_absorbed(self) -> bool {
        self.0 & Head::ABSORBED != 0
    }
}

#[derive(Debug, Default, Hash)]
pub(crate) struct Heads {
    pub(super) low_bytes: PagedVec<u8>,
    /// The other bits, as far as the last head that has any.
    high_bits: PagedVec<u32>,
}

impl Heads {
    /// Priorities below this need only the low byte.
    pub(super) const FEW_PRIORITIES: usize = 64;

    pub fn len(&self) -> usize {
        self.low_bytes.len()
    }

    pub(super) fn has_few_priorities(&self) -> bool {
        self.high_bits.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, variable: u32) -> Head {
        Head(self.low(variable).0 | self.high_bits.get(variable as usize).copied().unwrap_or(0))
    }

    /// The head, but for the high bits of its priority.
    #[inline(always)]
    pub(super) fn low(&self, variable: u32) -> Head {
        Head(self.low_bytes[variable as usize].into())
    }

    /// Raises a priority that is 0 or 1.
    #[inline]
    pub fn raise_priority(&mut self, variable: u32, priority: u32) {
        let head = self.low(variable).with_priority(priority);
        self.low_bytes[variable as usize] = head.0 as u8;
        if head.0 > 0xFF {
            self.high_bits.grow_to(self.low_bytes.len());
            self.high_bits[variable as usize] = head.0 & !0xFF;
        }
    }

    pub(super) fn extend(&mut self, heads: &[Head]) {
        if heads.iter().fold(0, |bits, head| bits | head.0) > 0xFF {
            self.high_bits.grow_to(self.len());
            self.high_bits.extend(heads.iter().map(|head| head.0 & !0xFF));
        }
        self.low_bytes.extend(heads.iter().map(|head| head.0 as u8));
    }
}
