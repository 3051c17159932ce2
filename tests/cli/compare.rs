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
        !run.verdict() && run.stdout.lines().count() < 30 && sandbox.read("why.mcf").len() > length,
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
