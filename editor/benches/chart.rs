//! The editor's CPU time with 1,000 states: `cargo bench -p botchart-editor`.
//!
//! A frame is the widget's work and egui's tessellation on the window's thread, at 1600 x 1000.

use botchart_editor::Editor;
use cpu_time::ThreadTime;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use serde_json::{Value, json};

const STATES: usize = 1000;
const FRAMES: usize = 200;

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

struct Window {
    ctx: Context,
    editor: Editor,
}

impl Window {
    /// The milliseconds that a frame with these events takes.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 1000.0))),
            events,
            ..Default::default()
        };
        let start = ThreadTime::now();
        let mut output = self.ctx.run_ui(input, |ui| drop(self.editor.show(ui)));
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

    /// The median and the 99th percentile of a drag's frames, and the time to let go.
    fn drag(&mut self, from: Pos2, button: PointerButton) -> [f64; 3] {
        let click = |pos: Pos2, pressed: bool| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let along = |frame: usize| {
            from + 100.0 * vec2((frame as f32 / 20.0).sin(), 1.0 - (frame as f32 / 20.0).cos())
        };
        self.frame(vec![Event::PointerMoved(from)]);
        self.frame(vec![click(from, true)]);
        let mut times: Vec<f64> =
            (1..=FRAMES).map(|frame| self.frame(vec![Event::PointerMoved(along(frame))])).collect();
        times.sort_by(f64::total_cmp);
        [
            times[FRAMES / 2],
            times[FRAMES * 99 / 100],
            self.frame(vec![click(along(FRAMES), false)]) + self.frame(Vec::new()),
        ]
    }

    /// Where a leaf's title is, near the middle of the canvas, found as a screen reader would.
    fn leaf(&mut self) -> Option<Pos2> {
        self.ctx.enable_accesskit();
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 1000.0))),
            ..Default::default()
        };
        let mut output = self.ctx.run_ui(input, |ui| drop(self.editor.show(ui)));
        output.textures_delta.clear();
        self.ctx.disable_accesskit();
        let nodes = output.platform_output.accesskit_update?.nodes;
        let states = nodes
            .iter()
            .filter_map(|(_, node)| Some((node.label()?.strip_prefix("State ")?, node.bounds()?)));
        let centres = states.map(|(path, bounds)| {
            (
                path.matches('/').count(),
                pos2((bounds.x0 + bounds.x1) as f32 / 2.0, (bounds.y0 + bounds.y1) as f32 / 2.0),
            )
        });
        centres
            .max_by_key(|(depth, centre)| (*depth, -(centre.distance(pos2(650.0, 500.0)) as i32)))
            .map(|(_, centre)| centre)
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
        // From the whole chart to where all rows show, about doubling the zoom each time.
        for zoom in 0..8 {
            let is_detailed = window.leaf().is_some();
            let [median, worst, _] = window.drag(pos2(650.0, 400.0), PointerButton::Middle);
            println!("  pan at zoom step {zoom}: median {median:.2}, 99th percentile {worst:.2}");
            if is_detailed {
                break;
            }
            (0..3).for_each(|_| _ = window.press(Modifiers::NONE, Key::Equals));
        }
        let leaf = window.leaf().ok_or("no state is in sight")?;
        let [median, worst, drop] = window.drag(leaf, PointerButton::Primary);
        println!(
            "  drag a state: median {median:.2}, 99th percentile {worst:.2}; drop it: {drop:.0}"
        );
        println!("  undo: {:.0}", window.press(Modifiers::COMMAND, Key::Z));
    }
    Ok(())
}
