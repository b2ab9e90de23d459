//! Arranges sibling boxes, so that the whole is compact, linked ones are close, and few links cross.
//!
//! Boxes that are linked like a tree are laid out as one. For others a *sequence pair* is annealed, as in the floor plan of a chip:
//! two orders of the boxes, in which one that comes before another in both stands left of it, and one that does so only in the first stands above it.

use super::GRID;
use egui::{Pos2, Rect, Vec2, vec2};

/// The least room between siblings, which leaves a way for arrows.
pub(super) const CLEARANCE: f32 = 3.0 * GRID;
/// What two links that cross cost, as a length.
const CROSSING: f32 = 250.0;
/// Among more links than this, crossings are not counted.
const MOST_COUNTED: usize = 40;

/// One of the sizes that a box can have, and what the arrangement inside it then costs.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub size: Vec2,
    pub cost: f32,
}

/// The siblings to arrange.
pub(super) struct Siblings {
    /// For each box, at least one.
    pub forms: Vec<Vec<Form>>,
    pub links: Vec<(usize, usize)>,
    /// For each box, the arrows that start or end at it.
    pub arrows: Vec<usize>,
    /// Whether box 0 is the header of their frame, which stays in the corner.
    pub has_header: bool,
    /// The one that belongs at the top left.
    pub first: usize,
    /// Whether their order is a priority, so that none may stand left of or above an earlier one.
    pub is_ranked: bool,
    /// Bounds the search, in pairs of boxes and of links looked at.
    pub effort: usize,
}

pub(super) struct Arrangement {
    /// For each box, its rectangle and the index of its form.
    pub boxes: Vec<(Rect, usize)>,
    /// What its links cost.
    pub cost: f32,
}

#[derive(Clone)]
struct Plan {
    order: Vec<usize>,
    /// Each box's place in the second order.
    rank: Vec<usize>,
    forms: Vec<usize>,
}

/// The side of the square that is as much in the way as something of this size, in a window of this aspect.
pub(super) fn bulk(size: Vec2, aspect: f32) -> f32 {
    let root = aspect.sqrt();
    ((size.x / root).max(size.y * root) + (size.x * size.y).sqrt()) / 2.0
}

/// The index of the form that suits an aspect best.
pub(super) fn fittest(forms: &[Form], aspect: f32) -> usize {
    let cost = |index: &usize| (bulk(forms[*index].size, aspect) + 0.1 * forms[*index].cost) as u32;
    (0..forms.len()).min_by_key(cost).unwrap_or(0)
}

impl Siblings {
    /// `aspect` is the wanted ratio of width to height. The same input gives the same result.
    pub(super) fn arrange(&self, aspect: f32) -> Arrangement {
        let mut search = Search::new(self, aspect);
        let forms: Vec<usize> = self.forms.iter().map(|forms| fittest(forms, aspect)).collect();
        let forms = match self.branches() {
            Some(branches) => {
                search.grow(&branches, &forms);
                forms
            }
            None => search.anneal(forms),
        };
        Arrangement { cost: search.wiring(), boxes: search.rects.into_iter().zip(forms).collect() }
    }

    fn successors(&self) -> Vec<Vec<usize>> {
        let mut next = vec![Vec::new(); self.forms.len()];
        self.links.iter().for_each(|(from, to)| next[*from].push(*to));
        next
    }

