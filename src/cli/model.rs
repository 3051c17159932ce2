//! Opens the transition systems of a command, and gives their labels one meaning.

use std::path::Path;

use clap::Args;

use super::failure::Failure;
use super::output::Output;
use super::session::Session;
use crate::format::aut::read_aut;
use crate::format::exp::{Read, Reader};
use crate::format::{Format, Input, detect};
use crate::lts::network::{Network, Reduced, generator};
use crate::lts::{Action, Alphabet, Bisimilarity, Lts, Numbering, Reading, Spelled, State};
use crate::report::count;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options for models")]
pub(super) struct Labels {
    /// Make these gates internal; G hides G, G(1) and G !1
    #[arg(long, value_name = "A,B")]
    hide: Vec<String>,
    /// The internal action, besides tau [default: a bare i]
    #[arg(long, value_name = "LABEL")]
    internal: Vec<String>,
    /// Explore a network as it is, without minimising its components or skipping confluent steps
    #[arg(long)]
    no_reduce: bool,
}

impl Labels {
    pub fn alphabet(&self) -> Alphabet {
        let mut depth = 0;
        let mut is_separator = |character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth <= 0
        };
        let names = self
            .hide
            .iter()
            .flat_map(|list| list.split(&mut is_separator).map(str::trim).collect::<Vec<_>>());
        Alphabet::new(Reading {
            internal: self.internal.clone(),
            hidden: names.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
        })
    }
}

pub(super) fn report_idle_hiders(alphabet: &Alphabet, session: &Session) {
    alphabet.idle_hiders().for_each(|name| {
        session.note(format_args!("--hide {name} hides nothing: no label has that gate"))
    });
}

/// One or more stored systems as one or, if any of them is a network, a network for each.
pub(super) struct Models {
    pub lts: Lts,
    pub alphabet: Alphabet,
    pub initials: Vec<State>,
    pub networks: Vec<Network>,
    reduces: bool,
    /// Each file's first state, and its own numbers.
    numberings: Vec<(State, Numbering)>,
    /// A file that has `"i"` and no `tau`, and the action that this was read as.
    pub ambiguous: Option<(String, Action)>,
}

impl Models {
    pub fn new(labels: &Labels) -> Models {
        Models {
            lts: Lts::new(),
            alphabet: labels.alphabet(),
            initials: Vec::new(),
            networks: Vec::new(),
            reduces: !labels.no_reduce,
            numberings: Vec::new(),
            ambiguous: None,
        }
    }

    pub fn open(paths: &[&Path], labels: &Labels, session: &Session) -> Result<Models, Failure> {
        session.stage("reading");
        Models::read(
            &paths.iter().map(|path| session.nodes.open(path)).collect::<Result<Vec<_>, _>>()?,
            labels,
            session,
        )
    }

    pub fn read(inputs: &[Input], labels: &Labels, session: &Session) -> Result<Models, Failure> {
        let (mut models, formats) =
            (Models::new(labels), inputs.iter().map(detect).collect::<Result<Vec<_>, _>>()?);
        for input in inputs {
            match formats.contains(&Format::Network) {
                true => models.add_network(input, session)?,
                false => models.add(read_aut(input)?, input),
            }
        }
        report_idle_hiders(&models.alphabet, session);
        Ok(models)
    }

    pub fn add_network(&mut self, input: &Input, session: &Session) -> Result<(), Failure> {
        let Read { network, warnings, files, ambiguous } =
            Reader::new(&self.alphabet).read(input, &mut self.alphabet)?;
        Output::protect(&files, session)?;
        warnings.iter().for_each(|warning| session.warn(warning));
        self.ambiguous = self.ambiguous.take().or(ambiguous);
        self.networks.push(network);
        Ok(())
    }

    /// The networks, reduced modulo `bisimilarity` unless the user has said not to.
    pub fn reduced(
        &self,
        bisimilarity: Option<Bisimilarity>,
        session: &Session,
    ) -> Vec<Reduced<'_>> {
        session.stage("reducing");
        let reduced = Vec::from_iter(
            self.networks
                .iter()
                .map(|network| Reduced::new(network, bisimilarity.filter(|_| self.reduces))),
        );
        session
            .record("reductions", Vec::from_iter(reduced.iter().map(Reduced::summary)).join("; "));
        reduced
    }

    /// If the one model is a network, stores its product in its place.
    pub fn store_product(
        &mut self,
        bisimilarity: Option<Bisimilarity>,
        session: &Session,
    ) -> Result<(), Failure> {
        if self.networks.is_empty() {
            return Ok(());
        }
        self.lts = {
            let reduced = self.reduced(bisimilarity, session);
            session.stage("generating");
            let mut generator = generator(&reduced[0]);
            generator
                .run(u64::MAX, &|states| {
                    session.detail(&format!("{} states,", count(states as u64)))
                })
                .map_err(crate::Error::from)?;
            generator.finish().lts
        };
        session.detail("");
        session.record("generated_states", self.lts.states());
        (self.initials, self.numberings, self.networks) =
            (vec![0], vec![(0, Numbering::default())], Vec::new());
        Ok(())
    }

    pub fn add(
        &mut self,
        Spelled { lts, spellings, initial, numbering, .. }: Spelled,
        input: &Input,
    ) {
        let (actions, ambiguity) = self.alphabet.admit(&spellings);
        self.ambiguous = self
            .ambiguous
            .take()
            .or(ambiguity.map(|ambiguity| (input.name().to_owned(), ambiguity.action)));
        let (lts, first) = (lts.relabel(&actions), self.lts.states());
        if first == 0 {
            self.lts = lts
        } else {
            self.lts.append(&lts)
        }
        self.initials.push(first + initial);
        self.numberings.push((first, numbering));
    }

    /// What its own file calls `state`.
    pub fn state_number(&self, state: State) -> u32 {
        let (first, numbering) = self
            .numberings
            .iter()
            .rfind(|(first, _)| *first <= state)
            .expect("the first file begins at 0");
        numbering.original(state - first)
    }

    /// Fails if the meaning of `"i"` is open and `could_matter`.
    pub fn require_clarity(&self, could_matter: bool) -> Result<(), Failure> {
        match &self.ambiguous {
            Some((file, _)) if could_matter => Err(Failure::new(Alphabet::ambiguity_message(file))),
            _ => Ok(()),
        }
    }
}
