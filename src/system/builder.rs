//! Builds a [`System`] from parts that were parsed apart.
//!
//! Invariant: until names are resolved, a target is either a number in its equation's own scope or,
//! with the `DISTANT` bit, a position in the list of distant names.

use rayon::prelude::*;

use super::lookup::Method;
use super::names::{Name, Names, Run, Scopes, Titles};
use super::{Dialect, Head, Heads, System};
use crate::memory::PagedVec;

const DISTANT: u32 = 1 << 31;
const MAX_VARIABLES: usize = (1 << 31) - 1;
const MAX_EDGES: usize = u32::MAX as usize;
const RESOLVED_TOGETHER: usize = 1 << 16;

/// The equations of one chunk, with variables counted from 0.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub heads: Vec<Head>,
    pub titles: Titles,
    ends: Vec<u32>,
    targets: Vec<u32>,
    distant: Vec<Name>,
    runs: Vec<Run>,
    /// The name that would continue the last run.
    next_name: Option<Name>,
}

impl Part {
    /// The scope of a CADP block that began in an earlier part.
    pub const INHERITED: u32 = u32::MAX;

    pub fn clear(&mut self) {
        self.heads.clear();
        self.titles.clear();
        self.ends.clear();
        self.targets.clear();
        self.distant.clear();
        self.runs.clear();
        self.next_name = None;
    }

    /// Adds a successor to the equation in hand. If that is known to be in the successor's scope
    /// and stay there, the number alone is enough.
    #[inline(always)]
    pub fn refer(&mut self, name: Name, own_scope: Option<u32>) {
        if Some(name.scope) == own_scope && name.number < DISTANT.into() {
            self.targets.push(name.number as u32);
        } else {
            self.targets.push(DISTANT | self.distant.len() as u32);
            self.distant.push(name);
        }
    }

    /// Ends the equation in hand.
    #[inline(always)]
    pub fn define(&mut self, name: Name, head: Head) {
        if self.next_name != Some(name) {
            self.runs.push(Run { name, first_variable: self.heads.len() as u32 });
        }
        self.next_name = name.number.checked_add(1).map(|number| Name { number, ..name });
        self.heads.push(head);
        self.ends.push(self.targets.len() as u32);
    }

    /// Says which scope [`Part::INHERITED`] is.
    pub fn inherit(&mut self, scope: u32) {
        self.names_in(Part::INHERITED).for_each(|name| name.scope = scope);
    }

    /// Adds `offset` to the numbers in `scope`, which must have only distant references.
    pub fn renumber(&mut self, scope: u32, offset: u64) {
        self.names_in(scope).for_each(|name| name.number += offset);
    }

    fn names_in(&mut self, scope: u32) -> impl Iterator<Item = &mut Name> {
        let names = self.runs.iter_mut().map(|run| &mut run.name).chain(&mut self.distant);
        names.filter(move |name| name.scope == scope)
    }
}

/// What only the whole system shows to be wrong.
#[derive(Debug)]
pub(crate) enum Flaw {
    Repeated { variable: u32, name: String },
    Undefined { edge: usize, name: String },
    Default { name: String },
}

#[derive(Debug)]
pub(crate) struct Builder {
    pub heads: Heads,
    bounds: PagedVec<u32>,
    targets: PagedVec<u32>,
    distant: PagedVec<Name>,
    runs: PagedVec<Run>,
    titles: Titles,
}

impl Builder {
    pub fn new() -> Builder {
        Builder {
            heads: Heads::default(),
            bounds: PagedVec::zeroed(1),
            targets: PagedVec::new(),
            distant: PagedVec::new(),
            runs: PagedVec::new(),
            titles: Titles::default(),
        }
    }

