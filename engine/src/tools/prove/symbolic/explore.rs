//! Goes from node to node, breadth first, until nothing new comes.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::super::budget::Budget;
use super::model::Model;
use super::node::{self, Bounds, Key, Phase, Precision};
use super::path::Horizon;
use super::turn::{End, Trail, Turn, Turns};
use super::witness::Witness;
use crate::base::digest::NumberMap;
use crate::compile::chart::StateIndex;

/// The most nodes that are expanded side by side. It does not depend on the cores, so the result does not either.
const BATCH: usize = 256;
/// A batch of fewer steps than this is not worth a thread.
const WORTH_A_THREAD: usize = 20_000;
/// How often a merged node's numbers grow before they jump to their marks.
const PATIENCE: u32 = 6;

pub(crate) enum Progress {
    /// A way to the goal, as far as the search can tell.
    Found(Box<Witness>),
    /// It has been everywhere, and the goal was nowhere.
    Exhausted,
    /// It has ended without being sure, for that reason.
    Doubtful(&'static str),
    Paused,
}

struct Node {
    key: usize,
    bounds: Bounds,
    /// The node that it came from, by which path, and whether that repeats.
    origin: Option<(usize, Trail, bool)>,
    /// Whether it has yet to be expanded.
    is_due: bool,
    growths: u32,
}

pub(crate) struct Explorer<'m> {
    model: &'m Model,
    precision: Precision,
    /// The steps that one node may take.
    fuel: usize,
    /// By timer: how far its age matters, and whether anything has been forgotten for that reason.
    horizons: Vec<Horizon>,
    is_blurred: Vec<bool>,
    /// Each with the nodes of it that no other covers.
    keys: Vec<(Key, Vec<usize>)>,
    indices: NumberMap<Key, usize>,
    nodes: Vec<Node>,
    queue: VecDeque<usize>,
    /// The last paths of the ways to the goal that have not been handed out.
    found: VecDeque<(usize, Trail)>,
    /// From each node to those that hold what it leads to, if they are wanted.
    edges: Option<Vec<(usize, usize)>>,
    doubt: Option<&'static str>,
    has_ticked: bool,
    /// The size of the next batch, and what a node of the last one took.
    batch: usize,
    steps_of_node: usize,
}

impl<'m> Explorer<'m> {
    pub(crate) fn new(model: &'m Model, precision: Precision, fuel: usize) -> Explorer<'m> {
        let (keys, indices, nodes, queue, found, is_blurred) = Default::default();
        let (horizons, edges, doubt, has_ticked) =
            (vec![Horizon::LEAST; model.timers.len()], None, None, false);
        let mut explorer = Explorer {
            model,
            precision,
            fuel,
            horizons,
            is_blurred,
            keys,
            indices,
            nodes,
            queue,
            found,
            edges,
            doubt,
            has_ticked,
            batch: 1,
            steps_of_node: 0,
        };
        explorer.start_over();
        explorer
    }

    /// Has it keep what [`Explorer::trap`] needs.
    pub(crate) fn with_edges(self) -> Explorer<'m> {
        Explorer { edges: Some(Vec::new()), ..self }
    }

    /// How many sets of bots it has looked at, and how many more it knows of.
    pub(crate) fn extent(&self) -> (usize, usize) {
        let due = self.nodes.iter().filter(|node| node.is_due).count();
        (self.nodes.len() - due, due)
    }

    pub(crate) fn run(&mut self, budget: &mut Budget) -> Progress {
        let only_proves = self.precision == Precision::Merged || self.model.focus.is_some();
        loop {
            if let Some((node, trail)) = self.found.pop_front() {
                self.doubt = Some("it found a way that it could not play");
                if !only_proves {
                    return Progress::Found(Box::new(self.witness(node, Some(&trail), budget)));
                }
            }
            match self.doubt {
                Some(doubt) if self.queue.is_empty() || only_proves => {
                    return Progress::Doubtful(doubt);
                }
                _ if self.queue.is_empty() && !self.has_ticked => {
                    return Progress::Doubtful("no values meet the assumptions");
                }
                _ if self.queue.is_empty() => return Progress::Exhausted,
                _ if budget.left() == 0 => return Progress::Paused,
                _ => self.advance(budget),
            }
        }
    }

