//! `dsolve solve` on Horn clauses.

use std::io::{self, Write};

use super::answer::{Answer, Status, list_values};
use super::failure::Failure;
use super::output::Output;
use super::session::Session;
use crate::Scope;
use crate::encode::Horn;
use crate::format::dimacs::{CONFLICT, Clauses};
use crate::format::{Text, render};
use crate::memory::PagedVec;
use crate::solver::{Evidence, Query};

/// For so few clauses, a conflict's derivation is printed.
const FEW_CLAUSES: usize = 10_000;
const LITERALS_PER_LINE: usize = 10;

pub(super) fn solve(
    clauses: &Clauses,
    lists: bool,
    diagnostic: Option<Output>,
    session: &Session,
) -> Result<Status, Failure> {
    session.stage("indexing");
    let (horn, count) = (Horn::new(clauses), clauses.variables as usize + 1);
    let (mut is_true, mut witnesses) =
        (PagedVec::<bool>::zeroed(count), PagedVec::<u32>::zeroed(count));
    let mut run = |scope, evidence| {
        let solution =
            session.solve(&horn, Query { root: Horn::ROOT, scope, evidence }, &mut |fact| {
                if let Some(value) = is_true.get_mut(fact.variable as usize) {
                    *value = fact.value;
                    fact.witness
                        .into_iter()
                        .for_each(|witness| witnesses[fact.variable as usize] = witness);
                }
            });
        solution.map(|solution| !solution.value)
    };
    let is_satisfiable = run(Scope::Root, Evidence::None)?;
    let is_explained =
        diagnostic.is_some() || (clauses.heads.len() <= FEW_CLAUSES && !session.common.measure);
    let mut answer = Answer::verdict(is_satisfiable).line(if is_satisfiable {
        "the clauses are satisfiable"
    } else {
        "the clauses are not satisfiable"
    });
    if !is_satisfiable && is_explained {
        run(Scope::Root, Evidence::Proof)?;
        if session.nodes.is_leader() {
            let derivation = horn.derivation(Horn::ROOT, &witnesses);
            diagnostic.map_or(Ok(()), |output| {
                output.write(session, |out| write_derivation(clauses, &derivation, out))
            })?;
            let numbers = Vec::from_iter(derivation.iter().map(|clause| clause + 1));
            answer = answer
                .steps(("a conflict follows from", ""), &derivation, |&clause| {
                    (format!("clause {}", clause + 1), implication(clauses, clause))
                })
                .field("derivation", numbers);
        }
        return session.answer(&answer);
    }
    if !is_satisfiable || (!lists && diagnostic.is_none()) {
        return session.answer(&answer);
    }
    run(Scope::All, Evidence::Values)?;
    let holds = |number: usize| {
        clauses.variable(number as u32).is_some_and(|variable| is_true[variable as usize])
    };
    let is_in_model = Vec::from_iter((1..=clauses.declared as usize).map(holds));
    diagnostic
        .map_or(Ok(()), |output| output.write(session, |out| write_model(&is_in_model, out)))?;
    let (value_of, json) = (|position: usize| Some(is_in_model[position]), session.common.json);
    let label = |position: usize, text: &mut Text| _ = text.number(position + 1);
    let list = |out: &mut dyn Write| list_values(is_in_model.len(), value_of, label, json, out);
    answer.listing = lists.then_some(("values", &list));
    session.answer(&answer)
}

fn implication(clauses: &Clauses, clause: u32) -> String {
    let body = Vec::from_iter(
        clauses.body(clause).iter().map(|&premise| clauses.number(premise).to_string()),
    )
    .join(" and ");
    match (clauses.heads[clause as usize], &*body) {
        (CONFLICT, "") => "  is empty".to_owned(),
        (CONFLICT, _) => format!("  {body} must not hold"),
        (head, "") => format!("  {} holds", clauses.number(head)),
        (head, _) => format!("  {} follows from {body}", clauses.number(head)),
    }
}

/// A `.cnf` file that is itself not satisfiable.
fn write_derivation(clauses: &Clauses, derivation: &[u32], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "c each clause derives its positive literal from earlier ones, and the last is a conflict\np cnf {} {}",
        clauses.declared,
        derivation.len()
    )?;
    render(out, derivation.len(), |steps, text| {
        for &clause in &derivation[steps] {
            text.put("c clause ").number(clause + 1).put("\n");
            clauses
                .body(clause)
                .iter()
                .for_each(|&premise| _ = text.put("-").number(clauses.number(premise)).put(" "));
            Some(clauses.heads[clause as usize])
                .filter(|&head| head != CONFLICT)
                .into_iter()
                .for_each(|head| _ = text.number(clauses.number(head)).put(" "));
            text.put("0\n");
        }
    })
}

/// As the SAT competitions have it.
fn write_model(values: &[bool], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"s SATISFIABLE\nv")?;
    let literal = |position: usize, text: &mut Text| {
        let start =
            if position > 0 && position.is_multiple_of(LITERALS_PER_LINE) { "\nv " } else { " " };
        text.put(start).put(if values[position] { "" } else { "-" }).number(position + 1);
    };
    render(out, values.len(), |positions, text| {
        positions.for_each(|position| literal(position, text))
    })?;
    out.write_all(b" 0\n")
}
