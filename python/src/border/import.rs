//! Converts Python objects to native values. Converting to an expected type also serves as the guard on that type.

use jitpad_compiler::{Compiler, opaque_description};
use jitpad_ir::{ArrayType, Constant, Scalar, Type, TypeKind};
use jitpad_runtime::{Object, Owned, Pcg64, Str, TypedValue, new_big_int, new_generator};
use numpy::{PyUntypedArray, PyUntypedArrayMethods, npyffi};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyComplex, PyInt, PyRange, PyRangeMethods, PyString, PyTuple};

use super::arrays::{self, array_type, data, flags, numpy};
use super::crossing::{BorrowedArray, Crossing, Imported};
use super::owners::{ArrayOwner, owners, root_of};
use super::scalars::import_number;
use super::stand_ins::{StandIn, is_stand_in};
use super::types::{is_function, range_type, record_class, writer_type};
use super::{ContainerKind, Wrapper};
use crate::bridge;
use crate::decorated::Decorated;
use crate::functions::undecorated;
use crate::interop::Interop;
use crate::proxy::Proxy;

/// Finds a value's type from the value alone. The importer needs that to check values that cannot cross.
pub type TypeOf = fn(&Bound<'_, PyAny>, &Interop, &mut Compiler) -> Type;

pub struct Importer<'a, 'py> {
    pub(super) crossing: &'a mut Crossing<'py>,
    pub(super) interop: &'a Interop,
    pub(super) compiler: &'a mut Compiler,
    type_of: TypeOf,
    /// How many of the crossing's instances have been given their attributes.
    pub(super) filled: usize,
    /// Whether the call may store to the values being imported. Such values have to be imported first, since a
    /// container is examined only once.
    pub may_change: bool,
    /// Whether the current value is inside a container, where an array's type says nothing about its strides.
    pub(super) is_stored: bool,
}

impl<'a, 'py> Importer<'a, 'py> {
    pub fn new(
        crossing: &'a mut Crossing<'py>,
        interop: &'a Interop,
        compiler: &'a mut Compiler,
        type_of: TypeOf,
    ) -> Self {
        Importer {
            filled: crossing.instances.len(),
            crossing,
            interop,
            compiler,
            type_of,
            may_change: true,
            is_stored: false,
        }
    }

    /// Imports the value of a variable, and all that it leads to. `value` is `None` if the variable is unbound.
    pub fn import_variable(&mut self, value: Option<&Bound<'py, PyAny>>, ty: Type) -> Option<Imported> {
        let imported = self.import_if_bound(value, ty)?;
        self.fill_instances().map(|()| imported)
    }

    /// Imports a value as a type that says nothing of its arrays' strides, as that of a container's items does.
    pub fn import_stored(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        self.is_stored = true;
        self.import_variable(Some(value), ty)
    }

    fn import_if_bound(&mut self, value: Option<&Bound<'py, PyAny>>, ty: Type) -> Option<Imported> {
        let Some(value) = value else {
            let unbound = ty.variants().contains(&Type::unbound()).then(|| TypedValue::zeroed(Type::unbound()))?;
            return Some(if ty.is_union() { unbound.in_union(ty) } else { unbound });
        };
        self.import(value, ty)
    }

    /// Imports a value as type `ty`. Returns `None` if it does not have that type. Instances get their attributes
    /// later.
    pub(super) fn import(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        match *ty.kind() {
            TypeKind::Python(scalar) => import_number(value, scalar).map(|bits| TypedValue::scalar(ty, bits)),
            TypeKind::Scalar(_) => arrays::import_scalar(value, ty),
            TypeKind::Array(array) if !array.on_device => self.import_array(value, ty),
            TypeKind::None => value.is_none().then(|| TypedValue::zeroed(ty)),
            TypeKind::Str => {
                let string = Str::allocate(value.cast_exact::<PyString>().ok()?.to_str().ok()?).ok()?;
                self.crossing.strings.push((string.as_object().address(), value.clone()));
                Some(self.keep(ty, string))
            }
            TypeKind::Tuple(ref types) => {
                let tuple = value.cast_exact::<PyTuple>().ok().filter(|tuple| tuple.len() == types.len())?;
                self.import_fields(ty, tuple.iter().map(Some))
            }
            TypeKind::Union(ref variants) => {
                variants.iter().find_map(|&it| self.import(value, it)).map(|it| it.in_union(ty))
            }
            TypeKind::Instance(class) => self.import_instance(value, class),
            TypeKind::Object { .. }
                if let Some(kind) = ContainerKind::of_type(ty).filter(|kind| kind.is_class_of(value)) =>
            {
                self.import_container(value, kind, ty)
            }
            TypeKind::TypeOf(_) if let Some(class) = ty.user_class() => self.import_class(value, class),
            TypeKind::Unbound | TypeKind::Var(_) | TypeKind::Never => None,
            _ => self.import_object(value, ty),
        }
    }

    /// Imports a value into memory. For numbers and tuples, that is faster than making an [`Imported`] first.
    ///
    /// # Safety
    /// `address` has zeroed room for a value of type `ty`, in an object that releases the references there.
    pub(super) unsafe fn import_to(&mut self, value: &Bound<'py, PyAny>, ty: Type, address: *mut u8) -> Option<()> {
        // SAFETY: each write is of a part of the value, at its offset.
        unsafe {
            match ty.kind() {
                TypeKind::Python(Scalar::Bool) => address.write(import_number(value, Scalar::Bool)? as u8),
                &TypeKind::Python(scalar) => address.cast::<u64>().write(import_number(value, scalar)?),
                TypeKind::Tuple(types) => {
                    let tuple = value.cast_exact::<PyTuple>().ok().filter(|tuple| tuple.len() == types.len())?;
                    for ((item, &ty), &offset) in tuple.iter_borrowed().zip(types).zip(&ty.layout().field_offsets) {
                        self.import_to(&item, ty, address.add(offset as usize))?;
                    }
                }
                TypeKind::Union(variants) if let [tag, only] = ty.layout().leaves[..] => {
                    let (at, variant) =
                        variants.iter().enumerate().find_map(|(at, &it)| Some((at, self.import(value, it)?)))?;
                    address.add(tag.offset as usize).write(at as u8);
                    variant.store_at(address.add(only.offset as usize));
                }
                _ => self.import(value, ty)?.store_at(address),
            }
        }
        Some(())
    }

    fn import_object(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        if ty.is_singleton()
            && self.interop.known.borrow().get(&value.as_ptr().addr()).is_some_and(|known| known.1 == ty)
        {
            return Some(TypedValue::zeroed(ty));
        }
        if record_class(ty) == Some("_Recursion") {
            return super::recursion::refers_to(ty, value).then(|| TypedValue::zeroed(ty));
        }
        if let Ok(dispatcher) = value.cast::<Decorated>() {
            return self.import_dispatcher(dispatcher, ty);
        }
        if let Ok(proxy) = value.cast::<Proxy>() {
            // SAFETY: the crossing holds the proxy from here on, and the proxy holds the value.
            let native: Imported = unsafe { proxy.get().value(self.interop).clone().assume_alive() };
            // A transaction cannot take a proxy, because changes to its native objects cannot be rolled back.
            let can_cross = !self.crossing.is_speculative || ty.is_singleton();
            self.crossing.functions.push((native.clone(), value.clone()));
            return (can_cross && self.compiler.resolve(native.ty()) == ty).then(|| native.retyped(ty));
        }
        match (ty.kind(), record_class(ty)) {
            (TypeKind::Function(_), _) if is_function(value) => {
                let plain = if is_helper(ty) { undecorated(ty)? } else { ty };
                let function = self.import_function(value, plain)?.retyped(ty);
                self.crossing.functions.push((function.clone(), value.clone()));
                Some(function)
            }
            (TypeKind::Literal(constant), _) => self.is_constant(value, constant).then(|| TypedValue::zeroed(ty)),
            _ if ty == Type::bytes() => {
                let bytes = Str::from_bytes(value.cast_exact::<PyBytes>().ok()?.as_bytes()).ok()?;
                Some(self.keep(ty, bytes))
            }
            _ if ty == Type::big_int() => {
                let big = new_big_int(&value.cast_exact::<PyInt>().ok()?.extract().ok()?)?;
                Some(self.keep(ty, big))
            }
            (_, Some("complex")) => {
                let number = value.cast_exact::<PyComplex>().ok()?;
                let parts =
                    [number.real(), number.imag()].map(|part| TypedValue::scalar(Type::float(), part.to_bits()));
                Some(TypedValue::aggregate(ty, parts.into_iter()))
            }
            (_, Some("complex64" | "complex128" | "float16" | "datetime64" | "timedelta64")) => {
                arrays::import_scalar(value, ty)
            }
            (_, Some("void")) => {
                self.import_fields(ty, std::iter::once(Some(arrays::record_as_array(value)?.into_any())))
            }
            (_, Some("vartuple")) => {
                let items = value.cast_exact::<PyTuple>().ok()?.to_list();
                Some(TypedValue::aggregate(
                    ty,
                    std::iter::once(self.copy(&items, ContainerKind::List, ty.fields()?[0])?),
                ))
            }
            (_, Some("range")) => self.import_range(value.cast_exact().ok()?, ty),
            (_, Some("_Writer")) => self.import_writer(value, ty),
            (_, Some("Generator")) => self.import_generator(value, ty),
            (_, Some(class)) if let Some(wrapper) = Wrapper::of_value(value).filter(|&it| class.parse() == Ok(it)) => {
                let wrapped = self.import_fields(ty, wrapper.parts(value)?.into_iter().map(Some))?;
                self.crossing.functions.push((wrapped.clone(), value.clone()));
                Some(wrapped)
            }
            (_, Some(class)) if is_stand_in(ty) => {
                let parts = StandIn::of(value).filter(|it| it.class == class)?;
                let fields: Vec<_> = parts.constants.into_iter().chain(parts.values).map(Some).collect();
                (fields.len() == ty.fields()?.len()).then(|| self.import_fields(ty, fields.into_iter()))?
            }
            _ if opaque_description(ty).is_some()
                || matches!(
                    record_class(ty),
                    Some("ValueEnum" | "ValueTupleClass" | "_Overloaded" | "FFI" | "ErrorClass")
                ) =>
            {
                ((self.type_of)(value, self.interop, self.compiler) == ty).then(|| TypedValue::zeroed(ty))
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

    fn import_fields(&mut self, ty: Type, values: impl Iterator<Item = Option<Bound<'py, PyAny>>>) -> Option<Imported> {
        let fields = values.zip(ty.fields()?).map(|(value, &ty)| self.import_if_bound(value.as_ref(), ty));
        Some(TypedValue::aggregate(ty, fields.collect::<Option<smallvec::SmallVec<[Imported; 4]>>>()?.into_iter()))
    }

    fn import_function(&mut self, function: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        let described = ty.function().filter(|it| it.options == jitpad_ir::Options::default())?;
        let values = self.interop.functions.with_code(described.code)?.environment(function)?;
        self.import_fields(ty, values.into_iter())
    }

    fn import_dispatcher(&mut self, object: &Bound<'py, Decorated>, ty: Type) -> Option<Imported> {
        let dispatcher = object.get();
        let value = match dispatcher.singleton.get() {
            Some(&known) if known == ty => TypedValue::zeroed(ty),
            // In a cycle of closures, a function's type depends on where the cycle was entered.
            _ => {
                let plain = undecorated(ty)?;
                let function = self.import_function(dispatcher.function.bind(object.py()), plain)?;
                let decorated = self.interop.functions.decorate(plain, dispatcher.decorator, self.compiler).ok()?;
                (decorated == ty).then(|| function.retyped(ty))?
            }
        };
        if ty.is_singleton() {
            dispatcher.singleton.get_or_init(|| ty);
        }
        self.crossing.functions.push((value.clone(), object.clone().into_any()));
        Some(value)
    }

    fn import_range(&mut self, range: &Bound<'py, PyRange>, ty: Type) -> Option<Imported> {
        (range_type(range)? == ty).then_some(())?;
        let numbers = [range.start().ok()?, range.stop().ok()?, range.step().ok()?, range.len().ok()? as isize];
        let fields = numbers.into_iter().zip(ty.fields()?).filter(|(_, ty)| !ty.is_singleton());
        Some(TypedValue::aggregate(ty, fields.map(|(number, &ty)| TypedValue::scalar(ty, number as u64))))
    }

    fn import_writer(&mut self, file: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        let (_, is_stdout) = writer_type(file).filter(|found| found.0 == ty && self.crossing.is_speculative)?;
        let writers = &mut self.crossing.writers;
        if !is_stdout && !writers.iter().any(|known| known.is(file)) {
            writers.push(file.clone());
        }
        let number = writers.iter().position(|known| known.is(file)).map_or(0, |at| at + 1);
        let writer = TypedValue::aggregate(ty, std::iter::once(TypedValue::scalar(Type::int(), number as u64)));
        self.crossing.functions.push((writer.clone(), file.clone()));
        Some(writer)
    }

    fn import_generator(&mut self, generator: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        let state = bridge::ask(generator.py(), "generator_state", (generator,)).ok()?;
        let (source, state, increment, spare): (Bound<'py, PyAny>, _, _, _) = state.extract().ok()?;
        if let Some(copy) = self.crossing.copy_of(&source) {
            return Some(copy);
        }
        let stream = self.keep(ty, new_generator(Pcg64 { state, increment, spare }).ok()?);
        self.crossing.note_copy(&source, &stream);
        self.crossing.functions.push((stream.clone(), generator.clone()));
        self.crossing.generators.push((source, stream.clone()));
        Some(stream)
    }

    fn import_array(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Option<Imported> {
        let py = value.py();
        let wanted = ty.array()?;
        let numpy = numpy(py).ok()?;
        let array = value.cast::<PyUntypedArray>().ok()?;
        // Operators mean something else for a subclass such as `np.matrix`.
        let is_plain = numpy.ndarray.as_ptr() == value.get_type_ptr().cast();
        (is_plain || !self.crossing.is_speculative && arrays::type_of(value)?.is_ok()).then_some(())?;
        let own = array_type(array, numpy).ok()?;
        let stored = ArrayType { is_permuted: own.strided().is_permuted || wanted.is_permuted, ..own.strided() };
        (own == wanted || self.is_stored && stored == wanted).then_some(())?;

        let (last, root) = root_of(array);
        let known = match root.cast::<Proxy>() {
            Ok(proxy) => {
                let owner = proxy.get().value(self.interop).fields()?[ArrayType::OWNER as usize].object();
                self.crossing.exported_owners.extend(owner.map(|it| it.address() as u64));
                owner
            }
            // SAFETY: an owner leaves the table when its object is freed.
            Err(_) => owners().get(&root.as_ptr().addr()).and_then(|&address| unsafe { Object::at(address) }),
        };
        let is_foreign = !root.is_instance_of::<Proxy>()
            && (!root.is(&last) || flags(last.cast().ok()?) & npyffi::NPY_ARRAY_OWNDATA == 0);
        let owner = match known {
            Some(known) => known.into(),
            None => {
                let owner = Owned::foreign(ArrayOwner { array: last.unbind(), root: root.as_ptr().addr() }).ok()?;
                owners().insert(root.as_ptr().addr(), owner.as_object().address());
                owner
            }
        };
        let extents =
            array.shape().iter().map(|&length| length as u64).chain(array.strides().iter().map(|&it| it as u64));
        let words =
            [owner.as_object().address() as u64, data(array).expose_provenance() as u64].into_iter().chain(extents);
        // SAFETY: these are the words of an array, and the crossing keeps its owner alive.
        let value = unsafe { TypedValue::from_words(ty, words) };
        self.crossing.objects.push(owner);
        self.crossing.arrays.push(BorrowedArray {
            array: array.clone(),
            value: value.clone(),
            may_change: self.may_change,
            is_foreign,
        });
        Some(value)
    }

    /// Hands an object to the crossing, and returns a reference that is valid for as long as the crossing lives.
    pub(super) fn keep(&mut self, ty: Type, object: Owned) -> Imported {
        // SAFETY: the crossing owns the object from here on.
        let reference = unsafe { TypedValue::reference(ty, object.as_object()).assume_alive() };
        self.crossing.objects.push(object);
        reference
    }
}

/// Whether a function has `@register_jitable`, which leaves the Python function as it is and changes only its type.
fn is_helper(function: Type) -> bool {
    function.function().is_some_and(|it| it.options.role == jitpad_ir::Role::Helper)
}
