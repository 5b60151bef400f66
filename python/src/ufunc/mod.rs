//! Makes NumPy ufuncs whose loops are compiled functions. NumPy then does the broadcasting, the casting, the methods
//! and the keywords.

mod parallel;

use std::ffi::{CString, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;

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
    inputs: usize,
    is_parallel: bool,
    /// The sizes of the tables of operands and of lengths. The second is known once NumPy has parsed the layout.
    sizes: OnceLock<(usize, usize)>,
}

/// All that a ufunc points to. NumPy copies none of it.
#[pyclass(frozen, module = "jitpad._native")]
struct Tables {
    loops: Vec<Loop>,
    functions: Vec<PyUFuncGenericFunction>,
    /// The address of each loop.
    data: Vec<usize>,
    types: Vec<c_char>,
    name: CString,
    doc: CString,
}

/// `texts` are the name, the docstring and a generalised ufunc's layout. `counts` are the numbers of inputs and
/// outputs. `loops` has a dispatcher for each signature, with NumPy's numbers for its types. `written` lists the
/// inputs that a loop may store to, and `identity` is one of NumPy's codes.
#[pyfunction]
pub fn make_ufunc<'py>(
    py: Python<'py>,
    texts: (String, String, Option<String>),
    counts: (u8, u8),
    loops: Vec<(Py<Dispatcher>, Vec<c_char>)>,
    written: Vec<u8>,
    identity: c_int,
    is_parallel: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (name, doc, layout) = texts;
    let (inputs, outputs) = counts;
    if loops.is_empty() || loops.iter().any(|(_, types)| types.len() != usize::from(inputs) + usize::from(outputs)) {
        return Err(PyValueError::new_err("a ufunc needs signatures with a type for each operand"));
    }
    if written.iter().any(|&at| at >= inputs) {
        return Err(PyValueError::new_err("writable_args names an argument that is not an input"));
    }
    let layout = layout.map(CString::new).transpose()?;
    let types = loops.iter().flat_map(|(_, types)| types.iter().copied()).collect();
    let new_loop = |(dispatcher, _)| Loop {
        dispatcher,
        has_core_dimensions: layout.is_some(),
        inputs: inputs.into(),
        // Threads would race on an input that is broadcast and written.
        is_parallel: is_parallel && written.is_empty(),
        sizes: OnceLock::new(),
    };
    let loops: Vec<Loop> = loops.into_iter().map(new_loop).collect();
    let tables = Tables {
        functions: vec![Some(run_loop); loops.len()],
        data: loops.iter().map(|it| std::ptr::from_ref(it).expose_provenance()).collect(),
        loops,
        types,
        name: CString::new(name)?,
        doc: CString::new(doc)?,
    };
    let keeper = Bound::new(py, tables)?;
    let Tables { loops, functions, data, types, name, doc } = keeper.get();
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
        for each in loops {
            each.sizes.get_or_init(|| (fields.nargs as usize, 1 + fields.core_num_dim_ix as usize));
        }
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
    // SAFETY: guaranteed by the caller, and `make_ufunc` has read the tables' sizes from the ufunc.
    let (own, operands, lengths, steps) = unsafe {
        let own = &*data.cast::<Loop>();
        let &(operand_count, length_count) = own.sizes.get().expect("they are set before the ufunc is returned");
        let operands = std::slice::from_raw_parts(operands.cast::<isize>(), operand_count);
        (
            own,
            operands,
            std::slice::from_raw_parts(lengths, length_count),
            std::slice::from_raw_parts(strides, operand_count),
        )
    };
    let count = lengths[0];
    let strides = strides.expose_provenance();
    let is_long = own.has_core_dimensions || count >= MIN_RELEASING;
    let call = |py: Python<'_>, operands: &[isize], lengths: &[npy_intp]| {
        let addresses = [operands.as_ptr().expose_provenance(), lengths.as_ptr().expose_provenance(), strides];
        let gil = if is_long { Gil::Released } else { Gil::Held };
        Dispatcher::dispatch(own.dispatcher.bind(py), &PyTuple::new(py, addresses)?, None, gil).map(drop)
    };
    let chunk = |py: Python<'_>, range: Range<usize>| {
        let moved: Vec<isize> = operands.iter().zip(steps).map(|(at, step)| at + step * range.start as isize).collect();
        call(py, &moved, &[&[range.len() as npy_intp], &lengths[1..]].concat())
    };
    attach_from_c(|py| {
        // NumPy looks for an error only after the last of an operation's loops.
        if !PyErr::occurred(py) {
            let ran =
                match own.is_parallel && is_long && count > 1 && are_independent(operands, steps, own.inputs, count) {
                    true => parallel::run(py, count as usize, chunk),
                    false => call(py, operands, lengths),
                };
            ran.unwrap_or_else(|error| error.restore(py));
        }
    });
}

/// Whether no iteration uses what another stores. NumPy copies operands that overlap, except in `reduce` and its kin,
/// where an input is the output or trails it.
fn are_independent(operands: &[isize], steps: &[npy_intp], inputs: usize, count: npy_intp) -> bool {
    let span = |at: usize| {
        let last = operands[at] + steps[at] * (count - 1);
        (operands[at].min(last), operands[at].max(last))
    };
    let are_apart = |a, b| span(a).1 < span(b).0 || span(b).1 < span(a).0;
    let is_safe = |output, other| {
        (operands[output], steps[output]) == (operands[other], steps[other]) || are_apart(output, other)
    };
    (inputs..operands.len()).all(|output| steps[output] != 0 && (0..inputs).all(|input| is_safe(output, input)))
}
