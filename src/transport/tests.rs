use std::time::Duration;

use proptest::prelude::*;

use crate::encode::{Explicit, RandomSystem, Scattered};
use crate::format::Input;
use crate::format::equations::{Listing, Target};
use crate::testing::{Sample, cases, seeded, textbook};
use crate::verify::Diagnostic;
use crate::{BooleanGraph, Error, Limit, Monitor, Operator, Options, Sign, Solver, Successors};
use crate::{Fact, Scope};

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn threads_agree_with_the_oracle(case in cases(120, &[1, 2, 3, 16, 64])) {
        let mut facts = Vec::new();
        let solver = Solver::with_options(&case, case.options.clone());
        let solution = solver.run(case.query, &mut |fact| facts.push(fact)).unwrap();
        case.check(solution.value, facts);
    }
}

#[test]
fn large_random_systems_agree_with_the_oracle_on_several_threads() {
    for class in
        ["alternation=0", "alternation=100,constants=10", "alternation=2,constants=1,sign=mu"]
    {
        let system: RandomSystem = format!("variables=30k,length=4,{class}").parse().unwrap();
        let expected = textbook::solve(&Scattered(&system), 0, |_| 0);
        for nodes in [2, 3, 16, 64] {
            let (graph, mut facts) = (Scattered(&system), 0);
            let solver = Solver::with_options(
                &graph,
                Options { nodes, max_workers: 3, ..Options::default() },
            );
            let solution = solver.solve_all(0, |fact| {
                facts += usize::from(expected[&fact.variable].value == Some(fact.value))
            });
            assert_eq!(
                (facts, solution.unwrap().workers),
                (expected.len(), nodes.min(3)),
                "{class}"
            );
            assert_eq!(Some(solver.solve(0).unwrap().value), expected[&0].value);
        }
    }
}

/// An endless binary tree under `nu`: a run that stops early would read as `true`.
struct Endless<F>(F);

impl<F: Fn(u64) + Sync> BooleanGraph for Endless<F> {
    type Variable = u64;

    fn successors(&self, variable: u64, successors: &mut Successors<u64>) -> Operator {
        self.0(variable);
        successors.extend([2 * variable, 2 * variable + 1]);
        Operator::And
    }

    fn sign(&self, _: u64) -> Sign {
        Sign::Nu
    }
}

fn four_nodes() -> Options {
    Options { nodes: 4, max_workers: 2, ..Options::default() }
}

#[test]
fn a_limit_is_never_a_verdict() {
    let ending = |options| Solver::with_options(&Endless(|_| {}), options).solve(1).unwrap_err();
    assert_eq!(
        ending(Options { timeout: Some(Duration::from_millis(20)), ..four_nodes() }),
        Limit::Time.into()
    );
    assert_eq!(
        ending(Options { memory_limit: Some(4 << 20), ..four_nodes() }),
        Limit::Memory.into()
    );
}

#[test]
fn a_cancelled_run_keeps_its_counters() {
    let monitor = Monitor::default();
    let graph = Endless(|variable| _ = (variable == 100_000).then(|| monitor.cancel()));
    let ending = Solver::with_options(&graph, four_nodes()).monitor(&monitor).solve(1).unwrap_err();
    assert_eq!(ending, Limit::Cancelled.into());
    assert!(monitor.counters().iter().all(|node| node.variables > 0 && node.exp.messages > 0));
}

#[test]
fn a_panic_in_one_node_stops_all() {
    for fatal in [1, 100_000, 100_001, 100_002] {
        let graph = Endless(|variable| assert!(variable != fatal, "no successors for {variable}"));
        let ending = Solver::with_options(&graph, four_nodes()).solve(1).unwrap_err();
        assert_eq!(ending, Error::Panic(format!("no successors for {fatal}")));
    }
}

#[test]
fn a_cycle_through_both_signs_is_an_error() {
    struct Alternating;
    impl BooleanGraph for Alternating {
        type Variable = u8;

        fn successors(&self, variable: u8, successors: &mut Successors<u8>) -> Operator {
            successors.push(1 - variable);
            Operator::Or
        }

        fn sign(&self, variable: u8) -> Sign {
            if variable == 0 { Sign::Mu } else { Sign::Nu }
        }
    }
    for root in [0, 1] {
        assert!(matches!(Solver::new(&Alternating).solve(root), Err(Error::Alternation { .. })));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn alternating_games_meet_the_definition_and_their_proofs_verify(
        vertices in prop::collection::vec((any::<[bool; 2]>(), prop::collection::vec(any::<u32>(), 1..4)), 1..13),
        nodes in 1..4usize,
    ) {
        let sample = Sample::alternating(&vertices);
        let (expected, system) = (sample.by_definition(), crate::testing::system(sample.text()));
        let (graph, mut facts) = (Explicit::new(&system).unwrap(), Vec::new());
        prop_assert_eq!(Solver::new(&graph).nodes(nodes).solve(0).unwrap().value, expected[0]);
        Solver::new(&graph).nodes(nodes).prove(0, Scope::All, |fact| facts.push(fact)).unwrap();
        facts.sort_by_key(|fact| fact.variable);
        prop_assert_eq!(facts.iter().map(|fact| fact.value).collect::<Vec<_>>(), expected);
        let verifies = |facts: &[Fact<u32>]| {
            let (listing, mut text) = (Listing { system: &system, names: system.names(), root: 0, proof: Some(facts), rank: &|_| 0 }, Vec::new());
            listing.write(Target::Solution, &mut text).unwrap();
            Diagnostic::read(&Input::from_bytes("solution", text)).unwrap().verify(&system, None).is_ok()
        };
        prop_assert!(verifies(&facts));
        // The loser's best try is no proof, whichever moves it has.
        let flipped = |fact: &Fact<u32>| Fact { value: !fact.value, witness: system.successors(fact.variable).first().copied(), ..*fact };
        prop_assert!(!verifies(&facts.iter().map(flipped).collect::<Vec<_>>()));
    }
}
