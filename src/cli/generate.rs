//! `dsolve generate`.

use clap::{Args, Subcommand};

use super::answer::Status;
use super::failure::Failure;
use super::output::{Destination, Extension};
use super::session::Session;
use crate::encode::RandomSystem;
use crate::format::equations::Listing;
use crate::system::Names;

/// Make inputs of any size
#[derive(Args)]
#[command(after_help = "\
Example:
  dsolve generate bes variables=1M,alternation=2,constants=1 -o random.bes")]
pub(super) struct Arguments {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Subcommand)]
enum Kind {
    /// The random equation system that `solve --random` explores
    #[command(after_help = "\
Example:
  dsolve generate bes variables=1M,alternation=2,constants=1 -o random.bes")]
    Bes {
        /// variables=N[,length=10][,alternation=0][,constants=0][,seed=0][,sign=nu]
        #[arg(required_unless_present = "random", conflicts_with = "random")]
        spec: Option<RandomSystem>,
        /// The same, as `solve` takes it
        #[arg(long, value_name = "SPEC")]
        random: Option<RandomSystem>,
        #[command(flatten)]
        destination: Destination,
    },
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    match &arguments.kind {
        Kind::Bes { spec, random, destination } => {
            let system = spec.as_ref().or(random.as_ref()).expect("one of the two is required");
            let (output, extension) =
                destination.open(Extension::OF_SYSTEMS, Some(Extension::Bes), &[], session)?;
            let listing = Listing {
                system,
                names: &Names::numbered(system.variables()),
                root: 0,
                proof: None,
                rank: &|_| 0,
            };
            output.write(session, |out| listing.write(extension.of_system(), out))?;
        }
    }
    Ok(Status::Done)
}
