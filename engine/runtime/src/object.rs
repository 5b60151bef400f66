//! Counted heap objects: a header, then elements of one type.
//!
//! Freeing needs no generated code. The header points to a [`Shape`], which says where in an element the references
//! are, and references that are not in use are null.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::any::Any;
use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use jitpad_ir::{Scalar, Type};
use rustc_hash::FxHashMap;

use crate::parallel::is_sharing;
use crate::routine::{Abi, Returned, routines};
use crate::{Context, Result, memory};

routines![allocate, allocate_bytes, retain, release];

#[repr(C, align(16))]
pub struct Header {
    count: AtomicUsize,
    shape: &'static Shape,
    length: usize,
    /// The bytes in an element. It repeats the shape's, where devices can read it too.
    width: usize,
}

impl Header {
    /// Where the number of elements is.
    pub const LENGTH: u32 = offset_of!(Header, length) as u32;
    /// Where the size of an element is.
    pub const WIDTH: u32 = offset_of!(Header, width) as u32;
    /// Where the elements start.
    pub const SIZE: u32 = size_of::<Header>() as u32;
    /// The count of an object that is never freed, and that threads may share since its count never changes.
    const IMMORTAL: usize = usize::MAX;
}

pub struct Shape {
    width: usize,
    ref_offsets: Vec<u32>,
    /// Whether its objects are strings, which have spare room: for more elements, and if they are long for their hash.
    is_text: bool,
}

/// From this length on, a string remembers its hash.
const LONG_TEXT: usize = 256;

/// The element of a foreign object: any Rust value, such as an exception or a block of device memory.
type Foreign = Box<dyn Any>;
static FOREIGN: Shape = Shape::plain(size_of::<Foreign>());

impl Shape {
    pub(crate) const fn plain(width: usize) -> Shape {
        Shape { width, ref_offsets: Vec::new(), is_text: false }
    }

    pub(crate) const fn text(width: usize) -> Shape {
        Shape { width, ref_offsets: Vec::new(), is_text: true }
    }

    pub fn of(element: Type) -> &'static Shape {
        static SHAPES: LazyLock<Mutex<FxHashMap<Type, &'static Shape>>> = LazyLock::new(Mutex::default);
        let layout = element.layout();
        let make = || {
            &*Box::leak(Box::new(Shape {
                width: layout.size as _,
                ref_offsets: layout.ref_offsets().collect(),
                is_text: false,
            }))
        };
        SHAPES.lock().unwrap_or_else(PoisonError::into_inner).entry(element).or_insert_with(make)
    }

    /// Releases the references in one element.
    ///
    /// # Safety
    /// `element` holds a value of this shape, which owns its references and is not used again.
    pub(crate) unsafe fn release_within(&self, element: *mut u8) {
        for &offset in &self.ref_offsets {
            // SAFETY: the shape says that a reference or null is here.
            release(unsafe { element.add(offset as usize).cast::<Option<Object>>().read() });
        }
    }

    fn allocation(&self, length: usize) -> Option<Layout> {
        let mut bytes = self.width.checked_mul(length)?.checked_add(size_of::<Header>())?;
        if self.is_text {
            // Allocators round up by as much anyway.
            let step = (1 << (bytes.ilog2() - 3)).max(align_of::<Header>());
            bytes = bytes.checked_add(if length >= LONG_TEXT { size_of::<AtomicI64>() } else { 0 })?;
            bytes = bytes.checked_next_multiple_of(step)?;
        }
        Layout::from_size_align(bytes, align_of::<Header>()).ok()
    }
}

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
}

/// The objects that this thread has allocated and not freed, immortal ones aside.
pub fn live_objects() -> isize {
    LIVE.get()
}

/// A reference that someone else keeps alive: for a routine, its caller.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(NonNull<Header>);

