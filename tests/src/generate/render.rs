//! Writes a sketch out as files.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::sketch::{Feature::*, Kind, Node};
use super::{Dice, Feature, MAIN, Sketch};

/// A node in its place. Spots are in document order.
pub(super) struct Spot<'a> {
    pub(super) node: &'a Node,
    pub(super) kind: Kind,
    pub(super) parent: usize,
    pub(super) children: Vec<usize>,
    /// Its descendants.
    pub(super) below: Range<usize>,
}

/// Writes one file.
pub(super) struct Writer<'a> {
    sketch: &'a Sketch,
    pub(super) spots: Vec<Spot<'a>>,
    pub(super) dice: Dice,
    /// The state that is being written.
    pub(super) here: usize,
    pub(super) uses_part: bool,
}

impl Sketch {
    /// An object that maps the names of files to their content.
    pub fn files(&self) -> Json {
        let mut writer = Writer::new(self);
        let mut files = json!({ MAIN: writer.machine() });
        if writer.uses_part {
            let features = self
                .features
                .iter()
                .copied()
                .filter(|feature| ![SubMachines, Modules].contains(feature));
            let mut part =
                Sketch::with(features.collect(), 4, &mut Dice::new(&[self.nodes[0].seed]));
            // The host's paths reach into the part, so the names must differ.
            part.nodes.iter_mut().for_each(|node| node.name.insert(0, 'p'));
            let mut part = Writer::new(&Sketch { seed: self.seed, ..part }).machine();
            files["shared.json"] = json!({ "format": 1, "kind": "library", "name": "shared" });
            for key in ["enums", "events", "game"] {
                files["shared.json"][key] = part[key].take();
            }
            part.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
            part["use"] = json!(["shared.json"]);
            files["part.json"] = part;
        }
        if self.has(Variant) {
            files["base.json"] = files[MAIN].take();
            files[MAIN] = json!({
                "format": 1, "name": "variant", "base": "base.json",
                "params": { "pace": 0.75 }, "conditions": { "near": "x < 1 || b" }
            });
            let mut additions = json!({});
            move_out(
                &mut files["base.json"]["root"],
                "",
                &mut additions,
                &mut Dice::new(&[self.seed, 1]),
            );
            files[MAIN]["add"] = additions;
        }
        files
    }
}

/// Takes some transitions and children out of the states from `state` down, for a variant to add them again.
fn move_out(state: &mut Json, path: &str, additions: &mut Json, dice: &mut Dice) {
    let mut addition = json!({});
    if let Some(Json::Array(transitions)) = state.get_mut("transitions").filter(|_| dice.chance(30))
    {
        addition["transitions"] = transitions.drain(..=dice.below(transitions.len())).collect();
    }
    if let Some(Json::Array(children)) = state.get_mut("states") {
        if children.len() > 1 && dice.chance(50) {
            let index = dice.below(children.len());
            addition["states"] = json!([children.remove(index)]);
            addition["before"] =
                children.get(index).map_or(Json::Null, |next| next["name"].clone());
        }
        for child in children {
            let path = format!("{path}/{}", child["name"].as_str().expect("a name"));
            move_out(child, &path, additions, dice);
        }
    }
    if addition != json!({}) {
        additions[if path.is_empty() { "/" } else { path }] = addition;
    }
}

impl<'a> Writer<'a> {
    fn new(sketch: &'a Sketch) -> Self {
        let mut writer = Writer {
            sketch,
            spots: Vec::new(),
            dice: Dice::new(&[sketch.seed]),
            here: 0,
            uses_part: false,
        };
        writer.place(&sketch.nodes[0], 0, true);
        writer
    }

