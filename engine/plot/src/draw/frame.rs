//! Draws what surrounds the data of an axes: its box, ticks, labels, title and colour bar.

use super::canvas::{Area, Canvas};
use super::text::Text;
use super::view::View;
use crate::color::Color;
use crate::figure::{Axes, Axis, Figure, Stroke};
use crate::scale::Scale;

const EDGE: Stroke = Stroke::solid(Color::BLACK, 0.8);
const TICK: f64 = 3.5;
const MINOR_TICK: f64 = 2.0;
const TICK_FONT: f64 = 10.0;
const GAP: f64 = 4.0;
/// The preferred distance between ticks on the x axis and on the y axis.
const TICK_SPACING: [f64; 2] = [46.0, 30.0];
const BAR_WIDTH: f64 = 12.0;
const BAR_GAP: f64 = 10.0;

pub struct Frame<'a> {
    axes: &'a Axes,
    pub scales: [Scale; 2],
    rulers: [Ruler; 2],
    colorbar: Option<(Scale, Ruler)>,
    title: Text,
}

/// The ticks and label along one side of an axes. Tick positions are fractions of the side's length.
struct Ruler {
    major: Vec<(f64, Text)>,
    minor: Vec<f64>,
    label: Text,
    /// The dimension that the ruler runs along: 0 for x, 1 for y.
    along: usize,
    rotation: f64,
}