    /// Each box's children, if the links branch out from the first like a tree. They may lead back up, and a few may lead across.
    fn branches(&self) -> Option<Vec<Vec<usize>>> {
        let (count, next) = (self.forms.len(), self.successors());
        let (mut parents, mut branches) = (vec![None; count], vec![Vec::new(); count]);
        let (mut reached, mut visited) = (vec![self.first], 0);
        while let Some(&node) = reached.get(visited) {
            for &child in &next[node] {
                if child != self.first && parents[child].is_none() {
                    parents[child] = Some(node);
                    branches[node].push(child);
                    reached.push(child);
                }
            }
            visited += 1;
        }
        let lineage = |node: usize| std::iter::successors(Some(node), |node| parents[*node]);
        let leads_across = |&&(from, to): &&(usize, usize)| {
            reached.contains(&from)
                && parents[to] != Some(from)
                && !lineage(from).any(|it| it == to)
        };
        let mut across: Vec<_> = self.links.iter().filter(leads_across).take(count).collect();
        across.dedup();
        let forks = branches.iter().filter(|children| children.len() > 1).count();
        let is_whole = reached.len() + usize::from(self.has_header) == count;
        (is_whole && forks > 1 && !self.is_ranked && 6 * across.len() < count).then_some(branches)
    }

    /// Depth first along the links, so that a chain stays a chain.
    fn order(&self) -> Vec<usize> {
        let (count, next) = (self.forms.len(), self.successors());
        if self.is_ranked {
            return (0..count).collect();
        }
        let (mut seen, mut order) = (vec![false; count], Vec::new());
        let mut waiting: Vec<usize> = (0..count).rev().chain([self.first]).collect();
        if self.has_header {
            (seen[0], order) = (true, vec![0]);
        }
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                order.push(node);
                waiting.extend(next[node].iter().rev());
            }
        }
        order
    }
}

struct Search<'a> {
    siblings: &'a Siblings,
    aspect: f32,
    /// Each linked pair once, with the number of its links.
    pairs: Vec<(usize, usize, f32)>,
    /// The room that each box needs beside it and below it. Arrows never share a line, so each takes some.
    gaps: Vec<Vec2>,
    rects: Vec<Rect>,
}

