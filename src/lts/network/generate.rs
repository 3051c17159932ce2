//! Stores a network's product, breadth-first, on all threads.
//!
//! Invariant: a state's number depends on the network alone. States are expanded in waves of a fixed
//! size, and a wide wave numbers its new states by shard and, within one, in the order of its steps.

use rayon::prelude::*;

use super::Reduced;
use super::vector::{Vector, Wide, resize, with_width};
use crate::hashed::HashedTable;
use crate::lts::{Action, Lts, MAX_STATES, MAX_TRANSITIONS, State, Transition, sort_and_dedup};
use crate::memory::PagedVec;
use crate::mix::mix_variable;

const SHARDS: usize = 16;
const SHARD_SALT: u64 = 0x3C6E_F372_FE94_F82B;
const SLICE: usize = if cfg!(test) { 2 } else { 1024 };
const WAVE: usize = 16 * SLICE;
/// Fewer states than this are expanded one by one.
const NARROW: usize = if cfg!(test) { 3 } else { 256 };
/// Marks an answer that counts from its shard's first new state.
const NEW: u32 = 1 << 31;

/// A product with its initial state 0.
pub(crate) struct Generated {
    pub lts: Lts,
    pub vectors: Box<dyn Fn(State) -> Wide + Send + Sync>,
}

/// The product has more states or transitions than can be stored.
#[derive(Debug)]
pub(crate) struct TooLarge;

pub(crate) trait Generator {
    /// Goes on until it has about `transitions`; true if the product is complete. `progress` gets the states so far.
    fn run(&mut self, transitions: u64, progress: &dyn Fn(usize)) -> Result<bool, TooLarge>;
    fn finish(self: Box<Self>) -> Generated;
}

pub(crate) fn generator<'a>(model: &'a Reduced<'a>) -> Box<dyn Generator + 'a> {
    with_width!(model.bits(), N in [1, 2, 4] => Box::new(Search::<N>::new(model)))
}

/// Alone in its cache lines, as each is changed by another thread.
#[repr(align(128))]
struct Shard<const N: usize> {
    /// A cell is one more than the state's number, or 0 during the wave that finds it.
    table: HashedTable<Vector<N>, u32>,
    /// The first entry that the last wave added, and its number.
    first_new: (usize, State),
    /// By slice: the number of each target that it sent here.
    answers: Vec<Vec<u32>>,
    indices: Vec<u32>,
}

/// The steps of some consecutive states.
#[derive(Default)]
#[repr(align(128))]
struct Slice<const N: usize> {
    ends: Vec<u32>,
    steps: Vec<(Action, u8)>,
    /// By shard.
    targets: [Vec<Vector<N>>; SHARDS],
}

#[derive(Clone, Default)]
#[repr(align(128))]
struct Rows {
    ends: Vec<u32>,
    transitions: Vec<Transition>,
}

struct Search<'a, const N: usize> {
    model: &'a Reduced<'a>,
    shards: Vec<Shard<N>>,
    slices: Vec<Slice<N>>,
    /// The last wave's transitions, which join `lts` while the next wave is expanded.
    rows: Vec<Rows>,
    vectors: PagedVec<Vector<N>>,
    expanded: usize,
    lts: Lts,
}

#[inline(always)]
fn shard_of<const N: usize>(vector: Vector<N>) -> usize {
    mix_variable(vector, SHARD_SALT) as usize % SHARDS
}

impl<const N: usize> Slice<N> {
    fn expand(&mut self, model: &Reduced<'_>, sources: &[Vector<N>]) {
        self.ends.clear();
        self.steps.clear();
        self.targets.iter_mut().for_each(Vec::clear);
        for &source in sources {
            model.steps(
                source,
                #[inline(always)]
                |_, action, target| {
                    let shard = shard_of(target);
                    self.steps.push((action, shard as u8));
                    self.targets[shard].push(target);
                },
            );
            self.ends.push(self.steps.len() as u32);
        }
    }

    fn resolve(&self, number: usize, shards: &[Shard<N>], rows: &mut Rows) {
        let mut answers: [_; SHARDS] = std::array::from_fn(|shard| {
            (shards[shard].answers[number].iter(), shards[shard].first_new.1)
        });
        let mut start = 0;
        for &end in &self.ends {
            rows.add(self.steps[start..end as usize].iter().map(|&(action, shard)| {
                let (answers, first_new) = &mut answers[usize::from(shard) % SHARDS];
                let answer = *answers.next().expect("each target has an answer");
                Transition {
                    action,
                    target: (answer & !NEW) + u32::from(answer >= NEW) * *first_new,
                }
            }));
            start = end as usize;
        }
    }
}

impl<const N: usize> Shard<N> {
    fn look_up<'a>(&mut self, batches: impl Iterator<Item = &'a [Vector<N>]>) {
        let first_new = self.table.entries.len();
        for (targets, answers) in batches.zip(&mut self.answers) {
            answers.resize(targets.len(), 0);
            self.indices.resize(targets.len(), 0);
            self.table.visit(
                targets,
                |&target| target,
                &mut self.indices,
                |position, _, cell| answers[position] = *cell,
            );
            for (answer, index) in answers.iter_mut().zip(&self.indices) {
                *answer = if *answer == 0 {
                    NEW | index.wrapping_sub(first_new as u32)
                } else {
                    *answer - 1
                };
            }
        }
        self.first_new.0 = first_new;
    }
}

