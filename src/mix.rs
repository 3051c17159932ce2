//! Fixed mixers. They are the same in every build and process, so ownership and random systems are too.

use crate::graph::Variable;

const FIRST: u64 = 0x9E37_79B9_7F4A_7C15;
const SECOND: u64 = 0xD6E8_FEB8_6659_FD93;

/// Scatters `word`, differently for each `salt`.
#[inline(always)]
pub(crate) fn mix(word: u64, salt: u64) -> u64 {
    fold(fold(word ^ salt, FIRST), SECOND)
}

#[inline(always)]
fn fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

/// Scatters all bytes of `variable`. Different salts give unrelated results.
#[inline(always)]
pub(crate) fn mix_variable<V: Variable>(variable: V, salt: u64) -> u64 {
    fold(stir_variable(variable, salt), SECOND)
}

/// The first half of [`mix_variable`], which is enough for a hash table.
#[inline(always)]
pub(crate) fn stir_variable<V: Variable>(variable: V, salt: u64) -> u64 {
    bytemuck::bytes_of(&variable).chunks(8).fold(salt, |state, bytes| {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        fold(u64::from_le_bytes(word) ^ state, FIRST)
    })
}

/// Maps a well-mixed word evenly onto `0..bound`.
#[inline(always)]
pub(crate) fn reduce(word: u32, bound: u32) -> u32 {
    ((u64::from(word) * u64::from(bound)) >> 32) as u32
}
