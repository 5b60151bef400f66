//! Lays a figure out so that its labels fit, and draws it.

mod canvas;
mod frame;
mod legend;
mod marks;
mod text;
mod view;

use std::sync::atomic::AtomicBool;

use self::canvas::{Area, Canvas};
use self::frame::Frame;
use self::text::Text;
use self::view::View;
use crate::color::Color;
use crate::figure::{Figure, Point};
use crate::scale::Scale;
use crate::{Error, Result};

const POINTS_PER_INCH: f64 = 72.0;
const MAX_SIDE_PIXELS: f64 = 10_000.0;
/// The space around each axes and its labels, in points.
const PADDING: f64 = 7.0;

pub struct Picture {
    pub png: Vec<u8>,
    /// The width and height in pixels.
    pub size: (u32, u32),
}

pub fn pixels(inches: [f64; 2], dpi: f64) -> Result<(u32, u32)> {
    let [width, height] = inches.map(|length| (length * dpi).round());
    if dpi > 0.0 && [width, height].iter().all(|side| (1.0..=MAX_SIDE_PIXELS).contains(side)) {
        return Ok((width as u32, height as u32));
    }
    Err(Error::Value(format!("the figure would be {width}x{height} pixels; a side can be from 1 to {MAX_SIDE_PIXELS}")))
}

pub fn picture(figure: &Figure, dpi: f64, interrupt: &AtomicBool) -> Result<Picture> {
    let size = pixels(figure.inches, dpi)?;
    let mut canvas = Canvas::new(size.0, size.1, dpi / POINTS_PER_INCH);
    let mut page = Area { start: [0.0; 2], end: figure.inches.map(|length| length * POINTS_PER_INCH) };
    let title = Text::of(&figure.title, 0.0);
    canvas.text(&title, [page.end[0] / 2.0, PADDING], [0.5, 0.0], Color::BLACK);
    page.start[1] += title.room(1, PADDING);

    let cells: Vec<Area> = figure.axes.iter().map(|axes| cell(page, axes.grid, axes.place)).collect();
    let frames: Vec<Frame> = cells.iter().enumerate().map(|(index, cell)| Frame::new(figure, index, cell)).collect();
    let margins: Vec<Area> = frames.iter().map(Frame::margins).collect();
    for ((axes, frame), cell) in figure.axes.iter().zip(&frames).zip(&cells) {
        // The widest margin in a grid column or row applies to all its axes, so that they line up.
        let widest = |dim: usize, side: fn(&Area) -> Point| {
            let peers = figure.axes.iter().zip(&margins);
            let peers = peers.filter(|(other, _)| other.grid == axes.grid && other.place[dim] == axes.place[dim]);
            peers.map(|(_, margins)| side(margins)[dim]).fold(0.0, f64::max).min(0.45 * cell.size()[dim])
        };
        let start = [0, 1].map(|dim| cell.start[dim] + widest(dim, |it| it.start));
        let end = [0, 1].map(|dim| cell.end[dim] - widest(dim, |it| it.end));
        let area = if axes.has_equal_aspect {
            with_equal_aspect(Area { start, end }, frame.scales)
        } else {
            Area { start, end }
        };
        let view =
            View { area: Area { start: canvas.snap(area.start), end: canvas.snap(area.end) }, scales: frame.scales };

        canvas.clip(Some(view.area));
        marks::draw_areas(&mut canvas, &view, &axes.series, interrupt)?;
        frame.draw_grid(&mut canvas, &view);
        marks::draw_lines(&mut canvas, &view, &axes.series, interrupt)?;
        canvas.clip(None);
        frame.draw(&mut canvas, &view);
        marks::draw_texts(&mut canvas, &view, &axes.series);
        legend::draw(&mut canvas, &view, axes);
    }
    Ok(Picture { png: canvas.png(), size })
}

fn cell(page: Area, grid: [usize; 2], place: [usize; 2]) -> Area {
    let corner = |step: usize| {
        [0, 1].map(|dim| page.start[dim] + page.size()[dim] * (place[dim] + step) as f64 / grid[dim] as f64)
    };
    let whole = Area { start: corner(0), end: corner(1) };
    whole.grown(-PADDING.min(whole.size()[0].min(whole.size()[1]) / 10.0))
}

/// The largest centred part of `area` in which a data unit is equally long in x and y.
fn with_equal_aspect(area: Area, scales: [Scale; 2]) -> Area {
    let unit = f64::min(area.size()[0] / scales[0].length(), area.size()[1] / scales[1].length());
    let spare = [0, 1].map(|dim| (area.size()[dim] - unit * scales[dim].length()) / 2.0);
    Area { start: [0, 1].map(|dim| area.start[dim] + spare[dim]), end: [0, 1].map(|dim| area.end[dim] - spare[dim]) }
}
