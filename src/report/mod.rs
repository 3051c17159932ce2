//! Counters and measurements, as tables and JSON.

mod counters;
pub(crate) mod html;
mod lesson;
mod narrator;
mod plot;
pub(crate) mod scaling;
mod table;
mod timeline;
mod units;

pub(crate) use counters::Statistics;
pub(crate) use lesson::lesson_page;
pub(crate) use narrator::{Narrator, short_list};
pub(crate) use table::Table;
pub(crate) use timeline::timeline_page;
pub(crate) use units::{bytes, count, seconds};
