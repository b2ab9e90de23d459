//! What a chart tells: ties, sub-machines, a variant's base, trees and meters, and how it reads from afar.

use super::desk::{Desk, sentry, shipped};
use super::layout::{chart_of, faults, labels};
use crate::chart::{Chart, Icon, Marks, Node, RowKind};
use crate::commands::{Action, Command};
use crate::document::Edit;
use crate::workspace::Snapshot;
use crate::{Editor, ExportFormat, Live};
use botchart::{Bindings, Crowd, Machine, Spawn};
use egui::{Key, Modifiers, vec2};
use serde_json::{Value, json};

fn file(name: &str, states: Value) -> Value {
    json!({ "format": 1, "name": name, "root": { "states": states } })
}

fn named<'a>(chart: &'a Chart, name: &str) -> &'a Node {
    let found = chart.nodes.iter().find(|node| node.card.title == name);
    found.unwrap_or_else(|| panic!("no box is called {name}"))
}

fn rows(node: &Node) -> Vec<String> {
    node.card.rows.iter().map(|row| row.text()).collect()
}

/// `source: row > target` for each arrow.
fn arrows(chart: &Chart) -> Vec<String> {
    let title = |node: usize| &chart.nodes[node].card.title;
    let all = chart.arrows.iter();
    all.map(|it| {
        format!("{}: {} > {}", title(it.source), chart.row_of(it).text(), title(it.target))
    })
    .collect()
}

/// Watches a bot of a machine after so many ticks of a second.
fn watch(desk: &mut Desk, name: &str, ticks: usize) -> Marks {
    let machine = Machine::load(desk.path(name)).unwrap();
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0).unwrap();
    let bot = crowd.spawn(&mut (), &Spawn::new()).unwrap();
    crowd.watch(Some(bot));
    (0..ticks).for_each(|_| crowd.tick(&mut (), 1.0));
    let mut live = Live::new(&machine);
    live.record(&crowd);
    desk.editor().set_live(Some(live.clone()));
    desk.settle();
    let (mut marks, tab) = (Marks::default(), desk.window.state().0.tabs.tab().unwrap());
    tab.overlay.as_ref().unwrap().mark(&live, &tab.view.chart, false, &mut marks);
    marks
}

fn lit(desk: &Desk, marks: &Marks) -> Vec<String> {
    let (nodes, states) = (&desk.view().chart.nodes, &desk.view().composition.states);
    let active = (0..nodes.len()).filter(|node| marks.get((*node, None)).is_active);
    active.map(|node| states[nodes[node].state.unwrap()].path.clone()).collect()
}

#[test]
fn modules_are_tied_to_those_that_they_switch_read_tune_and_message() {
    let mut desk = Desk::with(tempfile::tempdir().unwrap(), Editor::new());
    desk.act(Action::Open(shipped().join("modular.json")));
    let arrows = arrows(&desk.view().chart);
    for tie in [
        "awareness: switches on attack > attack",
        "health: switches off noise > noise",
        "tactics: restarts movement > movement",
        "randomize: tunes movement: speed > movement",
        "awareness: reads health: fleeing > health",
    ] {
        assert!(arrows.iter().any(|it| it == tie), "{tie} in {arrows:#?}");
    }
    assert!(!arrows.iter().any(|it| it.starts_with("randomize: reads")));
    assert!(rows(named(&desk.view().chart, "awareness")).contains(&"sends out alarm".to_owned()));

    let layers = json!([
        { "name": "ears", "transitions": [{ "on": "bang", "do": ["raise('fright')"] }] },
        { "name": "legs", "module": "on", "transitions": [{ "on": "fright", "do": ["raise('bang')"] }] },
        { "name": "mouth", "transitions": [{ "on": "fright", "when": "awake" }] },
    ]);
    let bot = json!({
        "format": 1, "name": "hare", "events": { "bang": {}, "fright": {} }, "conditions": { "awake": "is_on('legs')" },
        "root": { "kind": "parallel", "states": layers },
    });
    let expected = [
        "ears: messages legs: fright > legs",
        "legs: messages ears: bang > ears",
        "mouth: reads legs: is_on > legs",
    ];
    assert_eq!(self::arrows(&chart_of(&bot)), expected);
}

