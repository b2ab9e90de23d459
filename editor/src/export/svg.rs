//! The chart as SVG.

use crate::chart::{Chart, Marks, Palette, Picture, Surface, Type};
use botchart::outline::Composition;
use egui::{Color32, Pos2, Rect, Stroke};

struct Svg(String);

pub(super) fn svg(whole: &Composition) -> String {
    let chart = Chart::of(whole);
    let page = chart.bounds().expand(10.0);
    let (width, height) = (page.width(), page.height());
    let mut svg = Svg(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{} {} {width} {height}\" width=\"{width}\" height=\"{height}\">\n",
        page.left(),
        page.top()
    ));
    svg.0 += &format!("<title>{}</title>\n", escape(&chart.nodes[0].card.title));
    svg.rect(page, 0.0, Palette::LIGHT.canvas, Stroke::NONE);
    Picture {
        chart: &chart,
        palette: &Palette::LIGHT,
        marks: &Marks::default(),
        zoom: 1.0,
        visible: page,
    }
    .draw(&mut svg);
    svg.0 + "</svg>\n"
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The attributes for a `fill` or a `stroke`.
fn paint(attribute: &str, color: Color32) -> String {
    match color.to_srgba_unmultiplied() {
        [.., 0] => format!("{attribute}=\"none\""),
        [r, g, b, 255] => format!("{attribute}=\"#{r:02x}{g:02x}{b:02x}\""),
        [r, g, b, alpha] => format!(
            "{attribute}=\"#{r:02x}{g:02x}{b:02x}\" {attribute}-opacity=\"{:.2}\"",
            f32::from(alpha) / 255.0
        ),
    }
}

fn outline(stroke: Stroke) -> String {
    format!("{} stroke-width=\"{}\"", paint("stroke", stroke.color), stroke.width)
}

fn coordinates(points: &[Pos2]) -> String {
    points
        .iter()
        .map(|point| format!("{:.1},{:.1}", point.x, point.y))
        .collect::<Vec<_>>()
        .join(" ")
}

impl Surface for Svg {
    const HAS_BUTTONS: bool = false;

    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke) {
        let place = format!(
            "x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"",
            rect.left(),
            rect.top(),
            rect.width(),
            rect.height()
        );
        self.0 += &format!(
            "<rect {place} rx=\"{radius}\" {} {}/>\n",
            paint("fill", fill),
            outline(stroke)
        );
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke) {
        self.0 += &format!(
            "<polyline points=\"{}\" fill=\"none\" {}/>\n",
            coordinates(points),
            outline(stroke)
        );
    }

    fn dashes(&mut self, points: &[Pos2], stroke: Stroke) {
        self.0 += "<g stroke-dasharray=\"6 4\">";
        self.line(points, stroke);
        self.0 += "</g>\n";
    }

    fn triangle(&mut self, corners: [Pos2; 3], fill: Color32) {
        self.0 +=
            &format!("<polygon points=\"{}\" {}/>\n", coordinates(&corners), paint("fill", fill));
    }

    fn text(&mut self, at: Pos2, font: Type, spans: &[(&str, Color32)]) {
        let (family, size) = match font {
            Type::Title(size) => ("Ubuntu, Helvetica, Arial, DejaVu Sans, sans-serif", size),
            Type::Code(size) => ("Hack, DejaVu Sans Mono, Menlo, Consolas, monospace", size),
        };
        let spans: String = spans
            .iter()
            .map(|(text, color)| {
                format!("<tspan {}>{}</tspan>", paint("fill", *color), escape(text))
            })
            .collect();
        let place = format!("x=\"{:.1}\" y=\"{:.1}\"", at.x, at.y + 0.35 * size);
        self.0 += &format!(
            "<text {place} font-family=\"{family}\" font-size=\"{size}\" xml:space=\"preserve\">{spans}</text>\n"
        );
    }
}
