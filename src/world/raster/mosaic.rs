//! Fields over the whole world, built a tile at a time and cached.

use super::{Bounds, Field, Grid};
use crate::cache::{Cache, Weigh};

const TILE_SHIFT: u32 = 5;
const TILE_NODES: usize = 1 << TILE_SHIFT;

/// `None` where every value is the default.
struct Tile<T>(Option<Field<T>>);

impl<T> Weigh for Tile<T> {
    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |field| size_of_val(field.values.as_slice()))
    }
}

pub struct Mosaic<T>(Cache<Grid, Tile<T>>);

impl<T: Copy + Default> Mosaic<T> {
    pub fn new(cache_bytes: usize) -> Self {
        Self(Cache::new(cache_bytes))
    }

    /// The field on `grid`, from the tiles that `build` makes. `None` if it makes none there.
    pub fn window(&self, grid: Grid, build: impl Fn(Grid) -> Option<Field<T>>) -> Option<Field<T>> {
        let tiles = |first: i64, nodes: usize| first >> TILE_SHIFT..=(first + nodes as i64 - 1) >> TILE_SHIFT;
        let mut window = None;
        for y in tiles(grid.y, grid.height).map(|tile| tile << TILE_SHIFT) {
            for x in tiles(grid.x, grid.width).map(|tile| tile << TILE_SHIFT) {
                let key = Grid { shift: grid.shift, x, y, width: TILE_NODES, height: TILE_NODES };
                if let Some(tile) = &self.0.get(key, || Tile(build(key))).0 {
                    paste(tile, window.get_or_insert_with(|| Field::filled(grid, T::default())));
                }
            }
        }
        window
    }

    /// A window that spans `grid`, on a field that `build` makes at one `shift` and only where `occupied` says.
    /// Coarser lattices pick their nodes from that one.
    pub fn spanning(
        &self,
        grid: Grid,
        shift: i32,
        occupied: &dyn Fn(Bounds) -> bool,
        build: &dyn Fn(Grid) -> Field<T>,
    ) -> Option<Field<T>> {
        let grid = grid.coarsened_to(shift);
        if !occupied(grid.bounds()) {
            return None;
        }
        self.window(grid, |tile| {
            if tile.shift == shift {
                return occupied(tile.bounds()).then(|| build(tile));
            }
            let finer = self.spanning(tile.halved(), shift, occupied, build)?;
            Some(Field::from_fn(tile, |column, row| finer.get(column * 2, row * 2)))
        })
    }
}

fn paste<T: Copy>(from: &Field<T>, into: &mut Field<T>) {
    let (source, target) = (from.grid, into.grid);
    let left = source.x.max(target.x);
    let width = ((source.x + source.width as i64).min(target.x + target.width as i64) - left) as usize;
    for y in source.y.max(target.y)..(source.y + source.height as i64).min(target.y + target.height as i64) {
        let row = &from.row((y - source.y) as usize)[(left - source.x) as usize..][..width];
        into.row_mut((y - target.y) as usize)[(left - target.x) as usize..][..width].copy_from_slice(row);
    }
}
