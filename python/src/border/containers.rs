//! Makes and reads the library's containers. The order of their fields here is that of the prelude's classes.

use jitpad_compiler::Compiler;
use jitpad_ir::{Scalar, Type, TypeKind};
use jitpad_runtime::{Leaves, Object, Owned, Shape};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::import::numbers;
use super::{Importer, Kind};

/// The mark of an entry that has been removed. In a set, one that has never been used has zero.
const REMOVED: u64 = 1 << 63;

/// A container that has been copied in.
pub struct Copied<'py> {
    pub original: Bound<'py, PyAny>,
    pub kind: Kind,
    pub copy: Leaves,
    pub may_change: bool,
    /// If so, its length and the bytes of its keys and of its values before the call.
    pub length: usize,
    pub before: [Vec<u8>; 2],
}

/// The elements of one of a container's buffers, in Python's order.
pub struct Column {
    pub element: Type,
    buffer: Option<Object>,
    count: usize,
    /// Where each is, unless they follow one another from `start` on.
    start: usize,
    positions: Option<Vec<usize>>,
}

impl Column {
    pub fn len(&self) -> usize {
        self.count
    }

    fn position(&self, index: usize) -> usize {
        assert!(index < self.count);
        self.positions.as_ref().map_or(self.start + index, |positions| positions[index])
    }

    pub fn get(&self, index: usize) -> Leaves {
        // SAFETY: the container's fields say that this element is in use.
        unsafe { Leaves::element(self.buffer.expect("it has elements"), self.position(index), self.element) }
    }

    /// Without its first elements.
    pub fn starting_at(mut self, skipped: usize) -> Column {
        self.count -= skipped;
        match &mut self.positions {
            Some(positions) => drop(positions.drain(..skipped)),
            None => self.start += skipped,
        }
        self
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Leaves> {
        (0..self.count).map(|index| self.get(index))
    }

    pub fn width(&self) -> usize {
        self.element.layout().size as usize
    }

    /// The bytes of all the elements, one after the other.
    pub fn bytes(&self) -> std::borrow::Cow<'_, [u8]> {
        let Some(buffer) = self.buffer else { return Vec::new().into() };
        // SAFETY: a buffer's elements are all initialised, and no compiled code is running.
        let all = unsafe { std::slice::from_raw_parts(buffer.data(), buffer.length() * buffer.width()) };
        match &self.positions {
            None => all[self.start * self.width()..][..self.count * self.width()].into(),
            Some(positions) => positions
                .iter()
                .flat_map(|at| &all[at * self.width()..][..self.width()])
                .copied()
                .collect::<Vec<_>>()
                .into(),
        }
    }
}

pub fn fields_of(container: &Leaves, compiler: &mut Compiler) -> Vec<Leaves> {
    let contents = compiler.contents_of(container.ty()).expect("a container has fields");
    let object = container.object().expect("a container is a reference");
    // SAFETY: an object's one element is the tuple of its fields.
    unsafe { Leaves::element(object, 0, contents) }.fields().expect("it is a tuple")
}

/// A container's keys and its values. Only a mapping has keys.
pub fn columns(container: &Leaves, kind: Kind, compiler: &mut Compiler) -> [Column; 2] {
    let fields = fields_of(container, compiler);
    let int = |at: usize| fields[at].words()[0] as usize;
    let column = |at: usize, positions| Column {
        element: fields[at].ty().kind().children()[0],
        buffer: fields[at].object(),
        count: int(0),
        start: 0,
        positions,
    };
    let in_use = |marks: usize, end: usize, unused: u64| {
        let marks = Column { count: end, ..column(marks, None) };
        Some((0..end).filter(|&at| ![unused, REMOVED].contains(&marks.get(at).words()[0])).collect())
    };
    let capacity = |at: usize| fields[at].object().map_or(0, Object::length);
    let no_keys = Column { element: Type::none(), buffer: None, count: 0, start: 0, positions: None };
    match kind {
        Kind::List => [no_keys, column(1, None)],
        Kind::Deque => [no_keys, column(3, Some((0..int(0)).map(|at| (int(1) + at) % capacity(3)).collect()))],
        Kind::Set | Kind::FrozenSet => [no_keys, column(4, in_use(3, capacity(3), 0))],
        Kind::Dict | Kind::DefaultDict | Kind::Counter => {
            let positions = if int(0) == int(1) { None } else { in_use(4, int(1), REMOVED) };
            [column(5, positions.clone()), column(6, positions)]
        }
    }
}

