//! The options of `--transport sim`.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::failure::Failure;
use crate::netsim::{Costs, Fault, Model, Network};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Preset {
    /// 0.2 µs, 10 GB/s
    #[default]
    SharedMemory,
    /// Ethernet with TCP: 50 µs, 117 MB/s
    Gigabit,
    /// 1.5 µs, 12 GB/s
    Infiniband,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pricing {
    Calibrate,
    Given(Costs),
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Options of --transport sim")]
pub(super) struct Simulated {
    /// The simulated network [default: shared-memory]
    #[arg(long, value_enum)]
    network: Option<Preset>,
    /// Replaces the network's latency, such as 20us
    #[arg(long, value_name = "TIME", value_parser = parse_span)]
    latency: Option<Duration>,
    /// Replaces the most that is added to a latency at random
    #[arg(long, value_name = "TIME", value_parser = parse_span)]
    jitter: Option<Duration>,
    /// Replaces the bytes that a node can send in a second, such as 1.2GB
    #[arg(long, value_name = "SIZE", value_parser = parse_bandwidth)]
    bandwidth: Option<u64>,
    /// Nanoseconds for each operation, as --stats prints them, or `calibrate` to measure them first
    #[arg(long, value_parser = parse_pricing)]
    costs: Option<Pricing>,
    /// Draws the jitter [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Make a node slower, such as 3:2.5
    #[arg(long, value_name = "NODE:FACTOR", value_parser = parse_slow)]
    slow: Vec<Fault>,
    /// Hold back a link's messages for a while, such as 0:1:2ms..5ms
    #[arg(long, value_name = "FROM:TO:START..END", value_parser = parse_hold)]
    hold: Vec<Fault>,
    /// Crash a node, such as 3:10ms
    #[arg(long, value_name = "NODE:TIME", value_parser = parse_crash)]
    crash: Vec<Fault>,
}

impl Pricing {
    pub fn costs(self) -> Result<Costs, Failure> {
        match self {
            Pricing::Calibrate => Ok(Costs::calibrate()?),
            Pricing::Given(costs) => Ok(costs),
        }
    }
}

impl Simulated {
    pub fn model(&self) -> Result<Model, Failure> {
        let preset = match self.network.unwrap_or_default() {
            Preset::SharedMemory => Network::SHARED_MEMORY,
            Preset::Gigabit => Network::GIGABIT,
            Preset::Infiniband => Network::INFINIBAND,
        };
        Ok(Model {
            network: Network {
                latency: self.latency.unwrap_or(preset.latency),
                jitter: self.jitter.unwrap_or(preset.jitter),
                bandwidth: self.bandwidth.map_or(preset.bandwidth, |bytes| bytes as f64),
                ..preset
            },
            costs: self.costs.map_or(Ok(Costs::default()), Pricing::costs)?,
            faults: [&self.slow[..], &self.hold, &self.crash].concat(),
            seed: self.seed.unwrap_or(0),
        })
    }
}

pub(super) fn parse_pricing(text: &str) -> Result<Pricing, String> {
    if text == "calibrate" { Ok(Pricing::Calibrate) } else { text.parse().map(Pricing::Given) }
}

fn parse_span(text: &str) -> Result<Duration, &'static str> {
    let span = humantime::parse_duration(text).ok().filter(|span| span.as_secs() <= 86_400);
    span.ok_or("expected a time with its unit, up to a day, such as 20us or 1.5ms")
}

fn parse_bandwidth(text: &str) -> Result<u64, &'static str> {
    let bytes =
        parse_size::parse_size(text.trim_end_matches("/s")).ok().filter(|&bytes| bytes >= 1000);
    // `1Gb` is a gigabit to those who know networks, and a gigabyte to the parser.
    bytes.filter(|_| !text.contains('b')).ok_or("expected bytes a second, from 1kB, such as 125MB")
}

fn parse_slow(text: &str) -> Result<Fault, &'static str> {
    let fault = text.split_once(':').and_then(|(node, factor)| {
        Some(Fault::Slow {
            node: node.parse().ok()?,
            factor: factor.parse().ok().filter(|factor| (1e-3..=1e6).contains(factor))?,
        })
    });
    fault.ok_or("expected a node and a factor from 0.001 to 1000000, such as 3:2.5")
}

fn parse_hold(text: &str) -> Result<Fault, &'static str> {
    let parse = || {
        let [from, to, during] = text.split(':').collect::<Vec<_>>()[..] else { return None };
        let (start, end) = during.split_once("..")?;
        let during = parse_span(start).ok()?..parse_span(end).ok()?;
        (!during.is_empty()).then_some(Fault::Hold {
            from: from.parse().ok()?,
            to: to.parse().ok()?,
            during,
        })
    };
    parse().ok_or("expected two nodes and two times, such as 0:1:2ms..5ms")
}

fn parse_crash(text: &str) -> Result<Fault, &'static str> {
    let fault = text.split_once(':').and_then(|(node, at)| {
        Some(Fault::Crash { node: node.parse().ok()?, at: parse_span(at).ok()? })
    });
    fault.ok_or("expected a node and a time, such as 3:10ms")
}
