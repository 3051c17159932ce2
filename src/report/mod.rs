//! Counters and measurements, as tables and JSON.

mod counters;
pub(crate) mod html;
mod lesson;
mod narrator;
mod plot;
pub(crate) mod scaling;
mod table;
mod units;

pub(crate) use counters::Statistics;
pub(crate) use lesson::lesson_page;
pub(crate) use narrator::Narrator;
pub(crate) use table::Table;
pub(crate) use units::{bytes, count, seconds};
