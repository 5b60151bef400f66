//! Native values to Python's.

use jitpad_compiler::{Compiler, class_of};
use jitpad_ir::{Constant, Diagnostic, Scalar, Type, TypeKind};
use jitpad_runtime::{Leaves, Retained};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyDict, PyFloat, PyList, PyRange, PyString, PyTuple};

use super::containers::{Column, columns, fields_of};
use super::{Crossing, Kind, arrays, record_class};
use crate::errors::unsupported;
use crate::namespace::World;
use crate::proxy::Proxy;
use crate::{bridge, library};

pub struct Exporter<'a, 'py> {
    pub(super) crossing: &'a mut Crossing<'py>,
    pub(super) world: &'a World,
    pub(super) compiler: &'a mut Compiler,
}

pub type Exported<'py> = Result<Bound<'py, PyAny>, Diagnostic>;

/// One of Python's own numbers.
#[inline]
pub fn number(py: Python<'_>, scalar: Scalar, bits: u64) -> Bound<'_, PyAny> {
    let Ok(int) = match scalar {
        Scalar::F64 => return PyFloat::new(py, f64::from_bits(bits)).into_any(),
        Scalar::Bool => return PyBool::new(py, bits != 0).to_owned().into_any(),
        Scalar::U64 => bits.into_pyobject(py),
        _ => (bits as i64).into_pyobject(py),
    };
    int.into_any()
}

impl<'py> Exporter<'_, 'py> {
    pub fn export(&mut self, value: &Leaves) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        let made = match *ty.kind() {
            TypeKind::Python(scalar) => Ok(number(py, scalar, value.words()[0])),
            TypeKind::None => Ok(py.None().into_bound(py)),
            TypeKind::Union(_) => return self.export(&value.variant()),
            TypeKind::Str => {
                let string = value.string().filter(|it| !it.has_surrogates());
                let string = string.ok_or_else(|| unsupported("a string with a lone surrogate cannot go to Python"))?;
                Ok(PyString::new(py, &string.to_str()).into_any())
            }
            TypeKind::Tuple(_) => PyTuple::new(py, self.export_fields(value)?).map(Bound::into_any),
            TypeKind::Literal(ref constant) => return self.export_constant(constant),
            TypeKind::Scalar(_) if let Some(scalar) = arrays::export_scalar(py, value) => scalar,
            _ => return self.export_object(value),
        };
        self.check(made)
    }

    pub(super) fn check<T>(&self, result: PyResult<T>) -> Result<T, Diagnostic> {
        result.map_err(|error| self.world.stash(error))
    }

    fn export_fields(&mut self, value: &Leaves) -> Result<Vec<Bound<'py, PyAny>>, Diagnostic> {
        value.fields().unwrap_or_default().iter().map(|field| self.export(field)).collect()
    }

    pub fn export_constant(&mut self, constant: &Constant) -> Exported<'py> {
        self.export(&Leaves::of_constant(constant).ok_or_else(|| unsupported("an address cannot go to Python"))?)
    }

    /// A value that has an identity, which it keeps however often it goes out.
    fn export_object(&mut self, value: &Leaves) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        let made = match record_class(ty) {
            Some("complex") => {
                let [real, imag] = [0, 1].map(|at| f64::from_bits(value.words()[at]));
                Ok(PyComplex::from_doubles(py, real, imag).into_any())
            }
            Some("complex64" | "complex128") if let Some(scalar) = arrays::export_scalar(py, value) => scalar,
            Some("vartuple") => {
                let [_, items] = columns(&value.fields().expect("it is a record")[0], Kind::List, self.compiler);
                Ok(self.export_column(&items)?.to_tuple().into_any())
            }
            Some("range") => {
                self.export_fields(value).map(|it| py.get_type::<PyRange>().call1((&it[0], &it[1], &it[2])))?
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

    /// One array may be known by several types.
    fn identity(&self, value: &Leaves) -> Leaves {
        match value.ty().array() {
            Some(array) => {
                let plain = jitpad_ir::ArrayType { order: jitpad_ir::Order::Any, is_permuted: false, ..array };
                value.clone().retyped(TypeKind::Array(plain).into())
            }
            None => value.clone().retyped(self.compiler.resolve(value.ty())),
        }
    }

    fn original(&mut self, key: &Leaves) -> Option<Bound<'py, PyAny>> {
        if self.crossing.originals.is_empty() {
            let Crossing { arrays, containers, .. } = &*self.crossing;
            let arrays = arrays.iter().map(|it| (&it.value, it.array.as_any()));
            let all = arrays.chain(containers.iter().map(|it| (&it.copy, &it.original)));
            self.crossing.originals = all.map(|(value, original)| (self.identity(value), original.clone())).collect();
        }
        self.crossing.originals.get(key).cloned()
    }

    fn export_new(&mut self, value: &Leaves) -> Exported<'py> {
        let py = self.crossing.py;
        let ty = value.ty();
        if let Some(kind) = Kind::of_type(ty) {
            return self.export_container(value, kind);
        }
        if ty.array().is_some_and(|array| !array.on_device) {
            let array = self.crossing.export_array(value);
            return self.check(array);
        }
        // Two functions of one code are the same natively if they have captured the same.
        let mut equals = self.crossing.functions.iter().filter(|(native, _)| native == value).map(|(_, it)| it);
        if let Some(only) = equals.next().filter(|first| equals.all(|other| other.is(*first))) {
            return Ok(only.clone());
        }
        if let Some(found) = self.check(library::counterpart(py, ty, self.world))? {
            return Ok(found);
        }
        if self.crossing.is_speculative {
            return Err(unsupported(format!("a {} that native code has made cannot go to Python", class_of(ty))));
        }
        let value = value.clone().retyped(self.with_own_vars(ty));
        let proxy = Proxy::wrap(py, Retained::new(value), self.world, self.compiler);
        self.check(proxy)
    }

    /// The code that makes an empty container has one variable for all that it makes, but each may be filled differently.
    fn with_own_vars(&mut self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Object { .. } if ty.has_vars() => ty.map_children(|param| match param.kind() {
                TypeKind::Var(_) => self.compiler.fresh_var(),
                _ => param,
            }),
            _ => ty,
        }
    }

    pub(super) fn export_column(&mut self, column: &Column) -> Result<Bound<'py, PyList>, Diagnostic> {
        let py = self.crossing.py;
        let list = match *column.element.kind() {
            TypeKind::Python(Scalar::Bool) => PyList::new(py, column.bytes().iter().map(|&byte| byte != 0)),
            TypeKind::Python(scalar) => {
                let bytes = column.bytes();
                PyList::new(py, bytes.as_chunks().0.iter().map(|&bytes| number(py, scalar, u64::from_ne_bytes(bytes))))
            }
            _ => PyList::new(py, column.iter().map(|item| self.export(&item)).collect::<Result<Vec<_>, _>>()?),
        };
        self.check(list)
    }

    fn export_container(&mut self, value: &Leaves, kind: Kind) -> Exported<'py> {
        let py = self.crossing.py;
        let [keys, values] = columns(value, kind, self.compiler);
        if kind.is_set() && self.crossing.is_speculative && values.len() > 0 {
            return Err(unsupported("a set that native code has made would not have Python's order"));
        }
        let keys = self.export_column(&keys)?;
        let values = self.export_column(&values)?;
        let extra = match kind {
            Kind::List => return Ok(values.into_any()),
            Kind::Deque => {
                let limit = fields_of(value, self.compiler)[2].words()[0] as i64;
                Some(self.check(usize::try_from(limit).ok().into_bound_py_any(py))?)
            }
            Kind::DefaultDict => {
                let factory = fields_of(value, self.compiler).swap_remove(9);
                Some(self.export(&factory)?)
            }
            _ => None,
        };
        let make = || match kind {
            Kind::Deque => kind.class(py)?.call1((values, extra)),
            _ if kind.is_set() => kind.class(py)?.call1((values,)),
            _ => {
                let mapping = kind.class(py)?.call1(PyTuple::new(py, extra)?)?.cast_into::<PyDict>()?;
                keys.iter().zip(values).try_for_each(|(key, value)| mapping.set_item(key, value))?;
                Ok(mapping.into_any())
            }
        };
        self.check(make())
    }

    /// Hands the states of NumPy's generators back.
    pub(super) fn store_generators(&self) -> PyResult<()> {
        for (source, stream) in &self.crossing.generators {
            let state = stream.object().and_then(jitpad_runtime::Pcg64::of_stream).expect("it was made from a state");
            bridge::ask(self.crossing.py, "set_generator_state", (source, state.state, state.increment, state.spare))?;
        }
        Ok(())
    }
}
