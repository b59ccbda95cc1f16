//! A plan's items as the shader reads them: nearest first, and listed for each small square of the picture.

use bytemuck::{Pod, Zeroable};

use crate::render::layout::{Item, Rect};
use crate::render::plan::Plan;
use crate::render::raster::sort_key;

/// The side of a square.
pub const BIN_PX: u32 = 32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    /// The top left corner, from the picture's and from the principal point.
    corner_px: [f32; 2],
    from_centre_px: [f32; 2],
    size_px: [u32; 2],
    count: u32,
    nearest_depth: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    item: Item,
    /// Its first and last pixels, from the region's corner.
    bounds: [[u16; 2]; 2],
    nearest_depth: f32,
    /// Where its part of the scratch buffer starts, in pairs of words.
    scratch: u32,
}

pub struct Region {
    /// The header, then the entries.
    pub words: Vec<u32>,
    /// Where each square's list starts and where the last one ends, then the lists of entries' numbers.
    pub bins: Vec<u32>,
    pub scratch_bytes: u64,
}

impl Region {
    pub fn new(plan: &Plan) -> Self {
        let (region, lens) = (plan.region, &plan.projection);
        let header = Header {
            corner_px: [region.left as f32, region.top as f32],
            from_centre_px: [region.left as f32 - lens.centre_x_px, region.top as f32 - lens.centre_y_px],
            size_px: [region.width() as u32, region.height() as u32],
            count: plan.items.len() as u32,
            nearest_depth: lens.nearest_depth,
        };
        let mut order: Vec<u64> =
            plan.items.iter().enumerate().map(|(index, placed)| sort_key(placed, index)).collect();
        order.sort_unstable();
        let mut pairs = 0;
        let entry = |key: &u64| {
            let (placed, scratch) = (&plan.items[*key as u32 as usize], pairs as u32);
            pairs += u64::from(2 + placed.item.triangles + 2 * placed.item.vertices);
            let Rect { left, top, right, bottom } = placed.rect;
            let bounds = [[left, top], [right - 1, bottom - 1]]
                .map(|[x, y]| [(x - region.left) as u16, (y - region.top) as u16]);
            Entry { item: placed.item, bounds, nearest_depth: placed.nearest_depth, scratch }
        };
        let entries: Vec<Entry> = order.iter().map(entry).collect();
        // A binding must have room for one entry, even when there is nothing to draw.
        let spare = [0; size_of::<Entry>() / 4];
        let words = [bytemuck::cast_slice(&[header]), bytemuck::cast_slice(&entries), &spare].concat();
        Self { words, bins: bins(&entries, header.size_px), scratch_bytes: 8 * (pairs + 1) }
    }
}

/// A counting sort, which keeps each list in the entries' order.
fn bins(entries: &[Entry], size_px: [u32; 2]) -> Vec<u32> {
    let [columns, rows] = size_px.map(|side_px| side_px.div_ceil(BIN_PX) as usize);
    let touched = |entry: &Entry| {
        let [[left, top], [right, bottom]] =
            entry.bounds.map(|corner| corner.map(|px| usize::from(px) / BIN_PX as usize));
        (top..bottom + 1).map(move |row| row * columns + left..row * columns + right + 1)
    };
    let mut words = vec![0; columns * rows + 1];
    entries.iter().flat_map(touched).for_each(|bins| words[bins].iter_mut().for_each(|count| *count += 1));
    let mut end = words.len() as u32;
    for word in &mut words {
        end += *word;
        *word = end;
    }
    words.resize(end as usize, 0);
    for (number, entry) in entries.iter().enumerate().rev() {
        for bin in touched(entry).flatten() {
            words[bin] -= 1;
            let place = words[bin] as usize;
            words[place] = number as u32;
        }
    }
    words
}
