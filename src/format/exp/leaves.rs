//! Reads the files that a network names, and makes the network of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::compose::{Behaviour, Composer};
use super::parse;
use super::tokens::{Source, Token};
use crate::format::aut::read_aut;
use crate::format::{Format, Input, ReadError, detect};
use crate::lts::network::{Component, MAX_BITS, Network, Party, Rule, bits_for};
use crate::lts::{Action, Alphabet, DIVERGENCE, Spelled, TAU, printable};

const MAX_COMPONENTS: usize = 1024;

/// A component's file, which may be used many times.
#[derive(Clone)]
struct Leaf {
    component: Component,
    /// By label.
    actions: Vec<Action>,
    /// Its name and the label, if it has `"i"` and no `tau`.
    ambiguous: Option<(String, Action)>,
}

pub(crate) struct Reader {
    pub(super) composer: Composer,
    known: HashMap<PathBuf, Leaf>,
    leaves: Vec<Leaf>,
    bits: u32,
    /// Those that it has opened; `None` if it may open none.
    files: Option<Vec<PathBuf>>,
}

pub(crate) struct Read {
    pub network: Network,
    pub warnings: Vec<String>,
    /// Those that the network names.
    pub files: Vec<PathBuf>,
    /// A file that has `"i"` and no `tau`, and the action that this was read as.
    pub ambiguous: Option<(String, Action)>,
}

impl Reader {
    /// `alphabet` says which labels are internal.
    pub fn new(alphabet: &Alphabet) -> Reader {
        Reader {
            composer: Composer::new(alphabet.without_hiding()),
            known: HashMap::default(),
            leaves: Vec::new(),
            bits: 0,
            files: Some(Vec::new()),
        }
    }

    /// A reader that knows only what it is provided with.
    pub fn without_files(alphabet: &Alphabet) -> Reader {
        Reader { files: None, ..Reader::new(alphabet) }
    }

    /// Lets `path` stand for `system`, whatever is in that file.
    pub fn provide(&mut self, path: &Path, system: Spelled) {
        let alphabet = &mut self.composer.alphabet;
        let (file_actions, ambiguity) = alphabet.admit(&system.spellings);
        let mut actions = [&file_actions[..], &[TAU, DIVERGENCE]].concat();
        actions.sort_unstable();
        actions.dedup();
        let label = |action: &Action| actions.partition_point(|other| other < action) as Action;
        let name = printable(path.file_name().unwrap_or_default().as_encoded_bytes());
        let component = Component {
            name: name[..name.to_ascii_lowercase().rfind(".aut").unwrap_or(name.len())].to_owned(),
            lts: Arc::new(system.lts.relabel(&Vec::from_iter(file_actions.iter().map(label)))),
            initial: system.initial,
            labels: actions.iter().map(|&action| alphabet.shown(action)).collect(),
            numbering: Arc::new(system.numbering),
        };
        let ambiguous =
            ambiguity.map(|ambiguity| (path.display().to_string(), label(&ambiguity.action)));
        self.known.insert(path.to_owned(), Leaf { component, actions, ambiguous });
    }

    pub(super) fn is_known(&self, path: &Path) -> bool {
        self.known.contains_key(path)
    }

    /// Opens a file that `name` stands for.
    pub(super) fn open(&mut self, path: &Path, name: &Token) -> Result<Input, ReadError> {
        self.files
            .as_mut()
            .ok_or_else(|| name.error("there is no such component"))?
            .push(path.to_owned());
        // The name `-` must not read stdin.
        Input::open(if path == Path::new("-") { Path::new("./-") } else { path })
            .map_err(|cause| name.error(format!("cannot read {cause}")))
    }

    /// Adds a component.
    pub(super) fn add(&mut self, path: &Path, name: &Token) -> Result<Behaviour, ReadError> {
        let (behaviour, count) = (self.instantiate(path), self.leaves.len());
        match self.bits {
            _ if count > MAX_COMPONENTS => Err(name.error(format!("the network has more than the limit of {MAX_COMPONENTS} components"))),
            bits if bits > MAX_BITS => Err(name.error(format!("the state is too wide: its first {count} components take {bits} bits, and the limit is {MAX_BITS}"))),
            _ => Ok(behaviour),
        }
    }

    fn instantiate(&mut self, path: &Path) -> Behaviour {
        let (leaf, component) = (&self.known[path], self.leaves.len() as u32);
        self.bits += bits_for(leaf.component.lts.states());
        self.leaves.push(leaf.clone());
        let labels = leaf.actions.iter().zip(0..).filter(|&(_, label)| label != DIVERGENCE);
        labels
            .map(|(&action, label)| Rule { action, parties: vec![Party { component, label }] })
            .collect()
    }

    /// Reads a network, or an `.aut` as a network of one, and adds its visible labels to `alphabet`.
    pub fn read(mut self, input: &Input, alphabet: &mut Alphabet) -> Result<Read, ReadError> {
        let mut rules = if detect(input)? == Format::Network {
            parse::network(&Source::read(input, Vec::new())?, &mut self)?
        } else {
            self.provide(Path::new(input.name()), read_aut(input)?);
            self.instantiate(Path::new(input.name()))
        };
        let ambiguous = self.ambiguity(&rules, input)?;
        let (inner, mut actions) = (&self.composer.alphabet, HashMap::default());
        let has_steps = Vec::from_iter(self.leaves.iter().map(|leaf| leaf.component.lts.has_tau()));
        // A component's own rule for tau must not make an alphabet have it.
        for rule in rules.iter_mut().filter(|rule| {
            rule.parties[0].label != TAU || has_steps[rule.parties[0].component as usize]
        }) {
            rule.action = *actions
                .entry(rule.action)
                .or_insert_with(|| alphabet.action(inner.spelling(rule.action)));
        }
        let ambiguous = ambiguous
            .map(|(file, action)| (file, actions[&action]))
            .filter(|&(_, action)| action != TAU);
        let mut components: Vec<Component> =
            self.leaves.into_iter().map(|leaf| leaf.component).collect();
        number_namesakes(&mut components);
        Ok(Read {
            network: Network::new(components, rules),
            warnings: self.composer.warnings,
            files: self.files.unwrap_or_default(),
            ambiguous,
        })
    }

    /// A quoted `"i"` that only passes through is left to the command; one that an operator acts on is an error.
    fn ambiguity(
        &self,
        rules: &[Rule],
        input: &Input,
    ) -> Result<Option<(String, Action)>, ReadError> {
        let mut passing = None;
        for (leaf, component) in self.leaves.iter().zip(0..) {
            let Some((file, label)) = &leaf.ambiguous else { continue };
            let (party, action) =
                (Party { component, label: *label }, leaf.actions[*label as usize]);
            match Vec::from_iter(rules.iter().filter(|rule| rule.parties.contains(&party)))[..] {
                [only] if only.parties.len() == 1 && only.action == TAU => {}
                [only] if only.parties.len() == 1 && only.action == action => {
                    passing = Some((file.clone(), action))
                }
                _ => return Err(input.refused(Alphabet::ambiguity_message(file))),
            }
        }
        Ok(passing)
    }
}

/// Components of one name become `NAME#1`, `NAME#2` and so on.
fn number_namesakes(components: &mut [Component]) {
    let mut counts = HashMap::<String, (usize, usize)>::default();
    components
        .iter()
        .for_each(|component| counts.entry(component.name.clone()).or_default().0 += 1);
    for component in components {
        if let Some((2.., so_far)) = counts.get_mut(&component.name) {
            *so_far += 1;
            component.name += &format!("#{so_far}");
        }
    }
}
