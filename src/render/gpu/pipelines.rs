//! The pipelines of one kind of output, and the textures and buffers that they draw into.

use wgpu::{BindGroupLayoutEntry, BindingType, BufferUsages, ShaderStages, TextureFormat};

use super::source;
use crate::render::canvas::TRUTH_WORDS;
use crate::render::layout::Rect;
use crate::render::plan::Output;

const SURFACE_FORMAT: TextureFormat = TextureFormat::Rgba8Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

pub struct Pipelines {
    pub output: Output,
    pub visibility: wgpu::RenderPipeline,
    pub shading: wgpu::ComputePipeline,
    targets_layout: wgpu::BindGroupLayout,
    targets: Option<Targets>,
}

/// As large as the largest region so far. A smaller one uses their top left corner.
#[derive(Clone)]
pub struct Targets {
    size: [u32; 2],
    pub surfaces: wgpu::TextureView,
    pub depths: wgpu::TextureView,
    pub pixels: wgpu::Buffer,
    pub bindings: wgpu::BindGroup,
}

fn layout(device: &wgpu::Device, visibility: ShaderStages, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(ty, binding): (&BindingType, u32)| BindGroupLayoutEntry { binding, visibility, ty: *ty, count: None };
    let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn storage(read_only: bool) -> BindingType {
    BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

/// The four banks, then the region.
pub fn banks_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    layout(device, ShaderStages::VERTEX | ShaderStages::COMPUTE, &[storage(true); 5])
}

pub fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

pub fn output_bytes(output: Output, pixels: usize) -> u64 {
    (4 * pixels * if output == Output::Truth { TRUTH_WORDS } else { 1 }) as u64
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, banks: &wgpu::BindGroupLayout, output: Output) -> Self {
        let source = wgpu::ShaderSource::Wgsl(source::wgsl(output).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("facett"), source });
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: output.samples() > 1,
        };
        let types = [texture(wgpu::TextureSampleType::Uint), texture(wgpu::TextureSampleType::Depth), storage(false)];
        let targets_layout = layout(device, ShaderStages::COMPUTE, &types);
        let pipeline_layout = |bind_group_layouts| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts,
                immediate_size: 0,
            })
        };
        let groups = [Some(banks), Some(&targets_layout)];
        let visibility = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("visibility"),
            layout: Some(&pipeline_layout(&groups[..1])),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: output.samples() as u32, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(SURFACE_FORMAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let shading = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("shading"),
            layout: Some(&pipeline_layout(&groups)),
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { output, visibility, shading, targets_layout, targets: None }
    }

    pub fn targets(&mut self, device: &wgpu::Device, region: Rect) -> Targets {
        let held = self.targets.as_ref().map_or([0; 2], |targets| targets.size);
        let size @ [width, height] = [held[0].max(region.width() as u32), held[1].max(region.height() as u32)];
        self.targets.take_if(|targets| targets.size != size);
        let view = |format| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: self.output.samples() as u32,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let create = || {
            let (surfaces, depths) = (view(SURFACE_FORMAT), view(DEPTH_FORMAT));
            let pixels = buffer(
                device,
                output_bytes(self.output, (width * height) as usize),
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            );
            let views = [&surfaces, &depths].map(wgpu::BindingResource::TextureView);
            let bindings = bind(device, &self.targets_layout, views.into_iter().chain([pixels.as_entire_binding()]));
            Targets { size, surfaces, depths, pixels, bindings }
        };
        self.targets.get_or_insert_with(create).clone()
    }
}
