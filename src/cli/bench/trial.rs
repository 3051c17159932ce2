//! One run of a workload, in a process of its own so that no run inherits another's memory.

use std::process::{Command, Stdio};

use clap::Parser;
use serde_json::Value;

use crate::cli::Cli;
use crate::cli::failure::Failure;
use crate::cli::options::{Transport, name_of};
use crate::cli::session::Session;
use crate::cli::simulated::Preset;
use crate::netsim::Costs;
use crate::report::scaling::Run;

pub(super) struct Trials<'a> {
    pub session: &'a Session,
    pub network: Preset,
    /// `None` if nothing is simulated.
    pub costs: Option<Costs>,
}

impl Trials<'_> {
    pub fn check(&self, workload: &[String]) -> Result<(), Failure> {
        match Cli::try_parse_from(
            std::iter::once("dsolve").chain(workload.iter().map(String::as_str)),
        ) {
            Ok(cli) if cli.command.solving().is_some() => Ok(()),
            Ok(_) => Err(Failure::new(format_args!("`{}` does not run the solver", workload[0]))),
            Err(error) => Err(Failure::new(format_args!(
                "in the workload: {}",
                error.to_string().trim_start_matches("error: ").trim_end()
            ))),
        }
    }

    /// Fails unless the verdict is that of all earlier runs with the same `verdict`.
    pub fn run(
        &self,
        workload: &[String],
        transport: Transport,
        nodes: usize,
        verdict: &mut Option<Value>,
    ) -> Result<Run, Failure> {
        let which =
            format!("`{}` on {nodes} nodes over {}", workload.join(" "), name_of(&transport));
        self.session.detail(&which);
        let failed = |cause: &dyn std::fmt::Display| Failure::new(format_args!("{which}: {cause}"));
        let output = self
            .command(workload, transport, nodes)
            .and_then(|mut command| command.output())
            .map_err(|cause| failed(&cause))?;
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if answer["verdict"] != "true" && answer["verdict"] != "false" {
            return Err(failed(
                &String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: "),
            ));
        }
        if *verdict.get_or_insert_with(|| answer["verdict"].clone()) != answer["verdict"] {
            return Err(failed(&"the verdict differs from that of an earlier run"));
        }
        Run::from_statistics(&answer["stats"])
            .ok_or_else(|| failed(&"the answer was found without the solver"))
    }

    fn command(
        &self,
        workload: &[String],
        transport: Transport,
        nodes: usize,
    ) -> std::io::Result<Command> {
        let (own, nodes) = (std::env::current_exe()?, nodes.to_string());
        let mut command = Command::new(&own);
        if transport == Transport::Mpi {
            command = Command::new("mpirun");
            command.args(["-n", &nodes]).arg(own).env("OMPI_MCA_rmaps_base_oversubscribe", "1");
        }
        command.args(workload).args([
            "--threads",
            &nodes,
            "--transport",
            &name_of(&transport),
            "--json",
            "--measure",
        ]);
        if let Some(costs) = self.costs {
            command.args(["--network", &name_of(&self.network), "--costs", &costs.to_string()]);
        }
        // A run must not outlast the limits of the whole.
        if let Some(timeout) = self.session.common.timeout {
            command.arg(format!(
                "--timeout={}",
                timeout.saturating_sub(self.session.started.elapsed()).as_secs_f64() + 0.1
            ));
        }
        command
            .args(self.session.common.memory_limit.map(|limit| format!("--memory-limit={limit}B")));
        command.stdin(Stdio::null());
        Ok(command)
    }
}
