//! A borrowed two-dimensional view of an array.

use std::cell::Cell;
use std::marker::PhantomData;

use faer::c64;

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

// SAFETY: every bit pattern is an integer.
unsafe impl Element for i64 {}
// SAFETY: every bit pattern is a float.
unsafe impl Element for f64 {}
// SAFETY: every bit pattern is a float.
unsafe impl Element for f32 {}
// SAFETY: a complex number is two floats.
unsafe impl Element for c64 {}

impl<'a> Matrix<'a> {
    pub fn kind(&self) -> ElementKind {
        self.kind
    }

    /// The size of an element in bytes.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The address that an element has or would have, and the two strides in elements.
    pub(crate) fn raw_parts<T>(&self, row: usize, column: usize) -> (*mut T, isize, isize) {
        assert!(size_of::<T>() == self.width && self.data.cast::<T>().is_aligned());
        let [down, across] = self.strides.map(|bytes| bytes / self.width as isize);
        (self.data.cast::<T>().wrapping_offset(row as isize * down + column as isize * across), down, across)
    }

    fn address<T>(&self, row: usize, column: usize) -> *mut T {
        assert!(row < self.rows && column < self.columns && size_of::<T>() == self.width);
        self.data.wrapping_offset(row as isize * self.strides[0] + column as isize * self.strides[1]).cast()
    }

    pub fn get<T: Element>(&self, row: usize, column: usize) -> T {
        // SAFETY: `address` has checked the position and the size.
        unsafe { self.address::<T>(row, column).read_unaligned() }
    }

    pub fn set<T: Element>(&self, row: usize, column: usize, value: T) {
        // SAFETY: `address` has checked the position and the size.
        unsafe { self.address::<T>(row, column).write_unaligned(value) }
    }

    pub fn row<T: Element>(&self, row: usize) -> impl Iterator<Item = T> {
        (0..self.columns).map(move |column| self.get(row, column))
    }

    /// The address of a row, if its elements are aligned and contiguous.
    #[inline]
    pub(crate) fn dense_row_start<T>(&self, row: usize) -> Option<*mut T> {
        let is_dense = row < self.rows && self.columns > 0 && self.strides[1] == self.width as isize;
        is_dense.then(|| self.address::<T>(row, 0)).filter(|start| start.is_aligned())
    }

    /// A row as a slice, if its elements are aligned and contiguous.
    ///
    /// # Safety
    /// Nothing writes to the row while the slice is in use.
    #[inline]
    pub(crate) unsafe fn dense_row<T: Element>(&self, row: usize) -> Option<&[T]> {
        // SAFETY: the row's elements are contiguous from there, and the caller rules out writes.
        self.dense_row_start(row).map(|start| unsafe { std::slice::from_raw_parts(start, self.columns) })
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
