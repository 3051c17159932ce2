use clap::ValueEnum;
use proptest::prelude::{Just, any, prop, prop_assert, prop_assert_eq, prop_oneof, proptest};
use proptest::strategy::Strategy as _;

use super::*;
use crate::check::tests::{alphabet, holds};
use crate::lts::Transition;
use crate::testing::{Oracle, seeded, systems, union};

/// Unrelated systems, or a system and a copy with one more transition, which are often related.
fn pairs() -> impl proptest::strategy::Strategy<Value = (Lts, [State; 2])> {
    let extra = (0..6u32, prop::sample::select(&[0, 0, 2, 3][..]), 0..6u32);
    let altered = (systems(6), extra).prop_map(|(lts, (source, action, target))| {
        let copy = Lts::build(lts.states(), |state, steps| {
            steps.extend(lts.outgoing(state));
            steps.extend(
                (state == source % lts.states())
                    .then_some(Transition { action, target: target % lts.states() }),
            );
        });
        [copy, lts]
    });
    prop_oneof![[systems(4), systems(4)], altered].prop_map(union)
}

fn questions() -> impl Iterator<Item = (Relation, bool)> {
    Relation::value_variants()
        .iter()
        .flat_map(|&relation| [(relation, false), (relation, relation.has_preorder())])
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_strategy_meets_the_definition((lts, initials) in pairs(), nodes in 1..4usize) {
        for (relation, is_preorder) in questions() {
            let expected = Oracle(&lts).relates(relation, is_preorder, initials);
            for strategy in [Strategy::Auto, Strategy::Local, Strategy::Minimize] {
                let mut comparison = Comparison::new(&lts, initials, relation, is_preorder);
                let (value, _) = comparison.decide(strategy, &Options { nodes, ..Options::default() }).unwrap();
                prop_assert_eq!(value, expected, "{:?}, preorder {}, {:?}", relation, is_preorder, strategy);
                if !value {
                    let (refutation, alphabet) = (comparison.refute(Options::default()).unwrap(), alphabet());
                    let example = Counterexample::new(&refutation, &comparison.ground(|state| state), &alphabet, Extent::Whole);
                    prop_assert_eq!(example.captions.len(), example.graph.lts.states() as usize);
                    let mut text = Vec::new();
                    Formula::new(&refutation).write(&alphabet, &mut text).unwrap();
                    prop_assert_eq!(initials.map(|initial| holds(&lts, initial, &text)), [true, false], "{:?}: {}", relation, text.escape_ascii());
                }
            }
        }
    }

    #[test]
    fn finer_relations_imply_coarser_ones((lts, initials) in pairs(), is_preorder in prop_oneof![Just(false), any::<bool>()]) {
        use Relation::*;
        let holds = |relation: Relation| {
            Comparison::new(&lts, initials, relation, is_preorder && relation.has_preorder()).decide(Strategy::Auto, &Options::default()).unwrap().0
        };
        let both = [&[Strong, Branching, Weak, Safety, WeakTrace][..], &[Branching, Taustar, Safety], &[Strong, Simulation, Trace, WeakTrace], &[Failures, WeakTrace]];
        let equivalences = [&[Strong, DpBranching, DpWeak, Weak][..], &[DpBranching, Branching], &[DpWeak, Failures], &[DpWeak, FailuresDivergences]];
        for chain in both.iter().chain(equivalences.iter().filter(|_| !is_preorder)) {
            prop_assert!(chain.iter().map(|&relation| holds(relation)).is_sorted(), "{:?}", chain);
        }
    }
}
