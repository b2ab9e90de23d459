//! Finds each arrow a way around the boxes, with few bends and crossings. Each has a line of its own while there is room.

use super::grid::{BESIDE, BORDER, Grid, PORT, SOLID};
use super::{Arrow, Chart, GRID, Node, RowKind, TITLE_HEIGHT};
use egui::{Pos2, Rect, pos2};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

// What things cost, in all.
const STEP: u32 = 10;
const BEND: u32 = 30;
const HUGGING: u32 = 8;
const CROSSING: u32 = 200;
const PASSING_A_PORT: u32 = 25;
const ON_A_BORDER: u32 = 150;
const SHARING_A_LINE: u32 = 1000;

/// In a large chart arrows are soon content to cross and to share, since a search for a free line would flood it.
const CROSSING_IN_HASTE: u32 = 25;
const SHARING_IN_HASTE: u32 = 150;

/// Up to this many arrows are all routed afresh each time, so that the result depends on the document alone.
const SMALL: usize = 150;

/// In a larger chart an arrow that is longer than this heads straight for its target, whatever it crosses.
const FAR: f32 = 400.0;

/// What a search in haste guesses that a step will cost.
const HASTE: u32 = STEP + SHARING_IN_HASTE;

/// The most points that one search looks at, and all of them together, so that no chart stalls the window.
/// When half is spent the searches go in haste, and an arrow that none finds a way for is a plain elbow.
const SEARCH_EFFORT: usize = 150_000;
const CHART_EFFORT: usize = 6_000_000;

/// Right, down, left and up; `direction % 2` is the axis.
const DIRECTIONS: usize = 4;

struct Router {
    grid: Grid,
    /// For each point and direction of arrival: the best cost, shifted left by two, and the direction before. 0 is unvisited.
    visits: Vec<u32>,
    touched: Vec<usize>,
    /// The frames that the present arrow may run in.
    allowed: Vec<bool>,
    /// What is left of [`CHART_EFFORT`].
    effort: usize,
    /// What it costs to cross an arrow, and to share a step with one.
    crossing: u32,
    sharing: u32,
}

pub(super) fn route(chart: &mut Chart, previous: &Chart) {
    if has_same_shape(chart, previous) {
        let pairs = chart.arrows.iter_mut().zip(&previous.arrows);
        return pairs.for_each(|(arrow, old)| arrow.points.clone_from(&old.points));
    }
    let mut arrows = chart.arrows.clone();
    let is_small = arrows.len() <= SMALL;
    if let Some(grid) = Grid::new(chart).filter(|_| !arrows.is_empty()) {
        let visits = vec![0; grid.flags.len() * DIRECTIONS];
        let guess = if is_small { STEP } else { 2 * STEP };
        let mut router = Router {
            grid,
            visits,
            touched: Vec::new(),
            allowed: vec![false; chart.nodes.len()],
            effort: CHART_EFFORT,
            crossing: if is_small { CROSSING } else { CROSSING_IN_HASTE },
            sharing: if is_small { SHARING_A_LINE } else { SHARING_IN_HASTE },
        };
        if !is_small {
            router.keep(chart, previous, &mut arrows);
        }
        let mut order: Vec<&mut Arrow> =
            arrows.iter_mut().filter(|arrow| arrow.points.is_empty()).collect();
        order.sort_by_cached_key(|arrow| span(chart, arrow) as u32);
        for arrow in &mut order {
            let has_time =
                router.effort > CHART_EFFORT / 2 && (is_small || span(chart, arrow) <= FAR);
            router.allow(chart, arrow);
            let tidy = has_time.then(|| router.search(chart, arrow, guess)).flatten();
            arrow.points = tidy.or_else(|| router.search(chart, arrow, HASTE)).unwrap_or_default();
            router.occupy(arrow, 1);
        }
        if is_small {
            order.into_iter().for_each(|arrow| router.improve(chart, arrow));
            router.untangle(chart, &mut arrows);
        }
    }
    for arrow in arrows.iter_mut().filter(|arrow| arrow.points.is_empty()) {
        let (from, to) = (
            chart.nodes[arrow.source].ports(chart.row_of(arrow))[1],
            goal(chart, arrow).center_top(),
        );
        let above = to.y - GRID;
        arrow.points = vec![
            from,
            pos2(from.x + GRID, from.y),
            pos2(from.x + GRID, above),
            pos2(to.x, above),
            to,
        ];
    }
    chart.arrows = arrows;
}

