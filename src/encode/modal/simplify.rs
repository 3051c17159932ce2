//! Merges equations, since each one that is left costs a variable in every state.
//!
//! Invariant: no fixpoint is merged into another equation, so every cycle keeps its priorities.

use super::{Equation, EquationId, ROOT};

/// Keeps `false`, `true` and the root in their places.
pub(super) fn simplify(mut equations: Vec<Equation>) -> Vec<Equation> {
    // An equation that only names another is passed over.
    let alias = |equation: &Equation| {
        if let [only] = &equation.items[..]
            && only.step.is_none()
            && !equation.is_fixpoint
        {
            Some(only.next)
        } else {
            None
        }
    };
    let mut targets: Vec<EquationId> =
        equations.iter().enumerate().map(|(id, equation)| alias(equation).unwrap_or(id)).collect();
    while (0..targets.len()).any(|id| targets[id] != targets[targets[id]]) {
        (0..targets.len()).for_each(|id| targets[id] = targets[targets[id]]);
    }
    let mut uses = vec![0; equations.len()];
    for (_, equation) in equations.iter_mut().enumerate().filter(|&(id, _)| targets[id] == id) {
        for item in &mut equation.items {
            item.next = targets[item.next];
            uses[item.next] += 1;
        }
    }
    let root = if targets[ROOT] < ROOT { ROOT } else { targets[ROOT] };
    equations[ROOT].items.iter_mut().for_each(|item| item.next = targets[item.next]);
    uses[root] += 1;

    let (mut order, mut numbers, mut kept) =
        (vec![0, 1, root], vec![None; equations.len()], Vec::new());
    order.iter().enumerate().for_each(|(number, &id)| numbers[id] = Some(number));
    while let Some(&id) = order.get(kept.len()) {
        let mut pending = std::mem::take(&mut equations[id].items);
        let mut own = equations[id].clone();
        while let Some(mut item) = pending.pop() {
            let (is_alone, inner) =
                (pending.is_empty() && own.items.is_empty(), &mut equations[item.next]);
            let fits = inner.operator == own.operator
                || is_alone
                || (inner.items.len() == 1 && inner.items[0].step.is_none());
            if item.step.is_none()
                && item.next >= ROOT
                && uses[item.next] == 1
                && !inner.is_fixpoint
                && fits
            {
                own.operator = if is_alone { inner.operator } else { own.operator };
                pending.append(&mut inner.items);
            } else {
                item.next = *numbers[item.next]
                    .get_or_insert_with(|| (order.len(), order.push(item.next)).0);
                own.items.push(item);
            }
        }
        own.items.reverse();
        kept.push(own);
    }
    kept
}
