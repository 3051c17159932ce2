//! What the operations of a recorded history mean in a model, key by key.

use foldhash::HashMap;

use super::Call;
use super::builtin::{Builtin, Kind, State, Step};
use super::members::Members;
use super::sequence::Sequence;
use crate::format::ReadError;
use crate::format::history::{Ending, History, NIL, Operation, Value, Values};
use crate::lts::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum NilReads {
    /// The result was not recorded, as in Knossos
    Unknown,
    /// The object was unset or empty, as in Porcupine
    Value,
}

/// The calls on one key.
pub(super) struct Object {
    pub calls: Vec<Call<Step>>,
    /// By call: its position in the history.
    pub operations: Vec<u32>,
}

pub(crate) struct Script {
    pub history: History,
    kind: Kind,
    verbs: Verbs,
    initial: State,
    sets: HashMap<Value, Members>,
    pub(super) objects: Vec<Object>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Read,
    Write,
    Swap,
    Append,
    Lock(bool),
    Insert,
    Take,
    Include(bool),
}

impl Kind {
    fn verbs(self) -> &'static [(&'static str, Verb)] {
        match self {
            Kind::CasRegister => {
                &[(":read", Verb::Read), (":write", Verb::Write), (":cas", Verb::Swap)]
            }
            Kind::Kv => &[(":get", Verb::Read), (":put", Verb::Write), (":append", Verb::Append)],
            Kind::Mutex => &[(":acquire", Verb::Lock(true)), (":release", Verb::Lock(false))],
            Kind::Queue => &[(":enqueue", Verb::Insert), (":dequeue", Verb::Take)],
            Kind::Stack => &[(":push", Verb::Insert), (":pop", Verb::Take)],
            Kind::Set => &[
                (":add", Verb::Include(true)),
                (":remove", Verb::Include(false)),
                (":read", Verb::Read),
            ],
        }
    }

    /// `None` if this is no state of the model.
    fn state(self, value: Option<Value>, values: &mut Values) -> Option<State> {
        let mut elements = || {
            value
                .filter(|&value| value != NIL)
                .map_or(Some(Vec::new()), |value| values.elements(value))
        };
        Some(match self {
            Kind::CasRegister => State::Value(value.unwrap_or(NIL)),
            Kind::Kv => State::List(Sequence::default().pushed(
                value.filter(|&value| value != NIL).unwrap_or_else(|| values.intern(b"\"\"")),
            )),
            Kind::Mutex => State::Held(match values.text(value.unwrap_or(NIL)) {
                b"nil" | b"false" => false,
                b"true" => true,
                _ => return None,
            }),
            Kind::Queue | Kind::Stack => State::List(
                elements()?.into_iter().fold(Sequence::default(), |list, value| list.pushed(value)),
            ),
            Kind::Set => State::Set(
                elements()?
                    .into_iter()
                    .fold(Members::default(), |members, value| members.with(value, true)),
            ),
        })
    }
}

/// A model's operations, by the numbers that one history has for their names.
struct Verbs(Vec<(Value, Verb)>);

impl Verbs {
    fn new(kind: Kind, values: &mut Values) -> Verbs {
        Verbs(
            kind.verbs()
                .iter()
                .map(|&(name, verb)| (values.intern(name.as_bytes()), verb))
                .collect(),
        )
    }

    fn of(&self, operation: &Operation) -> Option<Verb> {
        self.0.iter().find(|(name, _)| *name == operation.function).map(|&(_, verb)| verb)
    }

    fn has_argument(&self, operation: &Operation) -> bool {
        !matches!(self.of(operation), Some(Verb::Read | Verb::Take | Verb::Lock(_)))
    }
}

/// What is needed to turn operations into steps.
struct Reading {
    kind: Kind,
    verbs: Verbs,
    nil_reads: Option<NilReads>,
    /// Whether `nil` is the initial value, or is ever stored.
    nil_is_a_value: bool,
    /// What a removal from an empty object may return.
    empty: Vec<Value>,
    pairs: HashMap<Value, Option<[Value; 2]>>,
    sets: HashMap<Value, Members>,
}

