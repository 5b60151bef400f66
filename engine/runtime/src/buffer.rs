//! Rearranges the elements of buffers, whatever their type, so that containers compile no loop for it.

use std::cmp::Ordering;
use std::ops::Range;

use jitpad_ir::ErrorKind;

use crate::routine::{fail, routines};
use crate::{Context, Object, Result, Str, memory};

routines![
    buffer_copy,
    buffer_repeat,
    buffer_move,
    buffer_clear,
    buffer_rotate,
    buffer_reverse,
    buffer_permute,
    order_ints,
    order_floats,
    order_strings,
];

/// The elements between two checks for an interrupt.
const STRIP: usize = 1 << 16;

/// The bytes of some elements. Panics if the buffer lacks any of them.
pub(crate) fn bytes(buffer: &mut Object, elements: Range<i64>) -> &mut [u8] {
    let width = buffer.width();
    // SAFETY: the buffer is alive and has this many initialised bytes. Callers do not overlap two borrows of one.
    let all = unsafe { std::slice::from_raw_parts_mut(buffer.data(), buffer.length() * width) };
    if elements.is_empty() { &mut [] } else { &mut all[elements.start as usize * width..elements.end as usize * width] }
}

/// Fills zeroed elements of `to` with `count` elements of `from`, `step` apart.
fn buffer_copy(
    _: &mut Context<'_>,
    mut to: Object,
    at: i64,
    mut from: Object,
    start: i64,
    count: i64,
    step: i64,
) -> Result<()> {
    assert!(to != from, "a buffer is copied to another");
    if step == 1 {
        bytes(&mut to, at..at + count).copy_from_slice(bytes(&mut from, start..start + count));
    } else {
        for (at, source) in (0..count).map(|index| (at + index, start + index * step)) {
            bytes(&mut to, at..at + 1).copy_from_slice(bytes(&mut from, source..source + 1));
        }
    }
    to.references(at as usize..(at + count) as usize).for_each(crate::object::retain);
    Ok(())
}

/// Fills a zeroed buffer from `count` up to `total` with copies of its first `count` elements.
fn buffer_repeat(_: &mut Context<'_>, mut buffer: Object, count: i64, total: i64) -> Result<()> {
    let mut filled = count as usize * buffer.width();
    let all = bytes(&mut buffer, 0..total);
    while filled < all.len() {
        let more = filled.min(all.len() - filled);
        all.copy_within(..more, filled);
        filled += more;
    }
    buffer.references(count as usize..total as usize).for_each(crate::object::retain);
    Ok(())
}

/// Exchanges the first `count` elements of two buffers.
fn buffer_move(_: &mut Context<'_>, mut to: Object, mut from: Object, count: i64) -> Result<()> {
    assert!(to != from, "elements move to another buffer");
    bytes(&mut to, 0..count).swap_with_slice(bytes(&mut from, 0..count));
    Ok(())
}

fn buffer_clear(_: &mut Context<'_>, mut buffer: Object, start: i64, stop: i64) -> Result<()> {
    buffer.references(start as usize..stop as usize).for_each(crate::object::release);
    bytes(&mut buffer, start..stop).fill(0);
    Ok(())
}

/// Brings the element at `middle` to `start`, and those that were before it to the end.
fn buffer_rotate(_: &mut Context<'_>, mut buffer: Object, start: i64, middle: i64, stop: i64) -> Result<()> {
    let distance = (middle - start) as usize * buffer.width();
    bytes(&mut buffer, start..stop).rotate_left(distance);
    Ok(())
}

fn buffer_reverse(_: &mut Context<'_>, mut buffer: Object, count: i64) -> Result<()> {
    let width = buffer.width().max(1);
    let all = bytes(&mut buffer, 0..count);
    all.reverse();
    all.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    Ok(())
}

/// Makes element `i` the one that was at `order[i]`. An interrupt leaves them all as they were.
fn buffer_permute(context: &mut Context<'_>, mut buffer: Object, order: Object) -> Result<()> {
    let width = buffer.width();
    let count = order.length();
    let all = bytes(&mut buffer, 0..count as i64);
    memory::require(all.len())?;
    let mut permuted = Vec::with_capacity(all.len());
    for sources in elements::<usize>(&order, count).chunks(STRIP) {
        context.check_interrupt()?;
        for &source in sources.iter() {
            permuted.extend_from_slice(&all[source * width..][..width]);
        }
    }
    all.copy_from_slice(&permuted);
    Ok(())
}

/// The first elements of a buffer that the prelude has filled with values of type `T`.
pub(crate) fn elements<T>(buffer: &Object, count: usize) -> &[T] {
    assert!(count <= buffer.length() && (count == 0 || buffer.width() == size_of::<T>()));
    // SAFETY: there are that many elements of that size, and the header aligns them.
    unsafe { std::slice::from_raw_parts(buffer.data().cast(), count) }
}

/// All of a buffer of ints.
pub(crate) fn words(buffer: &mut Object) -> &mut [i64] {
    assert_eq!(buffer.width(), size_of::<i64>());
    // SAFETY: as in `elements`, and callers do not overlap two borrows of one buffer.
    unsafe { std::slice::from_raw_parts_mut(buffer.data().cast(), buffer.length()) }
}

/// Fills `order` with the positions of the keys as a stable sort leaves them.
fn sort_positions<T: Copy>(
    context: &Context<'_>,
    mut order: Object,
    keys: Object,
    compare: impl Fn(&T, &T) -> Ordering,
) -> Result<()> {
    let count = order.length();
    // The sort needs half as much again.
    memory::require_for::<(T, i64)>(count + count / 2)?;
    let mut pairs = Vec::<(T, i64)>::with_capacity(count);
    for strip in elements::<T>(&keys, count).chunks(STRIP) {
        context.check_interrupt()?;
        pairs.extend(strip.iter().copied().zip(pairs.len() as i64..));
    }
    context.sort_by(&mut pairs, |(a, _), (b, _)| compare(a, b))?;
    for (slot, (_, position)) in words(&mut order).iter_mut().zip(pairs) {
        *slot = position;
    }
    Ok(())
}

fn order_ints(context: &mut Context<'_>, order: Object, keys: Object) -> Result<()> {
    sort_positions(context, order, keys, i64::cmp)
}

fn order_floats(context: &mut Context<'_>, order: Object, keys: Object) -> Result<()> {
    if elements::<f64>(&keys, order.length()).iter().any(|key| key.is_nan()) {
        return fail(
            ErrorKind::UnsupportedError,
            "sorting floats that include nan is not supported: they have no order",
        );
    }
    sort_positions(context, order, keys, |a: &f64, b| a.partial_cmp(b).unwrap_or(Ordering::Equal))
}

fn order_strings(context: &mut Context<'_>, order: Object, keys: Object) -> Result<()> {
    sort_positions(context, order, keys, |a: &Str, b| a.code_points().cmp(b.code_points()))
}
