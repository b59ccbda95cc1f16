//! OpenStreetMap PBF. Blocks are inflated and decoded in parallel, with no copy of their strings.
//!
//! Field numbers are those of `fileformat.proto` and `osmformat.proto`.

use std::io::Read;

use flate2::{Decompress, FlushDecompress, Status};
use glam::IVec2;
use rayon::prelude::*;

use super::osm::{self, Elements, Member};
use super::protobuf::{Malformed, Value, count, fields, packed, running_sums, table, zigzag};
use crate::city::tags::{Key, Tags};

// The format's own limits.
const MAX_HEADER_BYTES: u64 = 64 << 10;
const MAX_BLOCK_BYTES: u64 = 32 << 20;

const DAMAGED: &str = "the PBF data is damaged; download it again";
const CUT_SHORT: &str = "the PBF file is cut short; download it again";

pub fn read(mut input: impl Read + Send, height_property: Option<&str>) -> Result<Elements, String> {
    let blobs = std::iter::from_fn(|| next_blob(&mut input).transpose());
    let mut failed = false;
    let until_failure = blobs.take_while(|blob| !std::mem::replace(&mut failed, blob.is_err()));
    let mut blocks: Vec<_> = until_failure
        .enumerate()
        .par_bridge()
        .map(|(index, blob)| (index, blob.and_then(|blob| decode(blob, height_property))))
        .collect();
    blocks.sort_by_key(|block| block.0);
    Ok(Elements::concat(blocks.into_iter().map(|block| block.1).collect::<Result<_, _>>()?))
}

struct Blob {
    kind: Vec<u8>,
    bytes: Vec<u8>,
}

fn next_blob(input: &mut impl Read) -> Result<Option<Blob>, String> {
    let mut take = |length: u64| {
        let mut bytes = Vec::with_capacity(length as usize);
        input.by_ref().take(length).read_to_end(&mut bytes).map(|_| bytes).map_err(|cause| cause.to_string())
    };
    let header_length = match take(4)?[..] {
        [] => return Ok(None),
        [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
        _ => return Err(CUT_SHORT.into()),
    };
    let mut take_all = |length: u64, limit: u64| {
        let bytes = if length <= limit { take(length)? } else { return Err(DAMAGED.to_owned()) };
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(CUT_SHORT.to_owned()) }
    };
    let header = take_all(header_length, MAX_HEADER_BYTES)?;
    let ([_, kind, ..], [.., length]) = table::<4>(&header).map_err(|_| DAMAGED)?;
    Ok(Some(Blob { kind: kind.to_vec(), bytes: take_all(length, MAX_BLOCK_BYTES)? }))
}

fn decode(blob: Blob, height_property: Option<&str>) -> Result<Elements, String> {
    let ([_, raw, _, zlib, others @ ..], [_, _, raw_length, ..]) = table::<8>(&blob.bytes).map_err(|_| DAMAGED)?;
    if others.iter().any(|data| !data.is_empty()) {
        return Err("its blocks are not compressed with zlib; rewrite it with `osmium cat IN -o OUT.osm.pbf`".into());
    }
    let mut inflated = Vec::with_capacity(raw_length.min(MAX_BLOCK_BYTES) as usize + 1);
    if !zlib.is_empty() {
        let status = Decompress::new(true).decompress_vec(zlib, &mut inflated, FlushDecompress::Finish);
        status.ok().filter(|&status| status == Status::StreamEnd).ok_or(DAMAGED)?;
    }
    let bytes = if zlib.is_empty() { raw } else { &inflated };
    match &blob.kind[..] {
        b"OSMHeader" => check_features(bytes).map(|()| Elements::default()),
        b"OSMData" => read_block(bytes, height_property).map_err(|_| DAMAGED.into()),
        _ => Err(DAMAGED.into()),
    }
}

fn check_features(header: &[u8]) -> Result<(), String> {
    let mut unknown = None;
    fields(header, |field, value| {
        if let (4, Value::Bytes(feature)) = (field, value)
            && !matches!(feature, b"OsmSchema-V0.6" | b"DenseNodes" | b"LocationsOnWays")
        {
            unknown = Some(feature);
        }
        Ok(())
    })
    .map_err(|_| DAMAGED)?;
    match unknown {
        None => Ok(()),
        Some(b"HistoricalInformation") => {
            Err("it is a history file; take one moment from it with `osmium time-filter`".into())
        }
        Some(feature) => Err(format!("it needs the PBF feature {}, which facett lacks", feature.escape_ascii())),
    }
}

struct Block<'a> {
    /// Each string, and the key that it names if any.
    strings: Vec<(&'a str, Option<Key>)>,
    granularity_nanodeg: f64,
    offset_nanodeg: [f64; 2],
    tags: Tags<'a>,
    elements: Elements,
}

