use std::fs;

use botchart_sandbox::{World, shipped_scenarios};
use glam::Vec3;
use serde_json::json;

use super::*;

fn shipped(name: &str, folder: &Path) -> Draft {
    Draft::open(&Folders::new(name, None).unwrap(), folder).unwrap()
}

fn reviewed(draft: &Draft) -> Review {
    let mut reviewer = Reviewer::default();
    reviewer.update(draft, || Folders::beside(draft.file(), None));
    reviewer.wait();
    reviewer.review
}

#[test]
fn a_save_changes_only_the_edited_value_and_keeps_the_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    for name in shipped_scenarios() {
        let file = folder.path().join(format!("own-{name}.json"));
        let typed =
            format!("\u{feff}{}", shipped(name, folder.path()).text().replace('\n', "\r\n"));
        fs::write(&file, &typed).unwrap();
        let mut draft = Draft::open(&Folders::new(&file, None).unwrap(), folder.path()).unwrap();
        draft.edit(None, |file| file["name"] = "other".into());
        draft.save(false).unwrap();
        let expected = typed.replacen(&format!("\"{name}\""), "\"other\"", 1);
        assert_eq!(fs::read_to_string(&file).unwrap(), expected);
        draft.step(false);
        assert!(draft.has_edits() && draft.save(false).is_ok() && !draft.has_edits());
        assert_eq!(fs::read_to_string(&file).unwrap(), typed);
    }
}

#[test]
fn a_save_replaces_nothing_that_the_draft_has_not_seen() {
    let folder = tempfile::tempdir().unwrap();
    let mut draft = Draft::blank(&folder.path().join("scenarios"));
    draft.edit(None, |file| file["name"] = "../hunt".into());
    draft.save(false).unwrap();
    let file = folder.path().join("scenarios/---hunt.json");
    let theirs = fs::read_to_string(&file).unwrap().replace("red", "pink");
    fs::write(&file, &theirs).unwrap();
    draft.follow_file();
    assert_eq!(draft.text(), theirs);

    draft.add(Part::Team, json!({}), None);
    fs::write(&file, BLANK).unwrap();
    draft.follow_file();
    assert_eq!((draft.save(false), draft.spec().teams.len()), (Err(Refusal::Conflict), 3));
    draft.load().unwrap();
    assert_eq!(draft.text(), BLANK);
    draft.step(false);
    assert!(draft.save(false).is_ok() && files::holds(&file, draft.text()));

    let machine = folder.path().join("machine.json");
    fs::write(&machine, r#"{ "root": {} }"#).unwrap();
    draft.set_file(machine.clone());
    assert!(
        matches!(draft.save(true), Err(Refusal::Failed(cause)) if cause.contains("no scenario"))
    );
    draft.set_file(machine.join("below.json"));
    assert!(matches!(draft.save(true), Err(Refusal::Failed(_))));
    assert!(files::holds(&machine, r#"{ "root": {} }"#));
}

#[test]
fn a_rename_reaches_every_use_and_a_gesture_is_one_step() {
    let folder = tempfile::tempdir().unwrap();
    let mut draft = shipped("stealth", folder.path());
    let before = draft.text().to_owned();
    draft.select(Item { part: Part::Route, index: 1 });
    assert!(draft.rename("yard", Some(1)).is_err() && draft.rename("", Some(1)).is_err());
    ["a", "a/", "a/~b"].into_iter().for_each(|name| draft.rename(name, Some(1)).unwrap());
    assert_eq!(draft.text(), before.replace("\"east wall\"", "\"a/~b\""));
    draft.select(Item { part: Part::Team, index: 1 });
    draft.rename("watch", None).unwrap();
    assert!(!draft.text().contains("\"guards\"") && reviewed(&draft).problems.is_empty());
    [false, false].into_iter().for_each(|is_redo| draft.step(is_redo));
    assert!(draft.text() == before && !draft.has_edits() && !draft.can_step(false));
    assert_eq!(draft.selection(), Item { part: Part::Route, index: 1 });
    draft.remove();
    assert!(!draft.text().contains("east wall") && reviewed(&draft).problems.is_empty());
}

#[test]
fn each_problem_belongs_to_its_thing_and_the_ground_shows_in_spite_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut draft = Draft::blank(folder.path());
    for x in [-9.0, 9.0] {
        draft.add(Part::Spawn, draft.fresh(Part::Spawn, Vec3::X * x), None);
    }
    draft.add(Part::Block, draft.fresh(Part::Block, Vec3::X * 9.0), None);
    draft.add(Part::BotRule, json!({ "at_most": 1, "when": "nonsense" }), None);
    let review = reviewed(&draft);
    let found: Vec<_> = review.problems.iter().map(|(item, _)| item.unwrap()).collect();
    assert_eq!(
        found,
        [(Part::BotRule, 0), (Part::Spawn, 1)].map(|(part, index)| Item { part, index })
    );
    assert!(review.ground.is_some() && review.machines.contains_key("soldier.json"));
    assert!(
        review.choices.contains("soldier-easy.json") && !review.choices.contains("sandbox.json")
    );
}

/// A scenario with one of each kind of thing, in which a fight starts at once.
fn one_of_each(folder: &Path) -> Draft {
    let mut draft = Draft::blank(folder);
    draft.add(Part::Spawn, draft.fresh(Part::Spawn, Vec3::new(5.0, 0.0, -9.0)), None);
    for (index, part) in Part::LISTED.into_iter().enumerate() {
        let at = Vec3::new(-5.0, 0.0, 2.5 * index as f32 - 11.0);
        draft.add(part, draft.fresh(part, at), None);
    }
    draft.edit(None, |file| file["spawns"][0]["weapon"] = "weapon_1".into());
    draft
}

#[test]
fn each_field_is_a_key_of_the_format_and_its_usual_value_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut draft = one_of_each(folder.path());
    let play = |draft: &Draft| {
        let scenario = Scenario::load(&botchart_sandbox::Files::new("", draft.text())).unwrap();
        let mut world = World::new(&scenario, 1);
        (0..150).for_each(|_| world.step(&[]));
        let states = world.characters().iter().map(|it| (it.position, it.health, it.ammo));
        (states.collect::<Vec<_>>(), scenario.spec().weapon("weapon_1"))
    };
    let before = play(&draft);
    for part in Part::SINGLE.into_iter().chain(Part::LISTED) {
        let item = Item { part, index: 0 };
        for field in part.fields() {
            let value: Value = match (field.need, field.control) {
                _ if item.value(draft.value()).get(field.key).is_some() => continue,
                (Need::Required, _) => panic!("a fresh {part:?} lacks {}", field.key),
                (Need::Off(..), Control::Choice(choices)) => choices(draft.spec()).pop().into(),
                (Need::Usual(text) | Need::Off(_, text), _) => text.parse().unwrap(),
            };
            draft.change(item, None, |thing| thing[field.key] = value.clone());
            assert_eq!(item.value(draft.value()).get(field.key), Some(&value), "{}", field.key);
            // The form leaves an empty text out.
            if matches!(field.need, Need::Off(..)) || value == "" {
                draft.step(false);
            }
        }
    }
    assert_eq!(play(&draft), before);
}
