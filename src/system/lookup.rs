//! Finds the variable that has a name.
//!
//! Invariant: memory is proportional to the number of variables, however large their numbers are.
//! A scope numbered in order needs only a subtraction, a dense one an array, and others a hash map.

use foldhash::HashMap;

use super::names::{Name, Run};
use crate::memory::PagedVec;

/// A scope gets an array if at least one in this many of its numbers is used.
const SPARSEST_ARRAY: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Consecutive { least: u64, len: u32, first_variable: u32 },
    Array { least: u64, len: u32, start: usize },
    Hashed,
}

#[derive(Debug, Default)]
pub(super) struct Lookup {
    by_scope: Vec<Method>,
    /// One more than the variable, or 0.
    arrays: PagedVec<u32>,
    hashed: HashMap<Name, u32>,
}

#[derive(Clone, Copy)]
struct Extent {
    least: u64,
    greatest: u64,
    variables: u32,
    runs: u32,
    first_variable: u32,
}

impl Lookup {
    /// Fails with the first variable whose name an earlier one has. Each run comes with its length.
    pub fn new(
        scopes: usize,
        runs: impl Iterator<Item = (Run, u32)> + Clone,
    ) -> Result<Lookup, u32> {
        let empty =
            Extent { least: u64::MAX, greatest: 0, variables: 0, runs: 0, first_variable: 0 };
        let mut extents = vec![empty; scopes];
        for (Run { name, first_variable }, len) in runs.clone() {
            let extent = &mut extents[name.scope as usize];
            *extent = Extent {
                least: extent.least.min(name.number),
                greatest: extent.greatest.max(name.number + u64::from(len - 1)),
                variables: extent.variables + len,
                runs: extent.runs + 1,
                first_variable,
            };
        }
        let mut lookup = Lookup::default();
        lookup.by_scope = extents.into_iter().map(|extent| lookup.make_room(extent)).collect();
        runs.into_iter().try_for_each(|(run, len)| lookup.insert(run, len))?;
        Ok(lookup)
    }

    fn make_room(
        &mut self,
        Extent { least, greatest, variables, runs, first_variable }: Extent,
    ) -> Method {
        if runs <= 1 {
            Method::Consecutive { least, len: variables, first_variable }
        } else if greatest - least < (SPARSEST_ARRAY * u64::from(variables)).min(u32::MAX.into()) {
            let (start, len) = (self.arrays.len(), (greatest - least + 1) as u32);
            self.arrays.grow_to(start + len as usize);
            Method::Array { least, len, start }
        } else {
            self.hashed.reserve(variables as usize);
            Method::Hashed
        }
    }

    #[inline]
    fn insert(&mut self, Run { name, first_variable }: Run, len: u32) -> Result<(), u32> {
        for offset in 0..len {
            let (variable, number) = (first_variable + offset, name.number + u64::from(offset));
            let is_new = match self.method(name.scope) {
                Method::Consecutive { .. } => break,
                Method::Array { least, start, .. } => {
                    std::mem::replace(
                        &mut self.arrays[start + (number - least) as usize],
                        variable + 1,
                    ) == 0
                }
                Method::Hashed => self.hashed.insert(Name { number, ..name }, variable).is_none(),
            };
            if !is_new {
                return Err(variable);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn method(&self, scope: u32) -> Method {
        self.by_scope[scope as usize]
    }

    #[inline(always)]
    pub fn find(&self, name: Name) -> Option<u32> {
        let offset = |least: u64, len: u32| {
            name.number.checked_sub(least).filter(|&offset| offset < len.into())
        };
        match self.method(name.scope) {
            Method::Consecutive { least, len, first_variable } => {
                Some(first_variable + offset(least, len)? as u32)
            }
            Method::Array { least, len, start } => {
                self.arrays[start + offset(least, len)? as usize].checked_sub(1)
            }
            Method::Hashed => self.hashed.get(&name).copied(),
        }
    }
}
