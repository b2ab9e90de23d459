//! A machine of 200 states, as JSON and as `match` code, both generated from one table.
//!
//! It has 10 groups of 19 leaves. A leaf has two guards and a timer, and a group one guard; no two have the same
//! numbers. A first state spreads the bots over the groups.

use serde_json::{Value, json};

use crate::by_botchart::{Charted, SOLDIER};
use crate::plain::PlainBot;
use crate::workload::{self, Inputs, mix};

const GROUPS: u8 = 10;
const LEAVES: u8 = 19;
/// The width of the band of health that leads from the first state to one group.
const BAND: f32 = 13.0;

struct Leaf {
    speed: f32,
    distance: f32,
    health: f32,
    ticks: u8,
    targets: [u8; 3],
}

const fn leaf(group: u8, index: u8) -> Leaf {
    const fn other(index: u8, hash: u32) -> u8 {
        (index + 1 + (hash % (LEAVES as u32 - 1)) as u8) % LEAVES
    }
    let hash = mix(1 + group as u32 * 64 + index as u32);
    Leaf {
        speed: (hash % 8) as f32,
        distance: ((hash >> 3) % 600) as f32 / 10.0,
        health: ((hash >> 13) % 1200) as f32 / 10.0,
        ticks: 20 + ((hash >> 24) % 40) as u8,
        targets: [other(index, mix(hash)), other(index, mix(!hash)), (index + 1) % LEAVES],
    }
}

/// The distance at which a group is left for the next.
const fn exit_distance(group: u8) -> f32 {
    group as f32 * 6.0
}

pub(crate) fn charted(bots: usize) -> Charted {
    let codes = (0..GROUPS).flat_map(|group| {
        (0..LEAVES)
            .map(move |index| (format!("g{group}/s{index}"), u32::from(group * LEAVES + index)))
    });
    Charted::new(&machine(GROUPS.into()), bots, codes)
}

/// The machine with any number of groups of 20 states.
pub(crate) fn machine(groups: usize) -> String {
    let state = |group: usize, index: u8| {
        let Leaf { speed, distance, health, ticks, targets } = leaf(group as u8, index);
        let [a, b, c] = targets.map(|target| format!("s{target}"));
        json!({ "name": format!("s{index}"), "enter": [format!("speed = {speed}")], "transitions": [
            { "when": format!("visible && distance >= {distance} && distance < {}", distance + 4.0), "to": a },
            { "when": format!("!cover_near && health >= {health} && health < {}", health + 8.0), "to": b, "do": ["ammo -= 1"] },
            { "after": f64::from(ticks) / 10.0, "to": c },
        ] })
    };
    let group = |group: usize| {
        let exit = json!({ "when": format!("has_weapon && distance == {}", exit_distance(group as u8)), "to": format!("g{}", (group + 1) % groups) });
        json!({ "name": format!("g{group}"), "transitions": [exit], "states": (0..LEAVES).map(|index| state(group, index)).collect::<Value>() })
    };
    let spread = (0..groups).map(|group| json!({ "when": format!("health < {}", BAND * (group + 1) as f32), "to": format!("g{group}") }));
    let first = json!({ "name": "start", "transitions": spread.collect::<Value>() });
    let soldier: Value = serde_json::from_str(SOLDIER).expect("it is JSON");
    let states: Value = [first].into_iter().chain((0..groups).map(group)).collect();
    json!({ "format": 1, "name": "large", "vars": soldier["vars"], "root": { "states": states } })
        .to_string()
}

pub(crate) struct Generated {
    inputs: Inputs,
    ammo: i32,
    speed: f32,
    /// `GROUPS` in the first state.
    group: u8,
    leaf: u8,
    ticks: u8,
}

impl Default for Generated {
    fn default() -> Generated {
        Generated {
            inputs: Inputs::default(),
            ammo: 30,
            speed: 0.0,
            group: GROUPS,
            leaf: 0,
            ticks: 0,
        }
    }
}

macro_rules! dispatch {
    ($bot:ident, [$($group:literal)*], $leaves:tt) => {
        match $bot.group {
            $($group if $bot.inputs.has_weapon && $bot.inputs.distance == exit_distance($group) => $bot.enter(($group + 1) % GROUPS, 0),
            $group => dispatch!($bot, $group, $leaves),)*
            _ => $bot.enter(($bot.inputs.health / BAND) as u8, 0),
        }
    };
    ($bot:ident, $group:literal, [$($leaf:literal)*]) => {
        match $bot.leaf {
            $($leaf => $bot.poll($group, const { leaf($group, $leaf) }),)*
            _ => {}
        }
    };
}

impl Generated {
    #[inline(always)]
    fn poll(&mut self, group: u8, leaf: Leaf) {
        let Inputs { distance, health, visible, cover_near, .. } = self.inputs;
        self.ticks += 1;
        if visible && distance >= leaf.distance && distance < leaf.distance + 4.0 {
            self.enter(group, leaf.targets[0]);
        } else if !cover_near && health >= leaf.health && health < leaf.health + 8.0 {
            self.ammo -= 1;
            self.enter(group, leaf.targets[1]);
        } else if self.ticks == leaf.ticks {
            self.enter(group, leaf.targets[2]);
        }
    }

    #[inline(always)]
    fn enter(&mut self, group: u8, index: u8) {
        (self.group, self.leaf, self.ticks, self.speed) =
            (group, index, 0, leaf(group, index).speed);
    }
}

impl PlainBot for Generated {
    fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    #[inline]
    fn tick(&mut self) {
        dispatch!(self, [0 1 2 3 4 5 6 7 8 9], [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18]);
    }

    fn fold(&self, checksum: u32) -> u32 {
        workload::fold(checksum, (self.group * LEAVES + self.leaf).into(), self.ammo, self.speed)
    }
}
