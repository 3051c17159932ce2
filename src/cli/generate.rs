//! `dsolve generate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use clap::{Args, Subcommand};

use super::answer::Status;
use super::failure::Failure;
use super::model::{Labels, Models};
use super::output::{Destination, Extension, Output};
use super::session::Session;
use crate::blueprints::{Blueprint, Variant, alternating_bit, locks, retransmission, stack};
use crate::encode::RandomSystem;
use crate::format::equations::Listing;
use crate::linearize;
use crate::lts::MAX_LABELS;
use crate::lts::network::MAX_BITS;
use crate::recordings::{Recipe, write_history};
use crate::system::Names;

#[derive(Args)]
#[command(after_help = "\
A model is written as a network if its file ends in .exp, with the components in a folder beside it.

Examples:
  dsolve generate philosophers --size 8 --bug -o dining.exp
  dsolve generate bes variables=1M,alternation=2,constants=1 -o random.bes")]
pub(super) struct Arguments {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Subcommand)]
enum Kind {
    /// The random equation system that `solve --random` explores
    #[command(
        after_help = "Example:\n  dsolve generate bes variables=1M,alternation=2,constants=1 -o random.bes"
    )]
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
    /// The bounded retransmission protocol; the bug loses a frame
    #[command(
        after_help = "Example:\n  dsolve generate brp --length 4 --retries 3 --bug -o brp.exp"
    )]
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
        design: Design,
    },
    /// The alternating bit protocol; the bug loses a datum
    #[command(after_help = "Example:\n  dsolve generate abp --data 4 --capacity 3 -o abp.exp")]
    Abp {
        /// How many different data there are
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
        data: u16,
        /// The messages that each channel holds
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
        capacity: u8,
        #[command(flatten)]
        design: Design,
    },
    /// Dining philosophers; the bug is a deadlock
    #[command(after_help = "Example:\n  dsolve generate philosophers --size 8 --bug -o dining.exp")]
    Philosophers(Program),
    /// Threads that take two mutexes; the bug, opposite orders, is a deadlock
    #[command(after_help = "Example:\n  dsolve generate mutexes --bug --back-off -o polite.exp")]
    Mutexes {
        /// Let go of the first mutex when the second is busy, which makes the bug a livelock
        #[arg(long)]
        back_off: bool,
        #[command(flatten)]
        program: Program,
    },
    /// Readers and writers on a condition variable; the bug, `if` for `while`, fails an assertion
    #[command(
        after_help = "Example:\n  dsolve generate readers-writers --size 4 --bug -o room.exp"
    )]
    ReadersWriters(Program),
    /// Producers and consumers on semaphores; the bug is a deadlock
    #[command(after_help = "Example:\n  dsolve generate producer-consumer --bug -o buffer.exp")]
    ProducerConsumer(Program),
    /// Threads that add one to a counter; the bug, no lock, is a data race
    #[command(after_help = "Example:\n  dsolve generate counter --size 3 --bug -o race.exp")]
    Counter(Program),
    /// Treiber's lock-free stack; the bug is ABA, and the service is an atomic stack
    #[command(after_help = "Example:\n  dsolve generate stack --bug -o treiber.exp")]
    Stack {
        /// The number of threads, and of nodes
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(2..=12))]
        size: u8,
        #[command(flatten)]
        design: Design,
    },
    /// A row of one-place buffers
    #[command(after_help = "Example:\n  dsolve generate pipeline --size 12 -o pipeline.exp")]
    Pipeline {
        /// The number of buffers
        #[arg(long, default_value_t = 3, value_parser = RangedU64ValueParser::<usize>::new().range(1..=240))]
        size: usize,
        #[command(flatten)]
        destination: Destination,
    },
    /// A Jepsen history for `linearize`, of --length operations; the bug is one impossible result
    #[command(
        after_help = "Example:\n  dsolve generate history --model kv --length 10k --bug -o history.edn"
    )]
    History {
        /// What the clients call
        #[arg(long, short, value_enum, default_value = "cas-register")]
        model: linearize::Kind,
        /// The number of clients
        #[arg(long, default_value_t = 5, value_parser = RangedU64ValueParser::<usize>::new().range(1..=10_000))]
        size: usize,
        /// How many operations never return
        #[arg(long, default_value_t = 0)]
        crashes: u16,
        #[command(flatten)]
        recording: Recording,
    },
    /// A RAPID trace for `atomicity`, of --length events; the bug is one violation
    #[command(after_help = "Example:\n  dsolve generate trace --length 1M --bug -o run.std")]
    Trace {
        /// The number of threads
        #[arg(long, default_value_t = 4, value_parser = RangedU64ValueParser::<usize>::new().range(1..=10_000))]
        size: usize,
        #[command(flatten)]
        recording: Recording,
    },
    /// Horn clauses with --length literals; the bug is a conflict
    #[command(after_help = "Example:\n  dsolve generate horn --length 1M -o clauses.cnf")]
    Horn(Recording),
}

#[derive(Args)]
struct Recording {
    /// How long it is, such as 500 or 10M
    #[arg(long, default_value = "100", value_parser = parse_length)]
    length: u64,
    /// Chooses among the random ones
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Plant its bug
    #[arg(long)]
    bug: bool,
    /// The file to write [default: stdout]
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

fn parse_length(text: &str) -> Result<u64, &'static str> {
    parse_size::parse_size(text)
        .ok()
        .filter(|length| (1..=2_000_000_000).contains(length))
        .ok_or("expected a number from 1 to 2G, such as 500 or 10M")
}

