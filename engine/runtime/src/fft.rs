//! The discrete Fourier transform. The prelude builds all of `np.fft` from the complex one along a row.

use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

use crate::matrix::Lent;
use crate::routine::routines;
use crate::{Context, Result};

routines![transform_rows];

/// In place. Each result is multiplied by `scale`.
fn transform_rows(context: &mut Context<'_>, [matrix]: Lent<1>, is_inverse: bool, scale: f64) -> Result<()> {
    let (rows, length) = matrix.shape();
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    let plan = context.state.fft_planner.get_or_insert_with(FftPlanner::new).plan_fft(length, direction);
    let (mut values, mut scratch) = (Vec::new(), vec![Complex64::ZERO; plan.get_inplace_scratch_len()]);
    for row in 0..rows {
        context.check_interrupt()?;
        values.extend(matrix.row::<Complex64>(row));
        plan.process_with_scratch(&mut values, &mut scratch);
        matrix.set_row(row, values.drain(..).map(|value| value * scale));
    }
    Ok(())
}
