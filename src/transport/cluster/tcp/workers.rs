//! Starts copies of this process as the other nodes, and sees to it that none outlives it.
//!
//! A worker writes its port to stdout and reads its invitation from stdin. That pipe then stays
//! open, and the worker ends as soon as it closes.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};

use parking_lot::Mutex;

use super::mesh::{Door, Invitation};
use super::{Tcp, failed};
use crate::partition::NodeId;
use crate::solver::{COORDINATOR, Error};

/// The coordinator has three file descriptors for each, and most systems allow it 1,024.
pub(crate) const MAX_PROCESSES: usize = 256;
const WORKER_VARIABLE: &str = "DSOLVE_WORKER";

/// Whether this process was started by [`Workers::start`].
pub(crate) fn is_worker() -> bool {
    std::env::var_os(WORKER_VARIABLE).is_some()
}

/// The processes of nodes 1, 2 and so on.
#[derive(Default)]
pub(crate) struct Workers(Mutex<Vec<Child>>);

impl Workers {
    /// Starts the workers with this process's own arguments, and connects to them.
    pub fn start(&self, nodes: usize) -> Result<Tcp, Error> {
        let (door, port) = Door::open().map_err(failed)?;
        let mut invitation =
            Invitation { rank: COORDINATOR, secret: Default::default(), ports: vec![port] };
        getrandom::fill(&mut invitation.secret)
            .map_err(|cause| Error::Transport(format!("cannot make a secret: {cause}")))?;
        let spawn = |rank| {
            self.spawn()
                .map_err(|cause| Error::Transport(format!("cannot start node {rank}: {cause}")))
        };
        let outputs = (1..nodes).map(spawn).collect::<Result<Vec<_>, _>>()?;
        for (output, rank) in outputs.into_iter().zip(1..) {
            let line = BufReader::new(output).lines().next().and_then(Result::ok);
            invitation
                .ports
                .push(line.and_then(|line| line.parse().ok()).ok_or(Error::Lost(rank))?);
        }
        for (worker, rank) in self.0.lock().iter_mut().zip(1..) {
            let line = serde_json::to_string(&Invitation { rank, ..invitation.clone() })
                .expect("an invitation is plain data");
            writeln!(worker.stdin.as_mut().expect("stdin is a pipe"), "{line}")
                .map_err(|_| Error::Lost(rank))?;
        }
        door.connect(&invitation).map_err(failed)
    }

    fn spawn(&self) -> io::Result<std::process::ChildStdout> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(std::env::args_os().skip(1))
            .env(WORKER_VARIABLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // Ctrl-C must reach only the coordinator, which then prints every node's counters.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut workers = self.0.lock();
        Ok(workers.push_mut(command.spawn()?).stdout.take().expect("stdout is a pipe"))
    }

    pub fn process_ids(&self) -> Vec<u32> {
        self.0.lock().iter().map(Child::id).collect()
    }

    /// The first node whose process has failed, with its process id and how it ended.
    pub fn first_failure(&self) -> Option<(NodeId, u32, ExitStatus)> {
        let failure = |(worker, rank): (&mut Child, NodeId)| {
            Some((rank, worker.id(), worker.try_wait().ok()?.filter(|status| !status.success())?))
        };
        self.0.lock().iter_mut().zip(1..).find_map(failure)
    }

    /// Ends all workers, stopped ones too. No more can be started after this.
    pub fn end(&self) {
        let mut workers = self.0.lock();
        workers.iter_mut().for_each(|worker| _ = worker.kill());
        workers.iter_mut().for_each(|worker| _ = worker.wait());
        std::mem::forget(workers);
    }
}

/// In a worker, connects to the other processes.
pub(crate) fn join() -> Result<Tcp, Error> {
    // A stopped process cannot see its pipe close.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    let connect = || {
        let (door, port) = Door::open()?;
        writeln!(io::stdout(), "{port}")?;
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        let invitation = serde_json::from_str(&line)?;
        std::thread::Builder::new().spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            std::process::exit(2)
        })?;
        door.connect(&invitation)
    };
    connect().map_err(failed)
}
