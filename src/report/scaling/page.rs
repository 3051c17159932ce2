//! A report as one self-contained page.

use super::{Axis, Figures, Origin, Report, Row};
use crate::report::html::{self, escape};
use crate::report::plot::{Curve, Plot, Scale, Stroke};

impl Report {
    pub fn to_html(&self) -> String {
        let mut body = format!(
            "<h1>{}</h1>",
            if self.axis == Axis::Nodes { "Speedup and efficiency" } else { "Scalability" }
        );
        body.extend(self.method().iter().map(|sentence| format!("<p>{}</p>", escape(sentence))));
        body += "<div class=\"plots\">";
        body.extend(self.plots().iter().map(Plot::to_svg));
        body += "</div>";
        for series in &self.workloads {
            body.extend(series.title.iter().map(|title| format!("<h2>{}</h2>", escape(title))));
            body += &format!("<p><code>{}</code></p>", escape(&self.caption(series)));
            body.extend(self.tables(series).iter().map(|table| table.to_html()));
        }
        html::page("dsolve bench", "", &body)
    }

    fn plots(&self) -> Vec<Plot> {
        let nodes = |row: &Row, _: &Figures| row.nodes as f64;
        let counts = || self.workloads[0].rows.iter().map(|row| row.nodes as f64);
        let ideal = |value: fn(f64) -> f64| Curve {
            name: "ideal".to_owned(),
            colour: None,
            stroke: Stroke::Dotted,
            points: counts().map(|nodes| (nodes, value(nodes))).collect(),
        };
        let plot = |x_label, y_label, scales, curves| Plot { x_label, y_label, scales, curves };
        match self.axis {
            Axis::Nodes => vec![
                plot(
                    "nodes",
                    "speedup",
                    [Scale::Doubling; 2],
                    [self.curves(nodes, |figures| figures.speedup), vec![ideal(|nodes| nodes)]]
                        .concat(),
                ),
                plot(
                    "nodes",
                    "efficiency, %",
                    [Scale::Doubling, Scale::Linear],
                    [
                        self.curves(nodes, |figures| 100.0 * figures.efficiency()),
                        vec![ideal(|_| 100.0)],
                    ]
                    .concat(),
                ),
            ],
            Axis::Size => {
                let edges = |_: &Row, figures: &Figures| figures.run.edges / 1e6;
                vec![
                    plot(
                        "million edges",
                        "seconds",
                        [Scale::Linear; 2],
                        self.curves(edges, |figures| figures.run.seconds),
                    ),
                    plot(
                        "million edges",
                        "speedup",
                        [Scale::Linear; 2],
                        self.curves(edges, |figures| figures.speedup),
                    ),
                ]
            }
        }
    }

    fn curves(&self, x: impl Fn(&Row, &Figures) -> f64, y: impl Fn(&Figures) -> f64) -> Vec<Curve> {
        let mut curves = Vec::new();
        for (colour, series) in self.workloads.iter().enumerate() {
            curves.extend(self.origins().map(|origin| {
                let how = if origin == Origin::Measured {
                    format!("measured on {} cores", self.cores)
                } else {
                    origin.name().to_owned()
                };
                Curve {
                    name: series
                        .title
                        .as_ref()
                        .map_or(how.clone(), |title| format!("{title}: {how}")),
                    colour: Some(colour),
                    stroke: if origin == Origin::Measured { Stroke::Solid } else { Stroke::Dashed },
                    points: series
                        .rows
                        .iter()
                        .filter_map(|row| {
                            origin.of(row).map(|figures| (x(row, figures), y(figures)))
                        })
                        .collect(),
                }
            }));
        }
        curves
    }
}
