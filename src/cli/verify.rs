//! `dsolve verify`.

use std::path::PathBuf;

use clap::Args;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::options::NotSolving;
use super::session::Session;
use super::solve::find_variable;
use crate::format::{Input, read_system};
use crate::report::count;
use crate::verify::{Diagnostic, Proven};

#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve solve graph.bes --diagnostic proof.bes
  dsolve verify graph.bes proof.bes")]
pub(super) struct Arguments {
    /// The equation system or parity game
    system: PathBuf,
    /// The diagnostic, as .bes, .txt, .pg or .sol
    diagnostic: PathBuf,
    /// The variable that must be proved [default: the one that the diagnostic names]
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    #[command(flatten)]
    not_solving: NotSolving,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    session.stage("reading");
    let inputs = [Input::open(&arguments.system)?, Input::open(&arguments.diagnostic)?];
    let (system, diagnostic) = (read_system(&inputs[0])?, Diagnostic::read(&inputs[1])?);
    let variable =
        arguments.variable.as_ref().map(|label| find_variable(&system, label)).transpose()?;
    session.stage("verifying");
    session.answer(&match diagnostic.verify(&system, variable) {
        Ok(Proven { variable, value, size }) => {
            let name = system.names().describe(system.names().name(variable));
            Answer::verdict(true)
                .line(format!(
                    "the diagnostic proves that {name} is {value}, with {} of {} variables",
                    count(size.into()),
                    count(system.variables().into())
                ))
                .field("variable", system.label(variable))
                .field("value", value)
                .field("diagnostic_variables", size)
        }
        Err(rejection) => Answer::verdict(false)
            .line(rejection.to_string())
            .field("reason", rejection.to_string()),
    })
}
