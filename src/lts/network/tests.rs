//! Random networks, in `.exp` text, against a product that is built operator by operator.

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use proptest::prelude::{any, prop, prop_assert, prop_assert_eq, prop_oneof, proptest};
use proptest::strategy::Strategy as _;

use super::*;
use crate::Options;
use crate::check::{DEADLOCK_FREE, LIVELOCK_FREE, NetworkEvidence, NetworkQuestion, Question};
use crate::compare::{Comparison, Counterexample, Decision, Extent, Networks, Strategy};
use crate::encode::Relation;
use crate::encode::modal::Property;
use crate::format::Input;
use crate::format::exp::Reader;
use crate::format::mcf::read_formula;
use crate::lts::{Alphabet, Bisimilarity, DIVERGENCE, Reading, Spelled, TAU};
use crate::testing::{seeded, union};

const LABELS: [&str; 7] = ["tau", "a", "a", "b !0", "b !1", "c", "c !0"];
const GATES: [&str; 3] = ["a", "b", "c"];

/// A state of any subtree, as a number in mixed radix.
type Steps = Vec<(String, u64)>;

#[derive(Clone, Debug)]
enum Tree {
    Leaf(Vec<(u64, &'static str, u64)>),
    Infix(Vec<&'static str>, Box<[Tree; 2]>),
    /// `G#2` among three.
    AnyTwo(&'static str, Box<[Tree; 3]>),
    Vectors(Vec<([Option<&'static str>; 2], &'static str)>, Box<[Tree; 2]>),
    Hide(Vec<&'static str>, Box<Tree>),
    Cut(&'static str, Box<Tree>),
    Rename([&'static str; 2], Box<Tree>),
}

fn split(label: &str) -> (&str, &str) {
    label.split_at(label.find(' ').unwrap_or(label.len()))
}

impl Tree {
    fn radix(&self) -> u64 {
        match self {
            Tree::Leaf(_) => 3,
            Tree::Infix(_, both) | Tree::Vectors(_, both) => both.iter().map(Tree::radix).product(),
            Tree::AnyTwo(_, all) => all.iter().map(Tree::radix).product(),
            Tree::Hide(_, inner) | Tree::Cut(_, inner) | Tree::Rename(_, inner) => inner.radix(),
        }
    }

    /// Each operand's steps, with the change that they make to the whole state.
    fn changes(operands: &[Tree], state: u64) -> Vec<Steps> {
        let mut weight = 1;
        let own = |operand: &Tree| {
            let (unit, local) = (weight, state / weight % operand.radix());
            weight *= operand.radix();
            operand
                .steps(local)
                .into_iter()
                .map(|(label, next)| (label, next.wrapping_sub(local).wrapping_mul(unit)))
                .collect()
        };
        operands.iter().map(own).collect()
    }

    /// Any two operands meet on `gates`.
    fn pairwise(operands: &[Tree], gates: &[&str], state: u64) -> Steps {
        let (changes, mut steps) = (Tree::changes(operands, state), Steps::new());
        for (number, (label, change)) in changes
            .iter()
            .enumerate()
            .flat_map(|(number, own)| own.iter().map(move |step| (number, step)))
        {
            let partners = changes[number + 1..]
                .iter()
                .flatten()
                .filter(|(other, _)| other == label)
                .map(|(_, change)| *change);
            let others: Vec<u64> =
                if gates.contains(&split(label).0) { partners.collect() } else { vec![0] };
            steps.extend(
                others
                    .into_iter()
                    .map(|other| (label.clone(), state.wrapping_add(*change).wrapping_add(other))),
            );
        }
        steps
    }

    fn steps(&self, state: u64) -> Steps {
        let relabel = |inner: &Tree, new: &dyn Fn(&str, &str) -> Option<String>| {
            inner
                .steps(state)
                .into_iter()
                .filter_map(|(label, next)| Some((new(split(&label).0, split(&label).1)?, next)))
                .collect()
        };
        match self {
            Tree::Leaf(steps) => steps
                .iter()
                .filter(|step| step.0 == state)
                .map(|&(_, label, next)| (label.to_owned(), next))
                .collect(),
            Tree::Infix(gates, both) => Tree::pairwise(&both[..], gates, state),
            Tree::AnyTwo(gate, all) => Tree::pairwise(&all[..], &[gate], state),
            Tree::Vectors(vectors, both) => {
                let changes = Tree::changes(&both[..], state);
                let mut steps: Steps =
                    changes.concat().into_iter().filter(|(label, _)| label == "tau").collect();
                for ((entries, result), offers) in vectors
                    .iter()
                    .flat_map(|vector| ["", " !0", " !1"].map(|offers| (vector, offers)))
                {
                    let [left, right] = [0, 1].map(|side| match entries[side] {
                        None => vec![0],
                        Some(gate) => changes[side]
                            .iter()
                            .filter(|(label, _)| split(label) == (gate, offers))
                            .map(|step| step.1)
                            .collect(),
                    });
                    steps.extend(left.iter().flat_map(|one| {
                        right.iter().map(move |other| {
                            (format!("{result}{offers}"), one.wrapping_add(*other))
                        })
                    }));
                }
                steps
                    .into_iter()
                    .map(|(label, change)| (label, state.wrapping_add(change)))
                    .collect()
            }
            Tree::Hide(gates, inner) => relabel(inner, &|gate, offers| {
                Some(if gates.contains(&gate) {
                    "tau".to_owned()
                } else {
                    format!("{gate}{offers}")
                })
            }),
            Tree::Cut(cut, inner) => {
                relabel(inner, &|gate, offers| (gate != *cut).then(|| format!("{gate}{offers}")))
            }
            Tree::Rename([old, new], inner) => relabel(inner, &|gate, offers| {
                Some(format!("{}{offers}", if gate == *old { new } else { gate }))
            }),
        }
    }

    fn spelled(&self) -> Spelled {
        Spelled::explore(0, |state, add| {
            self.steps(state).iter().for_each(|(label, next)| add(label.as_bytes(), *next))
        })
    }

    fn text(&self, reader: &mut Reader, leaves: &mut usize) -> String {
        let mut texts = |operands: &[Tree]| {
            Vec::from_iter(operands.iter().map(|operand| operand.text(reader, leaves)))
        };
        match self {
            Tree::Infix(gates, both) => {
                format!("({})", texts(&both[..]).join(&format!(" |[{}]| ", gates.join(", "))))
            }
            Tree::AnyTwo(gate, all) => {
                format!("par {gate}#2 in {} end par", texts(&all[..]).join(" || "))
            }
            Tree::Vectors(vectors, both) => {
                let vectors = vectors.iter().map(|(entries, result)| {
                    format!("{} -> {result}", entries.map(|entry| entry.unwrap_or("_")).join(" * "))
                });
                format!(
                    "par using {} in {} end par",
                    Vec::from_iter(vectors).join(", "),
                    texts(&both[..]).join(" || ")
                )
            }
            Tree::Hide(gates, inner) => {
                format!("hide {} in {} end hide", gates.join(", "), inner.text(reader, leaves))
            }
            Tree::Cut(gate, inner) => {
                format!("cut {gate} in {} end cut", inner.text(reader, leaves))
            }
            Tree::Rename([old, new], inner) => {
                format!("rename {old} -> {new} in {} end rename", inner.text(reader, leaves))
            }
            Tree::Leaf(_) => {
                *leaves += 1;
                reader.provide(Path::new(&format!("leaf{leaves}.aut")), self.spelled());
                format!("leaf{leaves}")
            }
        }
    }

    /// The network, and its literal product.
    fn build(&self, alphabet: &mut Alphabet) -> (Network, Lts) {
        let (mut reader, product) = (Reader::new(alphabet), self.spelled());
        let text = Input::from_bytes("random.exp", self.text(&mut reader, &mut 0));
        (
            reader.read(&text, alphabet).unwrap().network,
            product.lts.relabel(&alphabet.admit(&product.spellings).0),
        )
    }
}

fn trees() -> impl proptest::strategy::Strategy<Value = Tree> {
    let (gate, gates) =
        (|| prop::sample::select(&GATES[..]), || prop::sample::subsequence(&GATES[..], 0..=3));
    let leaf = prop::collection::vec((0..3u64, prop::sample::select(&LABELS[..]), 0..6u64), 1..6)
        .prop_map(|steps| {
            Tree::Leaf(
                steps
                    .into_iter()
                    .zip(0..)
                    .map(|((source, label, draw), number)| {
                        let source = if number < 2 { number } else { source };
                        (source, label, if draw < 3 { draw } else { (source + 1) % 3 })
                    })
                    .collect(),
            )
        });
    let tree = leaf.prop_recursive(3, 8, 2, move |inner| {
        let (one, both) = (|| inner.clone().prop_map(Box::new), || [inner.clone(), inner.clone()].prop_map(Box::new));
        let entries = (gate(), gate(), 0..4).prop_map(|(left, right, shape)| [(shape != 0).then_some(left), (shape != 1).then_some(right)]);
        prop_oneof![
            4 => (gates(), both()).prop_map(|(gates, both)| Tree::Infix(gates, both)),
            3 => (gates(), both()).prop_map(|(gates, both)| Tree::Hide(gates.clone(), Box::new(Tree::Infix(gates, both)))),
            1 => (gate(), [inner.clone(), inner.clone(), inner.clone()]).prop_map(|(gate, all)| Tree::AnyTwo(gate, Box::new(all))),
            2 => (prop::collection::vec((entries, gate()), 1..5), both()).prop_map(|(vectors, both)| Tree::Vectors(vectors, both)),
            2 => (gates(), one()).prop_map(|(gates, inner)| Tree::Hide(gates, inner)),
            1 => (gate(), one()).prop_map(|(gate, inner)| Tree::Cut(gate, inner)),
            1 => ([gate(), gate()], one()).prop_map(|(gates, inner)| Tree::Rename(gates, inner)),
        ]
    });
    tree.prop_filter("small", |tree| tree.radix() <= 243)
}

fn product(model: &Reduced<'_>) -> Lts {
    let mut generator = generator(model);
    assert!(generator.run(u64::MAX, &|_| {}).unwrap());
    generator.finish().lts
}

fn stored_verdict(systems: [Lts; 2], (relation, is_preorder): (Relation, bool)) -> bool {
    let (both, initials) = union(systems);
    Comparison::new(&both, initials, relation, is_preorder)
        .decide(Strategy::Minimize, &Options::default())
        .unwrap()
        .0
}

fn assert_is_a_run(network: &Network, moves: &[Move]) -> Wide {
    moves.iter().fold(network.initial(), |state, step| {
        assert!(network.moves(state).iter().any(|real| (real.action, &real.parties, real.target)
            == (step.action, &step.parties, step.target)));
        step.target
    })
}

/// After `false`, also checks that the counterexample is made of real runs with its trace.
pub(crate) fn are_related(
    sides: [&Network; 2],
    (relation, is_preorder): (Relation, bool),
    strategy: Strategy,
    reduces: bool,
    alphabet: &Alphabet,
) -> bool {
    let (reduced, options) = (
        sides.map(|side| Reduced::new(side, reduces.then(|| relation.bisimilarity()))),
        Options { nodes: 2, ..Options::default() },
    );
    let networks = Networks { sides: reduced.each_ref(), relation, is_preorder };
    let decision = networks.decide(strategy, &options).unwrap();
    let (refutation, runs) = match &decision {
        Decision::Local(true) => return true,
        Decision::Local(false) => networks.refute(options).unwrap(),
        Decision::Stored(products) => {
            let (false, _, comparison) = products.decide(networks, &options).unwrap() else {
                return true;
            };
            (comparison.refute(options).unwrap(), products.runs(networks, comparison))
        }
    };
    let example = Counterexample::new(&refutation, &runs, alphabet, Extent::Whole);
    let runs = [0, 1].map(|side| runs.moves(&example, side));
    sides.iter().zip(&runs).for_each(|(side, moves)| _ = assert_is_a_run(side, moves));
    let (winner, is_shown) = (example.winner.0, |action: &Action| {
        *action > DIVERGENCE || relation.bisimilarity() == Bisimilarity::Strong
    });
    let trace: Vec<Action> = example.trace.iter().copied().chain(example.last_action()).collect();
    assert_eq!(Vec::from_iter(runs[winner].iter().map(|step| step.action).filter(is_shown)), trace);
    assert!(
        sides[winner].replay(&trace, false).is_ok_and(|moves| moves.len() <= runs[winner].len())
    );
    false
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_product_is_the_literal_one_and_reductions_keep_it_bisimilar(tree in trees()) {
        let (network, literal) = tree.build(&mut Alphabet::new(Reading::default()));
        let (own, distinct) = (product(&Reduced::new(&network, None)), |state| BTreeSet::from_iter(literal.outgoing(state)).len());
        prop_assert_eq!((own.states(), own.transitions.len()), (literal.states(), (0..literal.states()).map(distinct).sum()));
        prop_assert!(stored_verdict([own, literal.clone()], (Relation::Strong, false)));
        for relation in [Relation::Strong, Relation::Branching, Relation::DpBranching] {
            let reduced = product(&Reduced::new(&network, Some(relation.bisimilarity())));
            prop_assert!(stored_verdict([reduced, literal.clone()], (relation, false)), "{:?}", relation);
        }
    }

    #[test]
    fn formulas_have_the_value_that_they_have_on_the_product(tree in trees(), reduces: bool) {
        let mut alphabet = Alphabet::new(Reading::default());
        let (network, lts) = tree.build(&mut alphabet);
        for text in [DEADLOCK_FREE, LIVELOCK_FREE, "[true*.a.!c*.a]false", "nu X. mu Y. <a>X || <!a>Y", "[true*](<a>true => <tau*.c>true)"] {
            let property = &Property::new(&read_formula(&Input::from_bytes("f", text), None).unwrap(), &alphabet).unwrap();
            let bisimilarity = if [DEADLOCK_FREE, LIVELOCK_FREE].contains(&text) { Bisimilarity::DpBranching } else { Bisimilarity::Strong };
            let question = NetworkQuestion { model: &Reduced::new(&network, reduces.then_some(bisimilarity)), property };
            let value = question.decide(&Options::default()).unwrap();
            prop_assert_eq!(value, Question { lts: &lts, initial: 0, property }.decide(&Options::default()).unwrap(), "{}", text);
            if let NetworkEvidence::Run(run) = question.reduced_evidence(value, true, Options::default()).unwrap().unwrap() {
                prop_assert_eq!(assert_is_a_run(&network, &run.moves), run.end);
                let (stem, cycle) = run.moves.split_at(run.cycle_from.unwrap_or(run.moves.len()));
                prop_assert_eq!(assert_is_a_run(&network, stem), run.end);
                prop_assert!(value || text != DEADLOCK_FREE || (network.moves(run.end).is_empty() && network.replay(&run.actions(), true).is_ok()));
                prop_assert!(value || text != LIVELOCK_FREE || (!cycle.is_empty() && cycle.iter().all(|step| step.action == TAU)));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn comparisons_have_the_verdict_that_they_have_on_the_products(left in trees(), other in trees(), shape in 0..3, choices in any::<u64>()) {
        let right = match shape {
            0 => other,
            1 => Tree::Cut("c", Box::new(left.clone())),
            _ => Tree::Infix(Vec::new(), Box::new([left.clone(), Tree::Leaf(vec![(0, "tau", choices % 2)])])),
        };
        let mut alphabet = Alphabet::new(Reading::default());
        let [(left, left_product), (right, right_product)] = [left, right].map(|tree| tree.build(&mut alphabet));
        for (&relation, number) in Relation::value_variants().iter().zip(0..) {
            let (choice, strategies) = (choices >> (4 * number), [Strategy::Auto, Strategy::Local, Strategy::Local, Strategy::Minimize]);
            let (question, strategy) = ((relation, choice & 4 != 0 && relation.has_preorder()), strategies[choice as usize % 4]);
            let expected = stored_verdict([left_product.clone(), right_product.clone()], question);
            prop_assert_eq!(are_related([&left, &right], question, strategy, choice & 8 != 0, &alphabet), expected, "{:?} {:?}", question, strategy);
        }
    }
}

#[test]
fn confluence_leaves_of_a_pipeline_only_its_contents() {
    let network = crate::blueprints::Blueprint::pipeline(6)
        .network(&mut Alphabet::new(Reading::default()))
        .unwrap();
    let sizes = [None, Some(Bisimilarity::Branching)]
        .map(|bisimilarity| product(&Reduced::new(&network, bisimilarity)).states());
    assert_eq!(sizes, [3u32.pow(6), 2u32.pow(7) - 1]);
}

#[test]
fn fields_keep_their_states_across_words() {
    let counts = [1, 5, 1 << 30, 70_000, 3, (1 << 31) - 1, 1, 1 << 23, 1];
    let fields = Field::side_by_side(counts.into_iter());
    let vector = fields
        .iter()
        .zip(counts)
        .fold([0; 2], |vector, (field, count)| field.set(field.set(vector, field.mask), count - 1));
    assert_eq!(Vec::from_iter(fields.iter().map(|field| field.get(vector) + 1)), counts);
}
