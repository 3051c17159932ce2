//! The objects that the command knows.
//!
//! Invariant: the *quick* form of a model explains exactly the returns that the plain form does. It
//! only forgets what no operation of the history could tell apart: values that nothing returns, and
//! strings that begin no string that is read.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::members::Members;
use super::sequence::Sequence;
use super::{Call, Model};
use crate::format::history::{Value, Values};

/// Any value that no operation returns or expects.
const UNOBSERVED: Value = u32::MAX;
const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Kind {
    /// :read, :write and :cas
    #[cfg_attr(feature = "cli", value(alias = "register"))]
    CasRegister,
    /// :get, :put and :append, on strings
    Kv,
    /// :acquire and :release
    Mutex,
    /// :enqueue and :dequeue
    Queue,
    /// :push and :pop
    Stack,
    /// :add, :remove and :read
    Set,
}

/// A result of `None` is one that was not recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Read(Option<Value>),
    Write(Value),
    Swap(Value, Value),
    Append(Value),
    /// To hold it, or to let it go.
    Lock(bool),
    /// With when that value is taken out again, as a hint.
    Insert(Value, u32),
    Take(Option<Value>),
    FindEmpty,
    Include(Value, bool),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum State {
    Value(Value),
    Held(bool),
    /// The elements of a queue or a stack, or the pieces of a string.
    List(Sequence),
    /// The first `len` bytes of each of the strings `first..end` that are read.
    Prefix {
        first: u32,
        end: u32,
        len: usize,
    },
    Set(Members),
}

#[derive(Clone)]
pub(crate) struct Builtin<'a> {
    pub kind: Kind,
    pub values: &'a Values,
    pub initial: State,
    /// The members of each value that a read of a set returns.
    pub sets: &'a HashMap<Value, Members>,
    /// In the quick form of `kv`, the strings that are read, sorted. A read has its position here.
    strings: Vec<&'a [u8]>,
}

impl<'a> Builtin<'a> {
    pub fn new(
        kind: Kind,
        values: &'a Values,
        initial: State,
        sets: &'a HashMap<Value, Members>,
    ) -> Self {
        Builtin { kind, values, initial, sets, strings: Vec::new() }
    }

    /// The quick form for these calls, and the calls as it takes them.
    pub fn quick(&self, calls: &[Call<Step>]) -> (Builtin<'a>, Vec<Call<Step>>) {
        // With when each was first seen.
        let (mut quick, mut observed) = (self.clone(), HashMap::<Value, u32>::default());
        for Call { operation, invoked, .. } in calls {
            if let Step::Read(Some(value)) | Step::Swap(value, _) | Step::Take(Some(value)) =
                operation
            {
                observed.entry(*value).or_insert(*invoked as u32);
            }
        }
        let mut positions = HashMap::default();
        if let (Kind::Kv, State::List(pieces)) = (self.kind, &self.initial) {
            let mut strings =
                Vec::from_iter(observed.keys().map(|&value| (self.values.content(value), value)));
            strings.sort_unstable();
            for (string, value) in strings {
                quick.strings.extend((quick.strings.last() != Some(&string)).then_some(string));
                positions.insert(value, quick.strings.len() as u32 - 1);
            }
            quick.initial = quick.extended(
                &quick.empty_string(),
                pieces.backwards().next().expect("a string has a piece"),
            );
        }
        let kept = |value: Value| if observed.contains_key(&value) { value } else { UNOBSERVED };
        let step = |step: Step| match (self.kind, step) {
            (Kind::Kv, Step::Read(Some(value))) => Step::Read(Some(positions[&value])),
            (Kind::CasRegister, Step::Write(value)) => Step::Write(kept(value)),
            (_, Step::Swap(old, new)) => Step::Swap(old, kept(new)),
            (_, Step::Insert(value, _)) => {
                Step::Insert(kept(value), observed.get(&value).copied().unwrap_or(NEVER))
            }
            _ => step,
        };
        let mut calls: Vec<Call<Step>> =
            calls.iter().map(|call| Call { operation: step(call.operation), ..*call }).collect();
        if self.kind == Kind::Set {
            self.hurry_additions(&mut calls);
        }
        (quick, calls)
    }

    /// An addition commutes with all but the reads that lack its value, and removals of it. So it
    /// may as well return as soon as the last of those has, and if it crashed unseen, never happen.
    fn hurry_additions(&self, calls: &mut [Call<Step>]) {
        let (mut reads, mut removed) = (Vec::new(), HashSet::default());
        for call in calls.iter() {
            match (call.operation, call.completed) {
                (Step::Read(Some(value)), Some(end)) => {
                    reads.push((Reverse(end), &self.sets[&value]))
                }
                (Step::Include(value, false), _) => _ = removed.insert(value),
                _ => {}
            }
        }
        reads.sort_unstable_by_key(|&(end, _)| end);
        for call in calls {
            let Step::Include(value, true) = call.operation else { continue };
            if call.completed.is_none() && !reads.iter().any(|(_, members)| members.has(value)) {
                call.operation = Step::Read(None);
            } else if !removed.contains(&value) {
                let last_lacking = reads.iter().find(|(_, members)| !members.has(value));
                let end = last_lacking.map_or(0, |&(Reverse(end), _)| end).max(call.invoked);
                call.completed = Some(call.completed.map_or(end, |own| own.min(end)));
            }
        }
    }

