//! Rule 1: the value that a diagnostic gives each of its variables.
//!
//! Invariant: when a component is looked at, all that it reaches outside itself has its value.

use super::components::Components;
use super::rejection::Reason;
use crate::graph::Operator;
use crate::system::System;

/// The value of each variable. All that the `claimed` variable reaches must have the claimed value.
pub(super) fn derive(
    part: &System,
    claimed: Option<(u32, bool)>,
) -> Result<Vec<bool>, (u32, Reason)> {
    let mut values = vec![None; part.variables() as usize];
    let mut components = Components::new(part.variables());
    let starts = claimed.map(|(variable, value)| (variable, Some(value))).into_iter();
    for (start, expected) in starts.chain((0..part.variables()).map(|variable| (variable, None))) {
        components.search(
            start,
            |variable| part.successors(variable),
            |members| {
                let value = value_of(part, members, &values, expected)?;
                members.iter().for_each(|&member| values[member as usize] = Some(value));
                Ok(())
            },
        )?;
    }
    Ok(values.into_iter().map(|value| value.expect("every variable was a start")).collect())
}

fn value_of(
    part: &System,
    members: &[u32],
    values: &[Option<bool>],
    mut agreed: Option<bool>,
) -> Result<bool, (u32, Reason)> {
    let mut agree = |value| *agreed.get_or_insert(value) == value;
    let outside =
        |member| part.successors(member).iter().filter_map(|&successor| values[successor as usize]);
    if let Some(&member) = members.iter().find(|&&member| !outside(member).all(&mut agree)) {
        return Err((member, Reason::Mixed));
    }
    for &member in members {
        let (successors, sign) = (part.successors(member), part.sign(member));
        let constant = part.operator(member) == Operator::And;
        if successors.is_empty() && !agree(constant) {
            return Err((member, Reason::WrongLeaf(constant)));
        }
        if (members.len() > 1 || successors.contains(&member)) && !agree(sign.default_value()) {
            return Err((member, Reason::Circular { sign }));
        }
    }
    Ok(agreed.expect("a variable is a constant, on a cycle, or rests on something"))
}