fn walker() -> Desk {
    let legs = file(
        "legs",
        json!([{ "name": "stand", "transitions": [{ "after": 1, "to": "walk" }] }, { "name": "walk" }]),
    );
    let host = |name: &str| json!({ "name": name, "machine": "legs.json" });
    let mut left = host("left");
    left["transitions"] = json!([{ "after": 9, "to": "right/walk" }]);
    Desk::new(&[("walker.json", file("walker", json!([left, host("right")]))), ("legs.json", legs)])
}

#[test]
fn a_sub_machine_unfolds_in_place_and_shows_the_bot_inside() {
    let mut desk = walker();
    assert_eq!(arrows(&desk.view().chart), ["left: after 9s → right/walk > right"]);
    let button = named(&desk.view().chart, "left").fold_button().unwrap();
    desk.click_at(desk.view().camera.transform * button.center(), 1);
    desk.select("/root/states/1");
    desk.key(Key::C);
    let stands = "stand: after 1s → walk > walk";
    assert_eq!(arrows(&desk.view().chart), ["left: after 9s → right/walk > walk", stands, stands]);
    assert_eq!(faults(&desk.view().chart), [""; 0]);
    assert!(!desk.editor().has_unsaved_edits());

    let marks = watch(&mut desk, "walker.json", 2);
    assert_eq!(lit(&desk, &marks), ["left", "left/walk"]);
    desk.key(Key::C);
    assert!(!named(&desk.view().chart, "right").is_open());
}

#[test]
fn what_another_file_has_is_opened_there_and_cannot_be_edited_here() {
    let mut desk = walker();
    desk.select("/root/states/0");
    desk.key(Key::C);
    let (before, stand) = (desk.document().clone(), named(&desk.view().chart, "stand").clone());
    let title = desk.rect("State left/stand").center();
    desk.drag(title, title + vec2(40.0, 40.0));
    let path = desk.path("walker.json");
    let leaves =
        [Command::Open, Command::OpenFolder, Command::SaveAs, Command::Export, Command::Close];
    for selection in [&stand.pointer, &stand.card.rows[0].pointer] {
        for command in Command::ALL.iter().filter(|command| !leaves.contains(command)) {
            desk.editor().open(&path);
            desk.editor().perform(Edit::Select(selection.clone()).into());
            desk.editor().perform((*command).into());
            desk.editor().open(&path);
            desk.window.step();
            assert_eq!(desk.at("/root"), &before["root"], "{command:?}");
            assert!(!desk.document().to_string().contains("\\u0001"), "{command:?}");
        }
    }

    let mut desk = walker();
    desk.select("/root/states/0");
    desk.key(Key::C);
    desk.click_at(desk.rect("State left/walk").center(), 2);
    assert_eq!(desk.at("/name"), "legs");
    assert_eq!(desk.view().selection, ["/root/states/1"]);
}

#[test]
fn a_variant_shows_its_base_with_its_changes_marked_and_the_bot_in_it() {
    let variant = json!({
        "format": 1, "name": "shy", "base": "sentry.json", "params": { "reach": 7 }, "conditions": { "near": "range < reach" },
        "replace": { "dead": { "name": "gone" } },
        "add": { "idle": { "transitions": [{ "after": 1.5, "to": "duck" }] }, "fight": { "before": "shoot", "states": [{ "name": "duck" }] } },
    });
    let mut desk = Desk::new(&[("shy.json", variant), ("sentry.json", sentry())]);
    let chart = &desk.view().chart;
    let changes: Vec<_> =
        chart.nodes.iter().map(|it| (&*it.card.title, it.change.unwrap_or_default())).collect();
    let expected = [
        ("idle", "added to"),
        ("fight", "added to"),
        ("aim", ""),
        ("duck", "added"),
        ("shoot", ""),
        ("gone", "replaced"),
    ];
    assert_eq!(changes[1..], expected);
    assert!(rows(&chart.nodes[0]).contains(&"param reach = 7 (was 20)".to_owned()));
    let idle = named(chart, "idle");
    assert_eq!(rows(idle)[..2], ["after 1.5s → duck", "when near → fight"]);
    let changed: Vec<_> = idle.card.rows.iter().map(|row| (row.kind, row.is_changed)).collect();
    assert_eq!(changed, [0, 1, 2].map(|turn| (RowKind::Transition(turn), turn < 2)));
    assert!(arrows(chart).iter().any(|it| it.ends_with("→ dead > gone")));
    assert_eq!(faults(chart), [""; 0]);

    let marks = watch(&mut desk, "shy.json", 2);
    assert_eq!(lit(&desk, &marks), ["fight", "fight/duck"]);
    let duck = desk.on_screen("/add/fight/states/0");
    desk.drag(duck.right_center(), desk.rect("State fight/aim").center());
    assert_eq!(*desk.at("/add/fight/states/0/transitions"), json!([{ "to": "aim" }]));
}