impl Reading {
    fn pair(&mut self, value: Value, values: &mut Values) -> Option<[Value; 2]> {
        *self.pairs.entry(value).or_insert_with(|| values.elements(value)?.try_into().ok())
    }

    /// Jepsen's independent objects have `[KEY VALUE]` for every value, even in a call that takes none.
    fn split_tuples(&mut self, History { operations, values, .. }: &mut History) {
        let are_pairs = operations.iter().all(|operation| {
            operation.key == NIL && self.pair(operation.argument, values).is_some()
        });
        let has_only_a_key = |operation: &Operation| {
            matches!(self.pairs[&operation.argument], Some([_, NIL]))
                || self.kind == Kind::CasRegister
        };
        if are_pairs
            && operations
                .iter()
                .any(|operation| !self.verbs.has_argument(operation) && has_only_a_key(operation))
        {
            for operation in operations {
                [operation.key, operation.argument] =
                    self.pair(operation.argument, values).expect("every argument is a pair");
                operation.result = self
                    .pair(operation.result, values)
                    .map_or(operation.result, |[_, result]| result);
            }
        }
    }

    fn note_stored(&mut self, History { operations, values, .. }: &mut History) {
        for operation in operations.iter().filter(|operation| operation.ending != Ending::Failed) {
            let stored = match self.verbs.of(operation) {
                Some(Verb::Write | Verb::Insert) => Some(operation.argument),
                Some(Verb::Swap) => self.pair(operation.argument, values).map(|[_, new]| new),
                _ => None,
            };
            self.nil_is_a_value |= stored == Some(NIL);
            self.empty.retain(|&marker| Some(marker) != stored);
        }
    }

    fn step(&mut self, operation: &Operation, values: &mut Values) -> Result<Step, (u32, String)> {
        let Operation { argument, lines: [first_line, last_line], .. } = *operation;
        let is_recorded = operation.ending == Ending::Returned
            && (operation.result != NIL || self.nil_reads != Some(NilReads::Unknown));
        let result = is_recorded.then_some(operation.result);
        let known = || Vec::from_iter(self.kind.verbs().iter().map(|(name, _)| *name)).join(", ");
        let verb = self.verbs.of(operation).ok_or_else(|| {
            (
                first_line,
                format!(
                    "the model has no operation {}; it has {}",
                    values.shown(operation.function),
                    known()
                ),
            )
        })?;
        Ok(match verb {
            Verb::Read
                if result == Some(NIL) && self.nil_reads.is_none() && !self.nil_is_a_value =>
            {
                let cause = "this read returns nil, which is neither the initial value nor ever written; add --nil-reads unknown \
                             if that means that it was not recorded, or --nil-reads value if it means that nothing was there";
                return Err((last_line, cause.to_owned()));
            }
            Verb::Read => {
                if let Some(result) = result
                    .filter(|result| self.kind == Kind::Set && !self.sets.contains_key(result))
                {
                    let Some(State::Set(members)) = self.kind.state(Some(result), values) else {
                        return Err((
                            last_line,
                            "a read of a set returns its elements, as #{1 2} or [1 2]".to_owned(),
                        ));
                    };
                    self.sets.insert(result, members);
                }
                Step::Read(result)
            }
            Verb::Write => Step::Write(argument),
            Verb::Swap => self
                .pair(argument, values)
                .map(|[old, new]| Step::Swap(old, new))
                .ok_or((first_line, "the value of :cas must be [OLD NEW]".to_owned()))?,
            Verb::Append => Step::Append(argument),
            Verb::Lock(holds) => Step::Lock(holds),
            Verb::Insert => Step::Insert(argument, 0),
            Verb::Take if result.is_some_and(|result| self.empty.contains(&result)) => {
                Step::FindEmpty
            }
            Verb::Take => Step::Take(result),
            Verb::Include(is_member) => Step::Include(argument, is_member),
        })
    }
}

