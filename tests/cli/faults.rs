//! Processes that die or stop in the middle of a run.
#![cfg(target_os = "linux")]

use std::process::{Child, Command};
use std::time::Duration;

use crate::sandbox::{Run, Sandbox};
use crate::transports::{ENDLESS, command};

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause = |_: &u32| std::thread::sleep(Duration::from_millis(10));
    (0..6000)
        .inspect(pause)
        .find_map(|_| attempt())
        .unwrap_or_else(|| panic!("{what} did not happen"))
}

fn status_field(process: &str, name: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(
        status
            .lines()
            .find_map(|line| line.strip_prefix(name))?
            .split_whitespace()
            .next()?
            .to_owned(),
    )
}

/// Starts an endless run, and returns the processes that it started once they are solving.
fn start(sandbox: &Sandbox, transport: &str) -> (Child, Vec<String>) {
    let parent = command(sandbox, transport, ENDLESS).spawn().unwrap();
    let children = eventually("the start of the workers", || {
        let processes = std::fs::read_dir("/proc")
            .ok()?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let children: Vec<String> = processes
            .filter(|process| status_field(process, "PPid:") == Some(parent.id().to_string()))
            .collect();
        let is_solving = |child: &String| {
            status_field(child, "RssAnon:").and_then(|size| size.parse().ok()) > Some(20_000)
        };
        (children.len() >= 2 && children.iter().all(is_solving)).then_some(children)
    });
    (parent, children)
}

fn signal(name: &str, process: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

fn all_end(processes: &[String]) {
    let has_ended =
        |process: &String| status_field(process, "State:").is_none_or(|state| state == "Z");
    eventually("the end of the workers", || processes.iter().all(has_ended).then_some(()));
}

#[test]
fn a_killed_worker_is_named() {
    let sandbox = Sandbox::new();
    let (parent, workers) = start(&sandbox, "tcp");
    signal("KILL", &workers[1]);
    Run::from(parent.wait_with_output().unwrap())
        .fails_with(&format!("(process {}) died, with signal: 9", workers[1]));
    all_end(&workers);
}

#[test]
fn no_worker_outlives_a_killed_parent() {
    let sandbox = Sandbox::new();
    let (mut parent, workers) = start(&sandbox, "tcp");
    signal("STOP", &workers[0]);
    parent.kill().unwrap();
    parent.wait().unwrap();
    all_end(&workers);
}

#[test]
fn a_stopped_worker_does_not_defeat_the_timeout() {
    let sandbox = Sandbox::new();
    let parent = command(&sandbox, "tcp", &format!("{ENDLESS} --timeout 3")).spawn().unwrap();
    let children = format!("/proc/{0}/task/{0}/children", parent.id());
    let worker = eventually("the start of a worker", || {
        std::fs::read_to_string(&children).ok()?.split_whitespace().nth(1).map(str::to_owned)
    });
    signal("STOP", &worker);
    Run::from(parent.wait_with_output().unwrap()).is_unknown_for("time limit");
    all_end(&[worker]);
}

#[cfg(feature = "mpi")]
#[test]
fn a_killed_rank_leaves_no_verdict() {
    let sandbox = Sandbox::new();
    let (launcher, ranks) = start(&sandbox, "mpi");
    signal("KILL", &ranks[1]);
    let run = Run::from(launcher.wait_with_output().unwrap());
    assert!(run.stdout.is_empty() && !matches!(run.status, Some(0 | 1)), "{run:?}");
}
