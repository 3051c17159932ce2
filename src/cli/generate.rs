//! `dsolve generate`.

use clap::{Args, Subcommand};

use super::answer::Status;
use super::failure::Failure;
use super::output::{Destination, Extension};
use super::session::Session;
use crate::encode::RandomSystem;
use crate::format::equations::Listing;
use crate::lts::{MAX_LABELS, Spelled};
use crate::protocols::{Variant, alternating_bit, retransmission};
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
    /// The bounded retransmission protocol
    #[command(after_help = "\
Example:
  dsolve generate brp --length 4 --retries 3 --bug -o brp.aut")]
    Brp {
        /// How many different data there are
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
        data: u32,
        /// The longest packet
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        length: u32,
        /// How often a frame is sent again
        #[arg(long, default_value_t = 3)]
        retries: u32,
        #[command(flatten)]
        protocol: Protocol,
    },
    /// The alternating bit protocol
    #[command(after_help = "\
Example:
  dsolve generate abp --data 4 --capacity 3 -o abp.aut")]
    Abp {
        /// How many different data there are
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
        data: u16,
        /// The messages that each channel holds
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=i64::from(alternating_bit::MAX_CAPACITY)))]
        capacity: u8,
        #[command(flatten)]
        protocol: Protocol,
    },
}

#[derive(Args)]
struct Protocol {
    /// Plant its bug
    #[arg(long, conflicts_with = "service")]
    bug: bool,
    /// Write the service that it should provide
    #[arg(long)]
    service: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Protocol {
    fn write(
        &self,
        generate: impl FnOnce(Variant) -> Spelled,
        session: &Session,
    ) -> Result<(), Failure> {
        let (output, extension) =
            self.destination.open(Extension::OF_MODELS, Some(Extension::Aut), &[], session)?;
        session.stage("generating");
        let model = generate(if self.service {
            Variant::Service
        } else if self.bug {
            Variant::Buggy
        } else {
            Variant::Correct
        });
        output.write(session, |out| {
            model.draw(&model.spellings.iter().collect::<Vec<_>>(), |drawing| {
                extension.draw(drawing, &[], out)
            })
        })
    }
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    match &arguments.kind {
        &Kind::Brp { data, length, retries, ref protocol } => {
            let parameters = retransmission::Parameters { data, length, retries };
            if parameters.packets().is_none_or(|packets| packets > MAX_LABELS as u64) {
                return Err(Failure::new(format_args!(
                    "there would be more than {MAX_LABELS} packets, which is the limit"
                )));
            }
            protocol.write(|variant| parameters.generate(variant), session)?;
        }
        &Kind::Abp { data, capacity, ref protocol } => protocol.write(
            |variant| alternating_bit::Parameters { data, capacity }.generate(variant),
            session,
        )?,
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
