//! Aligned columns, for a terminal or a page.

use std::fmt;

use super::html::escape;

/// The first row has the headings. The first column is aligned left, and the others right.
#[derive(Default)]
pub(crate) struct Table {
    /// Labels above the headings, each with the number of columns that it spans.
    groups: Vec<(&'static str, usize)>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn group(&mut self, label: &'static str, columns: usize) {
        self.groups.push((label, columns));
    }

    pub fn row<S: Into<String>>(&mut self, cells: impl IntoIterator<Item = S>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    pub fn to_html(&self) -> String {
        let groups: String = self
            .groups
            .iter()
            .map(|(label, columns)| format!("<th colspan=\"{columns}\">{label}</th>"))
            .collect();
        let rows = self.rows.iter().enumerate().map(|(number, row)| {
            let tag = if number == 0 { "th" } else { "td" };
            format!(
                "<tr>{}</tr>\n",
                row.iter()
                    .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)))
                    .collect::<String>()
            )
        });
        format!("<table><tr>{groups}</tr>\n{}</table>", rows.collect::<String>())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |column| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &String| cell.chars().count())
                .max()
        };
        let widths: Vec<usize> = (0..columns).filter_map(width).collect();
        let mut spans = widths.iter();
        let groups = self.groups.iter().map(|&(label, columns)| {
            let width = spans.by_ref().take(columns).sum::<usize>() + 2 * (columns - 1);
            if label.is_empty() {
                " ".repeat(width)
            } else {
                format!("{:-^width$}", format!(" {label} "))
            }
        });
        if !self.groups.is_empty() {
            writeln!(formatter, "{}", groups.collect::<Vec<_>>().join("  "))?;
        }
        for row in &self.rows {
            let cells =
                row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                    0 => format!("{cell:<width$}"),
                    _ => format!("  {cell:>width$}"),
                });
            writeln!(formatter, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
