//! Makes NumPy ufuncs whose loops are compiled functions. NumPy then does the broadcasting, the casting, the methods
//! and the keywords.

use std::ffi::{CString, c_char, c_int, c_void};

use numpy::npyffi::{
    NPY_ITER_READWRITE, NPY_ITER_UPDATEIFCOPY, PY_UFUNC_API, PyUFuncGenericFunction, PyUFuncObject, npy_intp,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::bridge::attach_from_c;
use crate::detached::Gil;
use crate::dispatcher::Dispatcher;

/// The fewest elements for which releasing the GIL is worth its cost.
const MIN_RELEASING: npy_intp = 4096;

/// A loop's dispatcher takes the addresses of NumPy's three tables: the operands, the lengths and the strides.
struct Loop {
    dispatcher: Py<Dispatcher>,
    has_core_dimensions: bool,
}

/// All that a ufunc points to. NumPy copies none of it.
#[pyclass(frozen, module = "jitpad._native")]
struct Tables {
    _loops: Vec<Loop>,
    functions: Vec<PyUFuncGenericFunction>,
    /// The address of each loop.
    data: Vec<usize>,
    types: Vec<c_char>,
    name: CString,
    doc: CString,
}

/// `texts` are the name and the docstring, and `counts` are the numbers of inputs and outputs.
/// `loops` has a dispatcher for each signature, with NumPy's numbers for its types. `written` lists the inputs
/// that a loop may store to, `identity` is one of NumPy's codes, and `layout` is the signature of a generalised ufunc.
#[pyfunction]
pub fn make_ufunc<'py>(
    py: Python<'py>,
    texts: (String, String),
    counts: (u8, u8),
    loops: Vec<(Py<Dispatcher>, Vec<c_char>)>,
    written: Vec<u8>,
    identity: c_int,
    layout: Option<String>,
) -> PyResult<Bound<'py, PyAny>> {
    let (name, doc) = texts;
    let (inputs, outputs) = counts;
    if loops.is_empty() || loops.iter().any(|(_, types)| types.len() != usize::from(inputs) + usize::from(outputs)) {
        return Err(PyValueError::new_err("a ufunc needs signatures with a type for each operand"));
    }
    if written.iter().any(|&at| at >= inputs) {
        return Err(PyValueError::new_err("writable_args names an argument that is not an input"));
    }
    let layout = layout.map(CString::new).transpose()?;
    let types = loops.iter().flat_map(|(_, types)| types.iter().copied()).collect();
    let loops: Vec<Loop> =
        loops.into_iter().map(|(dispatcher, _)| Loop { dispatcher, has_core_dimensions: layout.is_some() }).collect();
    let tables = Tables {
        functions: vec![Some(run_loop); loops.len()],
        data: loops.iter().map(|it| std::ptr::from_ref(it).expose_provenance()).collect(),
        _loops: loops,
        types,
        name: CString::new(name)?,
        doc: CString::new(doc)?,
    };
    let keeper = Bound::new(py, tables)?;
    let Tables { functions, data, types, name, doc, .. } = keeper.get();
    // SAFETY: the tables have an entry for each loop and operand, NumPy only reads them, and the ufunc's `obj` keeps
    // them alive.
    unsafe {
        let made = PY_UFUNC_API.PyUFunc_FromFuncAndDataAndSignature(
            py,
            functions.as_ptr().cast_mut(),
            data.as_ptr().cast_mut().cast(),
            types.as_ptr().cast_mut(),
            functions.len() as c_int,
            inputs.into(),
            outputs.into(),
            identity,
            name.as_ptr(),
            doc.as_ptr(),
            0,
            layout.as_ref().map_or(std::ptr::null(), |it| it.as_ptr()),
        );
        let ufunc = Bound::from_owned_ptr_or_err(py, made)?;
        let fields = &mut (*made.cast::<PyUFuncObject>()).fields;
        fields.obj = keeper.into_ptr();
        for at in written {
            *fields.op_flags.add(at.into()) = NPY_ITER_READWRITE | NPY_ITER_UPDATEIFCOPY;
        }
        Ok(ufunc)
    }
}

/// # Safety
/// The arguments are those that NumPy gives a loop, and `data` points to a [`Loop`].
unsafe extern "C" fn run_loop(
    operands: *mut *mut c_char,
    lengths: *mut npy_intp,
    strides: *mut npy_intp,
    data: *mut c_void,
) {
    // SAFETY: guaranteed by the caller.
    let (Loop { dispatcher, has_core_dimensions }, count) = unsafe { (&*data.cast::<Loop>(), *lengths) };
    let gil = if *has_core_dimensions || count >= MIN_RELEASING { Gil::Released } else { Gil::Held };
    let addresses = [operands.expose_provenance(), lengths.expose_provenance(), strides.expose_provenance()];
    attach_from_c(|py| {
        // NumPy looks for an error only after the last of an operation's loops.
        if !PyErr::occurred(py) {
            let ran =
                PyTuple::new(py, addresses).and_then(|it| Dispatcher::dispatch(dispatcher.bind(py), &it, None, gil));
            ran.map(drop).unwrap_or_else(|error| error.restore(py));
        }
    });
}
