//! Reference-counted heap objects. An object is a header followed by elements of one type.
//!
//! Freeing needs no generated code. The header points to a [`Shape`], which says where in an element the references
//! are, and references that are not in use are null.

mod blocks;
mod cycles;
mod graph;
mod snapshot;
mod tracking;

use std::any::Any;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use jitpad_ir::{Type, TypeKind};
use rustc_hash::FxHashMap;

use self::blocks::Contents;
pub use self::blocks::live_objects;
pub use self::cycles::collect_cycles;
pub use self::graph::{reachable, redirect};
pub use self::snapshot::Snapshot;
use crate::{Result, memory};

#[repr(C, align(16))]
struct Header {
    count: AtomicUsize,
    shape: &'static Shape,
    length: usize,
    /// The size of an element in bytes. It repeats the shape's, because devices cannot follow that pointer. Devices see
    /// no instances, so one that [may be in a cycle](Shape::may_be_in_cycle) keeps its entry in [`tracking`] here.
    width: usize,
}

impl Header {
    /// The count of an object that is never freed, and that threads may share since its count never changes.
    const IMMORTAL: usize = usize::MAX;
}

const _: () = {
    assert!(offset_of!(Header, length) == jitpad_abi::Header::LENGTH as usize);
    assert!(offset_of!(Header, width) == jitpad_abi::Header::WIDTH as usize);
    assert!(size_of::<Header>() == jitpad_abi::Header::SIZE as usize);
};

/// The layout of an object's elements, as far as allocating and freeing them needs it.
pub struct Shape {
    width: usize,
    ref_offsets: Vec<u32>,
    /// Whether the objects are strings. A string is allocated with spare room to grow, and room for its hash.
    is_text: bool,
    /// If the objects are instances of a user's class, the type of their one element.
    contents: Option<Type>,
    /// Whether the objects are instances that may lead to instances. Every cycle passes through such an object.
    may_be_in_cycle: bool,
}

/// How deeply freeing recurses. Objects further down wait in a list, so that a long chain cannot overflow the stack.
const MAX_FREE_DEPTH: u32 = 64;

/// The element of a foreign object: any Rust value, such as an exception or a block of device memory.
type Foreign = Box<dyn Any>;
static FOREIGN: Shape = Shape::plain(size_of::<Foreign>());
/// The shape of an int beyond 64 bits, whose elements are words.
static BIG_INT: Shape = Shape::plain(size_of::<u64>());
/// Every buffer that has no elements, so that an empty container needs no allocation for one.
static EMPTY: Header = Header { count: AtomicUsize::new(Header::IMMORTAL), shape: &NO_ELEMENTS, length: 0, width: 0 };
static NO_ELEMENTS: Shape = Shape::plain(0);

impl Shape {
    pub(crate) const fn plain(width: usize) -> Shape {
        Shape { width, ref_offsets: Vec::new(), is_text: false, contents: None, may_be_in_cycle: false }
    }

    pub(crate) const fn text(width: usize) -> Shape {
        Shape { width, ref_offsets: Vec::new(), is_text: true, contents: None, may_be_in_cycle: false }
    }

    pub fn of(element: Type) -> &'static Shape {
        static SHAPES: LazyLock<Mutex<FxHashMap<Type, &'static Shape>>> = LazyLock::new(Mutex::default);
        let layout = element.layout();
        let make = || {
            let contents = element.contents_owner().map(|_| element);
            &*Box::leak(Box::new(Shape {
                width: layout.size as _,
                ref_offsets: layout.ref_offsets().collect(),
                is_text: false,
                contents,
                may_be_in_cycle: contents.is_some_and(may_lead_to_instance),
            }))
        };
        SHAPES.lock().unwrap_or_else(PoisonError::into_inner).entry(element).or_insert_with(make)
    }

    /// The bytes that an object takes, unless they are more than any machine has.
    #[inline]
    fn size(&self, length: usize) -> Option<usize> {
        let bytes = self.width.checked_mul(length).filter(|&bytes| bytes < 1 << 62)? + size_of::<Header>();
        if !self.is_text {
            return Some(bytes.next_multiple_of(blocks::UNIT));
        }
        // The size is rounded up by at most an eighth, which allocators do anyway.
        let step = (1 << (bytes.ilog2() - 3)).max(blocks::UNIT);
        Some((bytes + size_of::<AtomicI64>() + step - 1) & !(step - 1))
    }
}

/// Whether a value of this type may refer to an instance. A generator's type does not show what its frame holds.
fn may_lead_to_instance(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Instance(_) | TypeKind::Var(_) => true,
        TypeKind::TypeOf(_) => false,
        kind => ty == Type::generator_state() || kind.children().iter().copied().any(may_lead_to_instance),
    }
}

