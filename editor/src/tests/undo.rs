//! Trap 19: any run of edits undoes and redoes to the same bytes.

use super::desk::sentry;
use crate::Editor;
use crate::commands::{Action, Command};
use crate::document::Edit;
use botchart::format::to_text as format;
use botchart::outline::{Outline, child};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn document(editor: &Editor) -> &Value {
    editor.tabs.workspace.files[0].document().unwrap()
}

/// An edit of one of all kinds, between two of the document's states.
fn action(document: &Value, kind: usize, a: usize, b: usize) -> Action {
    let states = Outline::new(document).states;
    let [first, second] = [a, b].map(|index| states[index % states.len()].pointer.clone());
    let (at, transition) =
        (egui::pos2(10.0 * a as f32, 10.0 * b as f32), child(&child(&first, "transitions"), 0));
    match kind {
        0 => Edit::AddState { parent: first, at: Some(at) }.into(),
        1 => Action::Rename {
            target: first,
            name: ["aim", "idle", "é \"x\"", "new"][b % 4].to_owned(),
        },
        2 => Edit::Delete(vec![first, format!("{second}/transitions/1").into()]).into(),
        3 => Edit::Nest { states: vec![(first, Some(at))], parent: second, index: b % 3 }.into(),
        4 => Edit::Wrap(vec![first, second]).into(),
        5 => Action::Duplicate { states: vec![first], parent: second },
        6 => Edit::Connect { source: first, target: second }.into(),
        7 => Edit::Retarget { transition, target: second }.into(),
        8 => Edit::MoveSource { transition, source: second }.into(),
        9 => Edit::Reorder(transition, 1).into(),
        10 => Edit::Place(vec![(first, at)]).into(),
        11 => {
            Edit::Style(vec![first], "collapsed", b.is_multiple_of(2).then(|| true.into())).into()
        }
        12 => Edit::AddNote(at).into(),
        13 => Edit::MakeInitial(first).into(),
        14 => Edit::Set(
            child(&first, "tick"),
            json!([format!("firing = in('{}')", states[b % states.len()].name)]),
        )
        .into(),
        15 => Edit::Remove(child(&first, "enter")).into(),
        16 => Action::Rename { target: "/vars/sees".into(), name: "spots".to_owned() },
        _ => Command::Tidy.into(),
    }
}

fn round_trip(start: &Value, steps: &[(usize, usize, usize)]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.json");
    std::fs::write(&path, format(start)).unwrap();
    let mut editor = Editor::new();
    editor.open(&path);
    let mut history = vec![document(&editor).to_string()];
    for (kind, a, b) in steps {
        editor.perform(action(document(&editor), *kind, *a, *b));
        history.push(document(&editor).to_string());
        history.dedup();
        assert!(!history[history.len() - 1].contains("\\u0001"), "a marker was left behind");
    }
    for expected in history.iter().rev().skip(1) {
        editor.perform(Command::Undo.into());
        assert_eq!(document(&editor).to_string(), *expected);
    }
    assert!(!editor.has_unsaved_edits());
    for expected in &history[1..] {
        editor.perform(Command::Redo.into());
        assert_eq!(document(&editor).to_string(), *expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_edits_undoes_and_redoes(steps in prop::collection::vec((0..18_usize, 0..40_usize, 0..40_usize), 1..20)) {
        round_trip(&sentry(), &steps);
    }
}

#[test]
fn so_it_does_with_500_states() {
    let group = |group: usize| {
        let state = |index: usize| json!({ "name": format!("s{index}"), "transitions": [{ "after": 1, "to": format!("s{}", (index + 1) % 19) }] });
        json!({ "name": format!("g{group}"), "states": (0..19).map(state).collect::<Vec<_>>() })
    };
    let large = json!({ "format": 1, "name": "large", "root": { "states": (0..25).map(group).collect::<Vec<_>>() } });
    round_trip(&large, &[(1, 7, 3), (3, 30, 90), (2, 200, 1), (5, 1, 300)]);
}
