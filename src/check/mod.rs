//! Checks a transition system against a formula, and finds the evidence.

mod evidence;
mod nearby;
mod network;
mod shortest;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use evidence::Evidence;
pub(crate) use network::{NetworkEvidence, NetworkQuestion, Run};

use crate::api::Engine;
use crate::encode::modal::{Product, Property, ROOT, Stored};
use crate::lts::{Lts, State};
use crate::solver::{Error, Options};

pub(crate) const DEADLOCK_FREE: &str = "[true*]<true>true";
pub(crate) const LIVELOCK_FREE: &str = "[true*]mu X. [tau]X";

pub(crate) struct Question<'a> {
    pub lts: &'a Lts,
    pub initial: State,
    pub property: &'a Property,
}

impl<'a> Question<'a> {
    pub fn decide<E: Engine>(&self, engine: &E) -> Result<bool, E::Error> {
        match (self.product::<u32>(), self.wide_product()) {
            (Some(narrow), _) => engine.value(&narrow, narrow.variable(self.initial, ROOT)),
            (None, wide) => engine.value(&wide, wide.variable(self.initial, ROOT)),
        }
    }

    /// `None` if the evidence is likely to be much of the model, unless it `is_needed` anyway.
    pub fn evidence(
        &self,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<Evidence>, Error> {
        self.wide_product().evidence(self.initial, value, is_needed, options)
    }

    fn product<V: TryFrom<u64>>(&self) -> Option<Product<'a, Stored<'a, V>>> {
        Some(Product {
            space: Stored::new(self.lts, self.property.layers())?,
            property: self.property,
        })
    }

    fn wide_product(&self) -> Product<'a, Stored<'a, u64>> {
        self.product().expect("states and equations have 32 bits each")
    }
}
