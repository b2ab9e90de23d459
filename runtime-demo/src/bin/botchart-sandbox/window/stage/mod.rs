//! The world as a picture: a 3D scene, and the tags that float over it.

mod bodies;
mod candidates;
mod effects;
mod overlays;
mod props;
mod room;
mod tags;

use std::sync::Arc;

use botchart_sandbox::{Character, CharacterId, DT, Level, Surface, Triangle, World};
pub(super) use candidates::rankings;
use egui::Color32;
use glam::Vec3;
pub(super) use props::block_transform;

use crate::arguments::Overlay;
use crate::render::{Lens, Renderer, Scene, Scenery};

/// The colour of the old run, and of the place where it parts from the new one.
pub(super) const GHOST: Color32 = Color32::from_rgb(200, 160, 255);
/// The colour of the bots that the editor was asked to find.
const FOUND: Color32 = Color32::from_rgb(67, 209, 124);
/// A move longer than this in one step is a respawn or a drag, which is not drawn as a glide.
const LONGEST_STRIDE: f32 = 2.0;

/// What one frame shows.
pub(super) struct View<'a> {
    pub(super) world: &'a World,
    pub(super) ghost: Option<&'a World>,
    /// How far the picture is from the previous step (0) to the last one (1).
    pub(super) blend: f32,
    pub(super) watched: Option<CharacterId>,
    /// The one under the mouse.
    pub(super) hovered: Option<CharacterId>,
    /// Those of the watched bot.
    pub(super) rankings: &'a [botchart::Ranking],
    pub(super) found: &'a [CharacterId],
    /// The first bot to decide otherwise than its ghost.
    pub(super) parted: Option<CharacterId>,
    pub(super) overlays: &'a [Overlay],
    pub(super) lens: Lens,
    /// The parts of the screen that labels keep clear of.
    pub(super) covered: &'a [egui::Rect],
}

impl View<'_> {
    fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// Whether the user has asked about this character.
    fn singles_out(&self, character: &Character) -> bool {
        [self.watched, self.hovered].contains(&Some(character.id))
            || self.found.contains(&character.id)
    }

    fn feet(&self, character: &Character) -> Vec3 {
        feet(character, self.blend)
    }

    fn team_colour(&self, team: usize) -> Color32 {
        team_colour(self.world, team)
    }

    /// Seconds since a step.
    fn age(&self, tick: u64) -> f32 {
        (self.world.tick().saturating_sub(tick) as f32 + self.blend) * DT
    }

    fn seconds(&self) -> f32 {
        self.age(0)
    }
}

pub(super) fn feet(character: &Character, blend: f32) -> Vec3 {
    let glides = character.previous.distance(character.position) < LONGEST_STRIDE;
    if glides { character.previous.lerp(character.position, blend) } else { character.position }
}

pub(super) fn team_colour(world: &World, team: usize) -> Color32 {
    world.teams().get(team).map_or(Color32::GRAY, |team| {
        Color32::from_rgb(team.color[0], team.color[1], team.color[2])
    })
}

pub(super) struct Stage {
    renderer: Renderer,
    scenery: Option<(Arc<Level>, Arc<Scenery>)>,
    tags: tags::Tags,
}

impl Stage {
    pub(super) fn new(renderer: Renderer) -> Self {
        Self { renderer, scenery: None, tags: Default::default() }
    }

    /// Draws a scene that is no match.
    pub(super) fn draw(&mut self, painter: &egui::Painter, lens: &Lens, scene: Scene) {
        self.renderer.paint(painter, lens, scene);
    }

    /// `extras` adds what the mouse is holding.
    pub(super) fn paint(
        &mut self,
        painter: &egui::Painter,
        view: &View,
        extras: impl FnOnce(&mut Scene),
    ) {
        let level = view.world.level();
        self.scenery.take_if(|(shown, _)| !Arc::ptr_eq(shown, level));
        let (_, scenery) = self
            .scenery
            .get_or_insert_with(|| (level.clone(), Arc::new(scenery(level.triangles()))));
        let mut scene = Scene::new(scenery.clone());
        overlays::add(&mut scene, view);
        candidates::add(&mut scene.marks, view);
        props::add(&mut scene, view);
        bodies::add(&mut scene, view);
        effects::add(&mut scene, view);
        extras(&mut scene);
        self.renderer.paint(painter, &view.lens, scene);
        let labels = self.tags.paint(painter, view);
        candidates::paint(painter, view, labels);
    }
}

pub(super) fn surface_colour(surface: Surface) -> Color32 {
    match surface {
        Surface::Floor => Color32::from_rgb(118, 128, 124),
        Surface::Wall => Color32::from_rgb(172, 176, 184),
        Surface::Ramp => Color32::from_rgb(150, 158, 170),
        Surface::Mesh => Color32::from_rgb(150, 154, 152),
        Surface::Cover(_) => Color32::from_rgb(200, 160, 100),
    }
}

pub(super) fn scenery(triangles: &[Triangle]) -> Scenery {
    let faces = |ceilings: bool| {
        let picked = triangles.iter().filter(|triangle| triangle.is_ceiling() == ceilings);
        picked.map(|triangle| (triangle.corners, surface_colour(triangle.surface))).collect()
    };
    Scenery::new(faces(false), faces(true))
}