/// Whether all that arrows depend on is the same, as it is after most keystrokes and any move of a slider.
fn has_same_shape(chart: &Chart, other: &Chart) -> bool {
    let shape =
        |node: &Node| (node.parent, node.is_open(), node.rect, node.title_rect(), node.rows_rect());
    let ends = |chart: &Chart, arrow: &Arrow| {
        (arrow.source, arrow.target, chart.nodes[arrow.source].ports(chart.row_of(arrow)))
    };
    let other_ends = other.arrows.iter().map(|arrow| ends(other, arrow));
    chart.nodes.iter().map(shape).eq(other.nodes.iter().map(shape))
        && chart.arrows.iter().map(|arrow| ends(chart, arrow)).eq(other_ends)
}

/// What an arrow must reach: its target, or from inside that the target's title.
fn goal(chart: &Chart, arrow: &Arrow) -> Rect {
    let target = &chart.nodes[arrow.target];
    if target.is_open() && chart.holds(arrow.target, arrow.source) {
        target.title_rect()
    } else {
        target.rect
    }
}

fn do_meet(one: &Arrow, other: &Arrow) -> bool {
    let stretch = |ends: &[Pos2]| Rect::from_two_pos(ends[0], ends[1]);
    let meets = |ours: Rect| other.points.windows(2).any(|ends| stretch(ends).intersects(ours));
    one.points.windows(2).map(stretch).any(meets)
}

/// How far an arrow has to go.
fn span(chart: &Chart, arrow: &Arrow) -> f32 {
    goal(chart, arrow).distance_to_pos(chart.nodes[arrow.source].rect.center())
}

/// The shape of an arrow's task, wherever on the chart it lies.
fn signature(chart: &Chart, arrow: &Arrow) -> ([i32; 6], Pos2) {
    let ([left, right], goal) =
        (chart.nodes[arrow.source].ports(chart.row_of(arrow)), goal(chart, arrow));
    let is_open = f32::from(chart.nodes[arrow.target].is_open());
    (
        [
            right.x - left.x,
            goal.min.x - left.x,
            goal.min.y - left.y,
            goal.width(),
            goal.height(),
            is_open,
        ]
        .map(|length| length as i32),
        left,
    )
}

impl Router {
    /// Takes over the old arrows whose way is still free.
    fn keep(&mut self, chart: &Chart, previous: &Chart, arrows: &mut [Arrow]) {
        let key = |chart: &Chart, arrow: &Arrow| {
            (chart.nodes[arrow.source].identity.clone(), signature(chart, arrow).0)
        };
        let old: HashMap<_, _> =
            previous.arrows.iter().map(|arrow| (key(previous, arrow), arrow)).collect();
        for arrow in arrows {
            let Some(old) = old.get(&key(chart, arrow)) else { continue };
            let shift = signature(chart, arrow).1 - signature(previous, old).1;
            let points: Vec<Pos2> = old.points.iter().map(|point| *point + shift).collect();
            self.allow(chart, arrow);
            let is_inside = points.iter().all(|point| chart.bounds().contains(*point));
            if is_inside && self.grid.trace(&points).iter().all(|(point, _)| self.is_free(*point)) {
                arrow.points = points;
                self.occupy(arrow, 1);
            }
        }
    }

    /// An arrow keeps to the frames around its ends, up to the innermost that holds both.
    fn allow(&mut self, chart: &Chart, arrow: &Arrow) {
        self.allowed.fill(false);
        let is_common = |node: usize| {
            chart.nodes[node].is_open()
                && chart.holds(node, arrow.source)
                && chart.holds(node, arrow.target)
        };
        for start in [
            Some(arrow.source),
            chart.nodes[arrow.target].parent.filter(|_| !is_common(arrow.target)),
        ]
        .into_iter()
        .flatten()
        {
            for node in chart.ancestors(start) {
                self.allowed[node] = true;
                if is_common(node) {
                    break;
                }
            }
        }
    }

