//! Turns many items into text on several threads, and writes it in order.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

const ITEMS_PER_SLICE: usize = if cfg!(test) { 3 } else { 4096 };
const SLICES_PER_THREAD: usize = 8;

/// A growing text.
#[derive(Default)]
pub(crate) struct Text(pub Vec<u8>);

impl Text {
    #[inline(always)]
    pub fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Text {
        self.0.extend_from_slice(text.as_ref());
        self
    }

    #[inline(always)]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Text {
        self.put(itoa::Buffer::new().format(number))
    }
}

/// Writes the items `0..count`; `slice` appends the text of some consecutive ones.
pub(crate) fn render(
    out: &mut dyn Write,
    count: usize,
    slice: impl Fn(Range<usize>, &mut Text) + Sync,
) -> io::Result<()> {
    let slices = (SLICES_PER_THREAD * rayon::current_num_threads())
        .min(count.div_ceil(ITEMS_PER_SLICE))
        .max(1);
    let mut texts: Vec<Text> = (0..slices).map(|_| Text::default()).collect();
    for first in (0..count).step_by(slices * ITEMS_PER_SLICE) {
        texts.par_iter_mut().enumerate().for_each(|(number, text)| {
            let start = count.min(first + number * ITEMS_PER_SLICE);
            // Neighbouring texts share cache lines, so each grows on its own thread's stack.
            let mut own = std::mem::take(text);
            own.0.clear();
            slice(start..count.min(start + ITEMS_PER_SLICE), &mut own);
            *text = own;
        });
        texts.iter().try_for_each(|text| out.write_all(&text.0))?;
    }
    Ok(())
}
