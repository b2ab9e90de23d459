//! Arranges sibling boxes in columns or rows, so that linked ones are close and the whole is compact.

use super::GRID;
use egui::{Pos2, Rect, Vec2};

/// Bounds the search, in boxes and links looked at.
const EFFORT: usize = 60_000;

/// The siblings to arrange.
pub(super) struct Siblings {
    pub sizes: Vec<Vec2>,
    pub links: Vec<(usize, usize)>,
    /// The one that belongs at the top left.
    pub first: usize,
    /// The wanted ratio of width to height.
    pub aspect: f32,
}

/// Boxes stacked in lanes, which follow each other along `axis`.
#[derive(Clone)]
struct Lanes {
    axis: usize,
    lanes: Vec<Vec<usize>>,
}

impl Siblings {
    pub(super) fn arrange(&self) -> Vec<Pos2> {
        let mut rects = vec![Rect::ZERO; self.sizes.len()];
        let order = self.order();
        let most_lanes = (2.0 * (order.len() as f32).sqrt()).ceil() as usize;
        let candidates = [0, 1].into_iter().filter_map(|axis| {
            let starts = (1..=most_lanes).map(|count| self.fill(&order, axis, count));
            let (cost, start) = starts
                .map(|lanes| (self.cost(&lanes, &mut rects), lanes))
                .min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(if self.links.is_empty() {
                (cost, start)
            } else {
                self.improve(start, cost, &mut rects)
            })
        });
        if let Some((_, best)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.spread(&best, &mut rects);
        }
        rects.iter().map(|rect| rect.min).collect()
    }

    /// Depth first along the links, so that a chain stays a chain.
    fn order(&self) -> Vec<usize> {
        let mut next = vec![Vec::new(); self.sizes.len()];
        self.links.iter().for_each(|(from, to)| next[*from].push(*to));
        let mut seen = vec![false; self.sizes.len()];
        let mut waiting: Vec<usize> = (0..self.sizes.len()).rev().chain([self.first]).collect();
        let mut order = Vec::new();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                order.push(node);
                waiting.extend(next[node].iter().rev());
            }
        }
        order
    }

    /// Cuts the order into lanes of about equal length.
    fn fill(&self, order: &[usize], axis: usize, count: usize) -> Lanes {
        let length = |node: usize| self.sizes[node][1 - axis] + 4.0 * GRID;
        let share = order.iter().map(|node| length(*node)).sum::<f32>() / count as f32;
        let mut lanes = vec![Vec::new(); count];
        let mut used = 0.0;
        for &node in order {
            lanes[(((used + length(node) / 2.0) / share) as usize).min(count - 1)].push(node);
            used += length(node);
        }
        lanes.retain(|lane| !lane.is_empty());
        Lanes { axis, lanes }
    }

    /// The more arrows there are for each box, the more room they need between boxes.
    fn gap(&self) -> Vec2 {
        let density = (self.links.len() as f32 / self.sizes.len() as f32).min(4.0);
        if self.links.is_empty() {
            Vec2::splat(3.0 * GRID)
        } else {
            Vec2::new(5.0 + density.round(), 3.0 + (density / 2.0).round()) * GRID
        }
    }

    /// Works out each box's rectangle, and returns the size of the whole.
    fn spread(&self, lanes: &Lanes, rects: &mut [Rect]) -> Vec2 {
        let (across, along, gap) = (lanes.axis, 1 - lanes.axis, self.gap());
        let (mut corner, mut extent) = (Pos2::ZERO, Vec2::ZERO);
        for lane in lanes.lanes.iter().filter(|lane| !lane.is_empty()) {
            corner[along] = 0.0;
            for &node in lane {
                rects[node] = Rect::from_min_size(corner, self.sizes[node]);
                extent = extent.max(rects[node].max.to_vec2());
                corner[along] += self.sizes[node][along] + gap[along];
            }
            corner[across] = extent[across] + gap[across];
        }
        extent
    }

    fn cost(&self, lanes: &Lanes, rects: &mut [Rect]) -> f32 {
        let extent = self.spread(lanes, rects);
        let length = |(from, to): &(usize, usize)| {
            let (from, to) = (rects[*from], rects[*to]);
            let apart = (from.min - to.max).max(to.min - from.max).max(Vec2::ZERO);
            let between_centres = (from.center() - to.center()).abs();
            apart.x + apart.y + 0.2 * (between_centres.x + between_centres.y)
        };
        let lengths: f32 = self.links.iter().map(length).sum();
        let root = self.aspect.sqrt();
        let bulk = (extent.x / root).max(extent.y * root) + 0.5 * (extent.x * extent.y).sqrt();
        let start = rects[self.first].min;
        lengths + bulk * (1.0 + 0.3 * self.links.len() as f32) + 1.5 * (start.x + start.y)
    }

    /// Swaps and moves boxes, accepting a little worsening at first. The same input gives the same result.
    fn improve(&self, mut lanes: Lanes, mut cost: f32, rects: &mut [Rect]) -> (f32, Lanes) {
        let count = self.sizes.len();
        let rounds = (EFFORT / (count + self.links.len())).min(20 * count * count);
        let mut seed = 1_u32;
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as usize % limit
        };
        lanes.lanes.push(Vec::new());
        let mut best = (cost, lanes.clone());
        let mut trial = lanes.clone();
        for round in 0..rounds {
            trial.lanes.clone_from(&lanes.lanes);
            let (from, to) = (below(trial.lanes.len()), below(trial.lanes.len()));
            if trial.lanes[from].is_empty() {
                continue;
            }
            let place = below(trial.lanes[from].len());
            if below(2) == 0 && !trial.lanes[to].is_empty() {
                let other = below(trial.lanes[to].len());
                (trial.lanes[from][place], trial.lanes[to][other]) =
                    (trial.lanes[to][other], trial.lanes[from][place]);
            } else {
                let node = trial.lanes[from].remove(place);
                let other = below(trial.lanes[to].len() + 1);
                trial.lanes[to].insert(other, node);
            }
            let tried = self.cost(&trial, rects);
            if tried < cost * (1.0 + 0.6 / count as f32 * (1.0 - round as f32 / rounds as f32)) {
                std::mem::swap(&mut lanes, &mut trial);
                cost = tried;
                if cost < best.0 {
                    best = (cost, lanes.clone());
                }
            }
        }
        best
    }
}