#[test]
fn a_tree_branches_to_the_right_and_each_subtree_is_tied_to_its_uses() {
    let subtree = |name: &str| json!({ "kind": "subtree", "tree": name });
    let tree = json!({ "kind": "selector", "children": [subtree("rest"), { "kind": "invert", "children": [subtree("nap")] }] });
    let mut bot = file("bot", json!([{ "name": "live", "tree": tree }]));
    (bot["use"], bot["trees"]) = (
        json!(["naps.json"]),
        json!({ "rest": { "kind": "repeat", "children": [subtree("nap")] } }),
    );
    let library = json!({ "format": 1, "kind": "library", "name": "naps", "trees": { "nap": { "kind": "wait", "seconds": 5 } } });
    let mut desk = Desk::new(&[("bot.json", bot), ("naps.json", library)]);
    let chart = &desk.view().chart;
    assert_eq!(
        arrows(chart),
        ["live: subtree rest > rest", "live: subtree nap > nap", "rest: subtree nap > nap"]
    );
    let live = named(chart, "live");
    let [root, first, second, leaf] = [0, 1, 2, 3].map(|row| live.row_rect(&live.card.rows[row]));
    assert!(
        root.right() < first.left()
            && first.left() == second.left()
            && second.right() < leaf.left()
    );
    assert!(first.center().y < root.center().y && root.center().y < second.center().y);
    assert_eq!(faults(chart), [""; 0]);

    let marks = watch(&mut desk, "bot.json", 1);
    let chart = &desk.view().chart;
    assert!(marks.get(chart.locate(&named(chart, "nap").pointer).unwrap()).is_active);
}

#[test]
fn a_meter_shows_its_rates_also_those_that_are_not_written() {
    let meters = json!({ "fear": { "while": "near", "drain": 0.25 }, "rage": { "while": "near", "fill": "2 * pace", "drain": 0 } });
    let chart = chart_of(&file("bot", json!([{ "name": "alive", "meters": meters }])));
    assert_eq!(
        rows(&chart.nodes[1]),
        [
            "fear while near fills 1/s (1s) drains 0.25/s (4s)",
            "rage while near fills 2 * pace/s drains 0/s"
        ]
    );
}

#[test]
fn each_kind_of_state_has_a_look_of_its_own_in_an_export_too() {
    let inner = json!([{ "name": "inner" }]);
    let kinds = [
        (json!({}), Icon::Plain),
        (json!({ "task": "a()" }), Icon::Task),
        (json!({ "states": inner }), Icon::Parent),
        (json!({ "kind": "parallel" }), Icon::Layers),
        (json!({ "choose": "best" }), Icon::Choice),
        (json!({ "schedule": {} }), Icon::Schedule),
        (json!({ "tree": "a()" }), Icon::Tree),
        (json!({ "machine": "a.json" }), Icon::SubMachine),
        (json!({ "module": "on" }), Icon::Module),
        (json!({ "end": true }), Icon::End),
        (json!({ "kind": "history" }), Icon::History),
    ];
    let mut looks = std::collections::HashSet::new();
    for (mut state, icon) in kinds {
        state["name"] = "state".into();
        let document = file("bot", json!([state]));
        assert_eq!(chart_of(&document).nodes[1].icon, icon);
        let svg = ExportFormat::Svg.write(&document);
        let before_name =
            svg.split(">state</tspan>").next().unwrap().rsplit_once(">bot</tspan>").unwrap().1;
        // An icon's lines are the only ones of this width.
        let icon: String =
            before_name.lines().filter(|line| line.contains("stroke-width=\"1.45")).collect();
        assert!(!icon.is_empty() && looks.insert(icon), "{svg}");
    }
}

