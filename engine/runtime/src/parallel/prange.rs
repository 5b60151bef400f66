//! Runs a `prange` loop in chunks. They depend on the range alone, so a float sum is the same on any machine.

use std::sync::atomic::{AtomicUsize, Ordering};

use jitpad_ir::{Scalar, Type};

use crate::routine::{Abi, routines};
use crate::{Context, Result};

routines![run_prange, get_num_threads, get_thread_id];

pub const MAX_CHUNKS: u32 = 256;

/// Where the latest code is of a compiled function of two words and an address.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Part<'c>(&'c AtomicUsize);

impl Abi for Part<'_> {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

impl Part<'_> {
    /// # Safety
    /// The arguments are what the function expects, and `result` has room for its result.
    pub unsafe fn call(self, context: &mut Context<'_>, result: usize, args: [usize; 3]) -> Result<()> {
        type Code = unsafe extern "C" fn(*mut Context<'_>, usize, usize, usize, usize) -> bool;
        // SAFETY: the slot holds such code, which lives as long as its caller's.
        let succeeded = unsafe {
            std::mem::transmute::<usize, Code>(self.0.load(Ordering::Acquire))(
                context, result, args[0], args[1], args[2],
            )
        };
        if succeeded { Ok(()) } else { Err(context.take_error()) }
    }
}

/// Calls `body(first, last, captures)` for chunks of at least `grain` rounds, and returns how many there were. Their
/// results go to `results`, `size` bytes apart.
#[expect(clippy::too_many_arguments, reason = "compiled code passes each in a register")]
fn run_prange(
    context: &mut Context<'_>,
    body: Part<'static>,
    start: i64,
    stop: i64,
    grain: i64,
    captures: *mut u8,
    results: *mut u8,
    size: i64,
) -> Result<i64> {
    let rounds = (i128::from(stop) - i128::from(start)).max(0);
    let chunks = (rounds / i128::from(grain)).clamp(1, MAX_CHUNKS.into());
    let each = rounds / chunks;
    let spare = rounds % chunks;
    let edge = |chunk: usize| (i128::from(start) + chunk as i128 * each + spare.min(chunk as i128)) as usize;
    let [captures, results] = [captures, results].map(<*mut u8>::expose_provenance);
    context.share(chunks as usize, |context, chunk| {
        // SAFETY: the compiler has room for the most chunks, and has shown that they are independent.
        unsafe { body.call(context, results + chunk * size as usize, [edge(chunk), edge(chunk + 1), captures]) }
    })?;
    Ok(chunks as i64)
}

fn get_num_threads(context: &mut Context<'_>) -> Result<i64> {
    Ok(context.threads() as i64)
}

fn get_thread_id(context: &mut Context<'_>) -> Result<i64> {
    Ok(context.thread.unwrap_or(0) as i64)
}
