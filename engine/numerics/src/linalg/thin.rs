//! Matrix products in which a factor is a vector, or which are too small to repay packing. Memory bandwidth limits
//! their speed, so they read several rows at once.

use std::ops::Range;

use num_traits::AsPrimitive;

use super::dot::{Real, Row, add_multiples, dot_rows, dots, with_wide_vectors};
use crate::Matrix;

/// The multiplications in one task.
const TASK_WORK: usize = 1 << 17;
/// The most sums that a task keeps while it runs through the columns. They stay in the first-level cache.
const MAX_SUMS: usize = 2048;
/// The rows or columns that are read side by side.
const STREAMS: usize = 4;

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
    pub fn new([left, right, product]: [Matrix<'a>; 3], threads: usize) -> Thin<'a> {
        let [left, right, product] = match product.shape() {
            (rows, columns) if rows < columns => [right, left, product].map(Matrix::transposed),
            _ => [left, right, product],
        };
        let (rows, inner) = left.shape();
        let by_columns = rows > 1 && (inner == 1 || !left.has_dense_rows()) && left.transposed().has_dense_rows();
        let mut thin = Thin { left, vectors: right.transposed(), product, by_columns, rows_per_task: 1 };
        thin.rows_per_task = if by_columns {
            let threads = if thin.is_worth_sharing() { threads } else { 1 };
            rows.div_ceil(rows.div_ceil(MAX_SUMS).next_multiple_of(threads)).next_multiple_of(8)
        } else {
            (TASK_WORK / inner.max(1)).max(1).next_multiple_of(STREAMS)
        };
        thin
    }

    #[inline]
    pub fn tasks(&self) -> usize {
        self.left.shape().0.div_ceil(self.rows_per_task)
    }

    #[inline]
    pub fn is_worth_sharing(&self) -> bool {
        let (rows, inner) = self.left.shape();
        rows.saturating_mul(inner) >= 2 * TASK_WORK
    }

    /// Stores one task's rows of the product.
    pub fn run(&self, task: usize) {
        let rows = task * self.rows_per_task..self.left.shape().0.min((task + 1) * self.rows_per_task);
        for column in 0..self.product.shape().1 {
            match (self.product.width(), self.by_columns) {
                (4, true) => self.add_columns::<f32>(rows.clone(), column),
                (4, false) => self.multiply_rows::<f32>(rows.clone(), column),
                (_, true) => self.add_columns::<f64>(rows.clone(), column),
                (_, false) => self.multiply_rows::<f64>(rows.clone(), column),
            }
        }
    }

    fn multiply_rows<F: Real>(&self, rows: Range<usize>, column: usize)
    where
        f64: AsPrimitive<F>,
    {
        let (_, inner) = self.left.shape();
        let store = |row, sum: f64| self.product.set::<F>(row, column, sum.as_());
        let row = |row| Row::<F>::of(&self.left, row, 0..inner);
        let vector = Row::<F>::of(&self.vectors, column, 0..inner);
        if inner < 16 {
            return rows.for_each(|at| store(at, dots::<F, 1, 1>([row(at)], vector)[0]));
        }
        if !self.left.has_dense_rows() || !self.vectors.has_dense_rows() {
            return rows.for_each(|at| store(at, dot_rows(row(at), vector)));
        }
        with_wide_vectors(
            #[inline(always)]
            || {
                for first in rows.clone().step_by(STREAMS) {
                    // The last group repeats a row, so that all rows are summed in one order.
                    let at = |stream: usize| (first + stream).min(rows.end - 1);
                    let group = [dense(row(at(0))), dense(row(at(1))), dense(row(at(2))), dense(row(at(3)))];
                    for (stream, sum) in dots::<F, STREAMS, 8>(group, dense(vector)).into_iter().enumerate() {
                        store(at(stream), sum);
                    }
                }
            },
        );
    }

    fn add_columns<F: Real>(&self, rows: Range<usize>, column: usize)
    where
        f64: AsPrimitive<F>,
    {
        let (_, inner) = self.left.shape();
        let columns = self.left.transposed();
        let mut sums = vec![0.0; rows.len()];
        with_wide_vectors(
            #[inline(always)]
            || {
                let part = |at| dense(Row::<F>::of(&columns, at, rows.clone()));
                let factor = |at| self.vectors.get::<F>(column, at).into();
                let whole = inner / STREAMS * STREAMS;
                for at in (0..whole).step_by(STREAMS) {
                    let factors = [factor(at), factor(at + 1), factor(at + 2), factor(at + 3)];
                    add_multiples(&mut sums, [part(at), part(at + 1), part(at + 2), part(at + 3)], factors);
                }
                for at in whole..inner {
                    add_multiples(&mut sums, [part(at)], [factor(at)]);
                }
            },
        );
        for (row, sum) in rows.zip(sums) {
            self.product.set::<F>(row, column, sum.as_());
        }
    }
}

#[inline(always)]
fn dense<F: Real>(row: Row<'_, F>) -> Row<'_, F> {
    row.stepping(1).expect("the row is contiguous")
}
