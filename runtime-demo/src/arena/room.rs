//! Players who come and go, and the bots that fill a room's empty seats.

use botchart::Text;

use super::roster::Build;
use super::{Arena, Character, CharacterId, ticks};
use crate::input::Input;
use crate::spec::{Body, Room};

impl Arena {
    pub(crate) fn hero_of(&self, me: &Character) -> Option<&str> {
        Some(&self.spec.room.as_ref()?.characters.get(me.identity.hero?)?.name)
    }

    /// Steps until bots fill the empty seats.
    pub(crate) fn room_wait(&self) -> Option<u64> {
        ticks(self.spec.room.as_ref()?.wait).checked_sub(self.tick).filter(|&left| left > 0)
    }

    /// Hands each character to its player if that one is present, and else to its bot.
    pub(crate) fn seat_players(&mut self, inputs: &[Input]) {
        let is_present =
            |&player: &usize| inputs.get(player).is_some_and(|input| input.holds(Input::PRESENT));
        let spec = self.spec.clone();
        if let Some(room) = &spec.room {
            (0..inputs.len()).filter(is_present).for_each(|player| self.admit(room, player));
        }
        for me in &mut self.characters {
            let player = me.owner.filter(is_present);
            if me.player != player {
                (me.player, me.pilot.course) = (player, None);
            }
        }
    }

    /// A player who comes late takes a bot's body as it is, and has the character of their choice from its next life.
    fn admit(&mut self, room: &Room, player: usize) {
        let spawns = &self.spec.spawns;
        let Some(spawn) = spawns.iter().position(|spawn| spawn.player == Some(player)) else {
            return;
        };
        let is_seat =
            |me: &Character| me.identity.spawn == spawn && me.identity.seat == Some((0, 0));
        let taken = self.characters.iter().position(is_seat);
        let place = spawns[spawn].place(0);
        let is_open = self.waves_sent[spawn] == 0;
        let Some(index) =
            taken.or_else(|| is_open.then(|| self.enlist(spawn, Some((0, 0)), place))?)
        else {
            return;
        };
        let choice = room.players.get(player);
        let me = &mut self.characters[index];
        if me.player.is_some() || me.owner != Some(player) {
            return;
        }
        me.identity.name = choice
            .map_or_else(|| format!("Player {}", player + 1), |choice| choice.name.clone())
            .into();
        me.name = me.identity.name.clone();
        let chosen = choice.and_then(|choice| choice.character.as_ref());
        if let Some(hero) = room.characters.iter().position(|hero| Some(&hero.name) == chosen) {
            self.cast(room, index, hero);
        }
        if taken.is_none() {
            self.revive(index);
        }
    }

    /// Gives those from the id `newest` on a name, a character that nobody has or chose, and a difficulty.
    pub(super) fn fill_seats(&mut self, newest: CharacterId) {
        let spec = self.spec.clone();
        let Some(room) = &spec.room else { return };
        for index in self.characters.partition_point(|me| me.id < newest)..self.characters.len() {
            if self.characters[index].body == Body::None {
                continue;
            }
            let is_new =
                |name: &&String| self.characters.iter().all(|me| *me.identity.name != ***name);
            if let Some(name) = self.draw(room.names.iter().filter(is_new).collect()) {
                self.characters[index].identity.name = name.as_str().into();
            }
            let is_free = |&hero: &usize| {
                room.players
                    .iter()
                    .all(|player| player.character.as_ref() != Some(&room.characters[hero].name))
                    && self.characters.iter().all(|me| me.identity.hero != Some(hero))
            };
            if let Some(hero) = self.draw((0..room.characters.len()).filter(is_free).collect()) {
                self.cast(room, index, hero);
            }
            // Dealt in turn within each team, so that the teams are matched.
            let team = self.characters[index].team;
            let is_mate = |other: &&Character| other.team == team && other.body != Body::None;
            let turn = self.characters[..index].iter().filter(is_mate).count();
            let dealt = room.difficulties.keys().nth(turn % room.difficulties.len().max(1));
            self.characters[index].identity.difficulty =
                room.difficulty.as_ref().or(dealt).map(|name| name.as_str().into());
            self.revive(index);
        }
    }

    fn draw<T: Copy>(&mut self, options: Vec<T>) -> Option<T> {
        (!options.is_empty()).then(|| options[self.dice.index(options.len())])
    }

    fn cast(&mut self, room: &Room, index: usize, hero: usize) {
        let (usual, chosen) =
            (Build::of(self.spawn_of(&self.characters[index])), &room.characters[hero]);
        let identity = &mut self.characters[index].identity;
        identity.hero = Some(hero);
        identity.build = Build {
            weapon: chosen.weapon.as_deref().map_or(usual.weapon, Text::new),
            health: chosen.health.unwrap_or(usual.health),
            speed: chosen.speed.unwrap_or(usual.speed),
            ..usual
        };
    }
}
