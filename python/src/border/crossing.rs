//! The record of all that has crossed the border for one call.

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use jitpad_compiler::Compiler;
use jitpad_ir::{ArrayType, Type, TypeKind, UserClass};
use jitpad_runtime::{Object, Owned, Str, TypedValue};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::ContainerKind;
use super::arrays::{Array, data};
use super::containers::ListLayout;
use super::plans::{Plan, Plans};
use crate::classes::Classes;
use crate::decorated::Decorated;

/// A value that has been imported. Its objects belong to a [`Crossing`], or to a proxy that the call's arguments keep
/// alive. The crossing stores such values itself, so no lifetime can express that: do not use one after its crossing
/// ends.
pub type Imported = TypedValue<'static>;

/// What tells one native value from another, without keeping it alive.
pub type Identity = (Type, SmallVec<[u64; 6]>);

/// What values cross the border for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A plain call, which cannot take instances of the user's classes.
    Call,
    Transaction {
        copying_deadline: Option<Instant>,
    },
}

/// All that has crossed the border for one call. It keeps the imported values alive.
pub struct Crossing<'py> {
    pub py: Python<'py>,
    /// Whether the call is a transaction. If so, a value may cross only if it can be rolled back and written back
    /// exactly.
    pub(super) is_speculative: bool,
    pub(super) objects: SmallVec<[Owned; 4]>,
    pub arrays: SmallVec<[BorrowedArray<'py>; 4]>,
    pub(super) containers: Vec<CopiedContainer<'py>>,
    pub(super) instances: Vec<CopiedInstance<'py>>,
    /// The contents that the instances which may change had before the call, one after another.
    pub(super) contents_before: Vec<u8>,
    /// Which attributes cross. Without plans, no instance can.
    pub plans: Option<Rc<Plans>>,
    /// When to give up copying instances, and whether that has happened.
    pub copying_deadline: Option<Instant>,
    pub is_overdue: bool,
    /// The plans of the classes that have been found unchanged during this crossing.
    pub(super) checked: FxHashMap<UserClass, Option<Rc<Plan>>>,
    /// The native copies of Python's containers, instances and generators, keyed by the address of the Python object.
    pub(super) copies: FxHashMap<usize, (Type, Object<'static>)>,
    /// The strings that have been copied in, each with the address of its copy.
    pub(super) strings: Vec<(usize, Bound<'py, PyAny>)>,
    /// The Python object that each native container, instance and string stands for, by address, and the same for other
    /// values. These are filled when the first such value is exported.
    pub(super) twins: FxHashMap<usize, Bound<'py, PyAny>>,
    pub(super) originals: FxHashMap<Identity, Bound<'py, PyAny>>,
    /// How the lists of each type are laid out.
    pub(super) lists: FxHashMap<Type, ListLayout>,
    /// The owners of the native buffers that Python already had before the call.
    pub(super) exported_owners: FxHashSet<u64>,
    /// The base object that keeps each exported native buffer alive, keyed by the address of the buffer's owner.
    pub(super) bases: FxHashMap<u64, Bound<'py, PyAny>>,
    pub(super) functions: Vec<(Imported, Bound<'py, PyAny>)>,
    /// NumPy's generators, each with the native generator that continues from its state.
    pub(super) generators: Vec<(Bound<'py, PyAny>, Imported)>,
    /// Python's files that the call may write, other than `sys.stdout`. They are numbered from 1.
    pub writers: Vec<Bound<'py, PyAny>>,
    /// The dicts and sets whose hash tables are still to be built, inner ones first.
    pub unindexed: Vec<Imported>,
    /// See [`jitpad_compiler::Footprint::whole_views`].
    pub whole_views: Vec<(Type, u8)>,
    /// See [`jitpad_compiler::Footprint::ordered_sets`].
    pub ordered_sets: Vec<Type>,
}

/// A NumPy array that compiled code has been given by reference.
pub struct BorrowedArray<'py> {
    pub array: Array<'py>,
    pub value: Imported,
    pub may_change: bool,
    /// Whether NumPy does not own the memory, so that another array may reach it through an unrelated base.
    pub(super) is_foreign: bool,
}

/// A container that has been copied in.
pub struct CopiedContainer<'py> {
    pub original: Bound<'py, PyAny>,
    pub kind: ContainerKind,
    pub copy: Imported,
    pub may_change: bool,
    /// If it may change, its length before the call. `before` then holds the bytes of its keys and of its values,
    /// unless it is a list of numbers. That is compared with the original instead, to save memory.
    pub length: usize,
    pub before: [Vec<u8>; 2],
}

/// An instance that has been copied in.
pub struct CopiedInstance<'py> {
    pub original: Bound<'py, PyAny>,
    pub copy: Imported,
    pub plan: Rc<Plan>,
    pub may_change: bool,
}

impl<'py> Crossing<'py> {
    pub fn new(py: Python<'py>, is_speculative: bool) -> Self {
        Crossing {
            py,
            is_speculative,
            objects: SmallVec::new(),
            arrays: SmallVec::new(),
            containers: Vec::new(),
            instances: Vec::new(),
            contents_before: Vec::new(),
            plans: None,
            copying_deadline: None,
            is_overdue: false,
            checked: FxHashMap::default(),
            copies: FxHashMap::default(),
            strings: Vec::new(),
            twins: FxHashMap::default(),
            originals: FxHashMap::default(),
            lists: FxHashMap::default(),
            exported_owners: FxHashSet::default(),
            bases: FxHashMap::default(),
            functions: Vec::new(),
            generators: Vec::new(),
            writers: Vec::new(),
            unindexed: Vec::new(),
            ordered_sets: Vec::new(),
            whole_views: Vec::new(),
        }
    }

    /// How instances of a class cross. Returns `None` if they cannot, or the class has changed.
    pub(super) fn plan(&mut self, class: UserClass, classes: &Classes, compiler: &Compiler) -> Option<Rc<Plan>> {
        let find = || {
            self.plans.as_ref()?.of(self.py, class, classes, compiler).filter(|plan| plan.class.is_unchanged(self.py))
        };
        self.checked.entry(class).or_insert_with(find).clone()
    }

    /// Whether the instances that have been copied in are still laid out as their classes are.
    pub fn fits_classes(&self, compiler: &Compiler) -> bool {
        self.checked.values().flatten().all(|plan| compiler.types.instance_contents(plan.class.class) == plan.contents)
    }

    /// How lists of this type are laid out. Returns `None` for any other type.
    pub(super) fn list_layout(&mut self, ty: Type, compiler: &mut Compiler) -> Option<ListLayout> {
        matches!(ty.kind(), TypeKind::Object { class, .. } if *class == "list").then_some(())?;
        Some(*self.lists.entry(ty).or_insert_with(|| ListLayout::of(ty, compiler)))
    }

    /// The copy of a Python object, if it has one.
    pub(super) fn copy_of(&self, original: &Bound<'py, PyAny>) -> Option<Imported> {
        self.copies.get(&original.as_ptr().addr()).map(|&(ty, object)| TypedValue::reference(ty, object))
    }

    pub(super) fn note_copy(&mut self, original: &Bound<'py, PyAny>, copy: &Imported) {
        self.copies.insert(original.as_ptr().addr(), (copy.ty(), copy.object_at(0)));
    }

    /// The Python object that a native container, instance or string stands for, if there is one yet.
    pub(super) fn twin(&mut self, object: Object<'_>) -> Option<Bound<'py, PyAny>> {
        if self.twins.is_empty() {
            let containers = self.containers.iter().map(|it| (&it.copy, &it.original));
            let all = containers.chain(self.instances.iter().map(|it| (&it.copy, &it.original)));
            self.twins.extend(all.map(|(copy, original)| (copy.words()[0] as usize, original.clone())));
        }
        if !self.strings.is_empty() && Str::of(object).is_some() {
            self.twins.extend(self.strings.drain(..));
        }
        self.twins.get(&object.address()).cloned()
    }

    /// Whether a function with `nogil=True` has crossed.
    pub fn has_nogil_function(&self) -> bool {
        self.functions.iter().any(|(_, it)| it.cast::<Decorated>().is_ok_and(|it| it.get().nogil))
    }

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

impl BorrowedArray<'_> {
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
