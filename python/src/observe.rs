//! Finds the types under which Python's values cross the border.

use std::rc::Rc;

use indexmap::IndexMap;
use jitpad_compiler::{Compiler, complex, holds_structure, holds_time, opaque, storable};
use jitpad_ir::{ArrayType, Constant, Diagnostic, ErrorKind, FunctionType, Name, Options, Order, Type, TypeKind};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyFloat, PyInt, PyList, PyRange, PyString, PyTuple};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::border::{
    ContainerKind, Crossing, Importer, StandIn, arrays, generator_type, import_number, is_function, numbers,
    range_type, recursion, writer_type,
};
use crate::bridge;
use crate::classes::HostClass;
use crate::decorated::Decorated;
use crate::interop::Interop;
use crate::proxy::Proxy;

/// The longest tuple whose type lists its items. A longer one is typed without its length.
const MAX_TUPLE_ITEMS: usize = 32;
/// The most variants in a container's element type, since each operation on a union is compiled once for each.
const MAX_VARIANTS: usize = 8;
/// The deepest nesting of containers and closures, which is more than real programs use. It also ends the search in a
/// cycle.
const MAX_DEPTH: usize = 8;
/// The longest chain of decorated functions that capture each other, which some libraries build in place of loops.
const MAX_CHAIN: usize = 32;

/// A value's type, or a description of a value that cannot cross, such as "a Fraction".
pub type Observed = Result<Type, String>;

/// A placeholder that keeps the type of a value without keeping the value alive.
#[pyclass(frozen, module = "jitpad._native")]
pub struct Sketch(pub Type);

/// The type of one value.
pub fn type_of(value: &Bound<'_, PyAny>, interop: &Interop, compiler: &mut Compiler) -> Type {
    Observer::new(value.py(), interop, compiler).types_of(std::slice::from_ref(value))[0]
}

/// Converts a value of a known type to a constant, if it consists of numbers and strings.
pub fn constant(value: &Bound<'_, PyAny>, ty: Type, interop: &Interop, compiler: &mut Compiler) -> Option<Constant> {
    fn is_plain(ty: Type) -> bool {
        ty.is_singleton()
            || ty.scalar().is_some()
            || ty == Type::str()
            || ty.array().is_none() && ty.fields().is_some_and(|all| all.iter().copied().all(is_plain))
    }
    is_plain(ty).then_some(())?;
    let mut crossing = Crossing::new(value.py(), false);
    Importer::new(&mut crossing, interop, compiler, type_of).import_variable(Some(value), ty)?.constant()
}

/// Finds the types of Python's values.
pub struct Observer<'a, 'py> {
    pub py: Python<'py>,
    pub interop: &'a Interop,
    pub compiler: &'a mut Compiler,
    depth: usize,
    /// Each class that has been met, by its address, with its description if it can be compiled.
    pub classes: FxHashMap<usize, Option<Rc<HostClass>>>,
    /// The instances that have been met, by address. Their attributes are observed later, since they may form cycles.
    pub instances: IndexMap<usize, (Bound<'py, PyAny>, Rc<HostClass>), FxBuildHasher>,
    /// The types of the containers that have been observed, keyed by address.
    seen: FxHashMap<usize, Type>,
    /// The addresses of the decorated functions whose captures are being observed.
    enclosing: Vec<usize>,
    /// Why a function could not be defined or decorated.
    pub failure: Option<Diagnostic>,
}

impl<'a, 'py> Observer<'a, 'py> {
    pub fn new(py: Python<'py>, interop: &'a Interop, compiler: &'a mut Compiler) -> Self {
        let classes = FxHashMap::default();
        let instances = IndexMap::default();
        Observer {
            py,
            interop,
            compiler,
            depth: 0,
            classes,
            instances,
            seen: FxHashMap::default(),
            enclosing: Vec::new(),
            failure: None,
        }
    }

