use proptest::prelude::*;

use super::*;
use crate::Solver;

type Event = (usize, String);

/// Draws that would end no block, or release no lock, are dropped.
fn traces() -> impl Strategy<Value = Vec<Event>> {
    let operations = [
        "r(x)",
        "r(x)",
        "w(x)",
        "r(a_name_of_many_bytes)",
        "w(a_name_of_many_bytes)",
        "w(y)",
        "acq(x)",
        "rel(x)",
        "begin",
        "begin",
        "end",
        "fork(T2)",
        "join(1)",
    ];
    prop::collection::vec((0..3usize, prop::sample::select(operations.to_vec())), 1..18).prop_map(
        |draws| {
            let mut counts = [[0; 2]; 3];
            let is_possible = |&(thread, operation): &(usize, &str)| {
                let count = &mut counts[thread][usize::from(operation.contains('('))];
                match operation {
                    "begin" | "acq(x)" => *count += 1,
                    "end" | "rel(x)" if *count == 0 => return false,
                    "end" | "rel(x)" => *count -= 1,
                    _ => {}
                }
                true
            };
            [(0, "r(z)")]
                .into_iter()
                .chain(draws.into_iter().filter(is_possible))
                .map(|(thread, operation)| (thread, operation.to_owned()))
                .collect()
        },
    )
}

fn conflict((thread, one): &Event, (other_thread, other): &Event) -> bool {
    let is_access = |operation: &str| operation.starts_with("r(") || operation.starts_with("w(");
    let is_locking = |operation: &str| operation.starts_with("acq") || operation.starts_with("rel");
    thread == other_thread
        || (is_access(one)
            && is_access(other)
            && one[1..] == other[1..]
            && (one.starts_with('w') || other.starts_with('w')))
        || (is_locking(one) && is_locking(other))
        || (one == "fork(T2)" && *other_thread == 2)
        || (other == "join(1)" && *thread == 1)
}

/// By event: the first event of its transaction.
fn transactions(trace: &[Event]) -> Vec<usize> {
    let mut blocks = [(0, 0); 3];
    let first = |(position, (thread, operation)): (usize, &Event)| {
        let (depth, first) = &mut blocks[*thread];
        *first = if *depth == 0 { position } else { *first };
        *depth += i32::from(operation == "begin") - i32::from(operation == "end");
        *first
    };
    trace.iter().enumerate().map(first).collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(2000))]

    #[test]
    fn agrees_with_the_full_conflict_graph(trace in traces()) {
        let (owners, mut reaches) = (transactions(&trace), [0u32; 20]);
        for (earlier, later) in (0..trace.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later))) {
            reaches[owners[earlier]] |= u32::from(owners[earlier] != owners[later] && conflict(&trace[earlier], &trace[later])) << owners[later];
        }
        for (via, from) in (0..400).map(|pair| (pair / 20, pair % 20)) {
            reaches[from] |= reaches[via] * (reaches[from] >> via & 1);
        }
        let has_cycle = (0..20).any(|own| reaches[own] >> own & 1 == 1);
        let input = Input::from_bytes("f", trace.iter().map(|(thread, operation)| format!("T{thread}|{operation}|7\n")).collect::<String>());
        let (graph, _) = Transactions::read(&input).unwrap();
        prop_assert_eq!(Solver::new(&graph).solve(Transactions::ROOT).unwrap().value, !has_cycle);
        if has_cycle {
            let Violation { conflicts, blamed } = Violation::find(&graph, &input).unwrap();
            let pairs = Vec::from_iter(conflicts.iter().map(|pair| pair.each_ref().map(|line| line.line as usize - 1)));
            for (&[from, to], &[next, _]) in pairs.iter().zip(pairs.iter().cycle().skip(1)) {
                prop_assert!(from < to && conflict(&trace[from], &trace[to]) && trace[to].0 == trace[next].0 && owners[to] <= owners[next]);
            }
            if let Some(begin) = blamed {
                prop_assert!(begin.operation == "begin" && pairs.as_flattened().is_sorted());
                prop_assert_eq!(owners[pairs[pairs.len() - 1][1]], begin.line as usize - 1);
            }
        }
    }
}
