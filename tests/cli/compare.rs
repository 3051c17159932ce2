use crate::sandbox::Sandbox;

fn with_protocols() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, option) in [("good", ""), ("bad", "--bug"), ("service", "--service")] {
        sandbox.run(&format!("generate brp --length 2 {option} -o {name}.aut")).done();
    }
    sandbox
}

#[test]
fn the_verdict_depends_on_nothing_but_the_question() {
    let sandbox = with_protocols();
    for relation in ["branching", "observational", "safety"] {
        for options in [
            "--strategy minimize",
            "--threads 5 --diagnostic why.mcf",
            "--transport tcp --threads 3",
            "--transport sim --strategy minimize",
        ] {
            assert!(
                sandbox
                    .run(&format!("compare good.aut service.aut --relation {relation} {options}"))
                    .verdict()
            );
            assert!(
                !sandbox
                    .run(&format!("compare service.aut bad.aut --relation {relation} {options}"))
                    .verdict()
            );
        }
    }
    sandbox
        .run("compare good.aut bad.aut --relation trace --transport tcp")
        .fails_with("only on --transport channel or sim");
    sandbox
        .run("compare good.aut bad.aut --relation dp-weak --preorder")
        .fails_with("has no preorder");
}

#[test]
fn a_difference_is_explained_in_the_users_labels_and_states() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "left.aut",
        "des (0,4,9)\n(0,\"LOAD !BOX (3, <é>)\",5)\n(5,i,6)\n(6,brew,8)\n(6,rinse,8)\n",
    );
    sandbox.write("right.aut", "des (1,2,3)\n(1,\"LOAD !BOX (3, <é>)\",2)\n(2,rinse,0)\n");
    let compare = |file: &str| {
        let run = sandbox
            .run(&format!("compare left.aut right.aut --relation branching --diagnostic {file}"));
        assert_eq!(
            run.stdout,
            "false\nafter\n  LOAD !BOX (3, <é>)\nthe left (state 5) can do brew, and the right (state 2) cannot\n"
        );
        sandbox.read(file)
    };
    assert_eq!(compare("why.seq"), "\"LOAD !BOX (3, <é>)\"\n\"brew\"\n");
    assert_eq!(compare("why.mcf"), "<tau*.\"LOAD !BOX (3, <é>)\"><tau*.brew>true\n");
    assert!(
        compare("why.dot").contains("left 5, right 2")
            && compare("why.aut").starts_with("des (0,2,3)\n(0,\"LOAD !BOX (3, <é>)\",1)\n")
    );
    let hidden = sandbox.run("compare left.aut right.aut --relation weak-trace --hide brew,tea");
    assert!(hidden.verdict() && hidden.stderr.contains("--hide tea hides nothing"));
}

#[test]
fn a_quoted_i_stops_only_what_it_could_change() {
    let sandbox = Sandbox::new();
    sandbox.write("i.aut", "des (0,2,2)\n(0,\"i\",1)\n(1,\"a\",0)\n");
    sandbox.run("reduce i.aut --relation branching").fails_with("--internal i");
    assert_eq!(
        sandbox.run("reduce i.aut --relation branching --internal i").done(),
        "des (0,1,1)\n(0,\"a\",0)\n"
    );
    assert_eq!(sandbox.run("reduce i.aut --relation strong").done(), sandbox.read("i.aut"));
    assert_eq!(sandbox.run("info i.aut --json").json()["livelocks"], 0);
    sandbox.run("info i.aut --hide a").fails_with("--internal tau");
}

#[test]
fn a_quotient_is_the_same_for_any_threads() {
    let sandbox = Sandbox::new();
    sandbox.run("generate brp --length 7 -o model.aut").done();
    for relation in ["strong", "branching", "dp-branching"] {
        let [one, four] = [1, 4].map(|threads| {
            sandbox
                .run(&format!("reduce model.aut --relation {relation} --threads {threads}"))
                .done()
        });
        assert!(
            one == four
                && sandbox
                    .pipe(one.as_bytes(), &format!("compare - model.aut --relation {relation}"))
                    .verdict()
        );
    }
}

#[test]
fn long_and_wide_models_need_no_stack() {
    let (sandbox, length) = (Sandbox::new(), 100_000);
    let ladder = |last: &str| {
        let rungs: String = (0..length)
            .map(|state| format!("({state},a,{0})\n({state},tau,{0})\n", state + 1))
            .collect();
        format!("des (0,{},{})\n{rungs}({length},{last},0)\n", 2 * length + 1, length + 1)
    };
    sandbox.write("ladder.aut", ladder("b"));
    assert!(
        sandbox
            .run("reduce ladder.aut --relation branching")
            .done()
            .starts_with("des (0,200001,100001)")
    );
    let chain = |last: &str| ladder(last).replace(",tau,", ",a,");
    sandbox.write("left.aut", chain("b"));
    sandbox.write("right.aut", chain("c"));
    let run = sandbox.run("compare left.aut right.aut --relation weak --diagnostic why.mcf");
    assert!(
        !run.verdict() && run.stdout.lines().count() < 50 && sandbox.read("why.mcf").len() > length,
        "{run:?}"
    );
}

