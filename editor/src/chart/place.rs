//! Gives every box its size and place: parents grow to fit, and siblings make room for each other.

use super::arrange::{CLEARANCE, Form, Siblings, bulk, fittest};
use super::{Chart, GRID, Icon, NodeKind, PADDING, ROW_INSET, RowKind, TITLE_HEIGHT};
use botchart::outline::Pointer;
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use std::collections::HashMap;

const LAYER_GAP: f32 = 2.0 * GRID;
/// The ratio of width to height that suits most windows.
pub(super) const ASPECT: f32 = 1.2;
/// A frame whose boxes have no places is arranged for each of these, and its parent takes what fits best.
const ASPECTS: [f32; 4] = [0.4, 0.9, 1.7, 3.5];
/// In a chart of more boxes than this, a frame is arranged once.
pub(super) const MANY_BOXES: usize = 150;
/// The most effort that arranging one frame takes, and that times the number of boxes in the chart.
const FRAME_EFFORT: usize = 1_000_000;
const CHART_EFFORT: usize = 120_000_000;
/// More layers than this wrap into rows.
const LAYERS_IN_A_ROW: usize = 4;

/// Where boxes with no stored place were put, by the identities of the parent and the box, so that they stay put during edits.
#[derive(Debug, Default)]
pub(crate) struct Memory(HashMap<(String, String), Pos2>);

/// One way to lay out a box.
#[derive(Clone, Default)]
struct Layout {
    size: Vec2,
    /// What its arrows cost.
    cost: f32,
    children: Vec<Placed>,
}

#[derive(Clone, Copy)]
struct Placed {
    node: usize,
    /// From the origin of its parent's content.
    rect: Rect,
    /// Where it was meant to be, before it made room for others.
    meant: Pos2,
    layout: usize,
}

struct Placer<'a> {
    chart: &'a Chart,
    memory: &'a Memory,
    links: Links,
    /// For each box, the ways to lay it out.
    layouts: Vec<Vec<Layout>>,
}

struct Links {
    /// For each parent, the arrows between its children or states inside them. Its own rows count as a child, under its index.
    between: Vec<Vec<(usize, usize)>>,
    /// For each box, the arrows that cross its border or end there.
    arrows: Vec<usize>,
}

impl Memory {
    fn key(chart: &Chart, parent: usize, child: usize) -> (String, String) {
        (chart.nodes[parent].identity.clone(), chart.nodes[child].identity.clone())
    }
}

pub(super) fn place(chart: &mut Chart, memory: &mut Memory) {
    let layouts = vec![Vec::new(); chart.nodes.len()];
    let mut placer = Placer { chart, memory, links: Links::of(chart), layouts };
    for index in (0..chart.nodes.len()).rev() {
        placer.layouts[index] = placer.layouts_of(index);
    }
    let mut taken = vec![fittest(&placer.forms(0), chart.aspect); chart.nodes.len()];
    let layouts = placer.layouts;
    chart.nodes[0].rect = Rect::from_min_size(Pos2::ZERO, layouts[0][taken[0]].size);
    for (index, layouts) in layouts.iter().enumerate() {
        let origin = chart.nodes[index].content_origin().to_vec2();
        for &Placed { node, rect, meant, layout } in &layouts[taken[index]].children {
            (chart.nodes[node].rect, taken[node]) = (rect.translate(origin), layout);
            if chart.nodes[node].wanted.is_none() && !chart.is_layer(node) {
                memory.0.insert(Memory::key(chart, index, node), meant);
            }
        }
    }
}