impl<'a> Frame<'a> {
    pub fn new(figure: &'a Figure, index: usize, cell: &Area) -> Frame<'a> {
        let axes = &figure.axes[index];
        let scales = [0, 1].map(|dim| Scale::of(figure, index, dim));
        let mut lengths = cell.size();
        if axes.has_equal_aspect {
            let unit = f64::min(lengths[0] / scales[0].length(), lengths[1] / scales[1].length());
            lengths = scales.map(|scale| unit * scale.length());
        }
        // Axes that share a scale show tick labels only at the edge of the figure.
        let is_inner = [axes.place[1] + 1 < axes.grid[1], axes.place[0] > 0];
        let ruler = |dim: usize| {
            Ruler::new(&axes.axis[dim], scales[dim], dim, lengths[dim], figure.is_shared[dim] && is_inner[dim])
        };
        let colorbar = axes.colorbar.as_ref().map(|(map, label)| {
            let scale = Scale::linear(map.range);
            let axis = Axis { label: label.clone(), ..Axis::default() };
            (scale, Ruler::new(&axis, scale, 1, lengths[1], false))
        });
        Frame { axes, scales, rulers: [0, 1].map(ruler), colorbar, title: Text::of(&axes.title, 0.0) }
    }

    /// The space that the frame needs: `start` is the left and top margins, and `end` the right and bottom ones.
    pub fn margins(&self) -> Area {
        let shown = if self.axes.is_axis_off { 0.0 } else { 1.0 };
        let [below, left] = self.rulers.each_ref().map(|ruler| shown * ruler.depth());
        let overhang = shown * self.rulers[0].major.last().map_or(0.0, |(_, text)| text.size[0] / 3.0);
        let right = self.colorbar.as_ref().map_or(overhang, |(_, ruler)| BAR_GAP + BAR_WIDTH + ruler.depth());
        Area { start: [left, self.title.room(1, 1.5 * GAP).max(shown * GAP)], end: [right, below] }
    }

    pub fn draw_grid(&self, canvas: &mut Canvas, view: &View) {
        for (axis, ruler) in self.axes.axis.iter().zip(&self.rulers) {
            let Some(stroke) = axis.grid.filter(|_| !self.axes.is_axis_off) else { continue };
            let minor = ruler.minor.iter().filter(|_| axis.has_minor_grid);
            for &fraction in ruler.major.iter().map(|(fraction, _)| fraction).chain(minor) {
                canvas.line(&[0.0, 1.0].map(|side| canvas.snap(view.area.at(ruler.to_xy(fraction, side)))), stroke);
            }
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, View { area, .. }: &View) {
        canvas.text(&self.title, [area.at([0.5, 1.0])[0], area.start[1] - 1.5 * GAP], [0.5, 1.0], Color::BLACK);
        if !self.axes.is_axis_off {
            canvas.rectangle(*area, Color::CLEAR, Some(EDGE));
            for ruler in self.rulers.iter() {
                ruler.draw(canvas, area, 0.0);
            }
        }
        if let Some(((scale, ruler), (map, _))) = self.colorbar.as_ref().zip(self.axes.colorbar.as_ref()) {
            let left = area.end[0] + BAR_GAP;
            let bar = Area { start: [left, area.start[1]], end: [left + BAR_WIDTH, area.end[1]] };
            let bands = (bar.size()[1] * canvas.zoom).ceil();
            for band in (0..bands as u32).map(f64::from) {
                let stripe = Area { start: bar.at([0.0, (band + 1.0) / bands]), end: bar.at([1.0, band / bands]) };
                canvas.rectangle(stripe, map.color(scale.value((band + 0.5) / bands)), None);
            }
            canvas.rectangle(bar, Color::CLEAR, Some(EDGE));
            ruler.draw(canvas, &bar, 1.0);
        }
    }
}

impl Ruler {
    fn new(axis: &Axis, scale: Scale, along: usize, length: f64, hides_labels: bool) -> Ruler {
        let with_steps = |max_steps: usize| {
            let ticks = scale.ticks(axis, max_steps);
            let tick = |(value, label): &(f64, String)| {
                (scale.fraction(*value), Text::new(if hides_labels { "" } else { label }, TICK_FONT, axis.rotation))
            };
            let minor = ticks.minor.iter().map(|&value| scale.fraction(value)).collect();
            let label = Text::of(&axis.label, 90.0 * along as f64);
            Ruler { major: ticks.major.iter().map(tick).collect(), minor, label, along, rotation: axis.rotation }
        };
        // Use fewer ticks until their labels fit.
        let has_room = |ruler: &Ruler| {
            ruler.major.iter().map(|(_, text)| text.size[along] + 2.0 * GAP).sum::<f64>() < 0.85 * length
        };
        let max_steps = ((length / TICK_SPACING[along]) as usize).clamp(4, 9);
        (3..=max_steps).rev().map(with_steps).find(has_room).unwrap_or_else(|| with_steps(2))
    }

    /// Orders a fraction along the ruler and one across it as `[x, y]`.
    fn to_xy(&self, along: f64, across: f64) -> [f64; 2] {
        if self.along == 0 { [along, across] } else { [across, along] }
    }

    /// How far the ticks and their labels extend from the axis.
    fn tick_depth(&self) -> f64 {
        self.major.iter().map(|(_, text)| TICK + text.room(1 - self.along, GAP)).fold(0.0, f64::max)
    }

    fn depth(&self) -> f64 {
        self.tick_depth() + self.label.room(1 - self.along, GAP)
    }

    /// Draws the ruler. `side` is 0 for the bottom or left of the area, and 1 for the right.
    fn draw(&self, canvas: &mut Canvas, area: &Area, side: f64) {
        let outward = if self.along == 0 { [0.0, 1.0] } else { [2.0 * side - 1.0, 0.0] };
        let out = |canvas: &Canvas, fraction: f64, by: f64| {
            let on_edge = canvas.snap(area.at(self.to_xy(fraction, side)));
            [0, 1].map(|dim| on_edge[dim] + by * outward[dim])
        };
        let anchor = outward.map(|direction| 0.5 - direction / 2.0);
        let slant = if self.along == 0 && self.rotation % 90.0 != 0.0 { 0.4 * self.rotation.signum() } else { 0.0 };
        for (fraction, text) in &self.major {
            canvas.line(&[0.0, TICK].map(|by| out(canvas, *fraction, by)), EDGE);
            canvas.text(text, out(canvas, *fraction, TICK + GAP), [anchor[0] + slant, anchor[1]], Color::BLACK);
        }
        for &fraction in &self.minor {
            canvas.line(&[0.0, MINOR_TICK].map(|by| out(canvas, fraction, by)), EDGE);
        }
        canvas.text(&self.label, out(canvas, 0.5, self.tick_depth() + GAP), anchor, Color::BLACK);
    }
}
