//! Every figure of a report, declared once for the terminal, the page, JSON and CSV.

use std::time::Duration;

use serde_json::Value;

use super::{Figures, Origin};
use crate::report::{bytes, count, seconds};

#[derive(Clone, Copy)]
enum Unit {
    Count,
    Seconds,
    Ratio,
    Share,
    SmallShare,
    Bytes,
    PerSecond,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Headline,
    Detail,
}

pub(super) struct Column {
    pub key: &'static str,
    pub heading: &'static str,
    pub part: Part,
    /// Whether a simulation has it too.
    is_simulated: bool,
    unit: Unit,
    value: fn(&Figures) -> f64,
}

const fn column(
    key: &'static str,
    heading: &'static str,
    part: Part,
    unit: Unit,
    value: fn(&Figures) -> f64,
) -> Column {
    Column { key, heading, part, is_simulated: true, unit, value }
}

const fn measured(column: Column) -> Column {
    Column { is_simulated: false, ..column }
}

#[rustfmt::skip]
static COLUMNS: [Column; 16] = {
    use Part::*;
    use Unit::*;
    [
        measured(column("os_threads", "threads", Headline, Count, |figures| figures.run.os_threads)),
        column("seconds", "time", Headline, Seconds, |figures| figures.run.seconds),
        measured(column("least_seconds", "least", Headline, Seconds, |figures| figures.least_seconds)),
        measured(column("most_seconds", "most", Headline, Seconds, |figures| figures.most_seconds)),
        column("speedup", "speedup", Headline, Ratio, |figures| figures.speedup),
        column("efficiency", "efficiency", Headline, Share, Figures::efficiency),
        column("variables", "variables", Detail, Count, |figures| figures.run.variables),
        column("edges", "edges", Detail, Count, |figures| figures.run.edges),
        column("edges_per_second", "edges/s", Detail, PerSecond, |figures| figures.run.edges / figures.run.seconds),
        column("imbalance", "imbalance", Detail, Ratio, imbalance),
        column("idle_share", "idle", Detail, Share, |figures| (1.0 - figures.mean_busy() / figures.run.seconds).max(0.0)),
        column("messages", "messages", Detail, Count, |figures| figures.run.messages),
        column("bytes_sent", "sent", Detail, Bytes, |figures| figures.run.bytes),
        column("termination_share", "termination", Detail, SmallShare, termination_share),
        column("table_bytes", "tables", Detail, Bytes, |figures| figures.run.table_bytes),
        measured(column("peak_memory_bytes", "peak memory", Detail, Bytes, |figures| figures.run.peak_memory)),
    ]
};

/// The busiest node's time over the mean.
fn imbalance(figures: &Figures) -> f64 {
    (figures.run.busy_by_node.iter().copied().fold(0.0, f64::max) / figures.mean_busy()).max(1.0)
}

fn termination_share(figures: &Figures) -> f64 {
    figures.run.termination_messages / figures.run.messages.max(1.0)
}

pub(super) fn of(origin: Origin) -> impl Iterator<Item = &'static Column> + Clone {
    COLUMNS.iter().filter(move |column| column.is_simulated || origin == Origin::Measured)
}

impl Column {
    pub fn json(&self, figures: &Figures) -> Value {
        let value = (self.value)(figures);
        if matches!(self.unit, Unit::Count | Unit::Bytes) {
            (value as u64).into()
        } else {
            value.into()
        }
    }

    pub fn text(&self, figures: &Figures) -> String {
        let value = (self.value)(figures);
        match self.unit {
            Unit::Count => count(value as u64),
            Unit::Seconds => seconds(Duration::from_secs_f64(value)),
            Unit::Ratio => format!("{value:.2}"),
            Unit::Share => format!("{:.0}%", 100.0 * value),
            Unit::SmallShare => format!("{:.4}%", 100.0 * value),
            Unit::Bytes => bytes(value as u64),
            Unit::PerSecond => format!("{:.1}M", value / 1e6),
        }
    }
}
