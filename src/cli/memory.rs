//! How much memory a run has on this host, and how much it may have.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Memory {
    limit: OnceLock<u64>,
    /// `None` where the platform cannot be asked.
    system: Mutex<Option<System>>,
    peak: AtomicU64,
    was_refused: AtomicBool,
}

impl Memory {
    pub fn new(limit: Option<u64>) -> Memory {
        let limit = limit.map_or_else(OnceLock::new, OnceLock::from);
        Memory {
            limit,
            system: Mutex::new(System::new().ok()),
            peak: AtomicU64::new(0),
            was_refused: AtomicBool::new(false),
        }
    }

    /// By default what is free, less a margin that keeps the system from killing the process first.
    pub fn limit(&self) -> u64 {
        *self.limit.get_or_init(|| {
            let used = self.used(&[std::process::id()]);
            let free = self.system.lock().as_mut().and_then(|system| {
                system.refresh_memory();
                let group = system.process(Pid::from_u32(std::process::id()))?.cgroup_limits();
                Some(system.available_memory().min(
                    group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss)),
                ))
            });
            free.map_or(u64::MAX, |free| (used + free) / 20 * 19)
        })
    }

    /// The resident bytes of these processes.
    pub fn used(&self, processes: &[u32]) -> u64 {
        let Some(system) = &mut *self.system.lock() else { return 0 };
        let processes: Vec<Pid> = processes.iter().map(|&id| Pid::from_u32(id)).collect();
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&processes), true, memory_only);
        let used = processes.iter().filter_map(|&id| system.process(id)).map(Process::memory).sum();
        self.peak.fetch_max(used, Ordering::Relaxed);
        used
    }

    /// The most that [`Memory::used`] has seen.
    pub fn peak(&self) -> u64 {
        self.peak.load(Ordering::Relaxed)
    }

    /// Notes that an allocation failed; true the first time.
    pub fn refuse(&self) -> bool {
        !self.was_refused.swap(true, Ordering::Relaxed)
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused.load(Ordering::Relaxed)
    }
}
