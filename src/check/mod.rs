//! Checks a transition system against a formula, and finds the evidence.

mod evidence;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use evidence::Evidence;

use crate::api::Engine;
use crate::encode::modal::{Product, Property, ROOT};
use crate::lts::{Lts, State};

pub(crate) const DEADLOCK_FREE: &str = "[true*]<true>true";
pub(crate) const LIVELOCK_FREE: &str = "[true*]mu X. [tau]X";

pub(crate) struct Question<'a> {
    pub lts: &'a Lts,
    pub initial: State,
    pub property: &'a Property,
}

impl<'a> Question<'a> {
    pub fn decide<E: Engine>(&self, engine: &E) -> Result<bool, E::Error> {
        match (Product::<u32>::new(self.lts, self.property), self.wide_product()) {
            (Some(narrow), _) => engine.value(&narrow, narrow.variable(self.initial, ROOT)),
            (None, wide) => engine.value(&wide, wide.variable(self.initial, ROOT)),
        }
    }

    fn wide_product(&self) -> Product<'a, u64> {
        Product::new(self.lts, self.property).expect("states and equations have 32 bits each")
    }
}
