//! Reads the library's containers. The order of their fields here is that of the prelude's classes.

use jitpad_compiler::Compiler;
use jitpad_ir::{Type, TypeKind};
use jitpad_runtime::{Object, Shape, TypedValue};

use super::ContainerKind;

/// The mark of a removed entry. In a set, an entry that has never been used has the mark zero.
pub const REMOVED: u64 = 1 << 63;

/// What it takes to make a list of some type. Its object holds its length and then its buffer, in a word each.
#[derive(Clone, Copy)]
pub struct ListLayout {
    pub shape: &'static Shape,
    pub element: Type,
    pub buffer: &'static Shape,
}

impl ListLayout {
    pub fn of(list: Type, compiler: &mut Compiler) -> ListLayout {
        let contents = compiler.contents_of(list).expect("a list has fields");
        let element = list.kind().children()[0];
        assert_eq!(contents.items(), Some(&[Type::int(), TypeKind::Buffer(element).into()][..]));
        ListLayout { shape: Shape::of(contents), element, buffer: Shape::of(element) }
    }
}

/// The elements of one of a container's buffers, in Python's order.
pub struct Column<'a> {
    pub element: Type,
    buffer: Option<Object<'a>>,
    count: usize,
    /// The position of the first element, if the elements are consecutive. Otherwise `positions` lists them all.
    start: usize,
    positions: Option<Vec<usize>>,
}

impl<'a> Column<'a> {
    pub fn len(&self) -> usize {
        self.count
    }

    fn position(&self, index: usize) -> usize {
        assert!(index < self.count);
        self.positions.as_ref().map_or(self.start + index, |positions| positions[index])
    }

    pub fn get(&self, index: usize) -> TypedValue<'a> {
        // SAFETY: the container's fields say that this element is in use.
        unsafe { TypedValue::element(self.buffer.expect("it has elements"), self.position(index), self.element) }
    }

    /// The address of an element.
    pub fn address(&self, index: usize) -> *const u8 {
        self.buffer.expect("it has elements").data().wrapping_add(self.position(index) * self.width())
    }

    /// Drops the first `skipped` elements from the column.
    pub fn starting_at(mut self, skipped: usize) -> Column<'a> {
        self.count -= skipped;
        match &mut self.positions {
            Some(positions) => drop(positions.drain(..skipped)),
            None => self.start += skipped,
        }
        self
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

pub fn fields_of<'a>(container: &TypedValue<'a>, compiler: &mut Compiler) -> Vec<TypedValue<'a>> {
    let contents = compiler.contents_of(container.ty()).expect("a container has fields");
    let object = container.object().expect("a container is a reference");
    // SAFETY: an object's one element is the tuple of its fields.
    unsafe { TypedValue::element(object, 0, contents) }.fields().expect("it is a tuple")
}

/// A container's keys and its values. Only a mapping has keys.
pub fn columns<'a>(container: &TypedValue<'a>, kind: ContainerKind, compiler: &mut Compiler) -> [Column<'a>; 2] {
    let no_keys = Column { element: Type::none(), buffer: None, count: 0, start: 0, positions: None };
    if kind == ContainerKind::List {
        let element = container.ty().kind().children()[0];
        // SAFETY: see `ListLayout`.
        let (count, buffer) = unsafe {
            let [count, buffer] = container.object_at(0).data().cast::<[usize; 2]>().read();
            (count, Object::at(buffer))
        };
        return [no_keys, Column { element, buffer, count, start: 0, positions: None }];
    }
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
    match kind {
        ContainerKind::List => unreachable!("it has been handled"),
        ContainerKind::Deque => [no_keys, column(3, Some((0..int(0)).map(|at| (int(1) + at) % capacity(3)).collect()))],
        ContainerKind::Set | ContainerKind::FrozenSet => [no_keys, column(4, in_use(3, capacity(3), 0))],
        ContainerKind::Dict | ContainerKind::DefaultDict | ContainerKind::Counter => {
            let positions = if int(0) == int(1) { None } else { in_use(4, int(1), REMOVED) };
            [column(5, positions.clone()), column(6, positions)]
        }
    }
}

/// The bytes of an instance's attributes.
pub fn contents_of(object: Object<'_>) -> &[u8] {
    // SAFETY: an instance has one element, which starts out zeroed, and no compiled code is running.
    unsafe { std::slice::from_raw_parts(object.data(), object.width()) }
}
