//! The ground's materials. Colours are albedos in sRGB, as an aerial photograph would show them with no haze.

use super::Ink;

pub const MEADOW: Ink = Ink::new([97, 113, 66], 80).wooded(2);
pub const DRY_GRASS: Ink = Ink::new([131, 128, 84], 85).wooded(1);
pub const ALPINE_GRASS: Ink = Ink::new([114, 110, 79], 150);
pub const STEPPE: Ink = Ink::new([158, 140, 102], 85);
pub const FAR_PLAIN: Ink = Ink::new([100, 112, 88], 0);
pub const SCRUB: Ink = Ink::new([88, 99, 60], 160).wooded(28);
pub const THICKET: Ink = Ink::new([70, 90, 48], 85).wooded(230);
pub const BROADLEAF: Ink = Ink::new([62, 83, 43], 85).wooded(255);
pub const CONIFER: Ink = Ink::new([47, 67, 43], 70).wooded(255);
pub const SCREE: Ink = Ink::new([128, 125, 112], 135);
pub const ROCK: Ink = Ink::new([128, 126, 106], 220);
pub const SHADE: Ink = Ink::new([50, 58, 48], 135);
pub const SNOW: Ink = Ink::new([232, 236, 241], 22);
pub const ICE: Ink = Ink::new([214, 226, 235], 40);
pub const SAND: Ink = Ink::new([186, 170, 138], 40);
pub const WET_SAND: Ink = Ink::new([138, 124, 99], 50);
pub const WETLAND: Ink = Ink::new([90, 104, 68], 130).wooded(8);

pub const GARDENS: Ink = Ink::new([99, 114, 72], 125).wooded(52);
pub const YARDS: Ink = Ink::new([112, 111, 108], 80).wooded(12);
/// Streets, trees and three kinds of roof. They differ little, so that they do not draw the eye from the real city.
pub const ROOFSCAPE: [Ink; 5] = [
    Ink::new([74, 77, 82], 20),
    Ink::new([80, 94, 70], 30),
    Ink::new([122, 119, 112], 30),
    Ink::new([132, 114, 100], 30),
    Ink::new([158, 155, 148], 30),
];
pub const FORECOURTS: Ink = Ink::new([148, 144, 137], 30).wooded(12);
pub const WHARF: Ink = Ink::new([150, 144, 130], 60);
pub const WORKS: Ink = Ink::new([136, 133, 126], 70);
pub const LAWN: Ink = Ink::new([99, 116, 70], 60);
pub const PARK: Ink = Ink::new([95, 116, 64], 70).wooded(72);
pub const CEMETERY: Ink = Ink::new([88, 110, 62], 100).wooded(120);
pub const ORCHARD: Ink = Ink::new([108, 120, 68], 70);
pub const FIELDS: [Ink; 6] = [
    Ink::new([156, 144, 98], 45),
    Ink::new([110, 128, 66], 45),
    Ink::new([128, 114, 86], 50),
    Ink::new([140, 140, 80], 45),
    Ink::new([92, 118, 60], 40),
    Ink::new([152, 136, 100], 50),
];
pub const FURROW: Ink = Ink::new([98, 88, 62], 45);
pub const PITCH: Ink = Ink::new([88, 114, 70], 25);
pub const COURTS: [Ink; 3] =
    [Ink::new([160, 100, 76], 25), Ink::new([88, 120, 100], 20), Ink::new([112, 116, 120], 25)];
pub const CROWN: Ink = Ink::new([62, 85, 44], 85);

pub const BALLAST: Ink = Ink::new([117, 107, 97], 70).road();
pub const SLEEPER: Ink = Ink::new([84, 75, 67], 40).road();
pub const STEEL: Ink = Ink::new([62, 58, 57], 0).road();
pub const DIRT: Ink = Ink::new([156, 142, 114], 65).road();
pub const PAVING: Ink = Ink::new([152, 148, 140], 28).road();
pub const SQUARE: Ink = Ink::new([150, 144, 132], 42).road();
pub const JOINT: Ink = Ink::new([112, 109, 103], 28).road();
pub const KERB: Ink = Ink::new([184, 181, 174], 25).road();
pub const KERB_FACE: Ink = Ink::new([122, 120, 116], 25).road();
pub const GUTTER: Ink = Ink::new([50, 50, 50], 30).road();
pub const GRIME: Ink = Ink::new([44, 44, 43], 60);
pub const PARKING: Ink = Ink::new([104, 104, 104], 36).road();
pub const LANE: Ink = Ink::new([104, 103, 102], 30).road();
pub const ASPHALT: Ink = Ink::new([90, 89, 89], 40).road();
pub const TYRE_MARKS: Ink = Ink::new([76, 76, 79], 40).road();
pub const FRESH_ASPHALT: Ink = Ink::new([77, 77, 79], 30).road();
pub const OLD_ASPHALT: Ink = Ink::new([100, 99, 97], 40).road();
pub const TAR: Ink = Ink::new([52, 52, 54], 20).road();
pub const IRON: Ink = Ink::new([70, 66, 63], 30).road();
pub const MARKING: Ink = Ink::new([216, 215, 208], 60).road();
pub const CHALK: Ink = Ink::new([222, 226, 216], 20);

pub const SEA: Ink = Ink::new([15, 48, 60], 0).wet();
pub const SHALLOWS: Ink = Ink::new([27, 66, 72], 20).wet();
pub const SHELF: Ink = Ink::new([76, 116, 108], 50).wet();
pub const LAKE: Ink = Ink::new([21, 46, 53], 0).wet();
pub const RIVER: Ink = Ink::new([29, 54, 57], 10).wet();
pub const STREAM: Ink = Ink::new([48, 70, 68], 30).wet();
pub const SILT: Ink = Ink::new([66, 70, 56], 90);
pub const POOL: Ink = Ink::new([66, 146, 166], 0).wet();