#[test]
fn counts_and_converts_a_model() {
    let (sandbox, model) =
        (Sandbox::new(), b"des (0,5,6)\n(0,a,1)\n(0,a,2)\n(1,\"b(1)|c\",1)\n(1,c,3)\n(4,c,5)\n");
    let info = sandbox.pipe(model, "info - --json --hide b,c").json();
    assert_eq!(
        ["states", "reachable_states", "transitions", "labels", "deadlocks", "livelocks"]
            .map(|name| info[name].as_u64().unwrap()),
        [6, 4, 5, 2, 2, 1]
    );
    assert_eq!(info["deterministic"], false);
    assert!(
        sandbox
            .pipe(model, "convert - --to aut --hide c")
            .done()
            .contains("(1,\"b(1)\",1)\n(1,\"tau\",3)")
    );
    assert!(sandbox.pipe(model, "convert - --to dot").done().contains("1 -> 1 [label=\"b(1)|c\"]"));
}

#[test]
fn a_state_with_very_many_successors_has_a_short_counterexample() {
    let (sandbox, width) = (Sandbox::new(), 100_000);
    let spokes: String = (1..=width)
        .map(|state| {
            format!("(0,a,{state})\n({state},{},0)\n", if state == width { "b" } else { "a" })
        })
        .collect();
    sandbox.write("wide.aut", format!("des (0,{},{})\n{spokes}", 2 * width, width + 1));
    sandbox.write("loop.aut", "des (0,1,1)\n(0,a,0)\n");
    for relation in ["strong", "branching", "weak-trace"] {
        assert!(
            !sandbox
                .run(&format!(
                    "compare wide.aut loop.aut --relation {relation} --diagnostic why.seq"
                ))
                .verdict()
        );
        assert_eq!(sandbox.read("why.seq"), "\"a\"\n\"b\"\n");
    }
}

#[test]
fn silent_paths_cost_nothing_and_a_tau_cycle_promises_no_action() {
    let sandbox = Sandbox::new();
    let diamond = |top: u32| {
        [(0, 1), (0, 2), (1, 3), (2, 3)]
            .map(|(from, to)| format!("({},tau,{})\n", 3 * top + from, 3 * top + to))
            .concat()
    };
    let exits: String = (0..=120).map(|state| format!("({state},go,0)\n")).collect();
    sandbox.write(
        "diamonds.aut",
        format!("des (0,281,121)\n{}{exits}", (0..40).map(diamond).collect::<String>()),
    );
    sandbox.write("loop.aut", "des (0,1,1)\n(0,go,0)\n");
    sandbox.write("spin.aut", "des (0,2,2)\n(0,tau,1)\n(1,tau,0)\n");
    for relation in ["branching", "weak", "taustar", "safety", "weak-trace"] {
        let compare = |other: &str| {
            sandbox
                .run(&format!(
                    "compare diamonds.aut {other} --relation {relation} --strategy local"
                ))
                .verdict()
        };
        assert!(compare("loop.aut") && !compare("spin.aut"), "{relation}");
    }
}

#[test]
fn hiding_leaves_other_labels_byte_for_byte_and_a_multi_action_is_a_multiset() {
    let sandbox = Sandbox::new();
    let model =
        b"des (0, 3, 3)\n(0, \"LOAD !BOX (3, EMPTY) !TRUE\", 1)\n(1, \"MOVE !1\", 2)\n(2, SHIP, 0)";
    let reduced = sandbox.pipe(model, "reduce - --relation branching --hide MOVE").done();
    assert_eq!(reduced, "des (0,2,2)\n(0,\"LOAD !BOX (3, EMPTY) !TRUE\",1)\n(1,SHIP,0)\n");
    sandbox.write("both.aut", "des (0,1,1)\n(0,\"put(2, red)|get(1)\",0)\n");
    for (label, is_same) in [("get(1)|put(2, red)", true), ("get(1)|put(2, red)|get(1)", false)] {
        assert_eq!(
            sandbox
                .pipe(
                    format!("des (0,1,1)\n(0,\"{label}\",0)").as_bytes(),
                    "compare - both.aut --relation strong"
                )
                .verdict(),
            is_same
        );
    }
}
