//! The things that a scenario is made of, and adding, renaming and removing them.

use botchart::json::pointer;
use glam::Vec3;
use serde_json::{Value, json};

use super::Draft;

/// A kind of thing. A scenario has one each of the first three, and any number of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    #[default]
    Scenario,
    Level,
    Rules,
    Team,
    Spawn,
    Route,
    BotRule,
    Weapon,
    Pickup,
    Block,
    Cover,
    Ramp,
}

impl Part {
    pub(crate) const SINGLE: [Self; 3] = [Self::Scenario, Self::Level, Self::Rules];
    pub(crate) const LISTED: [Self; 9] = [
        Self::Team,
        Self::Spawn,
        Self::Route,
        Self::BotRule,
        Self::Weapon,
        Self::Pickup,
        Self::Block,
        Self::Cover,
        Self::Ramp,
    ];

    /// Where the file has it, what one is called, and the title of all of them.
    pub(crate) fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Scenario => ("", "scenario", "Name"),
            Self::Level => ("/level", "level", "Level"),
            Self::Rules => ("/rules", "way to win", "Way to win"),
            Self::Team => ("/teams", "team", "Teams"),
            Self::Spawn => ("/spawns", "spawn", "Spawns"),
            Self::Route => ("/routes", "route", "Routes"),
            Self::BotRule => ("/bot_rules", "rule", "Rules across bots"),
            Self::Weapon => ("/weapons", "weapon", "Weapons"),
            Self::Pickup => ("/pickups", "pickup", "Pickups"),
            Self::Block => ("/level/blocks", "block", "Blocks"),
            Self::Cover => ("/cover", "cover", "Cover"),
            Self::Ramp => ("/level/ramps", "ramp", "Ramps"),
        }
    }

    pub(crate) fn is_listed(self) -> bool {
        Self::LISTED.contains(&self)
    }

    /// Whether the file has them by name, and not in a list.
    fn is_keyed(self) -> bool {
        matches!(self, Self::Route | Self::BotRule | Self::Weapon)
    }

    pub(crate) fn items(self, file: &Value) -> impl Iterator<Item = Item> + use<> {
        let count = match file.pointer(self.words().0) {
            _ if !self.is_listed() => 1,
            Some(Value::Array(items)) => items.len(),
            Some(Value::Object(members)) => members.len(),
            _ => 0,
        };
        (0..count).map(move |index| Item { part: self, index })
    }

    /// The keys that name one of them, each with the list or table whose entries have that key.
    fn uses(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Team => &[("/spawns", "team"), ("/bot_rules", "team")],
            Self::Route => &[("/spawns", "route")],
            Self::Weapon => {
                &[("/spawns", "weapon"), ("/pickups", "item"), ("/room/characters", "weapon")]
            }
            _ => &[],
        }
    }
}

/// One thing of a scenario, by its place among those of its kind. A rename leaves it the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub(crate) part: Part,
    pub(crate) index: usize,
}

impl Item {
    pub(crate) fn pointer(self, file: &Value) -> Option<String> {
        let all = self.part.words().0;
        match self.part {
            part if !part.is_listed() => Some(all.to_owned()),
            part if part.is_keyed() => Some(pointer(all, self.name(file)?)),
            _ => Some(pointer(all, self.index)).filter(|at| file.pointer(at).is_some()),
        }
    }