impl Recording {
    fn write(
        &self,
        content: impl FnOnce(&Recipe, &mut dyn Write) -> io::Result<()>,
        session: &Session,
    ) -> Result<(), Failure> {
        let recipe = Recipe { length: self.length, seed: self.seed, has_bug: self.bug };
        Output::create(&self.output, &[], session)?.write(session, |out| content(&recipe, out))
    }
}

#[derive(Args)]
struct Design {
    /// Plant its bug
    #[arg(long, conflicts_with = "service")]
    bug: bool,
    /// Write the service that it should provide
    #[arg(long)]
    service: bool,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Args)]
struct Program {
    /// The number of threads
    #[arg(long, default_value_t = 2, value_parser = RangedU64ValueParser::<usize>::new().range(2..=120))]
    size: usize,
    /// Plant its bug
    #[arg(long)]
    bug: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Design {
    fn write(
        &self,
        design: impl FnOnce(Variant) -> Blueprint,
        session: &Session,
    ) -> Result<(), Failure> {
        let variant = match (self.service, self.bug) {
            (true, _) => Variant::Service,
            (_, true) => Variant::Buggy,
            _ => Variant::Correct,
        };
        write_model(|| design(variant), &self.destination, session)
    }
}

impl Program {
    fn write(
        &self,
        program: impl FnOnce(usize, bool) -> Blueprint,
        session: &Session,
    ) -> Result<(), Failure> {
        write_model(|| program(self.size, self.bug), &self.destination, session)
    }
}

fn write_model(
    design: impl FnOnce() -> Blueprint,
    destination: &Destination,
    session: &Session,
) -> Result<(), Failure> {
    let formats = [Extension::Exp, Extension::Aut, Extension::Dot];
    let (output, extension) = destination.open(&formats, Some(Extension::Aut), &[], session)?;
    session.stage("generating");
    let blueprint = design();
    if blueprint.bits() > MAX_BITS {
        return Err(Failure::new(format_args!(
            "at this size a state takes {} bits, and the limit is {MAX_BITS}",
            blueprint.bits()
        )));
    }
    if extension == Extension::Exp {
        let path = destination.output.as_deref().filter(|&path| path != Path::new("-"));
        return write_network(
            &blueprint,
            path.ok_or_else(|| {
                Failure::new("a network is several files, so name one with --output")
            })?,
            output,
            session,
        );
    }
    let mut models = Models::new(&Labels::default());
    models.networks.push(blueprint.network(&mut models.alphabet)?);
    models.store_product(None, session)?;
    output.write_model(extension, &models.lts, &models.alphabet, session)
}

/// The `.exp` file comes last, so it never names a component that is not there.
fn write_network(
    blueprint: &Blueprint,
    path: &Path,
    output: Output,
    session: &Session,
) -> Result<(), Failure> {
    let name = format!("{}-parts/", path.file_stem().unwrap_or_default().to_string_lossy());
    let folder = path.with_file_name(&name);
    std::fs::create_dir_all(&folder).map_err(|cause| {
        Failure::new(format_args!("cannot write {}: {cause}", folder.display()))
    })?;
    for (file, system) in &blueprint.parts {
        Output::create(&folder.join(file), &[], session)?.write_spelled(
            Extension::Aut,
            system,
            &[],
            session,
        )?;
    }
    output.write(session, |out| out.write_all(blueprint.text(&name).as_bytes()))
}

fn write_random(
    system: &RandomSystem,
    destination: &Destination,
    session: &Session,
) -> Result<(), Failure> {
    let (output, extension) =
        destination.open(Extension::OF_SYSTEMS, Some(Extension::Bes), &[], session)?;
    let listing = Listing {
        system,
        names: &Names::numbered(system.variables()),
        root: 0,
        proof: None,
        rank: &|_| 0,
    };
    output.write(session, |out| listing.write(extension.of_system(), out))
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    match &arguments.kind {
        Kind::Bes { spec, random, destination } => write_random(
            spec.as_ref().or(random.as_ref()).expect("one of the two is required"),
            destination,
            session,
        ),
        &Kind::Brp { data, length, retries, ref design } => {
            let parameters = retransmission::Parameters { data, length, retries };
            if parameters.packets().is_none_or(|packets| packets > MAX_LABELS as u64) {
                return Err(Failure::new(format_args!(
                    "there would be more than {MAX_LABELS} packets, which is the limit"
                )));
            }
            design.write(|variant| parameters.blueprint(variant), session)
        }
        &Kind::Abp { data, capacity, ref design } => design.write(
            |variant| alternating_bit::Parameters { data, capacity }.blueprint(variant),
            session,
        ),
        &Kind::History { model, size, crashes, ref recording } => recording
            .write(|recipe, out| write_history(recipe, model, size, crashes.into(), out), session),
        Kind::Trace { size, recording } => {
            recording.write(|recipe, out| recipe.write_trace(*size, out), session)
        }
        Kind::Horn(recording) => recording.write(Recipe::write_clauses, session),
        Kind::Philosophers(program) => program.write(locks::philosophers, session),
        Kind::Mutexes { back_off, program } => {
            program.write(|size, bug| locks::mutexes(size, bug, *back_off), session)
        }
        Kind::ReadersWriters(program) => program.write(locks::readers_and_writers, session),
        Kind::ProducerConsumer(program) => program.write(locks::producers_and_consumers, session),
        Kind::Counter(program) => program.write(locks::counter, session),
        Kind::Stack { size, design } => {
            design.write(|variant| stack::stack(*size, variant), session)
        }
        Kind::Pipeline { size, destination } => {
            write_model(|| Blueprint::pipeline(*size), destination, session)
        }
    }
    .map(|()| Status::Done)
}
