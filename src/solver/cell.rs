//! The eight bytes that a node keeps for each variable.
//!
//! A variable only moves forward: absent, waiting (for expansion), open, settled.

use bytemuck::Zeroable;

use super::dependencies::Link;
use crate::graph::{Operator, Sign};

const STATUS: u32 = 0b11;
const WAITING: u32 = 1;
const OPEN: u32 = 2;
const SETTLED: u32 = 3;
const OR: u32 = 1 << 2;
const NU: u32 = 1 << 3;
const ESSENTIAL: u32 = 1 << 4;
/// While a variable is open, the remaining bits count the successors that have not answered.
const PENDING_SHIFT: u32 = 5;
/// Once it is settled, they hold these flags.
const TRUE: u32 = 1 << PENDING_SHIFT;
const WITNESSED: u32 = TRUE << 1;
const JUSTIFIED: u32 = TRUE << 2;

pub(super) const MAX_SUCCESSORS: u32 = u32::MAX >> PENDING_SHIFT;

#[derive(Clone, Copy, Debug, Hash, Zeroable)]
pub(super) struct Cell {
    /// The list of variables that wait for this one's value.
    pub dependants: Link,
    state: u32,
}

const _: () = assert!(size_of::<Cell>() == 8);

impl Cell {
    #[inline(always)]
    pub fn is_absent(self) -> bool {
        self.state == 0
    }

    #[inline(always)]
    pub fn is_open(self) -> bool {
        self.state & STATUS == OPEN
    }

    #[inline(always)]
    pub fn value(self) -> Option<bool> {
        (self.state & STATUS == SETTLED).then_some(self.state & TRUE != 0)
    }

    #[inline(always)]
    pub fn operator(self) -> Operator {
        if self.state & OR != 0 { Operator::Or } else { Operator::And }
    }

    #[inline(always)]
    pub fn sign(self) -> Sign {
        if self.state & NU != 0 { Sign::Nu } else { Sign::Mu }
    }

    #[inline(always)]
    pub fn is_essential(self) -> bool {
        self.state & ESSENTIAL != 0
    }

    /// Whether this open variable relayed, and so waits for no answer.
    #[inline(always)]
    pub fn has_relayed(self) -> bool {
        self.state >> PENDING_SHIFT == 0
    }

    /// Whether one successor is enough to prove this settled variable's value.
    #[inline(always)]
    pub fn rests_on_one(self) -> bool {
        self.value() == Some(self.operator().decisive_value())
    }

    #[inline(always)]
    pub fn is_witnessed(self) -> bool {
        self.state & WITNESSED != 0
    }

    #[inline(always)]
    pub fn discover(&mut self) {
        debug_assert!(self.is_absent());
        self.state = WAITING;
    }

    #[inline(always)]
    pub fn mark_essential(&mut self) {
        self.state |= ESSENTIAL;
    }

    #[inline(always)]
    pub fn open(&mut self, operator: Operator, sign: Sign, pending: u32) {
        debug_assert!(self.state & STATUS == WAITING && pending <= MAX_SUCCESSORS);
        self.state = self.state & ESSENTIAL
            | OPEN
            | if operator == Operator::Or { OR } else { 0 }
            | if sign == Sign::Nu { NU } else { 0 }
            | pending << PENDING_SHIFT;
    }

    /// Whether a successor's `value` settles this open variable. If not, it is counted off.
    #[inline(always)]
    pub fn is_settled_by(&mut self, value: bool) -> bool {
        debug_assert!(self.is_open() && !self.has_relayed());
        let settles =
            (value == self.operator().decisive_value()) | (self.state >> PENDING_SHIFT == 1);
        self.state -= u32::from(!settles) << PENDING_SHIFT;
        settles
    }

    #[inline(always)]
    pub fn settle(&mut self, value: bool) {
        debug_assert!(self.is_open());
        self.state = self.state & (OR | NU | ESSENTIAL) | SETTLED | if value { TRUE } else { 0 };
    }

    #[inline(always)]
    pub fn mark_witnessed(&mut self) {
        debug_assert!(self.rests_on_one());
        self.state |= WITNESSED;
    }

    /// Marks this settled variable as part of the proof; true the first time.
    #[inline(always)]
    pub fn mark_justified(&mut self) -> bool {
        assert!(self.value().is_some(), "a proof rests on settled variables only");
        let first = self.state & JUSTIFIED == 0;
        self.state |= JUSTIFIED;
        first
    }
}
