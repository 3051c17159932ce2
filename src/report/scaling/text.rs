//! A report's tables.

use std::fmt;

use super::columns::{self, Part};
use super::{Axis, Origin, Report, Series};
use crate::report::Table;

impl Report {
    /// The headlines side by side, and then the details of each origin.
    pub(super) fn tables(&self, series: &Series) -> Vec<Table> {
        let details = self.origins().map(|origin| self.table(series, &[origin], Part::Detail));
        std::iter::once(self.table(series, &self.origins().collect::<Vec<_>>(), Part::Headline))
            .chain(details)
            .collect()
    }

    fn table(&self, series: &Series, origins: &[Origin], part: Part) -> Table {
        let in_part = |origin| columns::of(origin).filter(move |column| column.part == part);
        let columns = || {
            origins.iter().flat_map(|&origin| in_part(origin).map(move |column| (origin, column)))
        };
        let mut table = Table::default();
        table.group("", 1);
        origins.iter().for_each(|&origin| table.group(origin.name(), in_part(origin).count()));
        let first = if self.axis == Axis::Nodes { "nodes" } else { "size" };
        table.row(std::iter::once(first).chain(columns().map(|(_, column)| column.heading)));
        for row in &series.rows {
            let mark = if self.exceeds_cores(row) && origins.contains(&Origin::Measured) {
                "*"
            } else {
                ""
            };
            let name =
                format!("{}{mark}", row.size.clone().unwrap_or_else(|| row.nodes.to_string()));
            table.row(std::iter::once(name).chain(
                columns().filter_map(|(origin, column)| Some(column.text(origin.of(row)?))),
            ));
        }
        table
    }

    pub(super) fn caption(&self, series: &Series) -> String {
        let nodes = if self.axis == Axis::Size {
            format!(" --threads {}", series.rows[0].nodes)
        } else {
            String::new()
        };
        format!("dsolve {}{nodes}", series.command)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for series in &self.workloads {
            series.title.iter().try_for_each(|title| write!(formatter, "{title}: "))?;
            writeln!(formatter, "{}\n", self.caption(series))?;
            self.tables(series).iter().try_for_each(|table| writeln!(formatter, "{table}"))?;
        }
        self.method().iter().try_for_each(|sentence| writeln!(formatter, "{sentence}"))
    }
}
