//! Colours and colour maps, by matplotlib's names.

use crate::arguments::{FromValue, choose};
use crate::{Result, Value};

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

const CYCLE_NAMES: [&str; 10] = ["blue", "orange", "green", "red", "purple", "brown", "pink", "gray", "olive", "cyan"];

impl Color {
    pub const BLACK: Color = Color([0, 0, 0, 255]);
    pub const WHITE: Color = Color([255; 4]);
    pub const CLEAR: Color = Color([0; 4]);

    /// The default colour of the nth series.
    pub fn of_cycle(index: usize) -> Color {
        colorous::CATEGORY10[index % CYCLE_NAMES.len()].into()
    }

    /// Builds a colour from three or four channels, each from 0 to 1.
    pub fn of_channels(channels: &[f64]) -> Color {
        Color(std::array::from_fn(|index| (channels.get(index).unwrap_or(&1.0) * 255.0).round() as u8))
    }

    pub fn of_letter(letter: char) -> Option<Color> {
        Some(Color::of_channels(&match letter {
            'b' => [0.0, 0.0, 1.0],
            'g' => [0.0, 0.5, 0.0],
            'r' => [1.0, 0.0, 0.0],
            'c' => [0.0, 0.75, 0.75],
            'm' => [0.75, 0.0, 0.75],
            'y' => [0.75, 0.75, 0.0],
            'k' => [0.0; 3],
            'w' => [1.0; 3],
            _ => return None,
        }))
    }

    pub fn named(name: &str) -> Option<Color> {
        if let Ok(grey) = name.parse::<f64>() {
            return (0.0..=1.0).contains(&grey).then(|| Color::of_channels(&[grey; 3]));
        }
        match name {
            "none" | "None" => Some(Color::CLEAR),
            _ if let Ok(letter) = name.parse() => Color::of_letter(letter),
            _ if let Some(Ok(index)) = name.strip_prefix('C').map(str::parse) => Some(Color::of_cycle(index)),
            _ if let Some(name) = name.strip_prefix("tab:") => {
                CYCLE_NAMES.iter().position(|&known| known == name).map(Color::of_cycle)
            }
            _ => csscolorparser::parse(name).ok().map(|color| Color(color.to_rgba8())),
        }
    }

    pub fn with_alpha(self, alpha: Option<f64>) -> Color {
        let Color([red, green, blue, opacity]) = self;
        Color([red, green, blue, (f64::from(opacity) * alpha.unwrap_or(1.0)).round() as u8])
    }
}

impl From<colorous::Color> for Color {
    fn from(colorous::Color { r, g, b }: colorous::Color) -> Color {
        Color([r, g, b, 255])
    }
}

impl FromValue for Color {
    const EXPECTED: &str = "a colour, such as 'red', 'C1', '#1f77b4' or (0.1, 0.2, 0.5)";

    fn from_value(value: Value) -> Option<Color> {
        match value {
            Value::Text(name) => Color::named(&name),
            Value::Array(array) if matches!(array.shape[..], [3 | 4]) => {
                array.elements.iter().all(|it| (0.0..=1.0).contains(it)).then(|| Color::of_channels(&array.elements))
            }
            _ => None,
        }
    }
}

impl FromValue for Vec<Color> {
    const EXPECTED: &str = "a colour, such as 'red', 'C1', '#1f77b4' or (0.1, 0.2, 0.5), or a list of colours";

    fn from_value(value: Value) -> Option<Vec<Color>> {
        match value {
            Value::Texts(names) => names.iter().map(|name| Color::named(name)).collect(),
            Value::Array(array) if let [_, channels @ (3 | 4)] = array.shape[..] => {
                Some(array.elements.chunks(channels).map(Color::of_channels).collect())
            }
            _ => Color::from_value(value).map(|color| vec![color]),
        }
    }
}

/// Maps the numbers of a range to colours.
#[derive(Clone)]
pub struct ColorMap {
    colors: Vec<Color>,
    pub range: [f64; 2],
}

const LEVELS: usize = 256;

