//! The complex discrete Fourier transform, on rustfft.

use std::sync::Arc;

use faer::c64;
use rustfft::{Fft, FftDirection, FftPlanner};

/// Plans transforms, and caches their tables for later plans.
pub struct Planner(FftPlanner<f64>);

/// An unnormalised transform of one length and direction, with its scratch space.
#[derive(Clone)]
pub struct Transform {
    plan: Arc<dyn Fft<f64>>,
    scratch: Vec<c64>,
}

impl Default for Planner {
    fn default() -> Planner {
        Planner(FftPlanner::new())
    }
}

impl Planner {
    pub fn plan(&mut self, length: usize, is_inverse: bool) -> Transform {
        let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
        Transform { plan: self.0.plan_fft(length, direction), scratch: Vec::new() }
    }
}

impl Transform {
    /// An upper bound on the memory that planning and running a transform allocate. A length with a large prime factor
    /// needs transforms of up to four times that length, and their tables.
    pub fn bytes_needed(length: usize) -> usize {
        length.saturating_mul(if length.is_power_of_two() { 4 } else { 20 }).saturating_mul(size_of::<c64>())
    }

    /// Transforms the values in place.
    pub fn run(&mut self, values: &mut [c64]) {
        self.scratch.resize(self.plan.get_inplace_scratch_len(), c64::ZERO);
        self.plan.process_with_scratch(values, &mut self.scratch);
    }
}
