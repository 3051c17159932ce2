//! The command line: one file for each subcommand, and what they share.

mod allocator;
mod answer;
mod atomicity;
mod bench;
mod check;
mod compare;
mod convert;
mod demo;
mod explore;
mod failure;
mod generate;
mod horn;
mod info;
mod lesson;
mod linearize;
mod manual;
mod memory;
mod model;
mod nodes;
mod options;
mod output;
mod pager;
mod reduce;
mod replay;
mod session;
mod simulated;
mod solve;
mod verify;
mod watchdog;

pub use allocator::Allocator;

use clap::{Parser, Subcommand};

use answer::Status;
use failure::Failure;
use options::{Common, Solving};
use session::Session;

/// Solves Boolean equation systems and parity games on the fly, and compares and checks transition systems
#[derive(Parser)]
#[command(
    name = "dsolve",
    args_override_self = true,
    version,
    max_term_width = 100,
    after_help = "\
A command that answers prints true, false or unknown on its first line.
Exit status: 0 true or done, 1 false, 2 error, 3 unknown (a limit was reached).

Example:
  dsolve solve system.bes --diagnostic proof.dot"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Arguments),
    Compare(compare::Arguments),
    Check(check::Arguments),
    Reduce(reduce::Arguments),
    Replay(replay::Arguments),
    Verify(verify::Arguments),
    Linearize(linearize::Arguments),
    Atomicity(atomicity::Arguments),
    Convert(convert::Arguments),
    Info(info::Arguments),
    Generate(generate::Arguments),
    Bench(bench::Arguments),
    Demo(demo::Arguments),
    Explore(explore::Arguments),
    Completions(manual::Completions),
    Man(manual::Page),
}

impl Command {
    /// Whether stdout begins with a verdict.
    fn answers(&self) -> bool {
        self.solving().is_some() || matches!(self, Command::Explore(_) | Command::Verify(_))
    }

    /// How the solver runs, if it does.
    fn solving(&self) -> Option<Solving> {
        match self {
            Command::Solve(solve::Arguments { solving, .. })
            | Command::Compare(compare::Arguments { solving, .. })
            | Command::Check(check::Arguments { solving, .. })
            | Command::Atomicity(atomicity::Arguments { solving, .. }) => Some(solving.clone()),
            Command::Linearize(linearize::Arguments { solving, .. }) => Some(Solving {
                order: solving.order.or(Some(crate::Order::DepthFirst)),
                ..solving.clone()
            }),
            _ => None,
        }
    }

    fn run(&self, session: &Session) -> Result<Status, Failure> {
        match self {
            Command::Solve(arguments) => solve::run(arguments, session),
            Command::Verify(arguments) => verify::run(arguments, session),
            Command::Convert(arguments) => convert::run(arguments, session),
            Command::Bench(arguments) => bench::run(arguments, session),
            Command::Compare(arguments) => compare::run(arguments, session),
            Command::Reduce(arguments) => reduce::run(arguments, session),
            Command::Replay(arguments) => replay::run(arguments, session),
            Command::Linearize(arguments) => linearize::run(arguments, session),
            Command::Atomicity(arguments) => atomicity::run(arguments, session),
            Command::Completions(arguments) => manual::completions(arguments, session),
            Command::Man(_) => manual::page(session),
            Command::Demo(arguments) => demo::run(arguments, session),
            Command::Explore(arguments) => explore::run(arguments, session),
            Command::Check(arguments) => check::run(arguments, session),
            Command::Info(arguments) => info::run(arguments, session),
            Command::Generate(arguments) => generate::run(arguments, session),
        }
    }
}

/// Runs the command that the process's arguments name, and exits.
pub fn main() -> ! {
    let Cli { command, common } = Cli::parse();
    allocator::allow_huge_pages();
    let session = Session::begin(common, command.solving().unwrap_or_default(), command.answers());
    let work = std::panic::AssertUnwindSafe(|| {
        watchdog::start(session).and_then(|()| command.run(session))
    });
    session.end(
        std::panic::catch_unwind(work)
            .unwrap_or_else(|_| Err(Failure::new("this is a bug in dsolve"))),
    )
}
