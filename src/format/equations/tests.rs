//! Unit tests cut a text every few bytes, so these also test the parallel reader.

use proptest::prelude::*;

use super::{Listing, Naming, Target, read_system};
use crate::encode::Explicit;
use crate::format::Input;
use crate::system::Blocks;
use crate::testing::{samples, seeded, system};
use crate::{Dialect, Solver, System};

fn values(system: &System) -> Vec<bool> {
    let mut values = vec![false; system.variables() as usize];
    let graph = Explicit::new(system).unwrap();
    Solver::new(&graph)
        .nodes(1)
        .solve_all(0, |fact| values[fact.variable as usize] = fact.value)
        .unwrap();
    values
}

fn default_value(text: &str) -> bool {
    let system = system(text);
    values(&system)[system.default_variable().unwrap() as usize]
}

fn error(text: impl Into<Vec<u8>>) -> String {
    read_system(&Input::from_bytes("f", text)).unwrap_err().to_string()
}

fn convert(original: &System, dialect: Dialect) -> System {
    let (blocks, mut text) = (Blocks::new(original, None).unwrap(), Vec::new());
    let rank = |variable| blocks.rank(original, variable);
    let listing = Listing {
        system: original,
        names: original.names(),
        root: original.default_variable().unwrap(),
        proof: None,
        rank: &rank,
    };
    listing.write(Target::Text(dialect), &mut text).unwrap();
    system(text)
}

#[test]
fn reads_what_the_formats_allow() {
    for (text, value) in [
        (
            "block mu B7 unique mode 3 is X4000000000 = X4000000000 end block block nu B0 is X0 = X4000000000_7 and X0 end block",
            false,
        ),
        (
            "(* X1 = a *)\nblock nu B0 is X5=false X0 (* X1 = X2 X3 = X4 X5 = X6 X7 = *) =\n\tX5 or X0_0 end\nblock block mu B1 is end block",
            true,
        ),
        ("block nu B0 is X0 = X1 and false X1 = true end block", false),
        ("block mu B0 is X0 = X0 or true end block", true),
        ("block nu B0 is X0 = X0_1 X1 = false end block block mu B1 is X0 = X1_0 end block", false),
        ("pbes nu X = X; mu Y = X; init Y;", true),
        ("pbes nu X = X && Y; mu Y = Y; init X;", false),
        (
            "% a; b; c; d; e; f; g; h; i; j; k; l;\npbes mu X' = val( false ) || % ; ; ; ; ; ; ; ; ; ; ; ; ; ; ;\n !!Y_01; nu Y_01=Y_01; nu Y_1=false; init X'; %",
            true,
        ),
        ("pbes mu X = !Y => X; nu Y = Y; init X;", true),
        ("pbes nu Z'1 = (Z'1 || Z'2) && Z'2; nu Z'2 = false; init Z'1;", false),
        (
            "\u{feff}parity 1000000000000;\r\nstart 18446744073709551615;\r\n0 1 0 0;\r\n18446744073709551615 0 0 0 , 7;7 2 1 7;",
            true,
        ),
        (
            "0 3 1 1 \"a;\n1 0 0 1;\n2 0 0 1;\n3 0 0 1;\n4 0 0 1;\n5 0 0 1;\n\";\n1 1000 0 1 \"\" ; % done",
            true,
        ),
    ] {
        assert_eq!(default_value(text), value, "{text}");
    }
}

