//! Arrows go where the engine goes, also through sub-machines and bases, and edits keep it so.

use super::desk::Desk;
use crate::ExportFormat;
use crate::canvas::View;
use crate::chart::{Arrow, borrowed};
use crate::commands::{Action, Command};
use crate::document::Edit;
use crate::workspace::Workspace;
use botchart::outline::within;
use botchart::{Machine, ReferenceKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const FIGHT: &str = "/root/states/0";
const IDLE: &str = "/root/states/1";

fn file(name: &str, states: Value) -> Value {
    json!({ "format": 1, "name": name, "root": { "states": states } })
}

/// `idle` is both a sibling of `fight` and a state inside it.
fn desk() -> Desk {
    let fight = json!({ "name": "fight", "machine": "sub.json", "transitions": [{ "after": 1, "to": "idle" }] });
    Desk::new(&[
        ("arrow.json", file("arrow", json!([fight, { "name": "idle" }]))),
        ("sub.json", file("sub", json!([{ "name": "busy" }, { "name": "idle" }]))),
    ])
}

fn drawn(desk: &Desk) -> Vec<&str> {
    let chart = &desk.view().chart;
    chart.arrows.iter().map(|arrow| &*chart.nodes[arrow.target].pointer).collect()
}

fn run_to(desk: &mut Desk) -> Vec<String> {
    desk.act(Command::SaveAll);
    let machine = Machine::load(desk.path("arrow.json")).unwrap();
    let targets = machine.transitions().iter().flat_map(|transition| &transition.targets);
    targets.map(|target| machine.states()[target.index()].path.clone()).collect()
}

#[test]
fn an_arrow_to_a_state_of_a_sub_machine_is_not_drawn_to_its_namesake() {
    let mut desk = desk();
    assert_eq!(drawn(&desk), [FIGHT]);
    let write = |format: ExportFormat| format.write_file(&desk.path("arrow.json"), desk.document());
    let dot = write(ExportFormat::Dot);
    let inside = dot.split("subgraph cluster1").nth(1).unwrap().split('}').next().unwrap();
    assert!(
        inside.contains(r#"s3 [label="idle""#)
            && dot.contains("s1 -> s3")
            && !dot.contains("-> s2"),
        "{dot}"
    );
    assert!(write(ExportFormat::Mermaid).contains("s1 --> s3"));
    assert!(write(ExportFormat::Svg).contains("→ fight/idle"));

    desk.act(Action::Open(desk.path("sub.json")));
    desk.act(Edit::Delete(vec![IDLE.into()]));
    desk.act(Action::Open(desk.path("arrow.json")));
    assert_eq!(drawn(&desk), [IDLE]);
}

#[test]
fn edits_keep_each_arrow_on_its_state() {
    let mut desk = desk();
    desk.act(Edit::Connect { source: FIGHT.into(), target: IDLE.into() });
    assert_eq!(run_to(&mut desk), ["fight/idle", "idle"]);
    for name in ["rest", "busy", "rest"] {
        desk.act(Action::Rename { target: IDLE.into(), name: name.to_owned() });
        assert_eq!(run_to(&mut desk), ["fight/idle", name]);
    }
    desk.act(Edit::Set(format!("{FIGHT}/transitions/1/to").into(), "rest".into()));
    desk.act(Action::Open(desk.path("sub.json")));
    desk.act(Action::Rename { target: IDLE.into(), name: "rest".to_owned() });
    assert_eq!(run_to(&mut desk), ["fight/rest", "rest"]);
    desk.act(Action::Open(desk.path("arrow.json")));
    desk.act(Edit::Delete(vec![IDLE.into()]));
    assert_eq!(run_to(&mut desk), ["fight/rest"]);
}

/// States with few names, so that paths often could mean several.
fn states(draws: &mut impl Iterator<Item = usize>, depth: usize, may_host: bool) -> Value {
    const NAMES: [&str; 4] = ["a", "b", "c", "d"];
    let first = draws.next().unwrap();
    let state = |index: usize| {
        let mut below = |end: usize| draws.next().unwrap() % end;
        let path: Vec<&str> = (0..=below(2)).map(|_| NAMES[below(4)]).collect();
        let to = format!("{}{}", ["/", "", "", ""][below(4)], path.join("/"));
        let mut state =
            json!({ "name": NAMES[(first + index) % 4], "transitions": [{ "to": to }] });
        match below(3) {
            0 if may_host => state["machine"] = "sub.json".into(),
            1 if depth > 0 => state["states"] = states(draws, depth - 1, may_host),
            _ => {}
        }
        state
    };
    (0..3).map(state).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_arrow_ends_at_the_box_that_holds_the_engines_target(draws in prop::collection::vec(0..60_usize, 97)) {
        let (folder, mut draws) = (tempfile::tempdir().unwrap(), draws.into_iter().cycle());
        let (sub, base) = (file("sub", states(&mut draws, 1, false)), file("base", states(&mut draws, 2, true)));
        let replaced = format!("/{}", base["root"]["states"][0]["name"].as_str().unwrap());
        let variant = json!({ "format": 1, "name": "v", "base": "base.json", "replace": { replaced: { "name": "e", "states": states(&mut draws, 1, true) } } });
        for (name, document) in [("sub.json", sub), ("base.json", base), ("variant.json", variant)] {
            let path = folder.path().join(name);
            std::fs::write(&path, document.to_string()).unwrap();
            let (mut workspace, mut view) = (Workspace::default(), View::default());
            let id = workspace.open(&path);
            view.update(workspace.file(id).unwrap(), &workspace);
            let (chart, checked) = (&view.chart, botchart::resolve(&path.to_string_lossy(), &botchart::Disk));
            let paths = checked.references.iter().filter(|it| it.kind == ReferenceKind::State && it.span.is_some());
            let is_inner = |origin: &botchart::Origin| name != "sub.json" && origin.file.ends_with("sub.json");
            let mut unsound: Vec<_> = chart.arrows.iter().collect();
            let written = |node: usize| borrowed::origin(&view.composition, &chart.nodes[node].pointer).unwrap();
            let is_host = |node: usize| view.composition.value(&written(node))["machine"] == "sub.json";
            for reference in paths.filter(|reference| !is_inner(&reference.place)) {
                let is_its = |row: &str| within(&reference.place.pointer, row);
                let is_its = |it: &mut &Arrow| borrowed::origin(&view.composition, &chart.row_of(it).pointer)
                    .is_some_and(|row| row.file == reference.place.file && is_its(&row.pointer));
                let ends: Vec<usize> = unsound.extract_if(.., is_its).map(|it| it.target).collect();
                prop_assert_eq!(ends.len(), 1);
                if is_inner(&reference.definition) {
                    prop_assert!(is_host(ends[0]));
                } else {
                    prop_assert_eq!(&written(ends[0]), &reference.definition);
                }
            }
            // A path that gets lost inside a sub-machine is drawn as far as that.
            prop_assert!(unsound.iter().all(|it| is_host(it.target)));
        }
    }
}
