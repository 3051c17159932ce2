//! What each operator makes of its operands' rules.
//!
//! Invariant: a behaviour has one rule for each set of component labels that make a step together.
//! Internal rules pass through every operator unchanged.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::pattern::{Mode, Pattern};
use super::tokens::Token;
use crate::format::ReadError;
use crate::lts::network::Rule;
use crate::lts::{Action, Alphabet, TAU, gate};

/// The parties of all rules that synchronisation may make.
const MOST_PARTIES: usize = 20_000_000;
const MOST_WARNINGS: usize = 10;
/// Outside vectors, everyone meets on this gate.
const TERMINATION: &[u8] = b"exit";

pub(super) type Behaviour = Vec<Rule>;

pub(super) struct Operand {
    pub behaviour: Behaviour,
    /// The gates on which it meets the other operands that list them.
    pub listed: Vec<Token>,
}

#[derive(Default)]
pub(super) struct Meeting {
    pub is_on_all: bool,
    /// Each with how many operands it takes; `None` is all.
    pub gates: Vec<(Token, Option<usize>)>,
}

pub(super) struct SyncVector {
    pub start: Token,
    /// By operand; `None` stays put.
    pub entries: Vec<Option<Token>>,
    pub result: Token,
}

pub(super) struct Composer {
    /// The labels inside the network, before the command line hides any.
    pub alphabet: Alphabet,
    pub warnings: Vec<String>,
    parties: usize,
}

impl Composer {
    pub fn new(alphabet: Alphabet) -> Composer {
        Composer { alphabet, warnings: Vec::new(), parties: 0 }
    }

    fn warn_of(&mut self, name: &Token, mode: Mode) {
        if self.warnings.len() < MOST_WARNINGS {
            let what = if mode == Mode::Gate { "gate" } else { "label" };
            self.warnings.push(
                name.error(format!("no component here has the {what} {}", name.shown()))
                    .to_string(),
            );
        }
    }

    fn action(&mut self, text: &[u8], place: &Token) -> Result<Action, ReadError> {
        match text {
            [] => Err(place.error("this makes an empty label")),
            b"i" => Ok(self.alphabet.action(text)),
            _ if text.contains(&b'\r') => Err(place.error("this makes a label with a line break")),
            _ => Ok(self.alphabet.action(&[b"\"", text, b"\""].concat())),
        }
    }

    /// Adds a rule for each way to take one rule from every group.
    fn meet(
        &mut self,
        groups: &[&[Rule]],
        action: Action,
        place: &Token,
        out: &mut Behaviour,
    ) -> Result<(), ReadError> {
        let mut picks = vec![0; groups.len()];
        while groups.iter().all(|group| !group.is_empty()) {
            let parties: Vec<_> = groups
                .iter()
                .zip(&picks)
                .flat_map(|(group, &pick)| &group[pick].parties)
                .copied()
                .collect();
            self.spend(parties.len(), place)?;
            out.push(Rule { action, parties });
            let Some(next) =
                (0..groups.len()).rfind(|&group| picks[group] + 1 < groups[group].len())
            else {
                break;
            };
            picks[next] += 1;
            picks[next + 1..].fill(0);
        }
        Ok(())
    }

    fn spend(&mut self, parties: usize, place: &Token) -> Result<(), ReadError> {
        self.parties += parties;
        match self.parties {
            ..=MOST_PARTIES => Ok(()),
            _ => Err(place.error(format!(
                "the ways to synchronise here pass the limit of {MOST_PARTIES} parties"
            ))),
        }
    }

