//! Users' changes to buildings and parts: colour, height, or away altogether.

use rustc_hash::FxHashSet;

use crate::city::{Building, City, Edit, Solid};
use crate::error::Result;

/// In order. A building's source stands for all its solids, and a part's for that part.
pub fn apply_edits(city: &mut City, edits: &[Edit]) -> Result<()> {
    if edits.is_empty() {
        return Ok(());
    }
    let solids = city.buildings.iter().flat_map(|building| &building.solids).map(|solid| solid.source.as_str());
    let known: FxHashSet<&str> = city.buildings.iter().map(|building| building.source.as_str()).chain(solids).collect();
    let mut sources = edits.iter().flat_map(|edit| &edit.sources);
    if let Some((_, error)) = sources.find(|(source, _)| !known.contains(source.as_str())) {
        return Err(error.clone());
    }
    for edit in edits {
        let named: FxHashSet<&str> = edit.sources.iter().map(|(source, _)| source.as_str()).collect();
        city.buildings.iter_mut().for_each(|building| apply(edit, &named, building));
    }
    city.buildings.retain(|building| !building.solids.is_empty());
    Ok(())
}

fn apply(edit: &Edit, named: &FxHashSet<&str>, building: &mut Building) {
    let whole = named.contains(building.source.as_str());
    let chosen = |solid: &Solid| whole || named.contains(solid.source.as_str());
    if edit.hide {
        return building.solids.retain(|solid| !chosen(solid));
    }
    let top_m = building.solids.iter().map(|solid| solid.height_m).fold(0.0, f64::max);
    let lone = building.solids.len() == 1;
    for solid in building.solids.iter_mut().filter(|solid| chosen(solid)) {
        if let Some(color) = edit.color {
            (solid.wall.color, solid.roof.finish.color) = (color, color);
        }
        let Some(height_m) = edit.height_m else { continue };
        // A building of parts is stretched, so that they stay stacked. One solid just gets another top.
        let stretch = height_m / if whole { top_m } else { solid.height_m };
        if (whole && !lone) || height_m <= solid.min_height_m {
            solid.min_height_m *= stretch;
        }
        solid.height_m = if whole { solid.height_m / top_m * height_m } else { height_m };
        solid.roof.height_m = (solid.roof.height_m * stretch.min(1.0)).min(solid.height_m - solid.min_height_m);
        solid.height_guessed = false;
    }
}