    /// The one that a JSON pointer leads into.
    pub(crate) fn at(file: &Value, place: &str) -> Self {
        let mut items =
            Part::LISTED.into_iter().chain([Part::Level, Part::Rules]).flat_map(|part| {
                part.items(file).take_while(move |_| place.starts_with(part.words().0))
            });
        let holds = |item: &Self| {
            let rest = item.pointer(file).and_then(|own| place.strip_prefix(&own));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        items.find(holds).unwrap_or_default()
    }

    /// Null for one that the file leaves out.
    pub(crate) fn value(self, file: &Value) -> &Value {
        self.pointer(file).and_then(|at| file.pointer(&at)).unwrap_or(&Value::Null)
    }

    /// Of those that others refer to, or that the file has by name.
    pub(crate) fn name(self, file: &Value) -> Option<&str> {
        match self.part {
            Part::Team => file["teams"][self.index]["name"].as_str(),
            part if part.is_keyed() => {
                Some(file.pointer(part.words().0)?.as_object()?.keys().nth(self.index)?)
            }
            _ => None,
        }
    }

    /// What a list calls it.
    pub(crate) fn title(self, file: &Value) -> String {
        let (value, (_, noun, title)) = (self.value(file), self.part.words());
        let text = |key: &str| value[key].as_str().unwrap_or_default();
        let machine = text("machine").trim_end_matches(".json");
        match (self.part, value["count"].as_u64().unwrap_or(1)) {
            (Part::Scenario | Part::Level | Part::Rules, _) => title.to_owned(),
            (Part::Spawn, 1) => {
                format!("{}, {}", value["names"][0].as_str().unwrap_or(machine), text("team"))
            }
            (Part::Spawn, count) => format!("{count} × {machine}, {}", text("team")),
            (Part::Pickup, _) => text("item").to_owned(),
            _ => self.name(file).map_or(format!("{noun} {}", self.index + 1), str::to_owned),
        }
    }
}

impl Draft {
    /// Changes one thing. An object that the file leaves out is made.
    pub(crate) fn change(
        &mut self,
        item: Item,
        gesture: Option<u64>,
        edit: impl FnOnce(&mut Value),
    ) {
        let Some(at) = item.pointer(self.value()) else { return };
        self.edit(gesture, |file| match file.pointer_mut(&at) {
            Some(value) => edit(value),
            None => edit(made(file, &at, json!({}))),
        });
    }

    /// What a new one is like, standing at `at`. A spawn takes after the selected one, or else the last.
    pub(crate) fn fresh(&self, part: Part, at: Vec3) -> Value {
        match part {
            Part::Spawn => {
                let spawns = &self.spec().spawns;
                let selected = (self.selection.part == part).then_some(self.selection.index);
                let like = selected.or(spawns.len().checked_sub(1)).map(|index| &spawns[index]);
                let is_empty = |team: &&str| spawns.iter().all(|spawn| spawn.team != *team);
                let teams = || self.spec().teams.iter().map(|team| team.name.as_str());
                // A team with nobody in it comes first, so that two clicks make a fight.
                let team = teams().find(is_empty).or(like.map(|it| it.team.as_str()));
                let machine = like.map_or("soldier.json", |it| &it.machine);
                let mut spawn = json!({ "team": team.unwrap_or_default(), "machine": machine, "at": place(at) });
                if at.x > 0.0 {
                    spawn["facing"] = 180.into();
                }
                spawn
            }
            Part::Route => json!([place(at)]),
            Part::BotRule => json!({ "at_most": 1, "when": "false" }),
            Part::Pickup => json!({ "item": "health", "at": place(at) }),
            Part::Block => json!({ "at": place(at), "size": [4, 3, 1] }),
            Part::Cover => json!({ "at": place(at), "size": [1, 1.25, 2.5] }),
            Part::Ramp => {
                json!({ "from": place(at), "to": place(at + Vec3::new(6.0, 2.0, 0.0)), "width": 3 })
            }
            _ => json!({}),
        }
    }

    /// Adds one at the end, under a name that is free, and selects it. A new route is given to the selected spawn, if that has none.
    pub(crate) fn add(&mut self, part: Part, mut value: Value, gesture: Option<u64>) {
        let ((all, noun, _), index) = (part.words(), part.items(self.value()).count());
        let mut names = (1..).map(|number| format!("{noun}_{number}"));
        let name = names.find(|name| !self.is_taken(part, name)).unwrap_or_default();
        let walker =
            Some(self.selection).filter(|it| part == Part::Route && it.part == Part::Spawn);
        if part == Part::Team {
            value["name"] = name.clone().into();
        }
        self.edit(gesture, |file| {
            if let Some(route) = walker.map(|it| &mut file["spawns"][it.index]["route"]) {
                *route = route.as_str().unwrap_or(&name).into();
            }
            match made(file, all, if part.is_keyed() { json!({}) } else { json!([]) }) {
                Value::Array(items) => items.push(value),
                members => members[&name] = value,
            }
        });
        self.select(Item { part, index });
    }

