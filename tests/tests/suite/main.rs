//! The engine, tested from outside. It is one binary, since linking is slow.

mod allocation;
mod columns;
mod differential;
mod executors;
mod faults;
mod features;
mod game_code;
mod import;
mod manual;
mod own_bots;
mod population;
mod prove;
mod recorder;
mod reload;
mod saves;
mod scripted;
mod stack;
mod stored;
mod stored_pack;
mod traps;
mod tree_rules;

use std::path::{Path, PathBuf};

/// A path from the root of the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}
