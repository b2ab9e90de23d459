//! A draft's level under the mouse: the tools, picking and dragging.

use egui::{CentralPanel, CursorIcon, Key, Panel, PointerButton, Pos2, Response, Sense, Ui};
use glam::Vec3;
use serde_json::Value;

use super::handles::{self, Handle, Kind, Pull, snap};
use super::picture::Picture;
use super::terrain::Terrain;
use crate::draft::{Draft, Item, Part, Review, place};
use crate::render::{Camera, Lens};
use crate::window::stage::Stage;

/// How near to a dot or a marker the mouse has to be, in points.
const REACH: f32 = 9.0;
/// The key of a drag's edits.
const DRAG: u64 = 0;

/// Each with what it adds, and how it is used.
const TOOLS: [(&str, Option<Part>, &str); 7] = [
    (
        "Select",
        None,
        "Drag a thing to move it, and its dots to size or turn it. Shift ignores the grid.",
    ),
    ("Spawn", Some(Part::Spawn), "Click where a group of bots starts."),
    ("Route", Some(Part::Route), "Click each waypoint. Enter ends the route."),
    ("Block", Some(Part::Block), "Drag over the floor for a wall of that size, or click."),
    ("Cover", Some(Part::Cover), "Drag over the floor for low cover of that size, or click."),
    ("Ramp", Some(Part::Ramp), "Drag from the foot of the ramp to its top."),
    ("Pickup", Some(Part::Pickup), "Click where health, armour or a weapon lies."),
];

#[derive(Default)]
pub(in crate::window) struct Site {
    /// As of the last frame.
    pub(in crate::window) lens: Option<Lens>,
    /// What a click adds.
    tool: Option<Part>,
    /// `None` until the user moves it: the view then shows the whole level.
    camera: Option<Camera>,
    /// Stands still during a drag, or the level would move away under the mouse.
    bounds: (Vec3, Vec3),
    drag: Option<Drag>,
    /// What was clicked last.
    picked: Option<Handle>,
    picture: Picture,
}

enum Drag {
    /// With its thing as it was, and the place under the mouse then.
    Handle(Handle, Value, Vec3),
    /// A new block or ramp, from this place. The flag says whether it has been added.
    New(Part, Vec3, bool),
    /// One that was called off, while the button is still down.
    Ended,
}

/// What one frame works with.
struct Hand<'a> {
    draft: &'a mut Draft,
    review: &'a Review,
    lens: Lens,
    is_free: bool,
}

impl Site {
    /// Of the view, on the grid.
    pub(super) fn middle(&self) -> Vec3 {
        self.camera.map_or(Vec3::ZERO, |camera| snap(camera.focus.with_y(0.0), false))
    }

    pub(super) fn let_go(&mut self) {
        self.drag = self.drag.take().map(|_| Drag::Ended);
        self.picked = None;
    }

    /// Removes the waypoint, flag or goal that was clicked, or else the selected thing.
    pub(super) fn remove(&mut self, draft: &mut Draft) {
        let (item, picked) = (draft.selection(), self.picked);
        self.let_go();
        match picked.filter(|handle| handle.item == item).map(|handle| handle.kind) {
            Some(Kind::Waypoint(index)) if index < handles::waypoints(draft, item).len() => {
                draft.change(item, None, |route| {
                    drop(route.as_array_mut().map(|it| it.remove(index)))
                });
            }
            Some(Kind::Stand(key)) if item.part == Part::Team => {
                draft.change(item, None, |team| {
                    drop(team.as_object_mut().map(|it| it.shift_remove(key)))
                });
            }
            _ => draft.remove(),
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        draft: &mut Draft,
        review: &Review,
        stage: Option<&mut Stage>,
    ) {
        Panel::top("tools").show(ui, |ui| self.show_tools(ui));
        CentralPanel::no_frame().show(ui, |ui| {
            let rect = ui.max_rect();
            let response =
                ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG).accessible_name("Level view");
            if self.drag.is_none() {
                self.bounds =
                    Terrain { spec: draft.spec(), ground: review.ground.as_deref() }.bounds();
            }
            let before =
                self.camera.unwrap_or_else(|| Camera::framing(self.bounds.0, self.bounds.1, rect));
            let is_free = ui.input(|input| input.modifiers.shift);
            self.point(
                ui,
                &response,
                &mut Hand { draft, review, lens: before.lens(rect), is_free },
            );
            let mut camera = before;
            camera.steer(
                &response,
                self.drag.is_none().then_some(PointerButton::Primary),
                PointerButton::Secondary,
            );
            self.camera = self.camera.map(|_| camera).or((camera != before).then_some(camera));
            let lens = *self.lens.insert(camera.lens(rect));
            self.picture.paint(&ui.painter_at(rect), &lens, draft, review, stage);
        });
    }

