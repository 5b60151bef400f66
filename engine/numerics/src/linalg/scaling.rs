//! Scales matrices by powers of two, which is exact, so that the squares that faer computes neither overflow nor
//! underflow.

use faer::traits::math_utils::mul_real;
use faer::{Mat, MatMut};

use super::Field;

/// Brings the largest element near 1, and returns what the matrix has been divided by.
pub fn normalise<T: Field>(matrix: &mut Mat<T>) -> f64 {
    let largest = matrix.norm_max();
    if largest == 0.0 || !largest.is_finite() {
        return 1.0;
    }
    let divisor = largest.log2().floor().clamp(-1022.0, 1022.0).exp2();
    scale(matrix.as_mut(), divisor.recip());
    divisor
}

pub fn scale<T: Field>(matrix: MatMut<'_, T>, factor: f64) {
    for element in matrix.col_iter_mut().flat_map(|column| column.iter_mut()) {
        *element = mul_real(element, &factor);
    }
}
