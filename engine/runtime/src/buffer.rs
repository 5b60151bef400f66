//! Rearranges the elements of buffers of any type, so that containers need no compiled loop for that.

use std::cmp::Ordering;
use std::ops::Range;

use jitpad_ir::ErrorKind;

use crate::binding::routines;
use crate::error::fail;
use crate::object::{release, retain};
use crate::{Context, Object, Result, Str, memory};

routines! {
    safe []
    unsafe [
        buffer_copy(context, to, at, from, start, count, step),
        buffer_repeat(context, buffer, count, total),
        buffer_move(context, to, from, count),
        buffer_clear(context, buffer, start, stop),
        buffer_rotate(context, buffer, start, middle, stop),
        buffer_reverse(context, buffer, count),
        buffer_permute(context, buffer, order),
        order_ints(context, order, keys),
        order_floats(context, order, keys),
        order_strings(context, order, keys),
    ]
}

/// The number of elements between two checks for an interrupt.
const STRIP: usize = 1 << 16;

/// The bytes of some elements. Panics if the range is out of bounds.
///
/// # Safety
/// The buffer is initialised, and nothing else accesses it while the slice is in use. What the caller writes leaves
/// each reference in the buffer null, or owning a count on an object of the right type.
pub(crate) unsafe fn bytes<'a>(buffer: Object<'a>, elements: Range<i64>) -> &'a mut [u8] {
    let width = buffer.width();
    // SAFETY: the buffer has this many bytes, and the caller guarantees exclusive access.
    let all = unsafe { std::slice::from_raw_parts_mut(buffer.data(), buffer.length() * width) };
    if elements.is_empty() { &mut [] } else { &mut all[elements.start as usize * width..elements.end as usize * width] }
}

/// Fills zeroed elements of `to` with `count` elements of `from`, `step` apart.
///
/// # Safety
/// Both objects are buffers of one element type, which nothing else is accessing.
unsafe fn buffer_copy(
    _: &mut Context<'_>,
    to: Object<'_>,
    at: i64,
    from: Object<'_>,
    start: i64,
    count: i64,
    step: i64,
) -> Result<()> {
    assert!(to != from || count == 0, "a buffer is copied to another");
    if step == 1 {
        // SAFETY: the buffers are distinct and of one type, and the copied references are retained below.
        unsafe { bytes(to, at..at + count).copy_from_slice(bytes(from, start..start + count)) };
    } else {
        for (at, source) in (0..count).map(|index| (at + index, start + index * step)) {
            // SAFETY: as above.
            unsafe { bytes(to, at..at + 1).copy_from_slice(bytes(from, source..source + 1)) };
        }
    }
    // SAFETY: the elements hold these references throughout.
    unsafe { to.for_each_child_in(at as usize..(at + count) as usize, |child| retain(Some(child))) };
    Ok(())
}

/// Fills a zeroed buffer from `count` up to `total` with copies of its first `count` elements.
///
/// # Safety
/// The object is a buffer that nothing else is accessing.
unsafe fn buffer_repeat(_: &mut Context<'_>, buffer: Object<'_>, count: i64, total: i64) -> Result<()> {
    let mut filled = count as usize * buffer.width();
    // SAFETY: whole elements are copied, and their references are retained below.
    let all = unsafe { bytes(buffer, 0..total) };
    while filled < all.len() {
        let more = filled.min(all.len() - filled);
        all.copy_within(..more, filled);
        filled += more;
    }
    // SAFETY: the elements hold these references throughout.
    unsafe { buffer.for_each_child_in(count as usize..total as usize, |child| retain(Some(child))) };
    Ok(())
}

/// Exchanges the first `count` elements of two buffers.
///
/// # Safety
/// Both objects are buffers of one element type, which nothing else is accessing.
unsafe fn buffer_move(_: &mut Context<'_>, to: Object<'_>, from: Object<'_>, count: i64) -> Result<()> {
    assert!(to != from || count == 0, "elements move to another buffer");
    // SAFETY: the buffers are distinct and of one type, and each count moves with its reference.
    unsafe { bytes(to, 0..count).swap_with_slice(bytes(from, 0..count)) };
    Ok(())
}

/// # Safety
/// The object is a buffer that nothing else is accessing.
unsafe fn buffer_clear(_: &mut Context<'_>, buffer: Object<'_>, start: i64, stop: i64) -> Result<()> {
    // SAFETY: the elements own these counts, and are zeroed straight afterwards.
    unsafe {
        buffer.for_each_child_in(start as usize..stop as usize, |child| release(Some(child)));
        bytes(buffer, start..stop).fill(0);
    }
    Ok(())
}

/// Rotates the elements from `start` to `stop` so that the one at `middle` comes first.
///
/// # Safety
/// The object is a buffer that nothing else is accessing.
unsafe fn buffer_rotate(_: &mut Context<'_>, buffer: Object<'_>, start: i64, middle: i64, stop: i64) -> Result<()> {
    let distance = (middle - start) as usize * buffer.width();
    // SAFETY: whole elements move within the buffer.
    let all = unsafe { bytes(buffer, start..stop) };
    match bytemuck::try_cast_slice_mut::<u8, u64>(all) {
        Ok(words) if distance.is_multiple_of(size_of::<u64>()) => words.rotate_left(distance / size_of::<u64>()),
        _ => all.rotate_left(distance),
    }
    Ok(())
}

