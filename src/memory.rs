//! Large arrays that grow without copying, on huge pages where the system has them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::MmapMut;

/// Smaller arrays live on the heap, where they cost no system call.
const MAPPED_FROM: usize = 32 << 10;
#[cfg(target_os = "linux")]
const LARGEST_SMALL_PAGE: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// How many prefetches are issued together. Their lines and pages must stay cached until used.
pub(crate) const BURST: usize = 256;

/// How many steps ahead of itself a long loop prefetches.
pub(crate) const AHEAD: usize = 32;

/// Starts loading the values at the first [`BURST`] of `positions`, which need not be in bounds.
#[inline(always)]
pub(crate) fn prefetch_all<T>(values: &[T], positions: impl Iterator<Item = usize>) {
    positions.take(BURST).for_each(|position| prefetch(values.as_ptr().wrapping_add(position)));
}

/// Starts loading a burst of `rows`, each of which begins at its entry in `bounds`.
#[inline(always)]
pub(crate) fn prefetch_rows<T>(
    bounds: &[u32],
    values: &[T],
    rows: impl Iterator<Item = u32> + Clone,
) {
    prefetch_all(bounds, rows.clone().map(|row| row as usize));
    prefetch_all(values, rows.map(|row| bounds[row as usize] as usize));
}

#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can observe, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes nothing that a program can observe.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
    let _ = value;
}

/// A `Vec` of plain values for the solver's random accesses. Growing it remaps pages, so it never
/// needs room for two copies, and capacity that was never written occupies no memory.
///
/// Invariant: `start` points to `capacity` initialised values in `storage`; those from `len` on are zero.
pub(crate) struct PagedVec<T> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    storage: Storage<T>,
}

enum Storage<T> {
    Heap(Vec<T>),
    Mapped(MmapMut),
}

// SAFETY: `start` only points into `storage`, which this value owns as a `Vec<T>` would.
unsafe impl<T: Send> Send for PagedVec<T> {}
// SAFETY: as for `Send`; a shared `PagedVec` hands out only `&[T]`.
unsafe impl<T: Sync> Sync for PagedVec<T> {}

impl<T: Copy + Zeroable> PagedVec<T> {
    pub fn new() -> Self {
        let storage = Storage::Heap(Vec::new());
        PagedVec { start: NonNull::dangling(), len: 0, capacity: 0, storage }
    }

    pub fn zeroed(len: usize) -> Self {
        let mut array = Self::new();
        array.grow_to(len);
        array
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        if self.len == self.capacity {
            self.reallocate(self.len + 1);
        }
        // SAFETY: `len < capacity`, so the slot is inside `storage`.
        unsafe { self.start.add(self.len).write(value) };
        self.len += 1;
    }

    /// Appends zeroes up to `len`, without touching them.
    #[inline]
    pub fn grow_to(&mut self, len: usize) {
        if len > self.capacity {
            self.reallocate(len);
        }
        self.len = self.len.max(len);
    }

    /// Keeps the memory for later values.
    pub fn truncate(&mut self, len: usize) {
        self.get_mut(len..).into_iter().for_each(bytemuck::fill_zeroes);
        self.len = self.len.min(len);
    }

    pub fn extend_from_slice(&mut self, values: &[T]) {
        let old_len = self.len;
        self.grow_to(old_len + values.len());
        self[old_len..].copy_from_slice(values);
    }

