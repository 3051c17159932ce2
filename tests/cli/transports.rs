//! One suite, run over every transport.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::sandbox::{Run, Sandbox};

pub const ENDLESS: &str = "solve --random variables=4G,keys=scattered";

/// `dsolve` on three nodes.
pub fn command(sandbox: &Sandbox, transport: &str, arguments: &str) -> Command {
    let direct = sandbox.command(&format!("{arguments} --transport {transport} --threads 3"));
    if transport != "mpi" {
        return direct;
    }
    let mut command = mpirun(sandbox);
    command.args(["-n", "3"]).arg(direct.get_program()).args(direct.get_args());
    command
}

fn mpirun(sandbox: &Sandbox) -> Command {
    let mut command = Command::new("mpirun");
    let allowed = [
        "OMPI_MCA_rmaps_base_oversubscribe",
        "OMPI_ALLOW_RUN_AS_ROOT",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
    ];
    command
        .envs(allowed.map(|variable| (variable, "1")))
        .env("OMPI_MCA_odls_base_sigkill_timeout", "0");
    command
        .env("OMPI_MCA_btl", "self,vader")
        .env("OMPI_MCA_pml", "ob1")
        .env("TMPDIR", sandbox.path("data"));
    command
        .current_dir(sandbox.path("."))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run(sandbox: &Sandbox, transport: &str, arguments: &str) -> Run {
    command(sandbox, transport, arguments).output().unwrap().into()
}

fn gives_verdicts_and_proofs(transport: &str) {
    let sandbox = Sandbox::new();
    for (file, value) in [("data/lift.bes", true), ("data/stuck-lift.txt", false)] {
        assert_eq!(
            run(&sandbox, transport, &format!("solve {file} --diagnostic proof.bes")).verdict(),
            value
        );
        assert_eq!(sandbox.run(&format!("verify {file} proof.bes --json")).json()["value"], value);
    }
}

fn lists_the_values_of_a_piped_system(transport: &str) {
    let sandbox = Sandbox::new();
    let system =
        sandbox.run("generate bes variables=30k,length=2,alternation=100,constants=10").done();
    let piped = Run::with_stdin(command(&sandbox, transport, "solve - --all"), system.as_bytes());
    assert_eq!(piped.stdout, sandbox.pipe(system.as_bytes(), "solve - --all --threads 1").stdout);
}

fn counts_each_share(transport: &str) {
    let answer = run(
        &Sandbox::new(),
        transport,
        "solve --random variables=90k,keys=scattered --keep-dependencies --json",
    )
    .json();
    let (total, nodes) = (&answer["stats"]["total"], answer["stats"]["nodes"].as_array().unwrap());
    assert_eq!((&total["variables"], &total["edges"]), (&json!(90_000), &total["exp"]["messages"]));
    let is_a_third = |node: &serde_json::Value, name: &str| {
        (0.3..0.4).contains(&(node[name].as_f64().unwrap() / total[name].as_f64().unwrap()))
    };
    assert!(
        nodes.len() == 3
            && nodes
                .iter()
                .all(|node| is_a_third(node, "variables") && is_a_third(node, "dependencies")),
        "{answer}"
    );
}

fn stops_at_a_limit(transport: &str) {
    let sandbox = Sandbox::new();
    run(&sandbox, transport, &format!("{ENDLESS} --timeout 0.5")).is_unknown_for("time limit");
    run(&sandbox, transport, &format!("{ENDLESS} --keep-dependencies --memory-limit 150MB"))
        .is_unknown_for("memory limit");
}

fn reports_an_error_once(transport: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("bad.pg", "0 0 0 1;");
    let failed = run(&sandbox, transport, "solve bad.pg");
    failed.fails_with("error: bad.pg:1:7: vertex 1 is not defined");
    assert_eq!(failed.stderr.matches("not defined").count(), 1);
}

macro_rules! suite {
    ($($(#[$condition:meta])* $transport:ident),*) => {$(
        $(#[$condition])*
        mod $transport {
            suite!(@tests $transport: gives_verdicts_and_proofs, lists_the_values_of_a_piped_system, counts_each_share, stops_at_a_limit, reports_an_error_once);
        }
    )*};
    (@tests $transport:ident: $($test:ident),*) => {$(
        #[test]
        fn $test() {
            super::$test(stringify!($transport));
        }
    )*};
}

suite!(
    channel,
    tcp,
    sim,
    #[cfg(feature = "mpi")]
    mpi
);

#[cfg(feature = "mpi")]
#[test]
fn ranks_with_different_inputs_give_no_verdict() {
    let sandbox = Sandbox::new();
    let rank =
        |file| ["-n", "1", env!("CARGO_BIN_EXE_dsolve"), "solve", file, "--transport", "mpi"];
    let output = mpirun(&sandbox)
        .args(rank("data/lift.bes"))
        .arg(":")
        .args(rank("data/game.pg"))
        .output()
        .unwrap();
    Run::from(output).fails_with("have read different inputs");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn without_mpi_the_error_says_how_to_get_it() {
    Sandbox::new().run("solve data/lift.bes --transport mpi").fails_with("--features mpi");
}

#[test]
fn a_simulation_repeats_exactly_and_has_faults() {
    let (sandbox, simulate) = (
        Sandbox::new(),
        "solve --random variables=50k --transport sim --threads 8 --network gigabit",
    );
    let nodes = |options: &str| {
        sandbox.run(&format!("{simulate} --json {options}")).json()["stats"]["nodes"].clone()
    };
    assert_eq!(nodes("--seed 1"), nodes("--seed 1"));
    for other in [
        "--seed 2",
        "--seed 1 --slow 3:2",
        "--seed 1 --hold 0:1:0s..1s",
        "--seed 1 --costs exp=1",
        "--seed 1 --bandwidth 1MB",
    ] {
        assert_ne!(nodes("--seed 1"), nodes(other), "{other}");
    }
    sandbox.run(&format!("{simulate} --crash 5:1ms")).fails_with("node 5 was lost");
    sandbox.run(&format!("{simulate} --crash 8:1ms")).fails_with("the last node is 7");
    sandbox.run("solve data/lift.bes --latency 1ms").fails_with("need --transport sim");
}
