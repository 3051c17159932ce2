//! Turns winners and moves, as Oink writes them, into the sub-game that they claim to win.

use super::rejection::{Reason, Rejection};
use crate::format::equations::Naming;
use crate::graph::Fact;
use crate::system::{Builder, Dialect, Flaw, Head, Name, Part, Scopes, System};

/// Its variables are in the order of `facts`.
pub(super) fn sub_game(facts: &[Fact<u64>], system: &System) -> Result<System, Rejection> {
    let naming = Naming::new(system.names(), system.default_variable(), Dialect::Game);
    let (vertex, mut part) = (|number| Name { scope: Scopes::ANONYMOUS, number }, Part::default());
    for &Fact { variable: number, value, witness } in facts {
        let reject = |reason| Rejection::about(format!("vertex {number}"), reason);
        let original = naming.find_number(number).ok_or_else(|| reject(Reason::Foreign))?;
        let (operator, successors) = (system.operator(original), system.successors(original));
        if operator.decisive_value() == value && !successors.is_empty() {
            part.refer(
                vertex(witness.ok_or_else(|| reject(Reason::NoMove))?),
                Some(Scopes::ANONYMOUS),
            );
        } else {
            successors.iter().for_each(|&successor| {
                part.refer(vertex(naming.number(successor)), Some(Scopes::ANONYMOUS))
            });
        }
        part.define(vertex(number), Head::new(operator, false, system.priority(original)));
    }
    let mut builder = Builder::new();
    if facts.is_empty() || builder.append(&part).is_err() {
        return Err(Rejection::absent(&system.label(system.default_variable().unwrap_or(0))));
    }
    builder
        .finish(
            Dialect::Game,
            Scopes::default(),
            vertex(system.default_variable().map_or(0, |variable| naming.number(variable))),
        )
        .map_err(|flaw| match flaw {
            Flaw::Repeated { name, .. } => Rejection::about(name, Reason::Repeated),
            Flaw::Undefined { name, .. } | Flaw::Default { name } => {
                Rejection::about(name, Reason::Absent)
            }
        })
}
