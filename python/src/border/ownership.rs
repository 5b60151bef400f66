//! Lets a NumPy array own memory that native code has allocated, as it would if NumPy had computed it.
//!
//! NumPy frees and resizes an array's memory through the handler that the array names (NEP 49). Each such array gets
//! its own handler, which holds the native value.

use std::ffi::{CStr, c_void};

use jitpad_runtime::OwnedValue;
use numpy::npyffi::{self, PyArrayObject};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::arrays;
use crate::lock::{AssertSendSync, Guarded};

const CAPSULE_NAME: &CStr = c"mem_handler";

/// An array object, with the two fields that NumPy 1.22 added.
#[repr(C)]
struct ArrayObject {
    base: PyArrayObject,
    buffer_info: *mut c_void,
    handler: *mut pyo3::ffi::PyObject,
}

/// NumPy's `PyDataMem_Handler`, followed by the block that its context points to.
#[repr(C)]
struct Handler {
    name: [u8; 127],
    version: u8,
    context: *const Block,
    malloc: unsafe extern "C" fn(*const Block, usize) -> *mut c_void,
    calloc: unsafe extern "C" fn(*const Block, usize, usize) -> *mut c_void,
    realloc: unsafe extern "C" fn(*const Block, *mut c_void, usize) -> *mut c_void,
    free: unsafe extern "C" fn(*const Block, *mut c_void, usize),
    block: Box<Block>,
}

/// The array's native memory. Any other memory that the array gets later comes from libc.
struct Block {
    data: *mut c_void,
    size: usize,
    _value: Guarded<OwnedValue>,
}

unsafe extern "C" fn malloc(_: *const Block, size: usize) -> *mut c_void {
    // SAFETY: `malloc` accepts any size.
    unsafe { libc::malloc(size) }
}

unsafe extern "C" fn calloc(_: *const Block, count: usize, size: usize) -> *mut c_void {
    // SAFETY: `calloc` accepts any count and size.
    unsafe { libc::calloc(count, size) }
}

unsafe extern "C" fn realloc(block: *const Block, data: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: NumPy passes the handler's context, and memory that is the block's or came from this handler.
    unsafe {
        if data != (*block).data {
            return libc::realloc(data, size);
        }
        let new = libc::malloc(size);
        if !new.is_null() {
            new.copy_from_nonoverlapping(data, size.min((*block).size));
        }
        new
    }
}

unsafe extern "C" fn free(block: *const Block, data: *mut c_void, _: usize) {
    // SAFETY: as for `realloc`. The block itself is freed with the handler.
    unsafe {
        if data != (*block).data {
            libc::free(data);
        }
    }
}

/// # Safety
/// The array is new, contiguous and without a base, and `value` keeps its memory alive. NumPy reuses an owner's memory
/// for a result when it is about to be freed, so whatever else can reach that memory must refer to this array.
pub unsafe fn give(array: &Bound<'_, PyUntypedArray>, value: OwnedValue) -> PyResult<()> {
    let size = array.len() * array.dtype().itemsize();
    let block = Box::new(Block { data: arrays::data(array).cast(), size, _value: Guarded::new(value) });
    let mut name = [0; 127];
    name[..6].copy_from_slice(b"jitpad");
    let handler = Handler { name, version: 1, context: &raw const *block, malloc, calloc, realloc, free, block };
    let capsule = PyCapsule::new_with_value(array.py(), AssertSendSync(handler), CAPSULE_NAME)?;
    // SAFETY: the package needs NumPy 2, whose arrays have these fields. The array takes over the reference.
    unsafe {
        let object = array.as_ptr().cast::<ArrayObject>();
        (*object).handler = capsule.into_ptr();
        (*object).base.fields.flags |= npyffi::NPY_ARRAY_OWNDATA;
    }
    Ok(())
}
