//! The mapping from data coordinates to the canvas.

use super::canvas::Area;
use crate::figure::Point;
use crate::scale::Scale;

/// How far outside the view, in points, a shape can be and still affect what is visible.
pub const CLIP_MARGIN: f64 = 200.0;

/// The area of the canvas that an axes draws its data in, with the scales that map the data to it.
#[derive(Clone, Copy)]
pub struct View {
    pub area: Area,
    pub scales: [Scale; 2],
}

impl View {
    pub fn project(&self, point: Point) -> Point {
        self.area.at([0, 1].map(|dim| self.scales[dim].fraction(point[dim])))
    }

    /// Like [`Self::project`], but clamped to `reach` points around the view. On a logarithmic axis, a value that is
    /// not positive goes to the low end.
    pub fn project_clamped(&self, point: Point, reach: f64) -> Point {
        let place =
            self.project([0, 1].map(|dim| if self.scales[dim].is_log { point[dim].max(0.0) } else { point[dim] }));
        let Area { start, end } = self.area.grown(reach);
        [0, 1].map(|dim| place[dim].max(start[dim]).min(end[dim]))
    }

    pub fn bar(&self, corners: &[Point; 2]) -> Option<Area> {
        let [first, second] = corners.map(|corner| self.project_clamped(corner, CLIP_MARGIN));
        let start = [0, 1].map(|dim| first[dim].min(second[dim]));
        let end = [0, 1].map(|dim| first[dim].max(second[dim]));
        corners.as_flattened().iter().all(|it| it.is_finite()).then_some(Area { start, end })
    }
}