    fn show_tools(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (name, tool, help) in TOOLS {
                let button = ui.selectable_value(&mut self.tool, tool, name);
                button.accessible_name(format!("{name} tool")).on_hover_text(help);
            }
            ui.separator();
            if ui.button("Whole level").clicked() {
                self.camera = None;
            }
        });
        let help = TOOLS.iter().find(|(_, tool, _)| *tool == self.tool).map_or("", |tool| tool.2);
        ui.add(egui::Label::new(help).truncate());
    }

    fn point(&mut self, ui: &Ui, response: &Response, hand: &mut Hand) {
        let is_pressed = |key| ui.input(|input| input.key_pressed(key));
        if is_pressed(Key::Escape) && self.drag.is_some() {
            hand.draft.cancel_gesture(DRAG);
            self.let_go();
        } else if is_pressed(Key::Escape) || is_pressed(Key::Enter) || response.secondary_clicked()
        {
            self.tool = None;
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            self.picked = None;
        }
        if let Some(at) = response.hover_pos() {
            ui.set_cursor_icon(match (self.tool, &self.drag) {
                (Some(_), _) => CursorIcon::Crosshair,
                (_, Some(_)) => CursorIcon::Grabbing,
                _ => hand.pick(at).map_or(CursorIcon::Default, |_| CursorIcon::Grab),
            });
        }
        let Some(at) = response.interact_pointer_pos() else { return self.drag = None };
        if response.clicked() {
            self.click(hand, at);
        } else if response.drag_started_by(PointerButton::Primary) {
            self.take(hand, ui.input(|input| input.pointer.press_origin()).unwrap_or(at));
        }
        self.pull(hand, at);
        if let Some(Drag::New(..)) = self.drag.take_if(|_| !response.dragged()) {
            self.tool = None;
        }
    }

    fn click(&mut self, hand: &mut Hand, at: Pos2) {
        let Some(part) = self.tool else {
            self.picked = hand.pick(at);
            let level = Item { part: Part::Level, index: 0 };
            return hand.draft.select(self.picked.map_or(level, |handle| handle.item));
        };
        let Some(ground) = hand.ground(at) else { return };
        let (item, draft) = (hand.draft.selection(), &mut *hand.draft);
        if part == Part::Route && item.part == part {
            draft.change(item, None, |route| {
                route.as_array_mut().into_iter().for_each(|points| points.push(place(ground)))
            });
        } else {
            draft.add(part, draft.fresh(part, ground), None);
        }
        self.tool = self.tool.filter(|_| part == Part::Route);
    }

    fn take(&mut self, hand: &mut Hand, at: Pos2) {
        self.drag = match self.tool {
            Some(part @ (Part::Block | Part::Cover | Part::Ramp)) => {
                hand.ground(at).map(|from| Drag::New(part, from, false))
            }
            Some(_) => None,
            None => hand.pick(at).and_then(|handle| {
                hand.draft.select(handle.item);
                self.picked = Some(handle);
                let thing = handle.item.value(hand.draft.value()).clone();
                Some(Drag::Handle(handle, thing, hand.lens.on_plane(at, handle.at.y)?))
            }),
        };
    }

    fn pull(&mut self, hand: &mut Hand, at: Pos2) {
        let (item, thing) = match &mut self.drag {
            Some(Drag::Handle(handle, before, start)) => {
                let Some(end) = hand.lens.on_plane(at, start.y) else { return };
                let (now, by) = (handle.item.value(hand.draft.value()), (end - *start).with_y(0.0));
                let (is_free, terrain) = (hand.is_free, hand.terrain());
                (handle.item, Pull { handle: *handle, before, now, by, is_free, terrain }.result())
            }
            Some(Drag::New(part, from, is_added)) => {
                let Some(to) = hand.far_end(*part, *from, at) else { return };
                let thing = handles::stretched(*part, hand.draft.fresh(*part, *from), *from, to);
                if !std::mem::replace(is_added, true) {
                    return hand.draft.add(*part, thing, Some(DRAG));
                }
                (hand.draft.selection(), thing)
            }
            Some(Drag::Ended) | None => return,
        };
        hand.draft.change(item, Some(DRAG), |old| *old = thing);
    }
}

