//! Strided views of one shape: whether they overlap, and copying between them.

use std::mem::MaybeUninit;
use std::ops::Range;

use jitpad_ir::ErrorKind;
use num_integer::Integer;
use smallvec::SmallVec;

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Result, Str};

routines! {
    safe []
    unsafe [
        follow_strides(table),
        copy_view(context, table),
        raise_shape_error(context, message, lengths),
    ]
}

#[derive(Clone, Copy)]
pub(super) struct View<'t> {
    pub data: *mut u8,
    pub item_size: usize,
    pub shape: &'t [i64],
    pub strides: &'t [i64],
}

/// Reads a table of words: the number of axes and of views, the shape, and then each view's address, item size and
/// strides. Returns the first view and the rest.
///
/// # Safety
/// Such a table is at `table` for as long as the views are used.
pub(super) unsafe fn views<'t>(table: *mut u8) -> (View<'t>, impl Iterator<Item = View<'t>>) {
    // SAFETY: guaranteed by the caller.
    let (shape, rest) = unsafe {
        let [ndim, count] = table.cast::<[usize; 2]>().read();
        std::slice::from_raw_parts(table.cast::<i64>().add(2), ndim + count * (2 + ndim)).split_at(ndim)
    };
    let mut views = rest.chunks(2 + shape.len()).map(move |words| View {
        data: std::ptr::with_exposed_provenance_mut(words[0] as usize),
        item_size: words[1] as usize,
        shape,
        strides: &words[2..],
    });
    (views.next().expect("a table has a view"), views)
}

impl<'t> View<'t> {
    /// The range of addresses from the view's lowest byte to its highest.
    fn extent(self) -> Range<i64> {
        let reaches = self.shape.iter().zip(self.strides).map(|(length, stride)| (length - 1) * stride);
        let start = self.data as i64;
        reaches
            .fold(start..start + self.item_size as i64, |all, reach| all.start + reach.min(0)..all.end + reach.max(0))
    }

    fn is_same(self, other: View<'_>) -> bool {
        self.data == other.data && self.item_size == other.item_size && self.strides == other.strides
    }

    /// Whether writing this view's elements one by one may change an element of `other` that has yet to be read.
    pub fn clashes_with(self, other: View<'_>) -> bool {
        let mine = self.extent();
        let theirs = other.extent();
        let meet = !self.shape.contains(&0) && mine.start < theirs.end && theirs.start < mine.end;
        meet && !self.is_same(other) && !self.interleaves(other)
    }

    /// Whether the elements of one view lie in the gaps of the other, as those of two columns do.
    fn interleaves(self, other: View<'_>) -> bool {
        let strides = [self, other].into_iter().flat_map(|view| view.shape.iter().zip(view.strides));
        let common = |period: i64, stride: &i64| if period == stride.abs() { period } else { period.gcd(stride) };
        let period = strides.filter(|&(&length, _)| length > 1).map(|(_, stride)| stride).fold(0, common);
        let gap = (other.data as i64 - self.data as i64).checked_rem_euclid(period);
        gap.is_some_and(|gap| gap >= self.item_size as i64 && period - gap >= other.item_size as i64)
    }

    fn row(self, index: i64) -> View<'t> {
        let data = self.data.wrapping_offset((index * self.strides[0]) as isize);
        View { data, shape: &self.shape[1..], strides: &self.strides[1..], ..self }
    }

    /// The view's size in bytes, if it is contiguous in C order.
    fn dense_size(self) -> Option<usize> {
        let mut axes = self.shape.iter().zip(self.strides).rev();
        axes.try_fold(self.item_size, |size, (&length, &stride)| {
            (length == 1 || stride == size as i64).then_some(size * length as usize)
        })
    }

    /// # Safety
    /// Both views are of live elements of one size, and they do not clash unless both are dense.
    pub unsafe fn copy_from(self, source: View<'_>) {
        /// The length up to which a row takes less time than setting out to copy it.
        const SHORT_ROW: i64 = 4;
        if let [.., outer, inner] = *self.shape
            && inner <= SHORT_ROW
            && outer > 8 * SHORT_ROW
            && self.dense_size().and(source.dense_size()).is_none()
        {
            let [shape, to, from] = [self.shape, self.strides, source.strides].map(|extents| {
                let mut swapped = SmallVec::<[i64; 4]>::from_slice(extents);
                swapped.swap(extents.len() - 2, extents.len() - 1);
                swapped
            });
            let source = View { shape: &shape, strides: &from, ..source };
            // SAFETY: these are the same elements in another order.
            return unsafe { View { shape: &shape, strides: &to, ..self }.copy_from(source) };
        }
        // SAFETY: each arm touches only the views' elements.
        unsafe {
            match (self.dense_size().and(source.dense_size()), self.shape.len(), self.item_size) {
                (Some(size), ..) => self.data.copy_from(source.data, size),
                (None, 1, 1) => self.copy_items::<1>(source),
                (None, 1, 2) => self.copy_items::<2>(source),
                (None, 1, 16) => self.copy_items::<16>(source),
                (None, 1, 4) => self.copy_items::<4>(source),
                (None, 1, 8) => self.copy_items::<8>(source),
                _ => {
                    for index in 0..self.shape[0] {
                        self.row(index).copy_from(source.row(index));
                    }
                }
            }
        }
    }

    /// # Safety
    /// As for [`View::copy_from`], with one axis and items of `SIZE` bytes.
    unsafe fn copy_items<const SIZE: usize>(self, source: View<'_>) {
        let [step, source_step] = [self.strides[0], source.strides[0]].map(|stride| stride as isize);
        for index in 0..self.shape[0] as isize {
            // SAFETY: the index is within the shape.
            unsafe {
                let item = source.data.offset(index * source_step).cast::<[u8; SIZE]>().read();
                self.data.offset(index * step).cast::<[u8; SIZE]>().write(item);
            }
        }
    }
}

