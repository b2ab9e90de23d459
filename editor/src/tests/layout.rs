//! Measures charts: nothing overlaps, and no arrow runs through a box.

use super::desk::{AIM, DEAD, Desk, FIGHT, IDLE, SHOOT, sentry, shipped};
use crate::chart::{Chart, Marks, Palette, Picture, Surface, Type};
use crate::commands::Command;
use crate::document::Edit;
use crate::workspace::{Listing, Snapshot};
use botchart::outline::{Composition, Pointer, ResolvedOutline};
use egui::{Color32, FontId, Pos2, Rect, Stroke};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub(super) fn machines(folder: &Path) -> Vec<PathBuf> {
    Listing::of(folder)
        .files
        .into_iter()
        .filter(|path| {
            Snapshot::default()
                .document(path)
                .is_some_and(|document| botchart::format::is_machine_file(&document))
        })
        .collect()
}

/// Notes where each text falls, in egui's real fonts.
struct Labels<'a>(&'a egui::Ui, Vec<(String, Rect)>);

impl Surface for Labels<'_> {
    fn rect(&mut self, _: Rect, _: f32, _: Color32, _: Stroke) {}
    fn line(&mut self, _: &[Pos2], _: Stroke) {}
    fn triangle(&mut self, _: [Pos2; 3], _: Color32) {}
    fn text(&mut self, at: Pos2, font: Type, spans: &[(&str, Color32)]) {
        let font = match font {
            Type::Title(size) => FontId::proportional(size),
            Type::Code(size) => FontId::monospace(size),
        };
        let (text, height): (String, f32) =
            (spans.iter().map(|(text, _)| *text).collect(), font.size);
        let width = self.0.painter().layout_no_wrap(text.clone(), font, Color32::WHITE).size().x;
        self.1.push((
            text,
            Rect::from_min_size(at - egui::vec2(0.0, height / 2.0), egui::vec2(width, height)),
        ));
    }
}

/// Each text that is drawn at a zoom, and its rectangle on the chart, which is as high as the font.
pub(super) fn labels(chart: &Chart, zoom: f32) -> Vec<(String, Rect)> {
    let mut labels = Vec::new();
    egui_kittest::Harness::new_ui(|ui| {
        let (mut surface, marks) = (Labels(ui, Vec::new()), &Marks::default());
        Picture { chart, palette: &Palette::DARK, marks, zoom, visible: Rect::EVERYTHING }
            .draw(&mut surface);
        labels = surface.1;
    });
    labels
}

pub(super) fn faults(chart: &Chart) -> Vec<String> {
    let labels = labels(chart, 1.0);
    let overlap = |a: Rect, b: Rect| a.shrink(0.5).intersects(b);
    // These sit on a border, above the arrows.
    let is_badge = |text: &str| chart.nodes.iter().any(|node| node.change == Some(text));
    let mut faults = Vec::new();
    for (index, node) in chart.nodes.iter().enumerate() {
        let mut report = |is_wrong: bool, what: &str| {
            faults.extend(is_wrong.then(|| format!("{} {what}", node.pointer)))
        };
        let parent = node.parent.map(|parent| &chart.nodes[parent]);
        report(
            parent.is_some_and(|parent| !parent.rect.contains_rect(node.rect)),
            "sticks out of its parent",
        );
        report(
            parent.is_some_and(|parent| {
                parent
                    .children
                    .iter()
                    .any(|other| *other != index && overlap(node.rect, chart.nodes[*other].rect))
            }),
            "overlaps a sibling",
        );
        report(
            labels
                .iter()
                .filter(|(text, _)| !is_badge(text))
                .any(|(_, label)| overlap(*label, node.rect) && !node.rect.contains_rect(*label)),
            "has a label across its border",
        );
    }
    for (index, (text, label)) in labels.iter().enumerate() {
        faults.extend(
            labels[..index]
                .iter()
                .filter(|(_, other)| overlap(*label, *other))
                .map(|(other, _)| format!("`{text}` overlaps `{other}`")),
        );
    }
    for arrow in &chart.arrows {
        let (name, lines) = (&chart.row_of(arrow).pointer, || {
            arrow.points.windows(2).map(|ends| Rect::from_two_pos(ends[0], ends[1]))
        });
        let is_around_an_end = |node: usize| {
            chart.nodes[node].is_open()
                && (chart.holds(node, arrow.source) || chart.holds(node, arrow.target))
        };
        let boxes = chart
            .nodes
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_around_an_end(*index))
            .map(|(_, node)| (&*node.pointer, node.rect));
        let hit = boxes
            .chain(labels.iter().filter(|it| !is_badge(&it.0)).map(|(text, rect)| (&**text, *rect)))
            .filter(|(_, rect)| lines().any(|line| overlap(*rect, line)));
        faults.extend(hit.map(|(other, _)| format!("{name} runs through {other}")));
        let tip = arrow.points[arrow.points.len() - 1];
        faults.extend(
            (chart.nodes[arrow.target].rect.distance_to_pos(tip) > 0.0)
                .then(|| format!("{name} misses its target")),
        );
    }
    faults
}

