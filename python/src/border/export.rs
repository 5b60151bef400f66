//! Converts native values to Python objects.

use std::rc::Rc;

use jitpad_compiler::{Compiler, class_of};
use jitpad_ir::{ArrayType, Constant, Diagnostic, Scalar, Type, TypeKind};
use jitpad_runtime::{Object, OwnedValue, Str, TypedValue, big_int};
use numpy::PyUntypedArrayMethods;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyComplex, PyDict, PyList, PyRange, PyString, PyTuple};
use smallvec::SmallVec;

use super::containers::{Column, columns, fields_of};
use super::crossing::Identity;
use super::owners::ArrayOwner;
use super::plans::{Plan, can_be_key};
use super::stand_ins::{is_stand_in, jitclass_module};
use super::types::record_class;
use super::{ContainerKind, Crossing, arrays, export_number, ownership};
use crate::errors::unsupported;
use crate::interop::Interop;
use crate::proxy::Proxy;
use crate::{bridge, counterparts};

pub struct Exporter<'a, 'py> {
    pub(super) crossing: &'a mut Crossing<'py>,
    pub(super) interop: &'a Interop,
    pub(super) compiler: &'a mut Compiler,
    /// The new instances that have no attributes yet, each with the native one that it stands for.
    pub(super) unfilled: Vec<(Bound<'py, PyAny>, OwnedValue, Rc<Plan>)>,
    /// How many instances are being made.
    pub(super) depth: usize,
}

pub type Exported<'py> = Result<Bound<'py, PyAny>, Diagnostic>;

impl<'a, 'py> Exporter<'a, 'py> {
    pub fn new(crossing: &'a mut Crossing<'py>, interop: &'a Interop, compiler: &'a mut Compiler) -> Self {
        Exporter { crossing, interop, compiler, unfilled: Vec::new(), depth: 0 }
    }

    /// Exports a value, and all that it leads to.
    pub fn export(&mut self, value: &TypedValue<'_>) -> Exported<'py> {
        let exported = self.export_part(value)?;
        self.fill_instances().map(|()| exported)
    }

    /// Exports a value, in which new instances may get their attributes only later.
    pub(super) fn export_part(&mut self, value: &TypedValue<'_>) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        let made = match *ty.kind() {
            TypeKind::Python(scalar) => Ok(export_number(py, scalar, value.words()[0])),
            TypeKind::None => Ok(py.None().into_bound(py)),
            TypeKind::Union(_) => return self.export_part(&value.variant()),
            TypeKind::Str | TypeKind::Instance(_) => return self.export_reference(value.object_at(0), ty),
            TypeKind::Object { .. } if ContainerKind::of_type(ty).is_some() => {
                return self.export_reference(value.object_at(0), ty);
            }
            TypeKind::Tuple(_) => PyTuple::new(py, self.export_fields(value)?).map(Bound::into_any),
            TypeKind::Literal(ref constant) => return self.export_constant(constant),
            TypeKind::Scalar(_) if let Some(scalar) = arrays::export_scalar(py, value) => scalar,
            _ => return self.export_object(value),
        };
        self.check(made)
    }

