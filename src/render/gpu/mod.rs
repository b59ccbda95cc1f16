//! The wgpu back end: the banks stay on the device, and several frames may be in flight.

mod pipelines;
mod region;
mod source;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use pipelines::{BUFFERS, PIXELS, Pipelines, SCRATCH};
use region::Region;
use wgpu::BufferUsages;

use super::canvas::{Canvas, TRUTH_WORDS};
use super::layout::Rect;
use super::plan::{Output, Plan, Planner};
use crate::error::{Error, Result};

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
    buffers: [wgpu::Buffer; BUFFERS],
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
        let region = Region::new(plan);
        let [shapes, maps, shadows] = planner.changed();
        self.mirror(0, banks.frame.words, std::slice::from_ref(&(0..plan.frame.len())))?;
        self.mirror(1, banks.shapes.words, shapes)?;
        self.mirror(2, banks.maps.words, maps)?;
        self.mirror(3, banks.shadows.words, shadows)?;
        self.mirror(4, &region.words, std::slice::from_ref(&(0..region.words.len())))?;
        self.mirror(5, &region.bins, std::slice::from_ref(&(0..region.bins.len())))?;
        let words = if plan.output == Output::Truth { TRUTH_WORDS } else { 1 };
        let bytes = (4 * words * plan.region.width() * plan.region.height()) as u64;
        self.make_room(SCRATCH, region.scratch_bytes)?;
        self.make_room(PIXELS, bytes)?;

        let device = &self.link.device;
        let known = self.pipelines.iter().position(|pipelines| pipelines.output == plan.output).unwrap_or_else(|| {
            self.pipelines.push(Pipelines::new(device, plan.output));
            self.pipelines.len() - 1
        });
        let mut encoder = self.pipelines[known].record(device, &self.buffers, plan);
        let mut spares = self.link.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares.iter().position(|spare| spare.size() == bytes).map(|index| spares.swap_remove(index));
        let buffer = spare.unwrap_or_else(|| buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        drop(spares);
        encoder.copy_buffer_to_buffer(&self.buffers[PIXELS], 0, &buffer, 0, bytes);
        let submission = self.queue.submit([encoder.finish()]);
        self.link.check()?;
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Ok(Readback { link: self.link.clone(), region: plan.region, buffer, submission, mapped })
    }

    /// Says whether the buffer had to be replaced by an empty one.
    fn make_room(&mut self, slot: usize, bytes: u64) -> Result<bool> {
        if bytes > self.bank_bytes() {
            let (needed, allowed) = (bytes >> 20, self.bank_bytes() >> 20);
            return Err(failed(format_args!("this view needs a buffer of {needed} MB, and it allows {allowed}")));
        }
        let too_small = bytes > self.buffers[slot].size();
        if too_small {
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
            self.buffers[slot] = buffer(&self.link.device, (2 * bytes).min(self.bank_bytes()), usage);
        }
        Ok(too_small)
    }

    fn mirror(&mut self, slot: usize, words: &[u32], changed: &[Range<usize>]) -> Result<()> {
        let everything = 0..words.len();
        let emptied = self.make_room(slot, size_of_val(words) as u64)?;
        for range in if emptied { std::slice::from_ref(&everything) } else { changed } {
            self.queue.write_buffer(
                &self.buffers[slot],
                4 * range.start as u64,
                bytemuck::cast_slice(&words[range.clone()]),
            );
        }
        Ok(())
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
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
