//! Machines as assets.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use botchart::{Machine, Problem, Problems, json};

/// A machine in the asset server. Saving any file that it uses loads it again.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct MachineAsset(pub Machine);

/// It claims no extension, so that other `.json` assets keep their loaders: the handle's type picks it.
#[derive(TypePath)]
pub(crate) struct MachineLoader;

impl AssetLoader for MachineLoader {
    type Asset = MachineAsset;
    type Settings = ();
    type Error = Problems;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<MachineAsset, Problems> {
        let main = context.path().path().to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await.map_err(|error| unreadable(&main, error))?;
        let mut files = BTreeMap::from([(main.clone(), json::decode(&main, &bytes))]);
        // The checker cannot wait for a file, so each round fetches those that the last one asked for.
        loop {
            let read = |name: &str| {
                files.get(name).cloned().unwrap_or_else(|| Err(unreadable(name, "not yet read")))
            };
            let mut checked = botchart::check(&main, &read);
            checked.files.retain(|name| !files.contains_key(name));
            if checked.files.is_empty() {
                let machine =
                    checked.machine.map_or_else(|| Machine::from_sources(&main, &read), Ok)?;
                machine.warnings().iter().for_each(|warning| log::warn!("{warning}"));
                return Ok(MachineAsset(machine));
            }
            for name in checked.files {
                let text = fetch(&name, context).await;
                files.insert(name, text);
            }
        }
    }
}

async fn fetch(name: &str, context: &mut LoadContext<'_>) -> Result<String, Problem> {
    let source = context.path().source().clone_owned();
    let path = AssetPath::from_path(Path::new(name)).with_source(source).into_owned();
    if path.is_unapproved() {
        return Err(unreadable(name, "it is outside the asset folder"));
    }
    let bytes = context.read_asset_bytes(path).await.map_err(|error| unreadable(name, error))?;
    json::decode(name, &bytes)
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Problem {
    let problem = Problem::error("unreadable", format!("cannot read the file: {cause}"));
    problem.in_file(name).remedy("check the path")
}
