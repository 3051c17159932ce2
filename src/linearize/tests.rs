use std::collections::BTreeSet;

use clap::ValueEnum;
use proptest::prelude::*;

use super::*;
use crate::format::Input;
use crate::format::history::read_history;
use crate::recordings::{Recipe, write_history};

fn script(text: &[u8], kind: Kind) -> Script {
    Script::new(read_history(&Input::from_bytes("f", text)).unwrap(), kind, None, None).unwrap()
}

fn decide(recorded: &Recorded<'_>) -> Option<Finding> {
    recorded
        .decide(true, |orders| {
            solver(orders, &Options::default()).solve(orders.root()).map(|solution| solution.value)
        })
        .unwrap()
}

#[derive(Clone, Debug)]
struct Literal {
    key: u8,
    function: &'static str,
    arguments: [u8; 2],
    /// `None` is any.
    result: Option<Vec<u8>>,
    span: [usize; 2],
}

const NEVER: usize = usize::MAX;

/// Every object is a list of digits, and so is every result.
fn apply(call: &Literal, mut state: Vec<u8>) -> Option<Vec<u8>> {
    let [value, new] = call.arguments;
    let result = match call.function {
        "read" | "get" => Some(state.clone()),
        "dequeue" => Some(state.drain(..state.len().min(1)).collect()),
        "pop" => Some(Vec::from_iter(state.pop())),
        "cas" => return (state == [value]).then(|| vec![new]),
        "acquire" => return state.is_empty().then(|| vec![1]),
        "release" => return state.pop().map(|_| state),
        "write" | "put" => return Some(vec![value]),
        "add" => {
            return Some(
                BTreeSet::from_iter(state.into_iter().chain([value])).into_iter().collect(),
            );
        }
        "remove" => return Some(state.into_iter().filter(|&member| member != value).collect()),
        _ => return Some([state, vec![value]].concat()),
    };
    (call.result.is_none() || call.result == result).then_some(state)
}

/// By trying all orders: whether the returns up to `until` can be explained.
fn is_explained(calls: &[Literal], states: [Vec<u8>; 2], until: usize) -> bool {
    let deadline = calls.iter().map(|call| call.span[1]).min().unwrap_or(NEVER);
    deadline > until
        || (0..calls.len()).filter(|&next| calls[next].span[0] < deadline).any(|next| {
            let (mut rest, mut states) = (calls.to_vec(), states.clone());
            let call = rest.remove(next);
            apply(&call, states[call.key as usize].clone()).is_some_and(|state| {
                states[call.key as usize] = state;
                is_explained(&rest, states, until)
            })
        })
}

fn spelled(kind: Kind, digits: &[u8]) -> String {
    let words = Vec::from_iter(digits.iter().map(u8::to_string));
    match kind {
        Kind::Kv => format!("\"{}\"", words.concat()),
        Kind::Set => format!("#{{{}}}", words.join(" ")),
        _ => words.first().cloned().unwrap_or("nil".to_owned()),
    }
}

/// Each draw is an event of one of three clients.
fn history(kind: Kind, draws: &[[u8; 6]]) -> (String, Vec<Literal>) {
    let functions: &[&str] = match kind {
        Kind::CasRegister => &["read", "write", "cas", "write"],
        Kind::Kv => &["get", "put", "append", "append"],
        Kind::Mutex => &["acquire", "release"],
        Kind::Queue => &["enqueue", "dequeue"],
        Kind::Stack => &["push", "pop"],
        Kind::Set => &["read", "add", "remove", "add"],
    };
    let (mut text, mut calls, mut open) = (String::new(), Vec::<Option<Literal>>::new(), [None; 3]);
    for (time, &[client, choice, one, other, length, key]) in draws.iter().enumerate() {
        let (slot, arguments) = (&mut open[client as usize % 3], [one % 2, other % 2]);
        let number = slot.take().unwrap_or_else(|| {
            calls.push(Some(Literal {
                key: u8::from(key % 5 == 0),
                function: functions[choice as usize % functions.len()],
                arguments,
                result: None,
                span: [time, NEVER],
            }));
            *slot.insert(calls.len() - 1)
        });
        let call = calls[number].as_mut().unwrap();
        let phase = if slot.is_some() {
            "invoke"
        } else {
            ["ok", "ok", "ok", "ok", "ok", "info", "info", "fail"][choice as usize % 8]
        };
        let mut value = if call.function == "cas" {
            format!("{:?}", call.arguments)
        } else {
            call.arguments[0].to_string()
        };
        if phase == "ok" {
            let mut digits = arguments[..(length as usize % 3)
                .min(if matches!(kind, Kind::Kv | Kind::Set) { 2 } else { 1 })]
                .to_vec();
            digits = if kind == Kind::Set {
                BTreeSet::from_iter(digits).into_iter().collect()
            } else {
                digits
            };
            value = spelled(kind, &digits);
            (call.result, call.span[1]) = (Some(digits), time);
        }
        text += &format!(
            "{{:process {} :type :{phase} :f :{} :key {} :value {value}}}\n",
            client % 3,
            call.function,
            call.key
        );
        calls[number].take_if(|_| phase == "fail");
    }
    (text, calls.into_iter().flatten().collect())
}

