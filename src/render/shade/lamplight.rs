//! What lights a building at night, but for its rooms: the street's lamps, floodlights, and glass that glows.

use super::Shader;
use super::face::Face;
use super::wall::OnWall;
use crate::city::Pattern;
use crate::lanes::{F, Lanes, V3};

pub(super) const FLOODLIGHT: [f32; 3] = [0.36, 0.28, 0.17];

impl<L: Lanes> Shader<'_, L> {
    /// The street's lamps on a wall, and floodlights on tall halls, spires and monuments, and on the crowns of some towers.
    #[inline(always)]
    pub(super) fn lamplight_on(self, face: &Face<L>, at: &OnWall<L>) -> V3<L> {
        let is_monumental = face.is(Pattern::Hall) | face.is(Pattern::Monument);
        // A broad, blank wall would glow like a screen.
        let slimness = ((at.height_m / at.length_m).ramp(1.0, 8.0) * 0.9 + 0.5)
            .max(face.is(Pattern::Monument).keep(at.length_m.ramp(12.0, 5.0) * 0.7 + 0.5));
        let floodlight = is_monumental.keep(
            at.height_m.ramp(14.0, 24.0).max(face.is(Pattern::Monument).keep(at.height_m.ramp(4.5, 12.0)))
                * slimness
                * (1.3 - (at.y_m / at.height_m).saturate() * (at.height_m.ramp(160.0, 80.0) * 0.35 + 0.8)),
        );
        let is_crowned = at.height_m.gt(140.0) & face.seed.field(8, 2).lt(2.0);
        let crown = is_crowned.keep((at.height_m - at.y_m).ramp(30.0, 0.0).squared());
        // A bridge's lamps only graze its sides, and sheds stand back from the street. Dark piers would look like dashes.
        let on_bridge = at.height_m.ramp(3.0, 4.5) * 2.0 + 0.45;
        (self.street_light(at.y_m)
            * face.is(Pattern::Deck).select(on_bridge, face.is(Pattern::Plain).select(0.45, 1.0))
            + self.l.v3(FLOODLIGHT).mix(self.l.v3([1.0, 1.05, 1.15]), at.height_m.ramp(150.0, 210.0))
                * (floodlight * self.flooded(face) * self.env.lights())
            + self.l.v3([0.6, 0.52, 0.38]) * crown)
            * self.env.lights()
    }

    /// Floodlights are stronger on one side, which keeps a tower round.
    #[inline(always)]
    pub(super) fn flooded(self, face: &Face<L>) -> F<L> {
        face.normal.dot(self.env.moon()) * 0.65 + 1.0
    }

    /// The light that comes through a glass roof.
    #[inline(always)]
    pub(super) fn lantern(self, face: &Face<L>) -> V3<L> {
        self.l.v3([0.1, 0.075, 0.04]) * face.is(Pattern::Lantern).keep(self.env.lights())
    }

    /// On a wall, so far above the street.
    #[inline(always)]
    pub(super) fn street_light(self, height_m: F<L>) -> V3<L> {
        self.l.v3([0.2, 0.13, 0.065]) * (1.0 / (height_m.abs() * (height_m.abs() * 0.012 + 0.12) + 1.0))
    }
}
