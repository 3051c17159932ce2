//! Velodrome's edges (Flanagan, Freund and Yi, 2008): which earlier events an event must follow.
//!
//! Invariant: an access is linked to the last write before it, and a write also to the reads since
//! then. So each event makes at most three edges, and any other conflict follows from those.

use bytemuck::Zeroable;

use crate::format::rapid::{Act, Batch, Event};
use crate::memory::{AHEAD, PagedVec, prefetch};

/// Numbered from 1 in the order in which they begin.
pub(crate) type Transaction = u32;

/// An event. The zero value is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable)]
pub(crate) struct Mark {
    pub transaction: Transaction,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The two are consecutive transactions of one thread.
    ProgramOrder,
    Conflict,
}

#[derive(Clone, Default)]
struct Thread {
    last: Mark,
    /// The forks that its next event must follow.
    forks: Vec<Mark>,
}

#[derive(Clone, Copy, Zeroable)]
struct Reader {
    mark: Mark,
    thread: u32,
    /// Another of `Conflicts::readers`, or 0.
    next: u32,
}

#[derive(Clone, Copy, Zeroable)]
struct Object {
    write: Mark,
    latest: Reader,
}

pub(crate) struct Conflicts {
    threads: Vec<Thread>,
    objects: PagedVec<Object>,
    readers: PagedVec<Reader>,
    /// A list of the readers that are not in use.
    spare: u32,
    pub transactions: Transaction,
}

impl Conflicts {
    pub fn new() -> Conflicts {
        Conflicts {
            threads: Vec::new(),
            objects: PagedVec::new(),
            readers: PagedVec::zeroed(1),
            spare: 0,
            transactions: 0,
        }
    }

    /// Passes on each edge between two transactions.
    #[inline(always)]
    pub fn add(&mut self, batch: &Batch<'_>, mut edge: impl FnMut(Mark, Mark, Cause)) {
        self.threads.resize(batch.totals.threads, Thread::default());
        self.objects.grow_to(batch.totals.objects);
        for (position, event) in batch.events.iter().enumerate() {
            prefetch(self.objects.as_ptr().wrapping_add(
                batch.events.get(position + AHEAD).map_or(0, |later| later.object as usize),
            ));
            self.follow(
                event,
                #[inline(always)]
                |earlier, own, cause| {
                    if earlier.transaction != 0 && earlier.transaction != own.transaction {
                        edge(earlier, own, cause);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn follow(
        &mut self,
        event @ &Event { line, thread, act, object, .. }: &Event,
        mut edge: impl FnMut(Mark, Mark, Cause),
    ) {
        let (own, begins) = (&mut self.threads[thread as usize], event.begins_a_transaction());
        self.transactions += u32::from(begins);
        let mark = Mark {
            transaction: if begins { self.transactions } else { own.last.transaction },
            line,
        };
        edge(std::mem::replace(&mut own.last, mark), mark, Cause::ProgramOrder);
        while let Some(fork) = own.forks.pop() {
            edge(fork, mark, Cause::Conflict);
        }
        match act {
            Act::Begin | Act::End => {}
            Act::Fork => self.threads[object as usize].forks.push(mark),
            Act::Join => edge(self.threads[object as usize].last, mark, Cause::Conflict),
            Act::Read => {
                let Object { write, latest } = self.objects[object as usize];
                edge(write, mark, Cause::Conflict);
                // A thread's own earlier read comes before this one anyway.
                let next = if latest.mark.transaction == 0 || latest.thread == thread {
                    latest.next
                } else {
                    self.keep(latest)
                };
                self.objects[object as usize].latest = Reader { mark, thread, next };
            }
            Act::Write | Act::Acquire | Act::Release => {
                let Object { write, latest } = std::mem::replace(
                    &mut self.objects[object as usize],
                    Object { write: mark, ..Zeroable::zeroed() },
                );
                edge(write, mark, Cause::Conflict);
                edge(latest.mark, mark, Cause::Conflict);
                let mut next = latest.next;
                while next != 0 {
                    let reader = &mut self.readers[next as usize];
                    edge(reader.mark, mark, Cause::Conflict);
                    (next, reader.next, self.spare) = (reader.next, self.spare, next);
                }
            }
        }
    }

    #[inline(always)]
    fn keep(&mut self, reader: Reader) -> u32 {
        if self.spare == 0 {
            self.readers.push(reader);
            return self.readers.len() as u32 - 1;
        }
        let slot = self.spare;
        self.spare = std::mem::replace(&mut self.readers[slot as usize], reader).next;
        slot
    }
}
