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

/// What the owner of NumPy's memory holds.
pub struct ArrayOwner {
    pub array: Py<PyAny>,
    /// Its key in [`owners`].
    pub root: usize,
}

/// The address of each holder's object, by the address of the Python object that has the memory.
pub fn owners() -> MutexGuard<'static, FxHashMap<usize, usize>> {
    static OWNERS: LazyLock<Mutex<FxHashMap<usize, usize>>> = LazyLock::new(Mutex::default);
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for ArrayOwner {
    fn drop(&mut self) {
        owners().remove(&self.root);
    }
}

/// The last array on the way from a view to its memory, and the object at the end of that way.
pub fn root_of<'py>(array: &Array<'py>) -> (Bound<'py, PyAny>, Bound<'py, PyAny>) {
    /// Objects of other libraries could lead in a circle.
    const MAX_STEPS: usize = 16;
    let py = array.py();
    let mut last = array.clone().into_any();
    let mut root = array.clone().into_any();
    for _ in 0..MAX_STEPS {
        let base = match root.cast::<PyUntypedArray>() {
            Ok(array) => {
                last = root.clone();
                // SAFETY: it is a live array, whose base is null or an object that it keeps alive.
                unsafe { Bound::from_borrowed_ptr_or_opt(py, (*array.as_array_ptr()).fields.base) }
            }
            Err(_) if root.is_instance_of::<Proxy>() => None,
            // These are what `as_strided` and a memoryview have.
            Err(_) => root.getattr(intern!(py, "base")).or_else(|_| root.getattr(intern!(py, "obj"))).ok(),
        };
        match base.filter(|base| !base.is_none()) {
            Some(base) => root = base,
            None => break,
        }
    }
    (last, root)
}
