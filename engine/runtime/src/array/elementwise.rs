//! Runs a compiled kernel over the rows of some arrays, on all cores if there is enough to do.

use std::mem::MaybeUninit;
use std::ops::Range;

use smallvec::SmallVec;

use super::views::{Staging, View, views};
use crate::binding::routines;
use crate::parallel::prange::FunctionSlot;
use crate::{Context, Result};

routines! {
    safe []
    unsafe [
        sweep(context, kernel, table, scalars, weight),
        sweep_ahead(context, kernel, table, scalars, weight, folding, total),
    ]
}

/// The most elements in one call of a kernel, which looks for an interrupt as it starts.
const STRIP: usize = 1 << 15;
/// The work in a task, where adding two elements is 1. It takes some tens of microseconds.
const TASK_WORK: usize = 1 << 19;
/// Fewer tasks would end before another thread had woken.
const MIN_TASKS: usize = 3;
/// A sum keeps a result for each task.
const MAX_TASKS: usize = 1 << 16;
/// A row so short that starting the kernel takes longer than running it.
const SHORT_ROW: usize = 6;

/// An array's address, item size and stride, as a kernel reads them.
type Lane = [usize; 3];

/// A kernel and its arrays, the destination first, with as few axes as they allow.
pub(super) struct ElementwiseLoop<'k> {
    kernel: FunctionSlot<'k>,
    scalars: usize,
    /// The cost of an element, or zero if they have to be computed in order.
    weight: usize,
    lanes: SmallVec<[Lane; 8]>,
    row: usize,
    /// The length of each other axis and then each array's stride along it, the innermost axis first.
    outer: SmallVec<[usize; 24]>,
}