    /// The types of these values. One that cannot cross gets an [`opaque`] type. A container gets one type, however
    /// many of the values lead to it.
    pub fn types_of(&mut self, values: &[Bound<'py, PyAny>]) -> Vec<Type> {
        let mut types: Vec<Type> =
            values.iter().map(|value| self.observe(value).unwrap_or_else(|it| opaque(&it))).collect();
        self.observe_attributes();
        // Deeper types go first, because a row has to take the type that it has in the list of rows.
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(types[at].depth()));
        for at in order {
            let shared = self.interop.shared.borrow().get(&values[at].as_ptr().addr()).copied();
            types[at] = shared.unwrap_or_else(|| self.with_vars(types[at]));
            self.note_shared(&values[at], types[at]);
        }
        types
    }

    /// The literal type of a number or a string, which carries the value itself. Any other value gets its usual type.
    pub fn literal_type(&mut self, value: &Bound<'py, PyAny>) -> Type {
        let ty = self.types_of(std::slice::from_ref(value))[0];
        self.as_literal(value, ty)
    }

    fn as_literal(&mut self, value: &Bound<'py, PyAny>, ty: Type) -> Type {
        constant(value, ty, self.interop, self.compiler).as_ref().map_or(ty, Constant::literal_type)
    }

    /// Replaces each `Never` by a fresh type variable. An empty container's elements are `Never` only while they may
    /// still take a neighbour's type.
    pub fn with_vars(&mut self, ty: Type) -> Type {
        if ty == Type::never() { self.compiler.fresh_var() } else { ty.map_children(|child| self.with_vars(child)) }
    }

    pub fn note_shared(&mut self, value: &Bound<'py, PyAny>, ty: Type) {
        let Some(kind) = ContainerKind::of_value(value) else { return };
        let Some(&ty) = ty.variants().iter().find(|&&variant| ContainerKind::of_type(variant) == Some(kind)) else {
            return;
        };
        if self.interop.shared.borrow_mut().insert(value.as_ptr().addr(), ty).is_some() {
            return;
        }
        let element = ty.kind().children()[usize::from(kind.is_mapping())];
        if element.variants().iter().any(|&variant| ContainerKind::of_type(variant).is_some()) {
            for item in kind.values(value) {
                self.note_shared(&item, element);
            }
        }
    }

    pub fn observe(&mut self, value: &Bound<'py, PyAny>) -> Observed {
        match () {
            _ if let Some(ty) = self.known_instance(value) => Ok(ty),
            _ if value.is_exact_instance_of::<PyFloat>() => Ok(Type::float()),
            _ if value.is_exact_instance_of::<PyInt>() => match value.extract::<i64>() {
                Ok(_) => Ok(Type::int()),
                Err(_) if value.extract::<u64>().is_ok() => Ok(Type::unsigned_int()),
                Err(_) if self.interop.is_speculative.get() => Ok(Type::big_int()),
                Err(_) => Err("an int of more than 64 bits".into()),
            },
            _ if value.is_exact_instance_of::<PyBool>() => Ok(Type::bool()),
            _ if let Ok(text) = value.cast_exact::<PyString>() => {
                text.to_str().map(|_| Type::str()).map_err(|_| "a string with a lone surrogate".into())
            }
            _ if value.is_exact_instance_of::<PyBytes>() => Ok(Type::bytes()),
            _ if value.is_none() => Ok(Type::none()),
            _ if value.is_exact_instance_of::<PyComplex>() => Ok(complex("complex")),
            _ if value.is_instance_of::<Decorated>() && self.enclosing.len() < MAX_CHAIN => {
                self.observe_compound(value)
            }
            _ if self.depth == MAX_DEPTH => Err("a deeply nested or cyclic value".into()),
            _ => {
                self.depth += 1;
                let observed = self.observe_compound(value);
                self.depth -= 1;
                observed
            }
        }
    }

