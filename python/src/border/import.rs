//! Python's values to native ones. Converting to an expected type is also the guard on that type.

use jitpad_compiler::{Compiler, opaque_description};
use jitpad_ir::{Constant, Scalar, Type, TypeKind};
use jitpad_runtime::{Leaves, Owned, Pcg64, Str};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyList, PyRange, PyRangeMethods, PyString, PyTuple};

use super::{Crossing, Kind, arrays, is_function, range_type, record_class};
use crate::bridge;
use crate::dispatcher::Dispatcher;
use crate::functions::undecorated;
use crate::namespace::World;
use crate::observe::Observer;
use crate::proxy::Proxy;

pub struct Importer<'a, 'py> {
    pub(super) crossing: &'a mut Crossing<'py>,
    pub(super) world: &'a World,
    pub(super) compiler: &'a mut Compiler,
    /// Whether the call may store to what is being imported. Such values have to come first, since a container is
    /// only looked at once.
    pub may_change: bool,
    /// Whether it is inside a container, where an array's type says nothing of its strides.
    pub(super) is_stored: bool,
}

/// The bits of one of Python's own numbers, if it has exactly the class that `scalar` stands for.
#[inline]
pub fn number(value: &Bound<'_, PyAny>, scalar: Scalar) -> Option<u64> {
    match scalar {
        Scalar::F64 => Some(value.cast_exact::<PyFloat>().ok()?.value().to_bits()),
        Scalar::Bool => Some(value.cast_exact::<PyBool>().ok()?.is_true().into()),
        _ => {
            let int = value.cast_exact::<PyInt>().ok()?;
            let mut overflow = 0;
            // SAFETY: it is a live int, for which this cannot fail.
            let signed = unsafe { pyo3::ffi::PyLong_AsLongLongAndOverflow(int.as_ptr(), &raw mut overflow) };
            match (scalar, overflow) {
                (Scalar::I64, 0) => Some(signed as u64),
                (Scalar::U64, 1) => int.extract().ok(),
                _ => None,
            }
        }
    }
}

/// Visits the bits of a list's first items, for as long as they are numbers of one class. Returns how many are.
pub fn numbers(list: &Bound<'_, PyList>, scalar: Scalar, mut visit: impl FnMut(usize, u64)) -> usize {
    let mut last = std::ptr::null_mut();
    let mut bits = 0;
    for at in 0..list.len() {
        // SAFETY: the index is in range, and no Python code runs that could change the list.
        let item = unsafe { Borrowed::from_ptr(list.py(), pyo3::ffi::PyList_GetItem(list.as_ptr(), at.cast_signed())) };
        // Large lists often repeat one object.
        if std::mem::replace(&mut last, item.as_ptr()) != item.as_ptr() {
            let Some(new) = number(&item, scalar) else { return at };
            bits = new;
        }
        visit(at, bits);
    }
    list.len()
}

