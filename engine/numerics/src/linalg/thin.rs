//! Matrix products in which a factor is a vector, or which are too small to repay packing. Memory bandwidth limits
//! their speed.
//!
//! The sums are kept in `f64`, in an order that depends on neither the CPU nor the number of threads.

use std::ops::Range;

use num_traits::AsPrimitive;

use crate::{Element, Matrix};

/// The number of partial sums, which are independent so that their additions can overlap.
const LANES: usize = 16;
/// The multiplications in one task.
const TASK_WORK: usize = 1 << 17;
/// The most rows of the product that one task computes.
const MAX_TASK_ROWS: usize = 512;

pub trait Real: Element + Into<f64> + 'static {}

impl Real for f32 {}
impl Real for f64 {}

/// A product arranged so that each of its columns is the left factor times one vector.
pub struct Thin<'a> {
    left: Matrix<'a>,
    /// The right factor, transposed.
    vectors: Matrix<'a>,
    product: Matrix<'a>,
    /// Whether the left factor's columns are contiguous and its rows are not.
    by_columns: bool,
    rows_per_task: usize,
}

impl<'a> Thin<'a> {
    pub fn new<F: Real>([left, right, product]: [Matrix<'a>; 3]) -> Thin<'a> {
        let [left, right, product] = match product.shape() {
            (rows, columns) if rows < columns => [right, left, product].map(Matrix::transposed),
            _ => [left, right, product],
        };
        let (_, inner) = left.shape();
        let by_columns = left.dense_row_start::<F>(0).is_none() && left.transposed().dense_row_start::<F>(0).is_some();
        let rows_per_task = if by_columns { MAX_TASK_ROWS } else { (TASK_WORK / inner.max(1)).clamp(1, MAX_TASK_ROWS) };
        Thin { left, vectors: right.transposed(), product, by_columns, rows_per_task }
    }

    #[inline]
    pub fn tasks(&self) -> usize {
        self.left.shape().0.div_ceil(self.rows_per_task)
    }

    #[inline]
    pub fn is_worth_sharing(&self) -> bool {
        let (rows, inner) = self.left.shape();
        rows.saturating_mul(inner) >= 3 * TASK_WORK
    }

    /// # Safety
    /// As for `Product::run`.
    pub unsafe fn run_f32(&self, task: usize) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.run::<f32>(task) }
    }

    /// # Safety
    /// As for `Product::run`.
    pub unsafe fn run_f64(&self, task: usize) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.run::<f64>(task) }
    }

    /// # Safety
    /// As for `Product::run`.
    unsafe fn run<F: Real>(&self, task: usize)
    where
        f64: AsPrimitive<F>,
    {
        let Thin { left, vectors, product, by_columns, rows_per_task } = *self;
        let rows = task * rows_per_task..left.shape().0.min((task + 1) * rows_per_task);
        for column in 0..product.shape().1 {
            let store = |row, sum: f64| product.set::<F>(row, column, sum.as_());
            with_wide_vectors(
                #[inline(always)]
                || {
                    if by_columns {
                        // SAFETY: only the product is written, and it overlaps neither factor.
                        unsafe { add_columns::<F>(&left.transposed(), rows.clone(), vectors.row::<F>(column), store) };
                    } else {
                        for row in rows.clone() {
                            // SAFETY: as above.
                            store(row, unsafe { dot::<F>([(&left, row), (&vectors, column)]) });
                        }
                    }
                },
            );
        }
    }
}

/// The dot product of two rows.
///
/// # Safety
/// Nothing writes to either row meanwhile.
#[inline(always)]
unsafe fn dot<F: Real>([(left, row), (right, column)]: [(&Matrix<'_>, usize); 2]) -> f64 {
    let term = |(x, y): (F, F)| x.into() * y.into();
    // SAFETY: guaranteed by the caller.
    let (Some(x), Some(y)) = (unsafe { (left.dense_row::<F>(row), right.dense_row::<F>(column)) }) else {
        return left.row(row).zip(right.row(column)).map(term).fold(0.0, |sum, term| sum + term);
    };
    let (x, x_rest) = x.as_chunks::<LANES>();
    let (y, y_rest) = y.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (x, y) in x.iter().zip(y) {
        for lane in 0..LANES {
            sums[lane] += term((x[lane], y[lane]));
        }
    }
    x_rest.iter().zip(y_rest).fold(total(sums), |sum, (&x, &y)| sum + term((x, y)))
}

/// Adds up the partial sums. If this were inlined, the shape of its tree would decide the vector width of the loop
/// before it.
#[inline(never)]
fn total(sums: [f64; LANES]) -> f64 {
    let quarters = std::array::from_fn::<f64, 4, _>(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Sums the range `part` of each row of `columns`, weighted by `factors`, and stores the sums.
///
/// # Safety
/// Nothing writes to `columns` meanwhile.
#[inline(always)]
unsafe fn add_columns<F: Real>(
    columns: &Matrix<'_>,
    part: Range<usize>,
    factors: impl Iterator<Item = F>,
    store: impl Fn(usize, f64),
) {
    let mut sums = [0.0; MAX_TASK_ROWS];
    for (index, factor) in factors.enumerate() {
        let add = |(sum, x): (&mut f64, F)| *sum += x.into() * factor.into();
        // SAFETY: guaranteed by the caller.
        match unsafe { columns.dense_row::<F>(index) } {
            Some(column) => sums.iter_mut().zip(column[part.clone()].iter().copied()).for_each(add),
            None => sums.iter_mut().zip(part.clone().map(|at| columns.get(index, at))).for_each(add),
        }
    }
    for (row, sum) in part.zip(sums) {
        store(row, sum);
    }
}

/// Runs `work` with AVX2 if the CPU has it. The code that is inlined into `work` is compiled twice for that.
#[inline(always)]
fn with_wide_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the CPU has the feature.
        return unsafe { wide(work) };
    }
    work();
}