/// The stretches that two arrows share.
fn merges(chart: &Chart) -> usize {
    let lines = |arrow: usize| {
        chart.arrows[arrow].points.windows(2).map(|ends| Rect::from_two_pos(ends[0], ends[1]))
    };
    let pairs = (0..chart.arrows.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let pairs = pairs
        .flat_map(|(one, other)| lines(one).flat_map(move |a| lines(other).map(move |b| (a, b))));
    pairs.filter(|(a, b)| a.intersects(*b) && a.intersect(*b).size().max_elem() > 0.0).count()
}

pub(super) fn chart_of(document: &Value) -> Chart {
    Chart::of(&Composition::alone(document))
}

#[test]
fn shipped_machines_have_no_overlaps_and_no_merged_arrows() {
    let (paths, files) = (machines(&shipped()), Snapshot::default());
    assert!(!paths.is_empty());
    for path in paths {
        let (document, name) = (files.document(&path).unwrap(), path.to_string_lossy());
        assert_eq!(
            botchart::format::to_text(&document),
            botchart::files::read(&path).unwrap(),
            "{name} is not as the editor saves it",
        );
        let outline = files.resolver(&path)(&document);
        let chart = Chart::of(&Composition::new(&document, &outline, &name, &files));
        assert_eq!((faults(&chart), merges(&chart)), (Vec::new(), 0), "{name}");
    }
}

#[test]
fn states_that_branch_out_are_laid_out_as_a_tree() {
    // State n leads to 2n and 2n + 1, and the leaves lead back to the first.
    let state = |n: usize| {
        let targets = if n < 8 { vec![2 * n, 2 * n + 1] } else { vec![1] };
        let transitions: Vec<Value> =
            targets.iter().map(|to| json!({ "after": 1, "to": format!("s{to}") })).collect();
        json!({ "name": format!("s{n}"), "transitions": transitions })
    };
    let chart = chart_of(&json!({ "root": { "states": (1..16).map(state).collect::<Value>() } }));
    let rect = |n: usize| chart.nodes[n].rect;
    let axis = usize::from(rect(2).left() < rect(1).right());
    for parent in 1..8 {
        let [first, second] = [rect(2 * parent), rect(2 * parent + 1)];
        assert!(rect(parent).max[axis] < first.min[axis] && first.min[axis] == second.min[axis]);
        let [a, b, c] = [first, rect(parent), second].map(|it| it.center()[1 - axis]);
        assert!(a < b && b < c, "s{parent}");
    }
    assert_eq!((faults(&chart), merges(&chart)), (Vec::new(), 0));
}

#[test]
fn stored_places_are_kept_and_a_tidied_chart_opens_as_it_was_left() {
    let mut document = sentry();
    let places = [
        (IDLE, 0.0, 0.0),
        (FIGHT, 300.0, 0.0),
        (DEAD, 0.0, 160.0),
        (AIM, 0.0, 0.0),
        (SHOOT, 0.0, 90.0),
    ];
    let places = places.map(|(state, x, y)| (Pointer::from(state), egui::pos2(x, y)));
    Edit::Place(places.to_vec()).apply(&mut document, &ResolvedOutline::alone).unwrap();
    let chart = chart_of(&document);
    assert_eq!(
        places.clone().map(|it| chart.position(chart.node_at(&it.0).unwrap())),
        places.map(|it| it.1)
    );

    let mut soldier = Snapshot::default().document(&shipped().join("soldier.json")).unwrap();
    crate::document::pointer::remove(&mut soldier, "/layout");
    let fresh = chart_of(&soldier);
    assert!(
        (1..fresh.nodes.len()).any(|node| fresh.position(node).y < 0.0),
        "none is beside its parent's rows"
    );
    Edit::Place(fresh.tidy(&[0])).apply(&mut soldier, &ResolvedOutline::alone).unwrap();
    let rects = |chart: &Chart| chart.nodes.iter().map(|node| node.rect).collect::<Vec<_>>();
    assert_eq!(rects(&chart_of(&soldier)), rects(&fresh));
}

#[test]
fn the_measure_notices_faults() {
    let mut chart = chart_of(&sentry());
    assert_eq!(merges(&chart), 0);
    chart.arrows.push(chart.arrows[1].clone());
    assert!(merges(&chart) > 0);
    let [idle, dead] = [IDLE, DEAD].map(|pointer| chart.node_at(pointer).unwrap());
    chart.arrows[0].points[0] = chart.nodes[dead].rect.center();
    assert!(faults(&chart).iter().any(|fault| fault.contains("runs through")));
    chart.nodes[dead].rect = chart.nodes[idle].rect;
    assert!(faults(&chart).iter().any(|fault| fault.contains("overlaps a sibling")));
}

#[test]
fn random_charts_have_no_overlaps() {
    let mut seed = 7_u32;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize % limit
    };
    for round in 0..12 {
        let mut document = json!({ "format": 1, "name": "random", "root": {} });
        let mut states = vec![Pointer::from("/root")];
        for index in 1..16 {
            let name = format!("{}{index}", ["W", "a_rather_long_name_", "s"][below(3)]);
            let state: Value = if below(6) == 0 {
                json!({ "name": name, "kind": "parallel" })
            } else {
                json!({ "name": name })
            };
            let list = format!("{}/states", states[below(states.len()) / 2]);
            states.push(
                crate::document::pointer::insert(&mut document, &list, usize::MAX, state).unwrap(),
            );
        }
        for _ in 0..25 {
            Edit::Connect { source: states[below(16)].clone(), target: states[below(16)].clone() }
                .apply(&mut document, &ResolvedOutline::alone)
                .unwrap();
        }
        if round % 2 == 1 {
            let places = states
                .iter()
                .map(|state| (state.clone(), egui::pos2(below(300) as f32, below(300) as f32)));
            Edit::Place(places.collect()).apply(&mut document, &ResolvedOutline::alone).unwrap();
        }
        assert_eq!(faults(&chart_of(&document)), [""; 0], "{document}");
    }
}

