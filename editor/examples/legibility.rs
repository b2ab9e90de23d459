//! Measures how well charts read: `cargo run -p botchart-editor --example legibility -- [--tidy] FILE...`.
//!
//! It takes machines, SCXML and XState files, and measures what is really drawn: the exported picture, and the window as it opens.
//! `--tidy` leaves out the stored layouts.

use botchart::import;
use botchart::json::Document;
use botchart::outline::Outline;
use botchart_editor::{Editor, ExportFormat};
use egui::{Context, Pos2, RawInput, Rect, Shape, Vec2, pos2, vec2};
use serde_json::Value;
use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

/// The editor's own window, and half of one beside a game.
const WINDOWS: [Vec2; 2] = [vec2(1400.0, 880.0), vec2(700.0, 700.0)];
/// The size in points from which a name counts as legible.
const LEGIBLE: f32 = 9.0;

#[derive(Default)]
struct Figures {
    states: usize,
    /// In megapixels at full size.
    area: f32,
    arrows: usize,
    /// The points at which two arrows cross.
    crossings: usize,
    /// The arrows that run along another for a stretch.
    merged: usize,
    /// For each window, the size of the smallest text, and the number of states whose whole name is legible.
    texts: [(f32, usize); 2],
}

impl Figures {
    fn add(&mut self, other: &Self) {
        self.states += other.states;
        self.area += other.area;
        self.arrows += other.arrows;
        self.crossings += other.crossings;
        self.merged += other.merged;
        for (sum, other) in self.texts.iter_mut().zip(other.texts) {
            *sum = (sum.0.min(other.0), sum.1 + other.1);
        }
    }

    fn print(&self, name: &str) {
        let Self { states, area, arrows, crossings, merged, texts } = self;
        let texts = texts.map(|(smallest, named)| format!(" {smallest:8.1} {named:5}")).concat();
        println!("{name:32.32} {states:6} {area:6.2} {arrows:6} {crossings:9} {merged:6}{texts}");
    }
}

/// The straight stretches of each transition's arrow, which is known by its width.
fn arrows(svg: &roxmltree::Document) -> Vec<Vec<Rect>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(pos2(x.parse().ok()?, y.parse().ok()?))
    };
    let lines = svg.descendants().filter(|it| it.attribute("stroke-width") == Some("1.4"));
    let stretches = |points: &str| {
        let points: Vec<Pos2> = points.split(' ').filter_map(point).collect();
        let all = points.windows(2).map(|ends| Rect::from_two_pos(ends[0], ends[1]));
        all.filter(|it| it.size().min_elem() == 0.0).collect()
    };
    lines.filter_map(|line| line.attribute("points")).map(stretches).collect()
}

fn measure_picture(svg: &str, figures: &mut Figures) -> Result<(), Box<dyn Error>> {
    let svg = roxmltree::Document::parse(svg)?;
    let side = |name| svg.root_element().attribute(name).unwrap_or_default().parse::<f32>();
    figures.area = side("width")? * side("height")? / 1e6;
    let (arrows, mut crossings, mut merged) = (arrows(&svg), HashSet::new(), HashSet::new());
    for (one, other) in (0..arrows.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
        for (a, b) in arrows[one].iter().flat_map(|a| arrows[other].iter().map(move |b| (*a, *b))) {
            let common = a.intersect(b);
            if a.intersects(b) && common.size().max_elem() > 1.0 {
                merged.extend([one, other]);
            } else if a.intersects(b) && (a.width() == 0.0) != (b.width() == 0.0) {
                crossings.insert((common.min.x as i32, common.min.y as i32));
            }
        }
    }
    (figures.arrows, figures.crossings, figures.merged) =
        (arrows.len(), crossings.len(), merged.len());
    Ok(())
}

