//! The types and the fields of NumPy's arrays and scalars, and NumPy views of native arrays.

use std::ffi::c_int;

use jitpad_compiler::{Structure, class_of, complex, half, time, time_unit};
use jitpad_ir::{ArrayType, Order, Scalar, Type, TypeKind};
use jitpad_runtime::TypedValue;
use numpy::npyffi::{self, PY_ARRAY_API};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use super::structures;
use crate::bridge;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

pub(super) struct Numpy {
    pub ndarray: Py<PyType>,
    /// The class of a structured array's items.
    void: Py<PyType>,
    times: [Py<PyType>; 2],
    /// Each element type, with its dtype and its class of scalars.
    dtypes: Vec<(Type, Py<PyArrayDescr>, Py<PyType>)>,
}

pub(super) fn numpy(py: Python<'_>) -> PyResult<&Numpy> {
    static NUMPY: PyOnceLock<Numpy> = PyOnceLock::new();
    NUMPY.get_or_try_init(py, || {
        use Scalar::{Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let real =
            [F64, I64, F32, I32, Bool, U8, I8, I16, U16, U32, U64].map(|scalar| (scalar.into(), scalar.to_string()));
        let all = real.into_iter().chain(["complex128", "complex64"].map(|name| (complex(name), name.into())));
        // C's `long long` has scalars of its own class, though it is as wide as `long`.
        let others = [(half("float16"), "float16"), (I64.into(), "longlong"), (U64.into(), "ulonglong")];
        let all = all.chain(others.map(|(ty, name)| (ty, name.into())));
        let describe = |(ty, name): (Type, String)| {
            let dtype = PyArrayDescr::new(py, name)?;
            Ok((ty, dtype.clone().unbind(), dtype.typeobj().unbind()))
        };
        let class = |name: &str| PyResult::Ok(py.import("numpy")?.getattr(name)?.cast_into::<PyType>()?.unbind());
        Ok(Numpy {
            ndarray: class("ndarray")?,
            void: class("void")?,
            times: [class("datetime64")?, class("timedelta64")?],
            dtypes: all.map(describe).collect::<PyResult<_>>()?,
        })
    })
}

impl Numpy {
    pub fn number(&self, element: Type) -> Option<&(Type, Py<PyArrayDescr>, Py<PyType>)> {
        self.dtypes.iter().find(|it| it.0 == element)
    }

    pub fn dtype<'py>(&self, py: Python<'py>, element: Type) -> PyResult<Bound<'py, PyArrayDescr>> {
        match (self.number(element), Structure::of(element)) {
            (Some((_, dtype, _)), _) => Ok(dtype.bind(py).clone()),
            _ if let Some(unit) = time_unit(element) => PyArrayDescr::new(py, format!("{}[{unit}]", class_of(element))),
            (_, Some(structure)) => structures::dtype(py, structure, |field| self.dtype(py, field)),
            _ => Err(PyTypeError::new_err(format!("NumPy has no dtype for {}", class_of(element)))),
        }
    }

    /// The element type of a dtype, or else a description of its elements.
    pub fn element_type(&self, dtype: &Bound<'_, PyArrayDescr>) -> Result<Type, String> {
        let found = self.dtypes.iter().find(|it| it.1.is(dtype));
        let is_alike = |it: &&(Type, Py<PyArrayDescr>, _)| it.1.bind(dtype.py()).is_equiv_to(dtype);
        match found.or_else(|| self.dtypes.iter().find(is_alike)) {
            Some(found) => Ok(found.0),
            None if dtype.has_fields() => structures::element_type(dtype, |field| self.element_type(field)),
            None if let Some(strings) = Structure::of_strings(&dtype.to_string()) => strings.element_type(),
            None => time_type(dtype).ok_or_else(|| dtype.to_string()),
        }
    }
}

/// The element type of a `datetime64` or `timedelta64` dtype that counts single units, down to nanoseconds.
fn time_type(dtype: &Bound<'_, PyArrayDescr>) -> Option<Type> {
    const UNITS: [&str; 11] = ["generic", "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"];
    b"mM".contains(&dtype.kind()).then_some(())?;
    let name = dtype.to_string();
    let (class, unit) = name.trim_end_matches(']').split_once('[').unwrap_or((&name, "generic"));
    (class.ends_with("64") && UNITS.contains(&unit)).then(|| time(class, unit.into()))
}