pub(super) fn tidy(mut chart: Chart, selection: &[usize]) -> Vec<(Pointer, Pos2)> {
    let before = chart.clone();
    let is_inside =
        |node: usize| before.ancestors(node).skip(1).any(|above| selection.contains(&above));
    for (index, node) in chart.nodes.iter_mut().enumerate() {
        node.wanted = (!is_inside(index) || node.is_fixed).then(|| before.position(index));
    }
    place(&mut chart, &mut Memory::default());

    // Selected siblings are arranged among themselves, in the corner that they had.
    let links = Links::of(&chart);
    let mut changed: Vec<usize> = (0..chart.nodes.len())
        .filter(|node| selection.contains(node) || is_inside(*node))
        .collect();
    let mut places = Vec::new();
    for parent in (0..chart.nodes.len()).filter(|parent| !changed.contains(parent)) {
        let members: Vec<usize> = chart.nodes[parent]
            .children
            .iter()
            .copied()
            .filter(|child| selection.contains(child) && chart.has_place(*child))
            .collect();
        let Some(corner) = members.iter().map(|member| before.position(*member)).reduce(Pos2::min)
        else {
            continue;
        };
        let form = |member: usize| vec![Form { size: chart.nodes[member].rect.size(), cost: 0.0 }];
        let arranged = links.siblings(&chart, parent, &members, form).arrange(ASPECT).boxes;
        let block = arranged.iter().map(|it| it.0).fold(Rect::NOTHING, Rect::union);
        let block = block.translate(corner.to_vec2());
        let others = chart.nodes[parent].children.iter().filter(|child| !members.contains(child));
        let others: Vec<Rect> = others
            .map(|other| {
                Rect::from_min_size(before.position(*other), before.nodes[*other].rect.size())
            })
            .chain(chart.nodes[parent].header())
            .collect();
        let corner = make_room(block, &others).min;
        places.extend(before.places_in(parent));
        places.extend(members.iter().zip(arranged).map(|(member, at)| {
            (chart.nodes[*member].pointer.clone(), corner + at.0.min.to_vec2())
        }));
    }
    changed.retain(|node| !chart.nodes[*node].children.is_empty());
    places.extend(changed.into_iter().flat_map(|parent| chart.places_in(parent)));
    places
}

impl Links {
    fn of(chart: &Chart) -> Self {
        let count = chart.nodes.len();
        let mut links = Self { between: vec![Vec::new(); count], arrows: vec![0; count] };
        for arrow in &chart.arrows {
            let (source, target) = (arrow.source, arrow.target);
            let Some(frame) = chart.ancestors(source).find(|it| chart.holds(*it, target)) else {
                continue;
            };
            let [from, to] = [source, target].map(|end| {
                let passed = chart.ancestors(end).take_while(|it| *it != frame);
                passed.inspect(|it| links.arrows[*it] += 1).last().unwrap_or(frame)
            });
            if from != to {
                links.between[frame].push((from, to));
            } else {
                links.arrows[source] += 1;
            }
        }
        links
    }

