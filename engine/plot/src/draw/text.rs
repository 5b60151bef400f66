//! Lays out text as outlines in DejaVu Sans, matplotlib's default font. The font is built in, so a figure looks the
//! same on every machine.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, OutlineBuilder};

use crate::figure::{Label, Point};

static FONT: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is well formed"));

/// The distance between lines, and from the top of a line to its baseline, as multiples of the font size.
const LINE_HEIGHT: f64 = 1.2;
const ASCENT: f64 = 0.8;
/// Longer text is truncated, since no figure has room for it.
const MAX_CHARACTERS: usize = 2000;

pub struct Text {
    /// The glyph outlines, centred on the origin.
    outline: Option<Path>,
    /// The size of the axis-aligned bounding box.
    pub size: Point,
}

impl Text {
    /// Lays out `text` with its lines centred, rotated anticlockwise by `degrees`.
    pub fn new(text: &str, size: f64, degrees: f64) -> Text {
        let text = &text[..text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(end, _)| end)];
        let unit = size / f64::from(FONT.units_per_em());
        let glyph = |c| FONT.glyph_index(c).unwrap_or_default();
        let advance = |c| f64::from(FONT.glyph_hor_advance(glyph(c)).unwrap_or(0)) * unit;
        let height =
            text.lines().count().checked_sub(1).map_or(0.0, |breaks| (1.0 + breaks as f64 * LINE_HEIGHT) * size);
        let mut pen = Pen { builder: PathBuilder::new(), origin: [0.0; 2], unit };
        let mut width = 0f64;
        for (index, line) in text.lines().enumerate() {
            let length: f64 = line.chars().map(advance).sum();
            width = width.max(length);
            pen.origin = [-length / 2.0, (ASCENT + index as f64 * LINE_HEIGHT) * size - height / 2.0];
            for c in line.chars() {
                FONT.outline_glyph(glyph(c), &mut pen);
                pen.origin[0] += advance(c);
            }
        }
        let outline = pen.builder.finish().and_then(|path| path.transform(Transform::from_rotate(-degrees as f32)));
        let [sine, cosine] = [degrees.to_radians().sin().abs(), degrees.to_radians().cos().abs()];
        Text { outline, size: [width * cosine + height * sine, width * sine + height * cosine] }
    }

    pub fn of(label: &Label, degrees: f64) -> Text {
        Text::new(&label.text, label.size, degrees)
    }

    /// The text's extent in one dimension plus `gap`, or zero if it is empty.
    pub fn room(&self, dimension: usize, gap: f64) -> f64 {
        if self.outline.is_some() { self.size[dimension] + gap } else { 0.0 }
    }

    pub fn placed(&self, at: Point, anchor: Point) -> Option<Path> {
        let [x, y] = [0, 1].map(|dim| (at[dim] + (0.5 - anchor[dim]) * self.size[dim]) as f32);
        self.outline.clone()?.transform(Transform::from_translate(x, y))
    }
}

struct Pen {
    builder: PathBuilder,
    origin: Point,
    /// Points per font unit.
    unit: f64,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> (f32, f32) {
        ((self.origin[0] + f64::from(x) * self.unit) as f32, (self.origin[1] - f64::from(y) * self.unit) as f32)
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.builder.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.builder.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (x1, y1) = self.place(x1, y1);
        let (x, y) = self.place(x, y);
        self.builder.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let (x1, y1) = self.place(x1, y1);
        let (x2, y2) = self.place(x2, y2);
        let (x, y) = self.place(x, y);
        self.builder.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.builder.close();
    }
}
