use crate::sandbox::Sandbox;

const TRANSPORTS: [&str; 3] =
    ["--threads 2", "--threads 3 --transport tcp", "--threads 4 --transport sim"];

/// `copies` rings of `length` steps with this label, side by side.
fn rings(sandbox: &Sandbox, name: &str, label: &str, (length, copies): (usize, usize)) {
    let steps: String =
        (0..length).map(|state| format!("({state},{label},{})\n", (state + 1) % length)).collect();
    sandbox.write(&format!("{name}.aut"), format!("des (0,{length},{length})\n{steps}"));
    sandbox.write(&format!("{name}.exp"), vec![name; copies].join(" ||| "));
}

#[test]
fn a_network_and_its_product_agree_on_every_transport() {
    let sandbox = Sandbox::new();
    for (name, option) in [("good", ""), ("bad", "--bug"), ("service", "--service")] {
        sandbox.run(&format!("generate abp {option} -o 'my {name}.exp'")).done();
        sandbox.run(&format!("convert 'my {name}.exp' 'my {name}.aut'")).done();
    }
    for (options, extension) in TRANSPORTS
        .iter()
        .flat_map(|options| [(options, "exp --no-reduce"), (options, "exp"), (options, "aut")])
    {
        let holds = |command: &str, model: &str, rest: &str| {
            sandbox.run(&format!("{command} 'my {model}'.{extension} {rest} {options}")).verdict()
        };
        assert!(holds("compare", "good", "'my service.aut' --relation branching"));
        assert!(!holds("compare", "good", "'my service.exp' --relation dp-weak"));
        assert!(!holds("compare", "bad", "'my service.exp' --relation weak"));
        assert!(
            holds("check", "good", "--deadlock-free") && !holds("check", "good", "--livelock-free")
        );
    }
}

#[test]
fn the_product_has_the_same_bytes_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.run("generate philosophers --size 8 -o dining.exp").done();
    let [one, two] = [1, 2].map(|threads| {
        sandbox.run(&format!("convert dining.exp --to aut --threads {threads}")).done()
    });
    assert!(one == two && one.starts_with("des (0,72344,14159)"), "{}", &one[..30]);
}

#[test]
fn a_near_bug_of_a_huge_network_is_found_and_replayed() {
    let sandbox = Sandbox::new();
    sandbox.run("generate mutexes --size 120 --bug -o wide.exp").done();
    for options in TRANSPORTS {
        let run = sandbox.run(&format!(
            "check wide.exp --deadlock-free --diagnostic stuck.seq --json {options}"
        ));
        assert_eq!(run.json()["trace_moved"].as_array().unwrap().len(), 2, "{run:?}");
    }
    let replay = sandbox.run("replay wide.exp stuck.seq").done();
    assert!(
        replay.contains("blocked on lock(120, a) by mutex_a")
            && replay.ends_with("this is a deadlock\n"),
        "{replay}"
    );
    sandbox.write("wrong.seq", "FALSE\r\n\"lock(1, a)\"\r\n\"lock(2, a)\"\r\n");
    sandbox
        .run("replay wide.exp wrong.seq")
        .fails_with("wrong.seq:3:1: at step 2 the model cannot do lock(2, a)");
    sandbox.pipe(b"\"lok(17, a)\"", "replay wide.exp -").fails_with("the nearest is lock(17, a)");
    sandbox.pipe(b"lock(1, a)", "replay wide.exp -").fails_with("a label needs double quotes");
    rings(&sandbox, "ten", "a", (10, 12));
    sandbox.write("few.aut", "des (0,3,4)\n(0,a,1)\n(1,a,2)\n(2,a,3)");
    for relation in ["strong", "weak", "trace", "failures"] {
        assert!(
            !sandbox
                .run(&format!("compare ten.exp few.aut --relation {relation} --no-reduce"))
                .verdict()
        );
    }
}

#[test]
fn past_the_largest_closure_every_process_turns_to_minimisation() {
    let sandbox = Sandbox::new();
    sandbox.write("go.aut", "des (0,1,2)\n(0,go,1)");
    sandbox.write("crank.aut", "des (0,2,2)\n(0,go,1)\n(1,turn,1)");
    rings(&sandbox, "wheel", "turn", (30, 3));
    sandbox.write("deep.exp", "hide turn in crank |[turn]| (\"wheel.exp\")");
    for options in TRANSPORTS {
        let run = sandbox.run(&format!(
            "compare deep.exp go.aut --relation branching --strategy local --no-reduce {options}"
        ));
        assert!(run.verdict() && run.stderr.contains("generated and minimised"), "{run:?}");
    }
}

#[test]
fn a_component_is_never_overwritten_and_an_idle_gate_is_reported() {
    let sandbox = Sandbox::new();
    rings(&sandbox, "ring", "a", (2, 2));
    sandbox.run("convert ring.exp ring.aut").fails_with("it is also an input");
    let run = sandbox.pipe(b"ring |[b]| ring", "check - --deadlock-free --quiet");
    assert!(
        run.verdict() && run.stderr.contains("<stdin>:1:8: no component here has the gate b"),
        "{run:?}"
    );
}

#[test]
fn a_quoted_i_is_never_confused_with_a_hidden_step() {
    let sandbox = Sandbox::new();
    sandbox.write("both.aut", "des (0,2,3)\n(0,\"i\",1)\n(1,a,2)");
    sandbox.write("both.exp", "hide a in both");
    for model in ["both.exp", "both.aut --hide a"] {
        sandbox.run(&format!("convert {model} --to aut")).fails_with("--internal i");
    }
    assert!(!sandbox.run("check both.exp --deadlock-free --diagnostic end.seq").verdict());
    assert!(sandbox.run("replay both.exp end.seq").done().ends_with("this is a deadlock\n"));
}

#[test]
fn replay_finds_the_missing_steps_among_many_independent_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("late.aut", "des (0,2,3)\n(0,i,1)\n(1,a,2)");
    sandbox.write("many.exp", ["late"; 30].join(" ||| "));
    assert!(
        sandbox
            .pipe("\"a\"\n".repeat(8).as_bytes(), "replay many.exp -")
            .done()
            .contains("step 16: a")
    );
}
