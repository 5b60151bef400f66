//! NumPy's arrays and scalars.
//!
//! Compiled code takes arrays with different owners not to overlap. So all the views of one NumPy array get one owner,
//! for as long as native code has any of them.

use std::ffi::c_int;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use jitpad_compiler::complex;
use jitpad_ir::{ArrayType, Order, Scalar, Type, TypeKind};
use jitpad_runtime::{Leaves, Object, Owned, Retained};
use numpy::npyffi::{self, PY_ARRAY_API};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use rustc_hash::FxHashMap;

use super::{Crossing, Importer, ownership};
use crate::proxy::Proxy;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

/// An array that compiled code has been given.
pub struct Lent<'py> {
    pub array: Array<'py>,
    pub value: Leaves,
    pub may_change: bool,
    /// Whether its memory is not NumPy's own, so that another array may reach it by another way.
    is_foreign: bool,
}

pub(super) struct Numpy {
    pub ndarray: Py<PyType>,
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
        let describe = |(ty, name): (Type, String)| {
            let dtype = PyArrayDescr::new(py, name)?;
            Ok((ty, dtype.clone().unbind(), dtype.typeobj().unbind()))
        };
        let ndarray = py.import("numpy")?.getattr("ndarray")?.cast_into::<PyType>()?.unbind();
        Ok(Numpy { ndarray, dtypes: all.map(describe).collect::<PyResult<_>>()? })
    })
}

impl Numpy {
    pub fn dtype(&self, element: Type) -> Option<&(Type, Py<PyArrayDescr>, Py<PyType>)> {
        self.dtypes.iter().find(|it| it.0 == element)
    }

    fn element_type(&self, dtype: &Bound<'_, PyArrayDescr>) -> Option<Type> {
        let found = self.dtypes.iter().find(|it| it.1.is(dtype));
        let is_alike = |it: &&(Type, Py<PyArrayDescr>, _)| it.1.bind(dtype.py()).is_equiv_to(dtype);
        found.or_else(|| self.dtypes.iter().find(is_alike)).map(|it| it.0)
    }
}

fn flags(array: &Array<'_>) -> c_int {
    // SAFETY: it is a live array.
    unsafe { (*array.as_array_ptr()).fields.flags }
}

pub fn data(array: &Array<'_>) -> *mut u8 {
    // SAFETY: it is a live array.
    unsafe { (*array.as_array_ptr()).fields.data.cast() }
}

fn array_type(array: &Array<'_>, numpy: &Numpy) -> Result<ArrayType, String> {
    let dtype = array.dtype();
    let element = numpy.element_type(&dtype).ok_or_else(|| format!("an array of {dtype}"))?;
    let flags = flags(array);
    let strides = array.strides();
    let size = element.layout().size as isize;
    if flags & npyffi::NPY_ARRAY_ALIGNED == 0 || strides.iter().any(|stride| stride & (size - 1) != 0) {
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

/// The type of an array or of one of NumPy's scalars, or what keeps it from having one. Is `None` for any other value.
pub fn type_of(value: &Bound<'_, PyAny>) -> Option<Result<Type, String>> {
    let py = value.py();
    // A program that has not imported NumPy should not wait for that.
    py.import(intern!(py, "sys"))
        .ok()?
        .getattr(intern!(py, "modules"))
        .ok()?
        .contains(intern!(py, "numpy"))
        .ok()?
        .then_some(())?;
    let numpy = numpy(py).ok()?;
    match value.cast::<PyUntypedArray>() {
        // As in Numba, a subclass counts as its data, which would be wrong for one that hides some.
        Ok(array) if array.hasattr(intern!(py, "_mask")).unwrap_or(true) => Some(Err("a masked array".into())),
        Ok(array) => Some(array_type(array, numpy).map(|ty| TypeKind::Array(ty).into())),
        Err(_) => numpy.dtypes.iter().find(|it| it.2.as_ptr() == value.get_type_ptr().cast()).map(|it| Ok(it.0)),
    }
}

pub fn import_scalar(value: &Bound<'_, PyAny>, ty: Type) -> Option<Leaves> {
    let (.., class) = numpy(value.py()).ok()?.dtype(ty)?;
    (class.as_ptr() == value.get_type_ptr().cast()).then_some(())?;
    let mut room = [0_u64; 2];
    // SAFETY: it is a scalar of this type, and the largest takes two words and holds no reference.
    unsafe {
        PY_ARRAY_API.PyArray_ScalarAsCtype(value.py(), value.as_ptr(), room.as_mut_ptr().cast());
        Some(Leaves::read(room.as_ptr().cast(), ty))
    }
}

/// Is `None` unless the value has one of NumPy's scalar types.
pub fn export_scalar<'py>(py: Python<'py>, value: &Leaves) -> Option<PyResult<Bound<'py, PyAny>>> {
    let (_, dtype, _) = numpy(py).ok()?.dtype(value.ty())?;
    let mut room = [0_u64; 2];
    // SAFETY: the room holds a value of the dtype, which NumPy copies.
    Some(unsafe {
        value.write(room.as_mut_ptr().cast());
        let scalar =
            PY_ARRAY_API.PyArray_Scalar(py, room.as_mut_ptr().cast(), dtype.as_ptr().cast(), std::ptr::null_mut());
        Bound::from_owned_ptr_or_err(py, scalar)
    })
}