    /// Once it is exhausted: a way into `state` after which nothing leads out, and whether that is so however it is entered.
    pub(crate) fn trap(&self, state: StateIndex, budget: &mut Budget) -> Option<(Witness, bool)> {
        let is_inside = |node: &Node| self.keys[node.key].0.is_in(state);
        let mut sources = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().flatten().for_each(|&(from, to)| sources[to].push(from));
        let mut is_trapped: Vec<bool> = self.nodes.iter().map(is_inside).collect();
        let mut escapes: Vec<usize> =
            (0..self.nodes.len()).filter(|&node| !is_trapped[node]).collect();
        let mut is_always = true;
        while let Some(node) = escapes.pop() {
            for &source in &sources[node] {
                if std::mem::take(&mut is_trapped[source]) {
                    escapes.push(source);
                    is_always = false;
                }
            }
        }
        let rests = |&node: &usize| {
            is_trapped[node] && self.keys[self.nodes[node].key].0.phase == Phase::Tick
        };
        (0..self.nodes.len()).find(rests).map(|node| (self.witness(node, None, budget), is_always))
    }

    fn start_over(&mut self) {
        (self.keys, self.indices, self.nodes, self.queue, self.found) = Default::default();
        self.edges.iter_mut().for_each(Vec::clear);
        (self.is_blurred, self.doubt, self.batch) =
            (vec![false; self.horizons.len()], self.model.doubt(), 1);
        let (key, bounds) = node::unborn();
        self.admit(key, bounds, None);
    }

