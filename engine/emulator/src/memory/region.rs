//! Bytes that several threads may use at once, and a record of which of them have been written.

use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

const DEFINED: u8 = 0xff;

#[derive(Default)]
pub struct Region {
    data: Bytes,
    /// [`DEFINED`] for each byte that has been written, or `None` once all are known to have been.
    definedness: Option<Bytes>,
}

impl Region {
    /// Allocates an undefined region, and panics if the host is out of memory. The caller must have bounded `len`.
    pub fn undefined(len: usize) -> Self {
        Self::try_undefined(len).expect("the host is out of memory")
    }

    pub fn try_undefined(len: usize) -> Option<Self> {
        Some(Self { data: Bytes::zeroed(len)?, definedness: Some(Bytes::zeroed(len)?) })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.data.len
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { data: self.data.shared(), definedness: self.definedness.as_ref().map(Bytes::shared) }
    }

    pub fn read(&mut self, offset: usize, len: usize) -> &[u8] {
        &self.data.as_mut_slice()[offset..offset + len]
    }

    /// Returns bytes for the caller to overwrite, and marks them as defined.
    pub fn write(&mut self, offset: usize, len: usize) -> &mut [u8] {
        if len == self.len() {
            self.definedness = None;
        } else if let Some(marks) = &mut self.definedness {
            marks.as_mut_slice()[offset..offset + len].fill(DEFINED);
        }
        &mut self.data.as_mut_slice()[offset..offset + len]
    }

    /// Drops the marks if every byte has been written, so that loads need no longer check them.
    pub fn note_if_all_defined(&mut self) {
        self.definedness.take_if(|marks| !marks.as_mut_slice().contains(&0));
    }

    pub fn undefine(&mut self, range: Range<usize>) {
        self.marks()[range].fill(0);
    }

    /// The runs of undefined bytes among `len` from `offset`, counted from there.
    pub fn undefined_runs(&mut self, offset: usize, len: usize) -> Vec<Range<usize>> {
        let Some(marks) = &mut self.definedness else { return Vec::new() };
        let marks = &marks.as_mut_slice()[offset..offset + len];
        if !marks.contains(&0) {
            return Vec::new();
        }
        let mut end = 0;
        let runs = marks.chunk_by(|a, b| a == b).filter_map(|run| {
            end += run.len();
            (run[0] != DEFINED).then_some(end - run.len()..end)
        });
        runs.collect()
    }

    pub fn copy_from(&mut self, source: &mut Self, from: usize, to: usize, len: usize) {
        self.write(to, len).copy_from_slice(source.read(from, len));
        if let Some(marks) = &mut source.definedness {
            self.marks()[to..to + len].copy_from_slice(&marks.as_mut_slice()[from..from + len]);
        }
    }

    pub fn copy_within(&mut self, from: usize, to: usize, len: usize) {
        for bytes in [Some(&mut self.data), self.definedness.as_mut()].into_iter().flatten() {
            bytes.as_mut_slice().copy_within(from..from + len, to);
        }
    }

    fn marks(&mut self) -> &mut [u8] {
        let len = self.len();
        let all_defined = || Bytes { words: (0..len.div_ceil(8)).map(|_| AtomicU64::new(u64::MAX)).collect(), len };
        self.definedness.get_or_insert_with(all_defined).as_mut_slice()
    }
}

/// A running kernel's view of a region. It is `Copy`, so it can stay in CPU registers across atomic accesses.
///
/// A scalar has 1, 2, 4 or 8 bytes, and is passed in the low bits of a `u64`. The methods panic if it is out of bounds
/// or misaligned, so check [`View::holds`] first.
#[derive(Clone, Copy)]
pub struct View<'a> {
    data: SharedBytes<'a>,
    definedness: Option<SharedBytes<'a>>,
}