/// A borrowed reference to a heap object, which something else keeps alive for `'a`. In a routine, that is the caller.
///
/// It cannot outlive the [`Owned`] that it came from:
///
/// ```compile_fail,E0505
/// let owned = jitpad_runtime::Owned::foreign(1).unwrap();
/// let object = owned.as_object();
/// drop(owned);
/// object.length();
/// ```
///
/// Nor can it go to another thread, since reference counts are usually not atomic:
///
/// ```compile_fail,E0277
/// fn send(object: jitpad_runtime::Object<'_>) -> impl Send {
///     object
/// }
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object<'a>(NonNull<Header>, PhantomData<&'a Header>);

impl<'a> Object<'a> {
    fn header(&self) -> &Header {
        // SAFETY: the object is alive.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The address is zero, or that of an object that stays alive for `'a`.
    pub unsafe fn at(address: usize) -> Option<Object<'a>> {
        NonNull::new(std::ptr::with_exposed_provenance_mut(address)).map(|header| Object(header, PhantomData))
    }

    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn length(self) -> usize {
        self.header().length
    }

    pub fn width(self) -> usize {
        self.header().shape.width
    }

    /// If the object is an instance of a user's class, the type of its one element. That is the layout which its class
    /// had when the object was made.
    pub fn contents(self) -> Option<Type> {
        self.header().shape.contents
    }

