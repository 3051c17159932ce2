//! A node's private table. Each of its variables has a local index that never changes.

use super::cell::Cell;
use super::message::Record;
use super::sieve::at_least;
use crate::graph::Variable;
use crate::hashed::{Entry, HashedTable};
use crate::memory::{AHEAD, PagedVec, prefetch, prefetch_all};
use crate::partition::{Deal, NodeId, from_ordinal, ordinal};

#[derive(Clone, Debug, Hash)]
pub(super) enum Table<V: Variable> {
    /// The index follows from the variable's number, so no variable is stored.
    Dense {
        cells: PagedVec<Cell>,
        deal: Deal,
        node: NodeId,
    },
    Hashed(HashedTable<V, Cell>),
}

/// The cells of a table, borrowed for one loop.
pub(super) enum Cells<'a, V> {
    Dense(&'a mut [Cell]),
    Hashed(&'a mut [Entry<V, Cell>]),
}

impl<V> Cells<'_, V> {
    #[inline(always)]
    pub fn get(&mut self, index: u32) -> &mut Cell {
        match self {
            Cells::Dense(cells) => &mut cells[index as usize],
            Cells::Hashed(entries) => &mut entries[index as usize].cell,
        }
    }
}

impl<V: Variable> Table<V> {
    pub fn new(dense: Option<(Deal, u32)>, node: NodeId) -> Self {
        match dense {
            Some((deal, count)) => {
                Table::Dense { cells: PagedVec::zeroed(deal.share(count) as usize), deal, node }
            }
            None => Table::Hashed(HashedTable::new()),
        }
    }

    /// One more than the greatest local index.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Table::Dense { cells, .. } => cells.len(),
            Table::Hashed(table) => table.entries.len(),
        }
    }

    /// What [`Table::len`] may be after `records` more records.
    #[inline(always)]
    pub fn len_after(&self, records: usize) -> usize {
        self.len() + if matches!(self, Table::Hashed(_)) { records } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Table::Dense { cells, .. } => cells.bytes(),
            Table::Hashed(table) => table.bytes(),
        }
    }

    #[inline(always)]
    pub fn cells(&mut self) -> Cells<'_, V> {
        match self {
            Table::Dense { cells, .. } => Cells::Dense(cells),
            Table::Hashed(table) => Cells::Hashed(&mut table.entries),
        }
    }

    #[inline(always)]
    pub fn cell(&mut self, index: u32) -> &mut Cell {
        match self {
            Table::Dense { cells, .. } => &mut cells[index as usize],
            Table::Hashed(table) => &mut table.entries[index as usize].cell,
        }
    }

    pub fn read(&self, index: u32) -> Cell {
        match self {
            Table::Dense { cells, .. } => cells[index as usize],
            Table::Hashed(table) => table.entries[index as usize].cell,
        }
    }

    #[inline(always)]
    pub fn variable(&self, index: u32) -> V {
        match self {
            Table::Dense { deal, node, .. } => from_ordinal(deal.number(*node, index) as u32),
            Table::Hashed(table) => table.entries[index as usize].variable,
        }
    }

    #[inline(always)]
    pub fn variables<'a>(&self, indices: &[u32], buffer: &'a mut Vec<V>) -> &'a [V] {
        buffer.clear();
        buffer.extend(indices.iter().map(|&index| self.variable(index)));
        buffer
    }

    /// Starts loading a burst of cells.
    #[inline(always)]
    pub fn prefetch(&self, indices: impl ExactSizeIterator<Item = u32>) {
        let positions = indices.map(|index| index as usize);
        match self {
            _ if positions.len() < 2 => {}
            Table::Dense { cells, .. } => prefetch_all(cells, positions),
            Table::Hashed(table) => prefetch_all(&table.entries, positions),
        }
    }

    /// Calls `visit` with the position, word and cell of each record, and returns their indices.
    /// A new variable's cell is absent.
    #[inline(always)]
    pub fn visit<'a>(
        &mut self,
        records: &[Record<V>],
        buffer: &'a mut Vec<u32>,
        mut visit: impl FnMut(usize, u32, &mut Cell),
    ) -> &'a [u32] {
        let indices = at_least(buffer, records.len());
        match self {
            Table::Dense { cells, deal, .. } => {
                let (cells, deal) = (&mut cells[..], *deal);
                let index_at =
                    |position: usize| deal.local_index(ordinal(records[position].variable));
                for (position, index) in indices.iter_mut().enumerate().take(AHEAD) {
                    *index = index_at(position);
                    prefetch(cells.as_ptr().wrapping_add(*index as usize));
                }
                for (position, record) in records.iter().enumerate() {
                    if let Some(later) = indices.get_mut(position + AHEAD) {
                        *later = index_at(position + AHEAD);
                        prefetch(cells.as_ptr().wrapping_add(*later as usize));
                    }
                    visit(position, record.word, &mut cells[indices[position] as usize]);
                }
            }
            Table::Hashed(table) => table.visit(
                records,
                |record| record.variable,
                indices,
                #[inline(always)]
                |position, record, cell| visit(position, record.word, cell),
            ),
        }
        indices
    }
}
