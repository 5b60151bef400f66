//! Converts Python's own numbers to bits and back.

use jitpad_ir::Scalar;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList};

/// The bits of a Python number, if it has exactly the class that `scalar` stands for.
#[inline]
pub fn import_number(value: &Bound<'_, PyAny>, scalar: Scalar) -> Option<u64> {
    match scalar {
        Scalar::F64 => Some(value.cast_exact::<PyFloat>().ok()?.value().to_bits()),
        Scalar::Bool => Some(value.cast_exact::<PyBool>().ok()?.is_true().into()),
        _ => {
            let int = value.cast_exact::<PyInt>().ok()?;
            let mut overflow = 0;
            // SAFETY: the pointer is to a live int, for which this call cannot fail.
            let signed = unsafe { pyo3::ffi::PyLong_AsLongLongAndOverflow(int.as_ptr(), &raw mut overflow) };
            match (scalar, overflow) {
                (Scalar::I64, 0) => Some(signed as u64),
                (Scalar::U64, 1) => int.extract().ok(),
                _ => None,
            }
        }
    }
}

/// Visits the bits of a list's leading items, for as long as they are numbers of one class. Returns how many it
/// visited.
pub fn numbers(list: &Bound<'_, PyList>, scalar: Scalar, mut visit: impl FnMut(usize, u64)) -> usize {
    let mut last = std::ptr::null_mut();
    let mut bits = 0;
    for at in 0..list.len() {
        // SAFETY: the index is in range, and no Python code runs that could change the list.
        let item = unsafe { Borrowed::from_ptr(list.py(), pyo3::ffi::PyList_GetItem(list.as_ptr(), at.cast_signed())) };
        // Large lists often repeat one object, which is then converted only once.
        if std::mem::replace(&mut last, item.as_ptr()) != item.as_ptr() {
            let Some(new) = import_number(&item, scalar) else { return at };
            bits = new;
        }
        visit(at, bits);
    }
    list.len()
}

/// Makes a Python number from its bits.
#[inline]
pub fn export_number(py: Python<'_>, scalar: Scalar, bits: u64) -> Bound<'_, PyAny> {
    let Ok(int) = match scalar {
        Scalar::F64 => return PyFloat::new(py, f64::from_bits(bits)).into_any(),
        Scalar::Bool => return PyBool::new(py, bits != 0).to_owned().into_any(),
        Scalar::U64 => bits.into_pyobject(py),
        _ => (bits as i64).into_pyobject(py),
    };
    int.into_any()
}