/// The type of one of NumPy's scalars.
fn scalar_type(value: &Bound<'_, PyAny>, numpy: &Numpy) -> Option<Type> {
    if numpy.times.iter().any(|class| class.as_ptr() == value.get_type_ptr().cast()) {
        return time_type(value.getattr(intern!(value.py(), "dtype")).ok()?.cast().ok()?);
    }
    numpy.dtypes.iter().find(|it| it.2.as_ptr() == value.get_type_ptr().cast()).map(|it| it.0)
}

/// The array of no axes that a record is the item of. Returns `None` for any other value.
pub(super) fn record_as_array<'py>(value: &Bound<'py, PyAny>) -> Option<Array<'py>> {
    let py = value.py();
    value.get_type().is_subclass(numpy(py).ok()?.void.bind(py)).ok()?.then_some(())?;
    bridge::ask(py, "record_as_array", (value,)).ok()?.cast_into().ok()
}

/// The dtype of an element type or of a record.
pub fn dtype_of(py: Python<'_>, element: Type) -> PyResult<Bound<'_, PyAny>> {
    Ok(numpy(py)?.dtype(py, element)?.into_any())
}

pub(super) fn flags(array: &Array<'_>) -> c_int {
    // SAFETY: the pointer is to a live array.
    unsafe { (*array.as_array_ptr()).fields.flags }
}

pub fn data(array: &Array<'_>) -> *mut u8 {
    // SAFETY: the pointer is to a live array.
    unsafe { (*array.as_array_ptr()).fields.data.cast() }
}

pub(super) fn array_type(array: &Array<'_>, numpy: &Numpy) -> Result<ArrayType, String> {
    let dtype = array.dtype();
    let element = numpy.element_type(&dtype).map_err(|what| format!("an array of {what}"))?;
    let flags = flags(array);
    let strides = array.strides();
    // NumPy asks no alignment of records that were not made with `align=True`.
    let is_aligned = data(array).addr() & (element.layout().align as usize - 1) == 0 || array.is_empty();
    let size = element.layout().size as isize;
    let is_whole = |stride: &isize| if size & (size - 1) == 0 { stride & (size - 1) == 0 } else { stride % size == 0 };
    if !is_aligned || !strides.iter().all(is_whole) {
        return Err("an array whose elements are not aligned".into());
    }
    let order = match flags {
        _ if flags & npyffi::NPY_ARRAY_C_CONTIGUOUS != 0 => Order::C,
        _ if flags & npyffi::NPY_ARRAY_F_CONTIGUOUS != 0 => Order::F,
        _ => Order::Any,
    };
    Ok(ArrayType {
        is_read_only: flags & npyffi::NPY_ARRAY_WRITEABLE == 0,
        is_permuted: order == Order::Any && is_permuted(strides),
        is_empty: false,
        ..ArrayType::new(element, array.ndim() as u8, order)
    })
}

pub(super) fn is_permuted(strides: &[isize]) -> bool {
    !strides.is_sorted_by(|a, b| a.abs() >= b.abs())
}

/// The type of a NumPy array or scalar, or a description of it if it cannot cross. Returns `None` for any other value.
pub fn type_of(value: &Bound<'_, PyAny>) -> Option<Result<Type, String>> {
    let py = value.py();
    // If the program has not imported NumPy, the value is not NumPy's, and importing it would only waste time.
    py.import(intern!(py, "sys"))
        .ok()?
        .getattr(intern!(py, "modules"))
        .ok()?
        .contains(intern!(py, "numpy"))
        .ok()?
        .then_some(())?;
    let numpy = numpy(py).ok()?;
    match value.cast::<PyUntypedArray>() {
        // As in Numba, a subclass is treated as a plain array. That would be wrong for a masked array, which hides some
        // of its data.
        Ok(array) if array.hasattr(intern!(py, "_mask")).unwrap_or(true) => Some(Err("a masked array".into())),
        Ok(array) => Some(array_type(array, numpy).map(|ty| TypeKind::Array(ty).into())),
        Err(_) if let Some(item) = record_as_array(value) => {
            Some(array_type(&item, numpy).map(|ty| Type::record("void", [TypeKind::Array(ty).into()])))
        }
        Err(_) => scalar_type(value, numpy).map(Ok),
    }
}

pub fn import_scalar(value: &Bound<'_, PyAny>, ty: Type) -> Option<TypedValue<'static>> {
    (scalar_type(value, numpy(value.py()).ok()?)? == ty).then_some(())?;
    let mut room = [0_u64; 2];
    // SAFETY: the value is a scalar of this type. The largest such type takes two words, and none holds a reference.
    unsafe {
        PY_ARRAY_API.PyArray_ScalarAsCtype(value.py(), value.as_ptr(), room.as_mut_ptr().cast());
        Some(TypedValue::read(room.as_ptr().cast(), ty))
    }
}

/// Converts a value to a NumPy scalar. Returns `None` unless it has one of NumPy's scalar types.
pub fn export_scalar<'py>(py: Python<'py>, value: &TypedValue<'_>) -> Option<PyResult<Bound<'py, PyAny>>> {
    let dtype = numpy(py).ok()?.dtype(py, value.ty()).ok()?;
    let mut room = [0_u64; 2];
    // SAFETY: `room` holds a value of the dtype, which NumPy copies.
    Some(unsafe {
        value.write(room.as_mut_ptr().cast());
        let scalar =
            PY_ARRAY_API.PyArray_Scalar(py, room.as_mut_ptr().cast(), dtype.as_ptr().cast(), std::ptr::null_mut());
        Bound::from_owned_ptr_or_err(py, scalar)
    })
}

/// The class of an element type's scalars, such as `np.float32`.
pub fn scalar_class(py: Python<'_>, element: Type) -> Option<Bound<'_, PyAny>> {
    Some(numpy(py).ok()?.number(element)?.2.bind(py).clone().into_any())
}

/// Makes a NumPy view of a native array, whose memory `base` keeps alive.
pub fn view_with_base<'py>(value: &TypedValue<'_>, base: Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    with_base(view(base.py(), value)?, base)
}

pub(super) fn with_base<'py>(array: Array<'py>, base: Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    // SAFETY: NumPy takes over the reference, and fails if the array already has a base.
    match unsafe { PY_ARRAY_API.PyArray_SetBaseObject(array.py(), array.as_array_ptr(), base.into_ptr()) } {
        0 => Ok(array),
        _ => Err(PyErr::fetch(array.py())),
    }
}

pub fn are_same(a: &Array<'_>, b: &Array<'_>) -> bool {
    data(a) == data(b) && a.shape() == b.shape() && a.strides() == b.strides() && a.dtype().is(b.dtype())
}

/// Makes a NumPy view of a native array. The view does not keep the memory alive until it is given a base.
pub(super) fn view<'py>(py: Python<'py>, value: &TypedValue<'_>) -> PyResult<Array<'py>> {
    let ty = value.ty().array().expect("it is an array");
    let dtype = numpy(py)?.dtype(py, ty.dtype)?;
    let data = value.words()[ArrayType::DATA as usize];
    let extents = &value.words()[ArrayType::SHAPE as usize..];
    let (shape, strides) = extents.split_at(ty.ndim.into());
    let flags = if ty.is_read_only { 0 } else { npyffi::NPY_ARRAY_WRITEABLE };
    // SAFETY: the shape and strides describe the value's memory. NumPy copies them, and takes over the dtype.
    unsafe {
        let array = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            numpy(py)?.ndarray.as_ptr().cast(),
            dtype.into_ptr().cast(),
            ty.ndim.into(),
            shape.as_ptr().cast_mut().cast(),
            strides.as_ptr().cast_mut().cast(),
            std::ptr::with_exposed_provenance_mut(data as usize),
            flags,
            std::ptr::null_mut(),
        );
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}