    /// `members` are in the order of the chart. If the parent is the first of them, it stands for its header.
    fn siblings(
        &self,
        chart: &Chart,
        parent: usize,
        members: &[usize],
        forms: impl Fn(usize) -> Vec<Form>,
    ) -> Siblings {
        let local = |node: &usize| members.binary_search(node).ok();
        let (links, has_header) = (self.between[parent].iter(), members.first() == Some(&parent));
        let is_initial = |it: &usize| *it != parent && chart.nodes[*it].is_initial;
        let arrows = |&member: &usize| {
            let own = || chart.arrows.iter().filter(|arrow| arrow.source == parent).count();
            if member == parent { own() } else { self.arrows[member] }
        };
        Siblings {
            forms: members.iter().copied().map(forms).collect(),
            links: links.filter_map(|(from, to)| local(from).zip(local(to))).collect(),
            arrows: members.iter().map(arrows).collect(),
            has_header,
            first: members.iter().position(is_initial).unwrap_or(usize::from(has_header)),
            is_ranked: chart.nodes[parent].icon == Icon::Choice,
            effort: FRAME_EFFORT.min(CHART_EFFORT / chart.nodes.len()),
        }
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
    fn forms(&self, node: usize) -> Vec<Form> {
        self.layouts[node].iter().map(|it| Form { size: it.size, cost: it.cost }).collect()
    }

    /// The ways to lay out a box, once those of its children are known.
    fn layouts_of(&self, index: usize) -> Vec<Layout> {
        let chart = self.chart;
        let (layers, free): (Vec<usize>, Vec<usize>) =
            chart.nodes[index].children.iter().partition(|child| chart.is_layer(**child));
        let known = |member: &usize| {
            let remembered = || self.memory.0.get(&Memory::key(chart, index, *member)).copied();
            (*member, chart.nodes[*member].wanted.or_else(remembered))
        };
        let free: Vec<(usize, Option<Pos2>)> = free.iter().map(known).collect();
        // One state with a place is enough for the others to be fitted in. But a base's states do not mind a variant's.
        let has_fixed =
            free.iter().any(|it| chart.nodes[it.0].is_fixed && chart.nodes[it.0].is_state());
        let is_settled = free.iter().any(|&(member, at)| {
            let member = &chart.nodes[member];
            at.is_some() && member.is_state() && member.is_fixed == has_fixed
        });
        let loose = free.iter().filter(|it| it.1.is_none() && !is_settled).map(|it| it.0);
        let mut loose: Vec<usize> = loose.collect();
        let header = chart.nodes[index].header().filter(|_| !loose.is_empty());
        loose.splice(..0, header.map(|_| index));
        let forms = |member: usize| match header.filter(|_| member == index) {
            Some(header) => vec![Form { size: header.size(), cost: 0.0 }],
            None => self.forms(member),
        };
        let siblings =
            (!loose.is_empty()).then(|| self.links.siblings(chart, index, &loose, forms));

        let is_flexible = siblings.is_some() || layers.iter().any(|it| self.layouts[*it].len() > 1);
        let has_choice = is_flexible && index > 0 && chart.nodes.len() <= MANY_BOXES;
        let aspects: &[f32] = if has_choice { &ASPECTS } else { &[chart.aspect] };
        let mut layouts: Vec<Layout> = Vec::new();
        for &aspect in aspects {
            let mut layout =
                Layout { children: self.line_up(index, &layers, aspect), ..Layout::default() };
            let mut wanted: Vec<_> =
                free.iter().map(|&(it, at)| (it, at, fittest(&self.forms(it), ASPECT))).collect();
            if let Some(arranged) = siblings.as_ref().map(|siblings| siblings.arrange(aspect)) {
                let corner = chart.nodes[index].least_place();
                for entry in &mut wanted {
                    if let Ok(place) = loose.binary_search(&entry.0) {
                        let (rect, form) = arranged.boxes[place];
                        *entry = (entry.0, Some(corner + rect.min.to_vec2()), form);
                    }
                }
                layout.cost = arranged.cost;
            }
            self.settle(index, wanted, &mut layout.children);
            let inside = layout.children.iter().map(|it| self.layouts[it.node][it.layout].cost);
            layout.cost += inside.sum::<f32>();
            layout.size = self.size_of(index, &layout.children);
            if !layouts.iter().any(|other| other.size == layout.size && other.cost <= layout.cost) {
                layouts.push(layout);
            }
        }
        layouts
    }

    fn size_of(&self, index: usize, children: &[Placed]) -> Vec2 {
        let node = &self.chart.nodes[index];
        let card = &node.card;
        if !node.is_open() {
            let height = (card.rows_top + card.rows_height).max(TITLE_HEIGHT + GRID);
            return vec2(card.title_width.max(card.rows_width).max(100.0), height);
        }
        let has_arrow = |kind: RowKind| matches!(kind, RowKind::Transition(_) | RowKind::Tie(_));
        let own_arrows = card.rows.iter().filter(|row| has_arrow(row.kind)).count().min(9);
        let header = (card.title_width + CLEARANCE)
            .max(ROW_INSET + card.rows_width + CLEARANCE + own_arrows as f32 * GRID);
        let padding = match node.kind {
            NodeKind::Layers => Vec2::splat(ROW_INSET.max(self.layer_gap(index) - 2.0 * GRID)),
            _ => Vec2::splat(PADDING),
        };
        let is_bare = node.is_empty_frame && (card.rows.is_empty() || !children.is_empty());
        let least = if is_bare { vec2(260.0, 200.0) } else { Vec2::ZERO };
        let start = if children.is_empty() { Vec2::ZERO } else { vec2(0.0, -PADDING) };
        let content = children.iter().map(|child| child.rect.max.to_vec2()).fold(start, Vec2::max);
        (node.content_offset() + content + padding).max(vec2(header, 0.0)).max(least)
    }

    /// Layers stand close, unless arrows run between them.
    fn layer_gap(&self, parent: usize) -> f32 {
        let between =
            self.links.between[parent].iter().filter(|it| it.0 != parent && it.1 != parent);
        match between.count() {
            0 => LAYER_GAP,
            count => CLEARANCE + count.div_ceil(3).min(5) as f32 * GRID,
        }
    }

    /// Puts layers side by side in their order; those that hold states share their row's height.
    fn line_up(&self, parent: usize, layers: &[usize], aspect: f32) -> Vec<Placed> {
        if layers.is_empty() {
            return Vec::new();
        }
        let in_a_row = match layers.len() {
            count if count <= LAYERS_IN_A_ROW => count,
            count => (count as f32).sqrt().ceil() as usize,
        };
        let (gap, rows) = (self.layer_gap(parent), layers.len().div_ceil(in_a_row));
        let (mut placed, mut corner) = (Vec::new(), Pos2::ZERO);
        for row in layers.chunks(in_a_row) {
            let picks = self.pick_for_row(row, aspect * rows as f32);
            let sizes = || row.iter().zip(&picks).map(|(it, pick)| self.layouts[*it][*pick].size);
            let height = sizes().map(|size| size.y).fold(0.0, f32::max);
            for ((&node, &layout), size) in row.iter().zip(&picks).zip(sizes()) {
                let size =
                    if self.chart.nodes[node].is_open() { vec2(size.x, height) } else { size };
                placed.push(Placed {
                    node,
                    rect: Rect::from_min_size(corner, size),
                    meant: corner,
                    layout,
                });
                corner.x += size.x + gap;
            }
            corner = pos2(0.0, corner.y + height + gap);
        }
        placed
    }

    /// For each height that a row of layers could have, each takes its narrowest layout that is no higher. The best of those rows wins.
    fn pick_for_row(&self, row: &[usize], aspect: f32) -> Vec<usize> {
        let picks = |height: f32| -> Vec<usize> {
            let waste = |it: &Layout| {
                ((it.size.y - height).max(0.0) as u32, (it.size.x + 0.1 * it.cost) as u32)
            };
            let pick =
                |all: &[Layout]| (0..all.len()).min_by_key(|it| waste(&all[*it])).unwrap_or(0);
            row.iter().map(|layer| pick(&self.layouts[*layer])).collect()
        };
        let cost = |picks: &Vec<usize>| {
            let sizes = row.iter().zip(picks).map(|(layer, pick)| self.layouts[*layer][*pick].size);
            bulk(sizes.fold(Vec2::ZERO, |all, it| vec2(all.x + it.x, all.y.max(it.y))), aspect)
                as u32
        };
        let heights = row.iter().flat_map(|layer| &self.layouts[*layer]).map(|it| it.size.y);
        heights.map(picks).min_by_key(cost).unwrap_or_default()
    }

    /// Puts each box at its place, or as near as there is room. One without a place goes beside the box that leads to it.
    fn settle(
        &self,
        parent: usize,
        mut wanted: Vec<(usize, Option<Pos2>, usize)>,
        placed: &mut Vec<Placed>,
    ) {
        let frame = &self.chart.nodes[parent];
        let mut taken: Vec<Rect> = placed.iter().map(|it| it.rect).collect();
        let boxes = taken.len();
        taken.splice(..0, frame.header());
        let first_box = taken.len() - boxes;
        wanted.sort_by_key(|&(node, at, _)| {
            (at.is_none(), !self.chart.nodes[node].is_fixed, at.map(|at| (at.x + at.y) as i64))
        });
        for (node, at, layout) in wanted {
            let size = self.layouts[node][layout].size;
            let rect = match at {
                Some(at) => {
                    make_room(Rect::from_min_size(at.max(frame.least_place()), size), &taken)
                }
                None => {
                    let link = self.links.between[parent].iter().find(|(_, to)| *to == node);
                    let source =
                        link.and_then(|(from, _)| placed.iter().find(|it| it.node == *from));
                    let near = source.map_or(Pos2::ZERO, |it| it.rect.center());
                    make_room(free_spot(size, &taken[first_box..], near), &taken)
                }
            };
            placed.push(Placed { node, rect, meant: at.unwrap_or(rect.min), layout });
            taken.push(rect);
        }
    }
}