    /// Exports a value from memory. For the commonest types, that is faster than reading a [`TypedValue`] first.
    ///
    /// # Safety
    /// `address` holds a value of type `ty`, which stays there during the call.
    pub(super) unsafe fn export_from(&mut self, address: *const u8, ty: Type) -> Exported<'py> {
        let py = self.crossing.py;
        // SAFETY: each read is of a part of the value, at its offset.
        unsafe {
            match ty.kind() {
                &TypeKind::Python(scalar) if scalar != Scalar::Bool => {
                    Ok(export_number(py, scalar, address.cast::<u64>().read()))
                }
                TypeKind::Instance(_) => self.export_reference(address.cast::<Object<'_>>().read(), ty),
                TypeKind::Tuple(types) => {
                    let mut items = SmallVec::<[Bound<'py, PyAny>; 4]>::new();
                    for (&ty, &offset) in types.iter().zip(&ty.layout().field_offsets) {
                        items.push(self.export_from(address.add(offset as usize), ty)?);
                    }
                    self.check(PyTuple::new(py, items).map(Bound::into_any))
                }
                _ => self.export_part(&TypedValue::read(address, ty)),
            }
        }
    }

    /// Exports a string, an instance or a container. It becomes the same Python object each time.
    fn export_reference(&mut self, object: Object<'_>, ty: Type) -> Exported<'py> {
        if let Some(twin) = self.crossing.twin(object) {
            return Ok(twin);
        }
        let value = TypedValue::reference(ty, object);
        let made = match (ty.instance(), ContainerKind::of_type(ty)) {
            (Some(class), _) => self.export_instance(&value, class)?,
            (_, Some(kind)) => self.export_container(&value, kind)?,
            _ => export_string(self.crossing.py, value.string_at(0))?,
        };
        // Keeping the object prevents another from getting its address.
        self.crossing.objects.push(object.into());
        self.crossing.twins.insert(object.address(), made.clone());
        Ok(made)
    }

    pub(super) fn check<T>(&self, result: PyResult<T>) -> Result<T, Diagnostic> {
        result.map_err(|error| self.interop.stash(error))
    }

    fn export_fields(&mut self, value: &TypedValue<'_>) -> Result<Vec<Bound<'py, PyAny>>, Diagnostic> {
        value.fields().unwrap_or_default().iter().map(|field| self.export_part(field)).collect()
    }

    pub fn export_constant(&mut self, constant: &Constant) -> Exported<'py> {
        self.export_part(
            &TypedValue::of_constant(constant).ok_or_else(|| unsupported("an address cannot go to Python"))?,
        )
    }

    /// Exports a compound value. One that has an identity becomes the same Python object each time it is exported.
    fn export_object(&mut self, value: &TypedValue<'_>) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        let made = match record_class(ty) {
            _ if ty == Type::big_int() => value.object().map(big_int).into_bound_py_any(py),
            _ if ty == Type::bytes() => {
                let fields = value.fields().expect("it is a record");
                Ok(PyBytes::new(py, fields[0].string().expect("it holds a string").bytes()).into_any())
            }
            Some("complex") => {
                let [real, imag] = [0, 1].map(|at| f64::from_bits(value.words()[at]));
                Ok(PyComplex::from_doubles(py, real, imag).into_any())
            }
            Some("complex64" | "complex128" | "float16" | "datetime64" | "timedelta64")
                if let Some(scalar) = arrays::export_scalar(py, value) =>
            {
                scalar
            }
            Some("void") => self.export_fields(value)?[0].get_item(()),
            Some("vartuple") => {
                let [_, items] =
                    columns(&value.fields().expect("it is a record")[0], ContainerKind::List, self.compiler);
                Ok(self.export_column(&items)?.to_tuple().into_any())
            }
            Some("range") => {
                self.export_fields(value).map(|it| py.get_type::<PyRange>().call1((&it[0], &it[1], &it[2])))?
            }
            Some(class) if is_stand_in(ty) => bridge::ask(py, "original_of", (class, self.export_fields(value)?)),
            // Numba gives a plain tuple for a named one such as `SVDResult`.
            Some(_) if !self.crossing.is_speculative && jitpad_compiler::has_member(ty, "_as_tuple") => {
                Ok(self.export_fields(value)?.swap_remove(0))
            }
            _ => {
                let key = self.identity(value);
                if let Some(original) = self.original(&key) {
                    if ty.array().is_some_and(|it| self.crossing.whole_views.contains(&(it.dtype, it.ndim))) {
                        return Err(unsupported(
                            "an array that goes to Python may be the original or a view of it all",
                        ));
                    }
                    return Ok(original);
                }
                let made = self.export_new(value)?;
                self.crossing.originals.insert(key, made.clone());
                Ok(made)
            }
        };
        self.check(made)
    }

    /// The key by which to recognise a value. It leaves out an array's order, since one array may be known by several
    /// types.
    fn identity(&self, value: &TypedValue<'_>) -> Identity {
        let ty = match value.ty().array() {
            Some(array) => {
                TypeKind::Array(ArrayType { order: jitpad_ir::Order::Any, is_permuted: false, ..array }).into()
            }
            None => self.compiler.resolve(value.ty()),
        };
        (ty, value.words().into())
    }

    fn original(&mut self, key: &Identity) -> Option<Bound<'py, PyAny>> {
        if self.crossing.originals.is_empty() {
            let all = self.crossing.arrays.iter().map(|it| (&it.value, it.array.as_any()));
            self.crossing.originals = all.map(|(value, original)| (self.identity(value), original.clone())).collect();
        }
        self.crossing.originals.get(key).cloned()
    }