    /// Fails with the limit that the part would pass.
    pub fn append(&mut self, part: &Part) -> Result<(), String> {
        let (variables, edges, distant) =
            (self.heads.len(), self.targets.len(), self.distant.len());
        for (count, most, what) in [
            (variables + part.heads.len(), MAX_VARIABLES, "variables"),
            (edges + part.targets.len(), MAX_EDGES, "edges"),
            (
                distant + part.distant.len(),
                DISTANT as usize,
                "edges between blocks or to large numbers",
            ),
        ] {
            if count > most {
                return Err(format!("the system has more than {most} {what}, which is the limit"));
            }
        }
        let (variables, edges, distant) = (variables as u32, edges as u32, distant as u32);
        self.heads.extend(&part.heads);
        self.bounds.extend(part.ends.iter().map(|end| end + edges));
        self.targets.extend(
            part.targets.iter().map(|&target| target + if target >= DISTANT { distant } else { 0 }),
        );
        self.distant.extend_from_slice(&part.distant);
        part.titles
            .iter()
            .for_each(|(variable, title)| self.titles.push(variable + variables, title));
        for &Run { name, first_variable } in &part.runs {
            let first_variable = first_variable + variables;
            let continues = |last: &Run| {
                let length = u64::from(first_variable - last.first_variable);
                last.name.scope == name.scope
                    && last.name.number.checked_add(length) == Some(name.number)
            };
            if !self.runs.last().is_some_and(continues) {
                self.runs.push(Run { name, first_variable });
            }
        }
        Ok(())
    }

    /// Resolves all names. The default variable is the one called `default`, if there is one.
    pub fn finish(self, dialect: Dialect, scopes: Scopes, default: Name) -> Result<System, Flaw> {
        let Builder { mut heads, mut bounds, mut targets, distant, runs, titles } = self;
        heads.low_bytes.trim();
        bounds.trim();
        targets.trim();
        let (names, repeated) = Names::new(dialect, heads.len() as u32, runs, scopes, titles);
        if let Some(variable) = repeated {
            return Err(Flaw::Repeated { variable, name: names.describe(names.name(variable)) });
        }
        let resolver = Resolver { names: &names, bounds: &bounds, distant: &distant };
        let resolve = |(number, slice)| resolver.resolve(number * RESOLVED_TOGETHER, slice).err();
        if let Some((edge, name)) =
            targets.par_chunks_mut(RESOLVED_TOGETHER).enumerate().find_map_first(resolve)
        {
            return Err(Flaw::Undefined { edge, name: names.describe(name) });
        }
        Ok(System { bounds, targets, heads, default_variable: names.find_name(default), names })
    }
}

struct Resolver<'a> {
    names: &'a Names,
    bounds: &'a [u32],
    distant: &'a [Name],
}

impl Resolver<'_> {
    /// Resolves the targets from `first_edge` on, or gives the first edge whose name is undefined.
    fn resolve(&self, first_edge: usize, targets: &mut [u32]) -> Result<(), (usize, Name)> {
        let runs = &self.names.runs[..];
        let start_of = |run: &Run| self.bounds[run.first_variable as usize] as usize;
        let (mut run, mut done) = (runs.partition_point(|run| start_of(run) <= first_edge) - 1, 0);
        while done < targets.len() {
            let scope = runs[run].name.scope;
            let ends_stretch = |next: &Run| {
                next.name.scope != scope || start_of(next) - first_edge >= targets.len()
            };
            run =
                (run + 1..runs.len()).find(|&next| ends_stretch(&runs[next])).unwrap_or(runs.len());
            let end = runs
                .get(run)
                .map_or(targets.len(), |next| targets.len().min(start_of(next) - first_edge));
            let undefined = self.resolve_in_scope(scope, &mut targets[done..end]);
            undefined.map_err(|(position, name)| (first_edge + done + position, name))?;
            done = end;
        }
        Ok(())
    }

    fn resolve_in_scope(&self, scope: u32, targets: &mut [u32]) -> Result<(), (usize, Name)> {
        if let Method::Consecutive { least: 0, len, first_variable: 0 } =
            self.names.lookup.method(scope)
            && targets.iter().fold(true, |all, &target| all & (target < len))
        {
            return Ok(());
        }
        for (position, target) in targets.iter_mut().enumerate() {
            let name = match target.checked_sub(DISTANT) {
                Some(distant) => self.distant[distant as usize],
                None => Name { scope, number: (*target).into() },
            };
            *target = self.names.lookup.find(name).ok_or((position, name))?;
        }
        Ok(())
    }
}
