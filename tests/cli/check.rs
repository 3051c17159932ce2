use crate::sandbox::Sandbox;

const MODEL: &str = "des (0,7,6)\n(0,\"get(1, red)\",1)\n(1,tau,2)\n(2,tau,1)\n(1,put,3)\n(3,put,4)\n(4,put,5)\n(2,fail,5)\n";

#[test]
fn prints_a_shortest_trace_or_a_lasso_on_every_transport() {
    let sandbox = Sandbox::new();
    sandbox.write("model.aut", MODEL);
    for options in ["--threads 1", "--threads 3 --transport tcp", "--threads 5 --transport sim"] {
        let check =
            |question: &str| sandbox.run(&format!("check model.aut {question} {options}")).stdout;
        assert_eq!(
            check("--deadlock-free"),
            "false\nafter\n  get(1, red)\n  tau\n  fail\nthe model is in state 5, a deadlock\n"
        );
        assert_eq!(
            check("--livelock-free"),
            "false\nafter\n  get(1, red)\nthe model is in state 1, and can repeat for ever\n  tau\n  tau\n"
        );
        assert_eq!(check("--quiet --formula '<true>(nu X. mu Y. <tau>X || <put>Y)'"), "true\n");
    }
}

#[test]
fn the_evidence_is_a_model_with_the_same_value() {
    let sandbox = Sandbox::new();
    sandbox.write("model.aut", MODEL);
    sandbox.write(
        "model.mcrl2",
        "sort Colour = struct red | blue;\nact get: Nat # Colour;\ninit sum c: Colour . get(1, c);",
    );
    sandbox.write("some.mcf", "% one colour leads to both\r\nexists c: Colour. <get(1,c)>(<put>true && <tau.fail>true)\r\n");
    for model in ["model.aut --diagnostic part.aut", "part.aut"] {
        assert!(sandbox.run(&format!("check {model} some.mcf --data model.mcrl2")).verdict());
    }
    assert!(sandbox.read("part.aut").starts_with("des (0,4,6)"));
    let misspelled = sandbox.run("check model.aut --formula '[true*.fial]false'");
    assert!(
        misspelled.verdict()
            && misspelled.stderr.contains("fial matches no label; the nearest is fail")
    );
}

#[test]
fn an_alternating_game_has_a_solution_that_verifies() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pg", "0 1 0 1,3;\n1 5 1 0;\n2 2 1 3;\n3 0 0 2,0;\n");
    for proof in ["game.sol", "proof.pg", "proof.txt"] {
        assert!(sandbox.run(&format!("solve game.pg --all --diagnostic {proof}")).verdict());
        assert!(sandbox.run(&format!("verify game.pg {proof}")).verdict());
    }
    assert_eq!(sandbox.read("game.sol"), "paritysol 4;\n0 0 3;\n1 0;\n2 0;\n3 0 2;\n");
    for wrong in [
        "0 1;\n1 1 0;\n2 0;\n3 0 2;",
        "0 0 1;\n1 0;\n2 0;\n3 0 2;",
        "0 0;\n1 0;\n2 0;\n3 0 2;",
        "0 0 2;\n1 0;\n2 0;\n3 0 2;",
        "0 0 3;",
    ] {
        assert!(
            !sandbox
                .pipe(format!("paritysol 4;\n{wrong}").as_bytes(), "verify game.pg -")
                .verdict(),
            "{wrong}"
        );
    }
    sandbox.run("solve game.pg --diagnostic proof.bes").fails_with("alternates");
    sandbox
        .pipe(b"block nu B0 is X0 = X0_1 end block block mu B1 is X0 = X0_0 end block", "solve -")
        .fails_with("X0 of block B1 is mu");
}
