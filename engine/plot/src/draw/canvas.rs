//! The drawing surface. Coordinates are in points from its top left corner.

use tiny_skia::{FillRule, LineJoin, Mask, Paint, Path, PathBuilder, Pixmap, StrokeDash, Transform};

use super::text::Text;
use crate::color::Color;
use crate::figure::{Marker, Point, Stroke};

pub struct Canvas {
    pixmap: Pixmap,
    /// Pixels per point.
    pub zoom: f64,
    clip: Option<Mask>,
}

#[derive(Clone, Copy)]
pub struct Area {
    /// The top left corner. `end` is the bottom right one.
    pub start: Point,
    pub end: Point,
}

impl Area {
    pub fn size(&self) -> Point {
        [0, 1].map(|dim| self.end[dim] - self.start[dim])
    }

    /// The point at these fractions of the width and height, measured from the bottom left.
    pub fn at(&self, [right, up]: Point) -> Point {
        [self.start[0] + right * self.size()[0], self.end[1] - up * self.size()[1]]
    }

    pub fn grown(&self, by: f64) -> Area {
        Area { start: self.start.map(|it| it - by), end: self.end.map(|it| it + by) }
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|dim| (self.start[dim]..=self.end[dim]).contains(&point[dim]))
    }

    pub fn corners(&self) -> [Point; 4] {
        [self.start, [self.end[0], self.start[1]], self.end, [self.start[0], self.end[1]]]
    }
}

impl Canvas {
    pub fn new(width: u32, height: u32, zoom: f64) -> Canvas {
        let mut pixmap = Pixmap::new(width, height).expect("the size has been checked");
        pixmap.fill(tiny_skia::Color::WHITE);
        Canvas { pixmap, zoom, clip: None }
    }

    pub fn png(&self) -> Vec<u8> {
        self.pixmap.encode_png().expect("writing to memory succeeds")
    }

    /// Confines all drawing to an area, until the next call.
    pub fn clip(&mut self, area: Option<Area>) {
        self.clip = area.and_then(|area| {
            let mut mask = Mask::new(self.pixmap.width(), self.pixmap.height())?;
            mask.fill_path(&path(&area.corners(), true)?, FillRule::Winding, false, self.transform());
            Some(mask)
        });
    }

    /// Moves a point to the centre of its pixel, where a thin line is sharp.
    pub fn snap(&self, point: Point) -> Point {
        point.map(|it| ((it * self.zoom).floor() + 0.5) / self.zoom)
    }

    pub fn line(&mut self, points: &[Point], stroke: Stroke) {
        if let Some(path) = &path(points, false) {
            self.stroke(path, stroke, LineJoin::Round);
        }
    }

    pub fn polygon(&mut self, corners: &[Point], fill: Color, edge: Option<Stroke>) {
        if let Some(path) = &path(corners, true) {
            self.shape(path, fill, edge);
        }
    }

    /// Draws a rectangle on whole pixels, so that neighbours leave no seam. A non-empty one covers at least a pixel.
    pub fn rectangle(&mut self, area: Area, fill: Color, edge: Option<Stroke>) {
        let [start, mut end] = [area.start, area.end].map(|corner| corner.map(|it| (it * self.zoom).floor()));
        for dim in (0..2).filter(|&dim| area.size()[dim] > 0.0) {
            end[dim] = end[dim].max(start[dim] + 1.0);
        }
        let corners = Area { start, end }.corners().map(|corner| corner.map(|it| it / self.zoom));
        self.polygon(&corners, fill, None);
        if edge.is_some() {
            self.polygon(&area.corners().map(|corner| self.snap(corner)), Color::CLEAR, edge);
        }
    }

    pub fn marker(&mut self, marker: Marker, [x, y]: Point, diameter: f64, fill: Color, edge: Option<Color>) {
        // matplotlib outlines a marker in its own colour, which adds half a point to the radius.
        let radius = |fraction: f64| fraction * diameter / 2.0 + 0.5;
        let toward = |degrees: f64, reach: f64| {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            [x + reach * cosine, y - reach * sine]
        };
        let edge = edge.map(|color| Stroke::solid(color, 1.0));
        match marker {
            Marker::Circle(fraction) => {
                let circle = PathBuilder::from_circle(x as f32, y as f32, radius(fraction) as f32);
                if let Some(circle) = &circle {
                    self.shape(circle, fill, edge);
                }
            }
            Marker::Polygon(count, first) => {
                let angles = (0..count).map(|index| first + 360.0 * f64::from(index) / f64::from(count));
                self.polygon(&angles.map(|angle| toward(angle, radius(1.3))).collect::<Vec<_>>(), fill, edge);
            }
            Marker::Star => {
                let corner = |index: usize| toward(90.0 + 36.0 * index as f64, radius([1.4, 0.5][index % 2]));
                self.polygon(&std::array::from_fn::<_, 10, _>(corner), fill, edge);
            }
            Marker::Cross(first) => {
                for angle in [first, first + 90.0] {
                    self.line(&[angle, angle + 180.0].map(|it| toward(it, radius(1.0))), Stroke::solid(fill, 1.2));
                }
            }
        }
    }

    /// Draws text so that `anchor`, given as fractions of its box from the top left, lands on `at`.
    pub fn text(&mut self, text: &Text, at: Point, anchor: Point, color: Color) {
        if let Some(path) = &text.placed(at, anchor) {
            self.shape(path, color, None);
        }
    }

    /// Alpha-blends a colour over one pixel.
    pub fn blend(&mut self, [x, y]: [usize; 2], Color(color): Color) {
        let width = self.pixmap.width() as usize;
        let opacity = u32::from(color[3]);
        let pixel = self.pixmap.data_mut().get_mut(4 * (y * width + x)..).filter(|_| x < width).unwrap_or_default();
        for (below, above) in pixel.iter_mut().zip(&color[..3]) {
            *below = ((u32::from(*above) * opacity + u32::from(*below) * (255 - opacity)) / 255) as u8;
        }
    }

    fn shape(&mut self, path: &Path, fill: Color, edge: Option<Stroke>) {
        if fill != Color::CLEAR {
            self.pixmap.fill_path(path, &paint(fill), FillRule::Winding, self.transform(), self.clip.as_ref());
        }
        if let Some(edge) = edge {
            self.stroke(path, edge, LineJoin::Miter);
        }
    }

    fn stroke(&mut self, path: &Path, Stroke { color, width, dashes }: Stroke, line_join: LineJoin) {
        // tiny-skia would draw a width of 0 as a hairline.
        if width > 0.0 {
            let dash = StrokeDash::new(dashes.iter().map(|length| (length * width) as f32).collect(), 0.0);
            let stroke = tiny_skia::Stroke { width: width as f32, dash, line_join, ..tiny_skia::Stroke::default() };
            self.pixmap.stroke_path(path, &paint(color), &stroke, self.transform(), self.clip.as_ref());
        }
    }

    fn transform(&self) -> Transform {
        Transform::from_scale(self.zoom as f32, self.zoom as f32)
    }
}

fn paint(Color([red, green, blue, opacity]): Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

fn path(points: &[Point], is_closed: bool) -> Option<Path> {
    let mut builder = PathBuilder::new();
    let [x, y] = points.first()?;
    builder.move_to(*x as f32, *y as f32);
    for [x, y] in points[1..].iter() {
        builder.line_to(*x as f32, *y as f32);
    }
    if is_closed {
        builder.close();
    }
    builder.finish()
}
