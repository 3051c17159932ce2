//! What one node's variables mean for the verdict; `forward` explains the essential ones.

use super::cell::Cell;
use crate::graph::Sign;

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Stakes {
    pub root_index: Option<u32>,
    /// Essential variables that have neither settled nor relayed.
    pub obligations: u32,
    pub verdict: Option<bool>,
    pub announced: bool,
    /// Whether all that is open has been gathered, so that its values need no `Evl`.
    pub nobody_waits: bool,
}

impl Stakes {
    /// To be called once for each variable, as it settles.
    #[inline(always)]
    pub fn note_settled(&mut self, index: u32, cell: Cell, root_sign: Sign) {
        self.obligations -= u32::from(cell.is_essential() & !cell.has_relayed());
        if cell.is_essential()
            & ((cell.is_true() != root_sign.default_value()) | (self.root_index == Some(index)))
        {
            self.verdict = Some(cell.is_true());
        }
    }
}