#[test]
fn arrows_between_boxes_that_are_far_apart_still_go_around() {
    let mut document = sentry();
    let places = [(IDLE, 0.0), (FIGHT, 10_000.0), (DEAD, 20_000.0)];
    let places = places.map(|(state, at)| (state.into(), egui::pos2(at, at)));
    Edit::Place(places.to_vec()).apply(&mut document, &ResolvedOutline::alone).unwrap();
    assert_eq!(faults(&chart_of(&document)), [""; 0]);
}

#[test]
fn tidying_a_selection_leaves_the_rest() {
    let mut desk = Desk::sentry();
    let places = [
        (IDLE, 0.0, 0.0),
        (DEAD, 0.0, 900.0),
        (FIGHT, 500.0, 0.0),
        (AIM, 600.0, 500.0),
        (SHOOT, 0.0, 0.0),
    ];
    desk.act(Edit::Place(places.map(|(state, x, y)| (state.into(), egui::pos2(x, y))).to_vec()));
    let rects =
        |desk: &Desk| [IDLE, DEAD, FIGHT].map(|state| desk.view().chart.rect_of(state).unwrap());
    let before = rects(&desk);
    desk.select(FIGHT);
    desk.act(Command::Tidy);
    let after = rects(&desk);
    assert!(
        after[..2] == before[..2]
            && after[2].min == before[2].min
            && after[2].area() < before[2].area() / 2.0
    );
}
