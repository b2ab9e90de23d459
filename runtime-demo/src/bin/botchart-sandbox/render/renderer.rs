//! One frame: a pass from the sun for shadows, then a pass from the camera.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, util::DeviceExt};
use glam::{Affine3A, Mat4, Vec3};

use super::pipelines::{COLOUR, DEPTH, Frame, Pipelines, attachment};
use super::scene::{Instance, Scene, Scenery};
use super::shapes::Vertex;
use super::{Lens, Shape};

const TOWARD_SUN: Vec3 = Vec3::new(-0.5, 0.74, 0.45);
const BACKDROP: wgpu::Color = wgpu::Color { r: 0.085, g: 0.098, b: 0.125, a: 1.0 };

#[derive(Clone, Copy)]
pub(crate) struct Quality {
    samples: u32,
    shadow_texels: u32,
}

impl Quality {
    pub(crate) const BEST: Self = Self { samples: 4, shadow_texels: 2048 };

    /// The best that keeps a window fluent: a software adapter pays for every sample.
    pub(crate) fn fluent(gpu: &RenderState) -> Self {
        match gpu.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self { samples: 1, shadow_texels: 1024 },
            _ => Self::BEST,
        }
    }
}

pub(crate) struct Renderer {
    gpu: RenderState,
    quality: Quality,
    pipelines: Pipelines,
    shapes: Vec<(wgpu::Buffer, u32)>,
    scenery: Option<(Arc<Scenery>, wgpu::Buffer)>,
    target: Target,
    /// What the target holds.
    drawn: Option<(Mat4, Scene)>,
    texture: egui::TextureId,
}

impl Renderer {
    pub(crate) fn new(gpu: RenderState, quality: Quality) -> Self {
        let device = &gpu.device;
        let pipelines = Pipelines::new(device, quality.samples, quality.shadow_texels);
        let shapes = Shape::ALL
            .map(Shape::vertices)
            .map(|mesh| (upload(device, &mesh), mesh.len() as u32))
            .into();
        let target = Target::new(device, [1, 1], quality.samples);
        let texture = gpu.renderer.write().register_native_texture(
            device,
            &target.picture,
            wgpu::FilterMode::Nearest,
        );
        Self { gpu, quality, pipelines, shapes, scenery: None, target, drawn: None, texture }
    }

