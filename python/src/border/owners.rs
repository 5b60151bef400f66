//! The owners of NumPy's memory.
//!
//! Compiled code assumes that arrays with different owners do not overlap. So all the views of one NumPy array get the
//! same owner, for as long as native code has any of them.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use rustc_hash::FxHashMap;

use super::arrays::Array;
use crate::proxy::Proxy;

/// The contents of the native object that owns a NumPy array's memory.
pub struct ArrayOwner {
    pub array: Py<PyAny>,
    /// The owner's key in [`owners`].
    pub root: usize,
}

/// The address of each owner, keyed by the address of the Python object that has the memory.
pub fn owners() -> MutexGuard<'static, FxHashMap<usize, usize>> {
    static OWNERS: LazyLock<Mutex<FxHashMap<usize, usize>>> = LazyLock::new(Mutex::default);
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for ArrayOwner {
    fn drop(&mut self) {
        owners().remove(&self.root);
    }
}

/// Follows a view's chain of bases. Returns the last array in the chain, and the object at its end.
pub fn root_of<'py>(array: &Array<'py>) -> (Bound<'py, PyAny>, Bound<'py, PyAny>) {
    /// The chain is cut off here, because objects of other libraries could form a cycle.
    const MAX_STEPS: usize = 16;
    let py = array.py();
    let mut last = array.clone().into_any();
    let mut root = array.clone().into_any();
    for _ in 0..MAX_STEPS {
        let base = match root.cast::<PyUntypedArray>() {
            Ok(array) => {
                last = root.clone();
                // SAFETY: the pointer is to a live array, whose base is null or an object that the array keeps alive.
                unsafe { Bound::from_borrowed_ptr_or_opt(py, (*array.as_array_ptr()).fields.base) }
            }
            Err(_) if root.is_instance_of::<Proxy>() => None,
            // The helper object of `as_strided` has `base`, and a memoryview has `obj`.
            Err(_) => root.getattr(intern!(py, "base")).or_else(|_| root.getattr(intern!(py, "obj"))).ok(),
        };
        match base.filter(|base| !base.is_none()) {
            Some(base) => root = base,
            None => break,
        }
    }
    (last, root)
}
