use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::encode::RandomSystem;
use crate::solver::{Config, Evidence, Query};
use crate::testing::{Case, cases, seeded};
use crate::{Error, Fact, Monitor, Options, Scope, Solution};

/// Networks with much jitter, and slow nodes and held links among `nodes`.
fn models(nodes: u32) -> impl Strategy<Value = Model> {
    let time = || (0..300_000u64).prop_map(Duration::from_nanos);
    let fault = prop_oneof![
        (0..nodes, 1.0..300.0).prop_map(|(node, factor)| Fault::Slow { node, factor }),
        (0..nodes, 0..nodes, time(), time()).prop_map(|(from, to, start, length)| {
            Fault::Hold { from, to, during: start..start + length }
        }),
    ];
    let preset =
        prop::sample::select(&[Network::SHARED_MEMORY, Network::GIGABIT, Network::INFINIBAND][..]);
    (preset, time(), prop::collection::vec(fault, 0..4), any::<u64>()).prop_map(
        |(preset, jitter, faults, seed)| Model {
            network: Network { jitter, ..preset },
            costs: Costs::default(),
            faults,
            seed,
        },
    )
}

fn cases_with_models() -> impl Strategy<Value = (Case, Model)> {
    cases(60, &[1, 2, 3, 4, 7, 16])
        .prop_flat_map(|case| (Just(case.clone()), models(case.options.nodes as u32)))
}

fn simulate(case: &Case, model: &Model) -> Result<(Solution, Vec<Fact<u32>>), Error> {
    let (config, mut facts) = (Config::new(case, case.query, &case.options)?, Vec::new());
    Ok((run(case, config, model, &Monitor::default(), &mut |fact| facts.push(fact))?, facts))
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn delays_and_slow_nodes_change_no_verdict((case, model) in cases_with_models()) {
        let (solution, facts) = simulate(&case, &model).unwrap();
        case.check(solution.value, facts);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_same_model_gives_the_same_run((case, model) in cases_with_models()) {
        let [one, other] = [(); 2].map(|()| simulate(&case, &model).map(|(run, facts)| (run.elapsed, run.nodes, facts)).unwrap());
        prop_assert_eq!(one, other);
    }

    #[test]
    fn a_crash_is_an_error_unless_the_verdict_was_earned((case, mut model) in cases_with_models(), node: u32, share in 0.0..1.0) {
        let (node, undisturbed) = (node % case.options.nodes as u32, simulate(&case, &model).unwrap().0);
        model.faults.push(Fault::Crash { node, at: undisturbed.elapsed.mul_f64(share) });
        match simulate(&case, &model) {
            Ok((solution, facts)) => case.check(solution.value, facts),
            Err(error) => prop_assert_eq!(error, Error::Lost(node)),
        }
    }
}

#[test]
fn virtual_time_follows_the_model() {
    let system: RandomSystem = "variables=100k".parse().unwrap();
    let seconds = |nodes, model: &Model| {
        let options = Options { nodes, keep_dependencies: true, ..Options::default() };
        let config = Config::new(
            &system,
            Query { root: 0, scope: Scope::Root, evidence: Evidence::None },
            &options,
        )
        .unwrap();
        run(&system, config, model, &Monitor::default(), &mut |_| {}).unwrap().elapsed.as_secs_f64()
    };
    let only_variables =
        Model { costs: "variable=1000,exp=0,store=0,batch=0".parse().unwrap(), ..Model::default() };
    assert!((seconds(1, &only_variables) - 0.1).abs() < 1e-4);
    assert!((0.025..0.028).contains(&seconds(4, &only_variables)));
    assert!((0.072..0.08).contains(&seconds(
        4,
        &Model { faults: vec![Fault::Slow { node: 2, factor: 3.0 }], ..only_variables }
    )));
    // Each of two nodes sends a quarter of the million records, of 8 bytes each.
    let narrow =
        Model { network: Network { bandwidth: 1e6, ..Network::GIGABIT }, ..Model::default() };
    assert!((2.0..2.6).contains(&seconds(2, &narrow)));
    assert!(seconds(1024, &Model::default()) > 0.0);
}
