//! Small maps drawn in metres, and written in each format that facett reads.

use std::io::Write;

use facett::city::{self, Building, City, CitySpec};
use facett::geo::Frame;
use glam::DVec2;
use serde_json::{Value, json};

/// WGS84's degrees at 50° N, from tables.
const METRES_PER_DEG: DVec2 = DVec2::new(71_695.75, 111_229.06);
const ORIGIN: DVec2 = DVec2::new(10.0, 50.0);

pub type Ring = Vec<(f64, f64)>;

pub fn rectangle(west: f64, south: f64, east: f64, north: f64) -> Ring {
    vec![(west, south), (east, south), (east, north), (west, north)]
}

pub fn degrees(metres: (f64, f64)) -> DVec2 {
    units(metres).as_dvec2() / 1e7
}

fn units(metres: (f64, f64)) -> glam::IVec2 {
    ((ORIGIN + DVec2::from(metres) / METRES_PER_DEG) * 1e7).round().as_ivec2()
}

/// `key=value` with `|` between.
fn pairs(tags: &str) -> impl Iterator<Item = (&str, &str)> {
    tags.split('|').filter_map(|pair| pair.split_once('='))
}

fn object(tags: &str) -> Value {
    pairs(tags).collect()
}

/// Nodes, ways and relations are each numbered from 1.
#[derive(Default, Clone)]
pub struct Map {
    nodes: Ring,
    ways: Vec<(Vec<usize>, String)>,
    relations: Vec<(Vec<(usize, &'static str)>, String)>,
}

impl Map {
    pub fn way(mut self, tags: &str, points: &[(f64, f64)]) -> Self {
        let mut id_of = |point: &(f64, f64)| {
            if !self.nodes.contains(point) {
                self.nodes.push(*point);
            }
            self.nodes.iter().position(|node| node == point).unwrap() + 1
        };
        let ids = points.iter().map(&mut id_of).collect();
        self.ways.push((ids, tags.into()));
        self
    }

    pub fn area(self, tags: &str, ring: &[(f64, f64)]) -> Self {
        self.way(tags, &[ring, &ring[..1]].concat())
    }

    pub fn multipolygon(mut self, tags: &str, members: &[(usize, &'static str)]) -> Self {
        self.relations.push((members.to_vec(), format!("type=multipolygon|{tags}")));
        self
    }

    pub fn city(&self) -> City {
        read("map.osm", self.xml()).unwrap().1
    }

    pub fn xml(&self) -> String {
        let tags = |tags: &str| -> String {
            pairs(tags)
                .map(|(key, value)| format!(r#"<tag k="{key}" v="{}"/>"#, quick_xml::escape::escape(value)))
                .collect()
        };
        let mut text = "<?xml version='1.0' encoding='UTF-8'?>\n<osm version=\"0.6\">\n".to_owned();
        for (id, place) in (1..).zip(self.nodes.iter().copied().map(degrees)) {
            text += &format!("<node id=\"{id}\" lon=\"{}\" lat=\"{}\"/>\n", place.x, place.y);
        }
        for (id, (nodes, own)) in (1..).zip(&self.ways) {
            let nodes: String = nodes.iter().map(|node| format!("<nd ref=\"{node}\"/>")).collect();
            text += &format!("<way id=\"{id}\">{nodes}{}</way>\n", tags(own));
        }
        for (id, (members, own)) in (1..).zip(&self.relations) {
            let members: String = members
                .iter()
                .map(|(way, role)| format!(r#"<member type="way" ref="{way}" role="{role}"/>"#))
                .collect();
            text += &format!("<relation id=\"{id}\">{members}{}</relation>\n", tags(own));
        }
        text + "</osm>\n"
    }

    /// With `inline`, as Overpass answers `out geom`: no nodes, and no untagged ways.
    pub fn json(&self, inline: bool) -> String {
        let place =
            |node: &usize| json!({ "lon": degrees(self.nodes[node - 1]).x, "lat": degrees(self.nodes[node - 1]).y });
        let geometry = |way: usize| inline.then(|| self.ways[way - 1].0.iter().map(place).collect::<Vec<_>>());
        let nodes = (1..=self.nodes.len()).filter(|_| !inline);
        let nodes =
            nodes.map(|id| json!({ "type": "node", "id": id, "lon": place(&id)["lon"], "lat": place(&id)["lat"] }));
        let ways = (1..).zip(&self.ways).filter(|(_, way)| !(inline && way.1.is_empty())).map(|(id, (nodes, tags))| {
            json!({ "type": "way", "id": id, "nodes": nodes, "geometry": geometry(id), "tags": object(tags) })
        });
        let relations = (1..).zip(&self.relations).map(|(id, (members, tags))| {
            let member = |&(way, role): &(usize, &str)| json!({ "type": "way", "ref": way, "role": role, "geometry": geometry(way) });
            json!({ "type": "relation", "id": id, "members": members.iter().map(member).collect::<Vec<_>>(), "tags": object(tags) })
        });
        json!({ "version": 0.6, "elements": relations.chain(ways).chain(nodes).collect::<Vec<_>>() }).to_string()
    }

    /// As Overpass turbo exports it. Relations' members must be closed.
    pub fn features(&self) -> Vec<Value> {
        let path = |way: usize| -> Vec<_> {
            self.ways[way - 1].0.iter().map(|node| degrees(self.nodes[node - 1]).to_array()).collect()
        };
        let feature = |id: String, tags: &str, kind: &str, coordinates: Value| json!({ "type": "Feature", "id": id, "properties": object(tags), "geometry": { "type": kind, "coordinates": coordinates } });
        let ways = (1..).zip(&self.ways).filter(|(_, way)| !way.1.is_empty()).map(|(id, (nodes, tags))| {
            match nodes.first() == nodes.last() {
                true => feature(format!("way/{id}"), tags, "Polygon", json!([path(id)])),
                false => feature(format!("way/{id}"), tags, "LineString", json!(path(id))),
            }
        });
        let relations = (1..).zip(&self.relations).map(|(id, (members, tags))| {
            feature(
                format!("relation/{id}"),
                tags,
                "Polygon",
                members.iter().map(|member| json!(path(member.0))).collect(),
            )
        });
        ways.chain(relations).collect()
    }

    pub fn geojson(&self) -> String {
        serde_json::to_string_pretty(&json!({ "type": "FeatureCollection", "features": self.features() })).unwrap()
    }

    /// Written from `osmformat.proto`, with the ways before the nodes.
    pub fn pbf(&self, compressed: bool) -> Vec<u8> {
        let mut strings = vec![String::new()];
        let mut intern = |texts: Vec<&str>| {
            strings.extend(texts.iter().map(|&text| text.to_owned()));
            (strings.len() - texts.len()..strings.len()).flat_map(|index| varint(index as u64)).collect::<Vec<u8>>()
        };
        let mut group = Vec::new();
        let ways = (1..).zip(&self.ways).map(|(id, (nodes, tags))| (3, id, tags, nodes.clone(), Vec::new()));
        let relations = (1..).zip(&self.relations).map(|(id, (members, tags))| {
            let (ways, roles) = members.iter().copied().unzip();
            (4, id, tags, ways, roles)
        });
        for (kind, id, tags, members, roles) in ways.chain(relations) {
            let (keys, values) = pairs(tags).unzip();
            let ids = deltas(members.iter().map(|&id| id as i64));
            let rest = match kind {
                3 => field(8, &ids),
                _ => [field(8, &intern(roles)), field(9, &ids), field(10, &vec![1; members.len()])].concat(),
            };
            group.extend(field(
                kind,
                &[number(1, id), field(2, &intern(keys)), field(3, &intern(values)), rest].concat(),
            ));
        }
        let axis = |axis: usize| deltas(self.nodes.iter().map(|&node| units(node)[axis].into()));
        let dense = [field(1, &deltas(1..=self.nodes.len() as i64)), field(8, &axis(1)), field(9, &axis(0))].concat();
        let table = field(1, &strings.iter().flat_map(|text| field(1, text.as_bytes())).collect::<Vec<_>>());
        let blob = |kind: &str, block: Vec<u8>| {
            let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            zlib.write_all(&block).unwrap();
            let blob = match compressed {
                true => [number(2, block.len() as u64), field(3, &zlib.finish().unwrap())].concat(),
                false => field(1, &block),
            };
            let header = [field(1, kind.as_bytes()), number(3, blob.len() as u64)].concat();
            [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat()
        };
        let data = [group, field(2, &dense)].map(|group| blob("OSMData", [table.clone(), field(2, &group)].concat()));
        [blob("OSMHeader", field(4, b"OsmSchema-V0.6")), data.concat()].concat()
    }
}

fn varint(value: u64) -> Vec<u8> {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 128], varint(value >> 7)].concat() }
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn field(number: u64, bytes: &[u8]) -> Vec<u8> {
    [&varint(number << 3 | 2)[..], &varint(bytes.len() as u64), bytes].concat()
}

fn deltas(values: impl Iterator<Item = i64>) -> Vec<u8> {
    let steps = values.scan(0, |last, value| Some(value - std::mem::replace(last, value)));
    steps.flat_map(|step| varint(((step << 1) ^ (step >> 63)) as u64)).collect()
}

pub fn read(name: &str, contents: impl AsRef<[u8]>) -> facett::Result<(Frame, City)> {
    read_with(name, contents, CitySpec::default())
}

pub fn read_with(name: &str, contents: impl AsRef<[u8]>, spec: CitySpec) -> facett::Result<(Frame, City)> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    city::load(&CitySpec { footprints: vec![folder.path().join(name)], ..spec }).map(Option::unwrap)
}

#[track_caller]
pub fn building<'a>(city: &'a City, source: &str) -> &'a Building {
    city.buildings.iter().find(|building| building.source == source).expect(source)
}

/// A little of everything.
pub fn village() -> Map {
    Map::default()
        .area("building=house|height=9|roof:shape=hipped|name=Café \"Ünï\" & 부산", &rectangle(0.0, 0.0, 12.0, 8.0))
        .area("", &rectangle(30.0, 0.0, 70.0, 40.0))
        .area("", &rectangle(40.0, 10.0, 60.0, 30.0))
        .area("building=yes|building:levels=4", &rectangle(0.0, 50.0, 30.0, 70.0))
        .area("building:part=yes|height=31", &rectangle(2.0, 52.0, 10.0, 60.0))
        .area("natural=water", &rectangle(-90.0, 0.0, -20.0, 60.0))
        .way("highway=primary|lanes=3|bridge=yes", &[(-100.0, -10.0), (100.0, -10.0)])
        .multipolygon("building=apartments|height=18", &[(2, "outer"), (3, "inner")])
}
