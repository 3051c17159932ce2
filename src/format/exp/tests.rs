use std::collections::BTreeSet;
use std::fs;

use super::Reader;
use crate::format::Input;
use crate::lts::{Alphabet, Reading};

const FILES: [(&str, &str); 9] = [
    ("a.aut", "des (0,3,2)\n(0,\"G !1\",1)\n(0,\"G !2\",1)\n(0,\"H(1+1)\",1)"),
    ("b.aut", "des (0,3,2)\n(0,\"G !1\",1)\n(0,K,1)\n(0,i,1)"),
    ("exit.aut", "des (0,1,2)\n(0,exit,1)"),
    ("quoted.aut", "des (0,1,2)\n(0,\"i\",1)"),
    ("sub/inner.exp", "-- pasted without brackets\n\"../a.aut\" ||| \"../b\""),
    ("sub/loop.exp", "(\"../main.exp\")"),
    ("list.hide", "\u{feff}hide all but\r\n\r\n  \"G\" \r\n"),
    ("list.ren", "rename\nG -> \"K\"\n\"K\"->G\n"),
    ("wide.aut", "des (0,2,3)\n(0,a,1)\n(1,a,2)"),
];

/// The first steps, each with the number of components that take it, and then the warnings.
fn first_steps(text: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    FILES
        .iter()
        .chain(&[("main.exp", text)])
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (mut alphabet, prefix) =
        (Alphabet::new(Reading::default()), format!("{}/", folder.path().display()));
    let input = Input::open(folder.path().join("main.exp")).unwrap();
    let read = Reader::new(&alphabet)
        .read(&input, &mut alphabet)
        .map_err(|error| error.to_string().replace(&prefix, ""))?;
    let moves = read.network.moves(read.network.initial());
    let steps = BTreeSet::from_iter(
        moves.iter().map(|step| format!("{}/{}", alphabet.shown(step.action), step.parties.len())),
    );
    Ok(Vec::from_iter(steps.into_iter().chain(read.warnings)).join(", ").replace(&prefix, ""))
}

#[test]
fn each_operator_has_its_meaning() {
    for (text, steps) in [
        ("a || b", "G !1/2, i/1"),
        ("(* two *) a |[G]| b -- ends here", "G !1/2, H(1+1)/1, K/1, i/1"),
        ("a |[G]| b ||| a", "G !1/2, G !2/2, H(1+1)/1, K/1, i/1"),
        (
            "\"sub/inner.exp\" |[G, H]| b",
            "G !1/1, G !1/2, G !2/1, H(1+1)/1, K/1, i/1, main.exp:1:22: no component here has the gate H",
        ),
        ("exit ||| exit", "exit/2"),
        ("par exit || b end par", "G !1/1, K/1, i/1"),
        ("par all in a || a || b end par", "G !1/3, i/1"),
        ("par G#0, H#1, H#2 in a || a end par", "H(1+1)/1, H(1+1)/2"),
        ("par H -> a || G, K -> b || G -> a end par", "G !1/1, G !1/2, G !2/1, H(1+1)/1, K/1, i/1"),
        ("label par \"G !2\" in a || b end par", "G !1/1, H(1+1)/1, K/1, i/1"),
        ("par using G * G -> L  H || _ -> i, _ * K -> M in a || b end par", "L !1/2, M/1, i/1"),
        ("label par using \"G !2\" * K -> \"x y\" in a || b end par", "i/1, x y/2"),
        ("hide G in a ||| b", "H(1+1)/1, K/1, i/1"),
        ("total hide \"H(1+1)\", \"G ![^1]\" in a end hide", "G !1/1, tau/1"),
        ("partial cut \"!\" in a end cut", "H(1+1)/1"),
        ("cut all but \"[[:upper:]]\\{1\\}\" in b end cut", "G !1/1, K/1, i/1"),
        ("hide using \"list.hide\" in a end hide", "G !1/1, G !2/1, tau/1"),
        ("rename using \"list.ren\" in b end rename", "G/1, K !1/1, i/1"),
        (
            "total rename \"\\(.\\) !\\(.*\\)\" -> \"\\2$1\\1\" in a end rename",
            "1$1G/1, 2$1G/1, H(1+1)/1",
        ),
        ("single rename \"1\" -> \"\\\"\" in a end rename", "G !\"/1, G !2/1, H(\"+1)/1"),
        ("multiple rename \"1\" -> x, G -> i in a end rename", "G !x/1, H(x+x)/1, i !2/1"),
        ("rename G -> i in a end rename", "H(1+1)/1, i/1"),
        ("lotos behaviour a |[g]| b", "G !1/2, H(1+1)/1, K/1, i/1"),
        ("quoted ||| exit", "i/1"),
    ] {
        assert_eq!(first_steps(text).as_deref(), Ok(steps), "{text}");
    }
}

#[test]
fn mistakes_have_a_place_and_a_cause() {
    for (text, message) in [
        ("a |||\n  missing", "main.exp:2:3: cannot read missing.aut"),
        ("\"sub/loop.exp\"", "sub/loop.exp:1:2: ../main.exp includes itself"),
        (
            "par using G -> G in a || b end par",
            "main.exp:1:11: this vector has 1 entries, but there are 2 operands",
        ),
        (
            &["wide"; 241].join("|||"),
            "main.exp:1:1681: the state is too wide: its first 241 components take 482 bits",
        ),
        ("prio G > H in a end prio", "main.exp:1:1: the priority operator `prio` is not supported"),
        ("mcrl behaviour a", "main.exp:1:1: the `mcrl` mode is not supported"),
        ("a | b", "main.exp:1:3: CCS's parallel operator"),
        ("b |[i]| b", "main.exp:1:5: the internal action always moves alone"),
        ("par a ||| b end par", "main.exp:1:7: inside `par`"),
        ("par hide G in a || b end par", "main.exp:1:5: inside `par`"),
        ("par G#3 in a || b end par", "main.exp:1:5: G needs 3 operands"),
        (
            "hide \"\\(a\\)\\1\" in a",
            "main.exp:1:6: in this pattern, a back-reference is not supported",
        ),
        ("rename G -> \"\\1\" in a end rename", "main.exp:1:13: the pattern has no group \\1"),
        (
            "hide G !1 in a",
            "main.exp:1:8: expected `in`, found `!`; a name with that needs double quotes",
        ),
        ("a.aut", "main.exp:1:1: the name of a file needs double quotes"),
        ("cut G in a", "main.exp:1:11: expected `end cut`, but the file ends"),
        ("quoted || quoted", "main.exp:1:1: quoted.aut has \"i\" in quotes and no tau"),
        (
            &format!("par G in {} end par", ["(a ||| a)"; 40].join(" || ")),
            "main.exp:1:1: the ways to synchronise here pass the limit",
        ),
    ] {
        assert!(
            first_steps(text).is_err_and(|error| error.starts_with(message)),
            "{text}: {:?}",
            first_steps(text)
        );
    }
}