/// A contiguous copy of a view. A broadcast axis, whose stride is zero, stays broadcast in the copy.
pub(super) struct Staging<'t> {
    memory: SmallVec<[MaybeUninit<u128>; 8]>,
    strides: SmallVec<[i64; 4]>,
    source: View<'t>,
}

impl<'t> Staging<'t> {
    /// # Safety
    /// The view's elements are allocated, and nothing writes to them meanwhile.
    pub unsafe fn of(source: View<'t>) -> Result<Staging<'t>> {
        let mut strides = SmallVec::from_slice(source.strides);
        let mut size = source.item_size as i64;
        for (stride, length) in strides.iter_mut().zip(source.shape).rev().filter(|(stride, _)| **stride != 0) {
            *stride = size;
            size *= length;
        }
        crate::memory::require(size as usize)?;
        let memory = SmallVec::with_capacity((size as usize).div_ceil(size_of::<u128>()));
        let mut staging = Staging { memory, strides, source };
        let data = staging.memory.as_mut_ptr().cast();
        let distinct =
            source.shape.iter().zip(source.strides).map(|(&length, &stride)| if stride == 0 { 1 } else { length });
        let shape = &SmallVec::<[i64; 4]>::from_iter(distinct);
        // SAFETY: the new memory has room for every element, and does not overlap the source.
        unsafe { View { data, shape, ..staging.view() }.copy_from(View { shape, ..source }) };
        Ok(staging)
    }

    pub fn view(&self) -> View<'_> {
        View { data: self.memory.as_ptr().cast_mut().cast(), strides: &self.strides, ..self.source }
    }
}

/// Reorders the strides of the table's first view, which is contiguous, as NumPy would to follow the other views. An
/// axis moves inwards only if all the views that step along both axes agree. Returns the address of the new strides.
///
/// # Safety
/// `table` is a writable table of views, as [`views`] reads it.
unsafe fn follow_strides(table: *mut u8) -> *mut u8 {
    // SAFETY: guaranteed by the caller.
    let (result, operands) = unsafe { views(table) };
    let operands: Vec<View<'_>> = operands.collect();
    let shape = result.shape;
    let goes_inside = |axis: usize, other: usize| {
        let pairs = operands.iter().map(|view| (view.strides[axis].abs(), view.strides[other].abs()));
        let stepping = pairs.filter(|&(own, others)| own != 0 && others != 0 && shape[axis] > 1 && shape[other] > 1);
        stepping.map(|(own, others)| own < others).reduce(|all, this| all && this)
    };
    let mut innermost_first = Vec::new();
    for axis in (0..shape.len()).rev() {
        let votes = innermost_first.iter().enumerate().rev().map(|(at, &other)| (at, goes_inside(axis, other)));
        let place = votes.take_while(|&(_, vote)| vote != Some(false)).filter(|(_, vote)| vote.is_some()).last();
        innermost_first.insert(place.map_or(innermost_first.len(), |(at, _)| at), axis);
    }
    let mut strides = vec![0; shape.len()];
    let mut size = result.item_size as i64;
    for axis in innermost_first {
        strides[axis] = size;
        size *= shape[axis];
    }
    let place = table.cast::<i64>().wrapping_add(2 + strides.len() + 2);
    // SAFETY: the first view's strides are there, and the views are no longer used.
    unsafe { place.copy_from_nonoverlapping(strides.as_ptr(), strides.len()) };
    place.cast()
}

/// Copies the table's second view to its first, as if all were read before any is written.
///
/// # Safety
/// `table` describes two live arrays of one shape and item size, as [`views`] reads it.
unsafe fn copy_view(_: &mut Context<'_>, table: *mut u8) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    let (destination, mut sources) = unsafe { views(table) };
    let source = sources.next().expect("the table has two views");
    if destination.is_same(source) || destination.shape.contains(&0) {
        return Ok(());
    }
    if !destination.clashes_with(source) || destination.dense_size().and(source.dense_size()).is_some() {
        // SAFETY: the views do not clash, or are both contiguous.
        unsafe { destination.copy_from(source) };
        return Ok(());
    }
    // SAFETY: the table describes live arrays.
    let staging = unsafe { Staging::of(source) }?;
    // SAFETY: the copy overlaps nothing.
    unsafe { destination.copy_from(staging.view()) };
    Ok(())
}

/// Raises a `ValueError`. Each `{}` in the message is replaced by the next integer at `lengths`.
///
/// # Safety
/// `lengths` points to that many integers.
unsafe fn raise_shape_error(_: &mut Context<'_>, message: Str<'_>, lengths: *mut u8) -> Result<()> {
    let message = message.to_str();
    // SAFETY: guaranteed by the caller.
    let lengths = unsafe { std::slice::from_raw_parts(lengths.cast::<i64>(), message.matches("{}").count()) };
    let text = lengths.iter().fold(message.to_string(), |text, length| text.replacen("{}", &length.to_string(), 1));
    fail(ErrorKind::ValueError, text)
}
