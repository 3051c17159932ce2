//! What labels mean: which are equal, which are internal, and which are hidden.
//!
//! Invariant: actions are numbered in the order in which the files first use them, so every
//! process that reads the same files numbers them alike.

use super::label::{Spellings, gate, parts, printable, unquoted};
use super::{Action, DIVERGENCE, TAU};

/// These bound the time that a suggestion takes.
const MOST_SUGGESTIBLE: usize = 100_000;
const COMPARED_CHARACTERS: usize = 80;

/// The user's choices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// Labels that are internal, besides `tau`. With none, each file decides about `i`.
    pub internal: Vec<String>,
    /// Gates, or whole labels.
    pub hidden: Vec<String>,
}

/// A file has `"i"` in quotes and no `tau`: CADP's internal action, or a visible one of mCRL2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ambiguity {
    /// The action that it was read as, which is visible.
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) struct Alphabet {
    reading: Reading,
    /// By action: a multi-action's parts in sorted order, or else the text.
    keys: Spellings,
    /// By action: how it was first written, quotes included.
    spellings: Vec<Box<[u8]>>,
    has_tau: bool,
    has_spelled_tau: bool,
    /// For each hidden name, whether it has hidden something.
    has_hidden: Vec<bool>,
}

impl Alphabet {
    pub fn new(reading: Reading) -> Alphabet {
        let mut keys = Spellings::default();
        // No label has a line break.
        assert_eq!([keys.push(b"\ntau"), keys.push(b"\ndivergence")], [TAU, DIVERGENCE]);
        let spellings = vec![Box::from(&b"\"tau\""[..]); 2];
        Alphabet {
            has_hidden: vec![false; reading.hidden.len()],
            reading,
            keys,
            spellings,
            has_tau: false,
            has_spelled_tau: false,
        }
    }

    /// An empty alphabet with the same internal labels, which hides nothing.
    pub fn without_hiding(&self) -> Alphabet {
        Alphabet::new(Reading { internal: self.reading.internal.clone(), hidden: Vec::new() })
    }

    /// The action of each of one file's spellings.
    pub fn admit(&mut self, spellings: &Spellings) -> (Vec<Action>, Option<Ambiguity>) {
        let actions: Vec<Action> = spellings.iter().map(|spelling| self.action(spelling)).collect();
        let decides_alone = self.reading.internal.is_empty()
            && !spellings.iter().any(|spelling| unquoted(spelling) == b"tau");
        let quoted_i = spellings.find(b"\"i\"").map(|number| actions[number as usize]);
        (
            actions,
            quoted_i
                .filter(|&action| decides_alone && action != TAU)
                .map(|action| Ambiguity { action }),
        )
    }

    /// The action of one spelling, which is added if it is new.
    pub fn action(&mut self, spelling: &[u8]) -> Action {
        let text = unquoted(spelling);
        if self.is_internal(text) && !(self.reading.internal.is_empty() && spelling == b"\"i\"") {
            // Other tools know no third name for the internal action.
            if (text == b"tau" || text == b"i")
                && !std::mem::replace(&mut self.has_spelled_tau, true)
            {
                self.spellings[TAU as usize] = spelling.into();
            }
            self.has_tau = true;
            return TAU;
        }
        let Some(respelled) = self.hide(spelling) else {
            self.has_tau = true;
            return TAU;
        };
        let mut parts = parts(unquoted(&respelled));
        parts.sort_unstable();
        let action = self.keys.intern(&parts.join(&b'|'));
        if action as usize == self.spellings.len() {
            // A bare `i` would be read back as internal.
            self.spellings
                .push(if respelled == b"i" { b"\"i\"".to_vec() } else { respelled }.into());
        }
        action
    }

