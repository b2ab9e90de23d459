//! Embeds the shipped scenarios and machines, so that an installed sandbox needs no files.

use std::path::{MAIN_SEPARATOR, Path};
use std::{env, fs, io};

use walkdir::WalkDir;

fn main() -> io::Result<()> {
    let code = table("SCENARIOS", "scenarios")?
        + &table("MACHINES", "machines")?
        + &table("BASES", "bases")?;
    fs::write(
        Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("shipped.rs"),
        code,
    )
}

fn table(constant: &str, folder: &str) -> io::Result<String> {
    println!("cargo::rerun-if-changed={folder}");
    let mut root = env::current_dir()?.join(folder);
    if root.is_file() {
        // Where git makes no symbolic links, it writes the link's target into a plain file.
        root = root.with_file_name(fs::read_to_string(&root)?);
    }
    let mut rows = Vec::new();
    for entry in WalkDir::new(&root).follow_links(true) {
        let path = entry?.into_path();
        let inside = path.strip_prefix(&root).map_err(io::Error::other)?;
        let name = inside.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        if name.ends_with(".json") || name.ends_with(".jsonl") {
            rows.push(format!("({name:?}, include_str!({path:?})),"));
        }
    }
    rows.sort();
    Ok(format!("const {constant}: &[(&str, &str)] = &[{}];\n", rows.concat()))
}
