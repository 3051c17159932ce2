//! Runs programs in turns, so that a change in the machine's speed hits all of them alike.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A program is not run again after it has had this many seconds.
const PATIENCE: f64 = 4.0;

pub struct Program {
    pub name: String,
    /// Commands that run one after the other.
    steps: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    pub seconds: f64,
    pub peak_bytes: u64,
}

impl Program {
    pub fn new<'a>(
        name: impl Into<String>,
        steps: impl IntoIterator<Item = Vec<&'a str>>,
    ) -> Program {
        let steps =
            steps.into_iter().map(|step| step.into_iter().map(str::to_owned).collect()).collect();
        Program { name: name.into(), steps }
    }

    /// `None` if the program is not installed, or fails.
    fn run(&self) -> Option<Measurement> {
        let (started, mut peak_bytes) = (Instant::now(), 0);
        for step in &self.steps {
            let mut command = Command::new(&step[0]);
            command
                .args(&step[1..])
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let ended = command.spawn().ok()?.wait4().ok()?;
            let says_false = self.name == "dsolve" && ended.status.code() == Some(1);
            (ended.status.success() || says_false).then_some(())?;
            peak_bytes = peak_bytes.max(ended.rusage.maxrss);
        }
        Some(Measurement { seconds: started.elapsed().as_secs_f64(), peak_bytes })
    }
}

/// The median time of each program, with that run's peak memory.
pub fn measure(programs: &[Program]) -> Vec<Option<Measurement>> {
    let mut runs = vec![Vec::<Measurement>::new(); programs.len()];
    let rounds =
        std::env::var("ROUNDS").map_or(5, |rounds| rounds.parse().expect("ROUNDS is a number"));
    for round in 0..rounds {
        for (program, runs) in programs.iter().zip(&mut runs) {
            if runs.len() == round && runs.iter().map(|run| run.seconds).sum::<f64>() < PATIENCE {
                runs.extend(program.run());
            }
        }
    }
    let median = |mut runs: Vec<Measurement>| {
        runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        runs.get(runs.len().saturating_sub(1) / 2).copied()
    };
    runs.into_iter().map(median).collect()
}
