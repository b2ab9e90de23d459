//! Drags: what starts each, how it is shown, and the edit that it ends in.

use super::hit::{self, Hit};
use super::screen::Screen;
use crate::canvas::View;
use crate::chart::{Arrow, Chart, NodeKind, Picture, RowKind, Surface, snap};
use crate::commands::{Action, Link};
use crate::document::Edit;
use crate::document::pointer::is_borrowed;
use botchart::outline::{Pointer, child, get, items, key, split};
use egui::{Color32, Pos2, Rect, Stroke, Vec2, pos2, vec2};

/// A drag under way, and where on the chart it began.
pub(crate) struct Gesture {
    kind: Kind,
    start: Pos2,
}

enum Kind {
    Move(Vec<usize>),
    /// With what was selected before.
    Select(Vec<Pointer>),
    Link(Link, Pos2),
    Row(usize, usize),
}

impl Gesture {
    pub(super) fn begin(view: &mut View, hit: Hit, start: Pos2, adds: bool) -> Self {
        let chart = &view.chart;
        let is_own = hit.pointer(chart).is_some_and(|pointer| !is_borrowed(&pointer));
        let is_transition =
            |it: usize| matches!(chart.row_of(&chart.arrows[it]).kind, RowKind::Transition(_));
        let kind = match (hit, hit.place(chart)) {
            (Hit::Handle(node), _) => Kind::Link(
                Link::From(chart.nodes[node].pointer.clone()),
                hit::handle(&chart.nodes[node]),
            ),
            (Hit::Arrow(arrow), _) if is_own && is_transition(arrow) => {
                let arrow = &chart.arrows[arrow];
                let is_near_source = arrow.points[0].distance(start) < 14.0;
                if is_near_source {
                    Kind::Row(arrow.source, arrow.row)
                } else {
                    Kind::Link(Link::Retarget(chart.row_of(arrow).pointer.clone()), arrow.points[0])
                }
            }
            (Hit::Row(..), Some((node, Some(row))))
                if is_own && chart.nodes[node].card.rows[row].is_list_item() =>
            {
                Kind::Row(node, row)
            }
            (Hit::Node(node) | Hit::Row(node, _), _) if node > 0 && !chart.nodes[node].is_fixed => {
                let pointer = chart.nodes[node].pointer.clone();
                if !view.selected_nodes().contains(&node) {
                    view.select(vec![pointer]);
                }
                let mut nodes = view.selected_nodes();
                nodes.retain(|node| !view.chart.nodes[*node].is_fixed);
                if nodes.is_empty() { Kind::Select(Vec::new()) } else { Kind::Move(nodes) }
            }
            _ => Kind::Select(if adds { view.selection.clone() } else { Vec::new() }),
        };
        Self { kind, start }
    }

    /// Draws the chart with the drag on it.
    pub(super) fn draw(&self, picture: &Picture, screen: &mut Screen, now: Pos2) {
        let (chart, accent) = (picture.chart, picture.palette.selected);
        let stroke = Stroke::new(1.8 / picture.zoom.min(1.0), accent);
        let outline = |screen: &mut Screen, rect: Rect| {
            screen.rect(rect.expand(2.0), 7.0, accent.gamma_multiply(0.07), stroke)
        };
        if !matches!(self.kind, Kind::Move(_)) {
            screen.draw_all(picture);
        }
        match &self.kind {
            Kind::Move(nodes) => {
                self.draw_move(picture, screen, nodes, now);
                let parent = drop_parent(chart, nodes, now);
                if chart.nodes[nodes[0]].parent != Some(parent) {
                    outline(screen, chart.nodes[parent].rect);
                }
            }
            Kind::Select(_) => outline(screen, Rect::from_two_pos(self.start, now)),
            Kind::Link(_, from) => {
                let ghost = Rect::from_center_size(now, vec2(100.0, 40.0));
                outline(
                    screen,
                    link_target(chart, now).map_or(ghost, |target| chart.nodes[target].rect),
                );
                picture.arrow(screen, &elbow(*from, now), stroke);
            }
            Kind::Row(node, row) => {
                let rect = chart.nodes[*node].row_rect(&chart.nodes[*node].card.rows[*row]);
                screen.rect(
                    rect.translate(now - self.start),
                    3.0,
                    accent.gamma_multiply(0.25),
                    Stroke::new(1.0, accent),
                );
                match row_drop(chart, *node, *row, now) {
                    Some(RowDrop::Index(_, y)) => screen.line(
                        &[pos2(rect.left(), y), pos2(rect.right(), y)],
                        Stroke::new(3.0, accent),
                    ),
                    Some(RowDrop::State(state)) => outline(screen, chart.nodes[state].rect),
                    None => {}
                }
            }
        }
    }

