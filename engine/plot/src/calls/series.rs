//! The methods of an axes that add something to draw.

use super::style::{self, LineStyle, MARKERS};
use crate::arguments::FromValue;
use crate::color::Color;
use crate::figure::{Axes, Axis, Figure, Image, Marker, Markers, Marks, Series, Stroke};
use crate::{Arguments, Array, Error, Result, Value};

const LINE_WIDTH: f64 = 1.5;
const MARKER_SIZE: f64 = 6.0;

/// Creates the series that a call adds, or returns `None` if the function is not a plotting method.
pub fn make(figure: &mut Figure, index: usize, args: &mut Arguments) -> Result<Option<Vec<Series>>> {
    let function = args.function.clone();
    let logs = match &*function {
        "semilogx" => [true, false],
        "semilogy" => [false, true],
        "loglog" => [true, true],
        "bar" | "hist" => [false, args.keyword("log")? == Some(true)],
        "barh" => [args.keyword("log")? == Some(true), false],
        _ => [false; 2],
    };
    for dimension in (0..2).filter(|&dimension| logs[dimension]) {
        for other in figure.sharing(index, dimension) {
            figure.axes[other].axis[dimension].is_log = true;
        }
    }
    let axes = &mut figure.axes[index];
    let mut made = match &*function {
        "plot" | "semilogx" | "semilogy" | "loglog" => plot(axes, args)?,
        "scatter" => vec![scatter(axes, args)?],
        "bar" | "hist" => vec![bars(axes, args, 1)?],
        "barh" => vec![bars(axes, args, 0)?],
        "fill_between" => vec![band(axes, args)?],
        "axvline" => rule(args, 0)?,
        "axhline" => rule(args, 1)?,
        "imshow" => vec![image(axes, args)?],
        "text" => vec![text(args)?],
        _ => return Ok(None),
    };
    let labels = match args.keyword("label")? {
        Some(Value::Texts(labels)) if labels.len() == made.len() => labels,
        label => vec![style::text(label)?; made.len()],
    };
    for (series, label) in made.iter_mut().zip(labels) {
        series.label = label;
    }
    // Axes that share a scale must map each category to the same coordinate.
    for dimension in 0..2 {
        let categories = figure.axes[index].axis[dimension].categories.clone();
        let others = figure.sharing(index, dimension);
        for other in figure.axes[others].iter_mut() {
            other.axis[dimension].categories.clone_from(&categories);
        }
    }
    Ok(Some(made))
}

impl From<Marks> for Series {
    fn from(marks: Marks) -> Series {
        Series { handle: 0, label: String::new(), marks, color_map: None }
    }
}

impl Axes {
    fn next_color(&mut self, is_line: bool) -> Color {
        let used = &mut self.colors_used[usize::from(is_line)];
        *used += 1;
        Color::of_cycle(*used - 1)
    }
}

impl Axis {
    /// Converts data to coordinates. Strings are categories, numbered in order of first appearance on this axis.
    fn coordinates(&mut self, value: Value) -> Result<Array> {
        let mut number = |name: String| {
            let known = self.categories.iter().position(|known| *known == name).unwrap_or(self.categories.len());
            self.categories.extend((known == self.categories.len()).then_some(name));
            known as f64
        };
        let elements = match value {
            Value::Array(array) if array.shape.is_empty() => array.elements,
            Value::Array(array) => return Ok(array),
            Value::Number(number) => vec![number],
            Value::Text(name) => vec![number(name)],
            Value::Texts(names) => names.into_iter().map(number).collect(),
            Value::None | Value::Handle(_) => return Err(Error::Value("the data must be numbers or strings".into())),
        };
        Ok(Array { shape: vec![elements.len()], elements, is_integer: false })
    }
}

impl Array {
    fn columns(&self) -> Result<Vec<Vec<f64>>> {
        let count = match self.shape[..] {
            [_] => 1,
            [_, count] => count,
            _ => return Err(Error::Value(format!("x and y can be no greater than 2D, but one has shape {self}"))),
        };
        Ok((0..count).map(|column| self.elements.iter().skip(column).step_by(count).copied().collect()).collect())
    }
}

/// Formats the array's shape, for error messages.
impl std::fmt::Display for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lengths: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        write!(f, "({}{})", lengths.join(", "), if lengths.len() == 1 { "," } else { "" })
    }
}

/// Broadcasts the lengths of several lists. A list of one item matches any length.
fn broadcast_length(lengths: &[usize]) -> Result<usize> {
    let length = lengths.iter().copied().find(|&length| length != 1).unwrap_or(1);
    match lengths.iter().find(|&&other| other != 1 && other != length) {
        Some(other) => Err(Error::Value(format!("shape mismatch: one argument has {length} items, and one {other}"))),
        None => Ok(length),
    }
}

fn item<T: Copy>(list: &[T], index: usize) -> T {
    list[index % list.len()]
}

