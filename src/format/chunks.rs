//! Parses a text on several threads, a chunk at a time.
//!
//! Invariant: chunks are committed in file order, and a chunk's parse counts only if the chunk
//! before it ended between two items. A cut is just a guess, which may lie inside a comment or a
//! name: then the chunk before it is unfinished, and the two are parsed again as one.

use std::collections::BTreeMap;
use std::io::{self, Read};

use parking_lot::{Condvar, Mutex};

use super::cursor::Cursor;
use super::error::{Fault, Place, ReadError};
use super::input::Input;

/// A chunk and its parse stay in a core's own cache. Unit tests cut everywhere.
const CHUNK_BYTES: usize = if cfg!(any(test, fuzzing)) { 24 } else { 64 << 10 };
const CHUNKS_PER_THREAD: usize = 2;

pub(super) trait Grammar: Sync {
    /// What a chunk is parsed into.
    type Part: Default + Send;

    /// The last place in `text` where an item seems to start.
    fn cut(&self, text: &[u8]) -> Option<usize>;

    /// Replaces `part` with the items of a text that starts between two of them.
    fn parse(&self, cursor: Cursor<'_>, part: &mut Self::Part) -> Result<(), Fault>;
}

/// Parses `input`, and calls `commit` with each part and its text, in order. Every file has a last
/// part, which may be empty.
pub(super) fn parse<G: Grammar>(
    input: &Input,
    grammar: &G,
    commit: impl FnMut(&mut G::Part, Cursor<'_>) -> Result<(), Fault> + Send,
) -> Result<(), ReadError> {
    let pipeline = Pipeline {
        grammar,
        cutter: Mutex::new(Cutter {
            reader: input.text()?,
            carry: Vec::new(),
            next: 0,
            is_done: false,
        }),
        queue: Mutex::new(Queue {
            next: 0,
            parsed: BTreeMap::new(),
            spare: Vec::new(),
            in_use: 0,
            is_closed: false,
        }),
        room: Condvar::new(),
        committer: Mutex::new(Committer {
            input,
            commit,
            start: Place::START,
            unfinished: Vec::new(),
            retry_from: 0,
            result: Ok(()),
        }),
    };
    // A small file needs no other thread.
    if pipeline.take_turn(1) {
        let threads = rayon::current_num_threads();
        let work = || {
            let _closer = Closer(&pipeline.queue, &pipeline.room);
            while pipeline.take_turn(CHUNKS_PER_THREAD * threads) {}
        };
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
    pipeline.committer.into_inner().result
}

struct Chunk<P> {
    /// Only grows, so that it is zeroed once; the text is its first `len` bytes.
    buffer: Vec<u8>,
    len: usize,
    is_last: bool,
    part: P,
    outcome: io::Result<Result<Place, Fault>>,
}

impl<P> Chunk<P> {
    fn parse(&mut self, grammar: &impl Grammar<Part = P>) {
        let text = &self.buffer[..self.len];
        let parsed = grammar.parse(Cursor::new(text, self.is_last), &mut self.part);
        self.outcome = Ok(parsed.map(|()| Place::after(text)));
    }
}

struct Cutter<'a> {
    reader: Box<dyn Read + Send + 'a>,
    carry: Vec<u8>,
    next: u64,
    is_done: bool,
}

impl Cutter<'_> {
    /// Reads up to the next cut, or to the end of the file.
    fn fill<G: Grammar>(&mut self, chunk: &mut Chunk<G::Part>, grammar: &G) -> io::Result<()> {
        let (mut filled, mut searched) = (self.carry.len(), 0);
        chunk.buffer.resize(chunk.buffer.len().max(filled), 0);
        chunk.buffer[..filled].copy_from_slice(&self.carry);
        loop {
            let goal = searched.max(self.carry.len()) + CHUNK_BYTES;
            chunk.buffer.resize(chunk.buffer.len().max(goal), 0);
            match self.reader.read(&mut chunk.buffer[filled..goal])? {
                0 => {
                    (chunk.len, chunk.is_last) = (filled, true);
                    return Ok(());
                }
                count => filled += count,
            }
            if filled == goal {
                if let Some(cut) = grammar.cut(&chunk.buffer[searched..filled]) {
                    (chunk.len, chunk.is_last) = (searched + cut, false);
                    self.carry.clear();
                    self.carry.extend_from_slice(&chunk.buffer[chunk.len..filled]);
                    return Ok(());
                }
                searched = filled;
            }
        }
    }
}

struct Queue<P> {
    /// The number of the chunk that is committed next, or now.
    next: u64,
    parsed: BTreeMap<u64, Chunk<P>>,
    spare: Vec<Chunk<P>>,
    in_use: usize,
    is_closed: bool,
}

/// When one thread leaves, for whatever reason, no other may go on waiting for room.
struct Closer<'a, P>(&'a Mutex<Queue<P>>, &'a Condvar);

impl<P> Drop for Closer<'_, P> {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.1.notify_all();
    }
}

