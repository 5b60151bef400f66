//! Runs work on all cores: loops, large array expressions and matrix products.

pub(crate) mod independence;
mod pool;
pub(crate) mod prange;
pub(crate) mod range;
mod undo;

use jitpad_ir::ErrorKind;

pub(crate) use pool::{Shared, lock};
pub use pool::{forget_threads, max_threads, with_own_core};

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Result};

routines![set_num_threads, exchange_chunk_size];

/// Returns the chunk size, and replaces it unless `size` is negative.
fn exchange_chunk_size(context: &mut Context<'_>, size: i64) -> Result<i64> {
    let old = context.state.chunk_size;
    context.state.chunk_size = if size < 0 { old } else { size };
    Ok(old)
}

fn set_num_threads(context: &mut Context<'_>, threads: i64) -> Result<()> {
    if !(1..=max_threads() as i64).contains(&threads) {
        return fail(ErrorKind::ValueError, format!("The number of threads must be between 1 and {}", max_threads()));
    }
    context.state.threads = Some(threads as usize);
    Ok(())
}
