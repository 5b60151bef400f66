//! Finds and copies the elements that a mask selects. The flags are read 64 at a time, so runs of them cost little.

use std::ops::Range;

use jitpad_numerics::Matrix;

use crate::binding::{Matrices, routines};
use crate::{Context, Result};

routines! {
    safe []
    unsafe [
        count_selected(context, arrays),
        find_selected(context, arrays),
        copy_selected(context, arrays),
        place_selected(context, arrays),
    ]
}

/// The flags between checks for an interrupt.
const STRIP: usize = 1 << 20;

/// A word with a bit for each of up to 64 flags.
#[inline(always)]
fn bits(flags: &[u8]) -> u64 {
    let (groups, rest) = flags.as_chunks::<16>();
    let last = rest.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag != 0));
    groups.iter().rev().fold(last, |bits, group| bits << 16 | u64::from(group_bits(group)))
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn group_bits(flags: &[u8; 16]) -> u16 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_movemask_epi8, _mm_setzero_si128};
    // SAFETY: every x86-64 CPU has SSE2.
    !unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(bytemuck::cast(*flags), _mm_setzero_si128())) } as u16
}

#[cfg(not(target_arch = "x86_64"))]
fn group_bits(flags: &[u8; 16]) -> u16 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u16::from(flag != 0))
}

/// Calls `visit` for each run of true flags, with the number of those before it and its positions. A long run comes in
/// parts.
#[inline(always)]
fn for_each_run(context: &Context<'_>, flags: &[u8], mut visit: impl FnMut(usize, Range<usize>)) -> Result<()> {
    let mut count = 0;
    for (group, first) in flags.chunks(64).zip((0..).step_by(64)) {
        if first % STRIP == 0 {
            context.check_interrupt()?;
        }
        let mut word = <&[u8; 64]>::try_from(group).map_or_else(|_| bits(group), |whole| bits(whole));
        // Where flags change often, the lengths of runs could not be predicted.
        if (word ^ word << 1).count_ones() > 8 {
            while word != 0 {
                let at = first + word.trailing_zeros() as usize;
                visit(count, at..at + 1);
                count += 1;
                word &= word - 1;
            }
        }
        while word != 0 {
            let skipped = word.trailing_zeros();
            let (at, length) = (first + skipped as usize, (word >> skipped).trailing_ones());
            visit(count, at..at + length as usize);
            count += length as usize;
            word &= u64::MAX.unbounded_shl(skipped + length);
        }
    }
    Ok(())
}

/// # Safety
/// Nothing writes to the mask meanwhile.
unsafe fn count_selected(context: &mut Context<'_>, [mask]: Matrices<'_, 1>) -> Result<i64> {
    // A count for this many flags fits in a byte, so the sum vectorises well.
    let in_block = |block: &[u8]| i64::from(block.iter().fold(0_u8, |count, &flag| count + u8::from(flag != 0)));
    let in_strip = |strip: &[u8]| {
        let (blocks, rest) = strip.as_chunks::<240>();
        context.check_interrupt().map(|()| blocks.iter().map(|block| in_block(block)).sum::<i64>() + in_block(rest))
    };
    // SAFETY: guaranteed by the caller.
    unsafe { mask.bytes() }.chunks(STRIP).map(in_strip).sum()
}

/// Stores the positions of the mask's true flags.
///
/// # Safety
/// Nothing writes to the mask meanwhile.
unsafe fn find_selected(context: &mut Context<'_>, &[mask, positions]: Matrices<'_, 2>) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    let flags = unsafe { mask.bytes() };
    for_each_run(
        context,
        flags,
        #[inline(always)]
        move |count, run| positions.set_run(count, run.len(), |at| (run.start + at) as i64),
    )
}

/// Copies the elements of the vector `source` whose flags are true.
///
/// # Safety
/// Nothing writes to the mask meanwhile.
unsafe fn copy_selected(context: &mut Context<'_>, [mask, source, picked]: Matrices<'_, 3>) -> Result<()> {
    fn copy<const SIZE: usize>(context: &Context<'_>, flags: &[u8], [from, to]: [Matrix<'_>; 2]) -> Result<()> {
        for_each_run(
            context,
            flags,
            #[inline(always)]
            move |count, run| to.copy_run::<[u8; SIZE]>(count, &from, run),
        )
    }
    let copy = [copy::<1>, copy::<2>, copy::<4>, copy::<8>, copy::<16>][source.width().ilog2() as usize];
    // SAFETY: guaranteed by the caller.
    copy(context, unsafe { mask.bytes() }, [*source, *picked])
}

/// Stores `values` in order where the flags are true, in the contiguous vector `target`.
///
/// # Safety
/// Nothing writes to the mask meanwhile, so it does not overlap the target.
unsafe fn place_selected(context: &mut Context<'_>, [mask, values, target]: Matrices<'_, 3>) -> Result<()> {
    fn place<const SIZE: usize>(context: &Context<'_>, flags: &[u8], [from, to]: [Matrix<'_>; 2]) -> Result<()> {
        for_each_run(
            context,
            flags,
            #[inline(always)]
            move |count, run| to.copy_run::<[u8; SIZE]>(run.start, &from, count..count + run.len()),
        )
    }
    let place = [place::<1>, place::<2>, place::<4>, place::<8>, place::<16>][target.width().ilog2() as usize];
    // SAFETY: guaranteed by the caller.
    place(context, unsafe { mask.bytes() }, [*values, *target])
}
