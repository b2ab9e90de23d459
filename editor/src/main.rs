//! The editor in a window of its own, and `--export`.

use botchart::files::{Kind, Output};
use botchart::json::Document;
use botchart::{Problem, Problems, import};
use botchart_editor::{Editor, ExportFormat};
use clap::Parser;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Draws and edits botchart machines.
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// A machine, a folder of machines, an SCXML or XState file to import, or a recording or a snapshot to debug.
    #[arg(value_name = "FILE or DIR")]
    path: Option<PathBuf>,
    /// Writes the chart to OUT.svg, OUT.mmd (Mermaid) or OUT.dot in place of opening a window.
    #[arg(long, value_name = "OUT.svg", requires = "path")]
    export: Option<PathBuf>,
    /// Attaches to the game whose debug link listens on this port, with the token in BOTCHART_TOKEN.
    #[arg(long, value_name = "PORT", conflicts_with = "export")]
    attach: Option<u16>,
}

struct App(Editor);

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.0.keep_edits_safe(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
        self.0.guard_close(ui.ctx());
    }
}

fn main() -> ExitCode {
    let result = match Flags::parse() {
        Flags { path: Some(path), export: Some(out), .. } => export(&path, &out),
        Flags { path, attach, .. } => open_window(path, attach),
    };
    result.map_or_else(
        |problems| {
            eprintln!("{problems}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn export(path: &Path, out: &Path) -> Result<(), Problems> {
    let unknown = || {
        Problem::error("export", "this name does not say what to write")
            .remedy("end it in .svg, .mmd or .dot")
            .in_file(out.to_string_lossy())
    };
    let format = ExportFormat::of_path(out).ok_or_else(unknown)?;
    let output = Output::claim(out, kind(format), [path])?;
    let (name, text) = (path.to_string_lossy(), import::read(path)?);
    let document = if import::is_foreign(&text) {
        let imported = import::import(&name, &text)?;
        imported.warnings.iter().for_each(|warning| eprintln!("{warning}"));
        imported.machine
    } else {
        Document::parse(&name, &text)?.into_value()
    };
    if !botchart::format::is_machine_file(&document) {
        return Err(Problem::error("export", "this is not a machine: it has no `root`")
            .remedy("name a machine's file")
            .in_file(name)
            .into());
    }
    if !import::is_foreign(&text) && botchart::check(&name, &botchart::Disk).problems.has_errors() {
        let warning =
            Problem::warning("export", "this machine has errors, and is drawn as it is written");
        eprintln!("{}", warning.remedy("`botchart check` lists them").in_file(name));
    }
    Ok(output.write(format.write_file(path, &document))?)
}

fn kind(format: ExportFormat) -> Kind {
    /// Comments and settings may stand before the word that opens a graph.
    fn opens_a_line(text: &str, word: &str) -> bool {
        text.lines().any(|line| line.trim_start().starts_with(word))
    }
    match format {
        ExportFormat::Mermaid => Kind {
            name: "a Mermaid state diagram",
            matches: |text| opens_a_line(text, "stateDiagram"),
        },
        ExportFormat::Dot => Kind {
            name: "a directed Graphviz graph",
            matches: |text| opens_a_line(text, "digraph"),
        },
        _ => Kind::SVG,
    }
}

fn open_window(path: Option<PathBuf>, port: Option<u16>) -> Result<(), Problems> {
    let mut editor = Editor::default_storage().map_or_else(Editor::new, Editor::with_storage);
    if let Some(path) = path {
        let path = std::path::absolute(&path).unwrap_or(path);
        if let Some(folder) = path.parent().filter(|folder| !path.is_dir() && folder.is_dir()) {
            editor.open(folder);
        }
        editor.open(path);
    }
    if let Some(port) = port {
        let missing = Problem::error("link", "--attach needs the game's token")
            .remedy("put it in the environment variable BOTCHART_TOKEN");
        editor.attach(port, &std::env::var("BOTCHART_TOKEN").map_err(|_| missing)?)?;
    }
    editor.take_keyboard();
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1400.0, 880.0])
        .with_min_inner_size([640.0, 420.0]);
    // Dithering is dear without a GPU, and there is no gradient for it to smooth.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    eframe::run_native("botchart-editor", options, Box::new(|_| Ok(Box::new(App(editor))))).map_err(|error| {
        let remedy = "it needs a display and a graphics adapter (Vulkan, Metal, DirectX 12 or OpenGL); --export needs neither";
        Problem::error("window", format!("cannot open a window: {error}")).remedy(remedy).into()
    })
}