impl Object {
    fn header(&self) -> &Header {
        // SAFETY: the object is alive.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The address is zero, or that of a live object.
    pub unsafe fn at(address: usize) -> Option<Object> {
        NonNull::new(std::ptr::with_exposed_provenance_mut(address)).map(Object)
    }

    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn length(self) -> usize {
        self.header().length
    }

    pub fn width(self) -> usize {
        self.header().width
    }

    pub(crate) fn has_shape(self, shape: &Shape) -> bool {
        std::ptr::eq(self.header().shape, shape)
    }

    pub fn data(self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    /// How many references to it there are.
    pub fn count(self) -> usize {
        self.header().count.load(Ordering::Relaxed)
    }

    /// Where a long string keeps its hash, or zero.
    pub(crate) fn cached_hash(&self) -> Option<&AtomicI64> {
        let &Header { shape, length, .. } = self.header();
        let size = (shape.is_text && length >= LONG_TEXT).then(|| shape.allocation(length))??.size();
        // SAFETY: the allocation ends with an aligned word that is no element's, and strings start out zeroed.
        Some(unsafe { AtomicI64::from_ptr(self.0.as_ptr().byte_add(size).cast::<i64>().sub(1)) })
    }

    /// Gives a string this greater length, if it has the room and only one holder.
    ///
    /// # Safety
    /// That holder is the caller, and no longer needs it as it is.
    pub(crate) unsafe fn lengthen(self, length: usize) -> bool {
        let &Header { shape, length: old, .. } = self.header();
        let can_grow = shape.is_text && self.count() == 1 && shape.allocation(length) == shape.allocation(old);
        if can_grow {
            // SAFETY: nothing else can see the object, and it is freed with the same layout.
            unsafe { (*self.0.as_ptr()).length = length };
            if let Some(hash) = self.cached_hash() {
                hash.store(0, Ordering::Relaxed);
            }
        }
        can_grow
    }

    /// The references that some of its elements hold.
    pub(crate) fn references(self, elements: Range<usize>) -> impl Iterator<Item = Option<Object>> {
        let &Header { shape, length, .. } = self.header();
        let elements = if shape.ref_offsets.is_empty() { 0..0 } else { elements.start..elements.end.min(length) };
        let offsets =
            elements.flat_map(move |index| shape.ref_offsets.iter().map(move |&at| index * shape.width + at as usize));
        // SAFETY: the shape says that a reference or null is at each of these.
        offsets.map(move |offset| unsafe { self.data().add(offset).cast::<Option<Object>>().read() })
    }

    /// The Rust value inside, if this is a foreign object that holds a `T`.
    pub fn foreign<T: Any>(&self) -> Option<&T> {
        // SAFETY: objects of this shape are made by `Owned::foreign`.
        std::ptr::eq(self.header().shape, &FOREIGN).then(|| unsafe { &*self.data().cast::<Foreign>() })?.downcast_ref()
    }

    /// # Safety
    /// No reference to the object remains.
    #[inline(never)]
    unsafe fn free(self) {
        let &Header { shape, length, .. } = self.header();
        // SAFETY: the elements have the header's shape, and the layout is the one that `Owned::new` used.
        unsafe {
            if std::ptr::eq(shape, &FOREIGN) {
                self.data().cast::<Foreign>().drop_in_place();
            } else if !shape.ref_offsets.is_empty() {
                for index in 0..length {
                    shape.release_within(self.data().add(index * shape.width));
                }
            }
            dealloc(self.0.as_ptr().cast(), shape.allocation(length).unwrap_unchecked());
        }
        LIVE.set(LIVE.get() - 1);
    }
}

/// One count on an object.
#[repr(transparent)]
pub struct Owned(Object);

impl Owned {
    pub fn zeroed(shape: &'static Shape, length: usize) -> Result<Owned> {
        Owned::new(shape, length, alloc_zeroed)
    }

    fn new(shape: &'static Shape, length: usize, allocate: unsafe fn(Layout) -> *mut u8) -> Result<Owned> {
        let refusal = || memory::refuse(shape.width as f64 * length as f64);
        let Some(layout) = shape.allocation(length) else { return refusal() };
        memory::require(layout.size())?;
        // SAFETY: the header makes the size non-zero.
        let Some(header) = NonNull::new(unsafe { allocate(layout) }.cast::<Header>()) else { return refusal() };
        // SAFETY: the memory is fresh and large enough.
        unsafe { header.write(Header { count: 1.into(), shape, length, width: shape.width }) };
        LIVE.set(LIVE.get() + 1);
        Ok(Owned(Object(header)))
    }

    /// An object that owns a Rust value and drops it when freed.
    pub fn foreign(value: impl Any) -> Result<Owned> {
        let object = Owned::zeroed(&FOREIGN, 1)?;
        // SAFETY: the one element has the size of a `Foreign`.
        unsafe { object.data().cast::<Foreign>().write(Box::new(value)) };
        Ok(object)
    }

    /// Hands the count to compiled code.
    pub fn into_object(self) -> Object {
        std::mem::ManuallyDrop::new(self).0
    }

    pub(crate) fn into_immortal(self) -> Object {
        let object = self.into_object();
        object.header().count.store(Header::IMMORTAL, Ordering::Relaxed);
        LIVE.set(LIVE.get() - 1);
        object
    }
}

impl From<Object> for Owned {
    fn from(object: Object) -> Owned {
        retain(Some(object));
        Owned(object)
    }
}

impl std::ops::Deref for Owned {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        release(Some(self.0));
    }
}

impl Abi for Object {
    fn ty() -> Type {
        Scalar::Ref.into()
    }
}

impl Abi for Option<Object> {
    fn ty() -> Type {
        Scalar::Ref.into()
    }
}

impl Abi for &'static Shape {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

impl Returned for Owned {
    type Raw = Object;

    fn ty() -> Type {
        Scalar::Ref.into()
    }

    fn into_raw(self) -> Result<Object> {
        Ok(self.into_object())
    }
}

fn allocate(_: &mut Context<'_>, shape: &'static Shape, length: i64) -> Result<Owned> {
    Owned::zeroed(shape, length as usize)
}

/// For an array that is about to be filled, so the bytes are left as they are.
fn allocate_bytes(_: &mut Context<'_>, length: i64) -> Result<Owned> {
    static BYTES: Shape = Shape::plain(1);
    Owned::new(&BYTES, length as usize, alloc)
}

/// Counts are changed atomically only during a parallel loop, since that takes several times as long.
pub(crate) fn retain(object: Option<Object>) {
    let Some(object) = object else { return };
    match object.count() {
        Header::IMMORTAL => {}
        _ if is_sharing() => _ = object.header().count.fetch_add(1, Ordering::Relaxed),
        count => object.header().count.store(count + 1, Ordering::Relaxed),
    }
}

pub(crate) fn release(object: Option<Object>) {
    let Some(object) = object else { return };
    match object.count() {
        Header::IMMORTAL => {}
        // SAFETY: the caller gives up the last count. What threads share outlives their loop, so it is this thread's.
        1 => unsafe { object.free() },
        _ if is_sharing() => _ = object.header().count.fetch_sub(1, Ordering::Relaxed),
        count => object.header().count.store(count - 1, Ordering::Relaxed),
    }
}
