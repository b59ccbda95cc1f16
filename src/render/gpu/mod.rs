//! The wgpu back end: the banks stay on the device, and several frames may be in flight.

mod pipelines;
mod source;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use pipelines::{Pipelines, Targets, bind, buffer, output_bytes};
use wgpu::BufferUsages;

use super::canvas::Canvas;
use super::layout::{CLUSTER_SIZE, Item, Rect};
use super::plan::{Plan, Planner};
use super::raster::sort_key;
use crate::error::{Error, Result};

/// Items are drawn in groups of up to this many triangles each, since every item of a draw costs its largest.
const GROUPS: [u32; 7] = [CLUSTER_SIZE as u32, 96, 80, 64, 32, 16, 8];
/// They are drawn in this many slabs from front to back, so that the depth test spares most hidden fragments.
const SLABS: usize = 4;

/// The most triangles in an item, and the items.
type Batch = (u32, Range<u32>);

/// What a read-back needs after the renderer has moved on.
struct Link {
    device: wgpu::Device,
    /// The first error that the device reported.
    failure: Arc<OnceLock<String>>,
    spare_buffers: Mutex<Vec<wgpu::Buffer>>,
}

pub struct Gpu {
    link: Arc<Link>,
    queue: wgpu::Queue,
    banks_layout: wgpu::BindGroupLayout,
    /// The four banks, then the region.
    buffers: [wgpu::Buffer; 5],
    pipelines: Vec<Pipelines>,
}

/// A region's pixels on their way from the device.
pub struct Readback {
    link: Arc<Link>,
    region: Rect,
    buffer: wgpu::Buffer,
    submission: Option<wgpu::SubmissionIndex>,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the GPU failed: {cause}")).with_help("`--backend cpu` needs no GPU")
}

impl Gpu {
    pub fn new() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|cause| {
            Error::new(format_args!("no GPU adapter was found: {cause}")).with_help(
                "install a Vulkan driver (Debian's mesa-vulkan-drivers has a software one), or use `--backend cpu`",
            )
        })?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(failed)?;
        let failure = Arc::new(OnceLock::new());
        let noted = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = noted.set(error.to_string())));
        Ok(Self {
            queue,
            banks_layout: pipelines::banks_layout(&device),
            buffers: std::array::from_fn(|_| buffer(&device, 0, BufferUsages::STORAGE)),
            pipelines: Vec::new(),
            link: Arc::new(Link { device, failure, spare_buffers: Mutex::default() }),
        })
    }

    /// The most that one bank can hold.
    pub fn bank_bytes(&self) -> u64 {
        let limits = self.link.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !255
    }

    pub fn submit(&mut self, planner: &Planner, plan: &Plan) -> Result<Readback> {
        let banks = planner.banks(plan);
        let (region, groups) = region_words(plan);
        let [shapes, maps, shadows] = planner.changed();
        self.mirror(0, banks.frame.words, std::slice::from_ref(&(0..plan.frame.len())))?;
        self.mirror(1, banks.shapes.words, shapes)?;
        self.mirror(2, banks.maps.words, maps)?;
        self.mirror(3, banks.shadows.words, shadows)?;
        self.mirror(4, &region, std::slice::from_ref(&(0..region.len())))?;

        let device = &self.link.device;
        let known = self.pipelines.iter().position(|pipelines| pipelines.output == plan.output).unwrap_or_else(|| {
            self.pipelines.push(Pipelines::new(device, &self.banks_layout, plan.output));
            self.pipelines.len() - 1
        });
        let targets = self.pipelines[known].targets(device, plan.region);
        let bindings = bind(device, &self.banks_layout, self.buffers.iter().map(wgpu::Buffer::as_entire_binding));
        let mut encoder = device.create_command_encoder(&Default::default());
        record(&mut encoder, &self.pipelines[known], &targets, &bindings, plan.region, &groups);

        let bytes = output_bytes(plan.output, plan.region.width() * plan.region.height());
        let mut spares = self.link.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares.iter().position(|spare| spare.size() == bytes).map(|index| spares.swap_remove(index));
        let buffer = spare.unwrap_or_else(|| buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        drop(spares);
        encoder.copy_buffer_to_buffer(&targets.pixels, 0, &buffer, 0, bytes);
        let submission = self.queue.submit([encoder.finish()]);
        self.link.check()?;
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Ok(Readback { link: self.link.clone(), region: plan.region, buffer, submission, mapped })
    }

    fn mirror(&mut self, slot: usize, words: &[u32], changed: &[Range<usize>]) -> Result<()> {
        let (bytes, everything) = (size_of_val(words) as u64, 0..words.len());
        let mut changed = changed;
        if bytes > self.buffers[slot].size() {
            if bytes > self.bank_bytes() {
                return Err(failed(format_args!(
                    "this view needs a buffer of {} MB, and it allows {}",
                    bytes >> 20,
                    self.bank_bytes() >> 20
                )));
            }
            let size = (2 * bytes).min(self.bank_bytes());
            self.buffers[slot] = buffer(&self.link.device, size, BufferUsages::STORAGE | BufferUsages::COPY_DST);
            changed = std::slice::from_ref(&everything);
        }
        for range in changed {
            self.queue.write_buffer(
                &self.buffers[slot],
                4 * range.start as u64,
                bytemuck::cast_slice(&words[range.clone()]),
            );
        }
        Ok(())
    }
}

