//! Embeds the shipped scenarios and machines, so that an installed sandbox needs no files.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let code = table("SCENARIOS", "scenarios")? + &table("MACHINES", "machines")?;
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
    list(&root, "", &mut rows)?;
    rows.sort();
    Ok(format!("const {constant}: &[(&str, &str)] = &[{}];\n", rows.concat()))
}

fn list(folder: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if path.is_dir() {
            list(&path, &format!("{name}/"), rows)?;
        } else if name.ends_with(".json") || name.ends_with(".jsonl") {
            rows.push(format!("({name:?}, include_str!({path:?})),"));
        }
    }
    Ok(())
}
