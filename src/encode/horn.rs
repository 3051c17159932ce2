//! The least model of Horn clauses, as one `mu` block (Dowling and Gallier, 1984).
//!
//! A propositional variable is the disjunction of the clauses that have it as their head, and a
//! clause is the conjunction of its body. The clauses are satisfiable unless [`CONFLICT`] is derived.
//!
//! Invariant: the solver's variables are the propositional ones and then the clauses. A variable
//! with one clause stands for that clause itself. A *fact* is true at once: it is the head of a
//! clause whose body has only earlier facts, which a few passes over the file find.

use std::hash::{Hash, Hasher};

use fixedbitset::FixedBitSet;

use crate::edges::Edges;
use crate::format::dimacs::{CONFLICT, Clauses};
use crate::graph::{BooleanGraph, Operator, Sign};
use crate::memory::{PagedVec, prefetch_rows};
use crate::successors::Successors;

/// One in this many variables. It also bounds the number of passes.
const GOOD_SHARE: usize = 8;

pub(crate) struct Horn<'a> {
    clauses: &'a Clauses,
    /// By head: its clauses, unless it is a fact.
    rules: Edges,
    facts: FixedBitSet,
}

/// `note` gets the clause that makes each fact. People write premises first or goals first, so
/// the passes go each way in turn, for as long as they find a good share of the variables.
fn facts(clauses: &Clauses, mut note: impl FnMut(u32)) -> FixedBitSet {
    let (mut facts, count) =
        (FixedBitSet::with_capacity(clauses.variables as usize + 1), clauses.heads.len() as u32);
    for pass in 0.. {
        let mut found = 0;
        for step in 0..count {
            let clause = if pass % 2 == 0 { step } else { count - 1 - step };
            let head = clauses.heads[clause as usize] as usize;
            if !facts[head] && clauses.body(clause).iter().all(|&premise| facts[premise as usize]) {
                facts.insert(head);
                found += 1;
                note(clause);
            }
        }
        let unknown = facts.len() - facts.count_ones(..);
        if unknown <= facts.len() / GOOD_SHARE || (pass > 0 && found <= facts.len() / GOOD_SHARE) {
            break;
        }
    }
    facts
}

impl<'a> Horn<'a> {
    pub const ROOT: u32 = CONFLICT;

    pub fn new(clauses: &'a Clauses) -> Self {
        let facts = facts(clauses, |_| {});
        let open =
            || clauses.heads.iter().copied().zip(0..).filter(|&(head, _)| !facts[head as usize]);
        Horn { clauses, rules: Edges::sort(clauses.variables as usize + 1, open), facts }
    }

    #[inline(always)]
    fn is_fact(&self, variable: u32) -> bool {
        self.facts[variable as usize]
    }

    /// The clause that a solver's variable is or stands for.
    #[inline(always)]
    fn clause(&self, variable: u32) -> Option<u32> {
        variable
            .checked_sub(self.clauses.variables + 1)
            .or_else(|| if let [only] = self.rules.of(variable) { Some(*only) } else { None })
    }

    /// The clauses that derive `root`, each after those that it needs. `witnesses` are by variable.
    pub fn derivation(&self, root: u32, witnesses: &[u32]) -> Vec<u32> {
        let (mut reasons, mut rules) =
            (PagedVec::<u32>::zeroed(self.clauses.variables as usize + 1), Vec::new());
        facts(self.clauses, |clause| {
            reasons[self.clauses.heads[clause as usize] as usize] = clause
        });
        let (mut pending, mut is_seen) =
            (vec![(root, false)], PagedVec::<bool>::zeroed(self.clauses.variables as usize + 1));
        while let Some((variable, has_body)) = pending.pop() {
            let clause = match self.is_fact(variable) {
                true => reasons[variable as usize],
                false => self
                    .clause(variable)
                    .or_else(|| self.clause(witnesses[variable as usize]))
                    .expect("a witness is a clause"),
            };
            if has_body {
                rules.push(clause);
            } else if !std::mem::replace(&mut is_seen[variable as usize], true) {
                pending.push((variable, true));
                pending.extend(
                    self.clauses.body(clause).iter().rev().map(|&premise| (premise, false)),
                );
            }
        }
        rules
    }
}

impl BooleanGraph for Horn<'_> {
    type Variable = u32;

    #[inline(always)]
    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        if variable <= self.clauses.variables && self.is_fact(variable) {
            return Operator::And;
        }
        match self.clause(variable) {
            Some(clause) => {
                successors.extend(
                    self.clauses
                        .body(clause)
                        .iter()
                        .copied()
                        .filter(|&premise| !self.is_fact(premise)),
                );
                Operator::And
            }
            None => {
                successors.extend(
                    self.rules
                        .of(variable)
                        .iter()
                        .map(|clause| self.clauses.variables + 1 + clause),
                );
                Operator::Or
            }
        }
    }

    #[inline(always)]
    fn sign(&self, _: u32) -> Sign {
        Sign::Mu
    }

    fn dense_count(&self) -> Option<u32> {
        Some(self.clauses.variables + 1 + self.clauses.heads.len() as u32)
    }

    #[inline]
    fn prefetch(&self, variables: &[u32]) {
        self.rules.prefetch(
            variables.iter().copied().filter(|&variable| variable <= self.clauses.variables),
        );
        let clauses = variables.iter().filter_map(|&variable| self.clause(variable));
        prefetch_rows(&self.clauses.bounds, &self.clauses.bodies, clauses);
    }
}

impl Hash for Horn<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.clauses.heads, &self.clauses.bounds, &self.clauses.bodies).hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::format::Input;
    use crate::format::dimacs::read_dimacs;
    use crate::{Scope, Solver};

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn agrees_with_all_assignments(rules in prop::collection::vec((0..7u32, prop::collection::vec(1..7u32, 0..3)), 0..14), scale in prop::sample::select(&[1, 1000][..])) {
            let line = |(head, body): &(u32, Vec<u32>)| body.iter().map(|variable| format!("-{}\n", variable * scale)).chain((*head > 0).then(|| format!("{} ", head * scale))).collect::<String>() + "0\n";
            let text = format!("c random\np cnf {} {}\n{}", 6 * scale, rules.len(), rules.iter().map(line).collect::<String>());
            let clauses = read_dimacs(&Input::from_bytes("f", text)).unwrap();
            let satisfies = |bits: &u32| rules.iter().all(|(head, body)| bits >> head & 1 == 1 || body.iter().any(|variable| bits >> variable & 1 == 0));
            let least = (0..64).map(|bits| bits << 1).filter(satisfies).reduce(|one, other| one & other);
            let (horn, mut witnesses, mut model) = (Horn::new(&clauses), vec![0; 6020], 0);
            let has_conflict = Solver::new(&horn).prove(Horn::ROOT, Scope::All, |fact| {
                witnesses[fact.variable as usize] = fact.witness.unwrap_or(0);
                if fact.variable <= clauses.variables {
                    model |= u32::from(fact.value) << (clauses.number(fact.variable) / scale);
                }
            }).unwrap().value;
            prop_assert_eq!((!has_conflict).then_some(model), least);
            if has_conflict {
                let derived = horn.derivation(Horn::ROOT, &witnesses).into_iter().try_fold(0u32, |known, clause| {
                    let (head, body) = &rules[clause as usize];
                    body.iter().all(|variable| known >> variable & 1 == 1).then_some(known | 1 << head)
                });
                prop_assert_eq!(derived.map(|known| known & 1), Some(1));
            }
        }
    }
}
