//! What reading is like in all three formats: parse chunks, follow their outline, resolve names.

use std::marker::PhantomData;

use super::{cadp, game, mcrl2};
use crate::format::chunks::{self, Grammar};
use crate::format::cursor::Cursor;
use crate::format::error::{Fault, ReadError};
use crate::format::{Format, Input, detect};
use crate::system::{Builder, Dialect, Flaw, Heads, Name, Part, Scopes, System};

/// Reads CADP's `.bes`, mCRL2's textual BES or a PGSolver game, whichever `input` holds.
/// A large input is parsed on all threads of the current [rayon] pool.
pub fn read_system(input: &Input) -> Result<System, ReadError> {
    match detect(input)? {
        Format::Solution => {
            Err(input.refused("this is a solution; check it with `dsolve verify GAME SOLUTION`"))
        }
        Format::Aut | Format::Network => Err(input.refused(
            "this is a transition system, where an equation system or a game is expected",
        )),
        Format::Clauses => Err(input
            .refused("these are DIMACS clauses, which only `dsolve solve` and `dsolve info` take")),
        Format::History => {
            Err(input.refused("this looks like a history; check it with `dsolve linearize`"))
        }
        Format::Trace => {
            Err(input.refused("this is a trace of events; check it with `dsolve atomicity`"))
        }
        Format::Equations(Dialect::Cadp) => read::<cadp::Outline>(input),
        Format::Equations(Dialect::Mcrl2) => read::<mcrl2::Outline>(input),
        Format::Equations(Dialect::Game) => read::<game::Outline>(input),
    }
}

/// One format. A value of it is what the chunks so far mean for those that follow.
pub(super) trait Syntax: Default + Send {
    const DIALECT: Dialect;
    /// A keyword whose meaning depends on earlier chunks.
    type Keyword: Copy + Send;

    fn cut(text: &[u8]) -> Option<usize>;

    fn parse<'a>(
        cursor: Cursor<'a>,
        scopes: &'a Scopes,
        sheet: &mut Sheet<Self::Keyword>,
    ) -> Result<(), Fault>;

    /// Checks the marks of the next sheet, which follows `variables` equations, and completes its part.
    fn follow(
        &mut self,
        sheet: &mut Sheet<Self::Keyword>,
        variables: usize,
        text: Cursor<'_>,
    ) -> Result<(), Fault>;

    /// Completes the priorities, and names the default variable of a file that declares none.
    fn finish(self, heads: &mut Heads, scopes: &Scopes) -> Name;
}

#[derive(Clone, Copy)]
pub(super) struct Mark<K> {
    pub at: usize,
    pub equations_before: usize,
    /// `None` marks the first equation of a chunk or after a keyword.
    pub keyword: Option<K>,
}

/// The parse of one chunk.
pub(super) struct Sheet<K> {
    pub part: Part,
    pub marks: Vec<Mark<K>>,
    /// The variable of `init` or `start`, and where it stands.
    pub declared: Option<(usize, Name)>,
    /// Whether to note where each definition and reference stands, which only an error needs.
    pub locating: bool,
    pub definitions: Vec<usize>,
    pub references: Vec<usize>,
}

impl<K> Default for Sheet<K> {
    fn default() -> Self {
        Sheet {
            part: Part::default(),
            marks: Vec::new(),
            declared: None,
            locating: false,
            definitions: Vec::new(),
            references: Vec::new(),
        }
    }
}

impl<K> Sheet<K> {
    pub fn keyword(&mut self, at: usize, keyword: K) {
        self.marks.push(Mark {
            at,
            equations_before: self.part.heads.len(),
            keyword: Some(keyword),
        });
    }

    #[inline(always)]
    pub fn begin_equation(&mut self, at: usize) {
        if self.marks.last().is_none_or(|mark| mark.keyword.is_some()) {
            self.marks.push(Mark { at, equations_before: self.part.heads.len(), keyword: None });
        }
        if self.locating {
            self.definitions.push(at);
        }
    }

    #[inline(always)]
    pub fn refer(&mut self, at: usize, name: Name, own_scope: Option<u32>) {
        self.part.refer(name, own_scope);
        if self.locating {
            self.references.push(at);
        }
    }
}

struct Sheets<S> {
    scopes: Scopes,
    locating: bool,
    syntax: PhantomData<fn() -> S>,
}

impl<S: Syntax> Sheets<S> {
    fn new(locating: bool) -> Self {
        Sheets { scopes: Scopes::default(), locating, syntax: PhantomData }
    }
}

impl<S: Syntax> Grammar for Sheets<S> {
    type Part = Sheet<S::Keyword>;

    fn cut(&self, text: &[u8]) -> Option<usize> {
        S::cut(text)
    }

    fn parse(&self, cursor: Cursor<'_>, sheet: &mut Self::Part) -> Result<(), Fault> {
        sheet.part.clear();
        sheet.marks.clear();
        sheet.definitions.clear();
        sheet.references.clear();
        (sheet.declared, sheet.locating) = (None, self.locating);
        S::parse(cursor, &self.scopes, sheet)
    }
}

fn read<S: Syntax>(input: &Input) -> Result<System, ReadError> {
    let grammar = Sheets::<S>::new(false);
    let (mut outline, mut builder, mut declared) = (S::default(), Builder::new(), None);
    chunks::parse(input, &grammar, |sheet, text| {
        outline.follow(sheet, builder.heads.len(), text)?;
        declared = declared.or(sheet.declared.map(|(_, name)| name));
        builder.append(&sheet.part).map_err(|limit| Fault::new(0, limit))?;
        match text.is_last && builder.heads.len() == 0 {
            true => {
                Err(Fault::new(text.text.trim_ascii_end().len(), "the file defines no variable"))
            }
            false => Ok(()),
        }
    })?;
    let usual = outline.finish(&mut builder.heads, &grammar.scopes);
    let flaw =
        match (builder.finish(S::DIALECT, grammar.scopes, declared.unwrap_or(usual)), declared) {
            (Ok(system), Some(name)) if system.default_variable().is_none() => {
                Flaw::Default { name: system.names().describe(name) }
            }
            (Ok(system), _) => return Ok(system),
            (Err(flaw), _) => flaw,
        };
    Err(locate::<S>(input, &flaw))
}

/// Parses `input` again to find where `flaw` stands.
fn locate<S: Syntax>(input: &Input, flaw: &Flaw) -> ReadError {
    let (mut variables, mut edges) = (0, 0);
    let found = chunks::parse(input, &Sheets::<S>::new(true), |sheet, _| {
        let (at, name, cause) = match flaw {
            Flaw::Repeated { variable, name } => {
                (sheet.definitions.get(*variable as usize - variables), name, "is defined twice")
            }
            Flaw::Undefined { edge, name } => {
                (sheet.references.get(edge - edges), name, "is not defined")
            }
            Flaw::Default { name } => {
                (sheet.declared.as_ref().map(|(at, _)| at), name, "is not defined")
            }
        };
        (variables, edges) = (variables + sheet.definitions.len(), edges + sheet.references.len());
        at.map_or(Ok(()), |&at| Err(Fault::new(at, format!("{name} {cause}"))))
    });
    found.err().unwrap_or_else(|| {
        input.failed(std::io::Error::other("the file changed while it was read"))
    })
}
