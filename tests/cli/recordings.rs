use crate::sandbox::Sandbox;

const STALE: &str = "\u{feff}; a comment\r\n[{:process 0, :type :invoke, :f :write, :value \"<b>\"}\r\n \
{:process :nemesis, :type :info, :f :start, :value [:cut {\"n1\" #{\"n2\"}}]}\r\n \
{:type :ok :f :write :process 0\r\n  :value \"<b>\" :time 12N}\r\n \
#jepsen.history.Op{:process 1, :type :invoke, :f :read}\r\n \
{:process 0, :type :invoke, :f :write, :value (1, 2)}\r\n \
{:process 0, :type :ok, :f :write, :value [1 2]}\r\n \
{:process 1, :type :ok, :f :read, :value 3}]";

#[test]
fn an_unexplained_read_is_named_with_what_it_could_have_returned() {
    let sandbox = Sandbox::new();
    sandbox.write("stale.edn", STALE);
    for options in ["--diagnostic page.html", "--transport sim --threads 3"] {
        assert_eq!(
            sandbox.run(&format!("linearize stale.edn --model cas-register {options}")).stdout,
            "false\nthe first operation that no order explains is\n  line 6, process 1: read -> 3\n\
             on line 9 it returned 3\nit could have returned \"<b>\" or [1 2]\n"
        );
    }
    let page = sandbox.read("page.html");
    assert!(
        page.contains("class=\"call marked\"")
            && page.contains("&lt;b&gt;")
            && !page.contains("<b>")
    );
}

#[test]
fn a_log_with_a_crash_gets_a_legal_order() {
    let log = "INFO  jepsen.util - 0\t:invoke\t:cas\t[1 [0 5]]\nINFO  jepsen.core - Worker 0 crashed\njava.io.IOException: (\n{:valid? true}\n\
               INFO  jepsen.util - 0\t:info\t:cas\t:timed-out\n1 :invoke :read [1 nil]\n1 :ok :read [1 5]\n\
               1 :invoke :read [2 nil]\n1 :ok :read [2 0]\n";
    assert_eq!(
        Sandbox::new().pipe(log.as_bytes(), "linearize - --model cas-register --initial 0").stdout,
        "true\nin this order:\n  line 1, process 0: cas 1 [0 5], which never returned\n  \
         line 6, process 1: read 1 -> 5\n  line 8, process 1: read 2 -> 0\n"
    );
}

#[test]
fn mistakes_in_a_recording_are_errors_with_their_line() {
    let (sandbox, register) = (Sandbox::new(), "linearize - --model cas-register");
    for (text, command, message) in [
        (
            "0 :invoke :read nil\n1 :ok :read 1",
            register,
            ":2:1: this completion of process 1 has no invocation",
        ),
        (
            "0 :invoke :read nil\n0 :invoke :read nil",
            register,
            ":2:1: process 0 begins an operation while",
        ),
        ("\n0 :invoke :push 1", register, ":2:1: the model has no operation :push"),
        ("0 :invoke :cas 1", register, ":1:1: the value of :cas must be [OLD NEW]"),
        ("0 :invoke :read nil\nhello", register, ":2:1: expected an operation"),
        ("[{:process 0 :type :invoke :f :read}\n", register, "is it cut short?"),
        ("{:process 0 :f :read}", register, ":1:1: an operation needs"),
        (
            "0 :invoke :read nil\n0 :ok :read nil",
            "linearize - -m cas-register --initial 0",
            ":2:1: this read returns nil",
        ),
        ("T0|acq(l)|1\nT1|rel(l)|2", "atomicity -", ":2:1: this release has no acquire"),
        (
            "0 :invoke :write 1\r0 :ok :write 1\r",
            register,
            ":1:19: a line ends in a carriage return alone",
        ),
        ("0 :invoke :write 1 2", register, ":1:20: expected the end of the line"),
        ("INFO  my.logger - 0 :invoke :write 1", register, ":1:1: expected an operation"),
        ("T0|end|1", "atomicity -", ":1:1: this end has no begin"),
        ("T0|r(x)|1\nT0|read(x)|2", "atomicity -", ":2:4: expected r(x)"),
        ("T0|r(x)|1\nT0 w(x)", "atomicity -", ":2:1: expected THREAD|OP|LOCATION"),
        ("p cnf 2 2\n1 0\n-1 2\n1 0", "solve -", ":3:1: this clause is not Horn"),
        ("p cnf 2 2\n1 0\n-3 0", "solve -", ":3:1: variable 3 is out of range"),
        ("p cnf 2 2\n1 0\n", "solve -", "there are 2 clauses, but the file has 1"),
        ("p cnf 2 2\n1 0\n-1 2", "solve -", "is it cut short?"),
    ] {
        sandbox.pipe(text.as_bytes(), command).fails_with(message);
    }
}

