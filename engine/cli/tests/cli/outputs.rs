//! No command that writes a file destroys another.

use crate::Folder;

const DOOR: &str = r#"{ "format": 1, "name": "door", "use": ["lib.json"], "root": { "states": [{ "name": "shut" }] } }"#;
const CHART: &str = "<?xml version='1.0'?><!-- <svg> --><scxml xmlns='http://www.w3.org/2005/07/scxml'><state id='a'/></scxml>";

#[test]
fn import_and_export_replace_only_a_file_of_the_kind_that_they_write() {
    let others = [
        ("lib.json", r#"{ "format": 1, "kind": "library", "name": "lib" }"#),
        ("yard.json", r#"{ "format": 1, "name": "yard", "level": {} }"#),
        ("lint.json", r#"{ "root": true }"#),
        ("broken.json", &DOOR[..40]),
        ("door.jsonl", "{}"),
        ("logo.scxml", "<!-- <scxml> --><svg/>"),
        ("in.scxml", CHART),
        ("door.json", DOOR),
    ];
    let folder = Folder::with(&others);
    for (command, own) in [("import in.scxml", "door.json"), ("export door.json", "in.scxml")] {
        let names = others.iter().map(|file| file.0).filter(|name| *name != own);
        for name in names.chain(["nowhere/out", "."]) {
            folder.run(&format!("{command} -o {name}")).ends(2, &[&format!("error: {name}: ")]);
        }
    }
    assert!(others.iter().all(|(name, text)| folder.read(name) == *text));
    folder.run("export door.json -o in.scxml").fine();
    folder.run("import in.scxml -o door.json").fine();
    assert!(folder.read("in.scxml").contains("shut") && folder.read("door.json").contains("inner"));
}

#[test]
fn new_replaces_only_a_schema() {
    let folder = Folder::with(&[("bot/botchart.schema.json", DOOR)]);
    folder.run("new bot").ends(2, &["not a JSON Schema"]);
    assert!(
        folder.read("bot/botchart.schema.json") == DOOR && !folder.path("bot/machines").exists()
    );
    folder.write("bot/botchart.schema.json", folder.run("schema").fine());
    folder.run("new bot").fine();
}
