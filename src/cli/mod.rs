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

// Only the command that runs is built, which is a good part of a tiny run's time. A doc
// comment on a struct of arguments would then replace the command's description.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find the value of a variable in an equation system or a parity game, or decide Horn clauses
    Solve(solve::Arguments),
    /// Decide whether two transition systems are equivalent, or one is included in the other
    Compare(compare::Arguments),
    /// Check a transition system or a network against a formula of the modal mu-calculus
    Check(check::Arguments),
    /// Write the smallest transition system that is bisimilar to one
    Reduce(reduce::Arguments),
    /// Step through a trace, and see what each component waits for
    Replay(replay::Arguments),
    /// Check that a diagnostic proves what it claims, without the solver
    Verify(verify::Arguments),
    /// Decide whether a Jepsen history is linearizable
    Linearize(linearize::Arguments),
    /// Decide whether the atomic blocks of a recorded run are serialisable
    Atomicity(atomicity::Arguments),
    /// Write an equation system, a parity game, a transition system or a network's product in another format
    Convert(convert::Arguments),
    /// Count what is in a file
    Info(info::Arguments),
    /// Make inputs of any size
    Generate(generate::Arguments),
    /// Measure speedup and efficiency, beside a simulation of as many real nodes
    Bench(bench::Arguments),
    /// Watch nodes find out that their work is over, or get it wrong
    Demo(demo::Arguments),
    /// Search all schedules of a small run for a mistake of its termination detector
    Explore(explore::Arguments),
    /// Print the completion script for a shell
    Completions(manual::Completions),
    /// Print the man page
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
    if matches!(command, Command::Compare(_) | Command::Reduce(_)) {
        allocator::give_back_freed_memory();
    }
    let session = Session::begin(common, command.solving().unwrap_or_default(), command.answers());
    let work = std::panic::AssertUnwindSafe(|| {
        watchdog::start(session).and_then(|()| command.run(session))
    });
    session.end(
        std::panic::catch_unwind(work)
            .unwrap_or_else(|_| Err(Failure::new("this is a bug in dsolve"))),
    )
}
