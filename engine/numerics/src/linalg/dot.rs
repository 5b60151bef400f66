//! Sums of products of real vectors.
//!
//! The sums are kept in `f64`, in an order that depends on neither the CPU nor the number of threads.

use std::marker::PhantomData;
use std::ops::Range;

use crate::{Element, Matrix};

pub trait Real: Element + Into<f64> + 'static {}

impl Real for f32 {}
impl Real for f64 {}

/// Part of a matrix's row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a, F> {
    start: *const F,
    /// The distance between elements, in bytes.
    step: isize,
    length: usize,
    matrix: PhantomData<Matrix<'a>>,
}

impl<'a, F: Real> Row<'a, F> {
    #[inline(always)]
    pub fn of(matrix: &Matrix<'a>, row: usize, columns: Range<usize>) -> Row<'a, F> {
        let (start, step) = matrix.row_parts(row, &columns);
        Row { start, step, length: columns.len(), matrix: PhantomData }
    }

    /// The same row if its elements are `elements` apart. The compiler then knows its step, and can use vectors.
    #[inline(always)]
    pub fn stepping(self, elements: isize) -> Option<Row<'a, F>> {
        let step = elements * size_of::<F>() as isize;
        (self.step == step).then_some(Row { step, ..self })
    }

    /// # Safety
    /// `index` is less than the row's length.
    #[inline(always)]
    unsafe fn at(self, index: usize) -> f64 {
        // SAFETY: `row_parts` has checked that the row is within its matrix.
        unsafe { self.start.byte_offset(index as isize * self.step).read_unaligned() }.into()
    }
}

/// The dot product of part of two float vectors, which are the first rows of these matrices.
pub fn dot([x, y]: &[Matrix<'_>; 2], part: Range<usize>) -> f64 {
    match x.width() {
        4 => dot_rows::<f32>(Row::of(x, 0, part.clone()), Row::of(y, 0, part)),
        _ => dot_rows::<f64>(Row::of(x, 0, part.clone()), Row::of(y, 0, part)),
    }
}

#[inline(always)]
pub(super) fn dot_rows<F: Real>(x: Row<'_, F>, y: Row<'_, F>) -> f64 {
    let (dense, other) = match (x.stepping(1), y.stepping(1)) {
        (Some(x), _) => (x, y),
        (_, Some(y)) => (y, x),
        _ => return dots::<F, 1, 4>([x], y)[0],
    };
    if other.stepping(1).is_none() && other.stepping(-1).is_none() {
        return dots::<F, 1, 4>([other], dense)[0];
    }
    with_wide_vectors(
        #[inline(always)]
        || match (dense.stepping(1), other.stepping(1), other.stepping(-1)) {
            (Some(dense), Some(other), _) => dots::<F, 1, 16>([other], dense)[0],
            (Some(dense), _, Some(other)) => dots::<F, 1, 16>([other], dense)[0],
            _ => unreachable!("the steps are those tested above"),
        },
    )
}

/// The dot product of each row with the vector. Each has `LANES` partial sums, so that their additions can overlap.
#[inline(always)]
pub(super) fn dots<F: Real, const ROWS: usize, const LANES: usize>(
    rows: [Row<'_, F>; ROWS],
    vector: Row<'_, F>,
) -> [f64; ROWS] {
    let length = vector.length;
    assert!(rows.iter().all(|row| row.length == length));
    // SAFETY: every index below is less than the length.
    let term = |row: usize, index| unsafe { rows[row].at(index) * vector.at(index) };
    let mut sums = [[0.0; LANES]; ROWS];
    for first in (0..length / LANES).map(|group| group * LANES) {
        for (row, sums) in sums.iter_mut().enumerate() {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += term(row, first + lane);
            }
        }
    }
    let mut totals = [0.0; ROWS];
    for (row, total) in totals.iter_mut().enumerate() {
        let rest = (length / LANES * LANES..length).fold(0.0, |sum, index| sum + term(row, index));
        *total = if LANES > 4 { add_up_apart(sums[row]) } else { add_up(sums[row]) } + rest;
    }
    totals
}

#[inline(always)]
fn add_up<const LANES: usize>(mut sums: [f64; LANES]) -> f64 {
    for half in (0..LANES.ilog2()).rev().map(|level| 1 << level) {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}

/// If this were inlined, the shape of its tree would decide the vector width of the loop before it.
#[inline(never)]
fn add_up_apart<const LANES: usize>(sums: [f64; LANES]) -> f64 {
    add_up(sums)
}

/// Adds each row, times its factor, to the sums.
#[inline(always)]
pub(super) fn add_multiples<F: Real, const ROWS: usize>(
    sums: &mut [f64],
    rows: [Row<'_, F>; ROWS],
    factors: [f64; ROWS],
) {
    assert!(rows.iter().all(|row| row.length == sums.len()));
    for (index, sum) in sums.iter_mut().enumerate() {
        // SAFETY: the rows are as long as the sums.
        *sum = (0..ROWS).fold(*sum, |sum, row| sum + unsafe { rows[row].at(index) } * factors[row]);
    }
}

/// Runs `work` with AVX2 if the CPU has it. The code that is inlined into `work` is compiled twice for that.
#[inline(always)]
pub(super) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the CPU has the feature.
        return unsafe { wide(work) };
    }
    work()
}
