//! Decides, just before a loop runs on threads, whether one iteration could touch what another writes.
//!
//! The compiler describes each access to an array that the iterations share. Here the strides, lengths and bounds are
//! plain numbers, and aliases are visible, so no symbolic reasoning is needed.

use std::ops::Range;

use jitpad_abi::Touch;
use num_integer::Integer;

use super::undo::Lattice;
use crate::Object;
use crate::binding::routines;

routines! {
    safe []
    unsafe [are_independent(table, words, start, stop)]
}

/// One axis of an access. In iteration `i` the index is `slope * i` plus something from `low` to `high`, unless that is
/// negative and wraps around.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Axis {
    stride: i64,
    length: i64,
    slope: i64,
    low: i64,
    high: i64,
}

/// One access to an array. In the table, its words are the [`Touch`], the owner, the first element's address, the
/// element size, the number of axes, and then the axes.
pub(super) struct Access<'t> {
    touch: i64,
    owner: i64,
    base: i128,
    size: i128,
    axes: &'t [Axis],
}

/// The bytes that an axis adds to an address: `slope * i`, and a multiple of the stride from `low` to `high`.
struct Reach {
    stride: i128,
    slope: i128,
    low: i128,
    high: i128,
}

fn ordered(a: i128, b: i128) -> (i128, i128) {
    (a.min(b), a.max(b))
}

impl Axis {
    fn reach(self, iterations: &Range<i128>) -> Reach {
        let [stride, length, slope, low, high] =
            [self.stride, self.length, self.slope, self.low, self.high].map(i128::from);
        let (least, most) = ordered(slope * iterations.start, slope * (iterations.end - 1));
        let is_exact = least + low >= 0 && most + high < 1 << 60 && low <= high;
        let (slope, low, high) = if is_exact { (slope, low, high) } else { (0, 0, length - 1) };
        let (low, high) = ordered(low * stride, high * stride);
        Reach { stride: if low == high { 0 } else { stride.abs() }, slope: slope.saturating_mul(stride), low, high }
    }
}

impl Access<'_> {
    pub fn is(&self, touch: Touch) -> bool {
        self.touch == touch as i64
    }

    fn reaches(&self, iterations: &Range<i128>) -> impl Iterator<Item = Reach> {
        self.axes.iter().map(|axis| axis.reach(iterations))
    }

    /// The addresses that the access touches in iteration zero, counting only the chosen axes.
    fn window(&self, iterations: &Range<i128>, is_chosen: impl Fn(&Reach) -> bool) -> Range<i128> {
        let chosen = self.reaches(iterations).filter(is_chosen);
        chosen.fold(self.base..self.base + self.size, |all, reach| all.start + reach.low..all.end + reach.high)
    }

    fn slope(&self, iterations: &Range<i128>) -> i128 {
        self.reaches(iterations).map(|reach| reach.slope).sum()
    }

    pub fn extent(&self, iterations: &Range<i128>) -> Range<i128> {
        let window = self.window(iterations, |_| true);
        let slope = self.slope(iterations);
        let (least, most) = ordered(slope * iterations.start, slope * (iterations.end - 1));
        window.start + least..window.end + most
    }

    /// The bytes that some of a loop's iterations touch.
    pub fn lattice(&self, iterations: &Range<i128>, part: Range<i128>) -> Lattice {
        let slope = self.slope(iterations);
        let first = self.window(iterations, |_| true).start + ordered(slope * part.start, slope * (part.end - 1)).0;
        let moving = self.reaches(iterations).filter(|reach| reach.stride != 0);
        let axes = moving.map(|reach| (reach.stride, (reach.high - reach.low) / reach.stride + 1));
        let axes = axes.chain([(slope.abs(), part.end - part.start)]);
        Lattice::new(first as usize, self.size as usize, axes.map(|(stride, count)| (stride as usize, count as usize)))
    }

    /// Whether this write, in any iteration, stays clear of what `other` touches in every other iteration.
    ///
    /// # Safety
    /// `self.owner` is null or the address of a live object.
    unsafe fn avoids(&self, other: &Access<'_>, iterations: &Range<i128>) -> bool {
        if other.is(Touch::ReadStored) {
            // SAFETY: guaranteed by the caller.
            return unsafe { Object::at(self.owner as usize) }.is_none_or(|owner| owner.count() == 1);
        }
        // An array that was made from an address has no owner, and may be a view of any other.
        let are_apart = self.owner != other.owner && self.owner != 0 && other.owner != 0;
        if are_apart || other.is(Touch::ReadAnywhere) {
            return are_apart;
        }
        let mine = self.extent(iterations);
        let theirs = other.extent(iterations);
        let slope = self.slope(iterations);
        if mine.end <= theirs.start || theirs.end <= mine.start {
            return true;
        }
        // Each iteration must stay in its own window of `slope` bytes. An axis may instead step over all the windows,
        // as the rows do when each iteration takes a column. Such axes cannot lead into another iteration's window if
        // the common divisor of their strides steps over all the windows too.
        let all_windows = slope.abs() * (iterations.end - iterations.start);
        let [mine, theirs] = [self, other].map(|access| access.window(iterations, |reach| reach.stride < all_windows));
        let outer =
            self.reaches(iterations).chain(other.reaches(iterations)).filter(|reach| reach.stride >= all_windows);
        let period = outer.fold(0, |period: i128, reach| period.gcd(&reach.stride));
        slope == other.slope(iterations)
            && mine.end.max(theirs.end) - mine.start.min(theirs.start) <= slope.abs()
            && (period == 0 || period >= all_windows)
    }
}

