//! Gives every box its size and place: parents grow to fit, and siblings make room for each other.

use super::arrange::Siblings;
use super::{Chart, GRID, NodeKind, PADDING, ROW_INSET, TITLE_HEIGHT};
use botchart::outline::Pointer;
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use std::collections::HashMap;

/// The least room between siblings, which leaves a way for arrows.
const CLEARANCE: f32 = 3.0 * GRID;
const LAYER_GAP: f32 = 2.0 * GRID;
/// The ratio of width to height that suits a window.
const ASPECT: f32 = 1.3;
/// More layers than this wrap into rows.
const LAYERS_IN_A_ROW: usize = 4;

/// Where boxes with no stored place were put, by the identities of the parent and the box, so that they stay put during edits.
#[derive(Debug, Default)]
pub(crate) struct Memory(HashMap<(String, String), Pos2>);

struct Placer<'a> {
    chart: &'a mut Chart,
    memory: &'a mut Memory,
    /// For each parent, the arrows between its children or states inside them.
    links: Vec<Vec<(usize, usize)>>,
}

pub(super) fn place(chart: &mut Chart, memory: &mut Memory) {
    let links = links(chart);
    Placer { chart, memory, links }.fit(0, ASPECT);
    for index in 1..chart.nodes.len() {
        let origin = chart.nodes[index]
            .parent
            .map_or(Pos2::ZERO, |parent| chart.nodes[parent].content_origin());
        chart.nodes[index].rect = chart.nodes[index].rect.translate(origin.to_vec2());
    }
}

pub(super) fn tidy(mut chart: Chart, selection: &[usize]) -> Vec<(Pointer, Pos2)> {
    let before = chart.clone();
    let is_inside =
        |node: usize| before.ancestors(node).skip(1).any(|above| selection.contains(&above));
    for (index, node) in chart.nodes.iter_mut().enumerate() {
        node.wanted = (!is_inside(index)).then(|| before.position(index));
    }
    place(&mut chart, &mut Memory::default());

    // Selected siblings are arranged among themselves, in the corner that they had.
    let links = links(&chart);
    let mut changed: Vec<usize> = (0..chart.nodes.len())
        .filter(|node| selection.contains(node) || is_inside(*node))
        .collect();
    let mut places = Vec::new();
    for (parent, links) in links.iter().enumerate().filter(|(parent, _)| !changed.contains(parent))
    {
        let members: Vec<usize> = chart.nodes[parent]
            .children
            .iter()
            .copied()
            .filter(|child| selection.contains(child) && !chart.is_layer(*child))
            .collect();
        let Some(corner) = members.iter().map(|member| before.position(*member)).reduce(Pos2::min)
        else {
            continue;
        };
        let arranged = siblings(&chart, &members, links, ASPECT).arrange();
        let block = members
            .iter()
            .zip(&arranged)
            .map(|(member, at)| Rect::from_min_size(*at, chart.nodes[*member].rect.size()));
        let block = block.fold(Rect::NOTHING, Rect::union).translate(corner.to_vec2());
        let others = chart.nodes[parent].children.iter().filter(|child| !members.contains(child));
        let others: Vec<Rect> = others
            .map(|other| {
                Rect::from_min_size(before.position(*other), before.nodes[*other].rect.size())
            })
            .collect();
        let corner = make_room(block, &others).min;
        places.extend(before.places_in(parent));
        places.extend(
            members
                .iter()
                .zip(arranged)
                .map(|(member, at)| (chart.nodes[*member].pointer.clone(), corner + at.to_vec2())),
        );
    }
    changed.retain(|node| !chart.nodes[*node].children.is_empty());
    places.extend(changed.into_iter().flat_map(|parent| chart.places_in(parent)));
    places
}

