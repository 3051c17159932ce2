//! What a command took: its stages, and the counters of each node.

use std::fmt;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Table, bytes, count, seconds};
use crate::solver::{Counters, Traffic};

#[derive(Clone, Debug, Default)]
pub(crate) struct Statistics {
    /// Facts about the run, such as its transport.
    pub notes: Map<String, Value>,
    pub stages: Vec<(&'static str, Duration)>,
    pub nodes: Vec<Counters>,
}

impl Statistics {
    pub fn to_json(&self) -> Value {
        let mut object = self.notes.clone();
        let stages: Map<_, _> = self
            .stages
            .iter()
            .map(|(stage, time)| ((*stage).to_owned(), json!(time.as_secs_f64())))
            .collect();
        object.insert("seconds".into(), stages.into());
        if !self.nodes.is_empty() {
            object.insert("total".into(), counters_to_json(&self.nodes.iter().copied().sum()));
            object.insert("nodes".into(), self.nodes.iter().map(counters_to_json).collect());
        }
        object.into()
    }
}

fn counters_to_json(counters: &Counters) -> Value {
    let traffic =
        |traffic: Traffic| json!({ "messages": traffic.messages, "batches": traffic.batches });
    json!({
        "variables": counters.variables,
        "edges": counters.edges,
        "dependencies": counters.dependencies,
        "exp": traffic(counters.exp),
        "evl": traffic(counters.evl),
        "evidence": traffic(counters.evidence),
        "remainder": traffic(counters.remainder),
        "crossing_messages": counters.crossing,
        "crossing_bytes": counters.crossing_bytes,
        "termination_messages": counters.termination,
        "busy_seconds": counters.busy.as_secs_f64(),
        "idle_seconds": counters.idle.as_secs_f64(),
        "memory_bytes": counters.memory,
    })
}

type Kind = (&'static str, fn(&Counters) -> Traffic);

const KINDS: [Kind; 4] = [
    ("Exp", |node| node.exp),
    ("Evl", |node| node.evl),
    ("evidence", |node| node.evidence),
    ("remainder", |node| node.remainder),
];

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Counters = self.nodes.iter().copied().sum();
        let kinds = || {
            KINDS
                .iter()
                .enumerate()
                .filter(|(position, (_, of))| *position < 2 || of(&total).messages > 0)
        };
        let mut table = Table::default();
        let traffic = kinds().flat_map(|(_, (name, _))| [*name, "batches"]);
        table.row(["node", "variables", "edges", "stored"].into_iter().chain(traffic).chain([
            "termination",
            "busy",
            "idle",
            "memory",
        ]));
        let rows = self.nodes.iter().enumerate().map(|(id, node)| (id.to_string(), node));
        for (name, node) in rows.chain((self.nodes.len() > 1).then(|| ("all".to_owned(), &total))) {
            let traffic = kinds().flat_map(|(_, (_, of))| [of(node).messages, of(node).batches]);
            let counts = [node.variables, node.edges, node.dependencies]
                .into_iter()
                .chain(traffic)
                .chain([node.termination]);
            table.row([name].into_iter().chain(counts.map(count)).chain([
                seconds(node.busy),
                seconds(node.idle),
                bytes(node.memory),
            ]));
        }
        if !self.nodes.is_empty() {
            write!(formatter, "{table}")?;
        }
        for (name, value) in &self.notes {
            let quantity = match name.rsplit_once('_') {
                Some((name, "bytes")) => value.as_u64().map(|value| (name, bytes(value))),
                Some((name, "seconds")) => {
                    value.as_f64().map(|value| (name, seconds(Duration::from_secs_f64(value))))
                }
                _ => None,
            };
            let (name, value) = quantity.unwrap_or_else(|| {
                (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            });
            writeln!(formatter, "{}: {value}", name.replace('_', " "))?;
        }
        let stages: Vec<String> =
            self.stages.iter().map(|(stage, time)| format!("{stage} {}", seconds(*time))).collect();
        writeln!(formatter, "time: {}", stages.join(", "))
    }
}