#[test]
fn a_history_that_is_too_hard_is_unknown() {
    let sandbox = Sandbox::new();
    sandbox.run("generate history --model queue --size 200 --length 2k --bug -o hard.edn").done();
    sandbox.run("linearize hard.edn --model queue --timeout 0.3").is_unknown_for("time limit");
}

#[test]
fn generated_traces_and_clauses_fail_only_with_their_bug_on_every_transport() {
    let sandbox = Sandbox::new();
    for (kind, command) in [("trace", "atomicity"), ("horn", "solve")] {
        for bug in ["", "--bug"] {
            sandbox.run(&format!("generate {kind} --length 30k {bug} -o input")).done();
            for options in
                ["--threads 2", "--threads 3 --transport tcp", "--threads 4 --transport sim"]
            {
                assert_eq!(
                    sandbox.run(&format!("{command} input {options}")).verdict(),
                    bug.is_empty()
                );
            }
        }
    }
}

#[test]
fn a_cycle_is_printed_with_its_events_and_the_blame() {
    let sandbox = Sandbox::new();
    let trace = "T0|fork(1)|Main:1\r\nT0|begin|Bank:7\r\nT0|r(x)|Bank:8\r\n\r\nT1|w(x)|Audit:3\r\nT1|r(z)|Audit:4\r\nT1|w(y)|Audit:5\r\nT0|r(y)|Bank:9";
    assert_eq!(
        sandbox.pipe(trace.as_bytes(), "atomicity - --diagnostic cycle.dot").stdout,
        "false\nthese conflicts order transactions in a cycle\n  \
         T0 r(x) at Bank:8 (line 3)   before  T1 w(x) at Audit:3 (line 5)\n  \
         T1 w(y) at Audit:5 (line 7)  before  T0 r(y) at Bank:9 (line 8)\n\
         to blame is the transaction T0 begin at Bank:7 (line 2)\n"
    );
    assert!(sandbox.read("cycle.dot").contains("1 -> 0 [label=\"T1 w(y) at Audit:5"));
}

#[test]
fn clauses_get_their_least_model_or_a_conflict_that_stands_alone() {
    let sandbox = Sandbox::new();
    let clauses = "c rules\n1 0 -1 2 0\n-3 4 0\n-2\n-1 5 0\n";
    assert!(
        sandbox
            .pipe(
                format!("p cnf 6 5\n{clauses}-4 0\n%\n0\n").as_bytes(),
                "solve - --diagnostic model.txt"
            )
            .verdict()
    );
    assert_eq!(sandbox.read("model.txt"), "s SATISFIABLE\nv 1 2 -3 -4 5 -6 0\n");
    assert!(
        !sandbox
            .pipe(format!("p cnf 6 5\n{clauses}-5 0\n").as_bytes(), "solve - --diagnostic core.cnf")
            .verdict()
    );
    assert_eq!(
        sandbox.run("solve core.cnf --json").json()["derivation"],
        serde_json::json!([1, 2, 3, 4])
    );
}

#[test]
fn a_lost_element_is_found_among_many_crashed_additions() {
    let add = |value: u32| {
        format!(
            "{value} :invoke :add {value}\n{value} :{} :add {value}\n",
            ["ok", "info"][value as usize % 2]
        )
    };
    let kept = Vec::from_iter((0..2000).filter(|value| *value != 600 && value % 4 != 1));
    let history = (0..2000).map(add).collect::<String>()
        + &format!("0 :invoke :read nil\n0 :ok :read {kept:?}");
    let run = Sandbox::new().pipe(history.as_bytes(), "linearize - --model set");
    assert!(
        !run.verdict() && run.stdout.contains("it lacks ") && run.stdout.contains(" 600"),
        "{run:?}"
    );
}

#[test]
fn independent_keys_are_split_in_any_model() {
    let locks = "0 :invoke :acquire [1 nil]\n0 :ok :acquire [1 nil]\n0 :invoke :acquire [2 nil]\n0 :ok :acquire [2 nil]";
    assert!(Sandbox::new().pipe(locks.as_bytes(), "linearize - --model mutex").verdict());
}
