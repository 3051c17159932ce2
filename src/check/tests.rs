use proptest::prelude::*;

use super::*;
use crate::Options;
use crate::format::Input;
use crate::format::mcf::read_formula;
use crate::lts::{Alphabet, Reading, Spellings, Transition};
use crate::testing::{seeded, systems};

/// Action 2 is `a`, and action 3 needs quotes.
pub(crate) fn alphabet() -> Alphabet {
    let (mut alphabet, mut spellings) = (Alphabet::new(Reading::default()), Spellings::default());
    ["a", "\"b !\"1\"\"", "put(2, red)|get"]
        .iter()
        .for_each(|label| _ = spellings.intern(label.as_bytes()));
    alphabet.admit(&spellings);
    alphabet
}

fn property(text: &[u8]) -> Result<Property, String> {
    read_formula(&Input::from_bytes("f", text), None)
        .and_then(|formula| Property::new(&formula, &alphabet()))
        .map_err(|error| error.to_string())
}

pub(crate) fn holds(lts: &Lts, initial: State, text: &[u8]) -> bool {
    Question { lts, initial, property: &property(text).unwrap() }
        .decide(&Options { nodes: 2, ..Options::default() })
        .unwrap()
}

/// Formulas as trees, with sets of states as bits.
#[derive(Clone, Debug)]
enum Tree {
    Constant(bool),
    Variable(usize),
    Junction(bool, Box<[Tree; 2]>),
    /// A box, or else a diamond, which is written as a negated box.
    Box(bool, Paths, Box<Tree>),
    Fixpoint(bool, usize, Box<Tree>),
}

#[derive(Clone, Debug)]
enum Paths {
    Actions(&'static str, u8),
    Sequence(Box<[Paths; 2]>),
    Choice(Box<[Paths; 2]>),
    Repetition(bool, Box<Paths>),
}

impl Paths {
    fn text(&self) -> String {
        match self {
            Paths::Actions(text, _) => (*text).to_owned(),
            Paths::Sequence(both) => format!("({}.{})", both[0].text(), both[1].text()),
            Paths::Choice(both) => format!("({} + {})", both[0].text(), both[1].text()),
            Paths::Repetition(is_star, body) => {
                format!("{}{}", body.text(), if *is_star { "*" } else { "+" })
            }
        }
    }

    /// The states with such a path into `goal`.
    fn sources(&self, lts: &Lts, goal: u32) -> u32 {
        match self {
            Paths::Actions(_, bits) => {
                let leads = |step: &Transition| {
                    bits >> step.action & 1 == 1 && goal >> step.target & 1 == 1
                };
                (0..lts.states())
                    .filter(|&state| lts.outgoing(state).iter().any(leads))
                    .map(|state| 1 << state)
                    .sum()
            }
            Paths::Sequence(both) => both[0].sources(lts, both[1].sources(lts, goal)),
            Paths::Choice(both) => both[0].sources(lts, goal) | both[1].sources(lts, goal),
            Paths::Repetition(is_star, body) => {
                (0..=lts.states()).fold(0, |found, _| body.sources(lts, found | goal))
                    | if *is_star { goal } else { 0 }
            }
        }
    }
}

impl Tree {
    fn text(&self) -> String {
        match self {
            Tree::Constant(value) => value.to_string(),
            Tree::Variable(name) => format!("X{name}"),
            Tree::Junction(true, both) => format!("({} && {})", both[0].text(), both[1].text()),
            Tree::Junction(false, both) => format!("(!{} => {})", both[0].text(), both[1].text()),
            Tree::Box(true, paths, body) => format!("[{}]{}", paths.text(), body.text()),
            Tree::Box(false, paths, body) => format!("![{}]!{}", paths.text(), body.text()),
            Tree::Fixpoint(is_nu, name, body) => {
                format!("({} X{name}. {})", if *is_nu { "nu" } else { "mu" }, body.text())
            }
        }
    }

