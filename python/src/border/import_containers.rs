//! Copies lists, dicts, sets and deques in. The order of their fields here is that of the prelude's classes.

use jitpad_ir::{Scalar, Type, TypeKind};
use jitpad_runtime::{Owned, Shape, TypedValue};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::ContainerKind;
use super::containers::ListLayout;
use super::crossing::{CopiedContainer, Imported};
use super::import::Importer;
use super::plans::can_be_key;
use super::scalars::numbers;

impl<'py> Importer<'_, 'py> {
    pub(super) fn import_container(
        &mut self,
        original: &Bound<'py, PyAny>,
        kind: ContainerKind,
        ty: Type,
    ) -> Option<Imported> {
        if let Some(copy) = self.crossing.copy_of(original) {
            return (copy.ty() == ty).then_some(copy);
        }
        let copy = self.copy(original, kind, ty)?;
        self.crossing.note_copy(original, &copy);
        self.crossing.containers.push(CopiedContainer {
            original: original.clone(),
            kind,
            copy: copy.clone(),
            may_change: self.may_change,
            length: 0,
            before: Default::default(),
        });
        Some(copy)
    }

    /// Copies a container's items into a native container. `original` may be any list if the kind is `List`.
    pub(super) fn copy(&mut self, original: &Bound<'py, PyAny>, kind: ContainerKind, ty: Type) -> Option<Imported> {
        if let Some(layout) = self.crossing.list_layout(ty, self.compiler) {
            return self.copy_list(original.cast().ok()?, layout).map(|list| self.keep(ty, list));
        }
        let py = original.py();
        let contents = self.compiler.contents_of(ty)?;
        let types = contents.items()?;
        let none = PyList::empty(py);
        let values = if kind.is_set() { none.clone() } else { kind.values(original) };
        let count = original.len().ok()?;
        let int = |number: usize| TypedValue::scalar(Type::int(), number as u64);
        let is_hashed = count > 0 && (kind.is_mapping() || kind.is_set());
        (!is_hashed || can_be_key(ty.kind().children()[0], &self.interop.classes, self.compiler)).then_some(())?;
        let fields = match kind {
            ContainerKind::List => unreachable!("it has a layout"),
            ContainerKind::Deque => {
                let limit: Option<usize> = original.getattr(intern!(py, "maxlen")).ok()?.extract().ok()?;
                let capacity = if count == 0 { 0 } else { count.next_power_of_two() };
                vec![
                    int(count),
                    int(0),
                    int(limit.unwrap_or(usize::MAX)),
                    self.buffer(types[3], &values, capacity)?,
                    int(0),
                ]
            }
            ContainerKind::Set | ContainerKind::FrozenSet => self.set_fields(original, types)?,
            ContainerKind::Dict | ContainerKind::DefaultDict | ContainerKind::Counter => {
                let mut fields = vec![int(count), int(count), int(0), self.buffer(types[3], &none, 0)?];
                fields.push(self.buffer(types[4], &none, count)?);
                fields.push(self.buffer(types[5], &ContainerKind::keys(original), count)?);
                fields.push(self.buffer(types[6], &values, count)?);
                fields.extend([int(0), int(0)]);
                if let Some(&factory) = types.get(9) {
                    fields.push(self.import(&original.getattr(intern!(py, "default_factory")).ok()?, factory)?);
                }
                fields
            }
        };
        let object = Owned::zeroed(Shape::of(contents), 1).ok()?;
        // SAFETY: the object is new, and was made for one tuple of these fields.
        unsafe { TypedValue::aggregate(contents, fields.into_iter()).store(object.as_object(), 0) };
        let copy = self.keep(ty, object);
        if is_hashed {
            self.crossing.unindexed.push(copy.clone());
        }
        Some(copy)
    }

    fn copy_list(&mut self, items: &Bound<'py, PyList>, layout: ListLayout) -> Option<Owned> {
        let count = items.len();
        let buffer = self.elements(layout.element, layout.buffer, items, count)?;
        let list = Owned::zeroed(layout.shape, 1).ok()?;
        // SAFETY: see `ListLayout`. The list takes over the buffer's count.
        unsafe { list.as_object().data().cast::<[usize; 2]>().write([count, buffer.into_address()]) };
        Some(list)
    }

    /// Makes a buffer of `capacity` elements that starts with these items.
    fn buffer(&mut self, ty: Type, items: &Bound<'py, PyList>, capacity: usize) -> Option<Imported> {
        let element = ty.kind().children()[0];
        self.elements(element, Shape::of(element), items, capacity).map(|buffer| self.keep(ty, buffer))
    }

    /// `shape` is that of `element`.
    fn elements(
        &mut self,
        element: Type,
        shape: &'static Shape,
        items: &Bound<'py, PyList>,
        capacity: usize,
    ) -> Option<Owned> {
        (items.len() <= capacity).then_some(())?;
        let buffer = if capacity == 0 { Owned::empty() } else { Owned::zeroed(shape, capacity).ok()? };
        let data = buffer.as_object().data();
        let count = match *element.kind() {
            // Most large lists hold plain numbers, so those get a fast path.
            TypeKind::Python(Scalar::Bool) => {
                // SAFETY: each index is below the capacity, and an element is one byte.
                numbers(items, Scalar::Bool, |at, bits| unsafe { data.add(at).write(bits as u8) })
            }
            TypeKind::Python(scalar) => {
                // SAFETY: each index is below the capacity, and an element is one word.
                numbers(items, scalar, |at, bits| unsafe { data.cast::<u64>().add(at).write(bits) })
            }
            _ => {
                let width = buffer.as_object().width();
                let was_stored = std::mem::replace(&mut self.is_stored, true);
                // SAFETY: the index is below the capacity, and the buffer was made for this type.
                let import =
                    |(at, item): &(usize, _)| unsafe { self.import_to(item, element, data.add(at * width)) }.is_some();
                let count = items.iter().take(capacity).enumerate().take_while(import).count();
                self.is_stored = was_stored;
                count
            }
        };
        (count == items.len()).then_some(buffer)
    }
}
