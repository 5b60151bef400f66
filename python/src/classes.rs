//! The user's Python classes that the compiler has been told of.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::rc::Rc;

use jitpad_compiler::{ClassDefinition, Compiler, REFUSED_METHODS, can_be_extended};
use jitpad_ir::{Name, UserClass};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCFunction, PyDict, PyList, PyString, PyTuple, PyType};
use pyo3::{ffi, intern};
use rustc_hash::FxHashMap;

use crate::bridge;

#[derive(Default)]
pub struct Classes {
    /// By the address of the Python class. An entry is replaced if the class changes in a way that its guard sees.
    by_address: RefCell<FxHashMap<usize, Rc<HostClass>>>,
    by_class: RefCell<FxHashMap<UserClass, Rc<HostClass>>>,
    by_scope: RefCell<FxHashMap<Name, Rc<HostClass>>>,
}

/// A Python class, and how its instances are stored.
pub struct HostClass {
    pub class: UserClass,
    pub python: Py<PyType>,
    /// The class's own attributes. Python caches lookups in it, so it must only be read.
    pub namespace: Py<PyDict>,
    /// For a name: what the class had there when it was described, and what compiled code sees instead.
    pub substitutes: FxHashMap<Name, Substitution>,
    /// The attributes that an instance keeps in `__slots__`, and as the items of a tuple.
    pub slots: Vec<Name>,
    pub items: Vec<Name>,
    pub has_dict: bool,
    pub is_tuple: bool,
    /// Whether it is an exception class. Its instances cannot cross, because Python keeps parts of them to itself.
    pub is_error: bool,
    pub keys: Keys,
    /// The names that instances have been seen to have in their dicts, and that the class itself does not have.
    seen_names: RefCell<Vec<(Name, Py<PyString>)>>,
    ancestors: Vec<Rc<HostClass>>,
    mro: Py<PyAny>,
    qualified_name: Py<PyString>,
    is_abstract: bool,
    /// The entries of the namespace that the description relies on, and that compiled code does not check itself.
    fixed: Vec<(Py<PyString>, Option<Py<PyAny>>)>,
}

/// An original and its replacement. `None` stands for a name that is not there.
pub type Substitution = [Option<Py<PyAny>>; 2];

/// How instances are hashed and compared.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Keys {
    Identity,
    /// By their attributes, as those of a tuple or a frozen dataclass.
    Value,
    /// By the user's methods, which must not run while a value crosses.
    Custom,
}

/// See `Description` in `_classes.py`.
#[derive(FromPyObject)]
struct Description<'py> {
    ancestors: Vec<Bound<'py, PyType>>,
    library_base: String,
    error: Option<String>,
    abstract_methods: Vec<String>,
    slots: Vec<String>,
    items: Vec<String>,
    has_dict: bool,
    keys: String,
    substitutes: Bound<'py, PyDict>,
}

impl Classes {
    pub fn of(&self, class: UserClass) -> Option<Rc<HostClass>> {
        self.by_class.borrow().get(&class).cloned()
    }

    pub fn with_scope(&self, scope: Name) -> Option<Rc<HostClass>> {
        self.by_scope.borrow().get(&scope).cloned()
    }

    /// Tells the compiler of a class, unless that has been done. Returns `None` if it cannot be compiled.
    pub fn find(&self, python: &Bound<'_, PyType>, compiler: &mut Compiler) -> PyResult<Option<Rc<HostClass>>> {
        let known = self.by_address.borrow().get(&python.as_ptr().addr()).cloned();
        if let Some(known) = known.filter(|known| known.is_unchanged(python.py())) {
            return Ok(Some(known));
        }
        let description = bridge::ask(python.py(), "describe_class", (python, REFUSED_METHODS))?;
        let Some(description) = description.extract::<Option<Description<'_>>>()? else { return Ok(None) };
        let ancestors = description.ancestors.iter().map(|it| self.find(it, compiler));
        let Some(ancestors) = ancestors.collect::<PyResult<Option<Vec<_>>>>()? else { return Ok(None) };
        let Some(definition) = definition_of(python, &description, &ancestors)? else { return Ok(None) };
        let class = compiler.types.classes.add(python.name()?.to_str()?.into(), definition);
        let new = Rc::new(HostClass::new(class, python, description, ancestors)?);
        self.by_address.borrow_mut().insert(python.as_ptr().addr(), new.clone());
        self.by_class.borrow_mut().insert(class, new.clone());
        self.by_scope.borrow_mut().insert(compiler.types.classes.definition(class).scope, new.clone());
        Ok(Some(new))
    }
}

fn names(texts: &[String]) -> Vec<Name> {
    texts.iter().map(|text| Name::new(text)).collect()
}

