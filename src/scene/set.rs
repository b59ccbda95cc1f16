//! `--set KEY=VALUE`: overrides merged into a scene's tree, and the file's keys that give way to them.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::Sources;
use crate::error::Result;

/// Deeper than any key of a scene.
const MAX_DEPTH: usize = 8;

/// Keys of one table that cannot stand together.
const RIVALS: [(&[&str], &str, &str); 5] = [
    (&["city"], "demo", "footprints"),
    (&["camera"], "fov_deg", "ortho_height_m"),
    (&["camera"], "position", "distance_m"),
    (&["camera", "position"], "altitude_m", "height_m"),
    (&["camera", "look_at"], "altitude_m", "height_m"),
];

/// Each override comes with its span among the sources.
pub fn apply<'a>(tree: &mut DeValue<'a>, overrides: &[(&'a str, Range<usize>)], sources: &Sources) -> Result<()> {
    for (text, span) in overrides {
        let fail = |message: &str| sources.locate(span.clone()).error(message);
        let (path, value) = text.split_once('=').ok_or_else(|| fail("expected KEY=VALUE, such as sky.hour=18.5"))?;
        let value = DeValue::parse(value.trim()).map_or(DeValue::String(value.trim().into()), Spanned::into_inner);
        let mut node = &mut *tree;
        for key in path.splitn(MAX_DEPTH, '.').map(str::trim) {
            node = child(node, key, span)
                .ok_or_else(|| fail(&format!("the scene has nothing that `{key}` could be in")))?;
        }
        *node = respanned(value, span).into_inner();
    }
    give_way(tree, sources);
    Ok(())
}

/// The value under a key or a list's index, made if it is missing, and marked as coming from `span`.
fn child<'t, 'a>(node: &'t mut DeValue<'a>, key: &'a str, span: &Range<usize>) -> Option<&'t mut DeValue<'a>> {
    let empty = || Spanned::new(span.clone(), DeValue::Table(DeTable::new()));
    let slot = match node {
        DeValue::Table(table) => table.entry(Spanned::new(span.clone(), key.into())).or_insert_with(empty),
        DeValue::Array(items) => items.as_mut().get_mut(key.parse::<usize>().ok()?)?,
        _ => return None,
    };
    *slot = Spanned::new(span.clone(), std::mem::replace(slot, empty()).into_inner());
    Some(slot.get_mut())
}

fn respanned<'a>(value: DeValue<'a>, span: &Range<usize>) -> Spanned<DeValue<'a>> {
    let inner = |item: Spanned<DeValue<'a>>| respanned(item.into_inner(), span);
    let value = match value {
        DeValue::Table(table) => DeValue::Table(
            table.into_iter().map(|(key, item)| (Spanned::new(span.clone(), key.into_inner()), inner(item))).collect(),
        ),
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(inner).collect()),
        plain => plain,
    };
    Spanned::new(span.clone(), value)
}

/// Drops the file's keys that conflict with overrides. Conflicts within either are left, to be reported.
fn give_way(tree: &mut DeValue, sources: &Sources) {
    let is_set = |table: &DeTable, key: &str| table.get(key).is_some_and(|value| !sources.is_in_first(&value.span()));
    for (path, first, second) in RIVALS {
        for (winner, loser) in [(first, second), (second, first)] {
            if let Some(table) = table_at(tree, path).filter(|table| is_set(table, winner) && !is_set(table, loser)) {
                // `demo = false` conflicts with nothing.
                if table.get(winner).is_some_and(|value| value.get_ref().as_bool() != Some(false)) {
                    table.remove(loser);
                }
            }
        }
    }
    // A position, a target and angles are one too many.
    const ANGLES: [&str; 2] = ["bearing_deg", "pitch_deg"];
    let is_aimed = |camera: &&mut DeTable| camera.contains_key("position") && camera.contains_key("look_at");
    let Some(camera) = table_at(tree, &["camera"]).filter(is_aimed) else { return };
    let losers: &[&str] =
        match (ANGLES.iter().any(|key| is_set(camera, key)), is_set(camera, "look_at"), is_set(camera, "position")) {
            (true, false, _) => &["look_at"],
            (true, true, false) => &["position"],
            (false, true, _) | (false, _, true) => &ANGLES,
            _ => &[],
        };
    losers.iter().for_each(|&key| drop(camera.remove(key)));
}

fn table_at<'t, 'a>(node: &'t mut DeValue<'a>, path: &[&str]) -> Option<&'t mut DeTable<'a>> {
    let DeValue::Table(table) = node else { return None };
    match path {
        [] => Some(table),
        [key, rest @ ..] => table_at(table.get_mut(*key)?.get_mut(), rest),
    }
}
