//! After a violation of atomicity: a short cycle of transactions, its events, and whom to blame.
//!
//! A transaction is to blame if the cycle passes through each of the others in the order of their
//! events: then one of its own events causes a later one by way of other threads, so it cannot be
//! serialised whatever the others do (Flanagan, Freund and Yi, 2008).

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::encode::transactions::{Cause, Conflicts, Transaction, Transactions};
use crate::format::rapid::{read_lines, read_trace};
use crate::format::{Input, ReadError};
use crate::scc::for_each_component;

/// The transactions of a cycle that are tried for the blame.
const MOST_SUSPECTS: usize = 64;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Line {
    pub line: u32,
    pub thread: String,
    pub operation: String,
    pub location: String,
}

pub(crate) struct Violation {
    /// Pairs of conflicting events. Each pair's first is in the thread of the second before it.
    pub conflicts: Vec<[Line; 2]>,
    /// The `begin` of the transaction to blame, which the cycle starts and ends in.
    pub blamed: Option<Line>,
}

/// An edge by the lines of its two events.
type Link = ([u32; 2], Cause);

/// The shortest cycle through the oldest transaction that is on one, in the order of its edges.
fn cycle(graph: &Transactions) -> Vec<Transaction> {
    let mut oldest = Transaction::MAX;
    for_each_component(
        graph.count + 1,
        0..graph.count + 1,
        |transaction| graph.predecessors.of(transaction),
        |members| {
            oldest = members
                .iter()
                .copied()
                .filter(|_| members.len() > 1)
                .fold(oldest, Transaction::min);
        },
    );
    let (mut queue, mut next) = (VecDeque::from([oldest]), HashMap::default());
    while let Some(later) = queue.pop_front().filter(|_| !next.contains_key(&oldest)) {
        for &earlier in graph.predecessors.of(later).iter().filter(|&&earlier| earlier >= oldest) {
            next.entry(earlier).or_insert_with(|| {
                queue.push_back(earlier);
                later
            });
        }
    }
    std::iter::successors(Some(oldest), |transaction| {
        Some(next[transaction]).filter(|&next| next != oldest)
    })
    .collect()
}

/// One of the links of each step, from step `first` on, that leaves each transaction no sooner than it was entered.
fn in_order(links: &[Vec<Link>], first: usize) -> Option<Vec<Link>> {
    let mut entered = 0;
    let choose = |links: &Vec<Link>| {
        let link = *links.iter().find(|([from, _], _)| *from >= entered)?;
        entered = link.0[1];
        Some(link)
    };
    links[first..].iter().chain(&links[..first]).map(choose).collect()
}

impl Violation {
    /// Reads the trace again, since the graph has neither lines nor text.
    pub fn find(graph: &Transactions, input: &Input) -> Result<Violation, ReadError> {
        let cycle = cycle(graph);
        let steps: HashMap<Transaction, usize> = cycle.iter().copied().zip(0..).collect();
        let (mut conflicts, mut links, mut begins) =
            (Conflicts::new(), vec![Vec::<Link>::new(); cycle.len()], vec![0; cycle.len()]);
        let (oldest, youngest) = (cycle[0], cycle.iter().copied().fold(0, Transaction::max));
        read_trace(input, |batch| {
            let firsts = batch.events.iter().filter(|event| event.begins_a_transaction());
            for (event, transaction) in firsts
                .zip(conflicts.transactions + 1..)
                .filter(|(_, own)| (oldest..=youngest).contains(own))
            {
                steps.get(&transaction).into_iter().for_each(|&step| begins[step] = event.line);
            }
            conflicts.add(&batch, |earlier, later, cause| {
                if (oldest..=youngest).contains(&later.transaction)
                    && let Some(&step) = steps
                        .get(&earlier.transaction)
                        .filter(|&&step| cycle[(step + 1) % cycle.len()] == later.transaction)
                {
                    links[step].push(([earlier.line, later.line], cause));
                }
            });
        })?;
        if links.iter().any(Vec::is_empty) {
            return Err(input.refused("the file has changed while it was read"));
        }
        let blamed = (0..cycle.len().min(MOST_SUSPECTS))
            .find_map(|step| Some((begins[step], in_order(&links, step)?)));
        let (begin, chosen) = blamed.map_or_else(
            || (None, links.iter().map(|links| links[0]).collect()),
            |(begin, chosen)| (Some(begin), chosen),
        );
        let pairs = Vec::from_iter(
            chosen
                .into_iter()
                .filter(|&(_, cause)| cause == Cause::Conflict)
                .map(|(lines, _)| lines),
        );
        let lines = texts(input, pairs.iter().flatten().copied().chain(begin).collect())?;
        Ok(Violation {
            conflicts: pairs.iter().map(|pair| pair.map(|line| lines[&line].clone())).collect(),
            blamed: begin.map(|line| lines[&line].clone()),
        })
    }
}

fn texts(input: &Input, mut wanted: Vec<u32>) -> Result<HashMap<u32, Line>, ReadError> {
    wanted.sort_unstable();
    wanted.dedup();
    let texts = read_lines(input, &wanted)?.into_iter().zip(wanted);
    Ok(texts
        .map(|([thread, operation, location], line)| {
            (line, Line { line, thread, operation, location })
        })
        .collect())
}
