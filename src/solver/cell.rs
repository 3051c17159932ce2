//! The eight bytes that a node keeps for each variable.
//!
//! A variable only moves forward: absent, waiting (for expansion), open, settled. Each step sets
//! one more bit, so that the hot loops need no branch.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::dependencies::Link;
use crate::graph::{Operator, Sign};

const DISCOVERED: u32 = 1;
const EXPANDED: u32 = 1 << 1;
const SETTLED: u32 = 1 << 2;
const OR: u32 = 1 << 3;
const NU: u32 = 1 << 4;
const ESSENTIAL: u32 = 1 << 5;
/// While a variable is open, the remaining bits count the successors that have not answered.
const PENDING_SHIFT: u32 = 6;
const ONE_PENDING: u32 = 1 << PENDING_SHIFT;
/// Once it is settled, they hold these flags.
const TRUE: u32 = ONE_PENDING;
const RELAYED: u32 = TRUE << 1;
const WITNESSED: u32 = TRUE << 2;
const JUSTIFIED: u32 = TRUE << 3;

pub(super) const MAX_SUCCESSORS: u32 = u32::MAX >> PENDING_SHIFT;

#[derive(Clone, Copy, Debug, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    /// The list of variables that wait for this one's value.
    pub dependants: Link,
    state: u32,
}

const _: () = assert!(size_of::<Cell>() == 8);

#[inline(always)]
fn flag(flag: u32, is_set: bool) -> u32 {
    flag * u32::from(is_set)
}

impl Cell {
    #[inline(always)]
    pub fn is_absent(self) -> bool {
        self.state == 0
    }

    #[inline(always)]
    pub fn is_open(self) -> bool {
        self.state & (EXPANDED | SETTLED) == EXPANDED
    }

    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.state & SETTLED != 0
    }

    /// The value of this settled variable.
    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.state & TRUE != 0
    }

    #[inline(always)]
    pub fn value(self) -> Option<bool> {
        self.is_settled().then_some(self.is_true())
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

    /// Whether this settled variable had relayed, and so waited for no answer.
    #[inline(always)]
    pub fn has_relayed(self) -> bool {
        self.state & RELAYED != 0
    }

    /// Whether the variable is settled, and one successor is enough to prove its value.
    #[inline(always)]
    pub fn rests_on_one(self) -> bool {
        self.is_settled() & (self.is_true() == self.operator().decisive_value())
    }

    #[inline(always)]
    pub fn is_witnessed(self) -> bool {
        self.state & WITNESSED != 0
    }

    /// Takes in an `Exp`, whether or not it is the first.
    #[inline(always)]
    pub fn discover(&mut self, is_essential: bool) {
        self.state |= DISCOVERED | flag(ESSENTIAL, is_essential);
    }

    /// With no answer `pending`, the variable relays.
    #[inline(always)]
    pub fn open(&mut self, operator: Operator, sign: Sign, pending: u32) {
        debug_assert!(self.state & !ESSENTIAL == DISCOVERED && pending <= MAX_SUCCESSORS);
        self.state |= EXPANDED
            | flag(OR, operator == Operator::Or)
            | flag(NU, sign == Sign::Nu)
            | pending << PENDING_SHIFT;
    }

    /// Counts off a successor's `value`; true if that settles the variable.
    #[inline(always)]
    pub fn take_answer(&mut self, value: bool) -> bool {
        debug_assert!(self.is_settled() || self.state >= ONE_PENDING);
        let is_enough =
            (value == self.operator().decisive_value()) | (self.state >> PENDING_SHIFT == 1);
        let (was_open, counted) = (!self.is_settled(), self.state.wrapping_sub(ONE_PENDING));
        let next = select_unpredictable(is_enough, self.settled(value), counted);
        self.state = select_unpredictable(was_open, next, self.state);
        was_open & is_enough
    }

    #[inline(always)]
    fn settled(self, value: bool) -> u32 {
        self.state & (ONE_PENDING - 1) | SETTLED | flag(TRUE, value)
    }

    #[inline(always)]
    pub fn settle(&mut self, value: bool) {
        debug_assert!(self.is_open());
        self.state = self.settled(value) | flag(RELAYED, self.state < ONE_PENDING);
    }

    #[inline(always)]
    pub fn mark_witnessed(&mut self) {
        debug_assert!(self.rests_on_one());
        self.state |= WITNESSED;
    }

    /// Marks this settled variable as part of the proof; true the first time.
    #[inline(always)]
    pub fn mark_justified(&mut self) -> bool {
        assert!(self.is_settled(), "a proof rests on settled variables only");
        let first = self.state & JUSTIFIED == 0;
        self.state |= JUSTIFIED;
        first
    }
}
