//! The numbers of nodes that `--sweep` names.

use std::str::FromStr;

use crate::MAX_NODES;

/// Ascending, and without repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sweep(pub Vec<usize>);

impl Sweep {
    /// From `first`, doubling, and then `last`.
    pub fn doubling(first: usize, last: usize) -> Sweep {
        Sweep(
            std::iter::successors(Some(first), |&nodes| {
                (nodes < last).then(|| last.min(2 * nodes))
            })
            .collect(),
        )
    }
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Sweep, String> {
        let count =
            |text: &str| text.trim().parse().ok().filter(|nodes| (1..=MAX_NODES).contains(nodes));
        let mut counts = Vec::new();
        for item in text.split(',') {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let range = count(first)
                .zip(count(last.trim_start_matches('=')))
                .filter(|(first, last)| first <= last);
            let (first, last) = range.ok_or_else(|| {
                format!(
                    "`{item}`: expected a number from 1 to {MAX_NODES}, or a range such as 1..32"
                )
            })?;
            counts.extend(Sweep::doubling(first, last).0);
        }
        counts.sort_unstable();
        counts.dedup();
        Ok(Sweep(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_double_and_keep_their_end() {
        assert_eq!("13, 1..6,4".parse(), Ok(Sweep(vec![1, 2, 4, 6, 13])));
        assert!(
            ["", "0..4", "8..2", "1..2000", "two"]
                .iter()
                .all(|text| text.parse::<Sweep>().is_err())
        );
    }
}