    pub fn parallel(
        &mut self,
        operands: Vec<Operand>,
        meeting: &Meeting,
        mode: Mode,
        place: &Token,
    ) -> Result<Behaviour, ReadError> {
        let (count, mut out) = (operands.len(), Behaviour::new());
        let mut sizes = HashMap::<&[u8], Vec<usize>>::default();
        meeting.gates.iter().for_each(|(name, size)| {
            sizes.entry(&name.text).or_default().push(size.unwrap_or(count))
        });
        let (behaviours, lists): (Vec<_>, Vec<_>) =
            operands.into_iter().map(|operand| (operand.behaviour, operand.listed)).unzip();
        let mut listers = HashMap::<&[u8], Vec<usize>>::default();
        for (number, list) in lists.iter().enumerate() {
            for name in list {
                let listers = listers.entry(&name.text).or_default();
                listers.extend((listers.last() != Some(&number)).then_some(number));
            }
        }
        let (mut met, mut found) =
            (BTreeMap::<Action, Vec<Behaviour>>::new(), HashSet::<Vec<u8>>::default());
        for (number, behaviour) in behaviours.into_iter().enumerate() {
            for rule in behaviour {
                let label = self.alphabet.text(rule.action);
                let key = mode.split(label).0;
                let is_listed = sizes.contains_key(key)
                    || listers.get(key).is_some_and(|listers| listers.contains(&number));
                if rule.action != TAU
                    && (is_listed || meeting.is_on_all || gate(label) == TERMINATION)
                {
                    found.insert(key.to_vec());
                    met.entry(rule.action).or_insert_with(|| vec![Vec::new(); count])[number]
                        .push(rule);
                } else {
                    out.push(rule);
                }
            }
        }
        for name in meeting.gates.iter().map(|(name, _)| name).chain(lists.iter().flatten()) {
            self.check_listed(name, found.contains(&name.text), mode)?;
        }
        for (action, by_operand) in met {
            let key = mode.split(self.alphabet.text(action)).0;
            let (local, global) = (listers.get(key), sizes.get(key));
            if let Some(listers) = local {
                self.meet(
                    &Vec::from_iter(listers.iter().map(|&number| &by_operand[number][..])),
                    action,
                    place,
                    &mut out,
                )?;
            }
            let everyone = vec![count; usize::from(local.is_none() || meeting.is_on_all)];
            let able: Vec<&[Rule]> =
                by_operand.iter().map(Vec::as_slice).filter(|rules| !rules.is_empty()).collect();
            for &size in
                global.unwrap_or(&everyone).iter().filter(|size| (1..=able.len()).contains(size))
            {
                self.meet_any(size, &able, action, place, &mut out)?;
            }
        }
        Ok(out)
    }

    /// Lets every `size` of the groups meet.
    fn meet_any(
        &mut self,
        size: usize,
        groups: &[&[Rule]],
        action: Action,
        place: &Token,
        out: &mut Behaviour,
    ) -> Result<(), ReadError> {
        let mut chosen: Vec<usize> = (0..size).collect();
        loop {
            self.meet(
                &Vec::from_iter(chosen.iter().map(|&group| groups[group])),
                action,
                place,
                out,
            )?;
            let Some(next) = (0..size).rfind(|&slot| chosen[slot] + size - slot < groups.len())
            else {
                return Ok(());
            };
            let first = chosen[next] + 1;
            chosen[next..].iter_mut().zip(first..).for_each(|(slot, group)| *slot = group);
        }
    }

    fn check_listed(&mut self, name: &Token, is_found: bool, mode: Mode) -> Result<(), ReadError> {
        if !is_found && self.alphabet.is_internal(&name.text) {
            return Err(name.error("the internal action always moves alone, and cannot be listed"));
        }
        if !is_found {
            self.warn_of(name, mode);
        }
        Ok(())
    }

