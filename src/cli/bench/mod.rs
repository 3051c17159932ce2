//! `dsolve bench`.

mod sweep;
mod trial;

use std::path::{Path, PathBuf};

use clap::Args;

use super::answer::{Answer, Status};
use super::failure::Failure;
use super::options::{Transport, name_of};
use super::output::Output;
use super::session::Session;
use super::simulated::{Preset, Pricing, parse_pricing};
use crate::report::scaling::{Axis, Figures, Report, Row, Series};
use sweep::Sweep;
use trial::Trials;

/// The classes of the DSOLVE experiments. The root of the last two is known after a few variables,
/// so they are solved whole.
const CLASSES: [(&str, &str); 3] = [
    ("0% alternation, no constants", "alternation=0,constants=0"),
    ("100% alternation, 10% constants", "alternation=100,constants=10 --all"),
    ("2% alternation, 1% constants", "alternation=2,constants=1 --all"),
];
const USUAL_SIZE: &str = "3M";
const SIZE_PLACEHOLDER: &str = "{}";

#[derive(Args)]
#[command(after_help = "\
Examples:
  dsolve bench --sweep 1..32 --report speedup.html
  dsolve bench --sweep 1,2,4 --transport tcp solve game.pg --all
  dsolve bench --sizes 1M,2M,4M --threads 2 solve --random variables={}")]
pub(super) struct Arguments {
    /// The numbers of nodes: a list, where 1..32 stands for 1,2,4,8,16,32 [default: 1..the cores]
    #[arg(long, value_name = "LIST")]
    sweep: Option<Sweep>,
    /// Vary the size instead, on --threads nodes: each of these replaces {} in the workload
    #[arg(long, value_name = "LIST", value_delimiter = ',', conflicts_with = "sweep")]
    sizes: Vec<String>,
    /// What connects the nodes of the measured runs; with sim there are none
    #[arg(long, value_enum, default_value_t)]
    transport: Transport,
    /// How often each measured run is repeated
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// The network of the simulated runs
    #[arg(long, value_enum, default_value_t)]
    network: Preset,
    /// Nanoseconds for each operation in the simulated runs, as a report prints them
    #[arg(long, value_parser = parse_pricing, default_value = "calibrate")]
    costs: Pricing,
    /// Simulate nothing
    #[arg(long)]
    measured_only: bool,
    /// Write the figures as CSV too
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a self-contained page with plots too
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// A command that answers, with its arguments [default: three classes of random system]
    #[arg(trailing_var_arg = true)]
    workload: Vec<String>,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Status, Failure> {
    arguments.check()?;
    let inputs: Vec<&Path> = arguments.workload.iter().map(Path::new).collect();
    let open = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Output::create(path, &inputs, session)).transpose()
    };
    let (csv, page) = (open(&arguments.csv)?, open(&arguments.report)?);
    let trials = Trials { session, network: arguments.network, costs: None };
    // A mistake in the workload shows before the seconds of calibration.
    if !arguments.workload.is_empty() {
        trials.check(&arguments.workload_of(&arguments.workload, arguments.sizes.first()))?;
    }
    session.stage("calibrating");
    let trials = Trials {
        costs: (!arguments.measured_only).then(|| arguments.costs.costs()).transpose()?,
        ..trials
    };
    session.stage("measuring");
    let series = arguments
        .workloads()
        .into_iter()
        .map(|(title, words)| arguments.series(title, &words, &trials));
    let report = Report {
        cores: session.common.solver_options().max_workers,
        transport: name_of(&arguments.transport),
        repeats: arguments.repeats.into(),
        network: name_of(&arguments.network),
        costs: trials.costs.map(|costs| costs.to_string()),
        axis: if arguments.sizes.is_empty() { Axis::Nodes } else { Axis::Size },
        workloads: series.collect::<Result<_, _>>()?,
    };
    csv.map_or(Ok(()), |csv| csv.write(session, |out| report.write_csv(out)))?;
    page.map_or(Ok(()), |page| {
        page.write(session, |out| out.write_all(report.to_html().as_bytes()))
    })?;
    session.answer(&Answer {
        text: report.to_string(),
        fields: report.to_json(),
        ..Answer::default()
    })
}