/// Implements `plot`, whose positional arguments come in groups of `[x,] y [, format]`.
fn plot(axes: &mut Axes, args: &mut Arguments) -> Result<Vec<Series>> {
    let keywords = LineStyle { marker: args.choice("marker", &MARKERS)?, ..LineStyle::of_keywords(args)? };
    let diameter = args.keyword("markersize|ms")?.unwrap_or(MARKER_SIZE);
    let mut lines = Vec::new();
    while let Some(first) = args.positional.pop_front() {
        let (x, y) = match args.positional.pop_front_if(|next| !matches!(next, Value::Text(_))) {
            Some(y) => (Some(axes.axis[0].coordinates(first)?), axes.axis[1].coordinates(y)?),
            None => (None, axes.axis[1].coordinates(first)?),
        };
        let format = args.positional.pop_front_if(|next| matches!(next, Value::Text(_))).and_then(String::from_value);
        let style = keywords.or_format(&format.unwrap_or_default())?;
        let ys = y.columns()?;
        let xs = match x {
            Some(x) if x.shape.first() == y.shape.first() => x.columns()?,
            Some(x) => {
                return Err(Error::Value(format!(
                    "x and y must have same first dimension, but have shapes {x} and {y}"
                )));
            }
            None => vec![(0..ys.first().map_or(0, Vec::len)).map(|index| index as f64).collect()],
        };
        for column in 0..broadcast_length(&[xs.len(), ys.len()])? {
            let points = xs[column % xs.len()].iter().zip(&ys[column % ys.len()]).map(|(&x, &y)| [x, y]).collect();
            let color = style.color.unwrap_or_else(|| axes.next_color(true));
            let diameters = vec![diameter];
            let colors = vec![color.with_alpha(style.alpha)];
            let markers = style.marker.map(|marker| Markers { marker, diameters, colors, edge: None });
            lines.push(Marks::Line { points, stroke: style.stroke(Stroke::solid(color, LINE_WIDTH)), markers }.into());
        }
    }
    Ok(lines)
}

fn scatter(axes: &mut Axes, args: &mut Arguments) -> Result<Series> {
    let x = axes.axis[0].coordinates(args.required("x")?)?.elements;
    let y = axes.axis[1].coordinates(args.required("y")?)?.elements;
    let areas: Vec<f64> = args.next("s")?.unwrap_or_else(|| vec![MARKER_SIZE * MARKER_SIZE]);
    let map_name = args.keyword("cmap")?;
    let mut color_map = None;
    let colors = match args.next("c")? {
        Some(Value::Array(values)) if values.elements.len() == x.len() => {
            let map = color_map.insert(style::color_map(args, map_name, &values.elements)?);
            Some(values.elements.iter().map(|&value| map.color(value)).collect())
        }
        Some(colors) => args.convert::<Vec<Color>>("c", colors)?,
        None => args.keyword("color")?,
    };
    let colors = colors.unwrap_or_else(|| vec![axes.next_color(false)]);
    if x.len() != y.len() || [areas.len(), colors.len()].iter().any(|&length| length != 1 && length != x.len()) {
        return Err(Error::Value(
            "x and y must be the same size, and so must s and c unless they are one value".into(),
        ));
    }
    let alpha = style::alpha(args)?;
    let markers = Markers {
        marker: args.choice("marker", &MARKERS)?.unwrap_or(Marker::Circle(1.0)),
        diameters: areas.into_iter().map(f64::sqrt).collect(),
        colors: colors.into_iter().map(|color| color.with_alpha(alpha)).collect(),
        edge: args.keyword::<Color>("edgecolors|edgecolor")?.map(|color| color.with_alpha(alpha)),
    };
    let points = x.into_iter().zip(y).map(<[f64; 2]>::from).collect();
    Ok(Series { color_map, ..Marks::Line { points, stroke: None, markers: Some(markers) }.into() })
}

/// Creates bars that grow along `dimension`. For `hist`, the prelude has counted the bins and passes them as to `bar`.
fn bars(axes: &mut Axes, args: &mut Arguments, dimension: usize) -> Result<Series> {
    let names = if dimension == 1 { ["x", "height", "width", "bottom"] } else { ["y", "width", "height", "left"] };
    let across = &mut axes.axis[1 - dimension];
    let places = across.coordinates(args.required(names[0])?)?.elements;
    let lengths: Vec<f64> = args.required(names[1])?;
    let breadths: Vec<f64> = args.next(names[2])?.unwrap_or_else(|| vec![0.8]);
    let bases: Vec<f64> = args.next(names[3])?.unwrap_or_else(|| vec![0.0]);
    let lead = args.choice("align", &[("center", 0.5), ("edge", 0.0)])?.unwrap_or(0.5);
    if let Some(labels) = args.keyword("tick_label")? {
        across.ticks = Some(places.clone());
        across.tick_labels = Some(labels);
    }
    let bar = |index| {
        let start = item(&places, index) - lead * item(&breadths, index);
        let base = item(&bases, index);
        let corners = [[start, base], [start + item(&breadths, index), base + item(&lengths, index)]];
        corners.map(|[across, along]| if dimension == 1 { [across, along] } else { [along, across] })
    };
    let corners =
        (0..broadcast_length(&[places.len(), lengths.len(), breadths.len(), bases.len()])?).map(bar).collect();
    let alpha = style::alpha(args)?;
    let fills = args.keyword("color|facecolor")?.filter(|colors: &Vec<Color>| !colors.is_empty());
    let fills = fills.unwrap_or_else(|| vec![axes.next_color(false)]).iter().map(|it| it.with_alpha(alpha)).collect();
    let width = args.keyword("linewidth|lw")?.unwrap_or(1.0);
    let edge = args.keyword::<Color>("edgecolor|ec")?.map(|color| Stroke::solid(color.with_alpha(alpha), width));
    Ok(Marks::Bars { corners, dimension, fills, edge }.into())
}