    /// Adds a copy of the selected one beside it. Names of characters and the player stay with the original.
    pub(crate) fn duplicate(&mut self) {
        fn shift(point: &mut Value) {
            if let Ok(at) = serde_json::from_value::<Vec3>(point.clone()) {
                *point = place(at + Vec3::new(2.0, 0.0, 2.0));
            }
        }
        let (part, mut copy) = (self.selection.part, self.selection.value(self.value()).clone());
        match &mut copy {
            Value::Array(waypoints) => waypoints.iter_mut().for_each(shift),
            Value::Object(keys) if part.is_listed() => {
                keys.retain(|key, _| !["names", "player"].contains(&key.as_str()));
                let is_place = |key: &str| ["at", "from", "to", "flag", "goal"].contains(&key);
                keys.iter_mut().filter(|(key, _)| is_place(key)).for_each(|(_, it)| shift(it));
            }
            _ => return,
        }
        self.add(part, copy, None);
    }

    /// Removes the selected one. What names it is then an error, except that a spawn can do without its route.
    pub(crate) fn remove(&mut self) {
        let (Item { part, index }, file) = (self.selection, self.value());
        let name = self.selection.name(file).unwrap_or_default().to_owned();
        self.edit(None, |file| {
            match file.pointer_mut(part.words().0).filter(|_| part.is_listed()) {
                Some(Value::Array(items)) => drop(items.remove(index)),
                Some(Value::Object(members)) => drop(members.shift_remove(&name)),
                _ => {}
            }
            let spawns = entries(file, "/spawns").filter(|_| part == Part::Route);
            for spawn in spawns.filter_map(Value::as_object_mut) {
                spawn.retain(|key, value| key != "route" || *value != *name);
            }
        });
        if part.is_listed() {
            self.selection = Item::default();
        }
    }

    /// Renames the selected one, and all uses of its name. Says why if it cannot.
    pub(crate) fn rename(&mut self, new: &str, gesture: Option<u64>) -> Result<(), String> {
        let (Item { part, index }, (all, noun, _)) = (self.selection, self.selection.part.words());
        let Some(old) = self.selection.name(self.value()).filter(|old| *old != new) else {
            return Ok(());
        };
        if new.is_empty() {
            return Err(format!("A {noun} needs a name."));
        } else if self.is_taken(part, new) {
            return Err(format!("`{new}` is taken."));
        }
        let old = old.to_owned();
        self.edit(gesture, |file| {
            match made(file, all, Value::Null) {
                Value::Object(members) => {
                    let value = members.shift_remove(&old).unwrap_or_default();
                    members.shift_insert(index, new.to_owned(), value);
                }
                items => items[index]["name"] = new.into(),
            }
            for (list, key) in part.uses() {
                let names = entries(file, list).filter_map(|user| user.get_mut(key));
                names.filter(|name| **name == *old).for_each(|name| *name = new.into());
            }
        });
        Ok(())
    }

    /// A name that is only used counts too. Passing through it while typing would take its uses along.
    fn is_taken(&self, part: Part, name: &str) -> bool {
        let mut file = self.value().clone();
        part.items(&file).any(|item| item.name(&file) == Some(name))
            || part
                .uses()
                .iter()
                .any(|(list, key)| entries(&mut file, list).any(|it| it[key] == name))
    }
}

/// The value at a pointer of plain keys, which starts as `empty` if the file leaves it out.
fn made<'a>(file: &'a mut Value, at: &str, empty: Value) -> &'a mut Value {
    let value = at.split('/').skip(1).fold(file, |value, key| &mut value[key]);
    if value.is_null() {
        *value = empty;
    }
    value
}

fn entries<'a>(file: &'a mut Value, at: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let entries: Vec<_> = match file.pointer_mut(at) {
        Some(Value::Array(items)) => items.iter_mut().collect(),
        Some(Value::Object(members)) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    entries.into_iter()
}

/// As a person would type it: 3, and not 3.0.
pub(crate) fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

/// To the centimetre.
pub(crate) fn place(at: Vec3) -> Value {
    at.to_array()
        .into_iter()
        .map(|part| number((f64::from(part) * 100.0).round() / 100.0))
        .collect()
}
