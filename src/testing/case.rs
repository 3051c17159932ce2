//! A random question to the solver with random settings, and the check of its answer.

use std::num::NonZeroUsize;

use proptest::prelude::*;
use proptest::sample::select;

use super::{Sample, samples};
use crate::format::Input;
use crate::format::equations::{Listing, Target};
use crate::solver::{Evidence, Query};
use crate::system::Blocks;
use crate::verify::Diagnostic;
use crate::{
    BooleanGraph, Dialect, Fact, Operator, Options, Order, Partition, Scope, Sign, Successors,
};

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub sample: Sample,
    pub query: Query<u32>,
    pub options: Options,
    is_dense: bool,
    /// With more than one, strata have both signs.
    blocks_per_stratum: usize,
    dialect: Dialect,
}

pub(crate) fn cases(most_variables: usize, nodes: &'static [usize]) -> impl Strategy<Value = Case> {
    let partition = select(&[Partition::Auto, Partition::Hash, Partition::Range][..]);
    let order = select(&[Order::BreadthFirst, Order::DepthFirst, Order::Levels][..]);
    let options =
        (select(nodes), 1..4usize, partition, order, any::<bool>(), select(&[0, 1, 1, 2, 5][..]))
            .prop_map(|(nodes, max_workers, partition, order, keep_dependencies, capacity)| {
                Options {
                    nodes,
                    max_workers,
                    partition,
                    order,
                    keep_dependencies,
                    buffer_capacity: NonZeroUsize::new(capacity),
                    ..Options::default()
                }
            });
    let query = (
        prop_oneof![Just(0), any::<u32>()],
        select(&[Scope::Root, Scope::Root, Scope::All][..]),
        select(&[Evidence::None, Evidence::Values, Evidence::Proof, Evidence::Proof][..]),
    );
    let dialect = select(&[Dialect::Cadp, Dialect::Mcrl2, Dialect::Game][..]);
    (samples(most_variables), query, options, any::<bool>(), select(&[1, 1, 2, 9][..]), dialect)
        .prop_map(
            |(sample, (root, scope, evidence), options, is_dense, blocks_per_stratum, dialect)| {
                let query = Query { root: root % sample.len(), scope, evidence };
                Case { sample, query, options, is_dense, blocks_per_stratum, dialect }
            },
        )
}

impl BooleanGraph for Case {
    type Variable = u32;

    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        self.sample.successors(variable, successors)
    }

    fn sign(&self, variable: u32) -> Sign {
        self.sample.sign(variable)
    }

    fn stratum(&self, variable: u32) -> u8 {
        (self.sample.equations[variable as usize].block / self.blocks_per_stratum) as u8
    }

    fn dense_count(&self) -> Option<u32> {
        self.is_dense.then(|| self.sample.len())
    }
}

impl Case {
    /// Panics unless the value is right, the facts are right and complete, and a proof verifies.
    pub fn check(&self, value: bool, mut facts: Vec<Fact<u32>>) {
        let Query { root, scope, evidence } = self.query;
        let expected = match scope == Scope::All && self.is_dense {
            true => {
                (0..self.sample.len()).map(|variable| Some(self.sample.value(variable))).collect()
            }
            false => self.sample.solve(root),
        };
        assert_eq!(Some(value), expected[root as usize], "the verdict");
        facts.sort_by_key(|fact| fact.variable);
        assert!(facts.is_sorted_by(|one, next| one.variable < next.variable), "a fact came twice");
        facts.iter().for_each(|fact| {
            assert_eq!(Some(fact.value), expected[fact.variable as usize], "{fact:?}")
        });
        if scope == Scope::All && evidence != Evidence::None {
            assert_eq!(facts.len(), expected.iter().flatten().count(), "the number of facts");
        }
        if evidence == Evidence::Proof {
            let system = super::system(self.sample.text());
            let (blocks, mut text) = (Blocks::new(&system, None).unwrap(), Vec::new());
            let rank = |variable| blocks.rank(&system, variable);
            let listing = Listing {
                system: &system,
                names: system.names(),
                root,
                proof: Some(&facts),
                rank: &rank,
            };
            listing.write(Target::Text(self.dialect), &mut text).unwrap();
            let proven = Diagnostic::read(&Input::from_bytes("proof", text))
                .unwrap()
                .verify(&system, None)
                .unwrap();
            assert_eq!((proven.variable, proven.value), (root, value));
        }
    }
}