impl Hand<'_> {
    fn terrain(&self) -> Terrain<'_> {
        Terrain { spec: self.draft.spec(), ground: self.review.ground.as_deref() }
    }

    /// The selection's dots come first, then the markers, also behind a wall, and last what is solid.
    fn pick(&self, at: Pos2) -> Option<Handle> {
        let nearest = |handles: Vec<Handle>, height: f32| {
            let misses = handles.into_iter().filter_map(|handle| {
                let lift = if handle.item.part == Part::Route { 0.0 } else { height / 2.0 };
                let miss = self.lens.project(handle.at + Vec3::Y * lift)?.distance(at);
                let reach = REACH.max(self.lens.points_per_metre(handle.at) * height / 2.0);
                (miss < reach).then_some((miss, handle))
            });
            misses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
        };
        let solid = || {
            let (at, item) = self.terrain().cast(self.lens.eye, self.lens.ray(at))?;
            Some(Handle { item: item?, kind: Kind::Slide, at })
        };
        nearest(handles::of_selection(self.draft), 0.0)
            .or_else(|| nearest(handles::markers(self.draft), 1.8))
            .or_else(solid)
    }

    /// Where a thing would stand under a point of the screen. On the side of a wall, that is at its foot.
    fn ground(&self, at: Pos2) -> Option<Vec3> {
        let (terrain, ray) = (self.terrain(), self.lens.ray(at));
        let (hit, _) = terrain.cast(self.lens.eye, ray)?;
        let below = terrain.cast(hit - ray * 0.05, Vec3::NEG_Y).map_or(hit, |(ground, _)| ground);
        Some(terrain.settle(snap(below, self.is_free)))
    }

    /// Of a block or a ramp that is being drawn. A ramp leads to the edge of the top that the mouse is over.
    fn far_end(&self, part: Part, from: Vec3, at: Pos2) -> Option<Vec3> {
        let level = self.lens.on_plane(at, from.y).map(|end| snap(end, self.is_free));
        if part != Part::Ramp {
            return level;
        }
        let mut others = self.draft.spec().clone();
        others.level.ramps.clear();
        let terrain = Terrain { spec: &others, ..self.terrain() };
        let (hit, item) = terrain.cast(self.lens.eye, self.lens.ray(at))?;
        let Some((_, block)) = terrain.blocks().find(|(other, _)| Some(*other) == item) else {
            return Some(snap(hit, self.is_free));
        };
        let top = snap(hit, self.is_free).with_y(block.at.y + block.size.y);
        let way = (top - from).with_y(0.0).normalize_or_zero();
        let edge = terrain.cast(from.with_y(top.y - 0.05), way).filter(|edge| edge.1 == item);
        Some(edge.map_or(top, |(edge, _)| edge.with_y(top.y)))
    }
}