#[test]
fn says_where_and_why_a_file_is_wrong() {
    for (text, message) in [
        ("", "1:1: the file is empty"),
        (
            "\n  hello",
            "2:3: expected `des` (.aut), `block` (CADP), `pbes` (mCRL2), `parity` (PGSolver) or a network as the first word, found `hello`",
        ),
        (
            "block nu B0 is\n X0 = X1 and X2\n X1 = true\nend block",
            "2:14: X2 of block B0 is not defined",
        ),
        ("block nu B0 is\n X0 = true or X0_3\nend block", "2:15: X0 of block B3 is not defined"),
        (
            "block nu B0 is\n X0 = X1\n X1 = X0\n (* é *) X0 = true\nend block",
            "4:10: X0 of block B0 is defined twice",
        ),
        (
            "block nu B0 is\n X0 = X0 and X0 or X0\nend block",
            "2:17: one equation cannot have both `and` and `or`; give one part a variable of its own",
        ),
        (
            "block nu B0 is\n X0 = X0\n",
            "2:9: expected `end block`, but the file ends here; is it cut short?",
        ),
        (
            "block nu B0 is\n X0 = X0 and\n X1 = X0\nend block",
            "3:5: expected `and`, `or`, an equation, `end block` or `block`, found `=`",
        ),
        (
            "block nu B0 is X0 = X0x end block",
            "1:21: expected `true`, `false` or a variable such as `X1` or `X1_2`, found `X0x`",
        ),
        ("block nu B0 is end block\nblock mu B0 is end block", "2:1: block B0 is defined twice"),
        ("block nu B0 is X0 = X0 end block X1 = X0", "1:34: this equation is in no block"),
        (
            "block nu B0 is X0 = X0 (* X1 = X0 X2 = X0 X3 = X0 X4 = X0 end block",
            "1:24: the comment has no closing `*)`",
        ),
        ("block nu B0 is end block", "1:25: the file defines no variable"),
        ("pbes nu X = Y;\ninit X;", "1:13: Y is not defined"),
        ("pbes nu X = X;\ninit Y;", "2:6: Y is not defined"),
        ("pbes nu X = (X || X) && X;\nmu X = X; init X;", "2:4: X is defined twice"),
        ("pbes nu X = X;\n", "1:15: expected `init`, but the file ends here; is it cut short?"),
        (
            "pbes nu X = X => X; init X;",
            "1:13: this variable is negated, by `!` or on the left of `=>`, so the system is not monotone",
        ),
        ("pbes nu X = (X; init X;", "1:15: expected `&&`, `||`, `=>` or `)`, found `;`"),
        (
            "pbes nu X(n: Nat) = X(n); init X(0);",
            "1:10: this is a PBES with data; instantiate it first, with mCRL2's `pbes2bes` and `bespp`",
        ),
        ("parity 1;\n0 0 0 1;\n1 0 0 0,2;\n", "3:9: vertex 2 is not defined"),
        ("parity 1;\n0 0 0 0;\n9000000000 0 0 0;\n0 1 0 0;\n", "4:1: vertex 0 is defined twice"),
        ("parity 1;\n0 0 2 0;", "2:5: the owner must be 0 or 1"),
        ("parity 1;\n0 0 0;", "2:6: expected a successor, found `;`"),
        (
            "parity 1;\n0 0 0 0\n",
            "2:8: expected `,` or `;` after a successor, but the file ends here; is it cut short?",
        ),
        ("parity 1;\n0\u{a0}0 0 0;", "2:2: expected a priority, found the character U+00A0"),
        (
            "0 0 0 99999999999999999999;",
            "1:7: the number is above the limit of 18446744073709551615",
        ),
    ] {
        assert_eq!(error(text), format!("f:{message}"));
    }
    assert!(error([0, 0x8B, 0xAF, 1, 2, 3]).contains("bespp"));
}

#[test]
fn deep_brackets_need_no_stack() {
    let depth = 100_000;
    assert!(!default_value(&format!(
        "pbes mu X = {}X{}; init X;",
        "X && (!!X || (".repeat(depth),
        "))".repeat(depth)
    )));
}

/// A right-hand side over `T`, `F` and constants, and its value.
fn expressions() -> impl Strategy<Value = (String, bool)> {
    let leaves =
        [("T", true), ("F", false), ("true", true), ("val(false)", false), ("!true", false)];
    let leaf =
        prop::sample::select(leaves.to_vec()).prop_map(|(text, value)| (text.to_owned(), value));
    leaf.prop_recursive(4, 30, 3, |inner| {
        (inner.clone(), inner.clone(), inner, 0..5).prop_map(|((a, x), (b, y), (c, z), shape)| {
            match shape {
                0 => (format!("({a} || {b} && {c})"), x || y && z),
                1 => (format!("({a} && {b} || {c})"), x && y || z),
                2 => (format!("(!{a} => !{b} => {c})"), x || y || z),
                3 => (format!("(!{a} || !{b} => {c})"), x && y || z),
                _ => (format!("!(!{a} && !{b})"), x || y),
            }
        })
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_expression_has_its_value((text, value) in expressions()) {
        prop_assert_eq!(default_value(&format!("pbes nu T = T; mu X = {text}; mu F = F; init X;")), value);
    }

    #[test]
    fn every_chain_of_conversions_keeps_every_value(
        sample in samples(30),
        root in any::<u32>(),
        chain in prop::collection::vec(prop::sample::select(&[Dialect::Cadp, Dialect::Mcrl2, Dialect::Game][..]), 3),
    ) {
        let mut current = system(sample.text().replace("init X0", &format!("init X{}", root % sample.len())));
        prop_assert_eq!(values(&current), (0..sample.len()).map(|variable| sample.value(variable)).collect::<Vec<_>>());
        for dialect in chain {
            let next = convert(&current, dialect);
            let naming = Naming::new(current.names(), current.default_variable(), dialect);
            let original = |variable| naming.find(next.names(), variable).unwrap();
            let before = values(&current);
            prop_assert_eq!(values(&next), (0..sample.len()).map(|variable| before[original(variable) as usize]).collect::<Vec<_>>());
            prop_assert_eq!(next.default_variable().map(original), current.default_variable());
            current = next;
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused(sample in samples(8), dialect in 0..3usize, damage in any::<[(usize, u8); 2]>()) {
        let (original, mut text) = (system(sample.text()), Vec::new());
        let listing = Listing { system: &original, names: original.names(), root: 0, proof: None, rank: &|variable| original.priority(variable) };
        listing.write(Target::Text([Dialect::Cadp, Dialect::Mcrl2, Dialect::Game][dialect]), &mut text).unwrap();
        for (position, byte) in damage {
            let (position, alphabet) = (position % text.len(), b" \n;,=X_019()*%\"!&|\0\xff");
            text[position] = alphabet[usize::from(byte) % alphabet.len()];
        }
        if let Ok(damaged) = read_system(&Input::from_bytes("f", text)) {
            prop_assert!((0..damaged.variables()).flat_map(|variable| damaged.successors(variable)).all(|&target| target < damaged.variables()));
        }
    }
}
