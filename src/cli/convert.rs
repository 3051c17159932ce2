//! `dsolve convert`.

use std::path::PathBuf;

use clap::Args;

use super::answer::Status;
use super::failure::Failure;
use super::model::{Labels, Models, report_idle_hiders};
use super::output::{Destination, Extension};
use super::session::Session;
use crate::format::aut::read_aut;
use crate::format::equations::{Listing, Target};
use crate::format::{Format, Input, detect, read_system};
use crate::lts::{Alphabet, unquoted};
use crate::system::Blocks;
use crate::{Dialect, Sign};

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve convert system.bes game.pg
  dsolve convert game.pg.gz --to txt")]
pub(super) struct Arguments {
    /// The file to read; - is stdin
    input: PathBuf,
    /// The file to write, as with --output
    #[arg(value_name = "OUTPUT", conflicts_with = "output")]
    target: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    labels: Labels,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    let output = arguments.target.clone().or_else(|| arguments.destination.output.clone());
    let destination = Destination { output, ..arguments.destination };
    session.stage("reading");
    let input = Input::open(&arguments.input)?;
    let format = detect(&input)?;
    let is_model = matches!(format, Format::Aut | Format::Network);
    let allowed = if is_model { Extension::OF_MODELS } else { Extension::OF_SYSTEMS };
    let (output, extension) = destination.open(allowed, None, &[&arguments.input], session)?;
    if format == Format::Network {
        let mut models = Models::read(&[input], &arguments.labels, session)?;
        // Beside a tau, the quoted i would be taken for visible from now on.
        models.require_clarity(models.alphabet.has_tau())?;
        models.store_product(None, session)?;
        return output
            .write_model(extension, &models.lts, &models.alphabet, session)
            .map(|()| Status::Done);
    }
    if is_model {
        let (model, mut alphabet) = (read_aut(&input)?, arguments.labels.alphabet());
        let (spellings, ambiguity) = alphabet.respell(&model.spellings);
        if ambiguity.is_some() && spellings.iter().any(|spelling| unquoted(spelling) == b"tau") {
            return Err(Failure::new(Alphabet::ambiguity_message(input.name())));
        }
        report_idle_hiders(&alphabet, session);
        let spellings: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
        output.write(session, |out| {
            model.draw(&spellings, |drawing| extension.draw(drawing, &[], out))
        })?;
        return Ok(Status::Done);
    }
    let system = read_system(&input)?;
    let target = extension.of_system();
    // CADP's format has no priorities, so on the way in or out only alternation-free systems keep their meaning.
    let blocks = match target {
        Target::Text(dialect)
            if (dialect == Dialect::Cadp) != (system.dialect() == Dialect::Cadp) =>
        {
            Blocks::new(&system, None)?
        }
        _ => Blocks::Single(Sign::Nu),
    };
    let root = system.default_variable().unwrap_or(0);
    if system.default_variable().is_none() && target != Target::Text(system.dialect()) {
        session.note(format_args!(
            "the input has no default variable; the output's is its first, {}",
            system.label(root)
        ));
    }
    let rank = |variable| blocks.rank(&system, variable);
    output.write(session, |out| {
        Listing { system: &system, names: system.names(), root, proof: None, rank: &rank }
            .write(target, out)
    })?;
    Ok(Status::Done)
}
