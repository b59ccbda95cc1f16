//! A small GeoParquet file in Overture's layout.

use std::sync::Arc;

use parquet::column::writer::ColumnWriter;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::map::{degrees, rectangle};

const SCHEMA: &str = "message buildings {
    required binary id (UTF8); required binary geometry; required double height;
    required group bbox { required double xmin; required double ymin; required double xmax; required double ymax; }
}";

/// Two row groups of one building each, a kilometre apart.
pub fn overture() -> Vec<u8> {
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(parse_message_type(SCHEMA).unwrap()), Default::default())
            .unwrap();
    for (id, x) in [("west", 0.0), ("east", 1000.0)] {
        let corners: Vec<_> = rectangle(x, 0.0, x + 20.0, 10.0).into_iter().cycle().take(5).map(degrees).collect();
        // Little-endian; a polygon; one ring; five points.
        let mut wkb = [&[1][..], [3u32, 1, 5].map(u32::to_le_bytes).as_flattened()].concat();
        wkb.extend(corners.iter().flat_map(|corner| corner.to_array()).flat_map(f64::to_le_bytes));
        let mut texts = [id.as_bytes().to_vec(), wkb].into_iter();
        let mut numbers = [12.5, corners[0].x, corners[0].y, corners[2].x, corners[2].y].into_iter();
        let mut group = file.next_row_group().unwrap();
        while let Some(mut column) = group.next_column().unwrap() {
            match column.untyped() {
                ColumnWriter::ByteArrayColumnWriter(writer) => {
                    writer.write_batch(&[texts.next().unwrap().into()], None, None)
                }
                ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(&[numbers.next().unwrap()], None, None),
                _ => unreachable!(),
            }
            .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}
