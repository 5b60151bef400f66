//! Runs a `prange` loop in chunks. The chunks depend only on the range, so a float sum is the same on any machine.

use std::sync::atomic::{AtomicUsize, Ordering};

use jitpad_abi::MAX_CHUNKS;
use jitpad_ir::{Scalar, Type};

use crate::binding::{Abi, routines};
use crate::{Context, Result};

routines! {
    safe [get_num_threads, get_thread_id]
    unsafe [run_prange(context, body, start, stop, grain, captures, results, size)]
}

/// The slot that holds the latest code of a compiled function, whose arguments are two words and an address.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct FunctionSlot<'c>(&'c AtomicUsize);

impl Abi for FunctionSlot<'_> {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

impl FunctionSlot<'_> {
    /// # Safety
    /// The arguments are what the function expects, and `result` has room for its result.
    pub unsafe fn call(self, context: &mut Context<'_>, result: usize, args: [usize; 3]) -> Result<()> {
        type Code = unsafe extern "C" fn(*mut Context<'_>, usize, usize, usize, usize) -> bool;
        // SAFETY: the slot holds code of this signature, which lives as long as the code that passed the slot.
        let succeeded = unsafe {
            std::mem::transmute::<usize, Code>(self.0.load(Ordering::Acquire))(
                context, result, args[0], args[1], args[2],
            )
        };
        if succeeded { Ok(()) } else { Err(context.take_error()) }
    }
}

/// Calls `body(first, last, captures)` for chunks of at least `grain` iterations, and returns how many there were.
/// Their results go to `results`, `size` bytes apart.
///
/// # Safety
/// `body` takes these captures, its iterations are independent, and `results` has room for [`MAX_CHUNKS`] results.
#[expect(clippy::too_many_arguments, reason = "compiled code passes each in a register")]
unsafe fn run_prange(
    context: &mut Context<'_>,
    body: FunctionSlot<'_>,
    start: i64,
    stop: i64,
    grain: i64,
    captures: *mut u8,
    results: *mut u8,
    size: i64,
) -> Result<i64> {
    let iterations = (i128::from(stop) - i128::from(start)).max(0);
    let chunks = (iterations / i128::from(grain)).clamp(1, MAX_CHUNKS.into());
    let each = iterations / chunks;
    let spare = iterations % chunks;
    let edge = |chunk: usize| (i128::from(start) + chunk as i128 * each + spare.min(chunk as i128)) as usize;
    let [captures, results] = [captures, results].map(<*mut u8>::expose_provenance);
    context.share(chunks as usize, |context, chunk| {
        // SAFETY: the caller has room for a result from each chunk, and guarantees that the chunks are independent.
        unsafe { body.call(context, results + chunk * size as usize, [edge(chunk), edge(chunk + 1), captures]) }
    })?;
    Ok(chunks as i64)
}

fn get_num_threads(context: &mut Context<'_>) -> Result<i64> {
    Ok(context.threads() as i64)
}

fn get_thread_id(context: &mut Context<'_>) -> Result<i64> {
    Ok(context.thread.filter(|_| !context.state.hides_threads).unwrap_or(0) as i64)
}