impl Rows {
    #[inline(always)]
    fn add(&mut self, outgoing: impl Iterator<Item = Transition>) {
        let start = self.transitions.len();
        self.transitions.extend(outgoing);
        let kept = sort_and_dedup(&mut self.transitions[start..], Transition::key);
        self.transitions.truncate(start + kept);
        self.ends.push(self.transitions.len() as u32);
    }

    fn move_to(&mut self, lts: &mut Lts) {
        let before = lts.transitions.len() as u32;
        lts.bounds.extend(self.ends.drain(..).map(|end| before.wrapping_add(end)));
        lts.transitions.extend_from_slice(&self.transitions);
        self.transitions.clear();
    }
}

impl<'a, const N: usize> Search<'a, N> {
    fn new(model: &'a Reduced<'a>) -> Self {
        let shard = |_| Shard {
            table: HashedTable::new(),
            first_new: (0, 0),
            answers: vec![Vec::new(); WAVE / SLICE],
            indices: Vec::new(),
        };
        let mut search = Search {
            model,
            shards: (0..SHARDS).map(shard).collect(),
            slices: (0..WAVE / SLICE).map(|_| Slice::default()).collect(),
            rows: vec![Rows::default(); WAVE / SLICE],
            vectors: PagedVec::new(),
            expanded: 0,
            lts: Lts::new(),
        };
        search.number(model.initial());
        search
    }

    fn number(&mut self, vector: Vector<N>) -> State {
        let (_, cell) = self.shards[shard_of(vector)].table.find(vector);
        if *cell == 0 {
            self.vectors.push(vector);
            *cell = self.vectors.len() as u32;
        }
        *cell - 1
    }

    fn store_rows(&mut self) {
        self.rows.iter_mut().for_each(|rows| rows.move_to(&mut self.lts));
    }

    /// Up to a wave's worth, for as long as few states wait.
    fn expand_one_by_one(&mut self) {
        self.store_rows();
        let (model, mut steps, end) = (self.model, Vec::new(), self.expanded + WAVE);
        while self.expanded < end && (1..NARROW).contains(&(self.vectors.len() - self.expanded)) {
            model.steps(self.vectors[self.expanded], |_, action, target| {
                steps.push(Transition { action, target: self.number(target) })
            });
            self.rows[0].add(steps.drain(..));
            self.expanded += 1;
        }
    }

    fn expand_wave(&mut self) {
        let Search { model, shards, slices, rows, vectors, lts, .. } = self;
        let sources = &vectors[self.expanded..vectors.len().min(self.expanded + WAVE)];
        let slices = &mut slices[..sources.len().div_ceil(SLICE)];
        self.expanded += sources.len();
        rayon::join(
            || rows.iter_mut().for_each(|rows| rows.move_to(lts)),
            || {
                slices
                    .par_iter_mut()
                    .zip(sources.par_chunks(SLICE))
                    .with_max_len(1)
                    .for_each(|(slice, sources)| slice.expand(model, sources))
            },
        );
        shards.par_iter_mut().enumerate().with_max_len(1).for_each(|(number, shard)| {
            shard.look_up(slices.iter().map(|slice| &slice.targets[number][..]))
        });
        for shard in shards.iter_mut() {
            shard.first_new.1 = vectors.len() as State;
            for entry in &mut shard.table.entries[shard.first_new.0..] {
                vectors.push(entry.variable);
                entry.cell = vectors.len() as u32;
            }
        }
        slices
            .par_iter()
            .zip(rows)
            .enumerate()
            .with_max_len(1)
            .for_each(|(number, (slice, rows))| slice.resolve(number, shards, rows));
    }
}

impl<const N: usize> Generator for Search<'_, N> {
    fn run(&mut self, transitions: u64, progress: &dyn Fn(usize)) -> Result<bool, TooLarge> {
        loop {
            let unstored: usize = self.rows.iter().map(|rows| rows.transitions.len()).sum();
            let (count, waiting) = (
                (self.lts.transitions.len() + unstored) as u64,
                self.vectors.len() - self.expanded,
            );
            match waiting {
                _ if count > MAX_TRANSITIONS || self.vectors.len() as u64 > MAX_STATES => {
                    return Err(TooLarge);
                }
                0 => return Ok(true),
                _ if count >= transitions => return Ok(false),
                1..NARROW => self.expand_one_by_one(),
                // From a thread of the pool, the wave's three loops start without a hand-over each.
                _ => rayon::scope(|_| self.expand_wave()),
            }
            progress(self.vectors.len());
        }
    }

    fn finish(mut self: Box<Self>) -> Generated {
        self.store_rows();
        let Search { lts, vectors, .. } = *self;
        Generated { lts, vectors: Box::new(move |state| resize(vectors[state as usize])) }
    }
}