    fn is_free(&self, point: usize) -> bool {
        self.grid.flags[point] & SOLID == 0 && self.allowed[usize::from(self.grid.frame[point])]
    }

    /// Counts an arrow in on the points that it passes, or with -1 out.
    fn occupy(&mut self, arrow: &Arrow, change: i8) {
        let points = self.grid.trace(&arrow.points);
        for (place, &(point, axis)) in points.iter().enumerate() {
            let turns = points.get(place + 1).is_some_and(|next| next.1 != axis);
            for axis in [axis, 1 - axis].into_iter().take(1 + usize::from(turns)) {
                let used = &mut self.grid.used[point][axis];
                *used = used.saturating_add_signed(change);
            }
        }
    }

    /// Lays an arrow that meets others again, now that those have their ways.
    fn improve(&mut self, chart: &Chart, arrow: &mut Arrow) {
        self.occupy(arrow, -1);
        let meets = |(point, _): &(usize, usize)| self.grid.used[*point] != [0; 2];
        if self.effort > CHART_EFFORT / 2 && self.grid.trace(&arrow.points).iter().any(meets) {
            self.allow(chart, arrow);
            if let Some(points) = self.search(chart, arrow, STEP) {
                arrow.points = points;
            }
        }
        self.occupy(arrow, 1);
    }

    /// Two arrows with an end in common often cross only because of which came first, so each gets a turn at that.
    fn untangle(&mut self, chart: &Chart, arrows: &mut [Arrow]) {
        let count = arrows.len();
        for places in (0..count).flat_map(|one| (0..count).map(move |other| [one, other])) {
            let Ok(pair) = arrows.get_disjoint_mut(places) else { continue };
            let is_kin = pair[0].source == pair[1].source || pair[0].target == pair[1].target;
            if !is_kin || self.effort <= CHART_EFFORT / 2 || !do_meet(pair[0], pair[1]) {
                continue;
            }
            let old = [pair[0].clone(), pair[1].clone()];
            let mut new = old.clone();
            let before: u32 = old.iter().map(|arrow| self.take_up(arrow)).sum();
            for arrow in &mut new {
                self.allow(chart, arrow);
                arrow.points =
                    self.search(chart, arrow, STEP).unwrap_or_else(|| arrow.points.clone());
                self.occupy(arrow, 1);
            }
            let after: u32 = new.iter().map(|arrow| self.take_up(arrow)).sum();
            for (slot, arrow) in pair.into_iter().zip(if after < before { new } else { old }) {
                self.occupy(&arrow, 1);
                *slot = arrow;
            }
        }
    }

    /// Counts an arrow out, and returns what it costs among those that stay.
    fn take_up(&mut self, arrow: &Arrow) -> u32 {
        self.occupy(arrow, -1);
        let steps = self.grid.trace(&arrow.points).into_iter().enumerate();
        let steps = steps.map(|(index, (point, axis))| self.step_cost(point, axis, index == 0));
        steps.sum::<u32>() + BEND * arrow.points.len() as u32
    }

    fn step_cost(&self, point: usize, axis: usize, is_first: bool) -> u32 {
        let (flags, used) = (self.grid.flags[point], self.grid.used[point]);
        let charge = |applies: bool, cost: u32| if applies { cost } else { 0 };
        STEP + charge(flags & BESIDE != 0, HUGGING)
            + charge(flags & PORT != 0 && !is_first, PASSING_A_PORT)
            + charge(flags & BORDER[axis] != 0, ON_A_BORDER)
            + charge(used[axis] != 0, self.sharing)
            + charge(used[1 - axis] != 0, self.crossing)
    }

