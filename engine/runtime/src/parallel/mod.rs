//! Runs work on all cores: loops, large array expressions and matrix products.

pub(crate) mod independence;
mod pool;
pub(crate) mod prange;
pub(crate) mod range;
mod undo;

use jitpad_ir::ErrorKind;

pub(crate) use pool::{Shared, lock};
pub use pool::{max_threads, with_own_core};

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Result};

routines![set_num_threads];

fn set_num_threads(context: &mut Context<'_>, threads: i64) -> Result<()> {
    if !(1..=max_threads() as i64).contains(&threads) {
        return fail(ErrorKind::ValueError, format!("The number of threads must be between 1 and {}", max_threads()));
    }
    context.state.threads = Some(threads as usize);
    Ok(())
}