struct Committer<'a, C> {
    input: &'a Input,
    commit: C,
    /// Where the text that is not yet committed begins.
    start: Place,
    unfinished: Vec<u8>,
    /// Unfinished text is parsed again only when it has doubled, which keeps the work linear.
    retry_from: usize,
    result: Result<(), ReadError>,
}

impl<C> Committer<'_, C> {
    fn accept<G: Grammar>(
        &mut self,
        chunk: &mut Chunk<G::Part>,
        grammar: &G,
    ) -> Result<(), ReadError>
    where
        C: FnMut(&mut G::Part, Cursor<'_>) -> Result<(), Fault>,
    {
        if !self.unfinished.is_empty() && chunk.outcome.is_ok() {
            self.unfinished.extend_from_slice(&chunk.buffer[..chunk.len]);
            if self.unfinished.len() < self.retry_from && !chunk.is_last {
                return Ok(());
            }
            (chunk.len, chunk.buffer) =
                (self.unfinished.len(), std::mem::take(&mut self.unfinished));
            chunk.parse(grammar);
        }
        let outcome = std::mem::replace(&mut chunk.outcome, Ok(Ok(Place::START)));
        let outcome = outcome.map_err(|cause| self.input.failed(cause))?;
        let text = &chunk.buffer[..chunk.len];
        if !chunk.is_last && outcome.as_ref().is_err_and(|fault| fault.0.unfinished) {
            (self.unfinished, self.retry_from) = (text.to_vec(), 2 * text.len());
            return Ok(());
        }
        let end = outcome
            .and_then(|end| {
                (self.commit)(&mut chunk.part, Cursor::new(text, chunk.is_last)).map(|()| end)
            })
            .map_err(|fault| fault.locate(self.input.name(), self.start, text))?;
        self.start = self.start.then(end);
        Ok(())
    }
}

struct Pipeline<'a, G: Grammar, C> {
    grammar: &'a G,
    cutter: Mutex<Cutter<'a>>,
    queue: Mutex<Queue<G::Part>>,
    room: Condvar,
    committer: Mutex<Committer<'a, C>>,
}

impl<G: Grammar, C: FnMut(&mut G::Part, Cursor<'_>) -> Result<(), Fault>> Pipeline<'_, G, C> {
    /// Reads and parses one chunk, and commits those that are due. False if no more are needed.
    fn take_turn(&self, most_chunks: usize) -> bool {
        let Some(mut chunk) = self.free_chunk(most_chunks) else { return false };
        let mut cutter = self.cutter.lock();
        if cutter.is_done {
            return false;
        }
        let filled = cutter.fill(&mut chunk, self.grammar);
        let (number, is_done) = (cutter.next, chunk.is_last || filled.is_err());
        (cutter.next, cutter.is_done) = (number + 1, is_done);
        drop(cutter);
        match filled {
            Ok(()) => chunk.parse(self.grammar),
            Err(cause) => chunk.outcome = Err(cause),
        }
        self.queue.lock().parsed.insert(number, chunk);
        self.commit_due_chunks() && !is_done
    }

    fn free_chunk(&self, most_chunks: usize) -> Option<Chunk<G::Part>> {
        let mut queue = self.queue.lock();
        self.room.wait_while(&mut queue, |queue| queue.in_use >= most_chunks && !queue.is_closed);
        queue.in_use += 1;
        let new = || Chunk {
            buffer: Vec::new(),
            len: 0,
            is_last: false,
            part: G::Part::default(),
            outcome: Ok(Ok(Place::START)),
        };
        (!queue.is_closed).then(|| queue.spare.pop().unwrap_or_else(new))
    }

    /// False after an error. The failed chunk stays due for ever, so no later one is committed.
    fn commit_due_chunks(&self) -> bool {
        loop {
            let mut queue = self.queue.lock();
            let next = queue.next;
            let Some(mut chunk) = queue.parsed.remove(&next) else { return true };
            drop(queue);
            let mut committer = self.committer.lock();
            committer.result = committer.accept(&mut chunk, self.grammar);
            if committer.result.is_err() {
                return false;
            }
            drop(committer);
            // One very long item must not make its buffers stay.
            let reusable = (chunk.buffer.len() <= 4 * CHUNK_BYTES).then_some(chunk);
            let mut queue = self.queue.lock();
            queue.spare.extend(reusable);
            (queue.next, queue.in_use) = (next + 1, queue.in_use - 1);
            self.room.notify_one();
        }
    }
}
