//! The two compute passes of one kind of output.

use super::source::{self, ENTRY_COLUMNS};
use crate::render::plan::{Output, Plan};

/// The four banks, the region and its bins, which the shader reads; then the scratch and the pixels, which it writes.
pub const BUFFERS: usize = 8;
pub const SCRATCH: usize = 6;
pub const PIXELS: usize = 7;

pub struct Pipelines {
    pub output: Output,
    layout: wgpu::BindGroupLayout,
    project: wgpu::ComputePipeline,
    shade: wgpu::ComputePipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, output: Output) -> Self {
        let source = wgpu::ShaderSource::Wgsl(source::wgsl(output).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("facett"), source });
        let entries: [_; BUFFERS] = std::array::from_fn(|slot| wgpu::BindGroupLayoutEntry {
            binding: slot as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: slot < SCRATCH },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let [project, shade] = ["project", "shade"].map(|name| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&pipeline_layout),
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Self { output, layout, project, shade }
    }

    pub fn record(
        &self,
        device: &wgpu::Device,
        buffers: &[wgpu::Buffer; BUFFERS],
        plan: &Plan,
    ) -> wgpu::CommandEncoder {
        let entries: [_; BUFFERS] = std::array::from_fn(|slot| wgpu::BindGroupEntry {
            binding: slot as u32,
            resource: buffers[slot].as_entire_binding(),
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_pipeline(&self.project);
        pass.dispatch_workgroups(ENTRY_COLUMNS, (plan.items.len() as u32).div_ceil(ENTRY_COLUMNS), 1);
        pass.set_pipeline(&self.shade);
        pass.dispatch_workgroups(plan.region.width().div_ceil(8) as u32, plan.region.height().div_ceil(8) as u32, 1);
        drop(pass);
        encoder
    }
}