    fn empty_string(&self) -> State {
        State::Prefix { first: 0, end: self.strings.len() as u32, len: 0 }
    }

    /// A string that begins none that is read stays so, until it is overwritten.
    fn extended(&self, state: &State, piece: Value) -> State {
        let (&State::Prefix { first, end, len }, piece) = (state, self.values.content(piece))
        else {
            return State::Value(UNOBSERVED);
        };
        let (strings, next) =
            (&self.strings[first as usize..end as usize], |string: &'a [u8]| {
                &string[len..string.len().min(len + piece.len())]
            });
        let skipped = strings.partition_point(|string| next(string) < piece);
        match strings[skipped..].partition_point(|string| next(string) == piece) as u32 {
            0 => State::Value(UNOBSERVED),
            count => State::Prefix {
                first: first + skipped as u32,
                end: first + skipped as u32 + count,
                len: len + piece.len(),
            },
        }
    }

    fn take(&self, list: &Sequence) -> Option<(Value, Sequence)> {
        if self.kind == Kind::Queue { list.split_first() } else { list.split_last() }
    }

    fn returns(&self, state: &State, value: Value) -> bool {
        match state {
            State::Value(own) => *own == value,
            &State::Prefix { first, len, .. } => {
                first == value && self.strings[first as usize].len() == len
            }
            State::List(pieces) => {
                pieces.backwards().try_fold(self.values.content(value), |rest, piece| {
                    rest.strip_suffix(self.values.content(piece))
                }) == Some(b"")
            }
            State::Set(members) => *members == self.sets[&value],
            State::Held(_) => false,
        }
    }

    /// In the plain form, what would come of `step` in `state` if its result were open, and the state after it.
    pub fn outcome(&self, state: &State, step: Step) -> (String, State) {
        let shown = |value: Value| self.values.shown(value);
        let text = match (state, step) {
            (State::Value(value), Step::Swap(..)) => {
                format!("a failure, as the value is {}", shown(*value))
            }
            (State::Value(value), _) => shown(*value),
            (State::Held(is_held), _) => {
                format!("a failure, as the mutex is {}", if *is_held { "held" } else { "free" })
            }
            (State::List(pieces), Step::Read(_)) => {
                self.values.shown_string(Vec::from_iter(pieces.backwards()).into_iter().rev())
            }
            (State::List(list), _) => match self.take(list) {
                Some((value, rest)) => return (shown(value), State::List(rest)),
                None => "nil".to_owned(),
            },
            (State::Set(members), _) => format!(
                "#{{{}}}",
                Vec::from_iter(
                    (0..self.values.len()).filter(|&value| members.has(value)).map(shown)
                )
                .join(" ")
            ),
            (State::Prefix { .. }, _) => unreachable!("only the quick form has prefixes"),
        };
        (text, state.clone())
    }
}

impl Model for Builtin<'_> {
    type State = State;
    type Operation = Step;

    fn initial(&self) -> State {
        self.initial.clone()
    }

    #[inline]
    fn step(&self, state: &State, step: &Step) -> Option<State> {
        match (state, *step) {
            (_, Step::Read(value)) => {
                value.is_none_or(|value| self.returns(state, value)).then(|| state.clone())
            }
            (State::List(_), Step::Write(piece)) => {
                Some(State::List(Sequence::default().pushed(piece)))
            }
            (_, Step::Write(piece)) if self.kind == Kind::Kv => {
                Some(self.extended(&self.empty_string(), piece))
            }
            (_, Step::Write(value)) => Some(State::Value(value)),
            (State::Value(value), Step::Swap(old, new)) => {
                (*value == old).then_some(State::Value(new))
            }
            (State::List(list), Step::Append(value) | Step::Insert(value, _)) => {
                Some(State::List(list.pushed(value)))
            }
            (_, Step::Append(piece)) => Some(self.extended(state, piece)),
            (State::Held(is_held), Step::Lock(holds)) => {
                (*is_held != holds).then_some(State::Held(holds))
            }
            (State::List(list), Step::Take(result)) => self
                .take(list)
                .filter(|(value, _)| result.is_none_or(|result| result == *value))
                .map(|(_, rest)| State::List(rest)),
            (State::List(list), Step::FindEmpty) => {
                list.backwards().next().is_none().then(|| state.clone())
            }
            (State::Set(members), Step::Include(value, is_member)) => {
                Some(State::Set(members.clone().with(value, is_member)))
            }
            _ => unreachable!("a step is one of its model"),
        }
    }

    #[inline]
    fn is_read_only(&self, step: &Step) -> bool {
        matches!(step, Step::Read(_) | Step::FindEmpty)
            || matches!(step, Step::Swap(old, new) if old == new)
    }

    #[inline]
    fn seems_before(&self, one: &Step, other: &Step) -> bool {
        matches!((one, other), (Step::Insert(_, one), Step::Insert(_, other)) if one != other && (one < other) == (self.kind == Kind::Queue))
    }
}
