//! Draws the legend of an axes.

use super::canvas::{Area, Canvas};
use super::text::Text;
use super::view::View;
use crate::color::Color;
use crate::figure::{Axes, Marks, Point, Stroke};

const SAMPLE_WIDTH: f64 = 20.0;
const GAP: f64 = 5.0;
/// The positions to try for `loc="best"`, in order of preference.
const CANDIDATE_LOCATIONS: [Point; 8] =
    [[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0], [1.0, 0.5], [0.0, 0.5], [0.5, 0.0], [0.5, 1.0]];
/// Roughly how many points of each series are sampled to find the position that covers the fewest.
const PROBES: usize = 2000;

pub fn draw(canvas: &mut Canvas, view: &View, axes: &Axes) {
    let Some(legend) = axes.legend.as_ref().filter(|legend| !legend.entries.is_empty()) else { return };
    let title = Text::new(&legend.title, legend.size, 0.0);
    let labels: Vec<Text> = legend.entries.iter().map(|(_, label)| Text::new(label, legend.size, 0.0)).collect();
    let width = labels.iter().map(|label| SAMPLE_WIDTH + 1.5 * GAP + label.size[0]).fold(title.size[0], f64::max);
    let size = [width + 2.0 * GAP, GAP + title.room(1, GAP) + labels.iter().map(|it| it.size[1] + GAP).sum::<f64>()];
    let area_at = |[right, up]: Point| {
        let [x, y] = view.area.grown(-GAP).at([right, up]);
        let start = [x - right * size[0], y - (1.0 - up) * size[1]];
        Area { start, end: [start[0] + size[0], start[1] + size[1]] }
    };
    let area = legend.place.map(area_at).unwrap_or_else(|| {
        let probes: Vec<Point> = axes.series.iter().flat_map(|series| probes(view, &series.marks)).collect();
        let covered = |area: &Area| probes.iter().filter(|&&probe| area.contains(probe)).count();
        CANDIDATE_LOCATIONS.map(area_at).into_iter().min_by_key(covered).expect("there are places")
    });

    let edge = Stroke::solid(Color([204, 204, 204, 255]), 0.8);
    canvas.rectangle(area, Color::WHITE.with_alpha(Some(0.85)), Some(edge));
    let left = area.start[0] + GAP;
    let mut top = area.start[1] + GAP;
    canvas.text(&title, [left + width / 2.0, top], [0.5, 0.0], Color::BLACK);
    top += title.room(1, GAP);
    for ((handle, _), label) in legend.entries.iter().zip(&labels) {
        let middle = top + label.size[1] / 2.0;
        let room = Area { start: [left, middle - 3.5], end: [left + SAMPLE_WIDTH, middle + 3.5] };
        for it in axes.series.iter().filter(|series| series.handle == *handle) {
            sample(canvas, room, &it.marks);
        }
        canvas.text(label, [left + SAMPLE_WIDTH + 1.5 * GAP, top], [0.0, 0.0], Color::BLACK);
        top += label.size[1] + GAP;
    }
}

fn sample(canvas: &mut Canvas, room: Area, marks: &Marks) {
    let across = [0.0, 1.0].map(|side| canvas.snap(room.at([side, 0.5])));
    match marks {
        Marks::Line { stroke, markers, .. } => {
            if let Some(stroke) = *stroke {
                canvas.line(&across, stroke);
            }
            if let Some(markers) = markers
                && let Some((diameter, &color)) = markers.diameters.first().zip(markers.colors.first())
            {
                canvas.marker(
                    markers.marker,
                    canvas.snap(room.at([0.5; 2])),
                    diameter.clamp(3.0, 10.0),
                    color,
                    markers.edge,
                );
            }
        }
        Marks::Rule { stroke, .. } => canvas.line(&across, *stroke),
        Marks::Bars { fills, edge, .. } => canvas.rectangle(room, fills[0], *edge),
        Marks::Band { fill, .. } => canvas.rectangle(room, *fill, None),
        Marks::Image(_) | Marks::Text { .. } => {}
    }
}

/// Samples canvas positions that a series covers.
fn probes(view: &View, marks: &Marks) -> Vec<Point> {
    let between = |[from, to]: [Point; 2], count: usize| {
        (0..=count).map(move |step| [0, 1].map(|dim| from[dim] + (to[dim] - from[dim]) * step as f64 / count as f64))
    };
    match marks {
        Marks::Line { points, stroke, .. } => {
            let positions: Vec<Point> =
                points.iter().step_by(1 + points.len() / PROBES).map(|&it| view.project(it)).collect();
            let steps = (100 / positions.len().max(1)).max(1);
            let joins = positions.array_windows().filter(|_| stroke.is_some()).flat_map(|&ends| between(ends, steps));
            joins.chain(positions.iter().copied()).collect()
        }
        Marks::Bars { corners, .. } => {
            let bars = corners.iter().step_by(1 + corners.len() / PROBES).filter_map(|bar| view.bar(bar));
            bars.flat_map(|bar| between([bar.start, bar.end], 8).chain(bar.corners())).collect()
        }
        _ => Vec::new(),
    }
}
