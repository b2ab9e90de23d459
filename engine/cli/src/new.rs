//! `botchart new`.

use std::fs;
use std::path::{Path, PathBuf};

use botchart::files::{Kind, Output};
use botchart::json::Document;
use botchart::{Problem, Problems, files};

use crate::console::{Status, plain, say};

const MACHINE: &str = include_str!("../starter/machine.json");
const SCRIPT: &str = include_str!("../starter/script.jsonl");
const SCENARIO: &str = include_str!("../starter/scenario.json");
const SCHEMA: Kind = Kind {
    name: "a JSON Schema",
    matches: |text| {
        let is_schema = |file: Document| {
            file.value()["$schema"].as_str().is_some_and(|uri| uri.contains("//json-schema.org/"))
        };
        Document::parse("", text).is_ok_and(is_schema)
    },
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to make; its last part names the bot
    #[arg(default_value = "my-bot")]
    dir: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let whole = files::normalize(&args.dir);
    let name = whole.file_name().map_or("bot".into(), |name| name.to_string_lossy());
    let (machines, file) = (args.dir.join("machines"), format!("{name}.json"));
    let scenario = args.dir.join("scenarios").join(&file);
    let starter = [
        (machines.join(&file), named(MACHINE, &name)?),
        (machines.join(format!("{name}.jsonl")), SCRIPT.to_owned()),
        (scenario.clone(), named(SCENARIO, &name)?),
    ];
    if let Some((path, _)) = starter.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let problem = Problem::error("exists", "this file is there already, so nothing was made");
        return Err(problem
            .remedy("name another folder")
            .in_file(path.display().to_string())
            .into());
    }
    make_folder(&args.dir)?;
    let schema =
        (args.dir.join("botchart.schema.json"), botchart::format::to_text(&botchart::schema()));
    Output::claim(&schema.0, SCHEMA, starter.iter().map(|(path, _)| path))?;
    for (path, _) in &starter {
        make_folder(path.parent().unwrap_or(&args.dir))?;
    }
    for (path, text) in starter.iter().chain([&schema]) {
        files::save(path, text)?;
        say(format!("wrote {}", plain(path.display())));
    }
    let [machines, scenario] = [machines, scenario].map(|path| quoted(&path));
    say(format!("\nTest it:   botchart test {machines}"));
    say(format!("Watch it:  botchart-sandbox {scenario} --machines {machines}"));
    Ok(Status::Fine)
}

/// The template with the bot's name put in.
fn named(template: &str, name: &str) -> Result<String, Problems> {
    let escaped = serde_json::Value::from(name).to_string();
    let text = template.replace("NAME", &escaped[1..escaped.len() - 1]);
    Ok(botchart::format::to_text(Document::parse("", &text)?.value()))
}

fn make_folder(folder: &Path) -> Result<(), Problem> {
    fs::create_dir_all(folder).map_err(|error| {
        Problem::error("unwritable", format!("cannot make the folder: {error}"))
            .remedy("name a place where you may write")
            .in_file(folder.display().to_string())
    })
}

/// The path as a shell takes it.
fn quoted(path: &Path) -> String {
    let text = plain(path.display());
    let is_bare = text.chars().all(|c| c.is_alphanumeric() || "/\\._-:".contains(c));
    if is_bare { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