#[test]
fn no_text_is_too_small_to_read_or_runs_into_another_at_any_zoom() {
    for name in ["soldier.json", "ranger.json"] {
        let chart = chart_of(&Snapshot::default().document(&shipped().join(name)).unwrap());
        for zoom in [0.8, 0.7, 0.55, 0.46, 0.4, 0.3, 0.22] {
            let labels = labels(&chart, zoom);
            for (index, (text, rect)) in labels.iter().enumerate() {
                assert!(rect.height() * zoom >= 9.0, "`{text}` at {zoom}");
                let hit =
                    labels[..index].iter().find(|other| other.1.shrink(0.5).intersects(*rect));
                assert_eq!(hit, None, "`{text}` at {zoom}");
            }
            let is_named = |node: &&Node| labels.iter().any(|it| it.0 == node.card.title);
            assert!(
                zoom < 0.4 || chart.nodes.iter().filter(is_named).count() == chart.nodes.len(),
                "{name} at {zoom}"
            );
        }
    }
}

#[test]
fn the_view_follows_the_watched_bot_until_the_designer_moves_it() {
    let mut bot = file(
        "bot",
        json!([{ "name": "a", "transitions": [{ "after": 2, "to": "b" }] }, { "name": "b" }]),
    );
    bot["layout"] = json!({ "version": 1, "states": { "/a": { "x": 0, "y": 0 }, "/b": { "x": 3000, "y": 0 } } });
    let mut desk = Desk::new(&[("bot.json", bot)]);
    let in_sight = |desk: &mut Desk| {
        desk.window.run_steps(80);
        let (camera, chart) = (&desk.view().camera, &desk.view().chart);
        (
            ["a", "b"].map(|name| camera.visible().contains_rect(named(chart, name).rect)),
            camera.zoom() > 0.75,
        )
    };
    assert_eq!(in_sight(&mut desk), ([true, true], false));
    watch(&mut desk, "bot.json", 1);
    assert_eq!(in_sight(&mut desk), ([true, false], true));
    watch(&mut desk, "bot.json", 3);
    assert_eq!(in_sight(&mut desk), ([false, true], true));
    desk.key(Key::Equals);
    watch(&mut desk, "bot.json", 1);
    assert!(!in_sight(&mut desk).0[0]);
    desk.press(Modifiers::SHIFT, Key::F);
    assert_eq!(in_sight(&mut desk), ([true, false], true));
    desk.click("Follow states");
    assert_eq!(in_sight(&mut desk), ([true, true], false));
}

#[test]
fn a_chart_without_places_takes_the_shape_of_the_room_that_it_opens_in() {
    let states: Value = (0..60)
        .map(|index| json!({ "name": format!("state_{index}"), "task": "stand_still_for(1, 2)" }))
        .collect();
    let mut desk = Desk::new(&[
        ("a.json", file("a", json!([]))),
        ("b.json", file("b", states.clone())),
        ("c.json", file("c", states)),
    ]);
    let mut open = |name: &str, size| {
        desk.window.set_size(size);
        desk.settle();
        desk.act(Action::Open(desk.path(name)));
        desk.view().chart.bounds()
    };
    let (wide, tall) = (open("b.json", vec2(1600.0, 500.0)), open("c.json", vec2(600.0, 1300.0)));
    assert!(wide.aspect_ratio() > 1.7 && tall.aspect_ratio() < 0.9, "{wide} {tall}");
    assert_eq!(open("b.json", vec2(600.0, 1300.0)), wide);
}

#[test]
fn a_sub_machine_of_a_base_unfolds_too_and_a_broken_base_leaves_the_variant_in_sight() {
    let mut desk = walker();
    let variant = json!({ "format": 1, "name": "v", "base": "walker.json", "add": { "/": { "states": [{ "name": "rest" }] } } });
    std::fs::write(desk.path("v.json"), variant.to_string()).unwrap();
    desk.act(Action::Open(desk.path("v.json")));
    desk.click_at(desk.rect("State left").center(), 1);
    desk.key(Key::C);
    let marks = watch(&mut desk, "v.json", 2);
    assert_eq!(lit(&desk, &marks), ["left", "left/walk"]);

    desk.act(Edit::Set("/base".into(), "missing.json".into()));
    let titles: Vec<_> = desk.view().chart.nodes.iter().map(|node| &*node.card.title).collect();
    assert_eq!(titles, ["v", "root", "rest"]);
}
