//! The editor's CPU time with 1,000 states: `cargo bench -p botchart-editor`.
//!
//! A frame is the widget's work and egui's tessellation on the window's thread, at 1600 x 1000.

use botchart_editor::Editor;
use cpu_time::ThreadTime;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Vec2, pos2, vec2};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::f32::consts::TAU;

const STATES: usize = 1000;
const FRAMES: usize = 100;
/// Most is drawn just above 0.3, where rows appear, and just above 0.2, where arrowheads do.
const ZOOMS: [f32; 10] = [1.0, 0.6, 0.42, 0.31, 0.29, 0.21, 0.15, 0.1, 0.06, 0.03];
const LEAST_ZOOM: f32 = 0.03;
const MIDDLE: Pos2 = pos2(650.0, 500.0);

/// `count` states, in groups of at most `width`, each with two transitions to its siblings.
fn states(count: usize, width: usize, prefix: &str) -> Vec<Value> {
    let siblings = count.min(width);
    let state = |index: usize| {
        let name = |index: usize| format!("{prefix}_{}", index % siblings);
        let inside =
            (count - siblings) / siblings + usize::from(index < (count - siblings) % siblings);
        let transitions = json!([{ "when": format!("range < {index}"), "to": name(index + 1) }, { "after": 2, "to": name(index + 3) }]);
        let mut state =
            json!({ "name": name(index), "enter": ["speed = 1"], "transitions": transitions });
        if inside > 0 {
            state["states"] = states(inside, width, &name(index)).into();
        }
        state
    };
    (0..siblings).map(state).collect()
}

fn input(events: Vec<Event>) -> RawInput {
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 1000.0)));
    RawInput { screen_rect, events, ..Default::default() }
}

struct Window {
    ctx: Context,
    editor: Editor,
}

impl Window {
    /// The milliseconds that a frame with these events takes.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let start = ThreadTime::now();
        let mut output = self.ctx.run_ui(input(events), |ui| drop(self.editor.show(ui)));
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        output.textures_delta.clear();
        start.elapsed().as_secs_f64() * 1000.0
    }

    /// The milliseconds until a key's result is drawn.
    fn press(&mut self, modifiers: Modifiers, key: Key) -> f64 {
        let event = |pressed: bool| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        };
        self.frame(vec![event(true), event(false)]) + self.frame(Vec::new())
    }

    fn zoom(&mut self, zoom: f32, around: Pos2) {
        self.frame(vec![Event::PointerMoved(around)]);
        self.frame(vec![Event::Zoom(1e-6), Event::Zoom(zoom / LEAST_ZOOM)]);
    }

    /// The sorted times of a drag's frames, on a loop that ends at `to`, and the time to let go.
    fn drag(&mut self, from: Pos2, to: Pos2, button: PointerButton) -> (Vec<f64>, f64) {
        let click = |pos: Pos2, pressed: bool| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let along = |frame: usize| {
            let share = frame as f32 / FRAMES as f32;
            from.lerp(to, share) + 100.0 * (Vec2::angled(share * TAU) - Vec2::X)
        };
        self.frame(vec![Event::PointerMoved(from)]);
        self.frame(vec![click(from, true)]);
        let mut times: Vec<f64> =
            (1..=FRAMES).map(|frame| self.frame(vec![Event::PointerMoved(along(frame))])).collect();
        times.sort_by(f64::total_cmp);
        (times, self.frame(vec![click(to, false)]) + self.frame(Vec::new()))
    }

    /// Drags in a circle at each zoom.
    fn sweep(&mut self, name: &str, at: Pos2, button: PointerButton) {
        println!("  a frame while {name}: zoom, median, 99th percentile");
        for zoom in ZOOMS {
            self.zoom(zoom, at);
            let (times, _) = self.drag(at, at, button);
            println!(
                "    {zoom:4.2} {:5.2} {:5.2}",
                times[FRAMES / 2],
                times[FRAMES * 99 / 100 - 1]
            );
        }
    }

    /// The titles of the two innermost states nearest the middle, found as a screen reader would.
    fn leaves(&mut self) -> Option<[Pos2; 2]> {
        self.zoom(0.6, MIDDLE);
        self.ctx.enable_accesskit();
        let mut output = self.ctx.run_ui(input(Vec::new()), |ui| drop(self.editor.show(ui)));
        output.textures_delta.clear();
        self.ctx.disable_accesskit();
        let nodes = output.platform_output.accesskit_update?.nodes;
        let mut states: Vec<(usize, Pos2)> = nodes
            .iter()
            .filter_map(|(_, node)| {
                let (path, bounds) = (node.label()?.strip_prefix("State ")?, node.bounds()?);
                let centre = pos2((bounds.x0 + bounds.x1) as f32, (bounds.y0 + bounds.y1) as f32);
                Some((path.matches('/').count(), centre / 2.0))
            })
            .collect();
        states.sort_by_key(|(depth, centre)| (Reverse(*depth), centre.distance(MIDDLE) as u32));
        Some(states.first_chunk()?.map(|(_, centre)| centre))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    println!("{STATES} states, {} transitions; CPU milliseconds", 2 * STATES);
    for (shape, width) in [("nested, 10 in each parent", 10), ("flat", STATES)] {
        let vars = json!({ "range": { "type": "float", "role": "input" }, "speed": { "type": "float", "role": "output" } });
        let path = folder.path().join(format!("{width}.json"));
        std::fs::write(&path, json!({ "format": 1, "name": "large", "vars": vars, "root": { "states": states(STATES, width, "s") } }).to_string())?;
        let mut window = Window { ctx: Context::default(), editor: Editor::new() };
        window.editor.take_keyboard();
        window.frame(Vec::new());
        window.editor.open(&path);
        println!("{shape}\n  open, with a full layout: {:.0}", window.frame(Vec::new()));
        window.frame(Vec::new());
        println!("  tidy all: {:.0}", window.press(Modifiers::COMMAND, Key::L));
        let [leaf, other] = window.leaves().ok_or("no state is in sight")?;
        let (_, time) = window.drag(leaf, other, PointerButton::Primary);
        println!("  drop a state into another: {time:.0}");
        println!("  undo: {:.0}", window.press(Modifiers::COMMAND, Key::Z));
        let (_, time) = window.drag(leaf, leaf + vec2(12.0, 0.0), PointerButton::Primary);
        println!("  drop it a little aside: {time:.0}");
        let [leaf, _] = window.leaves().ok_or("no state is in sight")?;
        window.sweep("dragging a state", leaf, PointerButton::Primary);
        window.sweep("panning", leaf, PointerButton::Middle);
    }
    Ok(())
}
