//! A network's state: the states of its components, packed bit to bit.

use crate::lts::State;

/// The widest vector less 32 bits, which are left for the rest of a variable.
pub(crate) const MAX_BITS: u32 = 480;

pub(crate) type Vector<const N: usize> = [u64; N];
/// Holds the state of any network. Code that is not hot uses only this width.
pub(crate) type Wide = Vector<8>;

/// Evaluates `$body` with the constant `$n` set to the first width that has `$bits`.
macro_rules! with_width {
    ($bits:expr, $n:ident in [$($words:literal),*] => $body:expr) => {
        match $bits {
            $(bits if bits <= 64 * $words => {
                const $n: usize = $words;
                $body
            })*
            _ => {
                const $n: usize = 8;
                $body
            }
        }
    };
}
pub(crate) use with_width;

/// The bits that number this many things.
pub(crate) fn bits_for(count: u32) -> u32 {
    count.next_power_of_two().ilog2()
}

/// The same state in another width, which must be enough.
pub(crate) fn resize<const N: usize, const M: usize>(vector: Vector<N>) -> Vector<M> {
    std::array::from_fn(|word| vector.get(word).copied().unwrap_or(0))
}

#[inline(always)]
pub(super) fn combine<const N: usize>(
    one: Vector<N>,
    other: Vector<N>,
    operation: impl Fn(u64, u64) -> u64,
) -> Vector<N> {
    std::array::from_fn(|word| operation(one[word], other[word]))
}

/// The bits of one component. They may lie in two words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    offset: u32,
    pub mask: u32,
}

impl Field {
    /// The fields of components with these numbers of states.
    pub fn side_by_side(counts: impl Iterator<Item = u32>) -> Vec<Field> {
        let mut offset = 0;
        let field = |count: u32| {
            let field = Field { offset, mask: count.next_power_of_two() - 1 };
            offset = field.end();
            field
        };
        counts.map(field).collect()
    }

    pub fn end(self) -> u32 {
        self.offset + self.mask.count_ones()
    }

    /// Only an empty field can begin past the last word, and then any word will do.
    #[inline(always)]
    fn words<const N: usize>(self) -> [usize; 2] {
        let first = self.offset as usize / 64;
        [first % N, (first + 1) % N]
    }

    #[inline(always)]
    pub fn get<const N: usize>(self, vector: Vector<N>) -> State {
        let ([low, high], shift) = (self.words::<N>(), self.offset % 64);
        let above = if N == 1 { 0 } else { vector[high] << 1 << (63 - shift) };
        (vector[low] >> shift | above) as State & self.mask
    }

    /// Changes the state by exclusive or with `change`.
    #[inline(always)]
    pub fn flip<const N: usize>(self, mut vector: Vector<N>, change: State) -> Vector<N> {
        let ([low, high], shift) = (self.words::<N>(), self.offset % 64);
        vector[low] ^= u64::from(change) << shift;
        if N > 1 {
            vector[high] ^= u64::from(change) >> 1 >> (63 - shift);
        }
        vector
    }

    #[inline(always)]
    pub fn set<const N: usize>(self, vector: Vector<N>, state: State) -> Vector<N> {
        self.flip(vector, self.get(vector) ^ state)
    }
}