    fn observe_compound(&mut self, value: &Bound<'py, PyAny>) -> Observed {
        if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            return match tuple.len() {
                ..=MAX_TUPLE_ITEMS => {
                    Ok(Type::tuple(tuple.iter().map(|item| self.observe(&item)).collect::<Result<Vec<_>, _>>()?))
                }
                _ => Ok(Type::record(
                    "vartuple",
                    [ContainerKind::List.with_params(vec![self.element_type(&tuple.to_list())?])],
                )),
            };
        }
        if let Some(kind) = ContainerKind::of_value(value) {
            return self.observe_container(value, kind);
        }
        if let Some(observed) = arrays::type_of(value) {
            return match observed {
                Ok(ty) if self.interop.is_speculative.get() && holds_structure(ty) => Err("a structured array".into()),
                Ok(ty) if self.interop.is_speculative.get() && holds_time(ty) => {
                    Err("a time, or an array of times".into())
                }
                _ => observed,
            };
        }
        if let Some(&(_, ty)) = self.interop.known.borrow().get(&value.as_ptr().addr()) {
            return Ok(ty);
        }
        match () {
            _ if let Ok(proxy) = value.cast::<Proxy>() => {
                Ok(self.compiler.resolve(proxy.get().value(self.interop).ty()))
            }
            _ if let Ok(sketch) = value.cast::<Sketch>() => Ok(self.compiler.resolve(sketch.get().0)),
            _ if self.enclosing.contains(&value.as_ptr().addr()) => {
                recursion::type_of(value).map_err(|error| error.to_string())
            }
            _ if let Ok(dispatcher) = value.cast::<Decorated>() => {
                let Decorated { function, decorator, has_typed_locals, .. } = dispatcher.get();
                self.enclosing.push(value.as_ptr().addr());
                let observed = self.observe_function(function.bind(self.py), Some(*decorator), *has_typed_locals);
                self.enclosing.pop();
                observed
            }
            _ if let Ok(range) = value.cast_exact::<PyRange>() => {
                range_type(range).ok_or_else(|| "a huge range".into())
            }
            _ if let Some(observed) = self.observe_with_class(value) => observed,
            _ => self.observe_by_identity(value),
        }
    }

    fn observe_container(&mut self, value: &Bound<'py, PyAny>, kind: ContainerKind) -> Observed {
        let address = value.as_ptr().addr();
        if let Some(&ty) = self.seen.get(&address) {
            return Ok(ty);
        }
        let holding =
            |what: String| if what.contains(" that holds ") { what } else { format!("a {kind} that holds {what}") };
        let mut params = Vec::new();
        if kind.is_mapping() {
            params.push(self.element_type(&ContainerKind::keys(value)).map_err(holding)?);
        }
        params.push(self.element_type(&kind.values(value)).map_err(holding)?);
        if kind == ContainerKind::DefaultDict {
            let factory = value.getattr(intern!(self.py, "default_factory")).map_err(|error| error.to_string())?;
            let ty = self.observe(&factory)?;
            // An empty defaultdict of containers gets its value type from its factory.
            if let (&TypeKind::Class(class), true) = (ty.kind(), params[1] == Type::never()) {
                params[1] = ContainerKind::named(&class).ok_or("a defaultdict with that factory")?.empty();
            }
            params.push(ty);
        }
        let ty = kind.with_params(params);
        self.seen.insert(address, ty);
        Ok(ty)
    }

    fn element_type(&mut self, items: &Bound<'py, PyList>) -> Observed {
        for ty in [Type::float(), Type::int(), Type::bool()] {
            let scalar = ty.scalar().expect("it is a number");
            if !items.is_empty() && numbers(items, scalar, |_, _| {}) == items.len() {
                return Ok(ty);
            }
        }
        let mut element = Type::never();
        let mut last = Type::never();
        for item in items {
            if is_plainly(&item, last) {
                continue;
            }
            let ty = self.observe(&item)?;
            if std::mem::replace(&mut last, ty) != ty {
                element = join(element, storable(ty));
                if element.variants().len() > MAX_VARIANTS {
                    return Err("values of too many types".into());
                }
            }
        }
        Ok(element)
    }