impl<'py> Importer<'_, 'py> {
    pub(super) fn import_container(&mut self, original: &Bound<'py, PyAny>, kind: Kind, ty: Type) -> Option<Leaves> {
        if let Some(twin) = self.crossing.twins.get(&original.as_ptr().addr()).cloned() {
            return (twin.ty() == ty).then_some(twin);
        }
        let copy = self.copy(original, kind, ty)?;
        self.crossing.twins.insert(original.as_ptr().addr(), copy.clone());
        self.crossing.containers.push(Copied {
            original: original.clone(),
            kind,
            copy: copy.clone(),
            may_change: self.may_change,
            length: 0,
            before: Default::default(),
        });
        Some(copy)
    }

    /// A native container with the same items. `original` may be any list if the kind is `List`.
    pub(super) fn copy(&mut self, original: &Bound<'py, PyAny>, kind: Kind, ty: Type) -> Option<Leaves> {
        let py = original.py();
        let contents = self.compiler.contents_of(ty)?;
        let types = contents.items()?;
        let values = kind.values(original);
        let count = values.len();
        let int = |number: usize| Leaves::scalar(Type::int(), number as u64);
        let none = PyList::empty(py);
        let fields = match kind {
            Kind::List => vec![int(count), self.buffer(types[1], &values, count)?],
            Kind::Deque => {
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
            Kind::Set | Kind::FrozenSet => {
                vec![int(0), int(0), int(0), self.buffer(types[3], &none, 0)?, self.buffer(types[4], &values, count)?]
            }
            Kind::Dict | Kind::DefaultDict | Kind::Counter => {
                let mut fields = vec![int(count), int(count), int(0), self.buffer(types[3], &none, 0)?];
                fields.push(self.buffer(types[4], &none, count)?);
                fields.push(self.buffer(types[5], &Kind::keys(original), count)?);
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
        unsafe { Leaves::aggregate(contents, fields.into_iter()).store(*object, 0) };
        let copy = self.keep(ty, object);
        if count > 0 && (kind.is_mapping() || kind.is_set()) {
            self.crossing.unindexed.push(copy.clone());
        }
        Some(copy)
    }

    /// A buffer that starts with these items.
    fn buffer(&mut self, ty: Type, items: &Bound<'py, PyList>, capacity: usize) -> Option<Leaves> {
        let element = ty.kind().children()[0];
        let buffer = Owned::zeroed(Shape::of(element), capacity).ok()?;
        (items.len() <= capacity).then_some(())?;
        let data = buffer.data();
        match *element.kind() {
            // Most large lists are of these.
            TypeKind::Python(scalar) => {
                let count = match scalar {
                    // SAFETY: each index is below the capacity, and an element is one byte.
                    Scalar::Bool => numbers(items, scalar, |at, bits| unsafe { data.add(at).write(bits as u8) }),
                    // SAFETY: likewise, but it is one word.
                    _ => numbers(items, scalar, |at, bits| unsafe { data.cast::<u64>().add(at).write(bits) }),
                };
                (count == items.len()).then_some(())?;
            }
            _ => {
                let items = items.iter().take(capacity).enumerate();
                let was_stored = std::mem::replace(&mut self.is_stored, true);
                // SAFETY: the index is below the capacity, and the value has the buffer's element type.
                let stored = { items }
                    .try_for_each(|(at, item)| self.import(&item, element).map(|it| unsafe { it.store(*buffer, at) }));
                self.is_stored = was_stored;
                stored?;
            }
        }
        Some(self.keep(ty, buffer))
    }
}
