//! What each operation of a node costs in virtual time, and how that is found for a real machine.

use std::fmt;
use std::str::FromStr;

use crate::api::Solver;
use crate::encode::{RandomSystem, Scattered};
use crate::graph::BooleanGraph;
use crate::solver::{Error, Evidence, Operation, Options, Query, Scope, Work};

const OPERATIONS: usize = Operation::ALL.len();

/// Nanoseconds for each [`Operation`]. They print and parse as `variable=20,exp=9.5,...`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Costs([f64; OPERATIONS]);

impl Default for Costs {
    /// Rounded from a calibration on a 2.45 GHz Zen 3.
    fn default() -> Costs {
        Costs(Operation::ALL.map(|operation| match operation {
            Operation::Variable => 25.0,
            Operation::Exp => 5.0,
            Operation::Lookup => 14.0,
            Operation::Store => 3.0,
            Operation::Evl => 6.0,
            Operation::Other => 5.0,
            Operation::Batch => 150.0,
        }))
    }
}

/// Systems that stress different operations: their shape, whether dependencies are kept, and what is asked.
const PROBES: [(&str, bool, Scope, Evidence); 8] = [
    ("variables=3M,length=3", false, Scope::Root, Evidence::None),
    ("variables=1.5M,length=14", false, Scope::Root, Evidence::None),
    ("variables=2.5M,length=7", true, Scope::Root, Evidence::None),
    ("variables=1.5M,length=7,keys=scattered", true, Scope::Root, Evidence::None),
    ("variables=2.5M,length=7,alternation=50,constants=4", true, Scope::All, Evidence::None),
    ("variables=1.5M,length=13,alternation=10,constants=2", true, Scope::All, Evidence::None),
    ("variables=3M,length=2", true, Scope::All, Evidence::Values),
    ("variables=0.4M,length=1", true, Scope::Root, Evidence::None),
];
const REPEATS: usize = 3;

impl Costs {
    #[inline]
    pub fn of(&self, work: &Work) -> f64 {
        self.0.iter().zip(work.0).map(|(cost, count)| cost * count as f64).sum()
    }

    /// Times one node on this machine, which takes some seconds.
    pub fn calibrate() -> Result<Costs, Error> {
        let mut observations = Vec::new();
        for (spec, keep_dependencies, scope, evidence) in PROBES {
            let system: RandomSystem =
                format!("{spec},seed=99").parse().expect("the probes are valid");
            let options = Options { nodes: 1, keep_dependencies, ..Options::default() };
            observations.push(match system.wants_scattered_keys() {
                true => observe(&Scattered(&system), Query { root: 0, scope, evidence }, options)?,
                false => observe(&system, Query { root: 0, scope, evidence }, options)?,
            });
        }
        Ok(Costs::fit(&observations))
    }

    /// The costs, none negative, with the least sum of squared relative errors; by coordinate descent.
    fn fit(observations: &[(Work, f64)]) -> Costs {
        let mut costs = Costs::default();
        for operation in (0..OPERATIONS).cycle().take(20_000 * OPERATIONS) {
            let (slope, curvature) =
                observations.iter().fold((0.0, 0.0), |(slope, curvature), (work, time)| {
                    let share = work.0[operation] as f64 / time;
                    (slope + share * (costs.of(work) / time - 1.0), curvature + share * share)
                });
            if curvature > 0.0 {
                costs.0[operation] = (costs.0[operation] - slope / curvature).max(0.0);
            }
        }
        // What is printed must give the same run again.
        Costs(costs.0.map(|cost| (cost * 100.0).round() / 100.0))
    }
}

/// The work of a run, and its median time in nanoseconds.
fn observe<G: BooleanGraph>(
    graph: &G,
    query: Query<G::Variable>,
    options: Options,
) -> Result<(Work, f64), Error> {
    let solver = Solver::with_options(graph, options);
    let mut runs =
        (0..REPEATS).map(|_| solver.run(query, &mut |_| {})).collect::<Result<Vec<_>, _>>()?;
    runs.sort_by_key(|run| run.elapsed);
    Ok((runs[0].nodes[0].work, runs[REPEATS / 2].elapsed.as_nanos() as f64))
}

fn name(operation: Operation) -> String {
    format!("{operation:?}").to_lowercase()
}

impl fmt::Display for Costs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            &Operation::ALL
                .map(|operation| format!("{}={}", name(operation), self.0[operation as usize]))
                .join(","),
        )
    }
}

impl FromStr for Costs {
    type Err = String;

    /// An operation that is not named keeps its default.
    fn from_str(text: &str) -> Result<Costs, String> {
        let mut costs = Costs::default();
        for item in text.split(',') {
            let parsed = item.split_once('=').and_then(|(given, cost)| {
                let operation = Operation::ALL
                    .into_iter()
                    .find(|&operation| name(operation) == given.trim())?;
                Some((
                    operation,
                    cost.trim().parse().ok().filter(|cost| (0.0..=1e9).contains(cost))?,
                ))
            });
            let (operation, cost) = parsed.ok_or_else(|| {
                format!(
                    "`{item}`: expected nanoseconds for some operations, as in {}",
                    Costs::default()
                )
            })?;
            costs.0[operation as usize] = cost;
        }
        Ok(costs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mix::mix;

    #[test]
    fn fitting_finds_the_costs_behind_exact_times() {
        let costs: Costs =
            "variable=31.5,exp=2,lookup=0,store=7,evl=11,other=1.25,batch=400".parse().unwrap();
        let works = (0..12)
            .map(|run| Work(std::array::from_fn(|operation| mix(run, operation as u64) % 1000)));
        let fitted = Costs::fit(&works.map(|work| (work, costs.of(&work))).collect::<Vec<_>>());
        assert_eq!(fitted.to_string().parse(), Ok(costs));
    }
}
