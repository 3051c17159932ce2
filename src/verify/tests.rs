use proptest::prelude::*;

use super::*;
use crate::testing::{samples, seeded, system};

fn verdict(system_text: &str, diagnostic: &str) -> Result<bool, String> {
    let diagnostic = Diagnostic::read(&Input::from_bytes("diagnostic", diagnostic)).unwrap();
    diagnostic
        .verify(&system(system_text), None)
        .map(|proven| proven.value)
        .map_err(|rejection| rejection.to_string())
}

#[test]
fn rejects_a_circular_proof() {
    let circle = "pbes mu X = Y || true; mu Y = X; init X;";
    assert_eq!(verdict(circle, "pbes mu X = true; init X;"), Ok(true));
    let rejection =
        verdict(circle, "% dsolve: X = true\npbes mu X = Y; mu Y = X; init X;").unwrap_err();
    assert_eq!(rejection, "X rests on itself, and a mu cycle cannot prove it true");
    assert_eq!(
        verdict(circle, "pbes mu X = Y; mu Y = X; init X;").unwrap_err(),
        "X is the constant true in the system"
    );
}

#[test]
fn names_each_kind_of_tampering() {
    let original = "pbes nu A = B && C; nu B = A || D; nu C = true; mu D = D; init A;";
    assert_eq!(verdict(original, "pbes nu A = B && C; nu B = A; nu C = true; init A;"), Ok(true));
    for (tampered, rejection) in [
        (
            "pbes nu A = B; nu B = A;",
            "A is true only if C is, but the diagnostic leaves that edge out",
        ),
        ("pbes nu A = B || C; nu B = A; nu C = true;", "A has another operator in the system"),
        ("pbes nu A = B && C; nu B = C; nu C = true;", "B does not depend on C in the system"),
        (
            "pbes nu A = B && C; nu B = true; nu C = true;",
            "B is a constant in the diagnostic, but not in the system",
        ),
        (
            "pbes nu A = B && C; nu B = D; nu C = true; nu D = D;",
            "D is mu in the system, but not in the diagnostic",
        ),
        (
            "pbes nu A = B && C; nu B = D; nu C = true; mu D = D;",
            "A rests on both true and false variables",
        ),
        ("pbes nu A = C; nu C = false;", "C is the constant true in the system"),
        ("pbes nu A = E; nu E = true;", "E is not in the system"),
        (
            "% dsolve: A = false\npbes nu A = C; nu C = true;",
            "C is the constant true, but what rests on it should be false",
        ),
        ("% dsolve: B = true\npbes nu A = A;", "B is not in the diagnostic"),
    ] {
        assert_eq!(verdict(original, &format!("{tampered} init A;")).unwrap_err(), rejection);
    }
}

#[test]
fn a_loop_in_a_game_stands_only_for_a_real_constant() {
    let original = "pbes nu A = B; nu B = C; mu C = false; init A;";
    assert_eq!(verdict(original, "0 0 0 1; 1 0 0 2; 2 1 0 2;"), Ok(false));
    assert!(verdict(original, "0 0 0 1; 1 0 0 2; 2 0 0 2;").is_err());
    assert!(verdict(original, "0 0 0 1; 1 0 0 1;").is_err());
}

proptest! {
    #![proptest_config(seeded(4000))]

    /// Most of these prove nothing; one that is accepted must be right.
    #[test]
    fn never_accepts_a_wrong_value(sample in samples(6), changes in prop::collection::vec(any::<[u8; 3]>(), 0..8)) {
        let mut part = sample.clone();
        for [variable, kind, pick] in changes {
            let equation = &mut part.equations[usize::from(variable) % sample.equations.len()];
            match kind % 8 {
                0 => equation.operator = equation.operator.dual(),
                1 => equation.sign = crate::Sign::of_priority(pick.into()),
                2 => equation.successors = vec![u32::from(pick) % sample.len()],
                3 => _ = equation.successors.pop(),
                _ => equation.successors = equation.successors.iter().cycle().skip(pick.into()).take(1).copied().collect(),
            }
        }
        if let Ok(value) = verdict(&sample.text(), &part.text()) {
            prop_assert_eq!(value, sample.value(0));
        }
    }
}
