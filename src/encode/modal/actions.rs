//! The sets of actions that action formulas stand for, and the data variables in scope.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::format::ReadError;
use crate::format::mcf::{Formula, Term, TermId};
use crate::graph::Operator;
use crate::lts::{Action, Alphabet, DIVERGENCE, TAU, parts};

/// Action formulas that may be evaluated, all quantifiers expanded.
const MOST_EVALUATIONS: usize = 20_000_000;

/// The `listed` actions, or all others.
#[derive(Clone, Debug, Hash)]
pub(crate) struct ActionSet {
    listed: Vec<Action>,
    is_complement: bool,
}

impl ActionSet {
    fn constant(has_all: bool) -> ActionSet {
        ActionSet { listed: Vec::new(), is_complement: has_all }
    }

    #[inline(always)]
    pub fn contains(&self, action: Action) -> bool {
        self.is_complement
            != if self.listed.len() <= 4 {
                self.listed.contains(&action)
            } else {
                self.listed.binary_search(&action).is_ok()
            }
    }

    fn combine(operator: Operator, sets: &[ActionSet]) -> ActionSet {
        let decisive = operator.decisive_value();
        let join = |has: &dyn Fn(&ActionSet) -> bool| {
            sets.iter().any(|set| has(set) == decisive) == decisive
        };
        let (is_complement, mentioned) = (
            join(&|set| set.is_complement),
            sets.iter().flat_map(|set| &set.listed).copied().collect::<BTreeSet<_>>(),
        );
        ActionSet {
            listed: mentioned
                .into_iter()
                .filter(|&action| join(&|set| set.contains(action)) != is_complement)
                .collect(),
            is_complement,
        }
    }
}

/// Data variables with their values, innermost last.
pub(super) type Values<'a> = Vec<(&'a str, &'a str)>;

pub(super) struct Actions<'a> {
    formula: &'a Formula,
    alphabet: &'a Alphabet,
    /// By text without blanks, with the parts of a multi-action in order. Made when first needed.
    by_key: Option<HashMap<Vec<u8>, Vec<Action>>>,
    evaluations: usize,
    /// For each action or pattern in the text: one instance, and whether any instance matched a label.
    pub mentions: HashMap<TermId, (String, bool)>,
}

fn key(text: &[u8]) -> Vec<u8> {
    let squeezed: Vec<u8> =
        text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let mut parts = parts(&squeezed);
    parts.sort_unstable();
    parts.join(&b'|')
}

fn value_of<'a>(word: &'a str, values: &Values<'a>) -> &'a str {
    values.iter().rfind(|(name, _)| *name == word).map_or(word, |(_, value)| value)
}

impl<'a> Actions<'a> {
    pub fn new(formula: &'a Formula, alphabet: &'a Alphabet) -> Self {
        Actions { formula, alphabet, by_key: None, evaluations: 0, mentions: HashMap::default() }
    }

    pub fn sort(&self, term: TermId, sort: &str) -> Result<&'a [String], ReadError> {
        self.formula.sorts.get(sort).and_then(Option::as_deref).ok_or_else(|| {
            let is_known = self.formula.sorts.contains_key(sort)
                || ["Nat", "Pos", "Int", "Real"].contains(&sort);
            let cause = if is_known {
                "is not supported: only Bool and enumerations are"
            } else {
                "is not declared; declare it in this file, or name its specification with --data"
            };
            self.formula.error(term, format!("the sort {sort} {cause}"))
        })
    }

    pub fn are_equal(
        &self,
        term: TermId,
        words: [&'a str; 2],
        values: &Values<'a>,
    ) -> Result<bool, ReadError> {
        let is_value = |word: &&str| {
            self.formula.sorts.values().flatten().flatten().any(|value| value == word)
        };
        match words.map(|word| value_of(word, values)) {
            [left, right] if is_value(&left) && is_value(&right) => Ok(left == right),
            _ => Err(self.formula.error(
                term,
                "val can compare only bound variables, and values of Bool or of an enumerated sort",
            )),
        }
    }

    /// Recurses no deeper than the parser's limit on nesting allows.
    pub fn evaluate(
        &mut self,
        term: TermId,
        values: &mut Values<'a>,
    ) -> Result<ActionSet, ReadError> {
        let (formula, alphabet) = (self.formula, self.alphabet);
        let visible = || {
            (DIVERGENCE + 1..alphabet.len() as Action).map(|action| (action, alphabet.text(action)))
        };
        self.evaluations += 1;
        let (instance, listed): (String, Vec<Action>) = match &formula.terms[term].1 {
            _ if self.evaluations > MOST_EVALUATIONS => return Err(formula.error(term, format!("with its quantifiers expanded, the formula has more than the limit of {MOST_EVALUATIONS} actions"))),
            Term::Constant(value) => return Ok(ActionSet::constant(*value)),
            Term::Equal(left, right) => return self.are_equal(term, [left, right], values).map(ActionSet::constant),
            Term::Not(inner) => return self.evaluate(*inner, values).map(|set| ActionSet { is_complement: !set.is_complement, ..set }),
            Term::Junction(operator, operands) => {
                return Ok(ActionSet::combine(*operator, &operands.iter().map(|&operand| self.evaluate(operand, values)).collect::<Result<Vec<_>, _>>()?));
            }
            Term::Quantifier { operator, name, sort, body } => {
                let mut sets = Vec::new();
                for value in self.sort(term, sort)? {
                    values.push((name, value));
                    sets.push(self.evaluate(*body, values)?);
                    values.pop();
                }
                return Ok(ActionSet::combine(*operator, &sets));
            }
            Term::Tau => return Ok(ActionSet { listed: vec![TAU], is_complement: false }),
            Term::Pattern(pattern) => (pattern.to_string(), visible().filter(|(_, text)| pattern.is_match(&String::from_utf8_lossy(text))).map(|(action, _)| action).collect()),
            Term::Label(text) => (String::from_utf8_lossy(text).into_owned(), alphabet.find(text).into_iter().collect()),
            Term::MultiAction(tokens) => {
                let is_name = |position: usize| position == 0 || tokens[position - 1] == "|";
                let text: String = tokens.iter().enumerate().map(|(position, token)| if is_name(position) { token } else { value_of(token, values) }).collect();
                let by_key = self.by_key.get_or_insert_with(|| {
                    let mut by_key = HashMap::<_, Vec<_>>::default();
                    // Without its blanks `G !1` must not become an action of another gate.
                    visible().filter(|(_, text)| crate::lts::is_multi_action(text)).for_each(|(action, text)| by_key.entry(key(text)).or_default().push(action));
                    by_key
                });
                let listed = by_key.get(&key(text.as_bytes())).cloned().unwrap_or_else(|| alphabet.find(text.as_bytes()).into_iter().collect());
                (text, listed)
            }
            _ => unreachable!("the parser allows nothing else among actions"),
        };
        self.mentions.entry(term).or_insert((instance, false)).1 |= !listed.is_empty();
        Ok(ActionSet { listed, is_complement: false })
    }
}
