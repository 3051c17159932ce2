//! `dsolve reduce`.

use std::path::PathBuf;

use clap::Args;

use super::answer::Status;
use super::failure::Failure;
use super::model::{Labels, Models};
use super::options::NotSolving;
use super::output::{Destination, Extension};
use super::session::Session;
use crate::lts::{Bisimilarity, minimize, reachable_part};

#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve reduce protocol.aut --relation branching --hide send,receive -o small.aut")]
pub(super) struct Arguments {
    /// A transition system (.aut) or a network (.exp), plain or compressed; - is stdin
    model: PathBuf,
    /// What must stay the same
    #[arg(long, short, value_enum)]
    relation: Bisimilarity,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    not_solving: NotSolving,
    #[command(flatten)]
    labels: Labels,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let (output, extension) = arguments.destination.open(
        Extension::OF_MODELS,
        Some(Extension::Aut),
        &[&arguments.model],
        session,
    )?;
    let mut models = Models::open(&[&arguments.model], &arguments.labels, session)?;
    models
        .require_clarity(arguments.relation != Bisimilarity::Strong || models.alphabet.has_tau())?;
    models.store_product(Some(arguments.relation), session)?;
    let (mut lts, mut initial) = (models.lts, models.initials[0]);
    session.stage("contracting");
    if let Some(contracted) = arguments.relation.prepare(&lts) {
        (lts, initial) = (contracted.lts, contracted.classes[initial as usize]);
    }
    session.stage("minimising");
    let quotient = minimize(&lts, arguments.relation);
    drop(lts);
    let lts = &reachable_part(&quotient.lts, quotient.classes[initial as usize]);
    output.write_model(extension, lts, &models.alphabet, session)?;
    Ok(Status::Done)
}
