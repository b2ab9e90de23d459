use serde_json::json;

use super::*;
use crate::format::{Shape, key_at};
use crate::{Disk, ReferenceKind};

#[test]
fn each_section_is_a_map_of_the_format() {
    for section in Section::OF_FILE.into_iter().chain([Section::Meters]) {
        assert!(matches!(key_at(section.pointer()), Some((_, Shape::Map(_)))), "{section:?}");
        assert_eq!(Section::of(&section.at("a/b")), Some(section));
    }
    assert_eq!(Section::of("/events/meters/amount"), None);
}

#[test]
fn a_text_that_only_reads_like_a_name_is_no_use_of_it() {
    let uses = Uses::of(&json!({ "note": "a", "root": { "states": [{
        "name": "b",
        "enter": "say('c'); raise('d', e: f.g) +",
        "transitions": [{ "on": ["h.*"], "when": "event.i && in('j')", "to": "k" }, 7],
    }] } }));
    let used = |section| {
        ('a'..='k').filter(|it| uses.contains(section, &it.to_string())).collect::<String>()
    };
    assert_eq!([Section::Variables, Section::Events, Section::Peers].map(used), ["f", "dh", "g"]);
    assert!(uses.contains(Section::Variables, "f.g") && uses.contains(Section::GameActions, "say"));
}

#[test]
fn every_name_that_the_checker_resolves_in_the_shipped_machines_is_found() {
    let machines = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../machines")).unwrap();
    let mut count = 0;
    for path in machines
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.extension() == Some("json".as_ref()))
    {
        for reference in crate::resolve(&path.to_string_lossy(), &Disk).references {
            // Only types tell that a name is one of these.
            let needs_types =
                matches!(reference.kind, ReferenceKind::EnumValue | ReferenceKind::Field);
            let Some(span) = reference.span.clone().filter(|_| !needs_types) else { continue };
            let document =
                serde_json::from_str(&std::fs::read_to_string(&*reference.place.file).unwrap())
                    .unwrap();
            let texts = all_texts(&document);
            let TextAt { key, text, .. } =
                texts.iter().find(|it| *it.pointer == reference.place.pointer).unwrap();
            assert!(names(key.content, text).iter().any(|name| name.span == span), "{reference:?}");
            count += 1;
        }
    }
    assert!(count > 500, "{count}");
}

#[test]
fn a_machine_starts_in_its_first_state_but_a_variant_in_none_of_its_own() {
    let states = json!([{ "name": "back", "kind": "history" }, { "name": "a" }]);
    let machine = json!({ "root": { "states": states } });
    let variant = json!({ "base": "b.json", "replace": { "a": { "name": "a" } } });
    let initial = |document| ResolvedOutline::alone(document).initial_child(document, 0);
    assert_eq!([&machine, &variant].map(initial), [Some(2), None]);
}
