//! Draws a whole egui frame into a picture, with no display.

use eframe::egui_wgpu::{RenderState, RendererOptions, ScreenDescriptor, WgpuConfiguration};
use eframe::wgpu;
use image::RgbaImage;

use super::pipelines::{COLOUR, attachment};

pub(crate) struct Offscreen {
    pub(crate) gpu: RenderState,
    pub(crate) context: egui::Context,
}

impl Offscreen {
    /// Fails when there is no graphics adapter.
    pub(crate) fn new() -> Result<Self, String> {
        let configuration = WgpuConfiguration::default();
        let instance = pollster::block_on(configuration.wgpu_setup.new_instance());
        let options = RendererOptions { dithering: false, ..Default::default() };
        let gpu = pollster::block_on(RenderState::create(&configuration, &instance, None, options));
        Ok(Self { gpu: gpu.map_err(|error| error.to_string())?, context: egui::Context::default() })
    }

    pub(crate) fn capture(
        &self,
        size: [u32; 2],
        mut show: impl FnMut(&mut egui::Ui),
    ) -> Result<RgbaImage, String> {
        let RenderState { device, queue, .. } = &self.gpu;
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size[0] as f32, size[1] as f32));
        let mut shapes = Vec::new();
        // egui learns the sizes of things from earlier frames, and fades them in over time.
        for second in 0..4 {
            let input = egui::RawInput {
                screen_rect: Some(screen),
                time: Some(second.into()),
                ..Default::default()
            };
            let mut output = self.context.run_ui(input, &mut show);
            for (id, changes) in output.textures_delta.set.drain() {
                for change in changes {
                    self.gpu.renderer.write().update_texture(device, queue, id, &change);
                }
            }
            output.textures_delta.free.clear();
            shapes = output.shapes;
        }
        let canvas = attachment(device, COLOUR, size, 1);
        self.paint(&canvas, &self.context.tessellate(shapes, 1.0), size);
        self.read_back(canvas.texture())
    }

    fn paint(
        &self,
        canvas: &wgpu::TextureView,
        primitives: &[egui::ClippedPrimitive],
        size_in_pixels: [u32; 2],
    ) {
        let RenderState { device, queue, renderer, .. } = &self.gpu;
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: 1.0 };
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.write().update_buffers(device, queue, &mut encoder, primitives, &screen);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            store: wgpu::StoreOp::Store,
        };
        let colour = wgpu::RenderPassColorAttachment {
            view: canvas,
            resolve_target: None,
            ops,
            depth_slice: None,
        };
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() };
        renderer.read().render(
            &mut encoder.begin_render_pass(&pass).forget_lifetime(),
            primitives,
            &screen,
        );
        queue.submit([encoder.finish()]);
    }

    fn read_back(&self, texture: &wgpu::Texture) -> Result<RgbaImage, String> {
        let RenderState { device, queue, .. } = &self.gpu;
        let (width, height) = (texture.width(), texture.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride * height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(stride),
            rows_per_image: None,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        queue.submit([encoder.finish()]);
        // A failure to map shows again when the range is asked for.
        buffer.slice(..).map_async(wgpu::MapMode::Read, drop);
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| error.to_string())?;
        let bytes = buffer.slice(..).get_mapped_range().map_err(|error| error.to_string())?;
        Ok(RgbaImage::from_fn(width, height, |x, y| {
            let at = (y * stride + x * 4) as usize;
            image::Rgba([bytes[at], bytes[at + 1], bytes[at + 2], u8::MAX])
        }))
    }
}
