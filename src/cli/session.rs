//! One run of the command, from its options to its exit status.
//!
//! Invariant: stdout gets one outcome. Whichever thread takes `ending` first decides it, and once an
//! answer has begun no limit can take it back.

use std::hash::Hash;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget};
use parking_lot::{Mutex, ReentrantMutex};
use serde_json::Value;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::memory::Memory;
use super::nodes::Nodes;
use super::options::{Common, Solving, Transport};
use crate::api::Engine;
use crate::report::{self, Statistics};
use crate::solver::{Evidence, Query};
use crate::{BooleanGraph, Error, Fact, Limit, Monitor, Options, Scope, Solution};

/// Without `--diagnostic`, an explanation may take this long, and ten times as long as the verdict did.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

static SESSION: OnceLock<Session> = OnceLock::new();

pub(super) struct Session {
    pub common: Common,
    pub nodes: Nodes,
    pub started: Instant,
    pub monitor: Monitor,
    pub memory: Memory,
    pub progress: ProgressBar,
    /// Files that must not outlive the process.
    pub temporaries: Mutex<Vec<PathBuf>>,
    /// Files that an output will replace.
    pub replaced: Mutex<Vec<PathBuf>>,
    /// The terminal's settings, to be restored at the end.
    #[cfg(unix)]
    terminal: OnceLock<rustix::termios::Termios>,
    answers: bool,
    log: Mutex<Log>,
    /// Whether the answer has begun. An allocation may fail while this is held, and end the run.
    ending: ReentrantMutex<std::cell::Cell<bool>>,
}

