//! A borrowed two-dimensional view of an array.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use faer::{c32, c64};

/// The kind of a matrix's elements, numbered as by the prelude's `_kind_of`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i64)]
pub enum ElementKind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// A strided view of elements that stay allocated for `'a`. A vector is a matrix of one row.
///
/// It has no constructor: the prelude's `_lend` writes these fields, and passes their address to a routine. Views may
/// overlap, so the elements behave like `Cell`s. They can be set through a shared view, but only on one thread.
///
/// ```compile_fail
/// fn keep(matrix: jitpad_numerics::Matrix<'_>) -> jitpad_numerics::Matrix<'static> {
///     matrix
/// }
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Matrix<'a> {
    data: *mut u8,
    kind: ElementKind,
    width: usize,
    rows: usize,
    columns: usize,
    /// The distances between rows and between columns, in bytes.
    strides: [isize; 2],
    elements: PhantomData<&'a [Cell<u8>]>,
}

/// # Safety
/// Every bit pattern is a value of the type.
pub unsafe trait Element: Copy {}

// SAFETY: these are just bytes.
unsafe impl<const SIZE: usize> Element for [u8; SIZE] {}
// SAFETY: every bit pattern is an integer.
unsafe impl Element for i64 {}
// SAFETY: every bit pattern is a float.
unsafe impl Element for f64 {}
// SAFETY: every bit pattern is a float.
unsafe impl Element for f32 {}
// SAFETY: a complex number is two floats.
unsafe impl Element for c64 {}
// SAFETY: as above.
unsafe impl Element for c32 {}

/// Visits the positions in small blocks, so that matrices in either order stay in the cache.
#[inline]
pub fn for_each_position(rows: Range<usize>, columns: Range<usize>, mut visit: impl FnMut(usize, usize)) {
    const BAND: usize = 8;
    for first in rows.clone().step_by(BAND) {
        for column in columns.clone() {
            for row in first..rows.end.min(first + BAND) {
                visit(row, column);
            }
        }
    }
}

impl<'a> Matrix<'a> {
    #[inline]
    pub fn kind(&self) -> ElementKind {
        self.kind
    }

    /// The size of an element in bytes.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The address that an element has or would have, and the two strides in elements.
    pub(crate) fn raw_parts<T>(&self, row: usize, column: usize) -> (*mut T, isize, isize) {
        assert!(size_of::<T>() == self.width && self.data.cast::<T>().is_aligned());
        let [down, across] = self.strides.map(|bytes| bytes / self.width as isize);
        (self.data.cast::<T>().wrapping_offset(row as isize * down + column as isize * across), down, across)
    }

    #[inline(always)]
    fn address<T>(&self, row: usize, column: usize) -> *mut T {
        assert!(row < self.rows && column < self.columns && size_of::<T>() == self.width);
        self.data.wrapping_offset(row as isize * self.strides[0] + column as isize * self.strides[1]).cast()
    }

    #[inline(always)]
    pub fn get<T: Element>(&self, row: usize, column: usize) -> T {
        // SAFETY: `address` has checked the position and the size.
        unsafe { self.address::<T>(row, column).read_unaligned() }
    }

    #[inline(always)]
    pub fn set<T: Element>(&self, row: usize, column: usize, value: T) {
        // SAFETY: `address` has checked the position and the size.
        unsafe { self.address::<T>(row, column).write_unaligned(value) }
    }

    pub fn row<T: Element>(&self, row: usize) -> impl Iterator<Item = T> {
        (0..self.columns).map(move |column| self.get(row, column))
    }

    /// The address of part of a row, and the distance between its elements in bytes.
    #[inline(always)]
    pub(crate) fn row_parts<T>(&self, row: usize, columns: &Range<usize>) -> (*const T, isize) {
        assert!(
            row < self.rows
                && columns.start <= columns.end
                && columns.end <= self.columns
                && size_of::<T>() == self.width
        );
        let offset = row as isize * self.strides[0] + columns.start as isize * self.strides[1];
        (self.data.wrapping_offset(offset).cast(), self.strides[1])
    }

    #[inline]
    pub(crate) fn has_dense_rows(&self) -> bool {
        self.strides[1] == self.width as isize
    }

    /// Whether both are views of the same elements in the same order.
    pub(crate) fn is_same(&self, other: &Matrix<'_>) -> bool {
        (self.data, self.shape(), self.strides) == (other.data, other.shape(), other.strides)
    }

    #[inline]
    pub fn transposed(self) -> Matrix<'a> {
        Matrix { rows: self.columns, columns: self.rows, strides: [self.strides[1], self.strides[0]], ..self }
    }

    pub fn set_row<T: Element>(&self, row: usize, values: impl IntoIterator<Item = T>) {
        for (column, value) in values.into_iter().enumerate() {
            self.set(row, column, value);
        }
    }

    /// Sets `length` elements of a vector from `first` on, given each one's distance from there.
    #[inline(always)]
    pub fn set_run<T: Element>(&self, first: usize, length: usize, value: impl Fn(usize) -> T) {
        let (start, step) = self.row_parts::<T>(0, &(first..first + length));
        assert!(step == size_of::<T>() as isize);
        for at in 0..length {
            // SAFETY: `row_parts` has checked the range.
            unsafe { start.add(at).cast_mut().write_unaligned(value(at)) };
        }
    }

    /// Copies a run of another vector's elements to this contiguous one, from `first` on.
    #[inline(always)]
    pub fn copy_run<T: Element>(&self, first: usize, source: &Matrix<'_>, run: Range<usize>) {
        let (start, step) = source.row_parts::<T>(0, &run);
        // SAFETY: `row_parts` has checked the range.
        self.set_run(first, run.len(), |at| unsafe { start.byte_offset(at as isize * step).read_unaligned() });
    }

    #[inline]
    fn vector_size(&self) -> usize {
        assert!(self.rows == 1 && (self.columns <= 1 || self.strides[1] == self.width as isize));
        self.columns * self.width
    }

    /// The bytes of a contiguous vector.
    ///
    /// # Safety
    /// Nothing writes to the vector while the slice is in use.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: `vector_size` has checked that the elements fill this much.
        unsafe { std::slice::from_raw_parts(self.data, self.vector_size()) }
    }

    /// Overwrites the bytes of a contiguous vector from `offset` on.
    #[inline]
    pub fn write_bytes(&self, offset: usize, bytes: &[u8]) {
        assert!(offset.saturating_add(bytes.len()) <= self.vector_size());
        // SAFETY: the range is within the elements.
        unsafe { self.data.add(offset).copy_from(bytes.as_ptr(), bytes.len()) }
    }
}
