//! The contents of a figure. Lengths are in points, and pairs are ordered `[x, y]`.

use crate::Handle;
use crate::color::{Color, ColorMap};

pub type Point = [f64; 2];

pub struct Figure {
    pub handle: Handle,
    /// Whether the figure is open, so that pyplot's functions can reach it and `show` will draw it.
    pub is_open: bool,
    pub inches: [f64; 2],
    pub dpi: f64,
    pub title: Label,
    pub axes: Vec<Axes>,
    /// The index of the axes that pyplot's functions draw in.
    pub current: usize,
    /// `sharex` and `sharey`: whether all the axes use one scale in that dimension.
    pub is_shared: [bool; 2],
}

#[derive(Default)]
pub struct Axes {
    pub handle: Handle,
    /// The column and row counts of the subplot grid. `place` is this axes' column and row.
    pub grid: [usize; 2],
    pub place: [usize; 2],
    pub title: Label,
    pub axis: [Axis; 2],
    pub series: Vec<Series>,
    /// How many colours of the cycle have been used: by other series at index 0, and by lines at index 1.
    pub colors_used: [usize; 2],
    pub legend: Option<Legend>,
    pub colorbar: Option<(ColorMap, Label)>,
    /// Whether a data unit is equally long in x and y.
    pub has_equal_aspect: bool,
    /// Whether the frame, ticks and labels are hidden, as by `axis("off")`.
    pub is_axis_off: bool,
}

#[derive(Default)]
pub struct Axis {
    pub label: Label,
    pub is_log: bool,
    /// The limits set for the start and the end. One that is `None` is computed from the data.
    pub limits: [Option<f64>; 2],
    pub is_inverted: bool,
    pub ticks: Option<Vec<f64>>,
    pub tick_labels: Option<Vec<String>>,
    /// The rotation of the tick labels, in degrees.
    pub rotation: f64,
    /// The category names at coordinates 0, 1 and so on.
    pub categories: Vec<String>,
    pub grid: Option<Stroke>,
    pub has_minor_grid: bool,
}

#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    pub size: f64,
}

pub struct Legend {
    pub title: String,
    pub size: f64,
    /// The position, as fractions from the bottom left. With `None`, the legend goes where it covers the least data.
    pub place: Option<Point>,
    pub entries: Vec<(Handle, String)>,
}

pub struct Series {
    pub handle: Handle,
    pub label: String,
    pub marks: Marks,
    /// The colour map, if the series' colours represent numbers.
    pub color_map: Option<ColorMap>,
}

pub enum Marks {
    Line {
        points: Vec<Point>,
        stroke: Option<Stroke>,
        markers: Option<Markers>,
    },
    /// A line across the whole axes at `value` in one dimension, as drawn by `axvline` and `axhline`.
    Rule {
        dimension: usize,
        value: f64,
        stroke: Stroke,
    },
    /// Each bar is given by a corner of its base and the opposite corner. The bars grow along `dimension`.
    Bars {
        corners: Vec<[Point; 2]>,
        dimension: usize,
        fills: Vec<Color>,
        edge: Option<Stroke>,
    },
    /// The area of `fill_between`. Each sample is an x and the two y values to fill between.
    Band {
        samples: Vec<[f64; 3]>,
        fill: Color,
    },
    Image(Image),
    Text {
        at: Point,
        label: Label,
        color: Color,
        anchor: Point,
        rotation: f64,
    },
}

pub struct Image {
    /// The numbers of columns and rows.
    pub size: [usize; 2],
    pub pixels: Vec<Color>,
    /// The outer corners of the first pixel and the last.
    pub corners: [Point; 2],
    /// Whether to average the image pixels that fall on one canvas pixel.
    pub is_smooth: bool,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub color: Color,
    pub width: f64,
    /// Alternating dash and gap lengths, as multiples of `width`. Empty for a solid line.
    pub dashes: &'static [f64],
}

/// The markers at a series' points. `diameters` and `colors` repeat if they are shorter than the series.
pub struct Markers {
    pub marker: Marker,
    pub diameters: Vec<f64>,
    pub colors: Vec<Color>,
    pub edge: Option<Color>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    /// A circle, with its size as a fraction of the marker's diameter.
    Circle(f64),
    /// A regular polygon, with its number of corners and the direction of the first in degrees.
    Polygon(u8, f64),
    Star,
    /// Two crossing strokes, with the direction of the first in degrees.
    Cross(f64),
}

impl Figure {
    pub fn has(&self, handle: Handle) -> bool {
        self.handle == handle || self.axes.iter().any(|axes| axes.handle == handle)
    }

    /// The indices of the axes that share a scale with axes `index` in `dimension`, itself included.
    pub fn sharing(&self, index: usize, dimension: usize) -> std::ops::Range<usize> {
        if self.is_shared[dimension] { 0..self.axes.len() } else { index..index + 1 }
    }
}

impl Stroke {
    pub const fn solid(color: Color, width: f64) -> Stroke {
        Stroke { color, width, dashes: &[] }
    }
}

impl Marks {
    /// The values in one dimension that must be in view. Each comes with whether it is a sticky edge, which needs no
    /// margin.
    pub fn extent(&self, dim: usize) -> Box<dyn Iterator<Item = (f64, bool)> + '_> {
        match self {
            Marks::Line { points, .. } => Box::new(
                points.iter().filter(|point| point.iter().all(|it| it.is_finite())).map(move |it| (it[dim], false)),
            ),
            Marks::Rule { dimension, value, .. } => {
                Box::new((*dimension == dim).then_some((*value, false)).into_iter())
            }
            Marks::Bars { corners, dimension, .. } => Box::new(
                corners.iter().flat_map(move |[base, tip]| [(base[dim], *dimension == dim), (tip[dim], false)]),
            ),
            Marks::Band { samples, .. } => {
                Box::new(samples.iter().flat_map(move |sample| [(sample[dim], false), (sample[2 * dim], false)]))
            }
            Marks::Image(image) => Box::new(image.corners.iter().map(move |corner| (corner[dim], true))),
            Marks::Text { .. } => Box::new(std::iter::empty()),
        }
    }
}
