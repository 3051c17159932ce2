//! Line plots as SVG.

use super::html::escape;

const WIDTH: f64 = 540.0;
/// The plotting area: left and right, bottom and top.
const FRAME: [[f64; 2]; 2] = [[62.0, WIDTH - 18.0], [316.0, 14.0]];
const LEGEND_TOP: f64 = 378.0;
const LEGEND_STEP: f64 = 19.0;
/// From Okabe and Ito's palette for colour-blind readers.
const COLOURS: [&str; 3] = ["#0072b2", "#d55e00", "#009e73"];

#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// From zero.
    Linear,
    Doubling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stroke {
    Solid,
    Dashed,
    /// For a reference line, which has no markers.
    Dotted,
}

#[derive(Clone)]
pub(super) struct Curve {
    pub name: String,
    /// `None` is grey.
    pub colour: Option<usize>,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

pub(super) struct Plot {
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub scales: [Scale; 2],
    pub curves: Vec<Curve>,
}

struct Axis {
    scale: Scale,
    ticks: Vec<f64>,
    pixels: [f64; 2],
}

impl Axis {
    fn new(scale: Scale, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Axis {
        let (least, most) = values
            .fold((f64::MAX, 1e-9), |(least, most), value| (value.min(least), value.max(most)));
        let ticks = match scale {
            Scale::Doubling => {
                let first = least.max(1e-3).log2().floor() as i32;
                (first..=(most.log2().ceil() as i32).max(first + 1))
                    .map(|power| 2f64.powi(power))
                    .collect()
            }
            Scale::Linear => {
                let decade = 10f64.powf((most / 6.0).log10().floor());
                let step = [1.0, 2.0, 5.0, 10.0]
                    .map(|factor| factor * decade)
                    .into_iter()
                    .find(|step| most / step <= 6.0)
                    .unwrap_or(most);
                (0..=(most / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect()
            }
        };
        Axis { scale, ticks, pixels }
    }

    fn pixel(&self, value: f64) -> f64 {
        let warp = |value: f64| {
            if matches!(self.scale, Scale::Doubling) { value.max(1e-3).log2() } else { value }
        };
        let (first, last) = (warp(self.ticks[0]), warp(self.ticks[self.ticks.len() - 1]));
        (10.0
            * (self.pixels[0]
                + (warp(value) - first) / (last - first) * (self.pixels[1] - self.pixels[0])))
            .round()
            / 10.0
    }
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{}</text>\n", escape(content))
}

impl Curve {
    fn draw(&self, pixels: &[(f64, f64)], markers: &[(f64, f64)]) -> String {
        let colour = self.colour.map_or("#777", |colour| COLOURS[colour % COLOURS.len()]);
        let (dashes, fill) = match self.stroke {
            Stroke::Solid => ("none", colour),
            Stroke::Dashed => ("7 4", "#fff"),
            Stroke::Dotted => ("2 3", "none"),
        };
        let points: Vec<String> = pixels.iter().map(|(x, y)| format!("{x},{y}")).collect();
        let line = format!(
            "<polyline points=\"{}\" fill=\"none\" stroke-dasharray=\"{dashes}\"/>",
            points.join(" ")
        );
        let markers = markers
            .iter()
            .filter(|_| self.stroke != Stroke::Dotted)
            .map(|(x, y)| format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"3.5\"/>"));
        format!(
            "<g stroke=\"{colour}\" stroke-width=\"1.8\" fill=\"{fill}\">{line}{}</g>\n",
            markers.collect::<String>()
        )
    }
}

impl Plot {
    pub fn to_svg(&self) -> String {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let across = Axis::new(self.scales[0], points().map(|point| point.0), FRAME[0]);
        let up = Axis::new(self.scales[1], points().map(|point| point.1), FRAME[1]);
        let ([left, right], [bottom, top]) = (FRAME[0], FRAME[1]);
        let height = LEGEND_TOP + LEGEND_STEP * self.curves.len() as f64;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
             font-family=\"sans-serif\" font-size=\"13\" fill=\"#1c2430\" role=\"img\">\n\
             <title>{} against {}</title><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
            self.y_label, self.x_label
        );
        let number = |tick: f64| ((tick * 1e6).round() / 1e6).to_string();
        for &tick in &across.ticks {
            svg +=
                &format!("<path d=\"M{} {bottom}V{top}\" stroke=\"#e3e7ec\"/>", across.pixel(tick));
            svg += &text(across.pixel(tick), bottom + 18.0, "middle", &number(tick));
        }
        for &tick in &up.ticks {
            svg += &format!("<path d=\"M{left} {}H{right}\" stroke=\"#e3e7ec\"/>", up.pixel(tick));
            svg += &text(left - 8.0, up.pixel(tick) + 4.0, "end", &number(tick));
        }
        svg += &text((left + right) / 2.0, bottom + 38.0, "middle", self.x_label);
        svg += &format!(
            "<g transform=\"rotate(-90)\">{}</g>",
            text(-(bottom + top) / 2.0, 16.0, "middle", self.y_label)
        );
        for (curve, line) in self.curves.iter().zip(0..) {
            let pixels: Vec<_> =
                curve.points.iter().map(|&(x, y)| (across.pixel(x), up.pixel(y))).collect();
            let y = LEGEND_TOP + LEGEND_STEP * f64::from(line);
            svg += &curve.draw(&pixels, &pixels);
            svg += &curve.draw(&[(left, y), (left + 40.0, y)], &[(left + 20.0, y)]);
            svg += &text(left + 48.0, y + 4.0, "start", &curve.name);
        }
        svg + "</svg>\n"
    }
}