    fn draw_move(&self, picture: &Picture, screen: &mut Screen, nodes: &[usize], now: Pos2) {
        let (chart, shift) = (picture.chart, self.shift(now));
        let mut moves = vec![false; chart.nodes.len()];
        nodes.iter().for_each(|node| moves[*node] = true);
        for (index, node) in chart.nodes.iter().enumerate() {
            moves[index] |= node.parent.is_some_and(|parent| moves[parent]);
        }
        screen.draw(
            picture,
            |node| !moves[node],
            |arrow| !moves[arrow.source] && !moves[arrow.target],
        );
        let follow = |node: usize, point: Pos2| if moves[node] { point + shift } else { point };
        for Arrow { source, target, points, .. } in
            chart.arrows.iter().filter(|arrow| moves[arrow.source] != moves[arrow.target])
        {
            let ends = [follow(*source, points[0]), follow(*target, points[points.len() - 1])];
            picture.arrow(
                screen,
                &elbow(ends[0], ends[1]),
                Stroke::new(1.4, picture.palette.arrow.gamma_multiply(0.7)),
            );
        }
        let mut lifted = Screen {
            painter: screen.painter.clone(),
            transform: screen.transform * egui::emath::TSTransform::from_translation(shift),
        };
        lifted.painter.multiply_opacity(0.88);
        for node in nodes {
            lifted.rect(
                chart.nodes[*node].rect.translate(vec2(3.0, 5.0)),
                8.0,
                Color32::from_black_alpha(60),
                Stroke::NONE,
            );
        }
        let picture = Picture { visible: picture.visible.translate(-shift), ..*picture };
        lifted.draw(
            &picture,
            |node| moves[node],
            |arrow| moves[arrow.source] && moves[arrow.target],
        );
    }

    fn shift(&self, now: Pos2) -> Vec2 {
        snap((now - self.start).to_pos2()).to_vec2()
    }

    pub(super) fn finish(self, view: &mut View, now: Pos2) -> Option<Action> {
        let chart = &view.chart;
        match &self.kind {
            Kind::Move(nodes) => Some(Action::Edit(move_edits(
                view,
                nodes,
                self.shift(now),
                drop_parent(chart, nodes, now),
            ))),
            Kind::Select(before) => {
                let area = Rect::from_two_pos(self.start, now);
                let is_caught = |node: usize| {
                    node > 0
                        && if chart.nodes[node].is_open() {
                            area.contains_rect(chart.nodes[node].rect)
                        } else {
                            area.intersects(chart.nodes[node].rect)
                        }
                };
                let outermost = (0..chart.nodes.len()).filter(|node| {
                    is_caught(*node) && !chart.ancestors(*node).skip(1).any(is_caught)
                });
                let caught = outermost
                    .map(|node| chart.nodes[node].pointer.clone())
                    .filter(|pointer| !before.contains(pointer));
                view.select(before.iter().cloned().chain(caught).collect());
                None
            }
            Kind::Link(link, _) => Some(match link_target(chart, now) {
                Some(target) if is_borrowed(&chart.nodes[target].pointer) => {
                    link_to_other_file(view, link, target)?
                }
                Some(target) => Action::Link(link.clone(), chart.nodes[target].pointer.clone()),
                None => {
                    let (Link::From(source) | Link::Retarget(source)) = link;
                    let beside_source = chart
                        .locate(source)
                        .and_then(|(node, _)| chart.nodes[node].parent)
                        .unwrap_or(0);
                    let takes_states = |node: &usize| {
                        let node = &chart.nodes[*node];
                        node.is_open() && node.kind != NodeKind::Layers && !node.is_sealed
                    };
                    let parent =
                        hit::node_at(chart, now, &[]).filter(takes_states).unwrap_or(beside_source);
                    Action::AddState {
                        parent: chart.nodes[parent].pointer.clone(),
                        at: Some(now - vec2(50.0, 20.0)),
                        link: Some(link.clone()),
                    }
                }
            }),
            Kind::Row(node, row) => {
                let item = chart.nodes[*node].card.rows[*row].pointer.clone();
                Some(match row_drop(chart, *node, *row, now)? {
                    RowDrop::Index(index, _) => Edit::Reorder(item, index).into(),
                    RowDrop::State(state) => Edit::MoveSource {
                        transition: item,
                        source: chart.nodes[state].pointer.clone(),
                    }
                    .into(),
                })
            }
        }
    }
}