    pub fn extend(&mut self, values: impl ExactSizeIterator<Item = T>) {
        let old_len = self.len;
        self.grow_to(old_len + values.len());
        self[old_len..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    }

    /// Makes room for `most` values, which can then be added without a branch.
    #[inline(always)]
    pub fn appender(&mut self, most: usize) -> Appender<'_, T> {
        if self.len + most >= self.capacity {
            self.reallocate(self.len + most + 1);
        }
        // SAFETY: the type's invariant, and the borrow of `self` is exclusive.
        let slots = unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.capacity) };
        Appender { slots, len: self.len, final_len: &mut self.len }
    }

    /// Gives back the part of the last huge page that is not in use.
    pub fn trim(&mut self) {
        #[cfg(target_os = "linux")]
        if let Storage::Mapped(map) = &self.storage
            // The range must begin at a page boundary, or that whole page would be given back.
            && let used = self.bytes().next_multiple_of(LARGEST_SMALL_PAGE)
            && used < map.len()
        {
            // SAFETY: the values from `len` on are zero, as the pages that replace them are.
            let _ = unsafe {
                map.unchecked_advise_range(
                    memmap2::UncheckedAdvice::DontNeed,
                    used,
                    map.len() - used,
                )
            };
        }
    }

    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    #[cold]
    fn reallocate(&mut self, needed: usize) {
        const { assert!(align_of::<T>() <= 4096 && size_of::<T>() > 0) };
        // Each remapping interrupts the other cores, so a small mapping grows quickly. A large
        // one grows by half: address space may be limited too.
        let is_small_mapping =
            (MAPPED_FROM..HUGE_PAGE / 2).contains(&(self.capacity * size_of::<T>()));
        let more = if is_small_mapping { 3 * self.capacity } else { self.capacity / 2 };
        let wanted = needed.max(self.capacity + more).max(16);
        let mut bytes = wanted.checked_mul(size_of::<T>()).expect("array size fits in usize");
        // A huge page is all in memory once it is touched, so a small array must not have one.
        bytes = match needed * size_of::<T>() {
            ..HUGE_PAGE => bytes.min(HUGE_PAGE - 1),
            _ => bytes.next_multiple_of(HUGE_PAGE),
        };
        let capacity = bytes / size_of::<T>();
        if !self.remap(bytes) {
            let mut storage = Storage::zeroed(capacity, bytes);
            // SAFETY: both blocks hold at least `len` values, and the new one is not the old one.
            unsafe { storage.start().copy_from_nonoverlapping(self.start, self.len) };
            self.storage = storage;
        }
        self.start = self.storage.start();
        self.capacity = capacity;
    }

    /// Grows a mapping that already has huge pages; a smaller one is copied so that it gets them.
    #[cfg(target_os = "linux")]
    fn remap(&mut self, bytes: usize) -> bool {
        let options = memmap2::RemapOptions::new().may_move(true);
        match &mut self.storage {
            Storage::Mapped(map) if map.len() >= HUGE_PAGE || bytes < HUGE_PAGE => {
                // SAFETY: the mapping is anonymous, so the new part is zero and not past a file's
                // end; `&mut self` rules out borrows of it, and the caller renews `start`.
                unsafe { map.remap(bytes, options) }.is_ok()
            }
            _ => false,
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn remap(&mut self, _bytes: usize) -> bool {
        false
    }
}

/// Adds values to a [`PagedVec`], which has them when this is dropped.
pub(crate) struct Appender<'a, T: Zeroable> {
    slots: &'a mut [T],
    len: usize,
    final_len: &'a mut usize,
}

impl<T: Zeroable> Appender<'_, T> {
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, value: T) {
        self.slots[self.len] = value;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }
}

impl<T: Zeroable> Drop for Appender<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(slot) = self.slots.get_mut(self.len) {
            *slot = T::zeroed();
        }
        *self.final_len = self.len;
    }
}

impl<T: Copy + Zeroable> Storage<T> {
    /// A refused mapping is tried on the heap, so that running out of memory has one outcome: the allocator's.
    fn zeroed(capacity: usize, bytes: usize) -> Self {
        match (bytes >= MAPPED_FROM).then(|| MmapMut::map_anon(bytes)) {
            Some(Ok(map)) => {
                // Only advice: the array works on small pages too.
                #[cfg(target_os = "linux")]
                if bytes >= HUGE_PAGE {
                    let _ = map.advise(memmap2::Advice::HugePage);
                }
                Storage::Mapped(map)
            }
            _ => Storage::Heap(bytemuck::zeroed_vec(capacity)),
        }
    }

    fn start(&mut self) -> NonNull<T> {
        let start = match self {
            Storage::Heap(values) => values.as_mut_ptr(),
            Storage::Mapped(map) => map.as_mut_ptr().cast(),
        };
        NonNull::new(start).expect("allocations are not null")
    }
}

impl<T> Deref for PagedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the type's invariant.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for PagedVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the type's invariant, and `&mut self` is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy + Zeroable> Default for PagedVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy + Zeroable> Clone for PagedVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.extend_from_slice(self);
        copy
    }
}

impl<T: Hash> Hash for PagedVec<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self[..].hash(hasher);
    }
}

impl<T: fmt::Debug> fmt::Debug for PagedVec<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_keeps_every_value() {
        let mut array = PagedVec::<u32>::new();
        while array.bytes() < 3 * HUGE_PAGE {
            array.extend(std::iter::repeat_n(7, 1001));
            array.trim();
        }
        assert!(array.iter().all(|&value| value == 7));
    }

    #[test]
    fn keeps_its_values_from_the_heap_to_huge_pages() {
        let count = 3 * HUGE_PAGE as u32 / 4;
        let mut array = PagedVec::new();
        (0..count).for_each(|value| array.push([value, !value, 7]));
        array.grow_to(2 * count as usize);
        let copy = array.clone();
        let (written, grown) = copy.split_at(count as usize);
        assert!(written.iter().zip(0..).all(|(entry, value)| *entry == [value, !value, 7]));
        assert!(grown.len() == written.len() && grown.iter().all(|entry| *entry == [0; 3]));
    }
}
