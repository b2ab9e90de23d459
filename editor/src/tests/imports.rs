//! The editor's folders use each other in one direction only.

use std::path::Path;

#[test]
fn a_module_uses_only_those_in_earlier_groups() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let name = |line: &'static str| line.strip_prefix("mod ")?.strip_suffix(';');
    let lines: Vec<&str> = include_str!("../lib.rs").lines().collect();
    let groups = lines.split(|line| line.is_empty());
    let groups = groups.map(|group| group.iter().copied().filter_map(name).collect::<Vec<_>>());
    let mut earlier = Vec::new();
    for group in groups.take_while(|group| group != &["tests"]) {
        for module in &group {
            let folder = walkdir::WalkDir::new(source.join(module)).into_iter().flatten();
            let files =
                folder.map(|it| it.into_path()).chain([source.join(format!("{module}.rs"))]);
            for file in files.filter(|file| file.is_file()) {
                let text = std::fs::read_to_string(&file).unwrap();
                let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
                for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                    let used = path.split(|it: char| !it.is_alphanumeric()).next().unwrap();
                    assert!(used == *module || earlier.contains(&used), "{file:?} uses {path}");
                }
            }
        }
        earlier.extend(group);
    }
    assert!(earlier.contains(&"editor"));
}
