//! A set of numbers that shares its nodes with the sets that it was made from.
//!
//! Invariant: it is a binary trie over the bits of `number / 64`, lowest first, with no empty node.
//! So equal sets have one shape.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::mix::mix;

#[derive(Clone, Default, PartialEq, Eq)]
struct Node {
    word: u64,
    children: [Option<Arc<Node>>; 2],
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Members {
    digest: u64,
    root: Option<Arc<Node>>,
}

/// The way to a number's word: the bits below the leading one, lowest first.
fn path(number: u32) -> u32 {
    number / 64 + 1
}

fn flip(slot: &mut Option<Arc<Node>>, path: u32, bit: u32) {
    let node = Arc::make_mut(slot.get_or_insert_default());
    match path {
        1 => node.word ^= 1 << bit,
        _ => flip(&mut node.children[path as usize % 2], path / 2, bit),
    }
    if node.word == 0 && node.children.iter().all(Option::is_none) {
        *slot = None;
    }
}

impl Members {
    pub fn has(&self, number: u32) -> bool {
        let way = path(number);
        let node = (0..way.ilog2()).fold(self.root.as_ref(), |node, level| {
            node?.children[(way >> level) as usize % 2].as_ref()
        });
        node.is_some_and(|node| node.word >> (number % 64) & 1 == 1)
    }

    pub fn with(mut self, number: u32, is_member: bool) -> Members {
        if self.has(number) != is_member {
            flip(&mut self.root, path(number), number % 64);
            self.digest ^= mix(number.into(), 1 << 40);
        }
        self
    }
}

impl Hash for Members {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest);
    }
}