    fn observe_by_identity(&mut self, value: &Bound<'py, PyAny>) -> Observed {
        let unknown = || "a value of an unknown kind".to_owned();
        let answer = bridge::ask(self.py, "identify", (value,)).and_then(|it| it.extract::<(String, String, String)>());
        let (kind, module, text) =
            answer.map_err(|error| self.failure = Some(self.interop.stash(error))).map_err(|()| unknown())?;
        let ty = match kind.as_str() {
            "function" => {
                return self.observe_function(value, Some(text).filter(|it| !it.is_empty()).map(Name::from), false);
            }
            "generator" => return Ok(generator_type()),
            "library module" => TypeKind::Module(module.into()).into(),
            "module" => {
                TypeKind::Module(self.interop.module_name(&value.cast::<PyModule>().map_err(|_| unknown())?.dict()))
                    .into()
            }
            // This is not remembered, since a transaction has another type for the same value, or none.
            "only for Numba" => {
                let constant = (!self.interop.is_speculative.get())
                    .then(|| crate::counterparts::constant(&module, &text, self.compiler));
                let describe =
                    || bridge::ask(self.py, "describe", (value,)).map_or_else(|_| unknown(), |it| it.to_string());
                return constant.flatten().map(|it| it.literal_type()).ok_or_else(describe);
            }
            "stand-in" if !self.interop.is_speculative.get() => {
                return self.observe_stand_in(value).unwrap_or(Err(text));
            }
            "library" => {
                crate::counterparts::constant(&module, &text, self.compiler).ok_or_else(unknown)?.literal_type()
            }
            _ => return writer_type(value).filter(|_| self.interop.is_speculative.get()).map(|it| it.0).ok_or(text),
        };
        self.interop.known.borrow_mut().insert(value.as_ptr().addr(), (value.clone().unbind(), ty));
        Ok(ty)
    }

    fn observe_stand_in(&mut self, value: &Bound<'py, PyAny>) -> Option<Observed> {
        let StandIn { class, constants, values } = StandIn::of(value)?;
        let mut observe = || {
            let mut fields = Vec::new();
            for (at, field) in constants.iter().chain(&values).enumerate() {
                let ty = self.observe(field)?;
                fields.push(if at < constants.len() { self.as_literal(field, ty) } else { ty });
            }
            Ok(Type::record(class.as_str(), fields))
        };
        Some(observe())
    }

    fn observe_function(
        &mut self,
        function: &Bound<'py, PyAny>,
        decorator: Option<Name>,
        has_typed_locals: bool,
    ) -> Observed {
        let plain = self.function_type(function, has_typed_locals, false)?;
        let decorated = decorator.map(|decorator| self.interop.functions.decorate(plain, decorator, self.compiler));
        decorated.unwrap_or(Ok(plain)).map_err(|error| self.fail(error))
    }

    /// The type of a plain function. With `is_frozen`, the numbers and strings that it captures become constants.
    pub fn function_type(&mut self, function: &Bound<'py, PyAny>, has_typed_locals: bool, is_frozen: bool) -> Observed {
        if !is_function(function) {
            return Err("not a plain function".into());
        }
        let found = self.interop.define(function, has_typed_locals, self.compiler).map_err(|error| self.fail(error))?;
        let values = found.environment(function).ok_or("a function whose defaults have been replaced")?;
        // A nested function's defaults are not made constants, or each function that a factory returns would be
        // compiled anew.
        let is_nested = function.getattr("__qualname__").is_ok_and(|name| name.to_string().contains("<locals>"));
        let mut env = Vec::new();
        for (at, value) in values.iter().enumerate() {
            let Some(value) = value else {
                env.push(Type::unbound());
                continue;
            };
            let ty = match self.observe(value) {
                Ok(ty) => ty,
                // A capture may be opaque because compiled code checks each read of one. It does not check parameters,
                // so a default may not.
                Err(what) if at < found.defined.captures.len() => opaque(&what),
                Err(what) => return Err(format!("a function with {what} for a default")),
            };
            let ty = self.with_vars(ty);
            let is_constant = is_frozen || at >= found.defined.captures.len() && !is_nested;
            env.push(if is_constant { self.as_literal(value, ty) } else { ty });
        }
        let function =
            FunctionType { code: found.defined.code, name: found.defined.name, options: Options::default(), env };
        Ok(TypeKind::Function(function).into())
    }

