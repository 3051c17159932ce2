//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tempfile::NamedTempFile;

use super::failure::Failure;
use super::options::name_of;
use super::session::Session;
use crate::Dialect;
use crate::format::aut::Drawing;
use crate::format::equations::Target;
use crate::lts::{Action, Alphabet, Lts, Numbering, Spelled};

const IS_AN_INPUT: &str = "it is also an input";

/// The formats that files are written in, named by their extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Extension {
    /// CADP's equation system
    #[value(alias = "cadp")]
    Bes,
    /// mCRL2's textual equation system
    #[value(alias = "mcrl2")]
    Txt,
    /// PGSolver's parity game
    #[value(alias = "gm")]
    Pg,
    /// A Graphviz drawing
    #[value(alias = "gv")]
    Dot,
    /// An Aldebaran transition system
    Aut,
    /// A network, with its components in a folder beside it
    Exp,
    #[value(hide = true)]
    Seq,
    #[value(hide = true)]
    Mcf,
    #[value(hide = true)]
    Sol,
    #[value(hide = true)]
    Cnf,
    #[value(hide = true, alias = "htm")]
    Html,
}

impl Extension {
    pub const OF_SYSTEMS: &[Extension] =
        &[Extension::Bes, Extension::Txt, Extension::Pg, Extension::Dot];

    pub const OF_MODELS: &[Extension] = &[Extension::Aut, Extension::Dot];

    /// The format of `path`, which must be one of `allowed`.
    pub fn of(path: &Path, allowed: &[Extension]) -> Result<Extension, Failure> {
        let extension = path
            .extension()
            .and_then(|extension| Extension::from_str(extension.to_str()?, true).ok());
        extension.filter(|extension| allowed.contains(extension)).ok_or_else(|| {
            let names: Vec<String> =
                allowed.iter().map(|extension| format!(".{}", name_of(extension))).collect();
            Failure::new(format_args!(
                "{}: the name must end in one of {}",
                path.display(),
                names.join(", ")
            ))
        })
    }

    pub fn of_system(self) -> Target {
        match self {
            Extension::Bes => Target::Text(Dialect::Cadp),
            Extension::Txt => Target::Text(Dialect::Mcrl2),
            Extension::Pg => Target::Text(Dialect::Game),
            Extension::Sol => Target::Solution,
            _ => Target::Dot,
        }
    }

    pub fn draw(
        self,
        drawing: &Drawing<'_>,
        captions: &[String],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if self == Extension::Dot {
            drawing.write_dot(captions, out)
        } else {
            drawing.write_aut(out)
        }
    }
}

// Where a command that makes a file puts it.
#[derive(Args, Clone, Debug)]
pub(super) struct Destination {
    /// The file to write, in the format of its extension [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format, whatever the extension: aut or dot for a model; bes, txt, pg or dot for a system
    #[arg(long, value_enum, value_name = "FORMAT", hide_possible_values = true)]
    pub to: Option<Extension>,
}

impl Destination {
    /// `usual` is the format for stdout, if the command has one.
    pub fn open(
        &self,
        allowed: &[Extension],
        usual: Option<Extension>,
        inputs: &[&Path],
        session: &Session,
    ) -> Result<(Output, Extension), Failure> {
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let extension = match self.to {
            Some(extension) if allowed.contains(&extension) => extension,
            Some(extension) => {
                return Err(Failure::new(format_args!(
                    "this cannot be written as {}",
                    name_of(&extension)
                )));
            }
            None if path == Path::new("-") => {
                usual.ok_or_else(|| Failure::new("name an output file, or a format with --to"))?
            }
            None => Extension::of(path, allowed)?,
        };
        Ok((Output::create(path, inputs, session)?, extension))
    }
}

/// An output that is known to be writable. It is made before the long part of a run.
pub(super) struct Output {
    name: String,
    sink: Sink,
}

enum Sink {
    /// Only the leader writes.
    Nowhere,
    Stdout,
    /// A pipe or a device, which cannot be replaced.
    Special(File),
    Replacement {
        temporary: NamedTempFile,
        path: PathBuf,
    },
}

impl Output {
    pub fn for_diagnostic(
        path: Option<&Path>,
        allowed: &[Extension],
        inputs: &[&Path],
        session: &Session,
    ) -> Result<Option<(Extension, Output)>, Failure> {
        path.map(|path| Ok((Extension::of(path, allowed)?, Output::create(path, inputs, session)?)))
            .transpose()
    }

