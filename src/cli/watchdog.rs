//! Watches the whole process, reading and writing included: its time, its memory and Ctrl-C.
//! It also draws the progress line.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::failure::Failure;
use super::session::Session;
use crate::report::{bytes, count};
use crate::{Counters, Limit};

/// A process gains some tens of megabytes in this time at most.
const PERIOD: Duration = Duration::from_millis(20);
/// A shorter run shows no progress line.
const MOMENT: Duration = Duration::from_millis(500);

pub(super) struct Memory {
    limit: OnceLock<u64>,
    /// `None` where the platform cannot be asked.
    system: Mutex<Option<System>>,
    was_refused: AtomicBool,
}

impl Memory {
    pub fn new(limit: Option<u64>) -> Memory {
        let limit = limit.map_or_else(OnceLock::new, OnceLock::from);
        Memory {
            limit,
            system: Mutex::new(System::new().ok()),
            was_refused: AtomicBool::new(false),
        }
    }

    /// By default what is free, less a margin that keeps the system from killing the process first.
    pub fn limit(&self) -> u64 {
        *self.limit.get_or_init(|| {
            let free = self.ask(|system, own| {
                system.refresh_memory();
                let process = system.process(own)?;
                let in_group = process
                    .cgroup_limits()
                    .map(|group| group.total_memory.saturating_sub(group.rss));
                Some(process.memory() + system.available_memory().min(in_group.unwrap_or(u64::MAX)))
            });
            free.map_or(u64::MAX, |free| free / 20 * 19)
        })
    }

    /// The resident bytes of this process.
    pub fn used(&self) -> u64 {
        self.ask(|system, own| Some(system.process(own)?.memory())).unwrap_or(0)
    }

    fn ask(&self, question: impl FnOnce(&mut System, Pid) -> Option<u64>) -> Option<u64> {
        let (own, mut system) = (sysinfo::get_current_pid().ok()?, self.system.lock());
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.as_mut()?.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[own]),
            false,
            memory_only,
        );
        question(system.as_mut()?, own)
    }

    pub fn left(&self) -> u64 {
        self.limit().saturating_sub(self.used())
    }

    /// Notes that an allocation failed; true the first time.
    pub fn refuse(&self) -> bool {
        !self.was_refused.swap(true, Ordering::Relaxed)
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused.load(Ordering::Relaxed)
    }
}

/// Starts the threads that every command has: the watchdog, and the pool that parses and writes.
pub(super) fn start(session: &'static Session) -> Result<(), Failure> {
    let no_thread = |cause: &dyn std::fmt::Display| {
        Failure::new(format_args!("cannot start a thread: {cause}"))
    };
    let threads = session.defaults.nodes.min(session.defaults.max_workers);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .map_err(|cause| no_thread(&cause))?;
    ctrlc::set_handler(|| session.cut_short(Limit::Cancelled))
        .map_err(|cause| no_thread(&cause))?;
    std::thread::Builder::new()
        .spawn(|| watch(session))
        .map(drop)
        .map_err(|cause| no_thread(&cause))
}

fn watch(session: &Session) {
    let mut is_shown = false;
    loop {
        let time_left =
            session.common.timeout.map(|timeout| timeout.saturating_sub(session.started.elapsed()));
        if time_left == Some(Duration::ZERO) {
            return session.cut_short(Limit::Time);
        }
        std::thread::sleep(time_left.map_or(PERIOD, |left| left.min(PERIOD)));
        let used = session.memory.used();
        if used > session.memory.limit() {
            return session.cut_short(Limit::Memory);
        }
        if !session.common.quiet
            && session.started.elapsed() >= MOMENT
            && !session.progress.is_finished()
        {
            if !std::mem::replace(&mut is_shown, true) {
                session.progress.set_style(
                    ProgressStyle::with_template("{elapsed:>4} {wide_msg}")
                        .expect("the template is valid"),
                );
                // This draws nothing unless stderr is a terminal.
                session.progress.set_draw_target(ProgressDrawTarget::stderr_with_hz(10));
            }
            session.progress.set_message(progress(session, used));
        }
    }
}

fn progress(session: &Session, used: u64) -> String {
    let total: Counters = session.monitor.counters().into_iter().sum();
    match session.current_stage() {
        "solving" => format!(
            "solving: {} variables, {} edges, {}",
            count(total.variables),
            count(total.edges),
            bytes(used)
        ),
        stage => format!("{stage}: {}", bytes(used)),
    }
}