fn definition_of(
    python: &Bound<'_, PyType>,
    description: &Description<'_>,
    ancestors: &[Rc<HostClass>],
) -> PyResult<Option<ClassDefinition>> {
    let error = description.error.as_ref().map(|name| name.parse().ok().filter(|&kind| can_be_extended(kind)));
    if error == Some(None) {
        return Ok(None);
    }
    let abc = python.py().import("abc")?.getattr("ABC")?;
    Ok(Some(ClassDefinition {
        mro: ancestors.iter().map(|ancestor| ancestor.class).collect(),
        library_base: description.library_base.as_str().into(),
        error: error.flatten(),
        checks_abstract_methods: python.is_subclass(&abc)?,
        abstract_methods: names(&description.abstract_methods),
        slots: (!description.has_dict).then(|| [names(&description.slots), names(&description.items)].concat()),
        ..ClassDefinition::new(python.module()?.to_str()?.into(), python.qualname()?.to_str()?.into())
    }))
}

impl HostClass {
    fn new(
        class: UserClass,
        python: &Bound<'_, PyType>,
        description: Description<'_>,
        ancestors: Vec<Rc<HostClass>>,
    ) -> PyResult<HostClass> {
        let py = python.py();
        let namespace = bridge::ask(py, "namespace_of", (python,))?.cast_into::<PyDict>()?;
        let absent = bridge::ask(py, "absent", ())?;
        let mut substitutes = FxHashMap::default();
        for (name, pair) in &description.substitutes {
            let pair: [Bound<'_, PyAny>; 2] = pair.extract()?;
            substitutes.insert(Name::new(name.extract()?), pair.map(|it| (!it.is(&absent)).then(|| it.unbind())));
        }
        let mut fixed = Vec::new();
        for name in REFUSED_METHODS.iter().chain(&["__eq__", "__hash__", "__abstractmethods__"]) {
            fixed.push((PyString::intern(py, name).unbind(), namespace.get_item(name)?.map(Bound::unbind)));
        }
        Ok(HostClass {
            class,
            python: python.clone().unbind(),
            substitutes,
            slots: names(&description.slots),
            items: names(&description.items),
            has_dict: description.has_dict,
            is_tuple: description.library_base == "NamedTuple",
            is_error: description.error.is_some(),
            keys: description.keys.parse().unwrap_or(Keys::Custom),
            seen_names: RefCell::default(),
            ancestors,
            mro: python.getattr(intern!(py, "__mro__"))?.unbind(),
            qualified_name: python.qualname()?.unbind(),
            is_abstract: namespace.contains("_abc_impl")?,
            namespace: namespace.unbind(),
            fixed,
        })
    }

    /// Whether the class still fits its description. Its other members are guarded as globals are.
    pub fn is_unchanged(&self, py: Python<'_>) -> bool {
        let python = self.python.bind(py);
        let is_same = |(name, old): &(Py<PyString>, Option<Py<PyAny>>)| {
            let now = self.namespace.bind(py).get_item(name).ok().flatten();
            now.map(|it| it.as_ptr()) == old.as_ref().map(Py::as_ptr)
        };
        let has_virtual_subclasses = || bridge::ask(py, "has_virtual_subclasses", (python,))?.is_truthy();
        self.fixed.iter().all(is_same)
            && python.getattr(intern!(py, "__mro__")).is_ok_and(|mro| mro.is(&self.mro))
            && python.qualname().is_ok_and(|name| name.is(&self.qualified_name))
            && python.name().is_ok_and(|name| name == self.class.name.as_str())
            && !(self.is_abstract && has_virtual_subclasses().unwrap_or(true))
            && self.ancestors.iter().all(|ancestor| ancestor.is_unchanged(py))
    }

    /// Visits the attributes of an instance, in the order in which Python has them.
    pub fn for_each_attribute<'py>(
        &self,
        instance: &Bound<'py, PyAny>,
        mut visit: impl FnMut(Name, Bound<'py, PyAny>) -> Option<()>,
    ) -> Option<()> {
        for (at, &name) in self.items.iter().enumerate() {
            visit(name, instance.cast::<PyTuple>().ok()?.get_item(at).ok()?)?;
        }
        for &name in &self.slots {
            if let Some(value) = plain_attribute(instance, &PyString::intern(instance.py(), &name)) {
                visit(name, value)?;
            }
        }
        for (name, value) in self.dict_of(instance).into_iter().flatten() {
            visit(Name::new(name.extract().ok()?), value)?;
        }
        Some(())
    }

    /// The attributes of an instance, in the order in which the class's instances have first had them.
    ///
    /// Asking for an instance's dict makes CPython create one, which slows down code that also meets instances without.
    /// So the names seen so far are tried first, and they are enough if they account for all that the instance holds.
    pub fn attributes<'py>(&self, instance: &Bound<'py, PyAny>) -> Vec<(Name, Bound<'py, PyAny>)> {
        let py = instance.py();
        let look_up = |(name, text): &(Name, Py<PyString>)| Some((*name, plain_attribute(instance, text.bind(py))?));
        let mut found: Vec<_> = self.seen_names.borrow().iter().filter_map(look_up).collect();
        let addresses = found.iter().map(|(_, value)| value.as_ptr()).chain([instance.get_type_ptr().cast()]);
        if self.slots.is_empty() && !self.is_tuple && addresses.fold(Tally::default(), Tally::add) == held_by(instance)
        {
            return found;
        }
        found.clear();
        self.for_each_attribute(instance, |name, value| {
            found.push((name, value));
            Some(())
        });
        let mut seen = self.seen_names.borrow_mut();
        for &(name, _) in &found {
            let text = PyString::intern(py, &name);
            let is_member = |class: &HostClass| class.namespace.bind(py).contains(&text).unwrap_or(true);
            if seen.iter().all(|it| it.0 != name) && !is_member(self) && !self.ancestors.iter().any(|it| is_member(it))
            {
                seen.push((name, text.unbind()));
            }
        }
        found
    }

