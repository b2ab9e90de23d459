//! Draws a [`Scene`] with wgpu into a texture that egui shows. It knows nothing of the game.

mod camera;
mod offscreen;
mod pipelines;
mod renderer;
mod scene;
mod shapes;

pub(crate) use camera::{Camera, Lens};
pub(crate) use offscreen::Offscreen;
pub(crate) use renderer::{Quality, Renderer};
pub(crate) use scene::{Marks, Scene, Scenery};
pub(crate) use shapes::Shape;