/// Ends an arrow at a state of the base or of a sub-machine, which only a path can name.
fn link_to_other_file(view: &View, link: &Link, target: usize) -> Option<Action> {
    let (View { outline, composition, chart, .. }, Link::From(from) | Link::Retarget(from)) =
        (view, link);
    let source = outline.around(from).filter(|it| !outline.states[*it].pointer.is_empty())?;
    let path = format!("/{}", composition.states[chart.nodes[target].state?].path);
    let path = outline.path(source, &outline.target(source, &path)?, "");
    let transition = match link {
        Link::Retarget(transition) => transition.clone(),
        Link::From(source) => {
            let list = child(source, key::TRANSITIONS);
            let count = items(get(composition.document(composition.file()), &list)).len();
            let new = Edit::Insert(list.clone(), count, serde_json::json!({ key::TO: path }));
            return Some(Action::Edit(vec![new, Edit::Select(child(&list, count))]));
        }
    };
    Some(Edit::Set(child(&transition, key::TO), path.into()).into())
}

fn elbow(from: Pos2, to: Pos2) -> Vec<Pos2> {
    let middle = (from.x + to.x) / 2.0;
    let mut corners = vec![from, pos2(middle, from.y), pos2(middle, to.y), to];
    corners.dedup();
    corners
}

/// The state on which an arrow would end. In empty room there is none, and a new one is made.
fn link_target(chart: &Chart, position: Pos2) -> Option<usize> {
    hit::node_at(chart, position, &[])
        .filter(|node| chart.nodes[*node].is_state() && hit::is_on(&chart.nodes[*node], position))
}

/// The box into which dragged ones would fall.
fn drop_parent(chart: &Chart, nodes: &[usize], position: Pos2) -> usize {
    let home = chart.nodes[nodes[0]].parent.unwrap_or(0);
    let can_hold = |node: &usize| {
        matches!(chart.nodes[*node].kind, NodeKind::State | NodeKind::Layers)
            && !chart.nodes[*node].is_collapsed
            && !chart.nodes[*node].is_sealed
    };
    let Some(under) = hit::node_at(chart, position, nodes).filter(can_hold) else {
        // Beyond the chart a state leaves its parent, unless it would become a layer by that.
        return if chart.nodes[0].kind == NodeKind::Layers || chart.bounds().contains(position) {
            home
        } else {
            0
        };
    };
    let reorders_layers = chart.is_layer(nodes[0]) && chart.holds(home, under);
    let slips_out_of_layer = chart.nodes[under].kind == NodeKind::Layers
        && chart.holds(under, home)
        && !hit::is_on(&chart.nodes[under], position);
    if reorders_layers
        || slips_out_of_layer
        || nodes.iter().any(|node| !chart.nodes[*node].is_state())
    {
        home
    } else {
        under
    }
}