    /// Writes the text of a `.seq` file, or says which action has none.
    pub fn write_trace(
        self,
        text: Result<Vec<u8>, Action>,
        alphabet: &Alphabet,
        session: &Session,
    ) -> Result<(), Failure> {
        match text {
            Ok(text) => return self.write(session, |out| out.write_all(&text)),
            Err(action) => session.warn(format_args!(
                "{} is not written: a label in .seq cannot have a quote, as {} has",
                self.name,
                alphabet.shown(action)
            )),
        }
        Ok(())
    }

    /// Writes a system whose initial state is 0.
    pub fn write_model(
        self,
        extension: Extension,
        lts: &Lts,
        alphabet: &Alphabet,
        session: &Session,
    ) -> Result<(), Failure> {
        let (numbering, spelling) = (&Numbering::default(), &|action| alphabet.spelling(action));
        let drawing =
            Drawing { lts, initial: 0, declared_states: lts.states().into(), numbering, spelling };
        self.write(session, |out| extension.draw(&drawing, &[], out))
    }

    pub fn write_spelled(
        self,
        extension: Extension,
        system: &Spelled,
        captions: &[String],
        session: &Session,
    ) -> Result<(), Failure> {
        let spellings: Vec<&[u8]> = system.spellings.iter().collect();
        self.write(session, |out| {
            system.draw(&spellings, |drawing| extension.draw(drawing, captions, out))
        })
    }

    /// Fails if an output is one of these inputs, which were not known when it was made.
    pub fn protect(inputs: &[PathBuf], session: &Session) -> Result<(), Failure> {
        match session
            .replaced
            .lock()
            .iter()
            .find(|output| inputs.iter().any(|input| is_same_file(input, output)))
        {
            Some(output) => {
                Err(Failure::new(format_args!("cannot write {}: {IS_AN_INPUT}", output.display())))
            }
            None => Ok(()),
        }
    }

    pub fn create(path: &Path, inputs: &[&Path], session: &Session) -> Result<Output, Failure> {
        if !session.nodes.is_leader() {
            return Ok(Output { name: String::new(), sink: Sink::Nowhere });
        }
        if path == Path::new("-") {
            return Ok(Output { name: "stdout".to_owned(), sink: Sink::Stdout });
        }
        let name = path.display().to_string();
        match Sink::create(path, inputs, session) {
            Ok(sink) => Ok(Output { name, sink }),
            Err(cause) => Err(Failure::new(format_args!("cannot write {name}: {cause}"))),
        }
    }

    pub fn write(
        self,
        session: &Session,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        session.stage("writing");
        let fill = |file: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            content(&mut out).and_then(|()| out.flush())
        };
        let written = match self.sink {
            Sink::Nowhere => Ok(()),
            Sink::Stdout => {
                session.progress.finish_and_clear();
                fill(&mut io::stdout().lock()).or_else(|cause| {
                    if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) }
                })
            }
            Sink::Special(mut file) => fill(&mut file),
            Sink::Replacement { mut temporary, path } => fill(temporary.as_file_mut())
                .and_then(|()| temporary.persist(path).map(drop).map_err(|failed| failed.error)),
        };
        written.map_err(|cause| Failure::new(format_args!("cannot write {}: {cause}", self.name)))
    }
}

impl Sink {
    fn create(path: &Path, inputs: &[&Path], session: &Session) -> io::Result<Sink> {
        let existing = fs::metadata(path).ok();
        if let Some(metadata) = &existing {
            if metadata.is_file() && inputs.iter().any(|input| is_same_file(input, path)) {
                return Err(io::Error::other(IS_AN_INPUT));
            }
            // This also refuses a folder, and a file that the user may not change.
            let file = File::options().append(true).open(path)?;
            if !metadata.is_file() {
                return Ok(Sink::Special(file));
            }
            session.replaced.lock().push(path.to_owned());
        }
        // A link stays a link, and what it points to is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut temporaries = session.temporaries.lock();
        let temporary = tempfile::Builder::new()
            .prefix(".dsolve-")
            .make_in(folder, |path| File::create_new(path))?;
        temporaries.push(temporary.path().to_owned());
        if let Some(metadata) = existing {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Sink::Replacement { temporary, path })
    }
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    // Opening a named pipe would take what is written to it.
    if fs::metadata(input).is_ok_and(|metadata| !metadata.is_file()) {
        return false;
    }
    let input = if input == Path::new("-") {
        same_file::Handle::stdin()
    } else {
        same_file::Handle::from_path(input)
    };
    input
        .is_ok_and(|input| same_file::Handle::from_path(output).is_ok_and(|output| input == output))
}
