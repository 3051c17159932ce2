//! Clients of a correct object, each of whose calls takes effect at some moment while it lasts.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Write};

use super::{Dice, Recipe};
use crate::linearize::Kind;

const VALUES: usize = 5;
const KEYS: usize = 10;
/// A value that is never written.
const STRAY: &str = "-1";

#[derive(Clone, Default)]
struct Objects {
    register: Option<usize>,
    strings: [String; KEYS],
    is_held: bool,
    list: VecDeque<u64>,
    set: BTreeSet<usize>,
}

#[derive(Clone)]
struct Request {
    function: &'static str,
    /// The key or the old value, and the new value.
    numbers: [usize; 2],
    serial: u64,
    /// Once it has taken effect: whether it succeeded, and its result if it has one.
    outcome: Option<(bool, Option<String>)>,
}

impl Request {
    fn new(kind: Kind, serial: u64, objects: &Objects, dice: &mut Dice) -> Request {
        let functions: &[&str] = match kind {
            Kind::CasRegister => &["read", "write", "cas"],
            Kind::Kv => &["get", "get", "get", "append", "append", "append", "append", "put"],
            Kind::Mutex => &["acquire", "release"],
            Kind::Queue => &["dequeue", "dequeue", "enqueue", "enqueue"]
                [..4 - usize::from(objects.list.len() > VALUES)],
            Kind::Stack => {
                &["pop", "pop", "push", "push"][..4 - usize::from(objects.list.len() > VALUES)]
            }
            Kind::Set => &["read", "add", "remove"],
        };
        let numbers =
            [dice.below(if kind == Kind::Kv { KEYS } else { VALUES }), dice.below(VALUES)];
        Request { function: functions[dice.below(functions.len())], numbers, serial, outcome: None }
    }

    fn apply(&self, kind: Kind, objects: &mut Objects) -> (bool, Option<String>) {
        let ([old, new], Objects { register, strings, is_held, list, set }) =
            (self.numbers, objects);
        let shown = |value: Option<String>| (true, Some(value.unwrap_or("nil".to_owned())));
        match self.function {
            "read" if kind == Kind::Set => {
                return shown(Some(format!("{:?}", Vec::from_iter(&*set))));
            }
            "read" => return shown(register.map(|value| value.to_string())),
            "get" => return shown(Some(format!("{:?}", strings[old]))),
            "dequeue" => return shown(list.pop_front().map(|value| value.to_string())),
            "pop" => return shown(list.pop_back().map(|value| value.to_string())),
            "cas" if *register != Some(old) => return (false, None),
            "acquire" | "release" => {
                return (std::mem::replace(is_held, self.function == "acquire") != *is_held, None);
            }
            "write" | "cas" => *register = Some(new),
            "put" => strings[old] = format!("{};", self.serial),
            "append" => strings[old] += &format!("{};", self.serial),
            "add" => _ = set.insert(new),
            "remove" => _ = set.remove(&new),
            _ => list.push_back(self.serial),
        }
        (true, None)
    }

    fn write(
        &self,
        process: u64,
        phase: &str,
        result: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let ([old, new], function) = (self.numbers, self.function);
        let key = if ["get", "put", "append"].contains(&function) {
            format!(", :key \"{old}\"")
        } else {
            String::new()
        };
        let argument = match function {
            "write" | "add" | "remove" => new.to_string(),
            "cas" => format!("[{old} {new}]"),
            "put" | "append" => format!("\"{};\"", self.serial),
            "enqueue" | "push" => self.serial.to_string(),
            _ => "nil".to_owned(),
        };
        writeln!(
            out,
            "{{:process {process}, :type :{phase}, :f :{function}{key}, :value {}}}",
            result.unwrap_or(&argument)
        )
    }
}

/// `crashes` of the calls never return. The bug: one late call returns what was never written or, on a mutex, many acquire it.
pub(crate) fn write_history(
    recipe: &Recipe,
    kind: Kind,
    clients: usize,
    crashes: u64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut dice, mut objects) = (Dice::new(recipe.seed), Objects::default());
    let mut calls: Vec<(u64, Option<Request>)> =
        (0..clients as u64).map(|process| (process, None)).collect();
    let (mut begun, mut ended, mut crashed) = (0, 0, 0);
    while ended < recipe.length {
        let (process, call) = &mut calls[dice.below(clients)];
        match call {
            None if begun == recipe.length => {}
            None => {
                begun += 1;
                call.insert(Request::new(kind, begun, &objects, &mut dice))
                    .write(*process, "invoke", None, out)?;
            }
            Some(request @ Request { outcome: None, .. }) => {
                request.outcome = Some(request.apply(kind, &mut objects))
            }
            Some(request @ Request { outcome: Some(_), .. }) => {
                let (has_succeeded, result) = request.outcome.take().unwrap_or_default();
                if ended * (crashes + 1) >= (crashed + 1) * recipe.length {
                    request.write(*process, "info", None, out)?;
                    (*process, crashed) = (*process + clients as u64, crashed + 1);
                } else {
                    request.write(
                        *process,
                        if has_succeeded { "ok" } else { "fail" },
                        result.as_deref(),
                        out,
                    )?;
                }
                (*call, ended) = (None, ended + 1);
                if recipe.has_bug && ended == recipe.late().max(1) {
                    write_fault(
                        kind,
                        clients as u64 * (crashes + 1),
                        clients as u64 + crashes,
                        out,
                    )?;
                }
            }
        }
    }
    Ok(())
}

/// `excuses` is the most calls that could release a mutex meanwhile.
fn write_fault(kind: Kind, process: u64, excuses: u64, out: &mut dyn Write) -> io::Result<()> {
    let (function, result, times) = match kind {
        Kind::CasRegister => ("read", STRAY.to_owned(), 1),
        Kind::Kv => ("get", format!("\"{STRAY}\""), 1),
        Kind::Mutex => ("acquire", "nil".to_owned(), excuses + 2),
        Kind::Queue => ("dequeue", STRAY.to_owned(), 1),
        Kind::Stack => ("pop", STRAY.to_owned(), 1),
        Kind::Set => ("read", format!("[{STRAY}]"), 1),
    };
    let request = Request { function, numbers: [0; 2], serial: 0, outcome: None };
    (0..times).try_for_each(|_| {
        request
            .write(process, "invoke", None, out)
            .and_then(|()| request.write(process, "ok", Some(&result), out))
    })
}
