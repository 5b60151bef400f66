//! Device memory and its synchronous copies.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::raw::Transfer;
use crate::{Device, Error, Pod, Result};

/// A slice of device memory. Clones and subslices share one allocation, which is freed when the last of them is
/// dropped.
///
/// Offsets and counts are in elements. Copies run after the work already queued on the device's streams.
#[derive(Clone)]
pub struct DeviceMemory<T = u8> {
    allocation: Arc<Allocation>,
    address: u64,
    len: usize,
    element: PhantomData<fn() -> T>,
}

struct Allocation {
    device: Device,
    /// The address to free, or `None` for an empty or a borrowed allocation.
    address: Option<u64>,
    bytes: usize,
}

impl Device {
    /// Allocates `len` uninitialized elements. Untyped memory is `allocate::<u8>`.
    pub fn allocate<T: Pod>(&self, len: usize) -> Result<DeviceMemory<T>> {
        DeviceMemory::allocate(self, len)
    }

    /// The whole allocation that holds an address, if this device has one. Another owner, such as another library, frees
    /// it.
    ///
    /// # Safety
    /// The allocation must outlive the result, its clones, and the work that is queued with them.
    pub unsafe fn borrow_allocation(&self, address: u64) -> Option<DeviceMemory> {
        let bytes = self.raw().allocation_at(address)?;
        let allocation = Arc::new(Allocation { device: self.clone(), address: None, bytes: 0 });
        Some(DeviceMemory {
            allocation,
            address: bytes.start,
            len: (bytes.end - bytes.start) as usize,
            element: PhantomData,
        })
    }

    /// Allocates a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<DeviceMemory<T>> {
        let memory = self.allocate(data.len())?;
        memory.copy_from_host(0, data)?;
        Ok(memory)
    }
}

impl<T: Pod> DeviceMemory<T> {
    fn allocate(device: &Device, len: usize) -> Result<Self> {
        let requested = len as u128 * size_of::<T>() as u128;
        let out_of_memory = || Error::OutOfMemory { device: device.name().to_owned(), requested };
        let address = match usize::try_from(requested).map_err(|_| out_of_memory())? {
            0 => None,
            bytes => Some(device.raw().allocate(bytes)?.ok_or_else(out_of_memory)?),
        };
        let allocation = Arc::new(Allocation { device: device.clone(), address, bytes: requested as usize });
        Ok(Self { allocation, address: address.unwrap_or(0), len, element: PhantomData })
    }

    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    /// The address that a kernel uses for the first element.
    pub fn address(&self) -> u64 {
        self.address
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

    /// The addresses of its bytes.
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.size_in_bytes() as u64
    }

    /// The addresses of the bytes that nothing has written. Only the emulator knows of any.
    pub fn unwritten(&self) -> Vec<Range<u64>> {
        if self.is_empty() { Vec::new() } else { self.device().raw().unwritten(self.addresses()) }
    }

    pub fn slice(&self, offset: usize, count: usize) -> Result<Self> {
        let address = self.checked_address("device memory", offset, count)?;
        Ok(Self { address, len: count, ..self.clone() })
    }

    /// Reinterprets the bytes as elements of another type.
    pub fn cast<U: Pod>(&self) -> Result<DeviceMemory<U>> {
        let address = self.address;
        let bytes = self.size_in_bytes();
        let element_size = size_of::<U>();
        if bytes.checked_rem(element_size) != Some(0) || !address.is_multiple_of(align_of::<U>() as u64) {
            return Err(Error::BadCast { address, bytes, element_size });
        }
        Ok(DeviceMemory {
            allocation: self.allocation.clone(),
            address,
            len: bytes / element_size,
            element: PhantomData,
        })
    }

    /// Copies all of `source` to the elements from `offset` on.
    pub fn copy_from_host(&self, offset: usize, source: &[T]) -> Result<()> {
        let to = self.checked_address("device destination", offset, source.len())?;
        // SAFETY: The pointer and the size are those of a borrowed slice.
        unsafe { self.device().transfer(Transfer::ToDevice { from: source.as_ptr().cast(), to }, size_of_val(source)) }
    }

    /// Fills all of `destination` with the elements from `offset` on.
    pub fn copy_to_host(&self, offset: usize, destination: &mut [T]) -> Result<()> {
        let from = self.checked_address("device source", offset, destination.len())?;
        let bytes = size_of_val(destination);
        // SAFETY: The pointer and the size are those of an exclusively borrowed slice, and any bytes are a valid `T`.
        unsafe { self.device().transfer(Transfer::ToHost { from, to: destination.as_mut_ptr().cast() }, bytes) }
    }

    /// Copies all of `source`, which is on the same device and does not overlap, to the elements from `offset` on.
    pub fn copy_from_device(&self, offset: usize, source: &Self) -> Result<()> {
        let transfer = self.transfer_from(offset, source)?;
        // SAFETY: No host memory is involved.
        unsafe { self.device().transfer(transfer, source.size_in_bytes()) }
    }

    /// Sets every byte to `byte`.
    pub fn memset(&self, byte: u8) -> Result<()> {
        // SAFETY: No host memory is involved.
        unsafe { self.device().transfer(Transfer::Fill { byte, to: self.address }, self.size_in_bytes()) }
    }

    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = vec![T::zeroed(); self.len];
        self.copy_to_host(0, &mut elements)?;
        Ok(elements)
    }

    pub(crate) fn transfer_from(&self, offset: usize, source: &Self) -> Result<Transfer> {
        self.device().check_owns("source", source.device())?;
        let from = source.address;
        let to = self.checked_address("device destination", offset, source.len)?;
        if from.abs_diff(to) < source.size_in_bytes() as u64 {
            return Err(Error::OverlappingCopy);
        }
        Ok(Transfer::OnDevice { from, to })
    }

    /// Returns the address of element `offset`, after checking that `count` elements fit from there.
    pub(crate) fn checked_address(&self, what: &'static str, offset: usize, count: usize) -> Result<u64> {
        if offset.checked_add(count).is_none_or(|end| end > self.len) {
            return Err(Error::Overflow { what, offset, count, len: self.len });
        }
        Ok(self.address + (offset * size_of::<T>()) as u64)
    }
}

impl<T> fmt::Debug for DeviceMemory<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} elements at {:#x} on {:?}", self.len, self.address, self.allocation.device)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(address) = self.address {
            self.device.raw().free(address, self.bytes);
        }
    }
}