impl Script {
    pub fn new(
        mut history: History,
        kind: Kind,
        initial: Option<&str>,
        nil_reads: Option<NilReads>,
    ) -> Result<Script, ReadError> {
        let given = initial
            .map(|text| {
                history.values.parse("--initial", if text.is_empty() { "\"\"" } else { text })
            })
            .transpose()?;
        let initial = kind.state(given, &mut history.values).ok_or_else(|| {
            ReadError::at_line(
                "--initial",
                1,
                if kind == Kind::Mutex {
                    "expected true for held, or false"
                } else {
                    "expected the elements, as [1 2]"
                },
            )
        })?;
        let mut reading = Reading {
            kind,
            verbs: Verbs::new(kind, &mut history.values),
            nil_reads,
            nil_is_a_value: given == Some(NIL) || initial == State::Value(NIL),
            empty: vec![NIL, history.values.intern(b":empty")],
            pairs: HashMap::default(),
            sets: HashMap::default(),
        };
        reading.split_tuples(&mut history);
        reading.note_stored(&mut history);
        let (mut objects, mut numbers) = (Vec::new(), HashMap::default());
        for (operation, position) in history.operations.iter().zip(0..) {
            let step = reading
                .step(operation, &mut history.values)
                .map_err(|(line, cause)| ReadError::at_line(&history.file, line.into(), cause))?;
            if operation.ending != Ending::Failed {
                let number = *numbers.entry(operation.key).or_insert(objects.len());
                objects.resize_with(numbers.len(), || Object {
                    calls: Vec::new(),
                    operations: Vec::new(),
                });
                let [invoked, completed] = operation.times.map(u64::from);
                objects[number].calls.push(Call {
                    operation: step,
                    invoked,
                    completed: (operation.ending == Ending::Returned).then_some(completed),
                });
                objects[number].operations.push(position);
            }
        }
        Ok(Script { history, kind, verbs: reading.verbs, initial, sets: reading.sets, objects })
    }

    pub(super) fn model(&self) -> Builtin<'_> {
        Builtin::new(self.kind, &self.history.values, self.initial.clone(), &self.sets)
    }

    /// What came back, if the operation is one that returns a value.
    pub fn result(&self, operation: &Operation) -> Option<Value> {
        (matches!(self.verbs.of(operation), Some(Verb::Read | Verb::Take))
            && operation.ending == Ending::Returned)
            .then_some(operation.result)
    }

    /// Such as `write 3` or `get "k" -> "v"`.
    pub fn describe(&self, operation: &Operation) -> String {
        let values = &self.history.values;
        let has_argument = self.verbs.has_argument(operation);
        let parts = [
            (" ", Some(operation.key).filter(|&key| key != NIL)),
            (" ", has_argument.then_some(operation.argument)),
            (" -> ", self.result(operation)),
        ];
        let mut text = values.text(operation.function)[1..].to_vec();
        for (separator, value) in
            parts.into_iter().filter_map(|(separator, value)| Some((separator, value?)))
        {
            text.extend_from_slice(separator.as_bytes());
            text.extend_from_slice(values.text(value));
        }
        printable(&text)
    }

    /// For a read of a set, the elements of `expected` that it lacks, and those that it has beyond them.
    pub fn difference(&self, operation: &Operation, expected: &str) -> Option<[Vec<String>; 2]> {
        let (values, returned) = (&self.history.values, self.sets.get(&self.result(operation)?)?);
        let mut own = values.clone();
        let expected = own.parse("", expected).ok().and_then(|expected| own.elements(expected))?;
        let differs = expected
            .iter()
            .fold(returned.clone(), |members, &value| members.with(value, !returned.has(value)));
        let those = |is_returned: bool| {
            (0..values.len())
                .filter(|&value| differs.has(value) && returned.has(value) == is_returned)
                .map(|value| values.shown(value))
                .collect()
        };
        Some([those(false), those(true)])
    }

    pub fn keys(&self) -> usize {
        self.objects.len()
    }
}
