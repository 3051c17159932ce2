use std::process::{Command, Stdio};

use crate::sandbox::{Run, Sandbox};

const ENDLESS: &str = "solve --random variables=4G,keys=scattered --keep-dependencies";

#[test]
fn a_limit_gives_unknown() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("{ENDLESS} --timeout 0.1"))
        .is_unknown_for("the time limit of 100ms was reached");
    sandbox
        .run(&format!("{ENDLESS} --memory-limit 60MiB"))
        .is_unknown_for("the memory limit of 60.00 MiB was reached");
    assert_eq!(
        sandbox.run(&format!("{ENDLESS} --timeout 0.1 --json")).json()["verdict"],
        "unknown"
    );
    sandbox.run(&format!("{ENDLESS} --memory-limit 500")).fails_with("a size with a unit");
}

#[test]
fn the_timeout_covers_an_input_that_never_ends() {
    let mut child = Sandbox::new()
        .command("solve - --timeout 0.1")
        .current_dir(".")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _held_open = child.stdin.take();
    Run::from(child.wait_with_output().unwrap()).is_unknown_for("time limit");
}

#[test]
fn large_numbers_cost_no_memory() {
    let system = b"block nu B4000000000 is X4000000000 = X7 X7 = X4000000000 end block block nu B0 is X0 = X7_4000000000 end block";
    assert!(Sandbox::new().pipe(system, "solve - --memory-limit 100MB --all").verdict());
}

#[cfg(target_os = "linux")]
#[test]
fn refused_memory_gives_unknown() {
    let script = format!("ulimit -v 400000; exec \"$0\" {ENDLESS} --threads 2");
    let output =
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_dsolve")]).output().unwrap();
    Run::from(output).is_unknown_for("no more memory");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_counters_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    // The signal may come before the first variable; then there is nothing to show, so wait longer.
    for delay in [100, 1000, 5000] {
        let child = sandbox
            .command(&format!("{ENDLESS} --threads 2 --diagnostic proof.bes"))
            .spawn()
            .unwrap();
        while sandbox.files().is_empty() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(delay));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(
            run.status == Some(130) && run.stdout == "unknown\n" && sandbox.files().is_empty(),
            "{run:?}"
        );
        if run.stderr.starts_with("node  variables") {
            return;
        }
    }
    panic!("no counters were printed");
}
