//! What the unit tests share: seeds, random systems and oracles.

mod case;
mod lts;
mod sample;
#[path = "../../tests/common/textbook.rs"]
pub(crate) mod textbook;

pub(crate) use case::{Case, cases};
pub(crate) use lts::{Oracle, systems, union};
pub(crate) use sample::{Sample, samples};

use proptest::test_runner::{Config, RngSeed};

use crate::System;
use crate::format::{Input, read_system};

/// The same `cases` on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for others.
pub(crate) fn seeded(cases: u32) -> Config {
    let from_environment = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() {
            from_environment.cases
        } else {
            cases
        },
        rng_seed: if from_environment.rng_seed == RngSeed::Random {
            RngSeed::Fixed(1)
        } else {
            from_environment.rng_seed
        },
        failure_persistence: None,
        ..from_environment
    }
}

pub(crate) fn system(text: impl AsRef<[u8]>) -> System {
    read_system(&Input::from_bytes("test", text.as_ref()))
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(text.as_ref())))
}
