//! Sorting. The prelude turns elements of any type into `uint64` keys of the same order, so one sort serves them all.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::binding::routines;
use crate::{Context, Result, memory};

routines! {
    safe []
    unsafe [
        sort_keys(context, keys, count, length, at, ranks),
        order_keys(context, keys, count, length, at, ranks),
    ]
}

/// The bounds on a part's length. A shorter part is sorted before another thread has woken, and a longer one delays an
/// interrupt.
const MIN_PART: usize = 1 << 14;
const MAX_PART: usize = 1 << 21;

/// Cuts the keys into groups of whole rows, each enough for a thread.
///
/// # Safety
/// `count` keys are at `keys`, and nothing else uses them meanwhile.
unsafe fn groups_of_rows<'k>(keys: *mut u8, count: i64, length: i64) -> Vec<&'k mut [u64]> {
    let group = MIN_PART.next_multiple_of(length.max(1) as usize);
    // SAFETY: guaranteed by the caller.
    unsafe { std::slice::from_raw_parts_mut(keys.cast(), count as usize) }.chunks_mut(group).collect()
}

/// The distinct ranks at which each row has to be partitioned, in ascending order. It is empty if rows are to be fully
/// sorted.
///
/// # Safety
/// `ranks` points to `count` integers, unless `count` is 0.
unsafe fn wanted_ranks(ranks: *mut u8, count: i64, length: i64) -> Vec<usize> {
    /// With more ranks, sorting is as quick as partitioning. Short rows are sorted because NumPy sorts them too.
    const MAX_RANKS: i64 = 32;
    const SHORT_ROW: i64 = 256;
    if !(1..=MAX_RANKS).contains(&count) || length <= SHORT_ROW {
        return Vec::new();
    }
    // SAFETY: guaranteed by the caller.
    let ranks: &[i64] = unsafe { std::slice::from_raw_parts(ranks.cast(), count as usize) };
    BTreeSet::from_iter(ranks.iter().map(|rank| rank.rem_euclid(length) as usize)).into_iter().collect()
}

/// Sorts each row of `length` keys. If there are ranks, a row may only be partitioned at each of them.
///
/// # Safety
/// `keys` points to `count` keys that nothing else uses, and `at` to `ranks` integers.
unsafe fn sort_keys(
    context: &mut Context<'_>,
    keys: *mut u8,
    count: i64,
    length: i64,
    at: *mut u8,
    ranks: i64,
) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    let ranks = unsafe { wanted_ranks(at, ranks, length) };
    // SAFETY: guaranteed by the caller.
    let mut groups = unsafe { groups_of_rows(keys, count, length) };
    for_each_part(context, &mut groups, |context, group| {
        group.chunks_mut(length as usize).try_for_each(|row| arrange(context, row, &ranks))
    })
}

/// Replaces each row of keys by the indices that would sort or partition it. Equal keys keep their order.
///
/// # Safety
/// `keys` points to `count` keys that nothing else uses, and `at` to `ranks` integers.
unsafe fn order_keys(
    context: &mut Context<'_>,
    keys: *mut u8,
    count: i64,
    length: i64,
    at: *mut u8,
    ranks: i64,
) -> Result<()> {
    memory::require_for::<u128>(length.min(count) as usize)?;
    // SAFETY: guaranteed by the caller.
    let ranks = unsafe { wanted_ranks(at, ranks, length) };
    // SAFETY: guaranteed by the caller.
    let mut groups = unsafe { groups_of_rows(keys, count, length) };
    for_each_part(context, &mut groups, |context, group| {
        group.chunks_mut(length as usize).try_for_each(|row| order(context, row, &ranks))
    })
}

fn order(context: &mut Context<'_>, row: &mut [u64], ranks: &[usize]) -> Result<()> {
    let (least, most) = row.iter().fold((u64::MAX, 0), |(least, most), &key| (least.min(key), most.max(key)));
    let index_bits = usize::BITS - row.len().leading_zeros();
    // Keys of a narrow range leave room for the index in one word, which sorts twice as fast.
    if (most - least).leading_zeros() >= index_bits {
        row.iter_mut().zip(0..).for_each(|(key, index)| *key = (*key - least) << index_bits | index);
        arrange(context, row, ranks)?;
        row.iter_mut().for_each(|key| *key &= (1 << index_bits) - 1);
        return Ok(());
    }
    let mut pairs: Vec<u128> = row.iter().zip(0..).map(|(&key, index)| u128::from(key) << 64 | index).collect();
    arrange(context, &mut pairs, ranks)?;
    row.iter_mut().zip(pairs).for_each(|(key, pair)| *key = pair as u64);
    Ok(())
}

fn arrange<T: Ord + Send>(context: &mut Context<'_>, items: &mut [T], ranks: &[usize]) -> Result<()> {
    if ranks.is_empty() { sort(context, items) } else { partition(context, items, 0, ranks) }
}

/// Partitions `items` at each rank. The first item has rank `first`.
fn partition<T: Ord>(context: &Context<'_>, items: &mut [T], first: usize, ranks: &[usize]) -> Result<()> {
    let (lower, [rank, higher @ ..]) = ranks.split_at(ranks.len() / 2) else { return Ok(()) };
    context.select(items, rank - first)?;
    partition(context, &mut items[..rank - first], first, lower)?;
    partition(context, &mut items[rank - first + 1..], rank + 1, higher)
}

/// Halves the items around their medians until each thread has a part, and then sorts the parts.
fn sort<T: Ord + Send>(context: &mut Context<'_>, items: &mut [T]) -> Result<()> {
    if items.len() <= MIN_PART {
        items.sort_unstable();
        return context.check_interrupt();
    }
    let longest = items.len().div_ceil(context.threads()).clamp(MIN_PART, MAX_PART);
    let mut parts = vec![items];
    while parts[0].len() > longest {
        for_each_part(context, &mut parts, |context, part| context.select(part, part.len() / 2))?;
        parts = parts.into_iter().flat_map(|part| <[_; 2]>::from(part.split_at_mut(part.len() / 2))).collect();
    }
    for_each_part(context, &mut parts, |context, part| context.check_interrupt().map(|()| part.sort_unstable()))
}

fn for_each_part<T: Send>(
    context: &mut Context<'_>,
    parts: &mut [&mut [T]],
    work: impl Fn(&mut Context<'_>, &mut [T]) -> Result<()> + Sync,
) -> Result<()> {
    let parts: Vec<_> = parts.iter_mut().map(Mutex::new).collect();
    context
        .share(parts.len(), |context, at| work(context, &mut parts[at].lock().unwrap_or_else(PoisonError::into_inner)))
}
