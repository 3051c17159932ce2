//! Decides whether a history of overlapping calls could have happened one call at a time.
//!
//! ```
#![doc = include_str!("../../examples/tickets.rs")]
//! ```

mod builtin;
mod members;
mod recorded;
mod script;
mod sequence;
#[cfg(test)]
mod tests;

pub use crate::encode::orders::{Call, Model};
pub(crate) use builtin::Kind;
pub(crate) use recorded::{Finding, Recorded};
pub(crate) use script::{NilReads, Script};

use crate::encode::orders::{Orders, Packed, Timeline};
use crate::{BooleanGraph, Error, Options, Order, Scope, Solver};

/// What [`check`] finds. Calls are given by their positions in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A legal order. It has every call that completed, and those others that it needs.
    Linearizable(Vec<usize>),
    /// The first call whose return no order explains.
    Unexplained(usize),
}

/// Searches depth-first on one node, within the time and memory of `options`.
///
/// # Panics
/// If a call completes before it is invoked.
pub fn check<M: Model>(
    model: &M,
    history: &[Call<M::Operation>],
    options: &Options,
) -> Result<Verdict, Error> {
    assert!(
        history.iter().all(|call| call.completed.is_none_or(|end| call.invoked <= end)),
        "a call completes before it is invoked"
    );
    let timeline = Timeline::new(model, history);
    let orders = || Orders::new(model, history, &timeline, timeline.len());
    let search = orders();
    Ok(match solver(&search, options).solve(search.root())?.value {
        true => Verdict::Linearizable(legal_order(&orders(), options)?),
        false => Verdict::Unexplained(timeline.call_at(search.furthest())),
    })
}

type Erased<'a> = dyn BooleanGraph<Variable = Packed> + 'a;

/// A second node would only draw the search away from the order that is most likely.
pub(crate) fn solver<'a>(orders: &'a Erased<'a>, options: &Options) -> Solver<'a, Erased<'a>> {
    Solver::with_options(orders, Options { nodes: 1, order: Order::DepthFirst, ..options.clone() })
}

/// Of a graph that is known to be true.
fn legal_order<M: Model>(orders: &Orders<'_, M>, options: &Options) -> Result<Vec<usize>, Error> {
    let (mut next, mut path) = (Some(orders.root()), Vec::new());
    let solution = solver(orders, options).prove(orders.root(), Scope::Root, |fact| {
        assert_eq!(
            std::mem::replace(&mut next, fact.witness),
            Some(fact.variable),
            "one node reports a path in order"
        );
        path.push(fact.variable);
    })?;
    assert!(solution.value, "only a legal history has an order");
    Ok(orders.order(path.into_iter()))
}