    /// A* over points and directions, from either port to any fitting point of the goal's border.
    /// `guess` is what a step is expected to cost: more than [`STEP`] is quicker and a little less tidy.
    fn search(&mut self, chart: &Chart, arrow: &Arrow, guess: u32) -> Option<Vec<Pos2>> {
        self.touched.drain(..).for_each(|visit| self.visits[visit] = 0);
        let (goal, width) = (goal(chart, arrow), self.grid.width);
        // The sides of a box with rows belong to the arrows that leave it.
        let target = &chart.nodes[arrow.target];
        let lowest_side = if target.is_open() || target.card.rows.is_empty() {
            goal.bottom()
        } else {
            goal.top() + TITLE_HEIGHT
        };
        let [left, top, right, bottom, lowest_side] =
            [goal.left(), goal.top(), goal.right(), goal.bottom(), lowest_side]
                .map(|length| (length / GRID).round() as usize);
        let distance = |point: usize| {
            let (x, y) = (point % width, point / width);
            (left.saturating_sub(x)
                + x.saturating_sub(right)
                + top.saturating_sub(y)
                + y.saturating_sub(bottom)) as u32
        };
        let is_door = |point: usize, axis: usize| match axis {
            0 => (top + 1..lowest_side).contains(&(point / width)),
            _ => (left + 2..right - 1).contains(&(point % width)),
        };
        let offsets = [1, width as isize, -1, -(width as isize)];

        let ports =
            chart.nodes[arrow.source].ports(chart.row_of(arrow)).map(|port| self.grid.point(port));
        let mut open: BinaryHeap<Reverse<(u32, u32, usize)>> = BinaryHeap::new();
        // On a node's left is the rest of its tree.
        let is_node = matches!(chart.row_of(arrow).kind, RowKind::Node(..));
        let starts = [ports[0] * DIRECTIONS + 2, ports[1] * DIRECTIONS];
        open.extend(
            starts.map(|visit| Reverse((0, 0, visit))).into_iter().skip(usize::from(is_node)),
        );
        for _ in 0..SEARCH_EFFORT.min(self.effort) {
            let Reverse((estimate, remaining, visit)) = open.pop()?;
            self.effort -= 1;
            let (point, direction, cost) =
                (visit / DIRECTIONS, visit % DIRECTIONS, self.visits[visit] >> 2);
            if estimate > cost + remaining * guess {
                continue;
            }
            if cost > 0 && remaining == 0 {
                return Some(self.corners(visit, &offsets));
            }
            for turn in [0, 1, 3].into_iter().take(if cost == 0 { 1 } else { 3 }) {
                let onward = (direction + turn) % DIRECTIONS;
                let next = point.wrapping_add_signed(offsets[onward]);
                let remaining = distance(next);
                if if remaining == 0 { !is_door(next, onward % 2) } else { !self.is_free(next) } {
                    continue;
                }
                let step =
                    if remaining == 0 { STEP } else { self.step_cost(next, onward % 2, cost == 0) };
                // An arrowhead needs a straight run before it.
                let bend = if turn == 0 {
                    0
                } else if remaining == 0 {
                    2 * BEND
                } else {
                    BEND
                };
                // A corner on another arrow would look like a fork of it.
                let is_on_another = guess == STEP && turn != 0 && self.grid.used[point] != [0; 2];
                let bend = bend + if is_on_another { self.sharing } else { 0 };
                let (cost, visit) = (cost + step + bend, next * DIRECTIONS + onward);
                if self.visits[visit] == 0 || (guess == STEP && cost < self.visits[visit] >> 2) {
                    self.visits[visit] = cost << 2 | direction as u32;
                    self.touched.push(visit);
                    open.push(Reverse((cost + remaining * guess, remaining, visit)));
                }
            }
        }
        None
    }

    /// Walks back from the goal to the port, which is the only visit without a cost.
    fn corners(&self, mut visit: usize, offsets: &[isize; DIRECTIONS]) -> Vec<Pos2> {
        let mut corners = vec![self.grid.position(visit / DIRECTIONS)];
        while self.visits[visit] != 0 {
            let (direction, before) = (visit % DIRECTIONS, (self.visits[visit] & 3) as usize);
            let point = (visit / DIRECTIONS).wrapping_add_signed(-offsets[direction]);
            visit = point * DIRECTIONS + before;
            if before != direction || self.visits[visit] == 0 {
                corners.push(self.grid.position(point));
            }
        }
        corners.reverse();
        corners
    }
}
