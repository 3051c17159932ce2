//! Speedup and efficiency. Measured and simulated figures never share a column.

mod columns;
mod page;
mod text;

use serde_json::{Map, Value};

/// What a report needs of one run.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub seconds: f64,
    os_threads: f64,
    variables: f64,
    edges: f64,
    busy_by_node: Vec<f64>,
    messages: f64,
    bytes: f64,
    termination_messages: f64,
    table_bytes: f64,
    peak_memory: f64,
}

impl Run {
    /// Reads the `stats` of `--json`; `None` if the solver did not run.
    pub fn from_statistics(statistics: &Value) -> Option<Run> {
        let total = &statistics["total"];
        Some(Run {
            seconds: statistics["solver_seconds"]
                .as_f64()
                .or(statistics["simulated_seconds"].as_f64())?
                .max(1e-9),
            os_threads: statistics["os_threads"].as_f64()?,
            variables: total["variables"].as_f64()?,
            edges: total["edges"].as_f64()?,
            busy_by_node: statistics["nodes"]
                .as_array()?
                .iter()
                .map(|node| node["busy_seconds"].as_f64())
                .collect::<Option<_>>()?,
            messages: total["exp"]["messages"].as_f64()? + total["evl"]["messages"].as_f64()?,
            bytes: total["crossing_bytes"].as_f64()?,
            termination_messages: total["termination_messages"].as_f64()?,
            table_bytes: total["memory_bytes"].as_f64()?,
            peak_memory: statistics["peak_memory_bytes"].as_f64()?,
        })
    }
}

/// The median of some runs on one number of nodes.
#[derive(Clone, Debug)]
pub(crate) struct Figures {
    run: Run,
    least_seconds: f64,
    most_seconds: f64,
    speedup: f64,
}

impl Figures {
    pub fn of(mut runs: Vec<Run>, one_node_seconds: f64) -> Figures {
        runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let (least_seconds, most_seconds) = (runs[0].seconds, runs[runs.len() - 1].seconds);
        let run = runs.swap_remove(runs.len() / 2);
        Figures { speedup: one_node_seconds / run.seconds, least_seconds, most_seconds, run }
    }

    fn nodes(&self) -> f64 {
        self.run.busy_by_node.len() as f64
    }

    fn efficiency(&self) -> f64 {
        self.speedup / self.nodes()
    }

    fn mean_busy(&self) -> f64 {
        self.run.busy_by_node.iter().sum::<f64>() / self.nodes()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub nodes: usize,
    pub size: Option<String>,
    pub measured: Option<Figures>,
    pub simulated: Option<Figures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Measured,
    Simulated,
}

impl Origin {
    fn name(self) -> &'static str {
        if self == Origin::Measured { "measured" } else { "simulated" }
    }

    fn of(self, row: &Row) -> Option<&Figures> {
        if self == Origin::Measured { row.measured.as_ref() } else { row.simulated.as_ref() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub title: Option<String>,
    pub command: String,
    pub rows: Vec<Row>,
}

/// What changes from row to row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Nodes,
    Size,
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub cores: usize,
    pub transport: String,
    pub repeats: usize,
    pub network: String,
    pub costs: Option<String>,
    pub axis: Axis,
    pub workloads: Vec<Series>,
}

impl Report {
    /// The kinds of figure that the report has.
    fn origins(&self) -> impl Iterator<Item = Origin> + Clone {
        [Origin::Measured, Origin::Simulated]
            .into_iter()
            .filter(|origin| origin.of(&self.workloads[0].rows[0]).is_some())
    }

    /// Over MPI the cores of other hosts are not known, so this goes by the launching host's.
    fn exceeds_cores(&self, row: &Row) -> bool {
        row.measured.is_some() && row.nodes > self.cores
    }

    /// How the figures came about, in sentences.
    fn method(&self) -> Vec<String> {
        let Report { cores, transport, repeats, network, .. } = self;
        let mut sentences = Vec::new();
        if self.origins().any(|origin| origin == Origin::Measured) {
            sentences.push(format!(
                "Measured: the solver's time over {transport} on {cores} cores, median of {repeats}; speedup is against the best one-node run."
            ));
        }
        if self.workloads.iter().flat_map(|series| &series.rows).any(|row| self.exceeds_cores(row))
        {
            sentences.push(format!(
                "* More nodes than the {cores} cores: these measured nodes share cores."
            ));
        }
        if let Some(costs) = &self.costs {
            sentences.push(format!("Simulated: one core for each node, on the {network} network; speedup is against one simulated node."));
            sentences.push(format!("Simulated costs, in nanoseconds: {costs}"));
        }
        sentences
    }

    pub fn to_json(&self) -> Map<String, Value> {
        let row = |row: &Row| {
            let mut object = serde_json::json!({ "nodes": row.nodes, "size": row.size, "exceeds_cores": self.exceeds_cores(row) });
            for (origin, figures) in
                self.origins().filter_map(|origin| Some((origin, origin.of(row)?)))
            {
                object[origin.name()] =
                    columns::of(origin).map(|column| (column.key, column.json(figures))).collect();
            }
            object
        };
        let series = |series: &Series| serde_json::json!({ "title": series.title, "command": series.command, "rows": series.rows.iter().map(row).collect::<Value>() });
        let fields = [
            ("cores", self.cores.into()),
            ("transport", self.transport.as_str().into()),
            ("repeats", self.repeats.into()),
            ("simulated_network", self.costs.as_ref().map(|_| self.network.as_str()).into()),
            ("simulated_costs", self.costs.as_deref().into()),
            ("workloads", self.workloads.iter().map(series).collect()),
        ];
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// A cell never starts with the user's text, so no spreadsheet takes it for a formula.
    pub fn write_csv(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        let columns = || {
            self.origins()
                .flat_map(|origin| columns::of(origin).map(move |column| (origin, column)))
        };
        let mut writer = csv::Writer::from_writer(out);
        let names = columns().map(|(origin, column)| format!("{}_{}", origin.name(), column.key));
        writer.write_record(
            ["workload", "nodes", "exceeds_cores"].map(str::to_owned).into_iter().chain(names),
        )?;
        for (series, row) in self
            .workloads
            .iter()
            .flat_map(|series| series.rows.iter().map(move |row| (series, row)))
        {
            let command = row
                .size
                .as_ref()
                .map_or_else(|| series.command.clone(), |size| series.command.replace("{}", size));
            let cells = columns()
                .filter_map(|(origin, column)| Some(column.json(origin.of(row)?).to_string()));
            writer.write_record(
                [
                    format!("dsolve {command}"),
                    row.nodes.to_string(),
                    self.exceeds_cores(row).to_string(),
                ]
                .into_iter()
                .chain(cells),
            )?;
        }
        writer.flush()
    }
}