    pub fn vectors(
        &mut self,
        operands: Vec<Behaviour>,
        vectors: &[SyncVector],
        mode: Mode,
    ) -> Result<Behaviour, ReadError> {
        let mut out = Behaviour::new();
        // By operand, gate and offers.
        let mut offered =
            vec![HashMap::<Vec<u8>, BTreeMap<Vec<u8>, Behaviour>>::default(); operands.len()];
        for (behaviour, offered) in operands.into_iter().zip(&mut offered) {
            for rule in behaviour {
                let (key, offers) = mode.split(self.alphabet.text(rule.action));
                match rule.action {
                    TAU => out.push(rule),
                    _ => offered
                        .entry(key.to_vec())
                        .or_default()
                        .entry(offers.to_vec())
                        .or_default()
                        .push(rule),
                }
            }
        }
        let nothing = BTreeMap::new();
        for SyncVector { start, entries, result } in vectors {
            if entries.len() != offered.len() {
                return Err(start.error(format!(
                    "this vector has {} entries, but there are {} operands",
                    entries.len(),
                    offered.len()
                )));
            }
            let mut parties = Vec::new();
            for (name, offered) in entries
                .iter()
                .zip(&offered)
                .filter_map(|(entry, offered)| Some((entry.as_ref()?, offered)))
            {
                self.check_listed(name, offered.contains_key(&name.text), mode)?;
                parties.push(offered.get(&name.text).unwrap_or(&nothing));
            }
            for offers in parties
                .first()
                .ok_or_else(|| start.error("in this vector every operand stays put"))?
                .keys()
            {
                let groups: Vec<&[Rule]> = parties
                    .iter()
                    .map(|by_offers| by_offers.get(offers).map_or(&[][..], Vec::as_slice))
                    .collect();
                let label = if self.alphabet.is_internal(&result.text) {
                    result.text.clone()
                } else {
                    [&result.text[..], offers].concat()
                };
                let action = self.action(&label, result)?;
                self.meet(&groups, action, start, &mut out)?;
            }
        }
        Ok(out)
    }

    /// For each visible action of `behaviour`, the first pattern that matches it.
    fn matches<'a>(
        &mut self,
        behaviour: &Behaviour,
        patterns: &'a [Pattern],
        mode: Mode,
    ) -> BTreeMap<Action, Option<&'a Pattern>> {
        let mut matches = BTreeMap::new();
        for rule in behaviour.iter().filter(|rule| rule.action != TAU) {
            matches.entry(rule.action).or_insert_with(|| {
                patterns.iter().find(|pattern| pattern.matches(self.alphabet.text(rule.action)))
            });
        }
        for pattern in patterns {
            if !matches.keys().any(|&action| pattern.matches(self.alphabet.text(action))) {
                self.warn_of(&pattern.token, mode);
            }
        }
        matches
    }

    /// Hides the labels that match or, with `is_all_but`, the others. `cuts` removes them instead.
    pub fn conceal(
        &mut self,
        mut behaviour: Behaviour,
        patterns: &[Pattern],
        mode: Mode,
        is_all_but: bool,
        cuts: bool,
    ) -> Behaviour {
        let matches = self.matches(&behaviour, patterns, mode);
        behaviour.retain_mut(|rule| {
            let is_concealed =
                matches.get(&rule.action).is_some_and(|pattern| pattern.is_some() != is_all_but);
            rule.action = if is_concealed { TAU } else { rule.action };
            !(is_concealed && cuts)
        });
        behaviour
    }

    pub fn rename(
        &mut self,
        mut behaviour: Behaviour,
        patterns: &[Pattern],
        mode: Mode,
    ) -> Result<Behaviour, ReadError> {
        let mut renamed = HashMap::default();
        for (action, pattern) in self.matches(&behaviour, patterns, mode) {
            let Some(pattern) = pattern else { continue };
            let label = pattern.rename(self.alphabet.text(action));
            let gate = mode.split(&label).0;
            renamed.insert(
                action,
                self.action(
                    if self.alphabet.is_internal(gate) { gate } else { &label },
                    &pattern.token,
                )?,
            );
        }
        behaviour
            .iter_mut()
            .for_each(|rule| rule.action = *renamed.get(&rule.action).unwrap_or(&rule.action));
        Ok(behaviour)
    }
}
