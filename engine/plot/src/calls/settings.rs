//! The methods of an axes that label it or choose its view.

use super::answer::CallResult;
use super::style::{self, LineStyle};
use crate::arguments::choose;
use crate::color::Color;
use crate::figure::{Axes, Axis, Figure, Legend, Marks, Point, Stroke};
use crate::scale::Scale;
use crate::{Arguments, Error, Result, Value};

const GRID: Stroke = Stroke::solid(Color([176, 176, 176, 255]), 0.8);

const LEGEND_LOCATIONS: [(&str, Option<Point>); 11] = [
    ("best", None),
    ("upper right", Some([1.0, 1.0])),
    ("upper left", Some([0.0, 1.0])),
    ("lower left", Some([0.0, 0.0])),
    ("lower right", Some([1.0, 0.0])),
    ("right", Some([1.0, 0.5])),
    ("center left", Some([0.0, 0.5])),
    ("center right", Some([1.0, 0.5])),
    ("lower center", Some([0.5, 0.0])),
    ("upper center", Some([0.5, 1.0])),
    ("center", Some([0.5, 0.5])),
];

/// Applies a setting. A method such as `set_xlim` arrives under the name of pyplot's function, `xlim`.
pub fn call(figure: &mut Figure, index: usize, args: &mut Arguments) -> Result<CallResult> {
    let function = args.function.clone();
    let axes = &mut figure.axes[index];
    match &*function {
        "title" => axes.title = style::label(args, "label", 12.0)?,
        "legend" => axes.legend = Some(legend(axes, args)?),
        "grid" => grid(axes, args)?,
        "aspect" => {
            axes.has_equal_aspect =
                choose("aspect", &args.required::<String>("aspect")?, &[("equal", true), ("auto", false)])?
        }
        "axis" => match args.required("arg")? {
            Value::Text(word) => {
                let bare = axes.is_axis_off;
                let square = axes.has_equal_aspect;
                let choices = [("off", (true, square)), ("on", (false, square))];
                let shapes = [("equal", (bare, true)), ("scaled", (bare, true)), ("auto", (bare, false))];
                (axes.is_axis_off, axes.has_equal_aspect) = choose("option", &word, &[&choices[..], &shapes].concat())?;
            }
            limits => {
                let limits = args.convert::<[f64; 4]>("arg", limits)?.map_or([None; 4], |limits| limits.map(Some));
                for dim in 0..2 {
                    update_shared(figure, index, dim, |axis| axis.limits = [limits[2 * dim], limits[2 * dim + 1]]);
                }
            }
        },
        "set" => {
            for (name, value) in args.take_keywords() {
                let mut single = Arguments::new(name);
                single.push(String::new(), value);
                call(figure, index, &mut single)?;
            }
        }
        _ if let Some(setting) = function.strip_prefix('x') => return set_axis(figure, index, 0, setting, args),
        _ if let Some(setting) = function.strip_prefix('y') => return set_axis(figure, index, 1, setting, args),
        _ => return Err(unknown(args)),
    }
    Ok(CallResult::Nothing)
}

fn unknown(args: &Arguments) -> Error {
    Error::Unsupported(format!("setting the '{}' of an axes is not supported", args.function))
}

/// Applies `change` to one axis and to all that share its scale.
fn update_shared(figure: &mut Figure, index: usize, dimension: usize, mut change: impl FnMut(&mut Axis)) {
    for other in figure.sharing(index, dimension) {
        change(&mut figure.axes[other].axis[dimension]);
    }
}

fn set_axis(figure: &mut Figure, index: usize, dim: usize, setting: &str, args: &mut Arguments) -> Result<CallResult> {
    match setting {
        "label" => figure.axes[index].axis[dim].label = style::label(args, &args.function.clone(), 10.0)?,
        "scale" => {
            let is_log = choose("scale", &args.required::<String>("value")?, &[("linear", false), ("log", true)])?;
            update_shared(figure, index, dim, |axis| axis.is_log = is_log);
        }
        "invert" => update_shared(figure, index, dim, |axis| {
            axis.is_inverted ^= true;
            axis.limits.reverse();
        }),
        "lim" => {
            let [start, end] = [["left|xmin", "right|xmax"], ["bottom|ymin", "top|ymax"]][dim];
            let limits = match args.next(start)? {
                Some(pair @ Value::Array(_)) => {
                    args.convert::<[f64; 2]>(start, pair)?.map_or([None; 2], |it| it.map(Some))
                }
                first => [args.convert(start, first.unwrap_or(Value::None))?, args.next(end)?],
            };
            update_shared(figure, index, dim, |axis| axis.limits = [0, 1].map(|end| limits[end].or(axis.limits[end])));
            return Ok(CallResult::Limits(Scale::of(figure, index, dim).ends));
        }
        "ticks" | "ticklabels" => {
            let ticks: Option<Vec<f64>> = if setting == "ticks" { args.next("ticks")? } else { None };
            let labels: Option<Vec<String>> = args.next("labels")?;
            let rotation = args.keyword("rotation")?;
            // Only "right" is accepted, because a rotated label is always drawn to end at its tick.
            args.choice("horizontalalignment|ha", &[("right", ())])?;
            let axis = &figure.axes[index].axis[dim];
            let count = ticks.as_ref().or(axis.ticks.as_ref()).map_or(axis.categories.len(), Vec::len);
            if let Some(labels) = labels.as_ref().filter(|labels| !labels.is_empty() && labels.len() != count) {
                return Err(Error::Value(format!("{} labels were given for {count} chosen ticks", labels.len())));
            }
            update_shared(figure, index, dim, |axis| {
                if ticks.is_some() || labels.is_some() {
                    axis.ticks = ticks.clone().or(axis.ticks.take());
                    axis.tick_labels = labels.clone();
                }
                axis.rotation = rotation.unwrap_or(axis.rotation);
            });
        }
        _ => return Err(unknown(args)),
    }
    Ok(CallResult::Nothing)
}

fn legend(axes: &Axes, args: &mut Arguments) -> Result<Legend> {
    let series = axes.series.iter().filter(|it| !matches!(it.marks, Marks::Image(_) | Marks::Text { .. }));
    let mut entries: Vec<_> = match args.next::<Vec<String>>("labels")? {
        Some(labels) => series.map(|series| series.handle).zip(labels).collect(),
        None => series.map(|series| (series.handle, series.label.clone())).collect(),
    };
    entries.retain(|(_, label)| !label.is_empty() && !label.starts_with('_'));
    let title = style::text(args.keyword("title")?)?;
    let size = style::font_size(args, 10.0)?;
    Ok(Legend { title, size, place: args.choice("loc", &LEGEND_LOCATIONS)?.flatten(), entries })
}

fn grid(axes: &mut Axes, args: &mut Arguments) -> Result {
    let is_visible = args.next("visible")?;
    let has_minor = args.choice("which", &[("major", false), ("both", true)])?;
    let dimensions = args.choice("axis", &[("both", [true; 2]), ("x", [true, false]), ("y", [false, true])])?;
    let style = LineStyle::of_keywords(args)?;
    let is_styled = style.color.is_some() || style.dashes.is_some() || style.width.or(style.alpha).is_some();
    for (axis, _) in axes.axis.iter_mut().zip(dimensions.unwrap_or([true; 2])).filter(|&(_, is_selected)| is_selected) {
        // With no arguments, `grid()` toggles the grid.
        axis.grid = style.stroke(GRID).filter(|_| is_visible.unwrap_or(is_styled || axis.grid.is_none()));
        axis.has_minor_grid = has_minor == Some(true);
    }
    Ok(())
}
