//! What the targets in `fuzz/` do with their bytes. Each must return, whatever they are.

use std::path::Path;

use crate::encode::modal::Property;
use crate::encode::transactions::Transactions;
use crate::format::aut::read_aut;
use crate::format::equations::{Listing, Target};
use crate::format::exp::Reader;
use crate::format::seq::Trace;
use crate::format::{Input, dimacs, history, mcf, read_system};
use crate::linearize::{Kind, NilReads, Recorded, Script};
use crate::lts::network::Reduced;
use crate::lts::{Alphabet, Bisimilarity, Reading, Spelled};
use crate::verify::Diagnostic;

const SMALL_MODEL: &[u8] = b"des (0,4,3)\n(0,\"G !1\",1)\n(1,\"a(1, d)|b\",0)\n(1,i,2)\n(2,a,0)";

fn input(parts: &[&[u8]]) -> Input {
    Input::from_bytes("fuzz.exp", parts.concat())
}

fn small_model() -> (Spelled, Alphabet) {
    let (model, mut alphabet) =
        (read_aut(&input(&[SMALL_MODEL])).expect("it is valid"), Alphabet::new(Reading::default()));
    alphabet.admit(&model.spellings);
    (model, alphabet)
}

/// What is read can be written, and read again.
fn equations(first_word: &[u8], bytes: &[u8]) {
    let Ok(system) = read_system(&input(&[first_word, bytes])) else { return };
    let (root, mut text) = (system.default_variable().unwrap_or(0), Vec::new());
    let listing =
        Listing { system: &system, names: system.names(), root, proof: None, rank: &|_| 0 };
    listing.write(Target::Text(system.dialect()), &mut text).expect("memory takes any text");
    assert_eq!(
        read_system(&input(&[&text])).expect("the output is valid").variables(),
        system.variables()
    );
}

/// CADP's `.bes`.
pub fn cadp(bytes: &[u8]) {
    equations(b"block ", bytes);
}

/// mCRL2's textual BES.
pub fn mcrl2(bytes: &[u8]) {
    equations(b"pbes ", bytes);
}

/// PGSolver's `.pg`.
pub fn game(bytes: &[u8]) {
    equations(b"parity ", bytes);
}

/// Oink's `.sol`, and any other diagnostic, with its check.
pub fn solution(bytes: &[u8]) {
    let game = read_system(&input(&[b"0 1 0 1,3;\n1 5 1 0;\n2 2 1 3;\n3 0 0 2,0;\n"]))
        .expect("it is valid");
    _ = Diagnostic::read(&input(&[bytes])).map(|diagnostic| diagnostic.verify(&game, None));
}

/// `.aut`. Writing what was written changes nothing.
pub fn aut(bytes: &[u8]) {
    let rewritten = |text: &[u8]| {
        let (model, mut text) = (read_aut(&input(&[text])).ok()?, Vec::new());
        Alphabet::new(Reading { internal: Vec::new(), hidden: vec!["a".to_owned()] })
            .admit(&model.spellings);
        model
            .draw(&Vec::from_iter(model.spellings.iter()), |drawing| drawing.write_aut(&mut text))
            .expect("memory takes any text");
        Some(text)
    };
    if let Some(once) = rewritten(bytes) {
        assert_eq!(rewritten(&once), Some(once));
    }
}

/// `.mcf`, up to its equations.
pub fn formula(bytes: &[u8]) {
    _ = mcf::read_formula(&input(&[bytes]), None)
        .and_then(|formula| Property::new(&formula, &small_model().1));
}

/// `.exp` over the component `a`, up to its reductions.
pub fn network(bytes: &[u8]) {
    let (model, mut alphabet) = small_model();
    let mut reader = Reader::without_files(&alphabet);
    reader.provide(Path::new("a.aut"), model);
    if let Ok(read) = reader.read(&input(&[bytes]), &mut alphabet) {
        Reduced::new(&read.network, Some(Bisimilarity::DpBranching)).initial::<8>();
    }
}

/// `.seq`.
pub fn sequence(bytes: &[u8]) {
    _ = Trace::read(&input(&[bytes])).and_then(|trace| trace.actions(&small_model().1));
}

/// A Jepsen history, in the model that its length picks.
pub fn history(bytes: &[u8]) {
    let kind = [Kind::CasRegister, Kind::Kv, Kind::Mutex, Kind::Queue, Kind::Stack, Kind::Set]
        [bytes.len() % 6];
    if let Ok(script) = history::read_history(&input(&[bytes]))
        .and_then(|history| Script::new(history, kind, None, Some(NilReads::Value)))
    {
        Recorded::new(&script);
        script.history.operations.iter().for_each(|operation| _ = script.describe(operation));
    }
}

/// A RAPID trace, up to its graph.
pub fn trace(bytes: &[u8]) {
    _ = Transactions::read(&input(&[bytes]));
}

/// DIMACS, up to its graph.
pub fn clauses(bytes: &[u8]) {
    _ = dimacs::read_dimacs(&input(&[bytes])).map(|clauses| _ = crate::encode::Horn::new(&clauses));
}

/// A frame between two processes.
pub fn frame(bytes: &[u8]) {
    crate::transport::cluster::assert_survives_encoding(bytes);
}

/// Each file in `fuzz/seeds/TARGET` is a start for the fuzzer, or something that it once found.
#[test]
fn every_seed_is_survived() {
    type Target = fn(&[u8]);
    let targets: [(_, Target); 12] = [
        ("cadp", cadp),
        ("mcrl2", mcrl2),
        ("game", game),
        ("solution", solution),
        ("aut", aut),
        ("formula", formula),
        ("network", network),
        ("sequence", sequence),
        ("history", history),
        ("trace", trace),
        ("clauses", clauses),
        ("frame", frame),
    ];
    for (name, target) in targets {
        for seed in
            Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name).read_dir().unwrap()
        {
            let bytes = std::fs::read(seed.unwrap().path()).unwrap();
            (0..=bytes.len()).for_each(|length| target(&bytes[..length]));
        }
    }
}
