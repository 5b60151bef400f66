//! The discrete Fourier transform. The prelude builds all of `np.fft` from the complex one along a row.

use std::ops::Range;

use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

use crate::matrix::Lent;
use crate::routine::routines;
use crate::{Context, Result, memory};

routines![transform_rows];

/// In place. Each result is multiplied by `scale`.
fn transform_rows(context: &mut Context<'_>, [matrix]: Lent<1>, is_inverse: bool, scale: f64) -> Result<()> {
    let (rows, length) = matrix.shape();
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    // A length with a large prime factor takes transforms of up to four times that, and their tables.
    memory::require_for::<Complex64>(length.saturating_mul(if length.is_power_of_two() { 4 } else { 20 }))?;
    let operations = 16 * length;
    let mut planner = context.state.fft_planner.take().unwrap_or_else(FftPlanner::new);
    let (plan, planner) = context.run_errand(operations, move || Ok((planner.plan_fft(length, direction), planner)))?;
    context.state.fft_planner = Some(planner);
    let mut values = Vec::with_capacity(length);
    let mut scratch = Vec::new();
    for row in 0..rows {
        values.clear();
        in_strips(context, length, |columns| {
            values.extend(columns.map(|column| matrix.get::<Complex64>(row, column)))
        })?;
        let plan = plan.clone();
        (values, scratch) = context.run_errand(operations, move || {
            scratch.resize(plan.get_inplace_scratch_len(), Complex64::ZERO);
            plan.process_with_scratch(&mut values, &mut scratch);
            Ok((values, scratch))
        })?;
        in_strips(context, length, |columns| columns.for_each(|at| matrix.set(row, at, values[at] * scale)))?;
    }
    Ok(())
}

/// Even copying a long row takes too long to keep an interrupt waiting.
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
