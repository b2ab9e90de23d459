//! The bare shape of a random machine. All detail follows from the seeds in it, so that any edit of the shape is sound.

use super::Dice;
use Feature::*;

/// Which features a machine may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// States, transitions, tasks and timing.
    Core,
    /// All that one bot can use alone.
    Alone,
    /// Also those between bots.
    Social,
}

/// A part of the format that a machine uses or leaves out as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Feature {
    Inner,
    Layers,
    History,
    Finals,
    Targets,
    Events,
    Sends,
    Immediate,
    Timers,
    Think,
    Random,
    Maths,
    Values,
    Game,
    Tasks,
    Timing,
    Commit,
    /// Lets the bot go round in circles until the limit on steps stops it. That is slow, so no seed has it unasked.
    Runaway,
    Meters,
    Choices,
    Trees,
    Schedules,
    SubMachines,
    Modules,
    Variant,
    Messages,
    /// With the game's lists and functions, and curves.
    Queries,
    Follow,
    /// A broken rule is a fault, so no seed has them unasked.
    Rules,
    Shared,
    /// A bot that leaves its crowd gives its tokens back, and so does not go on as if it had stayed. No seed has them unasked.
    Tokens,
    /// Claims on the children of a choice.
    ClaimedChoices,
}

const CORE: [Feature; 17] = [
    Inner, Layers, History, Finals, Targets, Events, Sends, Immediate, Timers, Think, Random,
    Maths, Values, Game, Tasks, Timing, Commit,
];
const LOWERED: [Feature; 9] =
    [Meters, Choices, Trees, Schedules, SubMachines, Modules, Variant, Queries, Follow];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Plain,
    Parallel,
    Final,
    History,
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) uid: usize,
    pub(super) name: String,
    /// The parent's uid.
    pub(super) parent: usize,
    /// What it is where its place allows that.
    pub(super) wish: Kind,
    pub(super) seed: u64,
}

/// A random machine.
#[derive(Clone)]
pub struct Sketch {
    pub(super) features: Vec<Feature>,
    /// The root, whose uid is 0, comes first.
    pub(super) nodes: Vec<Node>,
    /// Decides the declarations.
    pub(super) seed: u64,
}

impl Sketch {
    /// The machine of a seed.
    pub fn new(seed: u64, reach: Reach) -> Sketch {
        let mut dice = Dice::new(&[seed]);
        let share = dice.pick(&[20, 50, 50, 80]);
        let mut features = CORE.to_vec();
        if reach != Reach::Core {
            features.extend(LOWERED);
        }
        features.retain(|_| dice.chance(share));

        if reach == Reach::Social {
            features.extend([Messages, Events, Values]);
            features.extend(dice.chance(share).then_some(Shared));
        }
        let size = dice.pick(&[2, 4, 6, 9, 12, 16, 24]);
        Sketch::with(features, size, &mut dice)
    }

    /// A machine that may use every feature, under either priority.
    pub fn with_everything(seed: u64) -> Sketch {
        let mut features = [&CORE[..], &LOWERED, &[Messages, Shared]].concat();
        features.retain(|&feature| feature != Inner || seed % 4 == 3);
        Sketch::with(features, 14, &mut Dice::new(&[seed]))
    }

    /// A machine of `size` states that may use these features.
    pub fn with(features: Vec<Feature>, size: usize, dice: &mut Dice) -> Sketch {
        let mut sketch = Sketch { features, nodes: Vec::new(), seed: dice.seed() };
        (0..=size).for_each(|_| sketch.add(dice));
        sketch
    }

    /// The same shape with one more feature.
    pub fn and(mut self, feature: Feature) -> Sketch {
        self.features.push(feature);
        self
    }

    /// Whether the machine may use a feature.
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Makes one edit, as a designer might: adds, removes, renames, moves, reorders or rewrites a state, or the declarations.
    pub fn edit(&mut self, dice: &mut Dice) {
        let index = 1 + dice.below(self.nodes.len() - 1);
        let uid = self.nodes[index].uid;
        match dice.below(9) {
            0 | 1 if self.nodes.len() < 25 => self.add(dice),
            0..=2 => {
                let kept: Vec<Node> =
                    self.nodes.iter().filter(|node| !self.within(node.uid, uid)).cloned().collect();
                if kept.len() > 2 {
                    self.nodes = kept;
                }
            }
            3 => self.nodes[index].name = format!("{}{uid}", dice.pick(&["s", "état ", "t."])),
            4 => {
                let outside = self
                    .nodes
                    .iter()
                    .map(|node| node.uid)
                    .filter(|&other| !self.within(other, uid));
                self.nodes[index].parent = dice.any(outside).unwrap_or(0);
            }
            5 => self.nodes.swap(index, 1),
            6 => self.nodes[index - dice.below(2)].wish = self.wish(dice),
            7 => self.nodes[index - dice.below(2)].seed = dice.seed(),
            _ => self.seed = dice.seed(),
        }
    }

    fn add(&mut self, dice: &mut Dice) {
        let uid =
            (0..).find(|&uid| self.nodes.iter().all(|node| node.uid != uid)).unwrap_or_default();
        let parent = match dice.any(&self.nodes) {
            Some(node) if dice.chance(40) && matches!(node.wish, Kind::Plain | Kind::Parallel) => {
                node.uid
            }
            Some(node) => node.parent,
            None => 0,
        };
        self.nodes.push(Node {
            uid,
            name: format!("s{uid}"),
            parent,
            wish: self.wish(dice),
            seed: dice.seed(),
        });
    }

    fn wish(&self, dice: &mut Dice) -> Kind {
        match dice.below(100) {
            0..25 if self.has(Layers) || self.has(Modules) => Kind::Parallel,
            25..37 if self.has(Finals) => Kind::Final,
            37..50 if self.has(History) => Kind::History,
            _ => Kind::Plain,
        }
    }

    fn within(&self, inner: usize, outer: usize) -> bool {
        let parent = self.nodes.iter().find(|node| node.uid == inner).map_or(0, |node| node.parent);
        inner == outer || (inner != 0 && self.within(parent, outer))
    }
}