#[derive(Clone, Copy)]
enum Ramp {
    Gradient(colorous::Gradient),
    /// Linear interpolation between colours, each with its position from 0 to 1.
    Stops(&'static [(f64, u32)]),
}

const RAMPS: &[(&str, Ramp)] = &[
    ("viridis", Ramp::Gradient(colorous::VIRIDIS)),
    ("plasma", Ramp::Gradient(colorous::PLASMA)),
    ("inferno", Ramp::Gradient(colorous::INFERNO)),
    ("magma", Ramp::Gradient(colorous::MAGMA)),
    ("cividis", Ramp::Gradient(colorous::CIVIDIS)),
    ("turbo", Ramp::Gradient(colorous::TURBO)),
    ("Blues", Ramp::Gradient(colorous::BLUES)),
    ("Greens", Ramp::Gradient(colorous::GREENS)),
    ("Greys", Ramp::Gradient(colorous::GREYS)),
    ("Oranges", Ramp::Gradient(colorous::ORANGES)),
    ("Purples", Ramp::Gradient(colorous::PURPLES)),
    ("Reds", Ramp::Gradient(colorous::REDS)),
    ("RdBu", Ramp::Gradient(colorous::RED_BLUE)),
    ("RdYlBu", Ramp::Gradient(colorous::RED_YELLOW_BLUE)),
    ("RdYlGn", Ramp::Gradient(colorous::RED_YELLOW_GREEN)),
    ("Spectral", Ramp::Gradient(colorous::SPECTRAL)),
    ("gray", Ramp::Stops(&[(0.0, 0x000000), (1.0, 0xffffff)])),
    ("binary", Ramp::Stops(&[(0.0, 0xffffff), (1.0, 0x000000)])),
    ("hot", Ramp::Stops(&[(0.0, 0x0b0000), (0.365, 0xff0000), (0.746, 0xffff00), (1.0, 0xffffff)])),
    ("bwr", Ramp::Stops(&[(0.0, 0x0000ff), (0.5, 0xffffff), (1.0, 0xff0000)])),
    ("coolwarm", Ramp::Stops(&[(0.0, 0x3b4cc0), (0.25, 0x8db0fe), (0.5, 0xdddddd), (0.75, 0xf49a7b), (1.0, 0xb40426)])),
    (
        "jet",
        Ramp::Stops(&[
            (0.0, 0x000080),
            (0.125, 0x0000ff),
            (0.375, 0x00ffff),
            (0.625, 0xffff00),
            (0.875, 0xff0000),
            (1.0, 0x800000),
        ]),
    ),
];

impl Ramp {
    fn at(self, place: f64) -> Color {
        match self {
            Ramp::Gradient(gradient) => gradient.eval_continuous(place).into(),
            Ramp::Stops(stops) => {
                let after = stops.partition_point(|&(stop, _)| stop < place).max(1);
                let [(start, from), (end, to)] = [stops[after - 1], stops[after]];
                let channel = |color: u32, shift: u32| f64::from(color >> shift & 255) / 255.0;
                let fraction = (place - start) / (end - start);
                Color::of_channels(
                    &[16, 8, 0].map(|at| channel(from, at) * (1.0 - fraction) + channel(to, at) * fraction),
                )
            }
        }
    }
}

impl ColorMap {
    /// A name that ends in `_r` gives the map reversed.
    pub fn new(name: &str, range: [f64; 2]) -> Result<ColorMap> {
        let ramp = choose("colour map", name.strip_suffix("_r").unwrap_or(name), RAMPS)?;
        let mut colors: Vec<Color> = (0..LEVELS).map(|level| ramp.at(level as f64 / (LEVELS - 1) as f64)).collect();
        if name.ends_with("_r") {
            colors.reverse();
        }
        Ok(ColorMap { colors, range })
    }

    pub fn color(&self, value: f64) -> Color {
        let [low, high] = self.range;
        // An empty range gives NaN, which the cast turns into level 0.
        let level = ((value - low) / (high - low) * LEVELS as f64) as usize;
        if value.is_finite() { self.colors[level.min(LEVELS - 1)] } else { Color::CLEAR }
    }
}