proptest! {
    #![proptest_config(crate::testing::seeded(4000))]

    #[test]
    fn agrees_with_all_orders(kind in prop::sample::select(Kind::value_variants()), draws in prop::collection::vec(any::<[u8; 6]>(), 1..16)) {
        let (text, mut calls) = history(kind, &draws);
        let first = (0..draws.len()).find(|&until| !is_explained(&calls, Default::default(), until));
        let script = script(text.as_bytes(), kind);
        let recorded = Recorded::new(&script);
        let Some(finding) = decide(&recorded) else {
            prop_assert_eq!(first, None, "{}", text);
            let order = recorded.order(&Options::default()).unwrap();
            let times = order.iter().map(|&position| script.history.operations[position as usize].times[0] as usize);
            let in_order = Vec::from_iter(times.zip(0..).map(|(time, turn)| Literal { span: [2 * turn, 2 * turn + 1], ..calls.iter().find(|call| call.span[0] == time).unwrap().clone() }));
            prop_assert!(is_explained(&in_order, Default::default(), NEVER - 1));
            return Ok(());
        };
        let time = script.history.operations[finding.operation].times[1] as usize;
        prop_assert!(first.is_some_and(|first| first == time || !finding.is_first), "{:?} {:?}\n{}", first, finding, text);
        let (target, (possible, is_all)) = (calls.iter().position(|call| call.span[1] == time).unwrap(), recorded.alternatives(&finding, &Options::default()).unwrap());
        if first == Some(time) && matches!(calls[target].function, "read" | "dequeue" | "pop") && kind != Kind::Set {
            let is_possible = |digits: &Vec<u8>| {
                calls[target].result = Some(digits.clone());
                is_explained(&calls, Default::default(), time)
            };
            let expected = Vec::from_iter([vec![0], vec![1], vec![]].into_iter().filter(is_possible).map(|digits| spelled(kind, &digits)));
            prop_assert!(!is_all || possible == expected, "{:?} {:?}\n{}", possible, expected, text);
        }
    }
}

#[test]
fn generated_histories_are_legal_unless_they_have_the_bug() {
    for (&kind, has_bug) in
        Kind::value_variants().iter().flat_map(|kind| [(kind, false), (kind, true)])
    {
        let mut text = Vec::new();
        write_history(&Recipe { length: 200, seed: 1, has_bug }, kind, 3, 2, &mut text).unwrap();
        assert_eq!(decide(&Recorded::new(&script(&text, kind))).is_some(), has_bug, "{kind:?}");
    }
}

#[test]
fn a_hundred_calls_may_overlap_and_a_queue_may_be_long() {
    let events = |phase: &str, function: &str, values: &mut dyn Iterator<Item = u32>| {
        values.map(|value| format!("{value} :{phase} :{function} {value}\n")).collect::<String>()
    };
    let overlapping = [
        events("invoke", "read", &mut (1..100)),
        (1..100).map(|value| format!("0 :invoke :write {value}\n0 :ok :write {value}\n")).collect(),
        events("ok", "read", &mut (1..100).rev()),
    ];
    let long = ["enqueue", "dequeue"].map(|function| {
        (0..50_000)
            .map(|value| format!("0 :invoke :{function} {value}\n0 :ok :{function} {value}\n"))
            .collect::<String>()
    });
    for (text, kind, length) in
        [(overlapping.concat(), Kind::CasRegister, 198), (long.concat(), Kind::Queue, 100_000)]
    {
        let script = script(text.as_bytes(), kind);
        assert_eq!(Recorded::new(&script).order(&Options::default()).unwrap().len(), length);
    }
}
