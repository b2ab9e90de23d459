//! Machines as assets.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use botchart::{Machine, Problem, Problems, json};

/// A machine's file in the asset server. Saving it, or any file that it uses, loads it again.
///
/// A file with errors is an asset too, and its bots report it as [`Refused`](crate::Refused). A machine that is built into the
/// game becomes one with `From`:
///
/// ```
/// # use {bevy_asset::Assets, botchart_bevy::{Brain, MachineAsset}};
/// fn brain(machine: botchart::Machine, assets: &mut Assets<MachineAsset>) -> Brain {
///     Brain(assets.add(machine))
/// }
/// ```
// After a load that fails, Bevy would not watch the files that it used, and would log that there is no loader.
#[derive(Asset, TypePath, Clone, Debug, PartialEq)]
pub struct MachineAsset(Result<Machine, Problems>);

impl MachineAsset {
    /// The machine as it was last saved, or what is wrong with that.
    pub fn machine(&self) -> Result<&Machine, &Problems> {
        self.0.as_ref()
    }
}

impl From<Machine> for MachineAsset {
    fn from(machine: Machine) -> MachineAsset {
        MachineAsset(Ok(machine))
    }
}

/// It claims no extension, so that other `.json` assets keep their loaders: the handle's type picks it.
#[derive(TypePath)]
pub(crate) struct MachineLoader;

impl AssetLoader for MachineLoader {
    type Asset = MachineAsset;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> std::io::Result<MachineAsset> {
        let main = context.path().path().to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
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
                    checked.machine.map_or_else(|| Machine::from_sources(&main, &read), Ok);
                let warnings = machine.iter().flat_map(Machine::warnings);
                warnings.for_each(|warning| log::warn!("{warning}"));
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