    pub(crate) fn shape(self) -> &'static Shape {
        self.header().shape
    }

    fn has_references(self) -> bool {
        !self.header().shape.ref_offsets.is_empty()
    }

    pub(crate) fn has_shape(self, shape: &Shape) -> bool {
        std::ptr::eq(self.header().shape, shape)
    }

    pub(crate) fn is_text(self) -> bool {
        self.header().shape.is_text
    }

    /// The address of the first element.
    pub fn data(self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    /// The number of references to the object.
    pub fn count(self) -> usize {
        self.header().count.load(Ordering::Relaxed)
    }

    pub(crate) fn is_immortal(self) -> bool {
        self.count() == Header::IMMORTAL
    }

    /// The word in which a string caches its hash. It is zero until the hash has been computed.
    #[inline]
    pub(crate) fn cached_hash(&self) -> Option<&AtomicI64> {
        let &Header { shape, length, .. } = self.header();
        let size = shape.is_text.then(|| shape.size(length))??;
        // SAFETY: the allocation ends with an aligned word that belongs to no element, and strings start out zeroed.
        Some(unsafe { AtomicI64::from_ptr(self.0.as_ptr().byte_add(size).cast::<i64>().sub(1)) })
    }

    /// Grows a string in place, if it has the room and only one reference. Returns whether it did.
    ///
    /// # Safety
    /// That reference is the caller's, and nothing uses the old text or length afterwards.
    pub(crate) unsafe fn lengthen(self, length: usize) -> bool {
        let &Header { shape, length: old, .. } = self.header();
        let can_grow = shape.is_text && self.count() == 1 && shape.size(length) == shape.size(old);
        if can_grow {
            // SAFETY: nothing else can see the object, and it is freed with the same layout.
            unsafe { (*self.0.as_ptr()).length = length };
            if let Some(hash) = self.cached_hash() {
                hash.store(0, Ordering::Relaxed);
            }
        }
        can_grow
    }

    /// The references that some of the object's elements hold.
    ///
    /// # Safety
    /// The caller uses each reference only while its element still holds it.
    pub(crate) unsafe fn references(self, elements: Range<usize>) -> impl Iterator<Item = Option<Object<'a>>> {
        // SAFETY: each place holds a reference or null.
        self.places(elements).map(|place| unsafe { place.read() })
    }

    /// The addresses at which some of the object's elements hold references.
    fn places(self, elements: Range<usize>) -> impl Iterator<Item = *mut Option<Object<'a>>> {
        let &Header { shape, length, .. } = self.header();
        let elements = if shape.ref_offsets.is_empty() { 0..0 } else { elements.start..elements.end.min(length) };
        let offsets =
            elements.flat_map(move |index| shape.ref_offsets.iter().map(move |&at| index * shape.width + at as usize));
        offsets.map(move |offset| self.data().wrapping_add(offset).cast())
    }

    /// Visits every object that this one refers to.
    ///
    /// # Safety
    /// The caller uses each only while something keeps it alive.
    #[inline]
    unsafe fn for_each_child(self, visit: impl FnMut(Object<'a>)) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.for_each_child_in(0..usize::MAX, visit) };
    }

    /// Does what [`Object::for_each_child`] does, for some of the elements.
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub(crate) unsafe fn for_each_child_in(self, elements: Range<usize>, mut visit: impl FnMut(Object<'a>)) {
        let &Header { shape, length, .. } = self.header();
        let width = shape.width;
        for &offset in &shape.ref_offsets {
            for index in elements.start..elements.end.min(length) {
                // SAFETY: the shape says that a reference or null is here.
                let child = unsafe { self.data().add(index * width + offset as usize).cast::<Option<_>>().read() };
                if let Some(child) = child {
                    visit(child);
                }
            }
        }
    }

    /// Drops one count, unless it is the last. Returns whether it is.
    #[inline]
    fn drop_count(self) -> bool {
        match self.count() {
            1 => return true,
            Header::IMMORTAL => {}
            // An object that threads share outlives their job, so this is not the last count either.
            _ if is_sharing() => _ = self.header().count.fetch_sub(1, Ordering::Relaxed),
            count => self.header().count.store(count - 1, Ordering::Relaxed),
        }
        false
    }

    /// The words of a big int, if this is one.
    #[inline]
    pub(crate) fn big_int(self) -> Option<&'a [u64]> {
        // SAFETY: objects of this shape are made by `Owned::big_int`, and do not change while they are borrowed.
        self.has_shape(&BIG_INT).then(|| unsafe { std::slice::from_raw_parts(self.data().cast(), self.length()) })
    }

    /// The Rust value inside, if this is a foreign object that holds a `T`.
    pub fn foreign<T: Any>(self) -> Option<&'a T> {
        // SAFETY: objects of this shape are made by `Owned::foreign`.
        std::ptr::eq(self.header().shape, &FOREIGN).then(|| unsafe { &*self.data().cast::<Foreign>() })?.downcast_ref()
    }

    /// # Safety
    /// No reference to the object remains.
    #[inline]
    unsafe fn free(self) {
        // SAFETY: guaranteed by the caller.
        unsafe { if self.is_leaf() { self.free_block() } else { self.free_graph() } }
    }

    /// # Safety
    /// No reference to the object remains.
    #[inline(never)]
    unsafe fn free_graph(self) {
        let mut waiting = Vec::new();
        let mut next = Some(self);
        while let Some(object) = next {
            // SAFETY: no reference remains to this object, nor to those that wait.
            unsafe { object.free_tree(MAX_FREE_DEPTH, &mut waiting) };
            next = waiting.pop();
        }
    }

    /// Whether the object owns nothing but its own memory.
    #[inline]
    fn is_leaf(self) -> bool {
        !self.has_references() && !self.has_shape(&FOREIGN) && !self.header().shape.may_be_in_cycle
    }

    /// # Safety
    /// No reference to the object remains, and what it owns has been released.
    #[inline(always)]
    unsafe fn free_block(self) {
        let &Header { shape, length, .. } = self.header();
        // SAFETY: this is the size that `Owned::new` found.
        unsafe { blocks::free(self.0.cast(), shape.size(length).unwrap_unchecked()) };
    }

    /// Frees the object and what only it refers to, down to `depth`. What is further down is added to `waiting`.
    ///
    /// # Safety
    /// No reference to the object remains.
    unsafe fn free_tree(self, depth: u32, waiting: &mut Vec<Object<'a>>) {
        let &Header { shape, width, .. } = self.header();
        if shape.may_be_in_cycle && !tracking::untrack(self.address(), width) {
            return self.header().count.store(0, Ordering::Relaxed);
        }
        // SAFETY: the elements have the header's shape and own their references.
        unsafe {
            if self.has_shape(&FOREIGN) {
                self.data().cast::<Foreign>().drop_in_place();
            }
            self.for_each_child(|child| match child.drop_count() {
                true if child.is_leaf() => child.free_block(),
                true if depth == 0 => waiting.push(child),
                true => child.free_tree(depth - 1, waiting),
                false => {}
            });
            self.free_block();
        }
    }
}