    fn states(&self, lts: &Lts, mut variables: [u32; 3]) -> u32 {
        match self {
            Tree::Constant(value) => u32::MAX * u32::from(*value),
            Tree::Variable(name) => variables[*name],
            Tree::Junction(true, both) => {
                both[0].states(lts, variables) & both[1].states(lts, variables)
            }
            Tree::Junction(false, both) => {
                both[0].states(lts, variables) | both[1].states(lts, variables)
            }
            Tree::Box(true, paths, body) => !paths.sources(lts, !body.states(lts, variables)),
            Tree::Box(false, paths, body) => paths.sources(lts, body.states(lts, variables)),
            Tree::Fixpoint(is_nu, name, body) => {
                variables[*name] = u32::MAX * u32::from(*is_nu);
                loop {
                    let next = body.states(lts, variables);
                    if std::mem::replace(&mut variables[*name], next) == next {
                        return next;
                    }
                }
            }
        }
    }
}

fn formulas() -> impl Strategy<Value = Tree> {
    let actions = [
        ("true", 13),
        ("tau", 1),
        ("a", 4),
        ("!a", 9),
        ("'b.*'", 8),
        ("(a || \"b !\\\"1\\\"\")", 12),
        ("(exists x: Bool. val(x) && !tau)", 12),
    ];
    let paths = prop::sample::select(actions.to_vec())
        .prop_map(|(text, bits)| Paths::Actions(text, bits))
        .prop_recursive(2, 4, 2, |inner| {
            let both = || [inner.clone(), inner.clone()].prop_map(Box::new);
            prop_oneof![
                both().prop_map(Paths::Sequence),
                both().prop_map(Paths::Choice),
                (any::<bool>(), inner.clone())
                    .prop_map(|(is_star, body)| Paths::Repetition(is_star, Box::new(body)))
            ]
        });
    let leaf = prop_oneof![1 => any::<bool>().prop_map(Tree::Constant), 3 => (0..3usize).prop_map(Tree::Variable)];
    let body = leaf.prop_recursive(5, 24, 2, move |inner| {
        prop_oneof![
            (any::<bool>(), [inner.clone(), inner.clone()])
                .prop_map(|(is_and, both)| Tree::Junction(is_and, Box::new(both))),
            (any::<bool>(), paths.clone(), inner.clone())
                .prop_map(|(is_box, paths, body)| Tree::Box(is_box, paths, Box::new(body))),
            (any::<bool>(), 0..3usize, inner).prop_map(|(is_nu, name, body)| Tree::Fixpoint(
                is_nu,
                name,
                Box::new(body)
            )),
        ]
    });
    (body, any::<[bool; 3]>()).prop_map(|(body, signs)| {
        signs
            .into_iter()
            .enumerate()
            .fold(body, |body, (name, is_nu)| Tree::Fixpoint(is_nu, name, Box::new(body)))
    })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn agrees_with_the_fixpoints_and_the_evidence_rechecks(lts in systems(7), tree in formulas(), is_negated: bool) {
        let (text, value) = (format!("{}{}", if is_negated { "!" } else { "" }, tree.text()), (tree.states(&lts, [0; 3]) & 1 == 1) != is_negated);
        prop_assert_eq!(holds(&lts, 0, text.as_bytes()), value, "{}", text);
        let question = Question { lts: &lts, initial: 0, property: &property(text.as_bytes()).unwrap() };
        let evidence = question.evidence(value, true, Options::default()).unwrap().unwrap();
        let part = Lts::build(lts.states(), |state, steps| steps.extend(evidence.transitions.iter().filter(|(source, _)| *source == state).map(|(_, step)| step)));
        prop_assert_eq!((tree.states(&part, [0; 3]) & 1 == 1) != is_negated, value, "on the evidence of {}", text);
    }
}

#[test]
fn parses_as_mcrl2_does() {
    let path = Lts::build(3, |state, steps| {
        steps.extend(
            [(0, 2), (1, 4)]
                .iter()
                .filter(|(source, _)| *source == state)
                .map(|&(_, action)| Transition { action, target: state + 1 }),
        )
    });
    for (text, value) in [
        ("<a>nu X. true && <a>true", true),
        ("<a>(nu X. true && <a>true)", false),
        ("false && nu X. true || true", true),
        ("<tau . a + a . get|put(2,red)>true", true),
        ("<a+ . get>true || <a + + tau.tau><put(2, red)>true", false),
        (
            "sort C = struct red | blue?is_blue; map f: C; form exists c: C, x, y: Bool. val(x != y) && <a.put(2, c)|get>true; % done",
            true,
        ),
        ("sort C; cons red, blue: C; form forall c: C. <a.put(2, c)|get>true;", false),
    ] {
        assert_eq!(holds(&path, 0, text.as_bytes()), value, "{text}");
    }
    assert!(holds(&path, 0, format!("{}true", "[a*+tau]<true*>".repeat(20_000)).as_bytes()));
}

#[test]
fn refuses_by_name_and_column() {
    for (text, message) in [
        ("[a]X", "1:4: X is not bound"),
        ("nu X. X => true", "1:7: X is under an odd number of negations"),
        ("<put(1+1)>true", "1:7: the operator `+` is not supported"),
        ("forall n: Nat. true", "1:11: the sort Nat is not supported"),
        ("exists d: D. true", "1:11: the sort D is not declared"),
        ("nu X(n: Nat = 0). true", "1:5: a fixpoint with parameters is not supported"),
        ("<!(a.a)>true", "1:4: `!`, `&&`"),
        ("<a true", "1:4: expected `>`, found `true`"),
        (&"(".repeat(1000), "1:402: the nesting is deeper than the limit of 400"),
    ] {
        assert!(
            property(text.as_bytes()).unwrap_err().starts_with(&format!("f:{message}")),
            "{:?}",
            property(text.as_bytes())
        );
    }
}