    pub fn dict_of<'py>(&self, instance: &Bound<'py, PyAny>) -> Option<Bound<'py, PyDict>> {
        // SAFETY: the instance is alive, and the call returns a new reference or sets an error.
        let dict = self.has_dict.then(|| unsafe {
            Bound::from_owned_ptr_or_err(
                instance.py(),
                ffi::PyObject_GenericGetDict(instance.as_ptr(), std::ptr::null_mut()),
            )
        })?;
        dict.ok()?.cast_into().ok()
    }
}

/// The number of some objects and the sum of their addresses, by which to compare them in any order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Tally(usize, usize);

impl Tally {
    fn add(self, object: *mut ffi::PyObject) -> Tally {
        Tally(self.0 + 1, self.1.wrapping_add(object.addr()))
    }
}

/// The objects that the garbage collector finds in an instance: its class, and its attributes or their dict.
fn held_by(instance: &Bound<'_, PyAny>) -> Tally {
    unsafe extern "C" fn visit(object: *mut ffi::PyObject, tally: *mut c_void) -> c_int {
        // SAFETY: this is the pointer that is passed below.
        let tally = unsafe { &mut *tally.cast::<Tally>() };
        *tally = tally.add(object);
        0
    }
    let mut tally = Tally::default();
    // SAFETY: the slot holds such a function or null, and the instance is of that type.
    unsafe {
        let slot = ffi::PyType_GetSlot(instance.get_type_ptr(), ffi::Py_tp_traverse);
        if let Some(traverse) = std::mem::transmute::<*mut c_void, Option<ffi::traverseproc>>(slot) {
            traverse(instance.as_ptr(), visit, (&raw mut tally).cast());
        }
    }
    tally
}

/// `object.__new__`. Panics for a tuple or an exception.
pub fn new_instance<'py>(py: Python<'py>, class: &HostClass) -> PyResult<Bound<'py, PyAny>> {
    assert!(!class.is_tuple && !class.is_error);
    let class = class.python.bind(py);
    // SAFETY: `object` has this slot, and no other class that can be compiled has a base with a layout of its own.
    unsafe {
        let slot = ffi::PyType_GetSlot(&raw mut ffi::PyBaseObject_Type, ffi::Py_tp_new);
        let new = std::mem::transmute::<*mut c_void, ffi::newfunc>(slot);
        Bound::from_owned_ptr_or_err(py, new(class.as_type_ptr(), PyTuple::empty(py).as_ptr(), std::ptr::null_mut()))
    }
}

/// `object.__getattribute__`, so the class's `__getattr__` is not asked.
pub fn plain_attribute<'py>(instance: &Bound<'py, PyAny>, name: &Bound<'py, PyString>) -> Option<Bound<'py, PyAny>> {
    static GETATTR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static ABSENT: PyOnceLock<Py<PyList>> = PyOnceLock::new();
    let py = instance.py();
    let absent = ABSENT.get_or_init(py, || PyList::empty(py).unbind());
    let getattr = GETATTR.import(py, "builtins", "getattr").ok().filter(|it| it.is_exact_instance_of::<PyCFunction>());
    // SAFETY: all the objects are alive, and each call returns a new reference or sets an error.
    unsafe {
        let is_plain = ffi::PyType_GetSlot(instance.get_type_ptr(), ffi::Py_tp_getattro)
            == ffi::PyObject_GenericGetAttr as *mut c_void;
        let found = match getattr.filter(|_| is_plain) {
            // Given a default, this makes no exception for a missing attribute, which would take ten times as long.
            Some(it) => {
                let end = std::ptr::null_mut::<ffi::PyObject>();
                ffi::PyObject_CallFunctionObjArgs(it.as_ptr(), instance.as_ptr(), name.as_ptr(), absent.as_ptr(), end)
            }
            None => ffi::PyObject_GenericGetAttr(instance.as_ptr(), name.as_ptr()),
        };
        Bound::from_owned_ptr_or_err(py, found).ok().filter(|found| !found.is(absent))
    }
}

/// `object.__setattr__`.
pub fn set_directly(instance: &Bound<'_, PyAny>, name: &Bound<'_, PyString>, value: &Bound<'_, PyAny>) -> PyResult<()> {
    // SAFETY: all three objects are alive.
    match unsafe { ffi::PyObject_GenericSetAttr(instance.as_ptr(), name.as_ptr(), value.as_ptr()) } {
        0 => Ok(()),
        _ => Err(PyErr::fetch(instance.py())),
    }
}