impl View<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.data.len
    }

    /// Whether every byte is known to be defined.
    #[inline(always)]
    pub fn is_all_defined(self) -> bool {
        self.definedness.is_none()
    }

    /// Whether `size` bytes, a power of two, are in bounds and aligned at `offset`.
    #[inline]
    pub fn holds(self, offset: usize, size: usize) -> bool {
        self.data.holds(offset, size)
    }

    #[inline(always)]
    pub fn load(self, offset: usize, size: usize) -> u64 {
        self.data.load(offset, size)
    }

    #[inline(always)]
    pub fn store(self, offset: usize, size: usize, value: u64) {
        self.define(offset, size);
        self.data.store(offset, size, value);
    }

    /// Updates a scalar and returns its old value. The update is atomic if other cores are running the kernel too.
    #[inline(always)]
    pub fn update(self, offset: usize, size: usize, is_contended: bool, update: impl Fn(u64) -> u64) -> u64 {
        self.define(offset, size);
        if is_contended {
            return self.data.update(offset, size, update);
        }
        let old = self.data.load(offset, size);
        self.data.store(offset, size, update(old));
        old
    }

    #[inline(always)]
    pub fn is_defined(self, offset: usize, size: usize) -> bool {
        self.definedness.is_none_or(|marks| marks.load(offset, size) == u64::MAX >> (64 - 8 * size))
    }

    #[inline(always)]
    fn define(self, offset: usize, size: usize) {
        if let Some(marks) = self.definedness {
            marks.store(offset, size, u64::MAX);
        }
    }
}

/// Bytes that are accessed as atomic scalars, so that a data race in a kernel is not a data race on the host.
#[derive(Default)]
struct Bytes {
    words: Box<[AtomicU64]>,
    len: usize,
}

#[derive(Clone, Copy)]
struct SharedBytes<'a> {
    words: &'a [AtomicU64],
    len: usize,
}

/// Evaluates `$body` with `$atomic` bound to the scalar of `$size` bytes at `$offset`.
macro_rules! with_scalar {
    ($bytes:expr, $offset:expr, $size:expr, |$atomic:ident| $body:expr) => {
        match $size {
            1 => with_scalar!(@ $bytes.scalar::<AtomicU8>($offset), $atomic, $body),
            2 => with_scalar!(@ $bytes.scalar::<AtomicU16>($offset), $atomic, $body),
            4 => with_scalar!(@ $bytes.scalar::<AtomicU32>($offset), $atomic, $body),
            _ => with_scalar!(@ $bytes.scalar::<AtomicU64>($offset), $atomic, $body),
        }
    };
    (@ $scalar:expr, $atomic:ident, $body:expr) => {{
        let $atomic = $scalar;
        $body
    }};
}

/// The atomic integers, for which any aligned bytes are valid.
trait AtomicInteger {}
impl AtomicInteger for AtomicU8 {}
impl AtomicInteger for AtomicU16 {}
impl AtomicInteger for AtomicU32 {}
impl AtomicInteger for AtomicU64 {}

impl Bytes {
    /// Allocates zeroed bytes. A large allocation takes no physical memory until it is touched.
    fn zeroed(len: usize) -> Option<Self> {
        Some(Self { words: bytemuck::try_zeroed_slice_box(len.div_ceil(8)).ok()?, len })
    }

    #[inline(always)]
    fn shared(&self) -> SharedBytes<'_> {
        SharedBytes { words: &self.words, len: self.len }
    }

    fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: The words hold at least `len` initialized bytes, and are borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.len) }
    }
}

impl SharedBytes<'_> {
    #[inline(always)]
    fn holds(&self, offset: usize, size: usize) -> bool {
        (offset < (self.len + 1).saturating_sub(size)) & (offset & (size - 1) == 0)
    }

    #[inline(always)]
    fn scalar<T: AtomicInteger>(&self, offset: usize) -> &T {
        assert!(self.holds(offset, size_of::<T>()));
        // SAFETY: The scalar is inside the words and aligned, and all shared access to them is atomic. Only a kernel
        // that races with itself can overlap accesses of different sizes, which the hardware still does one by one.
        unsafe { &*self.words.as_ptr().byte_add(offset).cast() }
    }

    #[inline(always)]
    fn load(&self, offset: usize, size: usize) -> u64 {
        with_scalar!(self, offset, size, |atomic| atomic.load(Acquire) as _)
    }

    #[inline(always)]
    fn store(&self, offset: usize, size: usize, value: u64) {
        with_scalar!(self, offset, size, |atomic| atomic.store(value as _, Release))
    }

    #[inline]
    fn update(&self, offset: usize, size: usize, update: impl Fn(u64) -> u64) -> u64 {
        with_scalar!(self, offset, size, |atomic| atomic.update(SeqCst, SeqCst, |old| update(old as _) as _) as _)
    }
}
