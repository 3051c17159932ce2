//! Rule 1: the value that a diagnostic gives each of its variables.
//!
//! Invariant: when a component is looked at, all that it reaches outside itself has its value.

use super::components::Components;
use super::rejection::Reason;
use crate::graph::{Operator, Sign};
use crate::system::System;

type Failure = (u32, Reason);

struct Judge<'a> {
    part: &'a System,
    /// A variable's priority in the system, if that has priorities.
    priority: &'a dyn Fn(u32) -> Option<u32>,
    values: Vec<Option<bool>>,
    /// For the cycles inside a component that has both signs.
    inner: Option<Components>,
}

/// The value of each variable. All that a `claimed` variable reaches must have the claimed value.
pub(super) fn derive(
    part: &System,
    claimed: &[(u32, bool)],
    priority: &dyn Fn(u32) -> Option<u32>,
) -> Result<Vec<bool>, Failure> {
    let mut judge =
        Judge { part, priority, values: vec![None; part.variables() as usize], inner: None };
    let mut components = Components::new(part.variables());
    let starts = claimed.iter().map(|&(variable, value)| (variable, Some(value)));
    for (start, expected) in starts.chain((0..part.variables()).map(|variable| (variable, None))) {
        components.search(
            start,
            |variable| part.successors(variable),
            |members| judge.assign(members, expected),
        )?;
        if expected.is_some() && judge.values[start as usize] != expected {
            return Err((start, Reason::Contested));
        }
    }
    Ok(judge.values.into_iter().map(|value| value.expect("every variable was a start")).collect())
}

impl Judge<'_> {
    fn is_cycle(&self, members: &[u32]) -> bool {
        members.len() > 1 || self.part.successors(members[0]).contains(&members[0])
    }

    fn assign(&mut self, members: &[u32], mut agreed: Option<bool>) -> Result<(), Failure> {
        let (part, mut agree) = (self.part, |value| *agreed.get_or_insert(value) == value);
        let outside = |member| {
            part.successors(member).iter().filter_map(|&successor| self.values[successor as usize])
        };
        if let Some(&member) = members.iter().find(|&&member| !outside(member).all(&mut agree)) {
            return Err((member, Reason::Mixed));
        }
        let constant = part.operator(members[0]) == Operator::And;
        if part.successors(members[0]).is_empty() && !agree(constant) {
            return Err((members[0], Reason::WrongLeaf(constant)));
        }
        let outermost = *members
            .iter()
            .max_by_key(|&&member| (self.priority)(member))
            .expect("a component has members");
        let value = agreed.unwrap_or(part.sign(outermost).default_value());
        if self.is_cycle(members) {
            self.check_cycles(members, value)?;
        }
        members.iter().for_each(|&member| self.values[member as usize] = Some(value));
        Ok(())
    }

    /// The outermost variable of every cycle must have the sign of `value`. Those that lie outside all
    /// of the wrong sign are peeled off, and the cycles of the rest are looked at in turn.
    fn check_cycles(&mut self, members: &[u32], value: bool) -> Result<(), Failure> {
        let (part, priority, sign) =
            (self.part, self.priority, if value { Sign::Mu } else { Sign::Nu });
        let mut pending = vec![members.to_vec()];
        while let Some(mut members) = pending.pop() {
            let Some(&worst) = members
                .iter()
                .filter(|&&member| part.sign(member) == sign)
                .rev()
                .max_by_key(|&&member| priority(member))
            else {
                continue;
            };
            let before = members.len();
            members.retain(|&member| priority(member) <= priority(worst));
            if members.len() == before {
                return Err((worst, Reason::Circular { sign }));
            }
            let mut inner =
                self.inner.take().unwrap_or_else(|| Components::all_complete(part.variables()));
            inner.reopen(&members);
            for &start in &members {
                inner.search(
                    start,
                    |variable| part.successors(variable),
                    |component| {
                        pending.extend(self.is_cycle(component).then(|| component.to_vec()));
                        Ok::<(), Failure>(())
                    },
                )?;
            }
            self.inner = Some(inner);
        }
        Ok(())
    }
}
