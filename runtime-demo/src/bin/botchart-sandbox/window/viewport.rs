//! The 3D view under the mouse: the camera, picking, and moving bots and cover.

use botchart_sandbox::{Block, CharacterId, Command, Session, Surface, World};
use egui::{Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{Vec3, vec3};

use super::action::Action;
use super::stage::{self, Stage, View};
use crate::arguments::Overlay;
use crate::game::Game;
use crate::render::{Camera, Lens, Scene, Shape};

/// How near a click has to be to a character that is too small to hit, in points.
const REACH: f32 = 10.0;
const HELD: Color32 = Color32::from_rgba_premultiplied(120, 120, 120, 120);

pub(super) struct Viewport {
    /// Whether the camera stays on the watched bot.
    pub(super) follows: bool,
    pub(super) found: Vec<CharacterId>,
    /// Where the mouse is, while it is over the view.
    pub(super) pointer: Option<Pos2>,
    /// What was written over the view in the last frame.
    pub(super) covered: Vec<Rect>,
    pub(super) stage: Option<Stage>,
    hovered: Option<CharacterId>,
    /// `None` until the user moves it: the view then shows the whole level, at any size of the window.
    camera: Option<Camera>,
    lens: Option<Lens>,
    grip: Option<Grip>,
    /// What the context menu was opened on.
    menu: Option<Pick>,
}

/// What lies under a point of the screen.
#[derive(Clone, Copy)]
struct Pick {
    thing: Option<Thing>,
    place: Vec3,
}

#[derive(Clone, Copy)]
enum Thing {
    Character(CharacterId),
    Cover(usize),
}

/// A thing that is being dragged. The match changes only when it is let go.
struct Grip {
    thing: Thing,
    taken_at: Vec3,
    to: Option<Vec3>,
}

impl Viewport {
    pub(super) fn new(stage: Option<Stage>) -> Self {
        Self {
            follows: false,
            found: Vec::new(),
            pointer: None,
            covered: Vec::new(),
            stage,
            hovered: None,
            camera: None,
            lens: None,
            grip: None,
            menu: None,
        }
    }

    /// As of the last frame.
    pub(super) fn lens(&self) -> Option<Lens> {
        self.lens
    }

    pub(super) fn frame_level(&mut self) {
        (self.camera, self.follows) = (None, false);
    }

    /// While a character is `driven`, the left button is its trigger.
    pub(super) fn handle(
        &mut self,
        ui: &mut Ui,
        game: &Game,
        blend: f32,
        driven: Option<CharacterId>,
        actions: &mut Vec<Action>,
    ) {
        let (rect, world) = (ui.max_rect(), game.session.world());
        let response =
            ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG).accessible_name("3D view");
        let (low, high) = world.level().bounds();
        let before = self.camera.unwrap_or_else(|| Camera::framing(low, high, rect));
        let mut camera = before;
        let followed = driven.or(game.session.watched().filter(|_| self.follows));
        if let Some(character) =
            followed.and_then(|id| world.character(id)).filter(|_| self.grip.is_none())
        {
            camera.focus = stage::feet(character, blend);
            camera.distance =
                if self.camera.is_none() { camera.distance.min(45.0) } else { camera.distance };
        }
        (self.pointer, self.hovered) = (response.hover_pos(), None);
        if driven.is_none() {
            self.point(ui, &response, game, &camera.lens(rect), actions);
        }
        let (orbits, pans) = match driven {
            Some(_) => (PointerButton::Secondary, PointerButton::Middle),
            None => (PointerButton::Primary, PointerButton::Secondary),
        };
        self.follows &= !camera.steer(&response, self.grip.is_none().then_some(orbits), pans);
        self.camera = self.camera.map(|_| camera).or((camera != before).then_some(camera));
        self.lens = Some(camera.lens(rect));
        if driven.is_none() && game.lockstep.is_none() {
            response.context_menu(|ui| self.context_menu(ui, world, actions));
        }
    }

    pub(super) fn paint(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        blend: f32,
        overlays: &[Overlay],
    ) {
        let (Some(stage), Some(lens)) = (&mut self.stage, self.lens) else { return };
        let parted = session.parting().filter(|(_, tick)| *tick <= session.tick()).map(|it| it.0);
        let watched = session.watched();
        let rankings = &super::stage::rankings(session, overlays);
        let (world, ghost) = session.worlds();
        let (found, covered, hovered) = (&self.found, &self.covered, self.hovered);
        let view = View {
            world,
            ghost,
            blend,
            watched,
            hovered,
            rankings,
            found,
            parted,
            overlays,
            lens,
            covered,
        };
        stage.paint(&ui.painter_at(lens.rect), &view, |scene| {
            self.grip.iter().for_each(|grip| grip.add_to(scene, world))
        });
    }

    fn point(
        &mut self,
        ui: &Ui,
        response: &Response,
        game: &Game,
        lens: &Lens,
        actions: &mut Vec<Action>,
    ) {
        let world = game.session.world();
        let hovered = response.hover_pos().and_then(|at| pick(world, lens, at));
        if let Some(Thing::Character(id)) = hovered.and_then(|pick| pick.thing) {
            self.hovered = Some(id);
        }
        match hovered.and_then(|pick| pick.thing) {
            _ if self.grip.is_some() => ui.set_cursor_icon(CursorIcon::Grabbing),
            Some(Thing::Character(id)) if response.clicked() => actions.push(Action::Watch(id)),
            Some(_) => ui.set_cursor_icon(CursorIcon::Grab),
            None => {}
        }
        if response.secondary_clicked() {
            self.menu = hovered;
        }
        if response.drag_started_by(PointerButton::Primary) && game.lockstep.is_none() {
            let taken =
                ui.input(|input| input.pointer.press_origin()).and_then(|at| pick(world, lens, at));
            self.grip = taken
                .and_then(|pick| Some(Grip { thing: pick.thing?, taken_at: pick.place, to: None }));
        }
        if let (Some(grip), Some(at)) = (&mut self.grip, response.interact_pointer_pos()) {
            grip.drag(world, lens, at);
        }
        self.grip.take_if(|_| ui.input(|input| input.key_pressed(egui::Key::Escape)));
        if let Some(Grip { thing, to: Some(to), .. }) = self.grip.take_if(|_| !response.dragged()) {
            actions.push(Action::Command(match thing {
                Thing::Character(character) => Command::Drag { character, to },
                Thing::Cover(cover) => Command::MoveCover { cover, to },
            }));
        }
    }

    fn context_menu(&mut self, ui: &mut Ui, world: &World, actions: &mut Vec<Action>) {
        let mut offer = |ui: &mut Ui, label: String, action| {
            actions.extend(ui.button(label).clicked().then_some(action))
        };
        if let Some(Pick { thing: Some(Thing::Character(character)), .. }) = self.menu {
            let name = world.character(character).map_or("", |character| &character.name);
            offer(ui, format!("Play as {name}"), Action::Drive(Some(character)));
            offer(ui, format!("Remove {name}"), Action::Command(Command::Remove { character }));
        } else if let Some(Pick { place: at, .. }) = self.menu {
            let mut offered = Vec::new();
            for (spawn, like) in world.scenario().spec().spawns.iter().enumerate() {
                let label =
                    format!("Spawn {} for {}", like.machine.trim_end_matches(".json"), like.team);
                if !offered.contains(&label) {
                    offered.push(label.clone());
                    offer(ui, label, Action::Command(Command::Spawn { spawn, at }));
                }
            }
        }
        if ui.button("Show the whole level").clicked() {
            self.frame_level();
        }
    }
}

