//! Numbers, lengths, bearings and colours as mappers type them.

use crate::city::Color;

const FOOT_M: f64 = 0.3048;
const INCH_M: f64 = 0.0254;

/// With a decimal point or comma. Of a list such as `3;4`, the largest.
pub fn number(text: &str) -> Option<f64> {
    largest(text, decimal)
}

/// Metres unless it says otherwise. Of a list, the largest.
pub fn length_m(text: &str) -> Option<f64> {
    largest(text, |text| {
        let (value, unit) = split_unit(text)?;
        if let Some(inches) = unit.strip_prefix(['\'', '′', '’']).or_else(|| unit.strip_prefix("ft")) {
            return match inches.trim_matches(['.', ' ']) {
                "" => Some(value * FOOT_M),
                inches => split_unit(inches)
                    .filter(|(_, unit)| matches!(*unit, "" | "\"" | "''" | "″" | "”" | "in"))
                    .map(|(inches, _)| value * FOOT_M + inches * INCH_M),
            };
        }
        match unit.to_ascii_lowercase().trim_end_matches('.') {
            "" | "m" | "meter" | "meters" | "metre" | "metres" => Some(value),
            "cm" => Some(value / 100.0),
            "ft" | "foot" | "feet" => Some(value * FOOT_M),
            _ => None,
        }
    })
}

/// Degrees, or one of the sixteen compass points.
pub fn bearing_deg(text: &str) -> Option<f64> {
    const POINTS: [&str; 16] =
        ["n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"];
    decimal(text.trim_end_matches('°')).map(|degrees| degrees.rem_euclid(360.0)).or_else(|| {
        let words = ["north", "east", "south", "west"];
        let letters = words.iter().fold(squashed(text), |text, word| text.replace(word, &word[..1]));
        POINTS.iter().position(|point| *point == letters).map(|index| index as f64 * 22.5)
    })
}

/// A CSS colour, however its words are spaced. Of a list, the first.
pub fn color(text: &str) -> Option<Color> {
    let [red, green, blue, _] = match squashed(text).as_str() {
        // Common in maps, and not in CSS.
        "lightbrown" => [176, 142, 108, 0],
        "darkbrown" => [88, 66, 52, 0],
        "cream" => [236, 224, 196, 0],
        "sand" => [214, 196, 160, 0],
        "ochre" | "ocher" => [204, 160, 90, 0],
        "brick" | "terracotta" => [170, 92, 66, 0],
        "lightred" => [204, 124, 104, 0],
        name => csscolorparser::parse(name).ok()?.to_rgba8(),
    };
    Some([red, green, blue])
}

/// The first of a list, in lower case and with nothing between its words.
pub fn squashed(text: &str) -> String {
    text.chars().take_while(|&c| c != ';').filter(|c| !"_- ".contains(*c)).map(|c| c.to_ascii_lowercase()).collect()
}

fn largest(text: &str, parse: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    text.split(';').map(str::trim).filter(|item| !item.is_empty()).map(parse).reduce(|a, b| Some(a?.max(b?)))?
}

fn decimal(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok().filter(|value: &f64| value.is_finite())
}

fn split_unit(text: &str) -> Option<(f64, &str)> {
    let end = text.rfind(|c: char| c.is_ascii_digit()).filter(|&last| decimal(&text[..=last]).is_some());
    let end = end.map(|last| last + 1).or_else(|| text.find(|c: char| !c.is_ascii_digit() && !".,+-".contains(c)))?;
    Some((decimal(&text[..end])?, text[end..].trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_as_people_type_them() {
        let metric = [("12", 12.0), ("12 m", 12.0), ("12m", 12.0), ("12,5", 12.5), ("1.2e1", 12.0), ("7;9 M", 9.0)];
        let imperial = [("40 ft", 12.192), ("40'", 12.192), ("10'6\"", 3.2004), ("10 ft 6 in", 3.2004)];
        for (text, expected_m) in metric.into_iter().chain(imperial) {
            assert!((length_m(text).unwrap() - expected_m).abs() < 1e-9, "{text}");
        }
        for text in ["", "tall", "NaN", "inf", "12 storeys", "1,2,3", "3;x", "10'6 m", "é"] {
            assert_eq!(length_m(text), None, "{text}");
        }
    }

    #[test]
    fn bearings_in_degrees_letters_and_words() {
        for (text, expected_deg) in
            [("S", 180.0), ("wnw", 292.5), ("north-east", 45.0), ("-90", 270.0), ("12.5°", 12.5)]
        {
            assert_eq!(bearing_deg(text), Some(expected_deg), "{text}");
        }
    }
}
