//! The engine's wings use each other in one direction only.

use std::collections::HashMap;
use std::path::Path;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

#[test]
fn a_wing_uses_only_those_before_it() {
    let root = include_str!("../../src/lib.rs");
    let declared = root.lines().map(|line| line.trim_start_matches("pub "));
    let wings: Vec<&str> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let rank = |name: &str| wings.iter().position(|wing| *wing == name);
    // What the root exports belongs to the wing that it comes from.
    let mut ranks: HashMap<&str, usize> = wings.iter().copied().zip(0..).collect();
    for export in root.split("pub use ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let (wing, names) = (words(export).next().unwrap(), export.rsplit("::").next().unwrap());
        ranks.extend(words(names).filter_map(|name| Some((name, rank(wing)?))));
    }
    let mut seen = 0;
    for (own, wing) in wings.iter().enumerate() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(wing);
        for file in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
            let Ok(text) = std::fs::read_to_string(file.path()) else { continue };
            let code: String = text.lines().filter_map(|line| line.split("//").next()).collect();
            for path in code.split("crate::").skip(1) {
                let group = path.strip_prefix('{').and_then(|group| group.split(';').next());
                for name in words(group.unwrap_or_else(|| words(path).next().unwrap())) {
                    assert!(ranks[name] <= own, "{:?} uses `{name}`", file.path());
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 500, "only {seen} uses were found");
}