/// The class of an element type's scalars, such as `np.float32`.
pub fn scalar_class(py: Python<'_>, element: Type) -> Option<Bound<'_, PyAny>> {
    Some(numpy(py).ok()?.dtype(element)?.2.bind(py).clone().into_any())
}

/// What the owner of NumPy's memory holds.
struct Holder {
    array: Py<PyAny>,
    /// Its key in [`owners`].
    root: usize,
}

/// The address of each holder's object, by the address of the Python object that has the memory.
fn owners() -> MutexGuard<'static, FxHashMap<usize, usize>> {
    static OWNERS: LazyLock<Mutex<FxHashMap<usize, usize>>> = LazyLock::new(Mutex::default);
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Holder {
    fn drop(&mut self) {
        owners().remove(&self.root);
    }
}

/// The last array on the way from a view to its memory, and the object at the end of that way.
fn root_of<'py>(array: &Array<'py>) -> (Bound<'py, PyAny>, Bound<'py, PyAny>) {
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

impl<'py> Importer<'_, 'py> {
    pub(super) fn import_array(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Leaves> {
        let py = value.py();
        let wanted = ty.array()?;
        let numpy = numpy(py).ok()?;
        let array = value.cast::<PyUntypedArray>().ok()?;
        // Operators mean something else for a subclass such as `np.matrix`.
        let is_plain = numpy.ndarray.as_ptr() == value.get_type_ptr().cast();
        (is_plain || !self.crossing.is_speculative && type_of(value)?.is_ok()).then_some(())?;
        let own = array_type(array, numpy).ok()?;
        let stored = ArrayType { is_permuted: own.strided().is_permuted || wanted.is_permuted, ..own.strided() };
        (own == wanted || self.is_stored && stored == wanted).then_some(())?;

        let (last, root) = root_of(array);
        let known = match root.cast::<Proxy>() {
            Ok(proxy) => {
                let owner = proxy.get().value(self.world).fields()?[ArrayType::OWNER as usize].object();
                self.crossing.lent_natively.extend(owner.map(|it| it.address() as u64));
                owner
            }
            // SAFETY: a holder leaves the table when its object is freed.
            Err(_) => owners().get(&root.as_ptr().addr()).and_then(|&address| unsafe { Object::at(address) }),
        };
        let is_foreign = !root.is_instance_of::<Proxy>()
            && (!root.is(&last) || flags(last.cast().ok()?) & npyffi::NPY_ARRAY_OWNDATA == 0);
        let owner = match known {
            Some(known) => known.into(),
            None => {
                let owner = Owned::foreign(Holder { array: last.unbind(), root: root.as_ptr().addr() }).ok()?;
                owners().insert(root.as_ptr().addr(), owner.address());
                owner
            }
        };
        let extents =
            array.shape().iter().map(|&length| length as u64).chain(array.strides().iter().map(|&it| it as u64));
        let words = [owner.address() as u64, data(array).expose_provenance() as u64].into_iter().chain(extents);
        // SAFETY: those are an array's leaves, and the owner keeps its memory alive.
        let value = unsafe { Leaves::from_words(ty, words) };
        self.crossing.objects.push(owner);
        self.crossing.arrays.push(Lent {
            array: array.clone(),
            value: value.clone(),
            may_change: self.may_change,
            is_foreign,
        });
        Some(value)
    }
}

impl Lent<'_> {
    fn extent(&self) -> Range<usize> {
        let reaches = self
            .array
            .shape()
            .iter()
            .zip(self.array.strides())
            .map(|(&length, &stride)| (length as isize - 1) * stride);
        let (back, forth) =
            reaches.fold((0, 0), |(back, forth), reach: isize| (back + reach.min(0), forth + reach.max(0)));
        let first = data(&self.array).addr();
        first.wrapping_add_signed(back)..first.wrapping_add_signed(forth) + self.array.dtype().itemsize()
    }
}

