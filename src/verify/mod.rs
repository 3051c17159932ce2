//! Checks a diagnostic against its system, without the solver, and in linear time unless it alternates.
//!
//! A diagnostic is a sub-system in which nothing is left to choose. It is a proof when:
//!
//! 1. all that a variable rests on, constants and cycles alike, has one value, which is then the
//!    variable's own; a cycle has the default value of its outermost variable's sign;
//! 2. each variable has the sign that it has in the system, and only edges that it has there;
//! 3. a true `and` and a false `or` keep all their edges, and any other variable keeps one or more.
//!
//! By 3 the side that loses cannot leave the diagnostic, and by 1 it loses every play inside.

mod components;
mod rejection;
mod strategy;
#[cfg(test)]
mod tests;
mod values;

pub use rejection::Rejection;

use crate::format::equations::{Claim, Naming, read_claim, read_solution};
use crate::format::{Format, Input, ReadError, detect, read_system};
use crate::graph::{Fact, Operator};
use crate::system::{Dialect, System};
use rejection::Reason;

/// A diagnostic file: a sub-system, and what it says that it proves.
#[derive(Debug)]
pub struct Diagnostic(Content);

#[derive(Debug)]
enum Content {
    Part(Box<System>, Option<Claim>),
    Strategies(Vec<Fact<u64>>),
}

/// What a diagnostic proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proven {
    /// A variable of the system.
    pub variable: u32,
    /// Its value.
    pub value: bool,
    /// How many variables the proof has.
    pub size: u32,
}

impl Diagnostic {
    /// Reads a diagnostic in any format that [`read_system`] takes, or a solution in Oink's.
    pub fn read(input: &Input) -> Result<Diagnostic, ReadError> {
        Ok(Diagnostic(match detect(input)? {
            Format::Solution => Content::Strategies(read_solution(input)?),
            _ => Content::Part(Box::new(read_system(input)?), read_claim(input)?),
        }))
    }

    /// Checks that this proves the value of `variable` in `system`, or of the variable that it names.
    pub fn verify(&self, system: &System, variable: Option<u32>) -> Result<Proven, Rejection> {
        match &self.0 {
            Content::Strategies(facts) => {
                let claimed: Vec<_> = (0..).zip(facts.iter().map(|fact| fact.value)).collect();
                Self::check(&strategy::sub_game(facts, system)?, &claimed, None, system, variable)
            }
            Content::Part(part, None) => Self::check(part, &[], None, system, variable),
            Content::Part(part, Some(Claim { label, value })) => {
                let own = part.names().find(label).ok_or_else(|| Rejection::absent(label))?;
                Self::check(part, &[(own, *value)], Some(own), system, variable)
            }
        }
    }

    fn check(
        part: &System,
        claimed: &[(u32, bool)],
        root: Option<u32>,
        system: &System,
        variable: Option<u32>,
    ) -> Result<Proven, Rejection> {
        let reject = |own: u32, reason| Rejection::new(part, own, reason);
        let naming = Naming::new(system.names(), system.default_variable(), part.dialect());
        let original_of =
            |own| naming.find(part.names(), own).ok_or_else(|| reject(own, Reason::Foreign));
        let originals = (0..part.variables()).map(original_of).collect::<Result<Vec<u32>, _>>()?;
        let priority = |own: u32| {
            (system.dialect() != Dialect::Cadp).then(|| system.priority(originals[own as usize]))
        };
        let values = values::derive(part, claimed, &priority)
            .map_err(|(own, reason)| reject(own, reason))?;
        let mut checker = Checker {
            system,
            part,
            originals: &originals,
            stamps: vec![0; system.variables() as usize],
        };
        (0..part.variables()).try_for_each(|own| {
            checker.check(own, values[own as usize]).map_err(|reason| reject(own, reason))
        })?;

        let named = root.or(part.default_variable()).map(|own| originals[own as usize]);
        let wanted = variable.or(named).or(system.default_variable()).unwrap_or(originals[0]);
        let own = originals.iter().position(|&original| original == wanted);
        let own = own.ok_or_else(|| Rejection::absent(&system.label(wanted)))?;
        Ok(Proven { variable: wanted, value: values[own], size: part.variables() })
    }
}

struct Checker<'a> {
    system: &'a System,
    part: &'a System,
    /// For each variable of the part, the one that it is in the system.
    originals: &'a [u32],
    /// By variable of the system: the mark of the last check that looked at it.
    stamps: Vec<u32>,
}

impl Checker<'_> {
    /// Rules 2 and 3, for one variable of the part.
    fn check(&mut self, own: u32, value: bool) -> Result<(), Reason> {
        let Checker { system, part, originals, .. } = *self;
        let original = originals[own as usize];
        let (kept, needed) = (part.successors(own), system.successors(original));
        let constant = needed.is_empty().then(|| system.operator(original) == Operator::And);
        let stands_for_constant = kept.is_empty()
            || (part.dialect() == Dialect::Game && kept == [own] && constant.is_some());
        match constant {
            Some(constant) if constant != value => return Err(Reason::Constant(constant)),
            Some(_) if stands_for_constant => return Ok(()),
            None if stands_for_constant => return Err(Reason::NoConstant),
            _ => {}
        }
        if part.sign(own) != system.sign(original) {
            return Err(Reason::Sign(system.sign(original)));
        }
        if constant.is_none()
            && kept.len() > 1
            && needed.len() > 1
            && part.operator(own) != system.operator(original)
        {
            return Err(Reason::Operator);
        }
        let (allowed, present) = (2 * own + 1, 2 * own + 2);
        system
            .mentioned(original)
            .iter()
            .for_each(|&successor| self.stamps[successor as usize] = allowed);
        for &successor in kept {
            let stamp = &mut self.stamps[originals[successor as usize] as usize];
            if *stamp < allowed {
                return Err(Reason::ExtraEdge(part.label(successor)));
            }
            *stamp = present;
        }
        let needs_all = (system.operator(original) == Operator::And) == value;
        match needed
            .iter()
            .find(|&&successor| needs_all && self.stamps[successor as usize] != present)
        {
            Some(&missing) => Err(Reason::MissingEdge { value, successor: system.label(missing) }),
            None => Ok(()),
        }
    }
}