    fn fail(&mut self, error: Diagnostic) -> String {
        let is_limit = error.kind == ErrorKind::UnsupportedError;
        let description =
            format!("a function with a problem ({})", if is_limit { error.message.clone() } else { error.to_string() });
        self.failure = Some(error);
        description
    }
}

/// Whether a value is a number or a tuple of numbers of this type. That is faster to check than to find its type.
fn is_plainly(value: &Bound<'_, PyAny>, ty: Type) -> bool {
    match ty.kind() {
        &TypeKind::Python(scalar) => import_number(value, scalar).is_some(),
        TypeKind::Tuple(types) => value.cast_exact::<PyTuple>().is_ok_and(|tuple| {
            tuple.len() == types.len() && tuple.iter().zip(types).all(|(item, &ty)| is_plainly(&item, ty))
        }),
        _ => false,
    }
}

/// The type that holds the values of both types. Unlike the compiler's join, it may widen containers, since those are
/// copied.
pub fn join(a: Type, b: Type) -> Type {
    let mut variants = a.variants().to_vec();
    for &new in b.variants() {
        match variants.iter().enumerate().find_map(|(at, &old)| Some((at, merge(old, new)?))) {
            Some((at, merged)) => variants[at] = merged,
            None => variants.push(new),
        }
    }
    variants.sort();
    variants.dedup();
    Type::union(variants)
}

fn merge(a: Type, b: Type) -> Option<Type> {
    match (a.kind(), b.kind()) {
        _ if a == b => Some(a),
        (&TypeKind::Array(x), &TypeKind::Array(y)) => {
            let [x, y] =
                [x, y].map(|it| ArrayType { order: Order::Any, is_permuted: x.is_permuted || y.is_permuted, ..it });
            (x == y).then(|| TypeKind::Array(x).into())
        }
        _ if are_alike(a, b) => {
            let mut others = b.kind().children().iter();
            Some(a.map_children(|child| join(child, *others.next().expect("they have as many"))))
        }
        _ => None,
    }
}

/// Whether both are tuples of one length or containers of one class.
fn are_alike(a: Type, b: Type) -> bool {
    match (a.kind(), b.kind()) {
        (TypeKind::Tuple(xs), TypeKind::Tuple(ys)) => xs.len() == ys.len(),
        (TypeKind::Record { class: x, .. }, TypeKind::Record { class: y, .. }) => x == y && *x == "vartuple",
        _ => ContainerKind::of_type(a).is_some() && ContainerKind::of_type(a) == ContainerKind::of_type(b),
    }
}

/// Whether a value that was seen to have the type `seen` can cross as `wide` too.
pub fn covers(wide: Type, seen: Type) -> bool {
    let is_covered =
        |&seen: &Type| matches!(seen.kind(), TypeKind::Var(_)) || wide.variants().iter().any(|&it| covers(it, seen));
    match () {
        _ if wide == seen || matches!(seen.kind(), TypeKind::Var(_)) => true,
        _ if wide.is_union() => seen.variants().iter().all(is_covered),
        _ => {
            are_alike(wide, seen)
                && wide.kind().children().iter().zip(seen.kind().children()).all(|(&a, &b)| covers(a, b))
        }
    }
}
