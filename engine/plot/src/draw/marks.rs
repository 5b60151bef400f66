//! Draws the data. As in matplotlib, images and filled shapes lie below the grid, and lines above it.

use std::sync::atomic::{AtomicBool, Ordering};

use super::canvas::{Area, Canvas};
use super::text::Text;
use super::view::{CLIP_MARGIN, View};
use crate::color::Color;
use crate::figure::{Image, Markers, Marks, Point, Series, Stroke};
use crate::{Error, Result};

/// A line is drawn in chunks of this many points, which is faster and allows interrupts between them.
const CHUNK_POINTS: usize = 256;

fn poll(interrupt: &AtomicBool) -> Result {
    if interrupt.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

pub fn draw_areas(canvas: &mut Canvas, view: &View, series: &[Series], interrupt: &AtomicBool) -> Result {
    for series in series {
        if let Marks::Image(image) = &series.marks {
            draw_image(canvas, view, image, interrupt)?;
        }
    }
    for series in series {
        match &series.marks {
            Marks::Bars { corners, fills, edge, .. } => {
                for (bar, &fill) in corners.iter().zip(fills.iter().cycle()) {
                    poll(interrupt)?;
                    if let Some(area) = view.bar(bar) {
                        canvas.rectangle(area, fill, *edge);
                    }
                }
            }
            Marks::Band { samples, fill } => {
                for run in samples.split(|sample| sample.iter().any(|it| !it.is_finite())) {
                    poll(interrupt)?;
                    let side = |which: usize| {
                        decimate(run.iter().map(|it| view.project_clamped([it[0], it[which]], 1e5)), canvas.zoom)
                    };
                    let outline: Vec<Point> = side(1).into_iter().chain(side(2).into_iter().rev()).collect();
                    canvas.polygon(&outline, *fill, None);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn draw_lines(canvas: &mut Canvas, view: &View, series: &[Series], interrupt: &AtomicBool) -> Result {
    for series in series {
        match &series.marks {
            Marks::Line { points, stroke, markers } => {
                let positions: Vec<Point> = points.iter().map(|&point| view.project(point)).collect();
                stroke.map_or(Ok(()), |stroke| draw_line(canvas, view, &positions, stroke, interrupt))?;
                let Some(Markers { marker, diameters, colors, edge }) = markers else { continue };
                for ((&place, &diameter), &color) in
                    positions.iter().zip(diameters.iter().cycle()).zip(colors.iter().cycle())
                {
                    poll(interrupt)?;
                    if diameter > 0.0 && view.area.grown(diameter).contains(place) {
                        canvas.marker(*marker, place, diameter, color, *edge);
                    }
                }
            }
            Marks::Rule { dimension, value, stroke } => {
                let fraction = view.scales[*dimension].fraction(*value);
                let ends = [0.0, 1.0].map(|side| if *dimension == 0 { [fraction, side] } else { [side, fraction] });
                draw_line(canvas, view, &ends.map(|end| canvas.snap(view.area.at(end))), *stroke, interrupt)?;
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn draw_texts(canvas: &mut Canvas, view: &View, series: &[Series]) {
    for series in series {
        if let Marks::Text { at, label, color, anchor, rotation } = &series.marks {
            canvas.text(&Text::of(label, *rotation), view.project(*at), *anchor, *color);
        }
    }
}

/// Draws a polyline, with a gap at each point that is not finite.
fn draw_line(canvas: &mut Canvas, view: &View, positions: &[Point], stroke: Stroke, interrupt: &AtomicBool) -> Result {
    for run in positions.split(|place| place.iter().any(|it| !it.is_finite())) {
        let run = decimate(run.iter().copied(), canvas.zoom);
        let mut chunk = Vec::new();
        for [from, to] in
            run.array_windows().filter_map(|&segment| clip_segment(segment, &view.area.grown(CLIP_MARGIN)))
        {
            // The dash pattern restarts with each chunk, so a dashed line uses longer chunks.
            if chunk.last() != Some(&from) || chunk.len() >= CHUNK_POINTS * (1 + 4 * stroke.dashes.len()) {
                poll(interrupt)?;
                canvas.line(&std::mem::replace(&mut chunk, vec![from]), stroke);
            }
            chunk.push(to);
        }
        canvas.line(&chunk, stroke);
    }
    Ok(())
}

/// Drops points that would not show. Of consecutive points within half a pixel column, it keeps the first, the last,
/// the highest and the lowest.
fn decimate(positions: impl Iterator<Item = Point>, zoom: f64) -> Vec<Point> {
    let column = |place: &Point| (2.0 * place[0] * zoom).floor();
    let mut kept = Vec::new();
    for run in positions.collect::<Vec<_>>().chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |a: &usize, b: &usize| run[*a][1].total_cmp(&run[*b][1]);
        let extremes = (0..run.len()).min_by(by_height).into_iter().chain((0..run.len()).max_by(by_height));
        let mut indices: Vec<usize> = extremes.chain([0, run.len() - 1]).collect();
        indices.sort_unstable();
        indices.dedup();
        kept.extend(indices.into_iter().map(|index| run[index]));
    }
    kept
}

/// Clips a segment to an area. tiny-skia's single precision cannot draw a segment whose ends are far outside.
fn clip_segment([mut from, mut to]: [Point; 2], area: &Area) -> Option<[Point; 2]> {
    for dim in 0..2 {
        let low = area.start[dim];
        let high = area.end[dim];
        if from[dim].max(to[dim]) < low || from[dim].min(to[dim]) > high {
            return None;
        }
        let slope = (to[1 - dim] - from[1 - dim]) / (to[dim] - from[dim]);
        // Measuring from the end nearer the origin loses less precision.
        let origin = if from[dim].abs() < to[dim].abs() { from } else { to };
        for end in [&mut from, &mut to].into_iter().filter(|end| !(low..=high).contains(&end[dim])) {
            end[dim] = end[dim].clamp(low, high);
            end[1 - dim] = origin[1 - dim] + slope * (end[dim] - origin[dim]);
        }
    }
    Some([from, to])
}

fn draw_image(canvas: &mut Canvas, view: &View, image: &Image, interrupt: &AtomicBool) -> Result {
    let zoom = canvas.zoom;
    // Pairs each canvas column or row that shows the image with the range of image columns or rows that it shows.
    let spans = |dim: usize| {
        let Area { start, end } = view.area;
        let index_at = move |pixel: f64| {
            let fraction = (pixel / zoom - start[dim]) / (end[dim] - start[dim]);
            let value = view.scales[dim].value(if dim == 0 { fraction } else { 1.0 - fraction });
            (value - image.corners[0][dim]) / (image.corners[1][dim] - image.corners[0][dim]) * image.size[dim] as f64
        };
        let span = move |pixel: usize| {
            let [before, middle, after] = [0.0, 0.5, 1.0].map(|offset| index_at(pixel as f64 + offset));
            let covered = before.min(after).round() as usize..(before.max(after).round() as usize).min(image.size[dim]);
            let shown =
                if image.is_smooth && covered.len() > 1 { covered } else { middle as usize..middle as usize + 1 };
            (pixel, shown)
        };
        let is_inside = move |&pixel: &usize| (0.0..image.size[dim] as f64).contains(&index_at(pixel as f64 + 0.5));
        ((start[dim] * zoom) as usize..=(end[dim] * zoom) as usize).filter(is_inside).map(span).collect::<Vec<_>>()
    };
    let columns = spans(0);
    for (y, rows) in spans(1) {
        poll(interrupt)?;
        for (x, columns) in &columns {
            let block = rows.clone().flat_map(|row| &image.pixels[row * image.size[0]..][columns.clone()]);
            canvas.blend([*x, y], average(block));
        }
    }
    Ok(())
}

/// Averages colours, weighted by opacity.
fn average<'a>(colors: impl Iterator<Item = &'a Color>) -> Color {
    let mut sums = [0; 3];
    let mut opacity = 0;
    let mut count = 0;
    for Color(color) in colors {
        for channel in 0..3 {
            sums[channel] += u64::from(color[channel]) * u64::from(color[3]);
        }
        opacity += u64::from(color[3]);
        count += 1;
    }
    let [red, green, blue] = sums.map(|sum| (sum / opacity.max(1)) as u8);
    Color([red, green, blue, (opacity / count) as u8])
}
