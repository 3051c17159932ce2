//! `dsolve solve`.

use std::hash::Hash;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::slice::ParallelSliceMut;

use super::answer::{Answer, Status, list_values};
use super::failure::Failure;
use super::horn;
use super::options::Solving;
use super::output::{Extension, Output};
use super::session::Session;
use crate::encode::{Explicit, RandomSystem, Scattered};
use crate::format::dimacs::read_dimacs;
use crate::format::equations::Listing;
use crate::format::{Format, Text, detect, read_system};
use crate::memory::PagedVec;
use crate::solver::{Evidence, Query};
use crate::system::{Blocks, Equations, Names};
use crate::{BooleanGraph, Dialect, Fact, Scope, System};

const FORMATS: &[Extension] =
    &[Extension::Bes, Extension::Txt, Extension::Pg, Extension::Dot, Extension::Sol];

const HORN_FORMATS: &[Extension] = &[Extension::Cnf, Extension::Txt, Extension::Sol];

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve solve --threads 16 graph.bes
  dsolve solve game.pg.gz --variable 17 --diagnostic proof.dot
  dsolve solve --random variables=16M,length=10,alternation=2,constants=1,seed=7 --stats")]
pub(super) struct Arguments {
    /// CADP .bes, mCRL2 textual BES, PGSolver .pg or DIMACS .cnf, plain or compressed; - is stdin
    #[arg(required_unless_present = "random", conflicts_with = "random")]
    file: Option<PathBuf>,
    /// A random system: variables=N[,length=10][,alternation=0][,constants=0][,seed=0][,sign=nu][,keys=dense]
    #[arg(long, value_name = "SPEC")]
    random: Option<RandomSystem>,
    /// The variable to solve, such as X5_1 or a vertex [default: X0 of B0, init, start or vertex 0]
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Solve every variable, and list the values under the verdict
    #[arg(long)]
    all: bool,
    /// Write the sub-system that proves the value, as .bes, .txt, .pg or .dot, or Oink's strategies (.sol).
    /// For clauses: the least model, or the derivation of the conflict, as .cnf, .txt or .sol
    #[arg(long, value_name = "FILE")]
    diagnostic: Option<PathBuf>,
    #[command(flatten)]
    pub solving: Solving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let inputs: Vec<&Path> = arguments.file.as_deref().into_iter().collect();
    session.stage("reading");
    let input = inputs.first().map(|path| session.nodes.open(path)).transpose()?;
    let is_horn = input.as_ref().map(detect).transpose()? == Some(Format::Clauses);
    let diagnostic = Output::for_diagnostic(
        arguments.diagnostic.as_deref(),
        if is_horn { HORN_FORMATS } else { FORMATS },
        &inputs,
        session,
    )?;
    let job = Job { arguments, session, diagnostic };
    match (&arguments.random, &input) {
        (Some(system), _) => job.solve_random(system),
        (None, Some(_)) if is_horn && arguments.variable.is_some() => {
            Err(Failure::new("clauses have no variable to solve; --all lists their least model"))
        }
        (None, Some(input)) if is_horn => horn::solve(
            &read_dimacs(input)?,
            job.lists(),
            job.diagnostic.map(|(_, output)| output),
            session,
        ),
        (None, Some(input)) => job.solve_stored(&read_system(input)?),
        (None, None) => unreachable!("one of the two is required"),
    }
}

/// The variable that `--variable` names.
pub(super) fn find_variable(system: &System, label: &str) -> Result<u32, Failure> {
    system.find(label).ok_or_else(|| {
        let hint =
            if system.dialect() == Dialect::Cadp { "; write X5_1 for X5 of block B1" } else { "" };
        Failure::new(format_args!("the system has no variable {label:?}, or more than one{hint}"))
    })
}

struct Job<'a> {
    arguments: &'a Arguments,
    session: &'a Session,
    diagnostic: Option<(Extension, Output)>,
}

struct Findings {
    root: u32,
    value: bool,
    /// With `--all`, by variable: 0 if it was not reached, 1 for false and 2 for true.
    values: PagedVec<u8>,
    proof: Vec<Fact<u32>>,
}

