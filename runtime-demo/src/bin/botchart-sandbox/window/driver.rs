//! From the keyboard and the mouse to the input of a character.

use botchart_sandbox::{Character, Input, World};
use egui::{Key, Ui};
use glam::Vec3;

use super::action::Action;
use super::viewport::Viewport;
use crate::render::Lens;

pub(super) const CONTROLS: &str =
    "WASD moves, click fires, F stabs, R reloads, E swaps, Q flies, Shift sneaks";
const BUTTONS: [(Key, u8); 4] =
    [(Key::F, Input::MELEE), (Key::R, Input::RELOAD), (Key::E, Input::SWAP), (Key::Q, Input::FLY)];

pub(super) struct Driver {
    pub(super) player: usize,
    /// Whether the user is at the controls.
    pub(super) present: bool,
    travel: Vec3,
    aim: Vec3,
    held: u8,
    /// Buttons that were down at any time since the last tick, so that a tap between two ticks counts.
    tapped: u8,
    /// Likewise the last way that the keys pointed.
    tapped_travel: Vec3,
}

impl Driver {
    /// A `networked` player starts at the controls.
    pub(super) fn new(networked: Option<usize>) -> Self {
        let (player, present) = (networked.unwrap_or(0), networked.is_some());
        Self {
            player,
            present,
            travel: Vec3::ZERO,
            aim: Vec3::X,
            held: 0,
            tapped: 0,
            tapped_travel: Vec3::ZERO,
        }
    }

    pub(super) fn driven<'a>(&self, world: &'a World) -> Option<&'a Character> {
        world.character_of(self.player).filter(|_| self.present)
    }

    pub(super) fn take_input(&mut self) -> Input {
        let buttons = self.held | std::mem::take(&mut self.tapped);
        let tapped = std::mem::take(&mut self.tapped_travel);
        let travel = if self.travel == Vec3::ZERO { tapped } else { self.travel };
        if self.present { Input::new(travel, self.aim, buttons) } else { Input::default() }
    }

    pub(super) fn let_go(&mut self) {
        (self.travel, self.held) = (Vec3::ZERO, 0);
    }

    pub(super) fn read(
        &mut self,
        ui: &Ui,
        keys_are_free: bool,
        world: &World,
        lens: &Lens,
        viewport: &Viewport,
        actions: &mut Vec<Action>,
    ) {
        self.let_go();
        let Some(character) = self.driven(world) else { return };
        let under_pointer =
            viewport.pointer.and_then(|at| lens.on_plane(at, character.position.y + 1.0));
        let heading = under_pointer
            .and_then(|place| (place - character.position).with_y(0.0).try_normalize());
        self.aim =
            heading.map_or(character.facing, |heading| world.assisted_aim(character.id, heading));
        let (right, ahead) = lens.ground_axes();
        ui.input(|input| {
            if viewport.pointer.is_some()
                && (input.pointer.primary_down() || input.pointer.primary_pressed())
            {
                self.held |= Input::FIRE;
            }
            if !keys_are_free || input.modifiers.command {
                return;
            }
            let down = |key| input.key_down(key) || input.key_pressed(key);
            let ways = [(Key::W, ahead), (Key::S, -ahead), (Key::D, right), (Key::A, -right)];
            self.travel = ways
                .iter()
                .filter(|(key, _)| down(*key))
                .map(|(_, way)| way)
                .sum::<Vec3>()
                .normalize_or_zero();
            self.held |=
                BUTTONS.iter().filter(|(key, _)| down(*key)).map(|(_, button)| button).sum::<u8>();
            self.held |= if input.modifiers.shift { Input::SNEAK } else { 0 };
            actions.extend(input.key_pressed(Key::Escape).then_some(Action::Drive(None)));
        });
        self.tapped |= self.held;
        if self.travel != Vec3::ZERO {
            self.tapped_travel = self.travel;
        }
    }
}
