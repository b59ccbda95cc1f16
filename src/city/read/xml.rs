//! A streaming walk over an XML document, shared by the OpenStreetMap and GPX readers.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::MAX_NESTING;

pub enum Step<'a> {
    Open(&'a BytesStart<'a>),
    Text(&'a str),
    /// With the element's local name.
    Close(&'a str),
}

/// Visits everything inside a root element called `root`.
pub fn walk(input: impl BufRead, root: &str, mut visit: impl FnMut(Step) -> Result<(), String>) -> Result<(), String> {
    let mut reader = Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth, mut rooted) = (Vec::new(), 0, false);
    loop {
        buffer.clear();
        let step = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) if depth == 0 => {
                (depth, rooted) = (1, true);
                check_root(element.local_name().into_inner(), root)?;
                Ok(())
            }
            Ok(Event::Start(_)) if depth == MAX_NESTING => Err(format!("it nests more than {MAX_NESTING} deep")),
            Ok(Event::Start(element)) => {
                depth += 1;
                visit(Step::Open(&element))
            }
            Ok(Event::End(element)) => {
                depth -= 1;
                visit(Step::Close(element.local_name().into_inner()))
            }
            Ok(Event::Text(text)) => visit(Step::Text(&text)),
            Ok(Event::CData(text)) => visit(Step::Text(&text)),
            Ok(Event::Eof) if depth > 0 || !rooted => return Err(format!("it is cut short: </{root}> is missing")),
            Ok(Event::Eof) => return Ok(()),
            Ok(_) => Ok(()),
            Err(cause) => Err(explain(cause)),
        };
        step.map_err(|cause| format!("{cause} (near byte {})", reader.buffer_position()))?;
    }
}

/// quick-xml's own message is only the kind of fault, and its source the fault.
fn explain(error: impl std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {:.200}", cause.to_string()))
}

fn check_root(found: &str, expected: &str) -> Result<(), String> {
    match found.to_ascii_lowercase().as_str() {
        found if found == expected => Ok(()),
        "html" => Err("it is a web page, probably a server's error message; download the data again".into()),
        "gpx" => Err("it is a GPX track, which belongs in an [[overlay]] or a `follow` step".into()),
        "kml" => Err("it is KML; convert it with `ogr2ogr -f GeoJSON out.geojson in.kml`".into()),
        _ => Err(format!("its root element is <{found:.40}>, not <{expected}>")),
    }
}

/// The values of these attributes, read in one pass.
pub fn attributes<'a, const N: usize>(
    element: &'a BytesStart,
    names: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N], String> {
    let mut values = [const { None }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(explain)?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
            values[index] = Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(explain)?);
        }
    }
    Ok(values)
}

/// An attribute that must be there and be a number.
pub fn number<T: std::str::FromStr>(name: &str, value: Option<&str>) -> Result<T, String> {
    let value = value.ok_or_else(|| format!("an element lacks its `{name}`"))?;
    value.trim().parse().map_err(|_| format!("{name}=\"{value:.40}\" is not a number"))
}