/// Each text on the canvas of a window that has just opened the file, with its size.
fn texts_on_screen(path: &Path, window: Vec2) -> Vec<(String, f32)> {
    let (ctx, mut editor, mut texts) = (Context::default(), Editor::new(), Vec::new());
    ctx.enable_accesskit();
    editor.open(path.parent().unwrap_or(path));
    editor.open(path);
    for _ in 0..3 {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, window));
        let input = RawInput { screen_rect, ..Default::default() };
        let mut output = ctx.run_ui(input, |ui| drop(editor.show(ui)));
        output.textures_delta.clear();
        let nodes = output.platform_output.accesskit_update.iter().flat_map(|it| &it.nodes);
        let mut canvases = nodes.filter(|it| it.1.role() == egui::accesskit::Role::Canvas);
        let Some(canvas) = canvases.find_map(|it| it.1.bounds()) else { continue };
        let [min, max] = [(canvas.x0, canvas.y0), (canvas.x1, canvas.y1)];
        let [min, max] = [min, max].map(|(x, y)| pos2(x as f32, y as f32));
        let mut seen = HashSet::new();
        let shown = output.shapes.iter().filter_map(|it| match &it.shape {
            Shape::Text(text) if Rect { min, max }.contains(text.pos) => Some(text),
            _ => None,
        });
        // A name is painted twice, to be bold.
        texts = (shown.filter(|it| seen.insert((it.pos.x as i32, it.pos.y as i32))))
            .filter_map(|it| {
                Some((
                    it.galley.text().to_owned(),
                    it.galley.job.sections.first()?.format.font_id.size,
                ))
            })
            .collect();
    }
    texts
}

fn measure(path: &Path, is_tidied: bool) -> Result<Option<Figures>, Box<dyn Error>> {
    let (name, text) = (path.to_string_lossy(), std::fs::read_to_string(path)?);
    let mut document: Value = if import::is_foreign(&text) {
        import::import(&name, &text)?.machine
    } else {
        Document::parse(&name, &text)?.into_value()
    };
    if document.get("root").is_none() {
        return Ok(None);
    }
    let (folder, mut opened) = (tempfile::tempdir()?, path.to_owned());
    if is_tidied && document.as_object_mut().and_then(|it| it.shift_remove("layout")).is_some() {
        opened = folder.path().join("tidied.json");
        std::fs::write(&opened, document.to_string())?;
    }
    let states = Outline::new(&document).states.split_off(1);
    let mut figures = Figures { states: states.len(), ..Figures::default() };
    measure_picture(&ExportFormat::Svg.write_file(path, &document), &mut figures)?;
    figures.texts = WINDOWS.map(|window| {
        let texts = texts_on_screen(&opened, window);
        let smallest = texts.iter().map(|it| it.1).fold(f32::INFINITY, f32::min);
        let mut legible: Vec<&str> =
            texts.iter().filter(|it| it.1 >= LEGIBLE).map(|it| &*it.0).collect();
        // A name may be broken into two lines.
        let mut take = |name: &str| {
            let is_at = |at: &usize| {
                let rest = name.strip_prefix(legible[*at]);
                rest.is_some_and(|rest| rest.is_empty() || legible.get(at + 1) == Some(&rest))
            };
            (0..legible.len()).find(is_at).map(|at| legible.remove(at)).is_some()
        };
        (smallest, states.iter().filter(|state| take(&state.name)).count())
    });
    Ok(Some(figures))
}

fn main() {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--tidy");
    println!("{:68}  own window    beside a game", "");
    println!("{:32} states   area arrows crossings merged smallest named smallest named", "");
    let mut total = Figures { texts: [(f32::INFINITY, 0); 2], ..Figures::default() };
    for file in files {
        let path = botchart::files::normalize(Path::new(&file));
        match measure(&path, !flags.is_empty()) {
            Ok(Some(figures)) => {
                figures.print(&path.file_stem().unwrap_or_default().to_string_lossy());
                total.add(&figures);
            }
            Ok(None) => {}
            Err(error) => eprintln!("{file}: {error}"),
        }
    }
    total.print("all");
}
