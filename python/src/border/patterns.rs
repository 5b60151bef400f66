//! Fast checks that a value has one of NumPy's types. They read the object's fields and call nothing.

use std::ffi::c_int;

use jitpad_ir::{ArrayType, Order, Type};
use numpy::PyUntypedArrayMethods;
use numpy::npyffi::{self, NPY_ARRAY_ALIGNED, NPY_ARRAY_C_CONTIGUOUS, NPY_ARRAY_F_CONTIGUOUS, NPY_ARRAY_WRITEABLE};
use pyo3::ffi::{Py_TYPE, PyObject};
use pyo3::prelude::*;

use super::arrays::{Array, is_permuted, numpy};
use crate::proxy::Proxy;

/// Recognises one type of real scalar, such as `np.float32`.
pub struct ScalarPattern {
    class: usize,
    bytes: u32,
}

impl ScalarPattern {
    pub fn of(py: Python<'_>, ty: Type) -> Option<ScalarPattern> {
        Some(ScalarPattern { class: numpy(py).ok()?.number(ty)?.2.as_ptr().addr(), bytes: ty.scalar()?.bytes() })
    }

    #[inline]
    pub fn bits(&self, value: &Bound<'_, PyAny>) -> Option<u64> {
        let number = value.as_ptr().wrapping_add(1);
        // SAFETY: NumPy's `arrayscalars.h` puts the number straight after the header.
        (value.get_type_ptr().addr() == self.class).then(|| unsafe {
            match self.bytes {
                1 => number.cast::<u8>().read().into(),
                2 => number.cast::<u16>().read().into(),
                4 => number.cast::<u32>().read().into(),
                _ => number.cast::<u64>().read(),
            }
        })
    }
}

/// Recognises one type of `ndarray`, whose memory belongs to NumPy or to jitpad.
pub struct ArrayPattern {
    class: usize,
    dtype: usize,
    ty: ArrayType,
    flags: c_int,
    /// The bits of an array's flags that have to equal `flags`.
    mask: c_int,
}

impl ArrayPattern {
    pub fn of(py: Python<'_>, ty: ArrayType) -> Option<ArrayPattern> {
        let numpy = numpy(py).ok().filter(|_| !ty.on_device)?;
        let (order, orders) = match ty.order {
            Order::C => (NPY_ARRAY_C_CONTIGUOUS, NPY_ARRAY_C_CONTIGUOUS),
            Order::F => (NPY_ARRAY_F_CONTIGUOUS, NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS),
            Order::Any => (0, NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS),
        };
        Some(ArrayPattern {
            class: numpy.ndarray.as_ptr().addr(),
            dtype: numpy.number(ty.dtype)?.1.as_ptr().addr(),
            ty,
            flags: order | NPY_ARRAY_ALIGNED | if ty.is_read_only { 0 } else { NPY_ARRAY_WRITEABLE },
            mask: orders | NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE,
        })
    }

    /// Returns the array if it matches, with an address that is the same for all the arrays that share its memory.
    #[inline]
    pub fn matches<'a, 'py>(&self, value: &'a Bound<'py, PyAny>) -> Option<(&'a Array<'py>, usize)> {
        // SAFETY: fields are read only from objects whose class is `ndarray`, and a base is a live object.
        unsafe {
            let is_array = |object: *mut PyObject| Py_TYPE(object).addr() == self.class;
            let fields = |object: *mut PyObject| &(*object.cast::<npyffi::PyArrayObject>()).fields;
            let own = is_array(value.as_ptr()).then(|| fields(value.as_ptr()))?;
            let array: &Array<'py> = value.cast_unchecked();
            let has_type = own.descr.addr() == self.dtype
                && own.nd == c_int::from(self.ty.ndim)
                && own.flags & self.mask == self.flags
                && (self.ty.order != Order::Any || self.has_strides(array.strides()));
            let mut root = has_type.then_some(value.as_ptr())?;
            while fields(root).flags & npyffi::NPY_ARRAY_OWNDATA == 0 {
                match fields(root).base {
                    base if base.is_null() => return None,
                    base if is_array(base) => root = base,
                    // The base is a proxy if a decorated function returned the array. All the arrays of that buffer
                    // have the same owner.
                    base => return Proxy::owner_at(Borrowed::from_ptr(value.py(), base)).map(|it| (array, it)),
                }
            }
            Some((array, root.addr()))
        }
    }

    fn has_strides(&self, strides: &[isize]) -> bool {
        let size = self.ty.dtype.layout().size as isize;
        strides.iter().all(|stride| stride & (size - 1) == 0) && is_permuted(strides) == self.ty.is_permuted
    }
}