    fn export_new(&mut self, value: &TypedValue<'_>) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        if let Some(class) = ty.user_class().and_then(|class| self.interop.classes.of(class)) {
            return Ok(class.python.bind(py).clone().into_any());
        }
        if ty.array().is_some_and(|array| !array.on_device) {
            let array = self.export_array(value);
            return self.check(array);
        }
        // Two closures of the same code with the same captures are equal natively, so the original is used only if it
        // is unique.
        let mut equals = self.crossing.functions.iter().filter(|(native, _)| native == value).map(|(_, it)| it);
        if let Some(only) = equals.next().filter(|first| equals.all(|other| other.is(*first))) {
            return Ok(only.clone());
        }
        if let Some(found) = self.check(counterparts::counterpart(py, ty, self.interop))? {
            return Ok(found);
        }
        if self.crossing.is_speculative {
            let kind = if class_of(ty) == "boxed" { "recursive container".into() } else { class_of(ty) };
            return Err(unsupported(format!("a {kind} that native code has made cannot go to Python")));
        }
        if let Some(module) = jitclass_module(ty) {
            let proxy = Proxy::of(OwnedValue::new(value.clone()));
            return self.check(bridge::ask(py, "jitclass_instance", (module.as_str(), proxy)));
        }
        let value = value.clone().retyped(self.with_own_vars(ty));
        let proxy = Proxy::wrap(py, OwnedValue::new(value), self.interop);
        self.check(proxy)
    }

    /// Makes a NumPy array over a native array's memory.
    fn export_array(&mut self, value: &TypedValue<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.crossing.py;
        let owner = value.words()[ArrayType::OWNER as usize];
        let array = arrays::view(py, value)?;
        let object = value.fields().and_then(|fields| fields[ArrayType::OWNER as usize].object());
        let base = match (object.and_then(|object| object.foreign::<ArrayOwner>()), self.crossing.bases.get(&owner)) {
            (Some(holder), _) => holder.array.bind(py).clone(),
            (None, Some(known)) => known.clone(),
            // Native code cannot reach what a transaction has allocated once it has ended, so NumPy may own that
            // memory.
            (None, None)
                if self.crossing.is_speculative
                    && array.is_contiguous()
                    && !self.crossing.exported_owners.contains(&owner) =>
            {
                // SAFETY: the array is new and contiguous, and each later array of the same owner gets it as its base.
                unsafe { ownership::give(&array, OwnedValue::new(value.clone()))? };
                self.crossing.bases.insert(owner, array.clone().into_any());
                return Ok(array.into_any());
            }
            (None, None) => {
                let proxy = Bound::new(py, Proxy::of(OwnedValue::new(value.clone())))?.into_any();
                self.crossing.bases.insert(owner, proxy.clone());
                proxy
            }
        };
        arrays::with_base(array, base).map(Bound::into_any)
    }

