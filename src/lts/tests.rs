use proptest::prelude::*;

use super::*;
use crate::encode::Relation;
use crate::testing::{Oracle, seeded, systems};

const RELATIONS: [Relation; 3] = [Relation::Strong, Relation::Branching, Relation::DpBranching];

/// The quotient, and the class of each state.
fn reduce(lts: &Lts, bisimilarity: Bisimilarity) -> (Lts, Vec<State>) {
    let prepared = bisimilarity.prepare(lts);
    let quotient = minimize(prepared.as_ref().map_or(lts, |prepared| &prepared.lts), bisimilarity);
    let class = |state: State| {
        quotient.classes
            [prepared.as_ref().map_or(state, |prepared| prepared.classes[state as usize]) as usize]
    };
    let classes = (0..lts.states()).map(class).collect();
    (quotient.lts, classes)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn classes_are_those_of_the_definition(lts in systems(14), relation in prop::sample::select(&RELATIONS[..])) {
        let (related, (_, classes)) = (Oracle(&lts).greatest(relation, true), reduce(&lts, relation.bisimilarity()));
        for (p, q) in (0..lts.states()).flat_map(|p| (0..p).map(move |q| (p, q))) {
            prop_assert_eq!(classes[p as usize] == classes[q as usize], related.contains(&(p, q)), "{} and {}", p, q);
        }
    }

    #[test]
    fn a_copy_has_the_same_classes_and_a_quotient_is_minimal(lts in systems(150), relation in prop::sample::select(&RELATIONS[..])) {
        let (bisimilarity, mut both) = (relation.bisimilarity(), lts.clone());
        let (quotient, classes) = reduce(&lts, bisimilarity);
        let written = |step: &Transition| Transition { action: if step.action == DIVERGENCE { TAU } else { step.action }, ..*step };
        both.append(&Lts::build(quotient.states(), |state, steps| steps.extend(quotient.outgoing(state).iter().map(written))));
        let (joint, joint_classes) = reduce(&both, bisimilarity);
        prop_assert_eq!(joint.states(), quotient.states());
        prop_assert!(classes.iter().zip(&joint_classes).all(|(class, joint)| joint_classes[(lts.states() + class) as usize] == *joint));
    }
}

#[test]
fn labels_mean_what_each_tool_means() {
    let actions = |reading: Reading, labels: &[&str]| {
        let mut spellings = Spellings::default();
        labels.iter().for_each(|label| _ = spellings.intern(label.as_bytes()));
        let (actions, ambiguity) = Alphabet::new(reading).admit(&spellings);
        (actions, ambiguity.is_some())
    };
    let plain = Reading::default;
    assert_eq!(
        actions(
            plain(),
            &["a", "\"a\"", "\"b(1|2)|a\"", "a|b(1|2)", "a|a|b(1|2)", "a | b", "b | a"]
        ),
        (vec![2, 2, 3, 3, 4, 5, 6], false)
    );
    assert_eq!(actions(plain(), &["\"tau\"", "i", "\"i\""]), (vec![TAU, TAU, 2], false));
    assert_eq!(actions(plain(), &["i", "\"i\""]), (vec![TAU, 2], true));
    assert_eq!(
        actions(Reading { internal: vec!["i".into()], ..plain() }, &["\"i\""]),
        (vec![TAU], false)
    );
    assert_eq!(
        actions(Reading { internal: vec!["tau".into()], ..plain() }, &["i", "\"i\""]),
        (vec![2, 2], false)
    );
    assert_eq!(
        actions(
            Reading { hidden: vec!["G".into()], ..plain() },
            &["G", "G(1)", "\"G !1\"", "GO", "G(2)|GO"]
        ),
        (vec![TAU, TAU, TAU, 2, 2], false)
    );
}