    fn place(&mut self, node: &'a Node, parent: usize, is_first: bool) {
        let index = self.spots.len();
        let children: Vec<&Node> =
            self.sketch.nodes[1..].iter().filter(|child| child.parent == node.uid).collect();
        let kind = match (node.wish, children.is_empty()) {
            (Kind::Parallel, false) => Kind::Parallel,
            (Kind::History, true) if !is_first => Kind::History,
            (Kind::Final, true) if !is_first && self.spots[parent].kind == Kind::Plain => {
                Kind::Final
            }
            _ => Kind::Plain,
        };
        self.spots.push(Spot { node, kind, parent, children: Vec::new(), below: 0..0 });
        for (position, child) in children.into_iter().enumerate() {
            let next = self.spots.len();
            self.spots[index].children.push(next);
            self.place(child, index, position == 0);
        }
        self.spots[index].below = index + 1..self.spots.len();
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.sketch.has(feature)
    }

    /// The same for all files of the machine.
    pub(super) fn seed(&self) -> u64 {
        self.sketch.seed
    }

    /// Whether to use a feature at this point.
    pub(super) fn wants(&mut self, feature: Feature, percent: usize) -> bool {
        self.dice.chance(percent) && self.has(feature)
    }

    /// A lasting choice about a state, which other states can rely on.
    pub(super) fn is(&self, spot: usize, feature: Feature, percent: usize) -> bool {
        self.has(feature)
            && Dice::new(&[self.spots[spot].node.seed, feature as u64]).chance(percent)
    }

    pub(super) fn is_module(&self, spot: usize) -> bool {
        let Spot { parent, kind, .. } = self.spots[spot];
        spot != 0
            && self.spots[parent].kind == Kind::Parallel
            && kind != Kind::History
            && self.is(spot, Modules, 60)
    }

    pub(super) fn is_sub_machine(&self, spot: usize) -> bool {
        let Spot { kind, ref children, .. } = self.spots[spot];
        kind == Kind::Plain && children.is_empty() && spot != 0 && self.is(spot, SubMachines, 30)
    }

    fn machine(&mut self) -> Json {
        let mut machine = json!({
            "format": 1,
            "name": "random",
            "priority": if self.has(Inner) { "inner" } else { "outer" },
            "enums": { "Mood": self.dice.pick(&[["calm", "angry", "afraid", "bored"], ["angry", "calm", "sly", "afraid"]]) },
            "vars": self.variables(),
            "events": { "go": {}, "stop": {}, "hit": { "amount": "float", "times": "int" }, "hit.hard": {}, "spot": { "at": "vec3", "who": "entity" } },
            "conditions": { "near": self.fill("x < {c}"), "keen": self.fill("near && {a} || {a} && !near") },
            "game": {
                "conditions": { "senses": { "args": ["n: int"] } },
                "actions": { "note": { "args": ["tag: int", "value: float"] } },
                "tasks": { "work": { "args": ["tag: int", "ticks: int", "succeeds: bool"] } }
            }
        });
        if self.wants(Think, 40) {
            machine["think"] = json!(self.dice.pick(&[0.25, 0.375]));
        }
        if self.has(Messages) {
            machine["peers"] = json!({ "count": "int", "x": "float" });
        }
        self.declare_squad(&mut machine);
        if self.has(Trees) {
            machine["trees"] = json!({ "errand": self.errand() });
        }
        machine["root"] = self.state(0);
        machine
    }

    fn variables(&mut self) -> Json {
        let mut variables = json!({
            "a": { "type": "bool", "role": "input" },
            "b": { "type": "bool", "role": "input", "default": true },
            "n": { "type": "int", "role": "input" },
            "x": { "type": "float", "role": "input", "default": 2 },
            "pace": { "type": "float", "role": "param", "default": self.dice.pick(&[0.25, 0.5]) },
            "lit": { "type": "bool", "role": "output" },
            "level": { "type": "float", "role": "output" },
            "count": { "type": "int", "default": self.dice.below(3) },
            "trail": { "type": "int" },
            "fuel": { "type": "int", "default": 3 },
            "spare": { "type": self.dice.pick(&["int", "float"]) }
        });
        if self.has(Values) {
            variables["place"] = json!({ "type": "vec3", "role": "input" });
            variables["foe"] = json!({ "type": "entity", "role": "input" });
            variables["mood"] = json!({ "type": "Mood", "role": "input" });
            variables["goal"] = json!({ "type": "vec3", "default": [1, 0, -2] });
            variables["mark"] = json!({ "type": "entity" });
            variables["stance"] = json!({ "type": "Mood", "default": "angry" });
            variables["word"] = json!({ "type": "text", "role": "output" });
        }
        if self.has(Messages) {
            variables["squad"] = json!({ "type": "text", "role": "input", "group": true });
            variables["count"]["published"] = json!(true);
            variables["x"]["published"] = json!(true);
        }
        variables
    }

