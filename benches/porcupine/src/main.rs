//! Does with porcupine-rs what `dsolve linearize --model MODEL [OPTIONS] HISTORY` does.
//! It reads only well-formed histories, of registers, strings and queues.

use std::collections::{HashMap, VecDeque};
use std::sync::OnceLock;

use porcupine_rs::{Model, Operation, check_operations};

type Text = &'static str;

static INITIAL: OnceLock<Text> = OnceLock::new();

#[derive(Clone, Debug)]
struct Call {
    function: Text,
    key: Text,
    arguments: [Text; 2],
    result: Option<Text>,
}

trait Object: Clone + Send + Sync + std::fmt::Debug + std::hash::Hash + Eq {
    fn initial() -> Self;
    fn after(&self, call: &Call) -> Option<Self>;
}

impl Object for Text {
    fn initial() -> Text {
        INITIAL.wait()
    }

    fn after(&self, call: &Call) -> Option<Text> {
        match call.function {
            ":read" => call.result.is_none_or(|result| result == *self).then_some(self),
            ":write" => Some(call.arguments[0]),
            _ if *self == call.arguments[0] => Some(call.arguments[1]),
            // One that never returned may have failed.
            _ => call.result.is_none().then_some(self),
        }
    }
}

impl Object for String {
    fn initial() -> String {
        String::new()
    }

    fn after(&self, call: &Call) -> Option<String> {
        match call.function {
            ":get" => call.result.is_none_or(|result| result == self).then(|| self.clone()),
            ":put" => Some(call.arguments[0].to_owned()),
            _ => Some([self, call.arguments[0]].concat()),
        }
    }
}

impl Object for VecDeque<Text> {
    fn initial() -> Self {
        VecDeque::new()
    }

    fn after(&self, call: &Call) -> Option<Self> {
        let mut next = self.clone();
        let taken = match call.function {
            ":dequeue" => next.pop_front(),
            ":pop" => next.pop_back(),
            _ => {
                next.push_back(call.arguments[0]);
                return Some(next);
            }
        };
        call.result.is_none_or(|result| result == taken.unwrap_or("nil")).then_some(next)
    }
}

#[derive(Clone)]
struct Keyed<O>(O);

impl<O: Object> Model for Keyed<O> {
    type State = Option<O>;
    type Op = Call;
    type Metadata = ();

    fn partition_operations(history: &[Operation<Self>]) -> Vec<Vec<Operation<Self>>> {
        let mut by_key = HashMap::<Text, Vec<_>>::new();
        history.iter().for_each(|call| by_key.entry(call.op.key).or_default().push(call.clone()));
        by_key.into_values().collect()
    }

    fn init() -> Option<O> {
        Some(O::initial())
    }

    fn step(state: &Option<O>, call: &Call) -> (bool, Option<O>) {
        let next = state.as_ref().and_then(|state| state.after(call));
        (next.is_some(), next)
    }
}

/// Strings lose their quotes, and brackets other than braces are blanks.
fn words(mut text: Text) -> impl Iterator<Item = Text> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start_matches(|letter: char| {
                letter.is_whitespace() || ",[]()".contains(letter)
            });
            let length = match text.as_bytes().first()? {
                b';' => text.find('\n').unwrap_or(text.len()),
                b'{' | b'}' => 1,
                b'"' => {
                    (1..text.len()).find(|&at| {
                        text.as_bytes()[at] == b'"' && text.as_bytes()[at - 1] != b'\\'
                    })? + 1
                }
                _ => text
                    .find(|letter: char| letter.is_whitespace() || ",[](){}".contains(letter))
                    .unwrap_or(text.len()),
            };
            let word;
            (word, text) = text.split_at(length);
            if !word.starts_with(';') {
                return Some(word.trim_matches('"'));
            }
        }
    })
}

/// The process, type, function, key and two values of each event.
fn events(text: Text) -> Vec<[Text; 6]> {
    if text.starts_with("INFO") {
        let event = |line: Text| {
            let mut words = words(line).skip(3);
            [0, 1, 2, 3, 4, 5].map(|field| if field == 3 { "" } else { words.next().unwrap_or("") })
        };
        return text.lines().map(event).collect();
    }
    let (mut events, mut event, mut depth, mut slot) = (Vec::new(), [""; 6], 0, None);
    for word in words(text) {
        match (
            word,
            [":process", ":type", ":f", ":key", ":value"].iter().position(|name| *name == word),
        ) {
            ("{", _) => depth += 1,
            ("}", _) => {
                depth -= 1;
                events.extend((depth == 0).then(|| std::mem::take(&mut event)));
            }
            (_, Some(field)) if depth == 1 => slot = Some(field),
            _ => {
                if let Some(field) = slot.take() {
                    (event[field], slot) = (word, (field == 4).then_some(5));
                }
            }
        }
    }
    events
}

fn check<O: Object>(text: Text, nil_is_unknown: bool) -> bool {
    let (mut history, mut open) = (Vec::<Option<Operation<Keyed<O>>>>::new(), HashMap::new());
    for ([process, kind, function, key, first, second], time) in events(text).into_iter().zip(0..) {
        if kind == ":invoke" {
            let op = Call { function, key, arguments: [first, second], result: None };
            open.insert(process, history.len());
            history.push(Some(Operation {
                client_id: None,
                call_time: time,
                return_time: i64::MAX,
                op,
                metadata: None,
            }));
        } else if let Some(call) =
            open.remove(process).and_then(|position| history[position].take().zip(Some(position)))
        {
            let (mut call, position) = call;
            if kind == ":ok" {
                (call.return_time, call.op.result) =
                    (time, Some(first).filter(|&result| result != "nil" || !nil_is_unknown));
            }
            history[position] = (kind != ":fail").then_some(call);
        }
    }
    check_operations(&Vec::from_iter(history.into_iter().flatten()))
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<Text> = std::env::args().map(|argument| &*argument.leak()).collect();
    let option = |name: &str| arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    INITIAL.get_or_init(|| option("--initial").unwrap_or("nil"));
    let text: Text = std::fs::read_to_string(arguments[arguments.len() - 1])?.leak();
    let check = match option("--model") {
        Some("cas-register") => check::<Text>,
        Some("kv") => check::<String>,
        Some("queue" | "stack") => check::<VecDeque<Text>>,
        _ => return Err(std::io::Error::other("no such model")),
    };
    println!("{}", check(text, option("--nil-reads") == Some("unknown")));
    Ok(())
}
