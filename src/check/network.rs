//! Checks a network. The verdict comes from its reduced form, and the evidence is in the user's own.

use foldhash::HashMap;

use super::evidence::{Evidence, Path};
use crate::api::Engine;
use crate::encode::modal::{Computed, Product, Property, ROOT};
use crate::lts::network::{Move, Reduced, Wide, bits_for, resize, with_width};
use crate::lts::{Action, Lts};
use crate::solver::{Error, Limit, Options};

/// What a search of the unreduced network may take, where it only makes the evidence shorter.
const MEMORY_FOR_A_SHORTER_RUN: u64 = 16 << 20;
/// A reduced cycle may need many rounds before the user's network is where it began.
const LONGEST_LASSO: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct NetworkQuestion<'a> {
    pub model: &'a Reduced<'a>,
    pub property: &'a Property,
}

pub(crate) enum NetworkEvidence {
    Run(Run),
    /// A system that begins in state 0, and the vector of each of its states.
    Part(Lts, Vec<Wide>),
}

/// A run of the user's network from its initial state.
pub(crate) struct Run {
    pub moves: Vec<Move>,
    /// From where the moves repeat for ever.
    pub cycle_from: Option<usize>,
    pub end: Wide,
}

impl Run {
    pub fn actions(&self) -> Vec<Action> {
        self.moves.iter().map(|step| step.action).collect()
    }
}

impl<'a> NetworkQuestion<'a> {
    fn bits(&self) -> u32 {
        self.model.bits() + bits_for(self.property.layers() as u32)
    }

    fn product<const N: usize>(&self) -> Product<'a, Computed<'a, N>> {
        Product {
            space: Computed::new(self.model, self.property.layers()),
            property: self.property,
        }
    }

    pub fn decide<E: Engine>(&self, engine: &E) -> Result<bool, E::Error> {
        with_width!(self.bits(), N in [1, 2, 4] => {
            let product = self.product::<N>();
            engine.value(&product, product.variable(self.model.initial(), ROOT))
        })
    }

    /// `None` if the evidence is likely to be much of the model, unless it `is_needed` anyway.
    pub fn evidence(
        &self,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<NetworkEvidence>, Error> {
        if self.model.skips_internal_steps() {
            let memory_limit =
                options.memory_limit.into_iter().chain([MEMORY_FOR_A_SHORTER_RUN]).min();
            match self.unreduced_evidence(
                value,
                is_needed,
                Options { memory_limit, ..options.clone() },
            ) {
                Err(Error::Limit(Limit::Memory)) => {}
                found => return found,
            }
        }
        self.reduced_evidence(value, is_needed, options)
    }

    /// As [`NetworkQuestion::evidence`], but a run need not be the shortest.
    pub fn reduced_evidence(
        &self,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<NetworkEvidence>, Error> {
        with_width!(self.bits(), N in [1, 2, 4] => {
            let initial = self.model.initial();
            match self.product::<N>().evidence(initial, value, is_needed, options.clone())? {
                Some(Evidence { path: Some(path), .. }) => {
                    Ok(Some(NetworkEvidence::Run(self.realise(&path.map(resize))?)))
                }
                Some(part) if self.model.is_original() => {
                    let (lts, states) = part.numbered(initial);
                    Ok(Some(NetworkEvidence::Part(lts, states.into_iter().map(resize).collect())))
                }
                Some(_) if is_needed => self.unreduced_evidence(value, is_needed, options),
                _ => Ok(None),
            }
        })
    }

    fn unreduced_evidence(
        &self,
        value: bool,
        is_needed: bool,
        options: Options,
    ) -> Result<Option<NetworkEvidence>, Error> {
        NetworkQuestion { model: &Reduced::new(self.model.original, None), ..*self }
            .evidence(value, is_needed, options)
    }

    fn realise(&self, path: &Path<Wide>) -> Result<Run, Limit> {
        let (network, mut moves) = (self.model.original, Vec::new());
        let (stem, cycle) = path.steps.split_at(path.cycle_from.unwrap_or(path.steps.len()));
        let mut end = self.model.realise(network.initial(), stem, &mut moves);
        let mut rounds = HashMap::default();
        while !cycle.is_empty() && !rounds.contains_key(&end) {
            if moves.len() > LONGEST_LASSO.max(2 * path.steps.len()) {
                return Err(Limit::Capacity {
                    what: "steps in a lasso",
                    most: LONGEST_LASSO as u64,
                });
            }
            rounds.insert(end, moves.len());
            end = self.model.realise(end, cycle, &mut moves);
        }
        // Before it stops, the user's network takes the internal steps that were left out.
        let mut is_deadlock = self.model.skips_internal_steps();
        self.model.steps(path.end(), |_, _, _| is_deadlock = false);
        while let Some(step) = is_deadlock.then(|| network.moves(end).into_iter().next()).flatten()
        {
            end = moves.push_mut(step).target;
        }
        Ok(Run { moves, cycle_from: rounds.get(&end).copied(), end })
    }
}