/// An owning reference to an object. It holds one count, which it releases when it is dropped.
#[repr(transparent)]
pub struct Owned(Object<'static>);

impl Owned {
    #[inline]
    pub fn as_object(&self) -> Object<'_> {
        self.0
    }

    #[inline(always)]
    pub fn zeroed(shape: &'static Shape, length: usize) -> Result<Owned> {
        Owned::new(shape, length, Contents::ZeroedFrom(size_of::<Header>()))
    }

    /// A buffer without elements, which may stand for one of any type.
    pub fn empty() -> Owned {
        Owned(Object(NonNull::from(&EMPTY), PhantomData))
    }

    /// An object of uninitialised bytes, for an array that is about to be filled.
    pub(crate) fn uninitialised_bytes(length: usize) -> Result<Owned> {
        static BYTES: Shape = Shape::plain(1);
        Owned::new(&BYTES, length, Contents::Uninitialised)
    }

    #[inline(always)]
    fn new(shape: &'static Shape, length: usize, contents: Contents) -> Result<Owned> {
        let Some(size) = shape.size(length) else { return memory::refuse(shape.width as f64 * length as f64) };
        crate::marker::note_allocation(size, is_sharing);
        let header: NonNull<Header> = match blocks::reuse(size, contents) {
            Some(block) => block.cast(),
            None => blocks::allocate(size, contents)?.cast(),
        };
        let width =
            if shape.may_be_in_cycle { tracking::track(header.as_ptr().expose_provenance()) } else { shape.width };
        // SAFETY: the memory is fresh and large enough.
        unsafe { header.write(Header { count: 1.into(), shape, length, width }) };
        Ok(Owned(Object(header, PhantomData)))
    }

    /// Makes a *foreign* object, which owns a Rust value and drops it when it is freed.
    pub fn foreign(value: impl Any) -> Result<Owned> {
        let object = Owned::zeroed(&FOREIGN, 1)?;
        // SAFETY: the one element has the size of a `Foreign`.
        unsafe { object.0.data().cast::<Foreign>().write(Box::new(value)) };
        Ok(object)
    }

    /// Makes a big int. `fill` writes over `room` zero words, and returns how many of them to keep.
    #[inline(always)]
    pub(crate) fn big_int(room: usize, fill: impl FnOnce(&mut [u64]) -> usize) -> Result<Owned> {
        let mut object = Owned::zeroed(&BIG_INT, room)?;
        // SAFETY: the object is new, and has this many words.
        let words = unsafe { std::slice::from_raw_parts_mut(object.0.data().cast(), room) };
        let length = fill(words).min(room);
        if BIG_INT.size(length) != BIG_INT.size(room) {
            let shorter = Owned::zeroed(&BIG_INT, length)?;
            // SAFETY: both objects have at least this many words.
            unsafe { shorter.0.data().cast::<u64>().copy_from_nonoverlapping(words.as_ptr(), length) };
            object = shorter;
        }
        // SAFETY: nothing else can see the object, and it is freed with the same size.
        unsafe { (*object.0.0.as_ptr()).length = length };
        Ok(object)
    }

    /// Gives up the count without releasing it, so that compiled code can take it over. Returns the object's address.
    pub fn into_address(self) -> usize {
        ManuallyDrop::new(self).0.address()
    }

    pub(crate) fn into_immortal(self) -> Object<'static> {
        let object = ManuallyDrop::new(self).0;
        object.header().count.store(Header::IMMORTAL, Ordering::Relaxed);
        blocks::count(-1);
        object
    }
}

impl From<Object<'_>> for Owned {
    fn from(object: Object<'_>) -> Owned {
        retain(Some(object));
        Owned(Object(object.0, PhantomData))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this value owns one count, and is not used again.
        unsafe { release(Some(self.0)) };
    }
}

/// The number of parallel jobs that are running, in any session.
static PARALLEL_JOBS: AtomicUsize = AtomicUsize::new(0);

/// Runs `job`, during which other threads may count references to this thread's objects.
pub fn with_atomic_counts<T>(job: impl FnOnce() -> T) -> T {
    PARALLEL_JOBS.fetch_add(1, Ordering::Relaxed);
    let result = job();
    PARALLEL_JOBS.fetch_sub(1, Ordering::Relaxed);
    result
}

/// Whether counts have to change atomically. That takes several times as long, so it is done only during parallel jobs.
fn is_sharing() -> bool {
    PARALLEL_JOBS.load(Ordering::Relaxed) > 0
}

/// The address of the word that is non-zero while counts have to change atomically.
pub fn sharing_flag() -> usize {
    PARALLEL_JOBS.as_ptr().expose_provenance()
}

/// Adds one count.
#[inline]
pub(crate) fn retain(object: Option<Object<'_>>) {
    let Some(object) = object else { return };
    match object.count() {
        Header::IMMORTAL => {}
        _ if is_sharing() => _ = object.header().count.fetch_add(1, Ordering::Relaxed),
        count => object.header().count.store(count + 1, Ordering::Relaxed),
    }
}

/// Drops one count, and frees the object if that was the last.
///
/// # Safety
/// The caller owns that count, and does not use the object through it afterwards.
#[inline]
pub(crate) unsafe fn release(object: Option<Object<'_>>) {
    if let Some(object) = object.filter(|object| object.drop_count()) {
        // SAFETY: the caller has given up the last count.
        unsafe { object.free() };
    }
}
