//! Quantities as people read them.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount};

pub(crate) fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

pub(crate) fn bytes(bytes: u64) -> String {
    HumanBytes(bytes).to_string()
}

pub(crate) fn seconds(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}
