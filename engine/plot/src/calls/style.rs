//! Parses style arguments: colours, line styles, markers and fonts.

use crate::arguments::choose;
use crate::color::{Color, ColorMap};
use crate::figure::{Label, Marker, Stroke};
use crate::{Arguments, Error, Result, Value};

const DASHED: &[f64] = &[3.7, 1.6];
const DASH_DOT: &[f64] = &[6.4, 1.6, 1.0, 1.6];
const DOTTED: &[f64] = &[1.0, 1.65];

/// A dash pattern, or `None` for no line. In `LINE_STYLES` the symbols come first, each before its own prefixes.
type Dashes = Option<&'static [f64]>;
const LINE_STYLES: [(&str, Dashes); 11] = [
    ("--", Some(DASHED)),
    ("-.", Some(DASH_DOT)),
    ("-", Some(&[])),
    (":", Some(DOTTED)),
    ("solid", Some(&[])),
    ("dashed", Some(DASHED)),
    ("dashdot", Some(DASH_DOT)),
    ("dotted", Some(DOTTED)),
    ("none", None),
    ("None", None),
    ("", None),
];

pub const MARKERS: [(&str, Marker); 15] = [
    ("o", Marker::Circle(1.0)),
    (".", Marker::Circle(0.5)),
    (",", Marker::Circle(0.1)),
    ("s", Marker::Polygon(4, 45.0)),
    ("D", Marker::Polygon(4, 90.0)),
    ("d", Marker::Polygon(4, 90.0)),
    ("^", Marker::Polygon(3, 90.0)),
    ("v", Marker::Polygon(3, 270.0)),
    ("<", Marker::Polygon(3, 180.0)),
    (">", Marker::Polygon(3, 0.0)),
    ("p", Marker::Polygon(5, 90.0)),
    ("h", Marker::Polygon(6, 90.0)),
    ("*", Marker::Star),
    ("+", Marker::Cross(0.0)),
    ("x", Marker::Cross(45.0)),
];

const FONT_SIZES: [(&str, f64); 5] =
    [("x-small", 6.94), ("small", 8.33), ("medium", 10.0), ("large", 12.0), ("x-large", 14.4)];

/// The line properties given by keywords or by a format string such as `'ro--'`.
#[derive(Clone, Copy, Default)]
pub struct LineStyle {
    pub color: Option<Color>,
    pub dashes: Option<Dashes>,
    pub marker: Option<Marker>,
    pub width: Option<f64>,
    pub alpha: Option<f64>,
}

impl LineStyle {
    pub fn of_keywords(args: &mut Arguments) -> Result<LineStyle> {
        Ok(LineStyle {
            color: args.keyword("color|c")?,
            dashes: args.choice("linestyle|ls", &LINE_STYLES)?,
            marker: None,
            width: args.keyword("linewidth|lw")?,
            alpha: alpha(args)?,
        })
    }

    /// Fills in, from a format string, the properties that the keywords did not set.
    pub fn or_format(self, format: &str) -> Result<LineStyle> {
        let mut style = LineStyle::default();
        let mut rest = format;
        // A single character is not read as a colour name: '1' is a marker, not the grey level white.
        if let Some(color) = Color::named(format).filter(|_| format.len() > 1) {
            style.color = Some(color);
            rest = "";
        }
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            if let Some((symbol, dashes)) = LINE_STYLES[..4].iter().find(|(symbol, _)| rest.starts_with(symbol)) {
                style.dashes = Some(*dashes);
                length = symbol.len();
            } else if let Some(color) = rest.get(..2).filter(|_| first == 'C').and_then(Color::named) {
                style.color = Some(color);
                length = 2;
            } else if let Some(color) = Color::of_letter(first) {
                style.color = Some(color);
            } else {
                style.marker = Some(choose("marker", &rest[..length], &MARKERS)?);
            }
            rest = &rest[length..];
        }
        let dashes = self.dashes.or(style.dashes).or(style.marker.map(|_| None));
        Ok(LineStyle { color: self.color.or(style.color), dashes, marker: self.marker.or(style.marker), ..self })
    }

    pub fn stroke(&self, default: Stroke) -> Option<Stroke> {
        let color = self.color.unwrap_or(default.color).with_alpha(self.alpha);
        Some(Stroke { color, width: self.width.unwrap_or(default.width), dashes: self.dashes.unwrap_or(Some(&[]))? })
    }
}

pub fn alpha(args: &mut Arguments) -> Result<Option<f64>> {
    match args.keyword::<f64>("alpha")? {
        Some(alpha) if !(0.0..=1.0).contains(&alpha) => {
            Err(Error::Value(format!("alpha ({alpha}) is outside 0-1 range")))
        }
        alpha => Ok(alpha),
    }
}

pub fn text(value: Option<Value>) -> Result<String> {
    match value {
        None => Ok(String::new()),
        Some(Value::Text(text)) => Ok(text),
        Some(_) => Err(Error::Unsupported("text is only supported as a string; use str() or an f-string".into())),
    }
}

pub fn font_size(args: &mut Arguments, default: f64) -> Result<f64> {
    match args.keyword("fontsize|size")? {
        None => Ok(default),
        Some(Value::Number(size @ 1.0..=1000.0)) => Ok(size),
        Some(Value::Text(name)) => choose("font size", &name, &FONT_SIZES),
        Some(_) => Err(Error::Value("a font size is a name, or a number from 1 to 1000".into())),
    }
}

pub fn label(args: &mut Arguments, name: &str, size: f64) -> Result<Label> {
    Ok(Label { text: text(args.next(name)?)?, size: font_size(args, size)? })
}

pub fn color_map(args: &mut Arguments, name: Option<String>, values: &[f64]) -> Result<ColorMap> {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let low = args.keyword("vmin")?.or_else(|| finite().reduce(f64::min)).unwrap_or(0.0);
    let high = args.keyword("vmax")?.or_else(|| finite().reduce(f64::max)).unwrap_or(low);
    if low > high {
        return Err(Error::Value("minvalue must be less than or equal to maxvalue".into()));
    }
    ColorMap::new(name.as_deref().unwrap_or("viridis"), [low, high])
}