impl Job<'_> {
    fn lists(&self) -> bool {
        self.arguments.all && !self.session.common.measure
    }

    fn solve_stored(self, system: &System) -> Result<Status, Failure> {
        let missing = || {
            let usual =
                if system.dialect() == Dialect::Cadp { "X0 in block B0" } else { "vertex 0" };
            Failure::new(format_args!(
                "the system has no {usual}; choose a variable with --variable, such as {}",
                system.label(0)
            ))
        };
        let root = match &self.arguments.variable {
            Some(label) => find_variable(system, label)?,
            None => system.default_variable().ok_or_else(missing)?,
        };
        self.session.stage("ordering blocks");
        let graph = Explicit::from_root(system, (!self.arguments.all).then_some(root))?;
        let needs_blocks = self
            .arguments
            .diagnostic
            .as_deref()
            .is_some_and(|path| Extension::of(path, &[Extension::Bes]).is_ok());
        let blocks = needs_blocks
            .then(|| Blocks::new(system, (!self.arguments.all).then_some(root)))
            .transpose()?;
        let findings = self.find(&graph, root, |variable| variable)?;
        self.present(findings, system, system.names(), &|variable| {
            blocks.as_ref().map_or(0, |blocks| blocks.rank(system, variable))
        })
    }

    fn solve_random(self, system: &RandomSystem) -> Result<Status, Failure> {
        let names = Names::numbered(system.variables());
        let find = |label: &String| {
            let last = system.variables() - 1;
            names.find(label).ok_or_else(|| {
                Failure::new(format_args!("the variables are X0 to X{last}, not {label:?}"))
            })
        };
        let root = self.arguments.variable.as_ref().map_or(Ok(0), find)?;
        let findings = match system.wants_scattered_keys() {
            true => self.find(&Scattered(system), Scattered::key(root), Scattered::number)?,
            false => self.find(system, root, |variable| variable)?,
        };
        self.present(findings, system, &names, &|_| 0)
    }

    /// `number` gives the number that a variable of `graph` has in the system.
    fn find<G: BooleanGraph + Hash>(
        &self,
        graph: &G,
        root: G::Variable,
        number: impl Fn(G::Variable) -> u32,
    ) -> Result<Findings, Failure> {
        let scope = if self.arguments.all { Scope::All } else { Scope::Root };
        let evidence = match self.arguments.diagnostic {
            Some(_) => Evidence::Proof,
            None if self.lists() => Evidence::Values,
            None => Evidence::None,
        };
        let query = Query { root, scope, evidence };
        let (mut values, mut proof) = (PagedVec::new(), Vec::new());
        let solution = self.session.solve(graph, query, &mut |fact| {
            let variable = number(fact.variable);
            if scope == Scope::All {
                values.grow_to(variable as usize + 1);
                values[variable as usize] = 1 + u8::from(fact.value);
            }
            if query.wants_proof() {
                proof.push(Fact {
                    variable,
                    value: fact.value,
                    witness: fact.witness.map(&number),
                });
            }
        })?;
        Ok(Findings { root: number(root), value: solution.value, values, proof })
    }

    fn present(
        self,
        findings: Findings,
        system: &impl Equations,
        names: &Names,
        rank: &(dyn Fn(u32) -> u32 + Sync),
    ) -> Result<Status, Failure> {
        let (Findings { root, value, values, mut proof }, lists) = (findings, self.lists());
        let mut answer = Answer::verdict(value).field("variable", names.label(root));
        if let Some((extension, output)) = self.diagnostic {
            output.write(self.session, |out| {
                proof.par_sort_unstable_by_key(|fact| fact.variable);
                Listing { system, names, root, proof: Some(&proof), rank }
                    .write(extension.of_system(), out)
            })?;
            answer = answer.field("diagnostic_variables", proof.len());
        }
        let value_of = |variable: usize| {
            (values[variable] != 0 && !names.is_helper(variable as u32))
                .then(|| values[variable] == 2)
        };
        let label =
            |variable, text: &mut Text| names.write_label(names.name(variable as u32), &mut text.0);
        let json = self.session.common.json;
        let list = |out: &mut dyn Write| list_values(values.len(), value_of, label, json, out);
        answer.listing = lists.then_some(("values", &list));
        self.session.answer(&answer)
    }
}
