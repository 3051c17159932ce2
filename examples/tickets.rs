//! Checks a history against a model of one's own: a machine that hands out numbered tickets.

use dsolve::Options;
use dsolve::linearize::{Call, Model, Verdict, check};

struct Tickets;

impl Model for Tickets {
    /// The next number.
    type State = u32;
    /// The number that was drawn, if the customer lived to tell.
    type Operation = Option<u32>;

    fn initial(&self) -> u32 {
        1
    }

    fn step(&self, &next: &u32, drawn: &Option<u32>) -> Option<u32> {
        drawn.is_none_or(|drawn| drawn == next).then_some(next + 1)
    }
}

fn main() -> Result<(), dsolve::Error> {
    let history = [
        Call { operation: Some(3), invoked: 0, completed: Some(9) },
        Call { operation: None, invoked: 1, completed: None },
        Call { operation: Some(1), invoked: 2, completed: Some(4) },
    ];
    let verdict = check(&Tickets, &history, &Options::default())?;
    assert_eq!(verdict, Verdict::Linearizable(vec![2, 1, 0]));
    println!("{verdict:?}");
    Ok(())
}
