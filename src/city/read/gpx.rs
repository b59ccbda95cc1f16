//! GPX tracks and routes. Their heights and times are too often broken to be of use, and are never parsed.

use std::io::BufRead;

use super::xml::{self, Step, attributes, number};
use crate::geo::LonLat;

/// Each segment of each track; or, if there are none, each route.
pub fn read(input: impl BufRead) -> Result<Vec<Vec<LonLat>>, String> {
    let (mut tracks, mut routes) = (vec![Vec::new()], vec![Vec::new()]);
    xml::walk(input, "gpx", |step| {
        let Step::Open(element) = step else { return Ok(()) };
        let name = element.local_name().into_inner();
        let lines = if name.starts_with("trk") { &mut tracks } else { &mut routes };
        match name {
            "trkseg" | "rte" => lines.push(Vec::new()),
            "trkpt" | "rtept" => {
                let [lon, lat] = attributes(element, ["lon", "lat"])?;
                let place = LonLat::checked(number("lon", lon.as_deref())?, number("lat", lat.as_deref())?)?;
                // Receivers log 0, 0 until they have a fix.
                lines
                    .last_mut()
                    .into_iter()
                    .for_each(|line| line.extend((place != LonLat::default()).then_some(place)));
            }
            _ => {}
        }
        Ok(())
    })?;
    let mut lines = if tracks.iter().all(Vec::is_empty) { routes } else { tracks };
    lines.retain(|line| !line.is_empty());
    Ok(lines)
}