pub(super) fn accesses(mut words: &[i64]) -> impl Iterator<Item = Access<'_>> + Clone {
    std::iter::from_fn(move || {
        let (&[touch, owner, base, size, ndim], rest) = words.split_first_chunk()?;
        let (axes, rest) = rest.split_at(ndim as usize * size_of::<Axis>() / size_of::<i64>());
        words = rest;
        Some(Access { touch, owner, base: base.into(), size: size.into(), axes: bytemuck::cast_slice(axes) })
    })
}

/// Whether the iterations from `start` to `stop` may run in parallel, given the table of their accesses.
///
/// # Safety
/// `table` points to `words` words that describe accesses, and the owners of the written arrays are alive.
unsafe fn are_independent(table: *mut u8, words: i64, start: i64, stop: i64) -> bool {
    // SAFETY: guaranteed by the caller.
    unsafe {
        has_independent_iterations(
            std::slice::from_raw_parts(table.cast(), words as usize),
            &(start.into()..stop.into()),
        )
    }
}

/// # Safety
/// The owners of the written arrays are alive.
pub(super) unsafe fn has_independent_iterations(table: &[i64], iterations: &Range<i128>) -> bool {
    let all = accesses(table).filter(|access| !access.is(Touch::Whole));
    let mut writes = all.clone().filter(|access| access.is(Touch::Write));
    // SAFETY: guaranteed by the caller.
    let avoids_all = |write: Access<'_>| all.clone().all(|other| unsafe { write.avoids(&other, iterations) });
    iterations.end - iterations.start > 1 && writes.all(avoids_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: i64 = 80;
    const ANY_ROW: [i64; 5] = [ROW, 10, 0, 0, 9];
    const ANY_COLUMN: [i64; 5] = [8, 10, 0, 0, 9];

    /// Iterations 1 to 8 write one place of a 10 by 10 matrix and read another.
    fn check(written: [[i64; 5]; 2], read: [[i64; 5]; 2]) -> bool {
        let access = |touch, axes: [[i64; 5]; 2]| [[touch as i64, 1, 4096, 8, 2], axes[0], axes[1]].concat();
        let mut table = [access(Touch::Write, written), access(Touch::Read, read)].concat();
        // SAFETY: the table has this length, and no `ReadStored` entry that would look at an owner.
        unsafe { are_independent(table.as_mut_ptr().cast(), table.len() as i64, 1, 9) }
    }

    fn moving(stride: i64, offset: i64) -> [i64; 5] {
        [stride, 10, 1, offset, offset]
    }

    #[test]
    fn an_iteration_may_have_its_own_row_or_column() {
        assert!(check([moving(ROW, 0), ANY_COLUMN], [moving(ROW, 0), ANY_COLUMN]));
        assert!(check([ANY_ROW, moving(8, 0)], [ANY_ROW, moving(8, 0)]));
        assert!(check([[ROW, 10, 0, 5, 5], moving(8, 0)], [[ROW, 10, 0, 4, 4], moving(8, -1)]));
    }

    #[test]
    fn an_iteration_may_not_reach_its_neighbours() {
        assert!(!check([moving(ROW, 0), ANY_COLUMN], [moving(ROW, -1), ANY_COLUMN]));
        assert!(!check([ANY_ROW, moving(8, 0)], [ANY_ROW, moving(8, 1)]));
        assert!(!check([moving(ROW, 0), ANY_COLUMN], [ANY_ROW, moving(8, 0)]));
    }

    #[test]
    fn a_negative_index_may_be_anywhere() {
        assert!(!check([moving(ROW, -2), ANY_COLUMN], [moving(ROW, -2), ANY_COLUMN]));
    }
}