/// # Safety
/// The object is a buffer that nothing else is accessing.
unsafe fn buffer_reverse(_: &mut Context<'_>, buffer: Object<'_>, count: i64) -> Result<()> {
    let width = buffer.width().max(1);
    // SAFETY: whole elements move within the buffer.
    let all = unsafe { bytes(buffer, 0..count) };
    all.reverse();
    for element in all.chunks_exact_mut(width) {
        element.reverse();
    }
    Ok(())
}

/// Replaces element `i` by the one that was at `order[i]`. An interrupt leaves the buffer unchanged.
///
/// # Safety
/// `order` is another buffer, of ints that form a permutation. Nothing else is accessing `buffer`.
unsafe fn buffer_permute(context: &mut Context<'_>, buffer: Object<'_>, order: Object<'_>) -> Result<()> {
    let width = buffer.width();
    let count = order.length();
    // SAFETY: the buffers are distinct, and a permutation only moves whole elements.
    let all = unsafe { bytes(buffer, 0..count as i64) };
    // SAFETY: guaranteed by the caller.
    let order = unsafe { elements::<usize>(order, count) };
    memory::require(all.len())?;
    let mut permuted = Vec::with_capacity(all.len());
    for sources in order.chunks(STRIP) {
        context.check_interrupt()?;
        for &source in sources.iter() {
            permuted.extend_from_slice(&all[source * width..][..width]);
        }
    }
    all.copy_from_slice(&permuted);
    Ok(())
}

/// The first `count` elements of a buffer. Panics if it has fewer, or if they have another size than `T`.
///
/// # Safety
/// Those elements are valid values of `T`, and nothing writes to them while the slice is in use.
pub(crate) unsafe fn elements<'a, T>(buffer: Object<'a>, count: usize) -> &'a [T] {
    assert!(count <= buffer.length() && (count == 0 || buffer.width() == size_of::<T>()));
    // SAFETY: there are that many elements of that size, and the header aligns them.
    unsafe { std::slice::from_raw_parts(buffer.data().cast(), count) }
}

/// All the elements of a buffer of ints.
///
/// # Safety
/// The buffer holds ints, and nothing else accesses it while the slice is in use.
pub(crate) unsafe fn words<'a>(buffer: Object<'a>) -> &'a mut [i64] {
    assert!(buffer.length() == 0 || buffer.width() == size_of::<i64>());
    // SAFETY: the elements have that size, the header aligns them, and the caller guarantees exclusive access.
    unsafe { std::slice::from_raw_parts_mut(buffer.data().cast(), buffer.length()) }
}

/// Fills `order` with the indices that would sort the keys stably.
///
/// # Safety
/// `order` is a buffer of ints, and `keys` a buffer that starts with as many values of type `T`.
unsafe fn sort_positions<T: Copy>(
    context: &Context<'_>,
    order: Object<'_>,
    keys: Object<'_>,
    compare: impl Fn(&T, &T) -> Ordering,
) -> Result<()> {
    let count = order.length();
    // A stable sort needs scratch space for half the items.
    memory::require_for::<(T, i64)>(count + count / 2)?;
    let mut pairs = Vec::<(T, i64)>::with_capacity(count);
    // SAFETY: guaranteed by the caller.
    for strip in unsafe { elements::<T>(keys, count) }.chunks(STRIP) {
        context.check_interrupt()?;
        pairs.extend(strip.iter().copied().zip(pairs.len() as i64..));
    }
    context.sort_by(&mut pairs, |(a, _), (b, _)| compare(a, b))?;
    // SAFETY: `order` holds ints, and the keys are no longer borrowed.
    for (slot, (_, position)) in unsafe { words(order) }.iter_mut().zip(pairs) {
        *slot = position;
    }
    Ok(())
}

/// # Safety
/// `order` is a buffer of ints, and `keys` a buffer that starts with as many ints.
unsafe fn order_ints(context: &mut Context<'_>, order: Object<'_>, keys: Object<'_>) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    unsafe { sort_positions(context, order, keys, i64::cmp) }
}

/// # Safety
/// `order` is a buffer of ints, and `keys` a buffer that starts with as many floats.
unsafe fn order_floats(context: &mut Context<'_>, order: Object<'_>, keys: Object<'_>) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    if unsafe { elements::<f64>(keys, order.length()) }.iter().any(|key| key.is_nan()) {
        return fail(
            ErrorKind::UnsupportedError,
            "sorting floats that include nan is not supported: they have no order",
        );
    }
    // SAFETY: guaranteed by the caller.
    unsafe { sort_positions(context, order, keys, |a: &f64, b| a.partial_cmp(b).unwrap_or(Ordering::Equal)) }
}

/// # Safety
/// `order` is a buffer of ints, and `keys` a buffer that starts with as many strings.
unsafe fn order_strings(context: &mut Context<'_>, order: Object<'_>, keys: Object<'_>) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    unsafe { sort_positions(context, order, keys, |a: &Str<'_>, b| a.code_points().cmp(b.code_points())) }
}
