//! Reads what CPython's API does not expose, and taking over running code needs: a frame's function, and the iterators
//! on its stack.
//!
//! In every version since 3.11, a frame object's second field points to the interpreter's frame. That has the function
//! among its first words, and ends with the local variables and then the stack. Their offsets are found at run time, by
//! searching a frame for known objects.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCFunction, PyType};
use pyo3::{IntoPyObjectExt, ffi, intern};

#[repr(C)]
struct FrameObject {
    base: ffi::PyObject,
    back: *mut ffi::PyObject,
    frame: *mut usize,
}

/// From CPython 3.14 on, the low bits of a slot are a tag. If both are set, the rest is an integer.
const TAG_BITS: usize = 2;
const TAG: usize = (1 << TAG_BITS) - 1;

/// Which words of the interpreter's frame hold the function and the first local variable.
struct Layout {
    function: usize,
    locals: usize,
}

static LAYOUT: OnceLock<Layout> = OnceLock::new();

fn layout() -> PyResult<&'static Layout> {
    LAYOUT.get().ok_or_else(|| PyRuntimeError::new_err("the layout of frames is not known"))
}

fn word(frame: &Bound<'_, PyAny>, at: usize) -> PyResult<*mut usize> {
    static FRAME: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    if frame.get_type_ptr() != FRAME.import(frame.py(), "types", "FrameType")?.as_type_ptr() {
        return Err(PyValueError::new_err("this is not a frame"));
    }
    // SAFETY: the object is a frame, which starts with these fields.
    Ok(unsafe { (*frame.as_ptr().cast::<FrameObject>()).frame }.wrapping_add(at))
}

/// # Safety
/// The word holds a tagged integer, a null, or a live object.
unsafe fn read(py: Python<'_>, word: *mut usize) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: guaranteed by the caller.
    unsafe {
        match word.read() {
            bits if bits & TAG == TAG => (bits.cast_signed() >> TAG_BITS).into_bound_py_any(py),
            bits => Bound::from_borrowed_ptr_or_opt(py, std::ptr::with_exposed_provenance_mut(bits & !TAG))
                .into_bound_py_any(py),
        }
    }
}

/// Finds the layout from a running frame of `function`, whose first local variable is `marker`. Returns whether it
/// could.
#[pyfunction]
pub fn learn_frame_layout(
    frame: &Bound<'_, PyAny>,
    function: &Bound<'_, PyAny>,
    marker: &Bound<'_, PyAny>,
) -> PyResult<bool> {
    const MAX_HEADER_WORDS: usize = 16;
    let first = word(frame, 0)?;
    let find = |wanted: &Bound<'_, PyAny>| {
        // SAFETY: a running frame lies in a chunk of the interpreter's stack, which extends beyond these words.
        (0..MAX_HEADER_WORDS).find(|&at| unsafe { first.add(at).read() } & !TAG == wanted.as_ptr().addr())
    };
    Ok(find(function)
        .zip(find(marker))
        .map(|(function, locals)| LAYOUT.get_or_init(|| Layout { function, locals }))
        .is_some())
}

#[pyfunction]
pub fn frame_function<'py>(frame: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: a frame keeps its function alive.
    unsafe { read(frame.py(), word(frame, layout()?.function)?) }
}

/// The object or the integer in one of a frame's slots, or `None` for a null. The local variables come first.
///
/// # Safety
/// The slot is in use, which only the bytecode can tell.
#[pyfunction]
pub unsafe fn frame_slot<'py>(frame: &Bound<'py, PyAny>, index: usize) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: guaranteed by the caller.
    unsafe { read(frame.py(), word(frame, layout()?.locals + index)?) }
}

/// Advances the index by which, from CPython 3.15 on, a loop goes through a sequence without an iterator.
///
/// # Safety
/// As for [`frame_slot`].
#[pyfunction]
pub unsafe fn advance_frame_index(frame: &Bound<'_, PyAny>, index: usize, count: usize) -> PyResult<()> {
    let slot = word(frame, layout()?.locals + index)?;
    // SAFETY: the caller guarantees that the slot is in use, and an integer owns nothing. The interpreter checks the
    // index against the length.
    unsafe {
        if slot.read() & TAG != TAG {
            return Err(PyValueError::new_err("the slot does not hold an index"));
        }
        *slot += count << TAG_BITS;
    }
    Ok(())
}

/// The state of the thread that runs pending calls. It lives as long as the interpreter, or until a fork.
static MAIN_THREAD: AtomicPtr<ffi::PyThreadState> = AtomicPtr::new(std::ptr::null_mut());

pub fn forget_main_thread() {
    MAIN_THREAD.store(std::ptr::null_mut(), Ordering::Relaxed);
}

/// The functions that the main thread is running, innermost first. The list is empty until a first [`call_soon`] has
/// run.
///
/// Unlike `sys._current_frames`, this keeps no frame, and so no local variable outlives its call.
#[pyfunction]
pub fn main_threads_functions(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    const MAX_FRAMES: usize = 64;
    let state = MAIN_THREAD.load(Ordering::Relaxed);
    let mut functions = Vec::new();
    if state.is_null() {
        return Ok(functions);
    }
    layout()?;
    // SAFETY: the main thread's frames do not change while this thread has the GIL. Only a garbage collection could
    // release the GIL here, so that is disabled.
    unsafe {
        let was_collecting = ffi::PyGC_Disable() != 0;
        let mut next = Bound::from_owned_ptr_or_opt(py, ffi::PyThreadState_GetFrame(state).cast());
        while let Some(frame) = next.take().filter(|_| functions.len() < MAX_FRAMES) {
            functions.extend(frame_function(&frame));
            next = frame.getattr(intern!(py, "f_back")).ok().filter(|back| !back.is_none());
        }
        if was_collecting {
            ffi::PyGC_Enable();
        }
    }
    Ok(functions)
}

/// Schedules a call of `function` on the main thread, between two of its bytecode instructions.
///
/// `finish` is a builtin that is called last, so no other thread runs between it and the end of the pending call.
/// Nothing may be scheduled before then: CPython 3.11 spins for ever if a pending call is traced while another waits.
#[pyfunction]
pub fn call_soon(function: Bound<'_, PyAny>, finish: Bound<'_, PyCFunction>) -> PyResult<()> {
    type Calls = (Py<PyAny>, Py<PyCFunction>);
    extern "C" fn call(calls: *mut c_void) -> c_int {
        Python::attach(|py| {
            // SAFETY: this thread has the GIL.
            MAIN_THREAD.store(unsafe { ffi::PyThreadState_Get() }, Ordering::Relaxed);
            // SAFETY: `call_soon` has given up this box.
            let (function, finish) = *unsafe { Box::from_raw(calls.cast::<Calls>()) };
            let called = function.call0(py).map(drop);
            // Dropping it may run finalizers.
            drop(function);
            called.and(finish.call0(py)).map_or_else(|error| (error.restore(py), -1).1, |_| 0)
        })
    }
    let calls = Box::into_raw(Box::<Calls>::new((function.unbind(), finish.clone().unbind())));
    // SAFETY: the callback takes the box over. If CPython's queue is full, it is taken back here.
    unsafe {
        if ffi::Py_AddPendingCall(Some(call), calls.cast()) != 0 {
            drop(Box::from_raw(calls));
            finish.call0()?;
        }
    }
    Ok(())
}
