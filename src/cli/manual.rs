//! `dsolve completions` and `dsolve man`, which both come from the definition of the command line.

use std::io::{self, Write};
use std::path::Path;

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use super::answer::Status;
use super::failure::Failure;
use super::output::Output;
use super::session::Session;

#[derive(Args)]
#[command(
    after_help = "Example:\n  dsolve completions bash > ~/.local/share/bash-completion/completions/dsolve"
)]
pub(super) struct Completions {
    /// The shell
    #[arg(value_enum)]
    shell: Shell,
}

#[derive(Args)]
#[command(after_help = "Example:\n  dsolve man > ~/.local/share/man/man1/dsolve.1")]
pub(super) struct Page {}

fn print(text: &[u8], session: &Session) -> Result<Status, Failure> {
    Output::create(Path::new("-"), &[], session)?
        .write(session, |out| out.write_all(text))
        .map(|()| Status::Done)
}

pub(super) fn completions(arguments: &Completions, session: &Session) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "dsolve", &mut script);
    print(&script, session)
}

pub(super) fn page(session: &Session) -> Result<Status, Failure> {
    let mut page = Vec::new();
    write_page(&mut page).expect("memory takes any text");
    print(&page, session)
}

/// One page, with a section for each command.
fn write_page(out: &mut Vec<u8>) -> io::Result<()> {
    let top = Man::new(Cli::command());
    [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ]
    .iter()
    .try_for_each(|render| render(&top, out))?;
    write_examples(&Cli::command(), out)?;
    Cli::command().get_subcommands().try_for_each(|command| write_section(command, "dsolve", out))
}

fn write_section(command: &clap::Command, parent: &str, out: &mut Vec<u8>) -> io::Result<()> {
    let mut command = command.clone().disable_help_flag(true).disable_help_subcommand(true);
    command.build();
    let (name, mut text) = (format!("{parent} {}", command.get_name()), Vec::new());
    let page = Man::new(command.clone().bin_name(&name));
    [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
        .iter()
        .try_for_each(|render| render(&page, &mut text))?;
    writeln!(out, ".SH \"{}\"", name.to_uppercase())?;
    out.write_all(
        String::from_utf8_lossy(&text)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH ", ".SS ")
            .as_bytes(),
    )?;
    write_examples(&command, out)?;
    command.get_subcommands().try_for_each(|inner| write_section(inner, &name, out))
}

fn write_examples(command: &clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines: String = text
        .lines()
        .map(|line| {
            format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"))
        })
        .collect();
    write!(out, ".PP\n.nf\n{lines}.fi\n")
}