fn links(chart: &Chart) -> Vec<Vec<(usize, usize)>> {
    let mut links = vec![Vec::new(); chart.nodes.len()];
    for arrow in &chart.arrows {
        let meeting = chart.ancestors(arrow.source).find_map(|from| {
            let parent = chart.nodes[from].parent?;
            let to =
                chart.ancestors(arrow.target).find(|to| chart.nodes[*to].parent == Some(parent))?;
            Some((parent, from, to))
        });
        if let Some((parent, from, to)) = meeting.filter(|(_, from, to)| from != to) {
            links[parent].push((from, to));
        }
    }
    links
}

fn siblings(chart: &Chart, members: &[usize], links: &[(usize, usize)], aspect: f32) -> Siblings {
    let local = |node: &usize| members.binary_search(node).ok();
    Siblings {
        sizes: members.iter().map(|member| chart.nodes[*member].rect.size()).collect(),
        links: links.iter().filter_map(|(from, to)| local(from).zip(local(to))).collect(),
        first: members.iter().position(|member| chart.nodes[*member].is_initial).unwrap_or(0),
        aspect,
    }
}

fn collides(rect: Rect, other: &Rect) -> bool {
    rect.expand(CLEARANCE - 1.0).intersects(*other)
}

/// Pushes a box right or down, whichever is less, until it is clear of the others.
fn make_room(mut rect: Rect, others: &[Rect]) -> Rect {
    while let Some(other) = others.iter().find(|other| collides(rect, other)) {
        let push = other.max + Vec2::splat(CLEARANCE) - rect.min;
        rect = rect.translate(if push.x < push.y { vec2(push.x, 0.0) } else { vec2(0.0, push.y) });
    }
    rect
}

/// The free spot beside or below another box that is closest to `near`.
fn free_spot(size: Vec2, others: &[Rect], near: Pos2) -> Rect {
    let beside = |other: &Rect| {
        [
            other.right_top() + vec2(2.0 * CLEARANCE, 0.0),
            other.left_bottom() + vec2(0.0, CLEARANCE + GRID),
        ]
    };
    let mut spots: Vec<Rect> =
        others.iter().flat_map(beside).map(|corner| Rect::from_min_size(corner, size)).collect();
    spots.sort_by(|a, b| a.center().distance_sq(near).total_cmp(&b.center().distance_sq(near)));
    let free = spots.into_iter().find(|spot| !others.iter().any(|other| collides(*spot, other)));
    free.unwrap_or_else(|| make_room(Rect::from_min_size(Pos2::ZERO, size), others))
}