impl<'k> ElementwiseLoop<'k> {
    pub fn new<'t>(
        kernel: FunctionSlot<'k>,
        views: impl Iterator<Item = View<'t>>,
        scalars: *mut u8,
        weight: i64,
    ) -> ElementwiseLoop<'k> {
        let views: SmallVec<[View<'t>; 8]> = views.collect();
        let width = 1 + views.len();
        let mut axes = SmallVec::<[usize; 24]>::new();
        for (axis, &length) in views[0].shape.iter().enumerate().rev().filter(|&(_, &length)| length != 1) {
            let strides = views.iter().map(|view| view.strides[axis] as usize);
            let runs_on =
                |inner: &&mut [usize]| strides.clone().eq(inner[1..].iter().map(|it| it.wrapping_mul(inner[0])));
            match axes.rchunks_mut(width).next().filter(runs_on) {
                Some(inner) => inner[0] *= length as usize,
                None => axes.extend(std::iter::once(length as usize).chain(strides)),
            }
        }
        let (row, outer) = axes.split_at(width.min(axes.len()));
        let lane = |(view, at): (&View<'_>, _)| {
            [view.data.expose_provenance(), view.item_size, row.get(at).copied().unwrap_or(view.item_size)]
        };
        let lanes = views.iter().zip(1..).map(lane).collect();
        let row = row.first().copied().unwrap_or(1);
        ElementwiseLoop {
            kernel,
            scalars: scalars.expose_provenance(),
            weight: weight as usize,
            lanes,
            row,
            outer: outer.into(),
        }
    }

    /// # Safety
    /// The `expand` pass wrote the table, for this kernel.
    pub unsafe fn read(kernel: FunctionSlot<'k>, table: *mut u8, scalars: *mut u8, weight: i64) -> ElementwiseLoop<'k> {
        // SAFETY: as the caller promises.
        let (destination, sources) = unsafe { views(table) };
        ElementwiseLoop::new(kernel, std::iter::once(destination).chain(sources), scalars, weight)
    }

    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, &[usize])> {
        self.outer.chunks(1 + self.lanes.len()).map(|axis| (axis[0], &axis[1..]))
    }

    pub fn count(&self) -> usize {
        self.axes().fold(self.row, |count, (length, _)| count * length)
    }

    pub fn item_size(&self) -> usize {
        self.lanes[0][1]
    }

    /// Where the first source is, if its elements lie in order without gaps.
    pub fn dense_source(&self) -> Option<usize> {
        self.lanes.get(1).filter(|&&[_, size, stride]| size == stride && self.outer.is_empty()).map(|lane| lane[0])
    }

    /// Into how many tasks to cut this many elements.
    pub fn tasks(&self, elements: usize) -> usize {
        Some(elements.saturating_mul(self.weight) / TASK_WORK)
            .filter(|&tasks| tasks >= MIN_TASKS)
            .unwrap_or(1)
            .min(MAX_TASKS)
    }

    /// Runs along the next axis out in place of a short one, as for a column of points in space.
    fn lengthen_rows(&mut self) {
        let is_longer = self.outer.first().is_some_and(|&length| length > 8 * self.row);
        // Values that go to one place have to keep their order.
        if is_longer && self.row <= SHORT_ROW && self.weight > 0 && (self.lanes[0][2] != 0 || self.outer[1] != 0) {
            std::mem::swap(&mut self.row, &mut self.outer[0]);
            for (lane, stride) in self.lanes.iter_mut().zip(&mut self.outer[1..]) {
                std::mem::swap(&mut lane[2], stride);
            }
        }
    }

    /// The length of the runs of positions that write different elements from each other, if there are such.
    fn independent_run(&self) -> Option<usize> {
        let outer = self.axes().map(|(length, strides)| (length, strides[0]));
        let axes: SmallVec<[(usize, usize); 8]> = std::iter::once((self.row, self.lanes[0][2])).chain(outer).collect();
        let mut moving: SmallVec<[(usize, usize); 8]> = axes
            .iter()
            .map(|&(length, stride)| ((stride as isize).unsigned_abs(), length))
            .filter(|it| it.0 != 0)
            .collect();
        moving.sort_unstable();
        let steps_over =
            |reach, &(stride, length): &(usize, usize)| (stride >= reach).then(|| reach + stride * (length - 1));
        moving.iter().try_fold(self.item_size(), steps_over)?;
        let still = axes.iter().rposition(|&(_, stride)| stride == 0).map_or(0, |axis| axis + 1);
        Some(axes[..still].iter().map(|&(length, _)| length).product())
    }

    /// Computes these positions, counted in C order, into the destination or else one after another into `buffer`.
    ///
    /// # Safety
    /// The loop was made from live arrays, with a kernel and scalars that suit them. The positions are in range, the
    /// buffer has room for them, and no other thread touches the elements that they write.
    pub unsafe fn run(&self, context: &mut Context<'_>, positions: Range<usize>, buffer: Option<usize>) -> Result<()> {
        let mut lanes = self.lanes.clone();
        let mut at = positions.start;
        let (mut row, mut column) = if at == 0 { (0, 0) } else { (at / self.row, at % self.row) };
        let mut indices = SmallVec::<[usize; 8]>::new();
        for (length, strides) in self.axes() {
            let index = if row == 0 { 0 } else { row % length };
            row = if row == 0 { 0 } else { row / length };
            advance(&mut lanes, strides, index);
            indices.push(index);
        }
        let mut strip = lanes.clone();
        while at < positions.end {
            let plane = self.axes().next().filter(|_| column == 0 && buffer.is_none() && self.row <= STRIP);
            if let Some((length, strides)) = plane {
                // Short rows are many, so all but the last along this axis skip the bookkeeping below.
                let rows = (length - 1 - indices[0]).min((positions.end - at - 1) / self.row);
                let lanes = lanes.as_mut_slice();
                for _ in 0..rows {
                    // SAFETY: each lane has a row of elements from there on, and a kernel has no result.
                    unsafe {
                        self.kernel.call(context, 0, [self.row, lanes.as_ptr().expose_provenance(), self.scalars])
                    }?;
                    advance(lanes, strides, 1);
                }
                indices[0] += rows;
                at += rows * self.row;
            }
            let count = (self.row - column).min(positions.end - at).min(STRIP);
            for (strip, &[start, _, stride]) in strip.iter_mut().zip(&lanes) {
                strip[0] = start.wrapping_add(column.wrapping_mul(stride));
            }
            if let Some(buffer) = buffer {
                strip[0] = [buffer + (at - positions.start) * self.item_size(), self.item_size(), self.item_size()];
            }
            // SAFETY: each lane has `count` elements from there on, and a kernel has no result.
            unsafe { self.kernel.call(context, 0, [count, strip.as_ptr().expose_provenance(), self.scalars]) }?;
            (at, column) = (at + count, column + count);
            if column == self.row {
                column = 0;
                for ((length, strides), index) in self.axes().zip(&mut indices) {
                    let next = if *index + 1 == length { 0 } else { *index + 1 };
                    advance(&mut lanes, strides, next.wrapping_sub(std::mem::replace(index, next)));
                    if next > 0 {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// As [`ElementwiseLoop::run`], in tasks that start at multiples of `unit`.
    ///
    /// # Safety
    /// Runs of `unit` positions write different elements, and the buffer has room for all.
    unsafe fn share(
        &self,
        context: &mut Context<'_>,
        positions: Range<usize>,
        unit: usize,
        buffer: Option<usize>,
    ) -> Result<()> {
        let each = positions.len().div_ceil(self.tasks(positions.len())).next_multiple_of(unit).max(1);
        context.share(positions.len().div_ceil(each), |context, task| {
            let first = positions.start + task * each;
            let buffer = buffer.map(|buffer| buffer + task * each * self.item_size());
            // SAFETY: as the caller promises.
            unsafe { self.run(context, first..positions.end.min(first + each), buffer) }
        })
    }
}

fn advance(lanes: &mut [Lane], strides: &[usize], steps: usize) {
    for (lane, stride) in lanes.iter_mut().zip(strides) {
        lane[0] = lane[0].wrapping_add(steps.wrapping_mul(*stride));
    }
}

/// Fills the table's first view from the others, as if all were read before any is written.
///
/// # Safety
/// The arguments are what the `expand` pass writes for this kernel: the table describes live arrays.
unsafe fn sweep(
    context: &mut Context<'_>,
    kernel: FunctionSlot<'_>,
    table: *mut u8,
    scalars: *mut u8,
    weight: i64,
) -> Result<()> {
    // SAFETY: the `expand` pass wrote the table.
    let (destination, sources) = unsafe { views(table) };
    let mut copies = Vec::new();
    let mut unaliased = SmallVec::<[View<'_>; 8]>::new();
    unaliased.push(destination);
    for (index, source) in sources.enumerate() {
        if destination.clashes_with(source) {
            // SAFETY: the table describes live arrays.
            copies.push((index + 1, unsafe { Staging::of(source) }?));
        }
        unaliased.push(source);
    }
    let latest = |(index, &view)| copies.iter().find(|(at, _)| *at == index).map_or(view, |(_, copy)| copy.view());
    let mut elementwise = ElementwiseLoop::new(kernel, unaliased.iter().enumerate().map(latest), scalars, weight);
    elementwise.lengthen_rows();
    let count = elementwise.count();
    // SAFETY: no source overlaps the destination in part, and the runs are independent.
    unsafe {
        match (elementwise.tasks(count) > 1).then(|| elementwise.independent_run()).flatten() {
            // Whole cache lines, so that two threads seldom write to one.
            Some(run) => elementwise.share(context, 0..count, if run == 1 { 64 } else { run }, None),
            None => elementwise.run(context, 0..count, None),
        }
    }
}

/// Computes the values a batch at a time, and has the kernel `folding` take each batch into the value at `total`.
///
/// # Safety
/// The arguments are what the `expand` pass writes for this kernel: the table describes live arrays.
unsafe fn sweep_ahead(
    context: &mut Context<'_>,
    kernel: FunctionSlot<'_>,
    table: *mut u8,
    scalars: *mut u8,
    weight: i64,
    folding: FunctionSlot<'_>,
    total: *mut u8,
) -> Result<()> {
    const BATCH: usize = 1 << 17;
    // SAFETY: the `expand` pass wrote the table.
    let elementwise = unsafe { ElementwiseLoop::read(kernel, table, scalars, weight) };
    let count = elementwise.count();
    let size = elementwise.item_size();
    let mut memory = SmallVec::<[MaybeUninit<u128>; 256]>::with_capacity((count.min(BATCH) * size).div_ceil(16));
    let buffer = memory.as_mut_ptr().expose_provenance();
    let lanes: [Lane; 2] = [[total.expose_provenance(), 0, 0], [buffer, size, size]];
    (0..count).step_by(BATCH).map(|first| first..count.min(first + BATCH)).try_for_each(|batch| {
        // SAFETY: the buffer has room for a batch, and then holds it.
        unsafe {
            elementwise.share(context, batch.clone(), 64, Some(buffer))?;
            folding.call(context, 0, [batch.len(), lanes.as_ptr().expose_provenance(), 0])
        }
    })
}