impl Crossing<'_> {
    /// Whether two arrays overlap although their owners differ, as when both were made from a raw address.
    pub fn has_hidden_overlap(&self) -> bool {
        if !self.arrays.iter().any(|it| it.is_foreign) {
            return false;
        }
        let arrays = self.arrays.iter().filter(|it| !it.array.is_empty());
        let mut extents: Vec<_> = arrays.map(|it| (it.extent(), it.value.words()[ArrayType::OWNER as usize])).collect();
        extents.sort_by_key(|(extent, _)| extent.start);
        let mut end = 0;
        let mut owner = 0;
        extents.into_iter().any(|(extent, other)| {
            let overlaps = extent.start < end && other != owner;
            (end, owner) = (end.max(extent.end), other);
            overlaps
        })
    }
}

impl<'py> Crossing<'py> {
    /// A NumPy array over the same memory.
    pub(super) fn export_array(&mut self, value: &Leaves) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        let owner = value.words()[ArrayType::OWNER as usize];
        let array = view(py, value)?;
        let object = value.fields().and_then(|fields| fields[ArrayType::OWNER as usize].object());
        let base = match (object.as_ref().and_then(Object::foreign::<Holder>), self.bases.get(&owner)) {
            (Some(holder), _) => holder.array.bind(py).clone(),
            (None, Some(known)) => known.clone(),
            // What a transaction has allocated is out of native code's reach once it has ended.
            (None, None) if self.is_speculative && array.is_contiguous() && !self.lent_natively.contains(&owner) => {
                // SAFETY: each later array of this owner gets this one for its base.
                unsafe { ownership::give(&array, Retained::new(value.clone()))? };
                self.bases.insert(owner, array.clone().into_any());
                return Ok(array.into_any());
            }
            (None, None) => {
                let proxy = Bound::new(py, Proxy::of(Retained::new(value.clone())))?.into_any();
                self.bases.insert(owner, proxy.clone());
                proxy
            }
        };
        with_base(array, base).map(Bound::into_any)
    }
}

/// An array over memory that `base` keeps alive.
pub fn view_with_base<'py>(value: &Leaves, base: Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    with_base(view(base.py(), value)?, base)
}

fn with_base<'py>(array: Array<'py>, base: Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    // SAFETY: it takes over the reference, and refuses a second base.
    match unsafe { PY_ARRAY_API.PyArray_SetBaseObject(array.py(), array.as_array_ptr(), base.into_ptr()) } {
        0 => Ok(array),
        _ => Err(PyErr::fetch(array.py())),
    }
}

pub fn are_same(a: &Array<'_>, b: &Array<'_>) -> bool {
    data(a) == data(b) && a.shape() == b.shape() && a.strides() == b.strides() && a.dtype().is(b.dtype())
}

/// An array that does not yet keep its memory alive.
fn view<'py>(py: Python<'py>, value: &Leaves) -> PyResult<Array<'py>> {
    let ty = value.ty().array().expect("it is an array");
    let (_, dtype, _) = numpy(py)?.dtype(ty.dtype).expect("an array's elements have one of NumPy's types");
    let data = value.words()[ArrayType::DATA as usize];
    let extents = &value.words()[ArrayType::SHAPE as usize..];
    let (shape, strides) = extents.split_at(ty.ndim.into());
    let flags = if ty.is_read_only { 0 } else { npyffi::NPY_ARRAY_WRITEABLE };
    // SAFETY: the shape and strides describe the value's memory. NumPy copies them, and takes over the dtype.
    unsafe {
        let array = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            numpy(py)?.ndarray.as_ptr().cast(),
            dtype.clone_ref(py).into_ptr().cast(),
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