/// The edits that move boxes by `shift`, and into `parent` if that is a new one.
pub(crate) fn move_edits(
    view: &mut View,
    nodes: &[usize],
    shift: Vec2,
    parent: usize,
) -> Vec<Edit> {
    let chart = &view.chart;
    let pointer = |node: usize| chart.nodes[node].pointer.clone();
    let nest = |states, index| Edit::Nest { states, parent: pointer(parent), index };
    let frame = &chart.nodes[parent];
    if frame.kind == NodeKind::Layers && chart.nodes[nodes[0]].is_state() {
        let moved = chart.nodes[nodes[0]].rect.translate(shift);
        let is_before = |layer: Rect| {
            layer.bottom() < moved.top()
                || (layer.top() < moved.center().y && layer.center().x < moved.center().x)
        };
        let index = frame
            .children
            .iter()
            .filter(|layer| {
                !nodes.contains(layer)
                    && !chart.nodes[**layer].is_fixed
                    && chart.is_layer(**layer)
                    && is_before(chart.nodes[**layer].rect)
            })
            .count();
        return vec![nest(nodes.iter().map(|node| (pointer(*node), None)).collect(), index)];
    }
    if chart.nodes[nodes[0]].parent != Some(parent) {
        let place = |node: usize| {
            frame.is_open().then(|| {
                (chart.nodes[node].rect.min + shift - frame.content_origin())
                    .to_pos2()
                    .max(frame.least_place())
            })
        };
        return vec![
            Edit::Place(chart.places_in(parent)),
            nest(nodes.iter().map(|node| (pointer(*node), place(*node))).collect(), usize::MAX),
        ];
    }

    // What is pushed past a frame's left or top makes the frame grow that way, and so on outward.
    let mut shifts = vec![Vec2::ZERO; chart.nodes.len()];
    nodes.iter().for_each(|node| shifts[*node] = shift);
    let mut places = Vec::new();
    for index in (0..chart.nodes.len()).rev() {
        let free: Vec<usize> = chart.nodes[index]
            .children
            .iter()
            .copied()
            .filter(|child| chart.has_place(*child))
            .collect();
        if free.iter().any(|child| shifts[*child] != Vec2::ZERO) {
            let least = chart.nodes[index].least_place();
            let moved = free.iter().map(|child| chart.position(*child) + shifts[*child]);
            let overflow = moved.fold(least, Pos2::min) - least;
            places.extend(free.iter().map(|child| {
                (pointer(*child), chart.position(*child) + shifts[*child] - overflow)
            }));
            shifts[index] += overflow;
        }
    }
    view.camera.pan(shifts[0] * view.camera.zoom());
    vec![Edit::Place(places)]
}

enum RowDrop {
    /// A new index in its list, and the height at which to show it.
    Index(usize, f32),
    State(usize),
}

fn row_drop(chart: &Chart, node: usize, row: usize, position: Pos2) -> Option<RowDrop> {
    let (owner, dragged) = (&chart.nodes[node], &chart.nodes[node].card.rows[row]);
    if !owner.rows_rect().expand2(vec2(20.0, 30.0)).contains(position) {
        let is_transition = matches!(dragged.kind, RowKind::Transition(_));
        return link_target(chart, position)
            .filter(|state| is_transition && *state != node)
            .map(RowDrop::State);
    }
    let list = split(&dragged.pointer).0;
    let siblings = owner
        .card
        .rows
        .iter()
        .filter(|other| other.is_list_item() && split(&other.pointer).0 == list);
    let distance = |rect: &Rect| (rect.center().y - position.y).abs();
    let (index, rect) = siblings
        .map(|other| owner.row_rect(other))
        .enumerate()
        .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))?;
    Some(RowDrop::Index(
        index,
        if rect.top() > owner.row_rect(dragged).top() { rect.bottom() } else { rect.top() },
    ))
}