#[derive(Default)]
struct Log {
    statistics: Statistics,
    stage: Option<(&'static str, Instant)>,
}

impl Session {
    /// `answers` says whether the command's output begins with a verdict.
    pub fn begin(common: Common, solving: Solving, answers: bool) -> &'static Session {
        SESSION.get_or_init(|| Session {
            started: Instant::now(),
            nodes: Nodes::new(solving),
            monitor: Monitor::default(),
            memory: Memory::new(common.memory_limit),
            progress: ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()),
            temporaries: Mutex::default(),
            replaced: Mutex::default(),
            #[cfg(unix)]
            terminal: OnceLock::new(),
            common,
            answers,
            log: Mutex::default(),
            ending: ReentrantMutex::default(),
        })
    }

    pub fn current() -> Option<&'static Session> {
        SESSION.get()
    }

    /// Says what the command does from now on, such as "reading".
    pub fn stage(&self, stage: &'static str) {
        let mut log = self.log.lock();
        log.statistics.stages = log.stages();
        log.stage = Some((stage, Instant::now()));
    }

    pub fn current_stage(&self) -> &'static str {
        self.log.lock().stage.map_or("starting", |(stage, _)| stage)
    }

    /// Adds a fact to the statistics.
    pub fn record(&self, name: &str, value: impl Into<Value>) {
        self.log.lock().statistics.notes.insert(name.to_owned(), value.into());
    }

    /// Tells the user something that changes no result.
    pub fn note(&self, message: impl std::fmt::Display) {
        if self.shows_progress() {
            self.progress.suspend(|| _ = writeln!(io::stderr(), "note: {message}"));
        }
    }

    /// Tells the user that something they asked for is missing, even with `--quiet`.
    pub fn warn(&self, message: impl std::fmt::Display) {
        if self.nodes.is_leader() {
            self.progress.suspend(|| _ = writeln!(io::stderr(), "warning: {message}"));
        }
    }

    /// Searches for the evidence of a verdict, if it `has_evidence` that anyone will see. The verdict
    /// is known by now, so this search ends before any limit could take it away.
    pub fn explain<T>(
        &self,
        has_evidence: bool,
        is_written: bool,
        search: impl FnOnce(Options) -> Result<T, Error>,
    ) -> Result<Option<T>, Failure> {
        let is_shown = self.common.json || !self.common.quiet;
        if !has_evidence
            || !self.nodes.is_leader()
            || self.common.measure
            || !(is_shown || is_written)
        {
            return Ok(None);
        }
        self.stage("explaining");
        let elapsed = self.started.elapsed();
        let limits = [
            self.common.timeout.map(|timeout| timeout.saturating_sub(elapsed) / 2),
            (!is_written).then(|| LEAST_PATIENCE + 10 * elapsed),
        ];
        match search(Options {
            timeout: limits.into_iter().flatten().min(),
            memory_limit: Some(self.memory_left() / 2),
            ..Options::default()
        }) {
            Err(Error::Limit(limit)) => {
                self.warn(format_args!(
                    "the verdict stands, but the search for its explanation was given up: {limit}"
                ));
                Ok(None)
            }
            found => Ok(Some(found?)),
        }
    }

    /// Readies the terminal for a command that reads keys. However the process ends, it is restored.
    pub fn take_terminal(&self) {
        self.progress.finish_and_clear();
        #[cfg(unix)]
        if let Ok(settings) = rustix::termios::tcgetattr(io::stdin()) {
            self.terminal.get_or_init(|| settings);
        }
    }

    /// Says more about the current stage, on the progress line.
    pub fn detail(&self, detail: &str) {
        self.progress.set_prefix(format!("{detail} "));
    }

    pub fn shows_progress(&self) -> bool {
        !self.common.quiet && self.nodes.is_leader()
    }

    pub fn memory_left(&self) -> u64 {
        self.memory.limit().saturating_sub(self.memory.used(&self.nodes.watched_processes()))
    }

    /// Runs the solver as the options say.
    pub fn solve<G: BooleanGraph + Hash>(
        &self,
        graph: &G,
        query: Query<G::Variable>,
        sink: &mut dyn FnMut(Fact<G::Variable>),
    ) -> Result<Solution, Failure> {
        let solution = self.nodes.solve(self, graph, query, sink)?;
        self.record("peak_memory_bytes", self.memory.peak());
        Ok(solution)
    }

    fn statistics(&self) -> Statistics {
        // The lock is taken for good only if an allocation failed under it.
        let log = self.log.try_lock_for(Duration::from_millis(100));
        let statistics =
            log.map(|log| Statistics { stages: log.stages(), ..log.statistics.clone() });
        Statistics { nodes: self.monitor.counters(), ..statistics.unwrap_or_default() }
    }

    /// Prints the command's result.
    pub fn answer(&self, answer: &Answer<'_>) -> Result<Status, Failure> {
        self.nodes.close()?;
        if !self.nodes.is_leader() {
            return Ok(Status::Done);
        }
        self.ending.lock().set(true);
        self.progress.finish_and_clear();
        self.print(answer).map(|()| answer.status())
    }

    fn print(&self, answer: &Answer<'_>) -> Result<(), Failure> {
        let mut out = BufWriter::new(io::stdout().lock());
        let written = match self.common.json {
            true => answer.write_json(self.statistics().to_json(), &mut out),
            false => answer.write_text(self.common.quiet, &mut out),
        };
        match written.and_then(|()| out.flush()) {
            // The reader has seen all that it wants, as `head -1` has.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::new(format_args!("stdout: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Ends the process, unless its answer has begun.
    pub fn cut_short(&self, failure: Failure) {
        let has_answered = self.ending.lock();
        if !has_answered.get() {
            self.end(Err(failure));
        }
    }

    pub fn end(&self, result: Result<Status, Failure>) -> ! {
        let has_answered = self.ending.lock();
        self.progress.finish_and_clear();
        #[cfg(unix)]
        if let Some(settings) = self.terminal.get() {
            _ = rustix::termios::tcsetattr(
                io::stdin(),
                rustix::termios::OptionalActions::Now,
                settings,
            );
        }
        // The lock is kept, so that no other file is begun.
        let temporaries = self.temporaries.try_lock_for(Duration::from_millis(100));
        temporaries
            .iter()
            .flat_map(|paths| paths.iter())
            .for_each(|path| _ = std::fs::remove_file(path));
        if let (Err(failure), false) = (&result, self.nodes.is_leader()) {
            self.nodes.report(self, failure);
        }
        let result = result.map_err(|failure| self.find_cause(failure));
        self.nodes.end_workers();
        let (status, message) = match result {
            Err(Failure::Lost(node)) => {
                (Status::Error, Some(format!("error: {}", Error::Lost(node))))
            }
            Ok(status) => (status, None),
            Err(Failure::Error(message)) => (Status::Error, Some(format!("error: {message}"))),
            Err(Failure::Limit(limit)) => {
                let reason = self.reason(limit);
                // When a rank dies, MPI interrupts the others, and that is an error.
                let may_be_an_error =
                    limit == Limit::Cancelled && self.nodes.solving.transport == Transport::Mpi;
                if self.answers
                    && self.nodes.is_leader()
                    && !may_be_an_error
                    && !has_answered.replace(true)
                {
                    _ = self.print(
                        &Answer::default()
                            .line("unknown")
                            .field("verdict", "unknown")
                            .field("reason", &*reason),
                    );
                }
                (
                    if limit == Limit::Cancelled { Status::Interrupted } else { Status::Unknown },
                    Some(reason),
                )
            }
        };
        let wants_statistics =
            status == Status::Interrupted || (self.common.stats && status != Status::Error);
        if wants_statistics && self.nodes.is_leader() {
            _ = write!(io::stderr(), "{}", self.statistics());
        }
        if let Some(message) = message {
            _ = writeln!(io::stderr(), "{message}");
        }
        std::process::exit(status as i32)
    }

    /// A worker's sockets close a moment before its exit status can be had.
    fn find_cause(&self, failure: Failure) -> Failure {
        if matches!(failure, Failure::Lost(_)) && self.nodes.solving.transport == Transport::Tcp {
            for _ in 0..100 {
                if let Some(death) = self.nodes.dead_worker() {
                    return death;
                }
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        failure
    }

    fn reason(&self, limit: Limit) -> String {
        match (limit, self.common.timeout) {
            (Limit::Time, Some(timeout)) => {
                format!("the time limit of {} was reached", humantime::format_duration(timeout))
            }
            (Limit::Memory, _) if self.memory.was_refused() => {
                "the system gives this process no more memory".to_owned()
            }
            (Limit::Memory, _) => {
                format!("the memory limit of {} was reached", report::bytes(self.memory.limit()))
            }
            _ => limit.to_string(),
        }
    }
}

impl Engine for Session {
    type Error = Failure;

    fn value<G: BooleanGraph + Hash>(&self, graph: &G, root: G::Variable) -> Result<bool, Failure> {
        Ok(self
            .solve(
                graph,
                Query { root, scope: Scope::Root, evidence: Evidence::None },
                &mut |_| {},
            )?
            .value)
    }

    fn anywhere(&self, holds: bool) -> Result<bool, Failure> {
        self.nodes.anywhere(holds)
    }

    fn note(&self, message: &str) {
        Session::note(self, message);
    }

    fn stage(&self, stage: &'static str) {
        Session::stage(self, stage);
    }
}

impl Log {
    /// The time of each stage so far.
    fn stages(&self) -> Vec<(&'static str, Duration)> {
        let mut stages = self.statistics.stages.clone();
        if let Some((stage, since)) = self.stage {
            match stages.iter_mut().find(|(earlier, _)| *earlier == stage) {
                Some((_, time)) => *time += since.elapsed(),
                None => stages.push((stage, since.elapsed())),
            }
        }
        stages
    }
}
