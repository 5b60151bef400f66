//! Products in which a factor is a vector, or which are too small to repay packing. Memory sets their pace.
//!
//! The sums are kept in `f64`, in an order that depends on neither the CPU nor the number of threads.

use std::ops::Range;

use num_traits::AsPrimitive;

use crate::matrix::{Element, Matrix};
use crate::{Context, Result};

/// Sums that do not wait for each other.
const LANES: usize = 16;
/// The multiplications in a task, and the most results that one holds.
const TASK: usize = 1 << 17;
const RESULTS: usize = 512;

pub trait Real: Element + Into<f64> + 'static {}

impl Real for f32 {}
impl Real for f64 {}

pub fn multiply<F: Real>(context: &mut Context<'_>, [left, right, product]: [Matrix; 3]) -> Result<()>
where
    f64: AsPrimitive<F>,
{
    // From here on each column of the product is the left factor times a vector.
    let [left, right, product] = match product.shape() {
        (rows, columns) if rows < columns => [right, left, product].map(Matrix::transposed),
        _ => [left, right, product],
    };
    let (rows, inner) = left.shape();
    let vectors = right.transposed();
    let by_columns = left.dense_row::<F>(0).is_none() && left.transposed().dense_row::<F>(0).is_some();
    let each = if by_columns { RESULTS } else { (TASK / inner.max(1)).clamp(1, RESULTS) };
    let task = |context: &mut Context<'_>, task: usize| {
        context.check_interrupt()?;
        let rows = task * each..rows.min((task + 1) * each);
        for column in 0..product.shape().1 {
            let store = |row, sum: f64| product.set::<F>(row, column, sum.as_());
            with_wide_vectors(
                #[inline(always)]
                || match by_columns {
                    true => add_columns::<F>(&left.transposed(), rows.clone(), vectors.row::<F>(column), store),
                    false => {
                        for row in rows.clone() {
                            store(row, dot::<F>([(&left, row), (&vectors, column)]));
                        }
                    }
                },
            );
        }
        Ok(())
    };
    match rows.div_ceil(each) {
        tasks if rows.saturating_mul(inner) < 3 * TASK => (0..tasks).try_for_each(|index| task(context, index)),
        tasks => context.share(tasks, task),
    }
}

#[inline(always)]
fn dot<F: Real>([(left, row), (right, column)]: [(&Matrix, usize); 2]) -> f64 {
    let term = |(x, y): (F, F)| x.into() * y.into();
    let (Some(x), Some(y)) = (left.dense_row::<F>(row), right.dense_row::<F>(column)) else {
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

/// If this were inlined, the shape of its tree would decide how wide the vectors of the loop before it are.
#[inline(never)]
fn total(sums: [f64; LANES]) -> f64 {
    let quarters = std::array::from_fn::<f64, 4, _>(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Adds up a part of each of the dense rows of `columns`, each times its factor.
#[inline(always)]
fn add_columns<F: Real>(
    columns: &Matrix,
    part: Range<usize>,
    factors: impl Iterator<Item = F>,
    store: impl Fn(usize, f64),
) {
    let mut sums = [0.0; RESULTS];
    for (index, factor) in factors.enumerate() {
        let add = |(sum, x): (&mut f64, F)| *sum += x.into() * factor.into();
        match columns.dense_row::<F>(index) {
            Some(column) => sums.iter_mut().zip(column[part.clone()].iter().copied()).for_each(add),
            None => sums.iter_mut().zip(part.clone().map(|at| columns.get(index, at))).for_each(add),
        }
    }
    for (row, sum) in part.zip(sums) {
        store(row, sum);
    }
}

/// The code that is inlined into `work` is compiled twice, once for AVX2.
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