impl Grip {
    fn drag(&mut self, world: &World, lens: &Lens, at: Pos2) {
        self.to = match self.thing {
            Thing::Character(_) => surface(world, lens, at).map(|(place, _)| place),
            Thing::Cover(index) => {
                let moved =
                    lens.on_plane(at, self.taken_at.y).zip(world.level().cover().get(index));
                moved.map(|(place, block)| block.at + place - self.taken_at)
            }
        };
    }

    fn add_to(&self, scene: &mut Scene, world: &World) {
        let Some(at) = self.to else { return };
        match self.thing {
            Thing::Character(_) => {
                scene.place(Shape::Cylinder, at + Vec3::Y * 0.9, vec3(0.8, 1.8, 0.8), HELD, 0.5)
            }
            Thing::Cover(index) => {
                if let Some(&block) = world.level().cover().get(index) {
                    scene.add(
                        Shape::Cube,
                        stage::block_transform(&Block { at, ..block }),
                        HELD,
                        0.5,
                    );
                }
            }
        }
    }
}

/// Characters come first, also behind a wall, since their tags show through it.
fn pick(world: &World, lens: &Lens, at: Pos2) -> Option<Pick> {
    let near = world.characters().iter().filter_map(|character| {
        let height = if character.alive() { character.height() } else { 0.4 };
        let middle = character.position + Vec3::Y * height / 2.0;
        let miss = lens.project(middle)?.distance(at);
        (miss < (lens.points_per_metre(middle) * height.max(1.6) * 0.55).max(REACH))
            .then_some((miss, character))
    });
    if let Some((_, character)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) {
        return Some(Pick {
            thing: Some(Thing::Character(character.id)),
            place: character.position,
        });
    }
    let (place, surface) = surface(world, lens, at)?;
    Some(Pick {
        thing: if let Surface::Cover(index) = surface { Some(Thing::Cover(index)) } else { None },
        place,
    })
}

fn surface(world: &World, lens: &Lens, at: Pos2) -> Option<(Vec3, Surface)> {
    let ray = lens.ray(at);
    world
        .level()
        .cast_past_ceilings(lens.eye, ray)
        .map(|(distance, surface)| (lens.eye + ray * distance, surface))
}