fn read_block(bytes: &[u8], height_property: Option<&str>) -> Result<Elements, Malformed> {
    let ([_, string_table, ..], [.., granularity, _, lat_offset, lon_offset]) = table::<21>(bytes)?;
    let mut block = Block {
        strings: Vec::new(),
        granularity_nanodeg: if granularity == 0 { 100.0 } else { granularity as f64 },
        offset_nanodeg: [lon_offset, lat_offset].map(|offset| offset as i64 as f64),
        tags: Tags::default(),
        elements: Elements::default(),
    };
    fields(string_table, |_, value| {
        let Value::Bytes(bytes) = value else { return Err(Malformed) };
        let text = str::from_utf8(bytes).unwrap_or_default();
        block.strings.push((text, Key::parse(text, height_property)));
        Ok(())
    })?;
    fields(bytes, |field, value| match (field, value) {
        (2, Value::Bytes(group)) => fields(group, |field, value| match (field, value) {
            (1, Value::Bytes(node)) => block.node(node),
            (2, Value::Bytes(nodes)) => block.dense_nodes(nodes),
            (3, Value::Bytes(way)) => block.way(way),
            (4, Value::Bytes(relation)) => block.relation(relation),
            _ => Ok(()),
        }),
        _ => Ok(()),
    })?;
    Ok(block.elements)
}

impl<'a> Block<'a> {
    fn node(&mut self, message: &[u8]) -> Result<(), Malformed> {
        let ([_, _, keys, values, ..], [_, id, .., lat, lon]) = table::<10>(message)?;
        self.read_tags(packed(keys).zip(packed(values)))?;
        self.add_node(zigzag(id), zigzag(lon), zigzag(lat));
        Ok(())
    }

    fn dense_nodes(&mut self, message: &[u8]) -> Result<(), Malformed> {
        let ([_, ids, .., lats, lons, tags], _) = table::<11>(message)?;
        let mut tags = packed(tags);
        for ((id, lon), lat) in running_sums(ids).zip(running_sums(lons)).zip(running_sums(lats)) {
            self.read_tags(std::iter::from_fn(|| Some((tags.next().filter(|&key| key != 0)?, tags.next()?))))?;
            self.add_node(id, lon, lat);
        }
        Ok(())
    }

    fn way(&mut self, message: &[u8]) -> Result<(), Malformed> {
        let ([_, _, keys, values, .., ids, lats, lons], [_, id, ..]) = table::<11>(message)?;
        self.read_tags(packed(keys).zip(packed(values)))?;
        let mut nodes = Vec::with_capacity(count(ids));
        if lats.is_empty() {
            nodes.extend(running_sums(ids));
        } else {
            let places = running_sums(lons).zip(running_sums(lats)).map(|(lon, lat)| self.place(lon, lat));
            nodes.extend(places.map(|place| place.map_or(osm::NO_NODE, osm::inline_node)));
        }
        self.elements.add_way(id as i64, nodes, &self.tags);
        Ok(())
    }

    fn relation(&mut self, message: &[u8]) -> Result<(), Malformed> {
        const WAY: u64 = 1;
        let ([_, _, keys, values, .., roles, ids, kinds], [_, id, ..]) = table::<11>(message)?;
        self.read_tags(packed(keys).zip(packed(values)))?;
        if self.tags.is_multipolygon() {
            let ways = running_sums(ids).zip(packed(roles)).zip(packed(kinds)).filter(|&(_, kind)| kind == WAY);
            let members = ways.map(|((way, role), _)| Ok(Member { way, inner: self.string(role)?.0 == "inner" }));
            let members = members.collect::<Result<_, _>>()?;
            self.elements.add_multipolygon(id as i64, members, &self.tags);
        }
        Ok(())
    }

    fn add_node(&mut self, id: i64, lon: i64, lat: i64) {
        if let Some(place) = self.place(lon, lat) {
            self.elements.add_node(id, place, &self.tags);
        }
    }

    fn place(&self, lon: i64, lat: i64) -> Option<IVec2> {
        let degrees =
            |axis: usize, steps: i64| (self.offset_nanodeg[axis] + self.granularity_nanodeg * steps as f64) * 1e-9;
        osm::place(degrees(0, lon), degrees(1, lat))
    }

    fn read_tags(&mut self, pairs: impl Iterator<Item = (u64, u64)>) -> Result<(), Malformed> {
        self.tags.clear();
        for (key, value) in pairs {
            if let (_, Some(key)) = self.string(key)? {
                self.tags.push(key, self.string(value)?.0);
            }
        }
        Ok(())
    }

    fn string(&self, index: u64) -> Result<(&'a str, Option<Key>), Malformed> {
        self.strings.get(index as usize).copied().ok_or(Malformed)
    }
}
