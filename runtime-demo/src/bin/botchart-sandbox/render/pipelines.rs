//! The GPU's fixed state: pipelines, their bindings and the shadow map.

use bytemuck::{Pod, Zeroable};
use eframe::wgpu;
use glam::{Mat4, Vec4};

use super::scene::Instance;
use super::shapes::Vertex;

pub(super) const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// `Frame` in scene.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    pub(super) to_clip: Mat4,
    pub(super) sun_to_clip: Mat4,
    pub(super) sun: Vec4,
    pub(super) eye: Vec4,
}

pub(super) struct Pipelines {
    pub(super) shadows: wgpu::RenderPipeline,
    pub(super) scenery: wgpu::RenderPipeline,
    /// Draws only where something else is in front.
    pub(super) revealed: wgpu::RenderPipeline,
    pub(super) solids: wgpu::RenderPipeline,
    pub(super) translucent: wgpu::RenderPipeline,
    pub(super) marks: wgpu::RenderPipeline,
    pub(super) frame: wgpu::Buffer,
    pub(super) frame_binding: wgpu::BindGroup,
    pub(super) shadow_map: wgpu::TextureView,
    pub(super) shadow_binding: wgpu::BindGroup,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, samples: u32, shadow_texels: u32) -> Self {
        let frame = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("frame"),
            size: size_of::<Frame>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (frame_layout, frame_binding) = bind(device, [(uniform, frame.as_entire_binding())]);
        let shadow_map = attachment(device, DEPTH, [shadow_texels; 2], 1);
        let (shadow_layout, shadow_binding) = bind_shadow_map(device, &shadow_map);

        let module = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let lit = Recipe {
            layouts: &[Some(&frame_layout), Some(&shadow_layout)],
            vertex: "lit_vertex",
            fragment: Some("solid_fragment"),
            cull_mode: Some(wgpu::Face::Back),
            blend: None,
            depth_compare: wgpu::CompareFunction::Less,
            samples,
        };
        let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        // A user's level may be wound either way.
        let two_sided = Recipe { cull_mode: None, ..lit };
        let build = |recipe: Recipe| recipe.build(device, &module);
        Self {
            shadows: build(Recipe {
                layouts: &lit.layouts[..1],
                vertex: "shadow_vertex",
                fragment: None,
                samples: 1,
                ..two_sided
            }),
            scenery: build(Recipe { fragment: Some("scenery_fragment"), ..two_sided }),
            revealed: build(Recipe { blend, depth_compare: wgpu::CompareFunction::Greater, ..lit }),
            solids: build(lit),
            translucent: build(Recipe { blend, ..lit }),
            marks: build(Recipe {
                vertex: "mark_vertex",
                fragment: Some("mark_fragment"),
                blend,
                ..two_sided
            }),
            frame,
            frame_binding,
            shadow_map,
            shadow_binding,
        }
    }
}

/// A texture to draw into.
pub(super) fn attachment(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
    sample_count: u32,
) -> wgpu::TextureView {
    let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    usage.set(wgpu::TextureUsages::TEXTURE_BINDING, sample_count == 1);
    usage.set(wgpu::TextureUsages::COPY_SRC, sample_count == 1 && format == COLOUR);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn bind_shadow_map(
    device: &wgpu::Device,
    map: &wgpu::TextureView,
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    });
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
    bind(
        device,
        [
            (texture, wgpu::BindingResource::TextureView(map)),
            (comparison, wgpu::BindingResource::Sampler(&sampler)),
        ],
    )
}

fn bind<const N: usize>(
    device: &wgpu::Device,
    resources: [(wgpu::BindingType, wgpu::BindingResource); N],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let (slots, entries): (Vec<_>, Vec<_>) = (0..)
        .zip(resources)
        .map(|(binding, (ty, resource))| {
            let slot = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            (slot, wgpu::BindGroupEntry { binding, resource })
        })
        .unzip();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &slots,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    (layout, group)
}

#[derive(Clone, Copy)]
struct Recipe<'a> {
    layouts: &'a [Option<&'a wgpu::BindGroupLayout>],
    vertex: &'a str,
    fragment: Option<&'a str>,
    cull_mode: Option<wgpu::Face>,
    blend: Option<wgpu::BlendState>,
    depth_compare: wgpu::CompareFunction,
    samples: u32,
}

impl Recipe<'_> {
    fn build(self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: self.layouts,
            immediate_size: 0,
        });
        let targets = [Some(wgpu::ColorTargetState {
            format: COLOUR,
            blend: self.blend,
            write_mask: wgpu::ColorWrites::ALL,
        })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                buffers: &[Some(VERTICES), Some(INSTANCES)],
                compilation_options: Default::default(),
            },
            fragment: self.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                targets: &targets,
                compilation_options: Default::default(),
            }),
            primitive: wgpu::PrimitiveState { cull_mode: self.cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(self.blend.is_none()),
                depth_compare: Some(self.depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

const VERTICES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4],
};

const INSTANCES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Unorm8x4, 8 => Float32
    ],
};
