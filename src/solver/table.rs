//! A node's private table. Each of its variables has a local index that never changes.

use super::cell::Cell;
use super::hashed::HashedTable;
use super::message::Record;
use crate::graph::Variable;
use crate::memory::{BURST, PagedVec, prefetch_all};
use crate::partition::{Deal, NodeId, from_ordinal, ordinal};

#[derive(Clone, Debug, Hash)]
pub(super) enum Table<V: Variable> {
    /// The index follows from the variable's number, so no variable is stored.
    Dense {
        cells: PagedVec<Cell>,
        deal: Deal,
        node: NodeId,
    },
    Hashed(HashedTable<V>),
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

    /// What [`Table::len`] may be after a visit of `records` records.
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
    pub fn cell(&mut self, index: u32) -> &mut Cell {
        match self {
            Table::Dense { cells, .. } => &mut cells[index as usize],
            Table::Hashed(table) => &mut table.entries[index as usize].cell,
        }
    }

    #[inline(always)]
    pub fn variable(&self, index: u32) -> V {
        match self {
            Table::Dense { deal, node, .. } => from_ordinal(deal.number(*node, index) as u32),
            Table::Hashed(table) => table.entries[index as usize].variable,
        }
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

    /// Calls `visit` with the index and cell of each record's variable. A new one's cell is absent.
    #[inline(always)]
    pub fn visit(
        &mut self,
        records: &[Record<V>],
        mut visit: impl FnMut(Record<V>, u32, &mut Cell),
    ) {
        match self {
            Table::Dense { cells, deal, .. } => {
                let (cells, deal) = (&mut cells[..], *deal);
                let index_of = |record: &Record<V>| deal.local_index(ordinal(record.variable));
                for burst in records.chunks(BURST) {
                    if burst.len() > 1 {
                        prefetch_all(cells, burst.iter().map(|record| index_of(record) as usize));
                    }
                    for record in burst {
                        let index = index_of(record);
                        visit(*record, index, &mut cells[index as usize]);
                    }
                }
            }
            Table::Hashed(table) => table.visit(records, visit),
        }
    }
}
