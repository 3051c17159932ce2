//! Opens the transition systems of a command, and gives their labels one meaning.

use std::path::Path;

use clap::Args;

use super::failure::Failure;
use super::session::Session;
use crate::format::Input;
use crate::format::aut::read_aut;
use crate::lts::{Action, Alphabet, Lts, Numbering, Reading, Spelled, State};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Options for labels")]
pub(super) struct Labels {
    /// Make these gates internal; G hides G, G(1) and G !1
    #[arg(long, value_name = "A,B")]
    hide: Vec<String>,
    /// The internal action, besides tau [default: a bare i]
    #[arg(long, value_name = "LABEL")]
    internal: Vec<String>,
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

/// One or more systems as one.
pub(super) struct Models {
    pub lts: Lts,
    pub alphabet: Alphabet,
    pub initials: Vec<State>,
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
            numberings: Vec::new(),
            ambiguous: None,
        }
    }

    pub fn open(paths: &[&Path], labels: &Labels, session: &Session) -> Result<Models, Failure> {
        session.stage("reading");
        let mut models = Models::new(labels);
        for path in paths {
            let input = session.nodes.open(path)?;
            models.add(read_aut(&input)?, &input);
        }
        report_idle_hiders(&models.alphabet, session);
        Ok(models)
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
            Some((file, _)) if could_matter => Err(Failure::new(format_args!(
                "{file} has \"i\" in quotes and no tau, and the answer depends on what that means; \
                 add --internal i if it is the internal action, as in CADP, or --internal tau if it is visible, as in mCRL2"
            ))),
            _ => Ok(()),
        }
    }
}