impl<'py> Importer<'_, 'py> {
    /// The value of a variable, which is `None` if that is unbound.
    pub fn import_variable(&mut self, value: Option<&Bound<'py, PyAny>>, ty: Type) -> Option<Leaves> {
        let Some(value) = value else {
            let unbound = ty.variants().contains(&Type::unbound()).then(|| Leaves::zeroed(Type::unbound()))?;
            return Some(if ty.is_union() { unbound.in_union(ty) } else { unbound });
        };
        self.import(value, ty)
    }

    /// Is `None` if the value does not have this type.
    pub fn import(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Leaves> {
        match *ty.kind() {
            TypeKind::Python(scalar) => number(value, scalar).map(|bits| Leaves::scalar(ty, bits)),
            TypeKind::Scalar(_) => arrays::import_scalar(value, ty),
            TypeKind::Array(array) if !array.on_device => self.import_array(value, ty),
            TypeKind::None => value.is_none().then(|| Leaves::zeroed(ty)),
            TypeKind::Str => {
                let string = Str::allocate(value.cast_exact::<PyString>().ok()?.to_str().ok()?).ok()?;
                Some(self.keep(ty, string))
            }
            TypeKind::Tuple(ref types) => {
                let tuple = value.cast_exact::<PyTuple>().ok().filter(|tuple| tuple.len() == types.len())?;
                self.import_fields(ty, tuple.iter().map(Some))
            }
            TypeKind::Union(ref variants) => {
                variants.iter().find_map(|&it| self.import(value, it)).map(|it| it.in_union(ty))
            }
            TypeKind::Unbound | TypeKind::Var(_) | TypeKind::Never => None,
            _ => self.import_object(value, ty),
        }
    }

    fn import_object(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Leaves> {
        if ty.is_singleton() && self.world.known.borrow().get(&value.as_ptr().addr()).is_some_and(|known| known.1 == ty)
        {
            return Some(Leaves::zeroed(ty));
        }
        if let Some(kind) = Kind::of_type(ty).filter(|kind| kind.is_class_of(value)) {
            return self.import_container(value, kind, ty);
        }
        if let Ok(dispatcher) = value.cast::<Dispatcher>() {
            return self.import_dispatcher(dispatcher, ty);
        }
        if let Ok(proxy) = value.cast::<Proxy>() {
            let native = proxy.get().value(self.world);
            // What happens to its objects cannot be rolled back.
            let can_cross = !self.crossing.is_speculative || ty.is_singleton();
            self.crossing.functions.push((native.clone(), value.clone()));
            return (can_cross && self.compiler.resolve(native.ty()) == ty).then(|| native.clone().retyped(ty));
        }
        match (ty.kind(), record_class(ty)) {
            (TypeKind::Function(_), _) if is_function(value) => {
                let plain = if is_helper(ty) { undecorated(ty)? } else { ty };
                let function = self.import_function(value, plain)?.retyped(ty);
                self.crossing.functions.push((function.clone(), value.clone()));
                Some(function)
            }
            (TypeKind::Literal(constant), _) => self.is_constant(value, constant).then(|| Leaves::zeroed(ty)),
            (_, Some("complex")) => {
                let number = value.cast_exact::<PyComplex>().ok()?;
                let parts = [number.real(), number.imag()].map(|part| Leaves::scalar(Type::float(), part.to_bits()));
                Some(Leaves::aggregate(ty, parts.into_iter()))
            }
            (_, Some("complex64" | "complex128")) => arrays::import_scalar(value, ty),
            (_, Some("vartuple")) => {
                let items = value.cast_exact::<PyTuple>().ok()?.to_list();
                Some(Leaves::aggregate(ty, std::iter::once(self.copy(&items, Kind::List, ty.fields()?[0])?)))
            }
            (_, Some("range")) => self.import_range(value.cast_exact().ok()?, ty),
            (_, Some("Generator")) => self.import_generator(value, ty),
            _ if opaque_description(ty).is_some() => {
                let observed =
                    Observer::new(value.py(), self.world, self.compiler).types_of(std::slice::from_ref(value));
                (observed == [ty]).then(|| Leaves::zeroed(ty))
            }
            _ => None,
        }
    }

    fn is_constant(&mut self, value: &Bound<'py, PyAny>, constant: &Constant) -> bool {
        match constant.as_text() {
            Some(text) => value.cast_exact::<PyString>().is_ok_and(|it| it == text.as_str()),
            None => self.import(value, constant.ty).and_then(|it| it.constant()).as_ref() == Some(constant),
        }
    }

    fn import_fields(&mut self, ty: Type, values: impl Iterator<Item = Option<Bound<'py, PyAny>>>) -> Option<Leaves> {
        let fields = values.zip(ty.fields()?).map(|(value, &ty)| self.import_variable(value.as_ref(), ty));
        Some(Leaves::aggregate(ty, fields.collect::<Option<smallvec::SmallVec<[Leaves; 4]>>>()?.into_iter()))
    }

    fn import_function(&mut self, function: &Bound<'py, PyAny>, ty: Type) -> Option<Leaves> {
        let described = ty.function().filter(|it| it.options == jitpad_ir::Options::default())?;
        let values = self.world.functions.with_code(described.code)?.environment(function)?;
        self.import_fields(ty, values.into_iter())
    }

    fn import_dispatcher(&mut self, object: &Bound<'py, Dispatcher>, ty: Type) -> Option<Leaves> {
        let dispatcher = object.get();
        let value = match dispatcher.singleton.get() {
            Some(&known) => (known == ty).then(|| Leaves::zeroed(ty))?,
            None => {
                let plain = undecorated(ty)?;
                let function = self.import_function(dispatcher.function.bind(object.py()), plain)?;
                let decorated = self.world.functions.decorate(plain, dispatcher.decorator, self.compiler).ok()?;
                (decorated == ty).then(|| function.retyped(ty))?
            }
        };
        if ty.is_singleton() {
            dispatcher.singleton.get_or_init(|| ty);
        }
        self.crossing.functions.push((value.clone(), object.clone().into_any()));
        Some(value)
    }

    fn import_range(&mut self, range: &Bound<'py, PyRange>, ty: Type) -> Option<Leaves> {
        (range_type(range)? == ty).then_some(())?;
        let numbers = [range.start().ok()?, range.stop().ok()?, range.step().ok()?, range.len().ok()? as isize];
        let fields = numbers.into_iter().zip(ty.fields()?).filter(|(_, ty)| !ty.is_singleton());
        Some(Leaves::aggregate(ty, fields.map(|(number, &ty)| Leaves::scalar(ty, number as u64))))
    }

    fn import_generator(&mut self, generator: &Bound<'py, PyAny>, ty: Type) -> Option<Leaves> {
        let state = bridge::ask(generator.py(), "generator_state", (generator,)).ok()?;
        let (source, state, increment, spare): (Bound<'py, PyAny>, _, _, _) = state.extract().ok()?;
        if let Some(twin) = self.crossing.twins.get(&source.as_ptr().addr()) {
            return Some(twin.clone());
        }
        let stream = self.keep(ty, Pcg64 { state, increment, spare }.into_stream().ok()?);
        self.crossing.twins.insert(source.as_ptr().addr(), stream.clone());
        self.crossing.functions.push((stream.clone(), generator.clone()));
        self.crossing.generators.push((source, stream.clone()));
        Some(stream)
    }

    /// A reference to an object, which lives as long as the crossing.
    pub(super) fn keep(&mut self, ty: Type, object: Owned) -> Leaves {
        let reference = Leaves::reference(ty, *object);
        self.crossing.objects.push(object);
        reference
    }
}

/// `@register_jitable` leaves the function as it is, and only changes its type.
fn is_helper(function: Type) -> bool {
    function.function().is_some_and(|it| it.options.role == jitpad_ir::Role::Helper)
}