fn do_cross([a, b]: [Pos2; 2], [c, d]: [Pos2; 2]) -> bool {
    let side = |p: Pos2, q: Pos2, r: Pos2| (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x);
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

impl<'a> Search<'a> {
    fn new(siblings: &'a Siblings, aspect: f32) -> Self {
        let mut links: Vec<_> = siblings.links.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        links.sort_unstable();
        let pairs = links.chunk_by(|a, b| a == b).map(|it| (it[0].0, it[0].1, it.len() as f32));
        let gap = |arrows: &usize| {
            // Among many boxes, as many arrows pass by as end at one.
            let beside =
                if siblings.forms.len() > MOST_COUNTED { *arrows } else { arrows.div_ceil(2) };
            let lanes = vec2(beside.min(6) as f32, (arrows / 4).min(3) as f32);
            Vec2::splat(CLEARANCE) + lanes * GRID
        };
        let (gaps, rects) =
            (siblings.arrows.iter().map(gap), vec![Rect::ZERO; siblings.forms.len()]);
        Self { siblings, aspect, pairs: pairs.collect(), gaps: gaps.collect(), rects }
    }

    fn size(&self, node: usize, forms: &[usize]) -> Vec2 {
        self.siblings.forms[node][forms[node]].size
    }

    /// Lays out a tree, to the right or downward, whichever suits.
    fn grow(&mut self, branches: &[Vec<usize>], forms: &[usize]) {
        let [rightward, downward] = [0, 1].map(|axis| self.grow_along(axis, branches, forms));
        if rightward <= 1.15 * downward {
            self.grow_along(0, branches, forms);
        }
    }

    /// Each level is a column or a row, and a parent stands at the middle of its children. Returns the bulk.
    fn grow_along(&mut self, axis: usize, branches: &[Vec<usize>], forms: &[usize]) -> f32 {
        let (across, mut levels) = (1 - axis, vec![vec![self.siblings.first]]);
        while let Some(level) = levels.last().filter(|level| !level.is_empty()) {
            levels.push(level.iter().flat_map(|node| &branches[*node]).copied().collect());
        }
        // Arrows leave at the sides, so a row of boxes needs lanes between them too.
        let gap = |node: usize| if axis == 0 { CLEARANCE } else { self.gaps[node].x };
        let (mut widths, mut starts) = (vec![0.0_f32; forms.len()], vec![0.0; forms.len()]);
        for &node in levels.iter().rev().flatten() {
            let below: f32 = branches[node].iter().map(|child| widths[*child]).sum();
            widths[node] = below.max(self.size(node, forms)[across] + gap(node));
        }
        let mut corner = Pos2::ZERO;
        if self.siblings.has_header {
            self.rects[0] = Rect::from_min_size(Pos2::ZERO, self.size(0, forms));
            corner.y = self.rects[0].bottom() + CLEARANCE;
        }
        for level in &levels {
            let mut end = corner[axis];
            for &node in level {
                let (size, mut at) = (self.size(node, forms), corner);
                at[across] += starts[node] + (widths[node] - size[across] - gap(node)) / 2.0;
                self.rects[node] = Rect::from_min_size((at / GRID).floor() * GRID, size);
                let below: f32 = branches[node].iter().map(|child| widths[*child]).sum();
                let mut start = starts[node] + (widths[node] - below) / 2.0;
                for &child in &branches[node] {
                    starts[child] = start;
                    start += widths[child];
                }
                end = end.max(corner[axis] + size[axis] + self.gaps[node].x);
            }
            corner[axis] = end;
        }
        bulk(self.extent(), self.aspect)
    }

    /// Cuts an order into columns, or rows, of about equal length.
    fn lanes(&self, order: &[usize], forms: &[usize], axis: usize, count: usize) -> Plan {
        let length = |node: usize| (self.size(node, forms) + self.gaps[node])[1 - axis];
        let share = order.iter().map(|node| length(*node)).sum::<f32>() / count as f32;
        let (mut lanes, mut used) = (vec![Vec::new(); count], 0.0);
        for &node in order {
            lanes[(((used + length(node) / 2.0) / share) as usize).min(count - 1)].push(node);
            used += length(node);
        }
        if axis == 0 {
            lanes.iter_mut().for_each(|lane| lane.reverse());
        } else {
            lanes.reverse();
        }
        let mut rank = vec![0; order.len()];
        lanes.concat().into_iter().enumerate().for_each(|(place, node)| rank[node] = place);
        Plan { order: order.to_vec(), rank, forms: forms.to_vec() }
    }

    /// Pushes each box as far up and left as a plan allows. This is where the time goes.
    fn pack(&mut self, plan: &Plan) {
        for (place, &node) in plan.order.iter().enumerate() {
            let (mut corner, gap, rank) = (Pos2::ZERO, self.gaps[node], plan.rank[node]);
            for &other in &plan.order[..place] {
                let (end, room) = (self.rects[other].max, self.gaps[other]);
                if plan.rank[other] < rank {
                    corner.x = corner.x.max(end.x + gap.x.max(room.x));
                } else {
                    corner.y = corner.y.max(end.y + gap.y.max(room.y));
                }
            }
            self.rects[node] = Rect::from_min_size(corner, self.size(node, &plan.forms));
        }
    }

    fn extent(&self) -> Vec2 {
        self.rects.iter().map(|rect| rect.max.to_vec2()).fold(Vec2::ZERO, Vec2::max)
    }

    /// The lengths and the crossings of the links, taken as straight lines.
    fn wiring(&self) -> f32 {
        let ends =
            |pair: &(usize, usize, f32)| [self.rects[pair.0].center(), self.rects[pair.1].center()];
        let lines: Vec<[Pos2; 2]> = self.pairs.iter().map(ends).collect();
        let mut cost = 0.0;
        for (index, &(from, to, count)) in self.pairs.iter().enumerate() {
            let ([start, end], from, to) = (lines[index], self.rects[from], self.rects[to]);
            let apart = (from.min - to.max).max(to.min - from.max).max(Vec2::ZERO);
            cost += count
                * (apart.x + apart.y + 0.15 * ((start.x - end.x).abs() + (start.y - end.y).abs()));
            if lines.len() <= MOST_COUNTED {
                let crossed = (0..index).filter(|other| do_cross(lines[index], lines[*other]));
                cost += CROSSING * count * crossed.map(|other| self.pairs[other].2).sum::<f32>();
            }
        }
        cost
    }

    fn cost(&mut self, plan: &Plan) -> f32 {
        self.pack(plan);
        let Siblings { forms, links, first, .. } = self.siblings;
        let inside: f32 =
            plan.forms.iter().enumerate().map(|(node, it)| forms[node][*it].cost).sum();
        let start = self.rects[*first].min;
        // All else being equal, boxes keep the order of the file.
        let disorder = plan.order.windows(2).filter(|pair| pair[0] > pair[1]).count() as f32;
        bulk(self.extent(), self.aspect) * (6.0 + 0.5 * links.len() as f32)
            + self.wiring()
            + inside
            + 0.6 * (start.x + start.y)
            + 20.0 * disorder
    }

    /// Swaps and moves boxes and tries their forms, accepting a little worsening at first. Returns the forms.
    fn anneal(&mut self, forms: Vec<usize>) -> Vec<usize> {
        let (order, count) = (self.siblings.order(), forms.len());
        let room = (0..count).map(|node| self.size(node, &forms) + self.gaps[node]);
        let mean = room.fold(Vec2::ZERO, |sum, it| sum + it) / count as f32;
        let columns = (count as f32 * self.aspect * mean.y / mean.x).sqrt();
        let starts = [(0, columns), (1, count as f32 / columns)].map(|(axis, lanes)| {
            [lanes.floor(), lanes.ceil()]
                .map(|it| self.lanes(&order, &forms, axis, (it as usize).max(1)))
        });
        let starts = starts.into_iter().flatten().map(|plan| (self.cost(&plan), plan));
        let Some(mut best) = starts.min_by(|a, b| a.0.total_cmp(&b.0)) else { return forms };

        let work = count * count + self.pairs.len().min(MOST_COUNTED).pow(2) + 20;
        let rounds = (self.siblings.effort / work).min(40 * count * count);
        let (mut now, mut seed) = (best.clone(), 1_u32);
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as usize % limit
        };
        for round in 0..rounds {
            let trial = self.changed(now.1.clone(), &mut below);
            let (cost, heat) = (self.cost(&trial), 1.0 - round as f32 / rounds as f32);
            if cost <= now.0 * (1.0 + 0.7 * heat * heat / count as f32) {
                now = (cost, trial);
                if now.0 < best.0 {
                    best = now.clone();
                }
            }
        }
        self.pack(&best.1);
        best.1.forms
    }

    fn changed(&self, mut plan: Plan, below: &mut impl FnMut(usize) -> usize) -> Plan {
        let Siblings { forms, has_header, is_ranked, .. } = self.siblings;
        let (count, fixed) = (forms.len(), usize::from(*has_header));
        let [one, other] = [(); 2].map(|()| fixed + below(count - fixed));
        let (node, partner, kind) = (plan.order[one], plan.order[other], below(4));
        if !is_ranked && kind == 0 {
            plan.order.swap(one, other);
            plan.rank.swap(node, partner);
            return plan;
        }
        if !is_ranked && kind <= 2 {
            plan.order.remove(one);
            plan.order.insert(other, node);
        }
        if *is_ranked || kind >= 2 {
            let node = if kind == 3 { below(count) } else { node };
            let (old, new) = (plan.rank[node], below(count));
            for rank in &mut plan.rank {
                *rank -= usize::from(*rank > old);
                *rank += usize::from(*rank >= new);
            }
            plan.rank[node] = new;
        }
        if below(2) == 0 {
            plan.forms[partner] = below(forms[partner].len());
        }
        plan
    }
}