    /// What is left of a spelling after hiding; `None` if nothing is.
    fn hide(&mut self, spelling: &[u8]) -> Option<Vec<u8>> {
        let all = parts(unquoted(spelling));
        let is_shown = |part: &&[u8]| {
            let hides =
                |name: &String| [*part, gate(part), unquoted(spelling)].contains(&name.as_bytes());
            let hiders = self
                .reading
                .hidden
                .iter()
                .zip(&mut self.has_hidden)
                .filter(|(name, _)| hides(name));
            hiders.map(|(_, has_hidden)| *has_hidden = true).count() == 0
        };
        match all.iter().copied().filter(is_shown).collect::<Vec<_>>() {
            shown if shown.len() == all.len() => Some(spelling.to_vec()),
            shown => (!shown.is_empty()).then(|| [&b"\""[..], &shown.join(&b'|'), b"\""].concat()),
        }
    }

    /// The action with this text. The internal action has the one that the files gave it.
    pub fn find(&self, text: &[u8]) -> Option<Action> {
        let mut parts = parts(text);
        parts.sort_unstable();
        self.keys.find(&parts.join(&b'|')).or((text == self.text(TAU)).then_some(TAU))
    }

    /// Whether this text, without quotes, names the internal action.
    pub fn is_internal(&self, text: &[u8]) -> bool {
        let internal = &self.reading.internal;
        text == b"tau"
            || internal.iter().any(|label| label.as_bytes() == text)
            || (internal.is_empty() && text == b"i")
    }

    pub fn ambiguity_message(file: &str) -> String {
        format!(
            "{file} has \"i\" in quotes and no tau, and the answer depends on what that means; \
             add --internal i if it is the internal action, as in CADP, or --internal tau if it is visible, as in mCRL2"
        )
    }

    /// Whether some label is internal or hidden.
    pub fn has_tau(&self) -> bool {
        self.has_tau
    }

    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    /// As a file has it. A divergence is written as the tau loop that it is.
    pub fn spelling(&self, action: Action) -> &[u8] {
        &self.spellings[if action == DIVERGENCE { TAU } else { action } as usize]
    }

    pub fn text(&self, action: Action) -> &[u8] {
        unquoted(self.spelling(action))
    }

    /// For a terminal: control characters are escaped.
    pub fn shown(&self, action: Action) -> String {
        printable(self.text(action))
    }

    /// What to add to a message about `text`, which is no label.
    pub fn suggestion(&self, text: &str) -> String {
        let labels = (DIVERGENCE + 1..self.len() as Action)
            .take(MOST_SUGGESTIBLE)
            .map(|action| self.shown(action));
        let start = |text: &str| String::from_iter(text.chars().take(COMPARED_CHARACTERS));
        let text = start(text);
        let nearest = labels.min_by_key(|label| strsim::levenshtein(&text, &start(label)));
        nearest.map_or(String::new(), |label| format!("; the nearest is {label}"))
    }

    pub fn list(&self, actions: &[Action]) -> String {
        actions.iter().map(|&action| self.shown(action)).collect::<Vec<_>>().join(", ")
    }

    /// Each of a file's spellings after hiding, and otherwise as it was.
    pub fn respell(&mut self, spellings: &Spellings) -> (Vec<Vec<u8>>, Option<Ambiguity>) {
        let (actions, ambiguity) = self.admit(spellings);
        let respell = |(spelling, action): (&[u8], Action)| match self.hide(spelling) {
            Some(shown) if action != TAU || [&b"tau"[..], b"i"].contains(&unquoted(spelling)) => {
                shown
            }
            _ => self.spelling(TAU).to_vec(),
        };
        (spellings.iter().zip(actions).map(respell).collect(), ambiguity)
    }

    /// The hidden names that matched no label.
    pub fn idle_hiders(&self) -> impl Iterator<Item = &str> {
        self.reading
            .hidden
            .iter()
            .zip(&self.has_hidden)
            .filter(|(_, has_hidden)| !**has_hidden)
            .map(|(name, _)| name.as_str())
    }
}