impl Arguments {
    fn check(&self) -> Result<(), Failure> {
        let has_placeholder = self.workload.iter().any(|word| word.contains(SIZE_PLACEHOLDER));
        let mistake = if self.transport == Transport::Sim && self.measured_only {
            "with --transport sim and --measured-only there is nothing to run"
        } else if !self.workload.is_empty() && has_placeholder == self.sizes.is_empty() {
            "--sizes and a {} in the workload go together"
        } else if self.workload.iter().any(|word| word == "-") {
            "a workload runs many times, so it cannot read stdin"
        } else if self.workload.iter().any(|word| {
            ["--threads", "--transport", "--sweep", "--csv", "--report"]
                .iter()
                .any(|own| word.starts_with(own))
        }) {
            "the options of bench go before the workload"
        } else {
            return Ok(());
        };
        Err(Failure::new(mistake))
    }

    /// Each with its title.
    fn workloads(&self) -> Vec<(Option<&'static str>, Vec<String>)> {
        let class = |(title, shape): (&'static str, &str)| {
            let command = format!(
                "solve --keep-dependencies --random variables={SIZE_PLACEHOLDER},length=10,{shape}"
            );
            (Some(title), command.split(' ').map(str::to_owned).collect())
        };
        if self.workload.is_empty() {
            CLASSES.map(class).into()
        } else {
            vec![(None, self.workload.clone())]
        }
    }

    fn workload_of(&self, words: &[String], size: Option<&String>) -> Vec<String> {
        words
            .iter()
            .map(|word| word.replace(SIZE_PLACEHOLDER, size.map_or(USUAL_SIZE, String::as_str)))
            .collect()
    }

    fn series(
        &self,
        title: Option<&str>,
        words: &[String],
        trials: &Trials<'_>,
    ) -> Result<Series, Failure> {
        let defaults = trials.session.common.solver_options();
        let (mut rows, mut shown) = (Vec::new(), words.to_vec());
        if self.sizes.is_empty() {
            shown = self.workload_of(words, None);
            let sweep = self.sweep.clone().unwrap_or_else(|| Sweep::doubling(1, defaults.nodes));
            rows = self.rows(&shown, &sweep.0, trials)?;
        }
        for size in &self.sizes {
            let row = self
                .rows(&self.workload_of(words, Some(size)), &[defaults.nodes], trials)?
                .remove(0);
            rows.push(Row { size: Some(size.clone()), ..row });
        }
        Ok(Series { title: title.map(str::to_owned), command: shown.join(" "), rows })
    }

    /// One workload on each number of nodes.
    fn rows(
        &self,
        words: &[String],
        node_counts: &[usize],
        trials: &Trials<'_>,
    ) -> Result<Vec<Row>, Failure> {
        let is_baseline = |nodes: usize| nodes == 1 && self.transport == Transport::Channel;
        let mut verdict = None;
        let mut run = |transport, nodes| trials.run(words, transport, nodes, &mut verdict);
        let (mut measured, mut baselines) = (vec![Vec::new(); node_counts.len()], Vec::new());
        // In rounds, so that a change in the machine's speed hits all alike.
        for _ in 0..if self.transport == Transport::Sim { 0 } else { self.repeats } {
            let baseline = run(Transport::Channel, 1)?;
            for (runs, &nodes) in measured.iter_mut().zip(node_counts) {
                runs.push(if is_baseline(nodes) {
                    baseline.clone()
                } else {
                    run(self.transport, nodes)?
                });
            }
            baselines.push(baseline.seconds);
        }
        let best = baselines.into_iter().reduce(f64::min);
        let simulated_baseline = trials.costs.map(|_| run(Transport::Sim, 1)).transpose()?;
        let row = |(runs, &nodes): (Vec<_>, &usize)| {
            let simulate = |one: &crate::report::scaling::Run| {
                Ok::<_, Failure>(Figures::of(
                    vec![if nodes == 1 { one.clone() } else { run(Transport::Sim, nodes)? }],
                    one.seconds,
                ))
            };
            let simulated = simulated_baseline.as_ref().map(simulate).transpose()?;
            Ok(Row {
                nodes,
                size: None,
                measured: best.map(|best| Figures::of(runs, best)),
                simulated,
            })
        };
        measured.into_iter().zip(node_counts).map(row).collect()
    }
}