impl Placer<'_> {
    /// Sizes a box, and places its children relative to its content.
    fn fit(&mut self, index: usize, aspect: f32) {
        let children = self.chart.nodes[index].children.clone();
        let (layers, free): (Vec<usize>, Vec<usize>) =
            children.iter().partition(|child| self.chart.is_layer(**child));
        let in_a_row = if layers.len() <= LAYERS_IN_A_ROW {
            layers.len()
        } else {
            (layers.len() as f32).sqrt().ceil() as usize
        };
        let rows = layers.len().div_ceil(in_a_row.max(1));
        for row in layers.chunks(in_a_row.max(1)) {
            // A row's layers share its height, so each gets the width that its contents need.
            let total: f32 = row.iter().map(|layer| self.bulk(*layer)).sum();
            for layer in row {
                self.fit(*layer, aspect * rows as f32 * self.bulk(*layer) / total);
            }
        }
        let has_one_frame =
            free.iter().filter(|child| self.chart.nodes[**child].is_open()).count() == 1;
        free.iter().for_each(|child| self.fit(*child, if has_one_frame { aspect } else { ASPECT }));
        let fixed = self.line_up(&layers, in_a_row.max(1));
        self.place_free(index, &free, fixed, aspect);

        let content = children
            .iter()
            .map(|child| self.chart.nodes[*child].rect.max.to_vec2())
            .fold(Vec2::ZERO, Vec2::max);
        let node = &mut self.chart.nodes[index];
        let card = &node.card;
        let size = if node.is_open() {
            let own_arrows = card
                .rows
                .iter()
                .filter(|row| matches!(row.kind, super::RowKind::Transition(_)))
                .count()
                .min(6);
            let header = (card.title_width + CLEARANCE)
                .max(ROW_INSET + card.rows_width + CLEARANCE + own_arrows as f32 * GRID);
            let padding = if node.kind == NodeKind::Layers { ROW_INSET } else { PADDING };
            let least = if node.is_empty_frame && (card.rows.is_empty() || !children.is_empty()) {
                vec2(260.0, 200.0)
            } else {
                Vec2::ZERO
            };
            (node.content_offset() + content + Vec2::splat(padding))
                .max(vec2(header, 0.0))
                .max(least)
        } else {
            vec2(
                card.title_width.max(card.rows_width).max(100.0),
                (card.rows_top + card.rows_height).max(TITLE_HEIGHT + GRID),
            )
        };
        node.rect = Rect::from_min_size(Pos2::ZERO, size);
    }

    /// Roughly the area that a box needs.
    fn bulk(&self, index: usize) -> f32 {
        let node = &self.chart.nodes[index];
        let own = vec2(
            node.card.title_width.max(node.card.rows_width),
            TITLE_HEIGHT + node.card.rows_height,
        ) + Vec2::splat(2.0 * CLEARANCE);
        own.x * own.y + node.children.iter().map(|child| self.bulk(*child)).sum::<f32>()
    }

    /// Puts layers side by side in their order; those that hold states share their row's height.
    fn line_up(&mut self, layers: &[usize], in_a_row: usize) -> Vec<Rect> {
        let nodes = &mut self.chart.nodes;
        let mut corner = Pos2::ZERO;
        for row in layers.chunks(in_a_row) {
            let height = row.iter().map(|layer| nodes[*layer].rect.height()).fold(0.0, f32::max);
            for layer in row {
                let layer = &mut nodes[*layer];
                let size = if layer.is_open() {
                    vec2(layer.rect.width(), height)
                } else {
                    layer.rect.size()
                };
                layer.rect = Rect::from_min_size(corner, size);
                corner.x += size.x + LAYER_GAP;
            }
            corner = pos2(0.0, corner.y + height + LAYER_GAP);
        }
        layers.iter().map(|layer| nodes[*layer].rect).collect()
    }

    fn place_free(&mut self, parent: usize, members: &[usize], mut taken: Vec<Rect>, aspect: f32) {
        let key = |chart: &Chart, member: usize| {
            (chart.nodes[parent].identity.clone(), chart.nodes[member].identity.clone())
        };
        let known = |member: &usize| {
            self.chart.nodes[*member]
                .wanted
                .or_else(|| self.memory.0.get(&key(self.chart, *member)).copied())
        };
        let mut wanted: Vec<Option<Pos2>> = members.iter().map(known).collect();
        let is_placed_state = |(member, at): (&usize, &Option<Pos2>)| {
            at.is_some() && self.chart.nodes[*member].is_state()
        };
        if !members.is_empty() && !members.iter().zip(&wanted).any(is_placed_state) {
            let arranged = siblings(self.chart, members, &self.links[parent], aspect).arrange();
            wanted.iter_mut().zip(arranged).for_each(|(wanted, at)| _ = wanted.get_or_insert(at));
        }
        let mut order: Vec<(usize, Option<Pos2>)> = members.iter().copied().zip(wanted).collect();
        order.sort_by_key(|(_, at)| at.map_or(i64::MAX, |at| (at.x + at.y) as i64));
        for (member, at) in order {
            let size = self.chart.nodes[member].rect.size();
            let rect = match at {
                Some(at) => make_room(Rect::from_min_size(at, size), &taken),
                None => {
                    let neighbour = self.links[parent].iter().find(|(_, to)| *to == member);
                    free_spot(
                        size,
                        &taken,
                        neighbour
                            .map_or(Pos2::ZERO, |(from, _)| self.chart.nodes[*from].rect.center()),
                    )
                }
            };
            if self.chart.nodes[member].wanted.is_none() {
                self.memory.0.insert(key(self.chart, member), at.unwrap_or(rect.min));
            }
            self.chart.nodes[member].rect = rect;
            taken.push(rect);
        }
    }
}
