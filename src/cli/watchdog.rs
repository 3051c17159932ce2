//! Watches the whole run, reading and writing included: its time, its memory, its worker processes
//! and Ctrl-C. It also draws the progress line.

use std::time::{Duration, Instant};

use indicatif::{ProgressDrawTarget, ProgressStyle};

use super::failure::Failure;
use super::session::Session;
use crate::report::{bytes, count};
use crate::{Counters, Limit};

/// A process gains some tens of megabytes in this time at most.
const PERIOD: Duration = Duration::from_millis(20);
/// A shorter run shows no progress line.
const MOMENT: Duration = Duration::from_millis(500);

/// Starts what every command has: the watchdog, the other processes, and the pool that parses and writes.
pub(super) fn start(session: &'static Session) -> Result<(), Failure> {
    let no_thread = |cause: &dyn std::fmt::Display| {
        Failure::new(format_args!("cannot start a thread: {cause}"))
    };
    std::thread::Builder::new()
        .spawn(|| session.cut_short(watch(session)))
        .map_err(|cause| no_thread(&cause))?;
    let threads = session.nodes.connect(session)?;
    if session.nodes.is_leader() {
        ctrlc::set_handler(|| session.end(Err(Failure::Limit(Limit::Cancelled))))
            .map_err(|cause| no_thread(&cause))?;
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .map_err(|cause| no_thread(&cause))
}

/// Returns when something has gone wrong.
fn watch(session: &Session) -> Failure {
    let (mut is_shown, mut period) = (false, PERIOD);
    loop {
        let timeout = session.common.timeout.filter(|_| session.nodes.is_leader());
        let time_left = timeout.map(|timeout| timeout.saturating_sub(session.started.elapsed()));
        if time_left == Some(Duration::ZERO) {
            return Failure::Limit(Limit::Time);
        }
        std::thread::sleep(time_left.map_or(period, |left| left.min(period)));
        let (looked, processes) = (Instant::now(), session.nodes.watched_processes());
        if processes.is_empty() {
            continue;
        }
        let used = session.memory.used(&processes);
        if used > session.memory.limit() {
            return Failure::Limit(Limit::Memory);
        }
        if let Some(death) = session.nodes.dead_worker() {
            return death;
        }
        // Looking at hundreds of processes must not take a core from them.
        period = (10 * looked.elapsed()).clamp(PERIOD, 10 * PERIOD);
        if session.shows_progress()
            && session.started.elapsed() >= MOMENT
            && !session.progress.is_finished()
        {
            if !std::mem::replace(&mut is_shown, true) {
                session.progress.set_style(
                    ProgressStyle::with_template("{elapsed:>4} {prefix}{wide_msg}")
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
        stage @ ("solving" | "simulating") => format!(
            "{stage}: {} variables, {} edges, {}",
            count(total.variables),
            count(total.edges),
            bytes(used)
        ),
        stage => format!("{stage}: {}", bytes(used)),
    }
}
