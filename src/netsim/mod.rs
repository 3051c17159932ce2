//! A simulated cluster: the real nodes, in virtual time, on a modelled network.

mod costs;
mod model;
mod simulation;
#[cfg(test)]
mod tests;
mod wires;

pub(crate) use costs::Costs;
pub(crate) use model::{Fault, Model, Network};
pub(crate) use simulation::run;

/// Virtual time, in nanoseconds.
type Time = u64;

fn nanoseconds(duration: std::time::Duration) -> Time {
    duration.as_nanos().try_into().unwrap_or(Time::MAX)
}