    fn state(&mut self, index: usize) -> Json {
        let (node, kind) = (self.spots[index].node, self.spots[index].kind);
        (self.here, self.dice) = (index, Dice::new(&[node.seed]));
        let mut state = json!({});
        if index != 0 {
            state["name"] = json!(node.name);
            if !node.uid.is_multiple_of(4) {
                state["uid"] = json!(format!("u{}", node.uid));
            }
        }
        match kind {
            Kind::Plain => {}
            Kind::Parallel => state["kind"] = json!("parallel"),
            Kind::Final => state["kind"] = json!("final"),
            Kind::History => state["kind"] = json!(self.dice.pick(&["history", "deep_history"])),
        }
        if matches!(kind, Kind::Plain | Kind::Parallel) {
            self.add_work(&mut state);
            self.add_decisions(&mut state);
            self.add_claim(&mut state);
            self.add_transitions(&mut state);
        }
        self.add_initial(&mut state);
        if kind != Kind::History {
            self.add_statements(&mut state);
        }
        let children = self.spots[index].children.clone();
        if !children.is_empty() {
            state["states"] = children.into_iter().map(|child| self.state(child)).collect();
        }
        state
    }

    fn add_statements(&mut self, state: &mut Json) {
        for (key, percent) in [("enter", 60), ("exit", 45), ("tick", 35)] {
            let mut statements =
                if self.dice.chance(percent) { self.statements("") } else { Vec::new() };
            if key == "tick" && self.here == 0 {
                statements.push("fuel = 3".into());
            }
            if key == "tick" && self.dice.chance(15) {
                statements.push(self.fill("level += dt * {c}"));
            }
            if !statements.is_empty() {
                state[key] = json!(statements);
            }
        }
    }

    fn add_initial(&mut self, state: &mut Json) {
        let spot = &self.spots[self.here];
        let is_history = spot.kind == Kind::History;
        let (parent, mut below) = (spot.parent, spot.below.clone());
        if is_history && self.is(self.here, History, 50) {
            below = self.spots[parent].below.clone();
        } else if below.is_empty()
            || self.chooses(self.here)
            || spot.kind == Kind::Parallel
            || self.dice.chance(65)
        {
            return;
        }
        let fits = |spot: usize| {
            self.spots[spot].kind != Kind::History || (!is_history && self.is(spot, History, 50))
        };
        let candidates: Vec<usize> = below.filter(|&spot| fits(spot)).collect();
        let target = self.dice.pick(&candidates);
        state["initial"] = self.targets(target);
        if self.wants(Targets, 50) {
            state["initial_do"] = json!(self.statements(""));
        }
    }

    /// A path from the state that is being written, in one of the ways to write it.
    pub(super) fn path(&mut self, spot: usize) -> String {
        let Spot { node, parent, .. } = self.spots[spot];
        match self.dice.below(4) {
            _ if spot == 0 => "/".into(),
            0 => self.full_path(spot),
            1 if parent != 0 => format!("{}/{}", self.spots[parent].node.name, node.name),
            _ => node.name.clone(),
        }
    }

    fn full_path(&self, spot: usize) -> String {
        match spot {
            0 => String::new(),
            _ => format!(
                "{}/{}",
                self.full_path(self.spots[spot].parent),
                self.spots[spot].node.name
            ),
        }
    }
}
