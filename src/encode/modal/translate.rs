//! Turns a formula into equations without negation, quantifiers or regular operators.
//!
//! Invariant: what follows a regular formula is one shared equation, so the result is linear in the
//! formula with its quantifiers expanded. An equation that is no fixpoint has the depth of the
//! fixpoint around it, and every cycle through it passes through that one or an outer one.

use super::actions::{Actions, Values};
use super::{Equation, EquationId, Item};
use crate::format::ReadError;
use crate::format::mcf::{Formula, Term, TermId};
use crate::graph::{Operator, Sign};

const MOST_EQUATIONS: usize = 5_000_000;

#[derive(Clone)]
struct Context<'a> {
    is_negated: bool,
    sign: Sign,
    depth: u32,
    values: Values<'a>,
    /// The innermost of `binders`.
    binder: Option<usize>,
}

struct Binder<'a> {
    name: &'a str,
    equation: EquationId,
    is_negated: bool,
    outer: Option<usize>,
}

enum Task {
    State,
    /// The paths of a modality with this operator, and the equation after them.
    Paths(Operator, EquationId),
}

struct Translator<'a, 'b> {
    formula: &'a Formula,
    actions: &'b mut Actions<'a>,
    equations: Vec<Equation>,
    binders: Vec<Binder<'a>>,
    /// Equations that have no right-hand side yet.
    pending: Vec<(EquationId, TermId, Task, Context<'a>)>,
}

/// The equations, which begin with `false`, `true` and the root.
pub(super) fn translate<'a>(
    formula: &'a Formula,
    actions: &mut Actions<'a>,
) -> Result<Vec<Equation>, ReadError> {
    let mut translator = Translator {
        formula,
        actions,
        equations: Vec::new(),
        binders: Vec::new(),
        pending: Vec::new(),
    };
    let context =
        Context { is_negated: false, sign: Sign::Nu, depth: 0, values: Vec::new(), binder: None };
    [false, true]
        .into_iter()
        .for_each(|value| _ = translator.add(Operator::of_constant(value), &context));
    translator.defer(formula.root, Task::State, &context);
    while let Some((equation, term, task, context)) = translator.pending.pop() {
        if translator.equations.len() > MOST_EQUATIONS {
            return Err(formula.error(term, format!("with its quantifiers expanded, the formula has more than the limit of {MOST_EQUATIONS} parts")));
        }
        let (operator, items) = match task {
            Task::State => translator.state(equation, term, context)?,
            Task::Paths(operator, next) => {
                (operator, translator.paths(equation, term, operator, next, context)?)
            }
        };
        (translator.equations[equation].operator, translator.equations[equation].items) =
            (operator, items);
    }
    Ok(translator.equations)
}

impl<'a> Translator<'a, '_> {
    fn add(&mut self, operator: Operator, context: &Context<'a>) -> EquationId {
        self.equations.push(Equation {
            operator,
            items: Vec::new(),
            sign: context.sign,
            depth: context.depth,
            is_fixpoint: false,
        });
        self.equations.len() - 1
    }

    fn defer(&mut self, term: TermId, task: Task, context: &Context<'a>) -> EquationId {
        let equation = self.add(Operator::And, context);
        self.pending.push((equation, term, task, context.clone()));
        equation
    }

    fn enter_fixpoint(&mut self, equation: EquationId, sign: Sign, context: &mut Context<'a>) {
        (context.depth, context.sign) = (context.depth + u32::from(sign != context.sign), sign);
        let equation = &mut self.equations[equation];
        (equation.is_fixpoint, equation.sign, equation.depth) = (true, sign, context.depth);
    }

    fn state(
        &mut self,
        own: EquationId,
        term: TermId,
        mut context: Context<'a>,
    ) -> Result<(Operator, Vec<Item>), ReadError> {
        let is_negated = context.is_negated;
        let positive = |operator: Operator| if is_negated { operator.dual() } else { operator };
        let only = match &self.formula.terms[term].1 {
            Term::Constant(value) => usize::from(*value != is_negated),
            Term::Equal(left, right) => usize::from(
                self.actions.are_equal(term, [left, right], &context.values)? != is_negated,
            ),
            Term::Not(inner) => {
                self.defer(*inner, Task::State, &Context { is_negated: !is_negated, ..context })
            }
            Term::Junction(operator, operands) => {
                return Ok((
                    positive(*operator),
                    operands
                        .iter()
                        .map(|&operand| Item::here(self.defer(operand, Task::State, &context)))
                        .collect(),
                ));
            }
            Term::Quantifier { operator, name, sort, body } => {
                let (values, outer) = (self.actions.sort(term, sort)?, context.values.clone());
                let instance = |value: &'a String| {
                    context.values = [&outer[..], &[(name.as_str(), value.as_str())]].concat();
                    Item::here(self.defer(*body, Task::State, &context))
                };
                return Ok((positive(*operator), values.iter().map(instance).collect()));
            }
            Term::Variable(name) => {
                let mut binders =
                    std::iter::successors(context.binder, |&binder| self.binders[binder].outer)
                        .map(|binder| &self.binders[binder]);
                match binders.find(|binder| binder.name == name) {
                    Some(binder) if binder.is_negated == is_negated => binder.equation,
                    Some(_) => return Err(self.formula.error(term, format!("{name} is under an odd number of negations, so the formula is not monotone"))),
                    None => return Err(self.formula.error(term, format!("{name} is not bound by any mu or nu"))),
                }
            }
            Term::Fixpoint { sign, name, body } => {
                self.enter_fixpoint(
                    own,
                    if (*sign == Sign::Nu) != is_negated { Sign::Nu } else { Sign::Mu },
                    &mut context,
                );
                self.binders.push(Binder {
                    name,
                    equation: own,
                    is_negated,
                    outer: context.binder.replace(self.binders.len()),
                });
                self.defer(*body, Task::State, &context)
            }
            Term::Modality { operator, paths, body } => {
                let next = self.defer(*body, Task::State, &context);
                self.defer(*paths, Task::Paths(positive(*operator), next), &context)
            }
            _ => unreachable!("the parser allows nothing else among state formulas"),
        };
        Ok((Operator::And, vec![Item::here(only)]))
    }

    fn paths(
        &mut self,
        own: EquationId,
        term: TermId,
        operator: Operator,
        next: EquationId,
        mut context: Context<'a>,
    ) -> Result<Vec<Item>, ReadError> {
        Ok(match &self.formula.terms[term].1 {
            Term::Sequence(steps) => {
                vec![Item::here(steps.iter().rev().fold(next, |next, &step| {
                    self.defer(step, Task::Paths(operator, next), &context)
                }))]
            }
            Term::Choice(choices) => choices
                .iter()
                .map(|&choice| {
                    Item::here(self.defer(choice, Task::Paths(operator, next), &context))
                })
                .collect(),
            &Term::Repetition { body, may_be_empty } => {
                self.enter_fixpoint(
                    own,
                    if operator == Operator::And { Sign::Nu } else { Sign::Mu },
                    &mut context,
                );
                if may_be_empty {
                    return Ok(vec![
                        Item::here(next),
                        Item::here(self.defer(body, Task::Paths(operator, own), &context)),
                    ]);
                }
                let again = self.add(operator, &context);
                self.equations[again].items = vec![Item::here(next), Item::here(own)];
                vec![Item::here(self.defer(body, Task::Paths(operator, again), &context))]
            }
            _ => vec![Item { step: Some(self.actions.evaluate(term, &mut context.values)?), next }],
        })
    }
}
