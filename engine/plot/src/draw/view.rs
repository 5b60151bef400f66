//! The mapping from data coordinates to the canvas.

use super::canvas::Area;
use crate::figure::Point;
use crate::scale::Scale;

/// How far outside the view, in points, a shape can be and still affect what is visible.
pub const REACH: f64 = 200.0;

/// The area of the canvas that an axes draws its data in, with the scales that map the data to it.
#[derive(Clone, Copy)]
pub struct View {
    pub area: Area,
    pub scales: [Scale; 2],
}

impl View {
    pub fn place(&self, point: Point) -> Point {
        self.area.at([0, 1].map(|of| self.scales[of].share(point[of])))
    }

    /// Like [`Self::to_canvas`], but clamped to `reach` points around the view. On a logarithmic axis, a value that is
    /// not positive goes to the low end.
    pub fn near(&self, point: Point, reach: f64) -> Point {
        let place = self.place([0, 1].map(|of| if self.scales[of].is_log { point[of].max(0.0) } else { point[of] }));
        let Area { start, end } = self.area.grown(reach);
        [0, 1].map(|of| place[of].max(start[of]).min(end[of]))
    }

    pub fn bar(&self, corners: &[Point; 2]) -> Option<Area> {
        let [first, second] = corners.map(|corner| self.near(corner, REACH));
        let start = [0, 1].map(|of| first[of].min(second[of]));
        let end = [0, 1].map(|of| first[of].max(second[of]));
        corners.as_flattened().iter().all(|it| it.is_finite()).then_some(Area { start, end })
    }
}