    /// Draws the scene into the lens's rectangle.
    pub(crate) fn paint(&mut self, painter: &egui::Painter, lens: &Lens, scene: Scene) {
        let pixels = lens.rect.size() * painter.pixels_per_point();
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, largest));
        let is_drawn =
            |(to_clip, drawn): &(Mat4, Scene)| *to_clip == lens.to_clip && *drawn == scene;
        // While the match is paused, work in the editor draws no new picture.
        if self.target.size != size || !self.drawn.as_ref().is_some_and(is_drawn) {
            self.resize(size);
            self.draw(lens, &scene);
            self.drawn = Some((lens.to_clip, scene));
        }
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        painter.image(self.texture, lens.rect, whole, egui::Color32::WHITE);
    }

    fn draw(&mut self, lens: &Lens, scene: &Scene) {
        self.write_frame(lens, &scene.scenery);
        let buffers = self.upload_scene(scene);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_shadows(&mut encoder, scene, &buffers);
        self.draw_picture(&mut encoder, scene, &buffers);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn resize(&mut self, size: [u32; 2]) {
        if self.target.size != size {
            self.target = Target::new(&self.gpu.device, size, self.quality.samples);
            self.gpu.renderer.write().update_egui_texture_from_wgpu_texture(
                &self.gpu.device,
                &self.target.picture,
                wgpu::FilterMode::Nearest,
                self.texture,
            );
        }
    }

    fn write_frame(&self, lens: &Lens, scenery: &Scenery) {
        let sun = TOWARD_SUN.normalize();
        let texels = self.quality.shadow_texels;
        let (sun_to_clip, texel) = lens.sun_to_clip(sun, scenery.low, scenery.high, texels);
        let eye = lens.eye.extend(1.0 / texels as f32);
        let frame = Frame { to_clip: lens.to_clip, sun_to_clip, sun: sun.extend(texel), eye };
        self.gpu.queue.write_buffer(&self.pipelines.frame, 0, bytemuck::bytes_of(&frame));
    }

    fn upload_scene(&mut self, scene: &Scene) -> Buffers {
        let device = &self.gpu.device;
        self.scenery.take_if(|(shown, _)| !Arc::ptr_eq(shown, &scene.scenery));
        let (_, scenery) = self.scenery.get_or_insert_with(|| {
            (scene.scenery.clone(), upload(device, &scene.scenery.vertices))
        });
        // Scenery and marks are drawn as the first instance, which changes nothing.
        let mut instances = vec![Instance::new(Affine3A::IDENTITY, egui::Color32::WHITE, 0.0)];
        let mut append = |list: &Vec<Instance>| {
            let start = instances.len() as u32;
            instances.extend(list);
            start..instances.len() as u32
        };
        Buffers {
            solids: scene.solids.iter().map(&mut append).collect(),
            translucent: scene.translucent.iter().map(&mut append).collect(),
            revealed: scene.revealed.iter().map(&mut append).collect(),
            instances: upload(device, &instances),
            scenery: scenery.clone(),
            marks: upload::<Vertex>(device, &scene.marks.vertices),
        }
    }

    fn draw_shadows(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, buffers: &Buffers) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(cleared_depth(
                &self.pipelines.shadow_map,
                wgpu::StoreOp::Store,
            )),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.pipelines.frame_binding, &[]);
        pass.set_vertex_buffer(1, buffers.instances.slice(..));
        pass.set_pipeline(&self.pipelines.shadows);
        draw(&mut pass, &buffers.scenery, 0..scene.scenery.casters, 0..1);
        self.draw_shapes(&mut pass, &buffers.solids);
    }

    fn draw_picture(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, buffers: &Buffers) {
        let Target { picture, multisampled, depth, .. } = &self.target;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(picture),
                resolve_target: multisampled.as_ref().and(Some(picture)),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(BACKDROP),
                    store: wgpu::StoreOp::Store,
                },
                depth_slice: None,
            })],
            depth_stencil_attachment: Some(cleared_depth(depth, wgpu::StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.pipelines.frame_binding, &[]);
        pass.set_bind_group(1, &self.pipelines.shadow_binding, &[]);
        pass.set_vertex_buffer(1, buffers.instances.slice(..));
        let Scenery { ceilings, ref vertices, .. } = *scene.scenery;
        pass.set_pipeline(&self.pipelines.scenery);
        draw(&mut pass, &buffers.scenery, 0..ceilings, 0..1);
        pass.set_pipeline(&self.pipelines.solids);
        draw(&mut pass, &buffers.scenery, ceilings..vertices.len() as u32, 0..1);
        // Before the solids, so that only the scenery is in front of these.
        pass.set_pipeline(&self.pipelines.revealed);
        self.draw_shapes(&mut pass, &buffers.revealed);
        pass.set_pipeline(&self.pipelines.solids);
        self.draw_shapes(&mut pass, &buffers.solids);
        pass.set_pipeline(&self.pipelines.marks);
        draw(&mut pass, &buffers.marks, 0..scene.marks.vertices.len() as u32, 0..1);
        pass.set_pipeline(&self.pipelines.translucent);
        self.draw_shapes(&mut pass, &buffers.translucent);
    }

    fn draw_shapes(&self, pass: &mut wgpu::RenderPass, instances: &[Range<u32>]) {
        for ((mesh, vertices), instances) in self.shapes.iter().zip(instances) {
            draw(pass, mesh, 0..*vertices, instances.clone());
        }
    }
}

struct Buffers {
    scenery: wgpu::Buffer,
    marks: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// For each shape, its part of `instances`.
    solids: Vec<Range<u32>>,
    translucent: Vec<Range<u32>>,
    revealed: Vec<Range<u32>>,
}

struct Target {
    size: [u32; 2],
    picture: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Target {
    fn new(device: &wgpu::Device, size: [u32; 2], samples: u32) -> Self {
        Self {
            size,
            picture: attachment(device, COLOUR, size, 1),
            multisampled: (samples > 1).then(|| attachment(device, COLOUR, size, samples)),
            depth: attachment(device, DEPTH, size, samples),
        }
    }
}

fn upload<T: bytemuck::Pod>(device: &wgpu::Device, items: &[T]) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(items);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage: wgpu::BufferUsages::VERTEX,
    })
}

fn draw(
    pass: &mut wgpu::RenderPass,
    mesh: &wgpu::Buffer,
    vertices: Range<u32>,
    instances: Range<u32>,
) {
    if !vertices.is_empty() && !instances.is_empty() {
        pass.set_vertex_buffer(0, mesh.slice(..));
        pass.draw(vertices, instances);
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
