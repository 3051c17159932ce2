//! Picks some values out of a batch without a branch, where the choice cannot be predicted.

#[derive(Clone, Debug, Default)]
pub(super) struct Sieve(Vec<u32>);

pub(super) struct Picks<'a> {
    slots: &'a mut [u32],
    len: usize,
}

impl Sieve {
    /// Makes room for `most` offers.
    #[inline(always)]
    pub fn begin(&mut self, most: usize) -> Picks<'_> {
        Picks { slots: at_least(&mut self.0, most), len: 0 }
    }
}

/// The first `len` values of a buffer that only grows.
#[inline(always)]
pub(super) fn at_least(buffer: &mut Vec<u32>, len: usize) -> &mut [u32] {
    if buffer.len() < len {
        buffer.resize(len, 0);
    }
    &mut buffer[..len]
}

impl<'a> Picks<'a> {
    #[inline(always)]
    pub fn offer(&mut self, value: u32, is_picked: bool) {
        self.slots[self.len] = value;
        self.len += usize::from(is_picked);
    }

    #[inline(always)]
    pub fn end(self) -> &'a [u32] {
        &self.slots[..self.len]
    }
}
