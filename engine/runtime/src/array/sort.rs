//! Sorting. The prelude turns elements of any type into `uint64` keys of the same order, so one sort serves them all.

use jitpad_ir::ErrorKind;

use crate::routine::{fail, routines};
use crate::{Context, Result};

routines![sort_keys, order_keys];

/// # Safety
/// `count` keys are at `keys`, and nothing else uses them meanwhile.
unsafe fn rows<'k>(keys: *mut u8, count: i64, length: i64) -> impl Iterator<Item = &'k mut [u64]> {
    // SAFETY: as the caller promises.
    unsafe { std::slice::from_raw_parts_mut(keys.cast(), count as usize) }.chunks_mut(length.max(1) as usize)
}

/// Sorts each row of this length.
fn sort_keys(_: &mut Context<'_>, keys: *mut u8, count: i64, length: i64) -> Result<()> {
    // SAFETY: the prelude passes a dense array of its own.
    unsafe { rows(keys, count, length) }.for_each(<[u64]>::sort_unstable);
    Ok(())
}

/// Replaces each row by the indices that sort it. Equal keys keep their order.
fn order_keys(_: &mut Context<'_>, keys: *mut u8, count: i64, length: i64) -> Result<()> {
    let mut pairs = Vec::<u128>::new();
    if pairs.try_reserve_exact(length.min(count) as usize).is_err() {
        return fail(ErrorKind::MemoryError, "unable to allocate the memory for sorting");
    }
    // SAFETY: the prelude passes a dense array of its own.
    for row in unsafe { rows(keys, count, length) } {
        pairs.extend(row.iter().zip(0..).map(|(&key, index)| u128::from(key) << 64 | index));
        pairs.sort_unstable();
        row.iter_mut().zip(pairs.drain(..)).for_each(|(key, pair)| *key = pair as u64);
    }
    Ok(())
}
