use serde_json::json;

use crate::sandbox::Sandbox;
use crate::shapes::HARD_TO_SHARE;

const EXAMPLES: [(&str, bool); 3] =
    [("data/lift.bes", true), ("data/stuck-lift.txt", false), ("data/game.pg", true)];

#[test]
fn every_diagnostic_verifies_and_has_the_value_of_its_system() {
    let sandbox = Sandbox::new();
    for (file, value) in EXAMPLES {
        for (proof, options) in [
            ("proof.bes", "--threads 1"),
            ("proof.txt", "--threads 3 --partition hash"),
            ("PROOF.PG", "--threads 64 --all"),
        ] {
            assert_eq!(
                sandbox.run(&format!("solve {file} --diagnostic {proof} {options}")).verdict(),
                value
            );
            assert_eq!(
                sandbox.run(&format!("verify {file} {proof} --json")).json()["value"],
                value
            );
            assert_eq!(sandbox.run(&format!("solve {proof}")).verdict(), value);
        }
    }
}

#[test]
fn a_tampered_diagnostic_is_false_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.run("solve data/lift.bes --diagnostic proof.bes").verdict();
    sandbox.write("proof.bes", sandbox.read("proof.bes").replace("  X1 = X0\n", "  X1 = X2\n"));
    let run = sandbox.run("verify data/lift.bes proof.bes");
    assert!(
        !run.verdict()
            && run.stdout.contains("rests on itself, and a mu cycle cannot prove it true"),
        "{run:?}"
    );
}

#[test]
fn a_drawing_shows_values_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pg", "0 1 1 1 \"a\\\";\n1 1 0 1;\n2 0 0 2;");
    assert!(!sandbox.run("solve game.pg --diagnostic proof.dot").verdict());
    let drawing = sandbox.read("proof.dot");
    assert!(
        drawing.contains(r#"0 [label="0 a\\ = false\npriority 1, and""#)
            && drawing.contains("0 -> 1;")
            && !drawing.contains("2 ["),
        "{drawing}"
    );
}

#[test]
fn finds_a_variable_by_any_of_its_names() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("solve data/lift.bes --variable X2_1").verdict());
    assert!(sandbox.run("solve data/stuck-lift.txt --variable BackFromFirst").verdict());
    assert!(!sandbox.run("solve data/game.pg --variable 4").verdict());
    assert!(!sandbox.run("solve data/game.pg --variable lost --diagnostic lost.bes").verdict());
    assert_eq!(sandbox.run("verify data/game.pg lost.bes --json").json()["variable"], "4");
    assert!(!sandbox.run("verify data/game.pg lost.bes --variable 0").verdict());
    sandbox.run("solve data/lift.bes --variable X7").fails_with("no variable \"X7\"");
    sandbox.pipe(b"block nu B1 is X3 = X3 end block", "solve -").fails_with("such as X3_1");
}

#[test]
fn lists_all_values_without_the_helpers() {
    let (sandbox, system) =
        (Sandbox::new(), b"pbes nu A = A && (B || A); mu B = B; mu Unreached = true; init A;");
    assert_eq!(
        sandbox.pipe(system, "solve - --all").stdout,
        "true\nA = true\nB = false\nUnreached = true\n"
    );
    assert_eq!(
        sandbox.pipe(system, "solve - --all --json").json()["values"],
        json!({"A": true, "B": false, "Unreached": true})
    );
}

#[test]
fn earlier_equations_dominate() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.pipe(b"pbes mu X = Y; nu Y = X; init X;", "solve -").verdict());
    assert!(sandbox.pipe(b"pbes nu Y = X; mu X = Y; init X;", "solve -").verdict());
    sandbox
        .pipe(b"pbes nu Y = X; mu X = Y; init X;", "convert - --to bes")
        .fails_with("alternates");
}

#[test]
fn a_random_system_is_the_same_for_any_threads_and_as_a_file() {
    let (sandbox, spec) =
        (Sandbox::new(), "variables=20k,length=2,alternation=100,constants=10,seed=7");
    sandbox.run(&format!("generate bes {spec} -o random.bes")).done();
    let values = sandbox.run("solve random.bes --all").stdout;
    assert!(
        values.contains("= true") && values.contains("= false") && values.lines().count() == 20_001
    );
    for threads in [1, 2, 16] {
        assert_eq!(
            sandbox.run(&format!("solve --random {spec} --all --threads {threads}")).stdout,
            values
        );
    }
    sandbox.run(&format!("solve --random {spec},keys=scattered --diagnostic proof.bes")).verdict();
    assert!(sandbox.run("verify random.bes proof.bes").verdict());
}

#[test]
fn counts_the_work_of_each_node() {
    let run = Sandbox::new()
        .run("solve --random variables=50k --keep-dependencies --threads 3 --json --stats");
    let (answer, table) = (run.json(), run.stderr);
    let total = &answer["stats"]["total"];
    assert_eq!((&answer["verdict"], &total["variables"]), (&json!("true"), &json!(50_000)));
    assert!(total["edges"] == total["exp"]["messages"] && total["edges"] == total["dependencies"]);
    assert_eq!(answer["stats"]["nodes"].as_array().unwrap().len(), 3);
    assert!(
        table.lines().nth(4).unwrap().split_whitespace().take(2).eq(["all", "50,000"]),
        "{table}"
    );
}

#[test]
fn deep_and_wide_systems_need_no_stack() {
    let sandbox = Sandbox::new();
    for (name, text, _) in HARD_TO_SHARE {
        sandbox.write("system.bes", text(100_000));
        assert!(
            sandbox.run("solve system.bes --threads 3 --diagnostic proof.pg").verdict(),
            "{name}"
        );
        assert!(sandbox.run("verify system.bes proof.pg").verdict(), "{name}");
    }
}