    fn turn(&self, node: usize) -> Turn<'_> {
        let Node { key, bounds, .. } = &self.nodes[node];
        Turn::new(
            self.model,
            (&self.keys[*key].0, bounds),
            self.precision,
            &self.horizons,
            self.fuel,
        )
    }

    /// The way to `last`, and on along `trail`.
    fn witness(&self, last: usize, trail: Option<&Trail>, budget: &mut Budget) -> Witness {
        let origin = |node: usize| self.nodes[node].origin.as_ref().map(|it| (it.0, &it.1, it.2));
        let mut way: Vec<_> = std::iter::successors(origin(last), |it| origin(it.0)).collect();
        way.reverse();
        way.extend(trail.map(|trail| (last, trail, false)));
        let turns = way.into_iter().map(|(node, trail, repeats)| {
            (self.turn(node), &self.keys[self.nodes[node].key].0, trail, repeats)
        });
        Witness::new(self.model, turns, budget)
    }

    fn advance(&mut self, budget: &mut Budget) {
        let size =
            self.batch.min(1 + budget.left() / (1 + self.steps_of_node)).min(self.queue.len());
        let batch: Vec<usize> = self
            .queue
            .drain(..size)
            .filter(|&node| std::mem::take(&mut self.nodes[node].is_due))
            .collect();
        let expanded = self.expand(&batch);
        let mut steps: usize = expanded.iter().map(|turns| turns.steps).sum();
        (self.batch, self.steps_of_node) =
            ((2 * self.batch).min(BATCH), steps / batch.len().max(1));
        let mut is_void = false;
        batch
            .iter()
            .zip(&expanded)
            .for_each(|(&node, turns)| is_void |= self.learn(node, &turns.horizons));
        for (source, turns) in batch.into_iter().zip(expanded).filter(|_| !is_void) {
            (self.doubt, self.has_ticked) =
                (self.doubt.or(turns.doubt), self.has_ticked || turns.has_ticked);
            for (end, trail) in turns.ends {
                match end {
                    End::Goal => self.found.push_back((source, trail)),
                    End::Node(key, bounds, repeats) => {
                        steps += self.admit(key, bounds, Some((source, trail, repeats)))
                    }
                }
            }
        }
        if is_void {
            self.start_over();
        }
        budget.spend(steps + 1);
    }

    fn expand(&self, batch: &[usize]) -> Vec<Turns> {
        let worth = (batch.len() * self.steps_of_node / WORTH_A_THREAD).min(batch.len());
        let threads = if worth > 1 {
            std::thread::available_parallelism().map_or(1, usize::from).min(worth)
        } else {
            1
        };
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indices
                .map_while(|index| Some((index, self.turn(*batch.get(index)?).all())))
                .collect::<Vec<_>>()
        };
        let mut all = std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads)
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let mut all = work();
            helpers.into_iter().for_each(|it| {
                all.extend(it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            all
        });
        all.sort_unstable_by_key(|it| it.0);
        all.into_iter().map(|it| it.1).collect()
    }

    /// Takes in how far the clocks of `node` matter, and tells whether something that matters has been forgotten.
    fn learn(&mut self, node: usize, horizons: &[Horizon]) -> bool {
        let mut is_void = false;
        for (&timer, &horizon) in self.keys[self.nodes[node].key].0.clocks.iter().zip(horizons) {
            let known = &mut self.horizons[timer as usize];
            let wider = known.or(horizon);
            is_void |= std::mem::replace(known, wider) != wider
                && (self.is_blurred[timer as usize] || wider.cycle > 0);
        }
        is_void && self.precision != Precision::Rough
    }

    /// Adds a node, unless one covers it. Returns the steps that this took.
    fn admit(
        &mut self,
        key: Key,
        mut bounds: Bounds,
        origin: Option<(usize, Trail, bool)>,
    ) -> usize {
        if self.precision != Precision::Rough {
            let horizon = |&timer: &u32| {
                self.horizons[timer as usize]
                    .wrap()
                    .map_or(self.horizons[timer as usize].most, |age| age + 1)
            };
            let horizons: Vec<i64> = key.clocks.iter().map(horizon).collect();
            bounds.zone.blur(&horizons, |clock| self.is_blurred[key.clocks[clock] as usize] = true);
        }
        let mut steps = 30 + 2 * key.held.len() + bounds.zone.cost() * (2 + key.clocks.len());
        let key = *self.indices.entry(key).or_insert_with_key(|key| {
            self.keys.push((key.clone(), Vec::new()));
            self.keys.len() - 1
        });
        let ((whole_key, rivals), new) = (&mut self.keys[key], self.nodes.len());
        let source = origin.as_ref().map(|origin| origin.0);
        let mut link = |from: Option<usize>, to| {
            self.edges.iter_mut().for_each(|edges| edges.extend(from.map(|from| (from, to))))
        };
        steps += 3 * rivals.len();
        if let Some(&cover) =
            rivals.iter().rev().find(|&&rival| self.nodes[rival].bounds.covers(&bounds))
        {
            link(source, cover);
        } else if let (Precision::Merged, Some(&only)) = (self.precision, rivals.first()) {
            let node = &mut self.nodes[only];
            node.growths += u32::from(!node.bounds.covers_values(&bounds));
            node.bounds.join(&bounds, whole_key, self.model, node.growths > PATIENCE);
            self.queue.extend((!std::mem::replace(&mut node.is_due, true)).then_some(only));
        } else {
            rivals.retain(|&rival| {
                let is_covered = bounds.covers(&self.nodes[rival].bounds);
                if is_covered && std::mem::take(&mut self.nodes[rival].is_due) {
                    link(Some(rival), new);
                }
                !is_covered
            });
            link(source, new);
            rivals.push(new);
            self.nodes.push(Node { key, bounds, origin, is_due: true, growths: 0 });
            self.queue.push_back(new);
        }
        steps
    }
}
