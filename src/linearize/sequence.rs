//! A list of numbers that shares its cells with the lists that it was made from.
//!
//! Invariant: a list is the last `len` cells of a chain. A cell's `jump` is an earlier cell, at
//! skew-binary distances (Myers, 1983), so the first of them is found in logarithmic time.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::mix::mix;

const BASE: u64 = 0x2545_F491_4F6C_DD1D;

struct Cell {
    value: u32,
    depth: u32,
    /// A polynomial in the values of the whole chain.
    digest: u64,
    previous: Option<Arc<Cell>>,
    jump: Option<Arc<Cell>>,
}

#[derive(Clone, Default)]
pub(crate) struct Sequence {
    /// `None` if the list is empty.
    last: Option<Arc<Cell>>,
    len: u32,
}

fn depth(cell: Option<&Arc<Cell>>) -> u32 {
    cell.map_or(0, |cell| cell.depth)
}

impl Sequence {
    pub fn pushed(&self, value: u32) -> Sequence {
        let previous = self.last.as_ref();
        let near = previous.and_then(|cell| cell.jump.as_ref());
        let far = near.and_then(|cell| cell.jump.as_ref());
        let jump = if depth(previous) - depth(near) == depth(near) - depth(far) && near.is_some() {
            far
        } else {
            previous
        };
        let digest = previous
            .map_or(0, |cell| cell.digest)
            .wrapping_mul(BASE)
            .wrapping_add(mix(value.into(), BASE));
        let cell = Cell {
            value,
            depth: depth(previous) + 1,
            digest,
            previous: previous.cloned(),
            jump: jump.cloned(),
        };
        Sequence { last: Some(Arc::new(cell)), len: self.len + 1 }
    }

    fn first(&self) -> Option<&Cell> {
        let mut cell = self.last.as_deref()?;
        let goal = cell.depth + 1 - self.len;
        while cell.depth > goal {
            cell =
                cell.jump.as_ref().filter(|jump| jump.depth >= goal).or(cell.previous.as_ref())?;
        }
        Some(cell)
    }

    pub fn split_first(&self) -> Option<(u32, Sequence)> {
        Some((
            self.first()?.value,
            Sequence { last: self.last.clone().filter(|_| self.len > 1), len: self.len - 1 },
        ))
    }

    pub fn split_last(&self) -> Option<(u32, Sequence)> {
        let last = self.last.as_ref()?;
        Some((
            last.value,
            Sequence { last: last.previous.clone().filter(|_| self.len > 1), len: self.len - 1 },
        ))
    }

    fn cells(&self) -> impl Iterator<Item = &Arc<Cell>> {
        std::iter::successors(self.last.as_ref(), |cell| cell.previous.as_ref())
            .take(self.len as usize)
    }

    /// The last value first.
    pub fn backwards(&self) -> impl Iterator<Item = u32> {
        self.cells().map(|cell| cell.value)
    }
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Sequence) -> bool {
        let mut unshared =
            self.cells().zip(other.cells()).take_while(|(own, other)| !Arc::ptr_eq(own, other));
        self.len == other.len && unshared.all(|(own, other)| own.value == other.value)
    }
}

impl Eq for Sequence {}

impl Hash for Sequence {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let digest = |cell: Option<&Arc<Cell>>| cell.map_or(0, |cell| cell.digest);
        let before = digest(self.first().and_then(|first| first.previous.as_ref()));
        hasher.write_u64(
            digest(self.last.as_ref())
                .wrapping_sub(before.wrapping_mul(BASE.wrapping_pow(self.len))),
        );
    }
}

/// Without recursion. A jump is never the last owner of its cell, since the chain goes there too.
impl Drop for Cell {
    fn drop(&mut self) {
        self.jump = None;
        while let Some(mut previous) = self.previous.take().and_then(Arc::into_inner) {
            previous.jump = None;
            self.previous = previous.previous.take();
        }
    }
}
