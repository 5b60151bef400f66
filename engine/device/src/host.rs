//! Pinned (page-locked) host memory, which a stream can copy asynchronously.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::slice;

use crate::{Device, Error, Event, Pod, Result};

/// Allocations are aligned and padded to this size, because pinning covers whole pages and no page may be pinned twice.
const PAGE_SIZE: usize = 4096;

/// Host memory pinned for a device. It tracks the last copy that used it, and gives access only once that has finished.
pub struct HostMemory<T> {
    device: Device,
    start: NonNull<T>,
    len: usize,
    /// The layout to deallocate with, or `None` if the caller owns the memory.
    layout: Option<Layout>,
    is_pinned: bool,
    pub(crate) last_copy: Option<Event>,
}

// SAFETY: This is a buffer of plain data, reached only through `&mut self`.
unsafe impl<T: Pod> Send for HostMemory<T> {}
// SAFETY: No method that takes `&self` touches the buffer.
unsafe impl<T: Pod> Sync for HostMemory<T> {}

impl Device {
    /// Allocates `len` zeroed elements of pinned host memory.
    pub fn allocate_host<T: Pod>(&self, len: usize) -> Result<HostMemory<T>> {
        HostMemory::allocate(self, len)
    }

    /// Pins host memory that the caller owns, until the result is dropped.
    ///
    /// # Safety
    /// `start` must be non-null, aligned, and valid for reads and writes of `len` elements for as long as the result
    /// lives. The owner must not access the memory while it is borrowed as a slice or a copy is in flight.
    pub unsafe fn register_host<T: Pod>(&self, start: *mut T, len: usize) -> Result<HostMemory<T>> {
        // SAFETY: The caller upholds the same contract.
        unsafe { HostMemory::register(self, start, len) }
    }
}

impl<T: Pod> HostMemory<T> {
    fn allocate(device: &Device, len: usize) -> Result<Self> {
        let requested = len as u128 * size_of::<T>() as u128;
        let out_of_memory = || Error::OutOfMemory { device: "the host".to_owned(), requested };
        let bytes = usize::try_from(requested).map_err(|_| out_of_memory())?;
        let alignment = PAGE_SIZE.max(align_of::<T>());
        let layout = Layout::from_size_align(bytes.max(1), alignment).map_err(|_| out_of_memory())?.pad_to_align();
        // SAFETY: The layout's size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(out_of_memory)?.cast();
        Self { device: device.clone(), start, len, layout: Some(layout), is_pinned: false, last_copy: None }.pin()
    }

    /// # Safety
    /// As for [`Device::register_host`].
    unsafe fn register(device: &Device, start: *mut T, len: usize) -> Result<Self> {
        // SAFETY: The caller guarantees that the pointer is not null.
        let start = unsafe { NonNull::new_unchecked(start) };
        Self { device: device.clone(), start, len, layout: None, is_pinned: false, last_copy: None }.pin()
    }

    fn pin(mut self) -> Result<Self> {
        if self.size_in_bytes() > 0 {
            // SAFETY: The memory outlives `self`, and dropping `self` unregisters it.
            unsafe { self.device.raw().register_host(self.as_ptr().cast(), self.size_in_bytes())? };
            self.is_pinned = true;
        }
        Ok(self)
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn size_in_bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    pub fn as_ptr(&self) -> *mut T {
        self.start.as_ptr()
    }

    /// Waits for the copies that use this memory, then returns it as a slice.
    pub fn wait(&mut self) -> Result<&mut [T]> {
        self.last_copy.take().map_or(Ok(()), |event| event.synchronize())?;
        // SAFETY: The memory holds `len` initialized elements, no copy is in flight, and `self` is borrowed.
        Ok(unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) })
    }
}

impl<T> Drop for HostMemory<T> {
    fn drop(&mut self) {
        if let Some(event) = &self.last_copy {
            // The wait fails only if the device has failed, in which case no copy is in flight.
            let _ = event.synchronize();
        }
        if self.is_pinned {
            self.device.raw().unregister_host(self.start.as_ptr().cast());
        }
        if let Some(layout) = self.layout {
            // SAFETY: `allocate` made the memory with this layout, and nothing uses it any more.
            unsafe { alloc::dealloc(self.start.as_ptr().cast(), layout) };
        }
    }
}