fn band(axes: &mut Axes, args: &mut Arguments) -> Result<Series> {
    let x: Vec<f64> = args.required("x")?;
    let first: Vec<f64> = args.required("y1")?;
    let second: Vec<f64> = args.next("y2")?.unwrap_or_else(|| vec![0.0]);
    let count = broadcast_length(&[x.len(), first.len(), second.len()])?;
    let samples = (0..count).map(|index| [&x, &first, &second].map(|list| item(list, index))).collect();
    let fill = args.keyword("color|facecolor")?.unwrap_or_else(|| axes.next_color(false));
    Ok(Marks::Band { samples, fill: fill.with_alpha(style::alpha(args)?) }.into())
}

fn rule(args: &mut Arguments, dimension: usize) -> Result<Vec<Series>> {
    let value = args.next(["x", "y"][dimension])?.unwrap_or(0.0);
    let stroke = LineStyle::of_keywords(args)?.stroke(Stroke::solid(Color::of_cycle(0), LINE_WIDTH));
    Ok(stroke.map(|stroke| Marks::Rule { dimension, value, stroke }.into()).into_iter().collect())
}

fn image(axes: &mut Axes, args: &mut Arguments) -> Result<Series> {
    let array: Array = args.required("X")?;
    let map_name = args.next("cmap")?;
    let (size, pixels, color_map): (_, Vec<Color>, _) = match array.shape[..] {
        _ if array.elements.is_empty() => return Err(Error::Value("the image is empty".into())),
        [rows, columns] | [rows, columns, 1] => {
            let map = style::color_map(args, map_name, &array.elements)?;
            ([columns, rows], array.elements.iter().map(|&value| map.color(value)).collect(), Some(map))
        }
        [rows, columns, channels @ (3 | 4)] => {
            let full = if array.is_integer { 255.0 } else { 1.0 };
            let fractions: Vec<f64> = array.elements.iter().map(|value| value / full).collect();
            ([columns, rows], fractions.chunks(channels).map(Color::of_channels).collect(), None)
        }
        _ => return Err(Error::Type(format!("Invalid shape {array} for image data"))),
    };
    let is_upper = args.choice("origin", &[("upper", true), ("lower", false)])?.unwrap_or(true);
    let [right, last] = size.map(|length| length as f64 - 0.5);
    let whole = if is_upper { [-0.5, right, last, -0.5] } else { [-0.5, right, -0.5, last] };
    let [left, right, bottom, top] = args.keyword("extent")?.unwrap_or(whole);
    let corners = if is_upper { [[left, top], [right, bottom]] } else { [[left, bottom], [right, top]] };
    axes.axis[0].is_inverted = left > right;
    axes.axis[1].is_inverted = bottom > top;
    axes.has_equal_aspect = args.choice("aspect", &[("equal", true), ("auto", false)])?.unwrap_or(true);
    let methods = [("auto", true), ("antialiased", true), ("nearest", false), ("none", false)];
    let is_smooth = args.choice("interpolation", &methods)?.unwrap_or(true);
    let alpha = style::alpha(args)?;
    let pixels = pixels.into_iter().map(|color| color.with_alpha(alpha)).collect();
    Ok(Series { color_map, ..Marks::Image(Image { size, pixels, corners, is_smooth }).into() })
}

fn text(args: &mut Arguments) -> Result<Series> {
    let at = [args.required("x")?, args.required("y")?];
    let label = style::label(args, "s", 10.0)?;
    let across = args.choice("horizontalalignment|ha", &[("left", 0.0), ("center", 0.5), ("right", 1.0)])?;
    let down =
        args.choice("verticalalignment|va", &[("top", 0.0), ("center", 0.5), ("baseline", 0.8), ("bottom", 1.0)])?;
    let color = args.keyword("color|c")?.unwrap_or(Color::BLACK).with_alpha(style::alpha(args)?);
    let anchor = [across.unwrap_or(0.0), down.unwrap_or(0.8)];
    let rotation = args.keyword("rotation")?.unwrap_or(0.0);
    Ok(Marks::Text { at, label, color, anchor, rotation }.into())
}