/// The shader's `Region`, and the draws of its items.
fn region_words(plan: &Plan) -> (Vec<u32>, Vec<Batch>) {
    let corner = [plan.region.left as f32, plan.region.top as f32];
    let from_centre = [corner[0] - plan.projection.centre_x_px, corner[1] - plan.projection.centre_y_px];
    let mut words: Vec<u32> = corner.into_iter().chain(from_centre).map(f32::to_bits).collect();
    words.extend([plan.region.width() as u32, plan.region.height() as u32]);
    words.reserve((plan.items.len() + 1) * size_of::<Item>() / 4);
    let mut order: Vec<u64> = plan.items.iter().enumerate().map(|(index, placed)| sort_key(placed, index)).collect();
    order.sort_unstable();
    let (mut groups, mut count) = (Vec::new(), 0);
    for slab in order.chunks(order.len() / SLABS + 1) {
        let mut members: [Vec<Item>; GROUPS.len()] = Default::default();
        for item in slab.iter().map(|key| plan.items[*key as u32 as usize].item) {
            members[GROUPS[1..].iter().filter(|most| **most >= item.triangles).count()].push(item);
        }
        for (most, items) in GROUPS.into_iter().zip(members) {
            words.extend_from_slice(bytemuck::cast_slice(&items));
            groups.push((most, count..count + items.len() as u32));
            count += items.len() as u32;
        }
    }
    // A binding must have room for one item, even when there is nothing to draw.
    words.extend([0; size_of::<Item>() / 4]);
    (words, groups)
}

fn record(
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &Pipelines,
    targets: &Targets,
    banks: &wgpu::BindGroup,
    region: Rect,
    groups: &[Batch],
) {
    let store = wgpu::StoreOp::Store;
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &targets.surfaces,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &targets.depths,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_viewport(0.0, 0.0, region.width() as f32, region.height() as f32, 0.0, 1.0);
    pass.set_pipeline(&pipelines.visibility);
    pass.set_bind_group(0, banks, &[]);
    for (most, items) in groups {
        pass.draw(0..3 * most, items.clone());
    }
    drop(pass);
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipelines.shading);
    pass.set_bind_group(0, banks, &[]);
    pass.set_bind_group(1, &targets.bindings, &[]);
    pass.dispatch_workgroups(region.width().div_ceil(8) as u32, region.height().div_ceil(8) as u32, 1);
}

impl Link {
    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }
}

impl Readback {
    pub fn wait(self, canvas: &dyn Canvas) -> Result<()> {
        self.link
            .device
            .poll(wgpu::PollType::Wait { submission_index: self.submission, timeout: None })
            .map_err(failed)?;
        self.mapped.recv().map_err(failed)?.map_err(failed)?;
        self.link.check()?;
        canvas.put(
            self.region,
            bytemuck::cast_slice(&self.buffer.get_mapped_range(..).map_err(failed)?),
            self.region.width(),
        );
        self.buffer.unmap();
        self.link.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner).push(self.buffer);
        Ok(())
    }
}
