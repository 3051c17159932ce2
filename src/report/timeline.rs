//! A history as a page: one row for each process, and a bar for each operation.

use std::collections::BTreeSet;
use std::fmt::Write;

use foldhash::HashMap;

use super::html::{escape, page};
use crate::format::history::{Ending, Operation};
use crate::linearize::Script;

/// The operations that are drawn of a legal history, and before an unexplained one.
const MOST_DRAWN: usize = 400;
const MOST_BEFORE: usize = 30;
const STYLE: &str = "\
body{max-width:none;margin:2em}.scroll{overflow-x:auto;margin-top:1.5em}\
.time{display:grid;gap:6px 0;grid-auto-columns:minmax(10px,max-content);width:max-content;padding-bottom:1em}\
.time div{white-space:nowrap;font-size:.85em;padding:.2em .5em}\
.process{position:sticky;left:0;background:#fff;font-weight:600;grid-column:1;z-index:1}\
.call{background:#dbe7f5;border:1px solid #7d9cc0;border-radius:4px;max-width:100%;box-sizing:border-box}\
.open span{position:sticky;left:8em}.call span{display:inline-block;max-width:16em;overflow:hidden;text-overflow:ellipsis;vertical-align:bottom}\
.open{background:linear-gradient(90deg,#fdf0d0,#fff);border:1px dashed #c9a648;border-right:0}\
.marked{background:#c62828;border-color:#7f1010;color:#fff;font-weight:600}b{margin-right:.5em}";
const SCRIPT: &str = "<script>document.querySelector('.marked')?.scrollIntoView({block:'nearest',inline:'center'})</script>";

/// `marked` is a position in the history, and so is each of `order`.
pub(crate) fn timeline_page(
    script: &Script,
    marked: Option<usize>,
    order: &[u32],
    explanation: &str,
) -> String {
    let (history, title) =
        (&script.history, if marked.is_some() { "Not linearizable" } else { "Linearizable" });
    let happened = history
        .operations
        .iter()
        .enumerate()
        .filter(|(_, operation)| operation.ending != Ending::Failed);
    let drawn: Vec<(usize, &Operation)> =
        match marked.map(|marked| (marked, &history.operations[marked])) {
            None => happened.clone().take(MOST_DRAWN).collect(),
            Some((marked, own)) => {
                let earlier =
                    Vec::from_iter(happened.clone().filter(|(_, other)| {
                        other.key == own.key && other.times[0] < own.times[1]
                    }));
                let first = earlier
                    .partition_point(|&(position, _)| position < marked)
                    .saturating_sub(MOST_BEFORE);
                let is_drawn = |&(number, (position, other)): &(usize, (usize, &Operation))| {
                    number >= first
                        || other.ending == Ending::Unknown
                        || other.times[1] > own.times[0]
                        || position == marked
                };
                let drawn = Vec::from_iter(
                    earlier.into_iter().enumerate().filter(is_drawn).map(|(_, drawn)| drawn),
                );
                let start = drawn
                    .partition_point(|&(position, _)| position < marked)
                    .saturating_sub(MOST_DRAWN / 2);
                drawn.into_iter().skip(start).take(MOST_DRAWN).collect()
            }
        };
    let mut body = format!("<h1>{title}: {}</h1>", escape(&history.file));
    explanation.lines().for_each(|line| _ = write!(body, "<p>{}</p>", escape(line)));
    _ = write!(
        body,
        "<p>Time runs to the right. A dashed operation never returned, and may take effect at any later time. \
         This shows {} of the {} operations that did not fail; point at one for its lines.</p>",
        drawn.len(),
        happened.count()
    );
    page(
        title,
        STYLE,
        &format!(
            "{body}<div class=\"scroll\"><div class=\"time\">{}</div></div>{SCRIPT}",
            grid(script, &drawn, marked, order)
        ),
    )
}

/// Each event has a column of its own.
fn grid(
    script: &Script,
    drawn: &[(usize, &Operation)],
    marked: Option<usize>,
    order: &[u32],
) -> String {
    let times: BTreeSet<u32> = drawn.iter().flat_map(|(_, operation)| operation.times).collect();
    let columns: HashMap<u32, usize> = times.into_iter().zip(2..).collect();
    let ranks: HashMap<u32, usize> = order
        .iter()
        .copied()
        .zip(1..)
        .filter(|&(position, _)| position as usize <= drawn.last().map_or(0, |last| last.0))
        .collect();
    let (mut rows, mut html) = (HashMap::default(), String::new());
    for &(position, operation) in drawn {
        let next_row = rows.len() + 1;
        let row = *rows.entry(operation.process).or_insert_with(|| {
            _ = write!(
                html,
                "<div class=\"process\" style=\"grid-row:{next_row}\">process {}</div>",
                escape(&script.history.values.shown(operation.process))
            );
            next_row
        });
        let ([first, last], text) =
            (operation.times.map(|time| columns[&time]), escape(&script.describe(operation)));
        // A process that goes on after a crash needs its row again.
        let goes_on = drawn
            .iter()
            .any(|&(later, other)| later > position && other.process == operation.process);
        let (class, end) = match operation.ending {
            _ if marked == Some(position) => (" marked", last + 1),
            Ending::Unknown if !goes_on => (" open", columns.len() + 3),
            Ending::Unknown => (" open", last + 1),
            _ => ("", last + 1),
        };
        let rank =
            ranks.get(&(position as u32)).map_or(String::new(), |rank| format!("<b>{rank}.</b>"));
        let [from, to] = operation.lines;
        _ = writeln!(
            html,
            "<div class=\"call{class}\" style=\"grid-area:{row}/{first}/auto/{end}\" title=\"lines {from} to {to}: {text}\">{rank}<span>{text}</span></div>"
        );
    }
    html
}
