//! A duel's results as an SVG picture: win rates with their intervals, and time by state.

use super::results::{Results, percent};

const WIDTH: f64 = 860.0;
/// Where the axis from 0% to 100% starts, and how long it is.
const LEFT: f64 = 330.0;
const SPAN: f64 = 460.0;
const ROW: f64 = 24.0;
const COLOURS: [&str; 2] = ["#2f6fdb", "#e08a1e"];

pub(super) fn svg(results: &Results) -> String {
    let mut page = Page { body: String::new(), y: 28.0 };
    page.heading(&results.title());
    page.heading("Win rate of the first, with its 95% interval");
    page.axis(results.points.len());
    for point in &results.points {
        let ([low, high], y, colour) = (point.interval.map(along), page.y, COLOURS[0]);
        page.body +=
            &format!(r#"<path d="M{low:.1} {y}H{high:.1}" stroke="{colour}" stroke-width="3"/>"#);
        page.body += &format!(
            r#"<circle cx="{:.1}" cy="{y}" r="6" fill="{colour}"/>"#,
            along(point.win_rate)
        );
        page.text(high + 8.0, "start", "#222", &percent(point.win_rate));
        page.row(&results.label(point).unwrap_or_else(|| results.terms.machines[0].clone()));
    }
    page.y += ROW;
    for (index, name) in ["first", "second"].into_iter().enumerate() {
        page.text(LEFT + SPAN - 60.0 + 60.0 * index as f64, "end", COLOURS[index], name);
    }
    page.heading(&results.time_heading());
    let shares = results.best().shares();
    page.axis(shares.len());
    for (path, shares) in shares {
        for ((share, colour), top) in shares.into_iter().zip(COLOURS).zip([page.y - 9.0, page.y]) {
            let width = share.unwrap_or(0.0).min(1.0) * SPAN;
            page.body += &format!(
                r#"<rect x="{LEFT}" y="{top}" width="{width:.1}" height="8" fill="{colour}"/>"#
            );
        }
        page.row(path);
    }
    let Page { body, y: height } = page;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" font-family=\"sans-serif\" \
         font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

fn along(share: f64) -> f64 {
    LEFT + share * SPAN
}

struct Page {
    body: String,
    /// The middle of the next row.
    y: f64,
}

impl Page {
    fn heading(&mut self, text: &str) {
        self.text(16.0, "start", "#000", text);
        self.y += ROW;
    }

    fn row(&mut self, label: &str) {
        self.text(LEFT - 10.0, "end", "#222", label);
        self.y += ROW;
    }

    fn axis(&mut self, rows: usize) {
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let (x, top, height) = (along(share), self.y + ROW / 2.0, ROW * rows as f64);
            let colour = if share == 0.5 { "#888" } else { "#ddd" };
            self.body += &format!(r#"<path d="M{x} {top}v{height}" stroke="{colour}"/>"#);
            self.text(x, "middle", "#666", &format!("{}%", share * 100.0));
        }
        self.y += ROW;
    }

    fn text(&mut self, x: f64, anchor: &str, colour: &str, text: &str) {
        let text = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace(char::is_control, " ");
        let y = self.y + 4.0;
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{text}</text>\n"
        );
    }
}