    /// Gives an empty container fresh type variables. All the containers that one piece of code makes share its
    /// variables, but each may be filled differently.
    fn with_own_vars(&mut self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Object { .. } if ty.has_vars() => ty.map_children(|param| match param.kind() {
                TypeKind::Var(_) => self.compiler.fresh_var(),
                _ => param,
            }),
            _ => ty,
        }
    }

    pub(super) fn export_column(&mut self, column: &Column<'_>) -> Result<Bound<'py, PyList>, Diagnostic> {
        let py = self.crossing.py;
        let list = match *column.element.kind() {
            TypeKind::Python(Scalar::Bool) => PyList::new(py, column.bytes().iter().map(|&byte| byte != 0)),
            TypeKind::Python(scalar) => {
                let bytes = column.bytes();
                PyList::new(
                    py,
                    bytes.as_chunks().0.iter().map(|&bytes| export_number(py, scalar, u64::from_ne_bytes(bytes))),
                )
            }
            _ => {
                // SAFETY: the column has an element of its type there, and no compiled code is running.
                let item = |at| unsafe { self.export_from(column.address(at), column.element) };
                PyList::new(py, (0..column.len()).map(item).collect::<Result<SmallVec<[_; 8]>, _>>()?)
            }
        };
        self.check(list)
    }

    /// Fails unless a dict can be given these keys without running the user's code.
    pub(super) fn require_keys(&self, keys: &Column<'_>) -> Result<(), Diagnostic> {
        if keys.len() == 0 || can_be_key(self.compiler.resolve(keys.element), &self.interop.classes, self.compiler) {
            return Ok(());
        }
        Err(unsupported("a dict whose keys have a __hash__ of their own cannot go to Python"))
    }

    fn export_container(&mut self, value: &TypedValue<'_>, kind: ContainerKind) -> Exported<'py> {
        let py = self.crossing.py;
        let [keys, values] = columns(value, kind, self.compiler);
        if kind == ContainerKind::List {
            return self.export_column(&values).map(Bound::into_any);
        }
        if kind.is_set() {
            let table = self.table_of(value, kind)?;
            return self.check(table.into_set(py, kind));
        }
        self.require_keys(&keys)?;
        let keys = self.export_column(&keys)?;
        let values = self.export_column(&values)?;
        let extra = match kind {
            ContainerKind::Deque => {
                let limit = fields_of(value, self.compiler)[2].words()[0] as i64;
                Some(self.check(usize::try_from(limit).ok().into_bound_py_any(py))?)
            }
            ContainerKind::DefaultDict => {
                let factory = fields_of(value, self.compiler).swap_remove(9);
                Some(self.export_part(&factory)?)
            }
            _ => None,
        };
        let make = || match kind {
            ContainerKind::Deque => kind.class(py)?.call1((values, extra)),
            _ => {
                let mapping = kind.class(py)?.call1(PyTuple::new(py, extra)?)?.cast_into::<PyDict>()?;
                keys.iter().zip(values).try_for_each(|(key, value)| mapping.set_item(key, value))?;
                Ok(mapping.into_any())
            }
        };
        self.check(make())
    }

    /// Writes the states of the native generators back to NumPy's.
    pub(super) fn store_generators(&self) -> PyResult<()> {
        for (source, stream) in &self.crossing.generators {
            let state = stream.object().and_then(jitpad_runtime::generator_state).expect("it was made from a state");
            bridge::ask(self.crossing.py, "set_generator_state", (source, state.state, state.increment, state.spare))?;
        }
        Ok(())
    }
}

/// A constant is interned, as CPython does with those that look like names.
fn export_string<'py>(py: Python<'py>, string: Str<'_>) -> Exported<'py> {
    if string.has_surrogates() {
        return Err(unsupported("a string with a lone surrogate cannot go to Python"));
    }
    let text = string.to_str();
    let is_name =
        string.constant_address().is_some() && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    Ok(if is_name { PyString::intern(py, &text) } else { PyString::new(py, &text) }.into_any())
}
