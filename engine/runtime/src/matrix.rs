//! A two-dimensional view of an array, as the prelude's `_lend` hands it to a routine.

use jitpad_ir::{Scalar, Type};
use num_complex::Complex;

use crate::routine::Abi;

/// Numbered as the prelude's `_kind_of` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i64)]
pub(crate) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// Only compiled code makes one, and it keeps the elements alive during the call. A vector is one row.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Matrix {
    data: *mut u8,
    kind: Kind,
    width: usize,
    rows: usize,
    columns: usize,
    /// In bytes.
    strides: [isize; 2],
}

// SAFETY: it only describes memory, and threads that share one write to different elements.
unsafe impl Sync for Matrix {}

/// The arrays that a routine is lent.
pub(crate) type Lent<const N: usize> = &'static [Matrix; N];

impl<const N: usize> Abi for Lent<N> {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

/// # Safety
/// Every bit pattern is a value of the type.
pub(crate) unsafe trait Element: Copy {}

// SAFETY: these are plain numbers.
unsafe impl Element for i64 {}
// SAFETY: likewise.
unsafe impl Element for f64 {}
// SAFETY: likewise.
unsafe impl Element for f32 {}
// SAFETY: likewise.
unsafe impl Element for Complex<f64> {}

impl Matrix {
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The bytes in an element.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// Where an element is or would be, and the strides in elements.
    pub fn raw_parts<T>(&self, row: usize, column: usize) -> (*mut T, isize, isize) {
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

    /// A row whose elements lie in order without gaps. The routine must not write to it meanwhile.
    #[inline]
    pub fn dense_row<T: Element>(&self, row: usize) -> Option<&[T]> {
        let is_dense = row < self.rows && self.columns > 0 && self.strides[1] == self.width as isize;
        let start = is_dense.then(|| self.address::<T>(row, 0)).filter(|start| start.is_aligned())?;
        // SAFETY: the row's elements are at just these places.
        Some(unsafe { std::slice::from_raw_parts(start, self.columns) })
    }

    pub fn transposed(self) -> Matrix {
        Matrix { rows: self.columns, columns: self.rows, strides: [self.strides[1], self.strides[0]], ..self }
    }

    pub fn set_row<T: Element>(&self, row: usize, values: impl IntoIterator<Item = T>) {
        for (column, value) in values.into_iter().enumerate() {
            self.set(row, column, value);
        }
    }

    fn vector_size(&self) -> usize {
        assert!(self.rows == 1 && (self.columns <= 1 || self.strides[1] == self.width as isize));
        self.columns * self.width
    }

    /// The bytes of a contiguous vector, which the routine must not write to meanwhile.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `vector_size` has checked that the elements fill this much.
        unsafe { std::slice::from_raw_parts(self.data, self.vector_size()) }
    }

    /// Overwrites the bytes of a contiguous vector from `offset` on.
    pub fn write_bytes(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.vector_size());
        // SAFETY: the range is within the elements.
        unsafe { self.data.add(offset).copy_from(bytes.as_ptr(), bytes.len()) }
    }
}
