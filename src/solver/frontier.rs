//! The variables that wait for expansion, by stratum, and how many of them may be expanded now.
//!
//! Invariant: a stratum's `queue` lists its expanded variables and then, unless the search is
//! depth-first, its waiting ones. Inner strata go first, so that they can close early.

use std::ops::Range;

use super::config::Order;
use super::message::{Backlog, Grant};
use super::table::Table;
use crate::graph::{MAX_STRATA, Sign, Variable};
use crate::memory::PagedVec;

#[derive(Clone, Debug, Default, Hash)]
struct Stratum {
    queue: PagedVec<u32>,
    expanded: usize,
    stack: Vec<u32>,
    allowance: u64,
    waiting_at_report: usize,
    /// A bit for each sign that was ever expanded here.
    signs: u8,
    /// For each sign, where in `queue` a variable may still be open.
    open_from: [usize; 2],
}

impl Stratum {
    #[inline(always)]
    fn waiting(&self) -> usize {
        self.queue.len() - self.expanded + self.stack.len()
    }

    fn renew(&mut self, number: usize, grant: Grant) {
        self.allowance = match grant {
            Grant::Unlimited => u64::MAX,
            // Inner work must catch up with what the focus adds, or it would never close. The
            // trickle finds an easy answer in an outer block even when an inner one is endless.
            Grant::Round { focus, quota } => match number.cmp(&focus.into()) {
                std::cmp::Ordering::Less => 4 * u64::from(quota),
                std::cmp::Ordering::Equal => quota.into(),
                std::cmp::Ordering::Greater => quota.isqrt().into(),
            },
            Grant::Level => self.waiting_at_report as u64,
            Grant::Nothing => 0,
        };
    }
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Frontier {
    strata: Vec<Stratum>,
    depth_first: bool,
    grant: Grant,
    /// One bit for each stratum that has both a waiting variable and allowance.
    ready: u64,
}

impl Frontier {
    pub fn new(order: Order, grant: Grant) -> Frontier {
        Frontier { strata: Vec::new(), depth_first: order == Order::DepthFirst, grant, ready: 0 }
    }

    pub fn bytes(&self) -> usize {
        let bytes =
            |stratum: &Stratum| stratum.queue.bytes() + stratum.stack.capacity() * size_of::<u32>();
        self.strata.iter().map(bytes).sum()
    }

    pub fn grant(&mut self, grant: Grant) {
        (self.grant, self.ready) = (grant, 0);
        for (number, stratum) in self.strata.iter_mut().enumerate() {
            stratum.renew(number, grant);
            self.ready |= u64::from(stratum.allowance > 0 && stratum.waiting() > 0) << number;
        }
    }

    /// Adds variables, each given by its stratum and its index.
    #[inline(always)]
    pub fn push_all(&mut self, variables: impl Iterator<Item = (u8, u32)>) {
        let mut ready = self.ready;
        for (number, index) in variables {
            if usize::from(number) >= self.strata.len() {
                self.add_strata(number.into());
            }
            let stratum = &mut self.strata[usize::from(number)];
            if self.depth_first {
                stratum.stack.push(index);
            } else {
                stratum.queue.push(index);
            }
            ready |= u64::from(stratum.allowance > 0) << number;
        }
        self.ready = ready;
    }

    #[cold]
    fn add_strata(&mut self, last: usize) {
        assert!(last < MAX_STRATA, "stratum {last} is not below {MAX_STRATA}");
        for number in self.strata.len()..=last {
            self.strata.push(Stratum::default());
            self.strata[number].renew(number, self.grant);
        }
    }

    /// The innermost stratum that may expand a variable.
    #[inline(always)]
    pub fn next_stratum(&self) -> Option<u8> {
        (self.ready != 0).then(|| self.ready.trailing_zeros() as u8)
    }

    /// From one to `most` variables of a ready stratum. At least one must then be expanded.
    #[inline(always)]
    pub fn upcoming(&mut self, number: u8, most: usize) -> &[u32] {
        let stratum = &mut self.strata[usize::from(number)];
        if let Some(newest) = stratum.stack.pop() {
            stratum.queue.push(newest);
        }
        let waiting = &stratum.queue[stratum.expanded..];
        &waiting[..waiting.len().min(stratum.allowance.min(most as u64) as usize)]
    }

    /// Notes that the first `count` upcoming variables were expanded; `signs` has a bit for each of their signs.
    #[inline(always)]
    pub fn advance(&mut self, number: u8, count: usize, signs: u8) {
        let stratum = &mut self.strata[usize::from(number)];
        stratum.expanded += count;
        stratum.allowance -= count as u64;
        stratum.signs |= signs;
        self.ready &= !(u64::from(stratum.allowance == 0 || stratum.waiting() == 0) << number);
    }

    /// The expanded variables of a stratum, oldest first.
    #[inline(always)]
    pub fn expanded(&self, number: u8) -> &[u32] {
        self.strata
            .get(usize::from(number))
            .map_or(&[], |stratum| &stratum.queue[..stratum.expanded])
    }

    /// The positions in [`Frontier::expanded`] that held open variables at the last report.
    pub fn maybe_open(&self, number: u8) -> Range<usize> {
        self.strata.get(usize::from(number)).map_or(0..0, |stratum| {
            stratum.open_from[0].min(stratum.open_from[1])..stratum.expanded
        })
    }

    /// What is left to do here. Over a whole run this looks at each variable at most twice.
    pub fn backlog<V: Variable>(&mut self, table: &mut Table<V>) -> Backlog {
        let mut backlog = Backlog::default();
        for (number, stratum) in self.strata.iter_mut().enumerate() {
            stratum.waiting_at_report = stratum.waiting();
            backlog.waiting |= u64::from(stratum.waiting() > 0) << number;
            backlog.expanded += stratum.expanded as u32;
            for (sign, open) in [(Sign::Mu, &mut backlog.open_mu), (Sign::Nu, &mut backlog.open_nu)]
            {
                let from = &mut stratum.open_from[sign as usize];
                let rest = &stratum.queue[*from..stratum.expanded];
                let is_open =
                    |&index: &u32| table.cell(index).is_open() && table.cell(index).sign() == sign;
                let first = if stratum.signs & 1 << sign as u8 != 0 {
                    rest.iter().position(is_open)
                } else {
                    None
                };
                *from += first.unwrap_or(rest.len());
                *open |= u64::from(first.is_some()) << number;
            }
        }
        backlog
    }
}
