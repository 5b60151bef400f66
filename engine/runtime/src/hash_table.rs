//! The parts of dicts and sets that do not depend on the type of their keys.
//!
//! Both keep a *mark* for each key, which is its hash plus one. No hash is -1, so zeroed memory reads as unused.

use crate::binding::routines;
use crate::buffer::{bytes, elements, words};
use crate::{Context, Object, Result};

routines! {
    safe []
    unsafe [
        dict_compact(context, to, from, marks, used, at),
        dict_index(context, slots, marks, count),
        set_rehash(context, new_marks, new_keys, marks, keys),
    ]
}

/// The mark of an entry whose key has been removed.
const REMOVED: i64 = i64::MIN;

/// Moves the first `used` elements of a dict's keys, values or marks to another buffer, starting at `at`. Removed
/// entries are left out.
///
/// # Safety
/// `to` and `from` are distinct buffers of one element type, and `marks` is a buffer of ints.
unsafe fn dict_compact(
    _: &mut Context<'_>,
    to: Object<'_>,
    from: Object<'_>,
    marks: Object<'_>,
    used: i64,
    mut at: i64,
) -> Result<()> {
    // SAFETY: `marks` holds ints, and is not written until they have been read.
    let live: Vec<bool> =
        unsafe { elements::<i64>(marks, used as usize) }.iter().map(|&mark| mark != REMOVED).collect();
    let mut source = 0;
    for run in live.chunk_by(|a, b| a == b) {
        let count = run.len() as i64;
        if run[0] {
            // SAFETY: the buffers are distinct and of one type, and each count moves with its reference.
            unsafe { bytes(to, at..at + count).swap_with_slice(bytes(from, source..source + count)) };
            at += count;
        }
        source += count;
    }
    Ok(())
}

/// Builds a dict's hash table. Each entry gets the first free slot in its probe sequence, as in the prelude's
/// `_take_slot`.
///
/// # Safety
/// `slots` and `marks` are distinct buffers of ints.
unsafe fn dict_index(_: &mut Context<'_>, slots: Object<'_>, marks: Object<'_>, count: i64) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    let slots = unsafe { words(slots) };
    // SAFETY: guaranteed by the caller.
    let marks = unsafe { elements::<i64>(marks, count as usize) };
    for (&mark, number) in marks.iter().zip(1..).filter(|it| *it.0 != REMOVED) {
        let mixed = (mark >> 4).wrapping_mul(0x9E37_79B9_7F4A_7C15_u64 as i64);
        let top_bits = (mixed >> 33).wrapping_mul(slots.len() as i64) >> 31;
        let mut at = (top_bits ^ mark & 15) as usize & (slots.len() - 1);
        let mut step = 0;
        while slots[at] != 0 {
            step += 1;
            at = (at + step) & (slots.len() - 1);
        }
        slots[at] = (mixed >> 8).wrapping_add(mark) << 40 | number;
    }
    Ok(())
}

/// Moves a set's keys into an empty table, probing as the prelude's `_probe` does.
///
/// # Safety
/// The four buffers are distinct. The marks are ints, and the keys have one type.
unsafe fn set_rehash(
    _: &mut Context<'_>,
    new_marks: Object<'_>,
    new_keys: Object<'_>,
    marks: Object<'_>,
    keys: Object<'_>,
) -> Result<()> {
    const NEIGHBOURS: usize = 9;
    // SAFETY: guaranteed by the caller.
    let new_marks = unsafe { words(new_marks) };
    // SAFETY: guaranteed by the caller.
    let marks = unsafe { elements::<i64>(marks, marks.length()) };
    let mask = new_marks.len() - 1;
    let old = marks.iter().zip(0..);
    for (&mark, from) in old.filter(|&(&mark, _)| mark != 0 && mark != REMOVED) {
        let mut perturbation = mark.wrapping_sub(1) as usize;
        let mut start = perturbation & mask;
        let at = loop {
            let last = if start + NEIGHBOURS <= mask { start + NEIGHBOURS } else { start };
            if let Some(free) = (start..=last).find(|&at| new_marks[at] == 0) {
                break free;
            }
            perturbation >>= 5;
            start = (5 * start + 1 + perturbation) & mask;
        };
        new_marks[at] = mark;
        // SAFETY: the buffers are distinct and of one type, and each count moves with its reference.
        unsafe { bytes(new_keys, at as i64..at as i64 + 1).swap_with_slice(bytes(keys, from..from + 1)) };
    }
    Ok(())
}
