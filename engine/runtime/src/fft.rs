//! The routine for Fourier transforms. The prelude builds all of `np.fft` from the complex transform of rows.

use std::ops::Range;

use jitpad_numerics::fft::Transform;
use jitpad_numerics::{Matrix, c64};

use crate::binding::{Matrices, routines};
use crate::parallel::Shared;
use crate::{Context, Result, memory};

routines![transform_rows];

/// Transforms each row in place, and multiplies the results by `scale`.
fn transform_rows(context: &mut Context<'_>, [matrix]: Matrices<'_, 1>, is_inverse: bool, scale: f64) -> Result<()> {
    let (rows, length) = matrix.shape();
    memory::require(Transform::bytes_needed(length))?;
    let operations = 16 * length;
    let mut planner = context.state.fft_planner.take().unwrap_or_default();
    let (mut transform, planner) =
        context.run_interruptibly(operations, move || Ok((planner.plan(length, is_inverse), planner)))?;
    context.state.fft_planner = Some(planner);
    if length <= MAX_SHORT_ROW {
        return transform_short_rows(context, matrix, &transform, scale);
    }
    let mut values = Vec::with_capacity(length);

    for row in 0..rows {
        values.clear();
        in_strips(context, length, |columns| values.extend(columns.map(|column| matrix.get::<c64>(row, column))))?;
        (values, transform) = context.run_interruptibly(operations, move || {
            transform.run(&mut values);
            Ok((values, transform))
        })?;
        in_strips(context, length, |columns| {
            for at in columns {
                matrix.set(row, at, values[at] * scale);
            }
        })?;
    }
    Ok(())
}

/// The longest row that is transformed without a check for an interrupt.
const MAX_SHORT_ROW: usize = 1 << 15;

/// Shares groups of rows between threads.
fn transform_short_rows(
    context: &mut Context<'_>,
    matrix: &Matrix<'_>,
    transform: &Transform,
    scale: f64,
) -> Result<()> {
    let (rows, length) = matrix.shape();
    let each = (MAX_SHORT_ROW / length).max(1);
    // SAFETY: each task has its own rows.
    let shared = unsafe { Shared::new(matrix) };
    context.share(rows.div_ceil(each), |context, task| {
        let matrix = shared.get();
        let mut transform = transform.clone();
        let mut values = Vec::with_capacity(length);
        for row in task * each..rows.min((task + 1) * each) {
            values.clear();
            values.extend(matrix.row::<c64>(row));
            transform.run(&mut values);
            matrix.set_row(row, values.iter().map(|value| value * scale));
        }
        context.check_interrupt()
    })
}

/// Calls `work` on consecutive ranges, and checks for an interrupt between them. Even copying a long row would delay
/// one too much.
fn in_strips(context: &Context<'_>, length: usize, mut work: impl FnMut(Range<usize>)) -> Result<()> {
    const STRIP: usize = 1 << 16;
    (0..length).step_by(STRIP).try_for_each(|start| {
        context.check_interrupt()?;
        work(start..length.min(start + STRIP));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering;

    use super::*;
    use crate::testing::run;

    #[test]
    fn an_interrupt_ends_a_copy_within_a_row() {
        let mut copied = 0;
        let outcome = run(|context| {
            let copy = |columns: Range<usize>| {
                copied += columns.len();
                context.interrupt.store(true, Ordering::Relaxed);
            };
            in_strips(context, 1 << 24, copy).map(|()| "copied")
        });
        assert_eq!((&*outcome, copied), ("KeyboardInterrupt: ", 1 << 16));
    }
}
