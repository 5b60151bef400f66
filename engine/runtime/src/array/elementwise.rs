//! Runs an array expression's compiled kernel over the rows of its arrays, on all cores if there is enough work.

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

/// The most elements in one call of a kernel. A kernel checks for an interrupt only as it starts.
const STRIP: usize = 1 << 15;
/// The work in one task, in units of one addition of two elements. A task takes some tens of microseconds.
const TASK_WORK: usize = 1 << 19;
/// The fewest tasks worth sharing. Fewer would end before another thread had woken.
const MIN_TASKS: usize = 3;
/// The most tasks, which is bounded because a sum keeps a result for each.
const MAX_TASKS: usize = 1 << 16;
/// The extra weight of an operand whose elements each lie in their own cache line.
const FAR_WEIGHT: usize = 120;
const CACHE_LINE: usize = 64;
/// The length up to which a row takes less time than the call of its kernel.
const SHORT_ROW: usize = 6;
/// The most elements and sources that are packed at a time, and the least weight for that: a call to the math library.
const PACKED: usize = 512;
const MAX_PACKED_SOURCES: usize = 4;
const MIN_PACKED_WEIGHT: usize = 40;

/// An array's address, item size and stride, as a kernel reads them.
type Operand = [usize; 3];

/// A kernel and its arrays, the destination first. Adjacent axes are merged wherever the strides allow.
pub(super) struct ElementwiseLoop<'k> {
    kernel: FunctionSlot<'k>,
    scalars: usize,
    /// The cost of one element, or zero if the elements have to be computed in order.
    weight: usize,
    /// Whether the formula costs as much as a call to the math library.
    is_costly: bool,
    operands: SmallVec<[Operand; 8]>,
    row: usize,
    /// For each axis outside the row, innermost first: its length, and then each array's stride along it.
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
        let operand = |(view, at): (&View<'_>, _)| {
            [view.data.expose_provenance(), view.item_size, row.get(at).copied().unwrap_or(view.item_size)]
        };
        let operands: SmallVec<[Operand; 8]> = views.iter().zip(1..).map(operand).collect();
        let far = operands.iter().filter(|operand| (operand[2] as isize).unsigned_abs() >= CACHE_LINE).count();
        let row = row.first().copied().unwrap_or(1);
        ElementwiseLoop {
            kernel,
            scalars: scalars.expose_provenance(),
            weight: if weight == 0 { 0 } else { weight as usize + far * FAR_WEIGHT },
            is_costly: weight as usize >= MIN_PACKED_WEIGHT,
            operands,
            row,
            outer: outer.into(),
        }
    }

    /// # Safety
    /// The `expand` pass wrote the table, for this kernel.
    pub unsafe fn read(kernel: FunctionSlot<'k>, table: *mut u8, scalars: *mut u8, weight: i64) -> ElementwiseLoop<'k> {
        // SAFETY: guaranteed by the caller.
        let (destination, sources) = unsafe { views(table) };
        ElementwiseLoop::new(kernel, std::iter::once(destination).chain(sources), scalars, weight)
    }

    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, &[usize])> {
        self.outer.chunks(1 + self.operands.len()).map(|axis| (axis[0], &axis[1..]))
    }

    pub fn count(&self) -> usize {
        self.axes().fold(self.row, |count, (length, _)| count * length)
    }

    pub fn item_size(&self) -> usize {
        self.operands[0][1]
    }

    /// The address of the first source, if its elements are contiguous.
    pub fn dense_source(&self) -> Option<usize> {
        self.operands
            .get(1)
            .filter(|&&[_, size, stride]| size == stride && self.outer.is_empty())
            .map(|operand| operand[0])
    }

    /// The number of tasks to cut this many elements into.
    pub fn tasks(&self, elements: usize) -> usize {
        Some(elements.saturating_mul(self.weight) / TASK_WORK)
            .filter(|&tasks| tasks >= MIN_TASKS)
            .unwrap_or(1)
            .min(MAX_TASKS)
    }

    /// Swaps a short innermost axis with the next one out, as for an array of 3D points, so that rows are longer.
    fn lengthen_rows(&mut self) {
        let is_longer = self.outer.first().is_some_and(|&length| length > 8 * self.row);
        // The axes are not swapped if several values go to one element, since those have to keep their order.
        if is_longer && self.row <= SHORT_ROW && self.weight > 0 && (self.operands[0][2] != 0 || self.outer[1] != 0) {
            std::mem::swap(&mut self.row, &mut self.outer[0]);
            for (operand, stride) in self.operands.iter_mut().zip(&mut self.outer[1..]) {
                std::mem::swap(&mut operand[2], stride);
            }
        }
    }

    /// The length of the runs of positions that never write the same element as each other, or `None` if there are no
    /// such runs.
    fn independent_run(&self) -> Option<usize> {
        let outer = self.axes().map(|(length, strides)| (length, strides[0]));
        let axes: SmallVec<[(usize, usize); 8]> =
            std::iter::once((self.row, self.operands[0][2])).chain(outer).collect();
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

    /// Computes these positions, counted in C order. The values go to the destination, or consecutively to `buffer` if
    /// there is one.
    ///
    /// # Safety
    /// The loop was made from live arrays, with a kernel and scalars that suit them. The positions are in range, the
    /// buffer has room for them, and no other thread touches the elements that they write.
    pub unsafe fn run(&self, context: &mut Context<'_>, positions: Range<usize>, buffer: Option<usize>) -> Result<()> {
        let mut operands = self.operands.clone();
        let mut at = positions.start;
        let (mut row, mut column) = if at == 0 { (0, 0) } else { (at / self.row, at % self.row) };
        let mut indices = SmallVec::<[usize; 8]>::new();
        for (length, strides) in self.axes() {
            let index = if row == 0 { 0 } else { row % length };
            row = if row == 0 { 0 } else { row / length };
            advance(&mut operands, strides, index);
            indices.push(index);
        }
        let mut strip = operands.clone();
        let packs = self.is_worth_packing(buffer.is_some());
        while at < positions.end {
            let plane = self.axes().next().filter(|_| column == 0 && buffer.is_none() && self.row <= STRIP && !packs);
            if let Some((length, strides)) = plane {
                // Short rows are numerous, so all but the last along this axis skip the bookkeeping below.
                let rows = (length - 1 - indices[0]).min((positions.end - at - 1) / self.row);
                let operands = operands.as_mut_slice();
                for _ in 0..rows {
                    // SAFETY: each operand has a row of elements from there on, and a kernel has no result.
                    unsafe {
                        self.kernel.call(context, 0, [self.row, operands.as_ptr().expose_provenance(), self.scalars])
                    }?;
                    advance(operands, strides, 1);
                }
                indices[0] += rows;
                at += rows * self.row;
            }
            let count = (self.row - column).min(positions.end - at).min(if packs { PACKED } else { STRIP });
            for (strip, &[start, _, stride]) in strip.iter_mut().zip(&operands) {
                strip[0] = start.wrapping_add(column.wrapping_mul(stride));
            }
            if let Some(buffer) = buffer {
                strip[0] = [buffer + (at - positions.start) * self.item_size(), self.item_size(), self.item_size()];
            }
            // SAFETY: each operand has `count` elements from there on, and a kernel has no result.
            unsafe {
                if packs {
                    self.call_packed(context, count, strip.clone())?;
                } else {
                    self.kernel.call(context, 0, [count, strip.as_ptr().expose_provenance(), self.scalars])?;
                }
            }
            at += count;
            column += count;
            if column == self.row {
                column = 0;
                for ((length, strides), index) in self.axes().zip(&mut indices) {
                    let next = if *index + 1 == length { 0 } else { *index + 1 };
                    advance(&mut operands, strides, next.wrapping_sub(std::mem::replace(index, next)));
                    if next > 0 {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether to copy strided sources to contiguous memory first. Only then does a kernel use the widest vectors, which
    /// pays for a costly formula.
    fn is_worth_packing(&self, has_buffer: bool) -> bool {
        let [[_, size, stride], sources @ ..] = &self.operands[..] else { return false };
        let strided = || sources.iter().filter(|operand| is_strided(operand));
        self.is_costly
            && self.row >= 32
            && (has_buffer || size == stride)
            && (1..=MAX_PACKED_SOURCES).contains(&strided().count())
            && strided().all(|&[_, size, _]| size == 4 || size == 8)
    }

    /// # Safety
    /// The kernel can be called for `count` elements of these operands, which is at most [`PACKED`], and the loop
    /// [is worth packing](Self::is_worth_packing).
    unsafe fn call_packed(
        &self,
        context: &mut Context<'_>,
        count: usize,
        mut operands: SmallVec<[Operand; 8]>,
    ) -> Result<()> {
        let mut memory = [[MaybeUninit::<u64>::uninit(); PACKED]; MAX_PACKED_SOURCES];
        for (operand, room) in operands[1..].iter_mut().filter(|operand| is_strided(operand)).zip(&mut memory) {
            let [start, item_size, stride] = *operand;
            let source = View {
                data: std::ptr::with_exposed_provenance_mut(start),
                item_size,
                shape: &[count as i64],
                strides: &[stride as i64],
            };
            let packed = View { data: room.as_mut_ptr().cast(), strides: &[item_size as i64], ..source };
            // SAFETY: the source has that many elements, and there is room for them.
            unsafe { packed.copy_from(source) };
            *operand = [packed.data.expose_provenance(), item_size, item_size];
        }
        // SAFETY: guaranteed by the caller.
        unsafe { self.kernel.call(context, 0, [count, operands.as_ptr().expose_provenance(), self.scalars]) }
    }

    /// Does what [`ElementwiseLoop::run`] does, in parallel tasks that start at multiples of `unit`.
    ///
    /// # Safety
    /// As for [`ElementwiseLoop::run`]. In addition, different runs of `unit` positions write different elements.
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
            // SAFETY: guaranteed by the caller.
            unsafe { self.run(context, first..positions.end.min(first + each), buffer) }
        })
    }
}

fn is_strided(&[_, size, stride]: &Operand) -> bool {
    stride != size && stride != 0
}

fn advance(operands: &mut [Operand], strides: &[usize], steps: usize) {
    for (operand, stride) in operands.iter_mut().zip(strides) {
        operand[0] = operand[0].wrapping_add(steps.wrapping_mul(*stride));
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
    // SAFETY: guaranteed by the caller.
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
            // Tasks get whole cache lines, so that two threads rarely write to the same one.
            Some(run) => elementwise.share(context, 0..count, if run == 1 { 64 } else { run }, None),
            None => elementwise.run(context, 0..count, None),
        }
    }
}

/// Reduces an array expression. It computes the values a batch at a time, and the kernel `folding` folds each batch
/// into the value at `total`.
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
    // SAFETY: guaranteed by the caller.
    let elementwise = unsafe { ElementwiseLoop::read(kernel, table, scalars, weight) };
    let count = elementwise.count();
    let size = elementwise.item_size();
    let mut memory = SmallVec::<[MaybeUninit<u128>; 256]>::with_capacity((count.min(BATCH) * size).div_ceil(16));
    let buffer = memory.as_mut_ptr().expose_provenance();
    let operands: [Operand; 2] = [[total.expose_provenance(), 0, 0], [buffer, size, size]];
    (0..count).step_by(BATCH).map(|first| first..count.min(first + BATCH)).try_for_each(|batch| {
        // SAFETY: the buffer has room for a batch, and holds that batch when `folding` reads it.
        unsafe {
            elementwise.share(context, batch.clone(), 64, Some(buffer))?;
            folding.call(context, 0, [batch.len(), operands.as_ptr().expose_provenance(), 0])
        }
    })
}
