//! Streams: ordered queues of copies and launches.

use crate::raw::{RawStream, Transfer};
use crate::{
    ArgumentList, Arguments, Device, DeviceMemory, Error, Event, HostMemory, Kernel, LaunchOptions, LaunchShape, Pod,
    Profile, Result, TypedKernel,
};

/// A queue of copies and launches that run in order.
///
/// The `then_*` methods chain. After one fails, later ones do nothing until [`Stream::synchronize`] or
/// [`Stream::take_error`] has returned the error.
pub struct Stream {
    raw: Box<dyn RawStream>,
    device: Device,
    error: Option<Error>,
}

impl Device {
    pub fn create_stream(&self) -> Result<Stream> {
        Ok(Stream::new(self, self.raw().create_stream()?))
    }

    /// Returns CUDA's default stream, whose work never overlaps that of another stream.
    pub fn default_stream(&self) -> Result<Stream> {
        Ok(Stream::new(self, self.raw().default_stream()?))
    }
}

impl Stream {
    fn new(device: &Device, raw: Box<dyn RawStream>) -> Self {
        Self { raw, device: device.clone(), error: None }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Copies all of `source` to the start of `destination`.
    pub fn then_copy_to_device<T: Pod>(
        &mut self,
        source: &mut HostMemory<T>,
        destination: &DeviceMemory<T>,
    ) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("destination", destination.device())?;
            let to = destination.checked_address("device destination", 0, source.len())?;
            let from = source.as_ptr().cast_const().cast();
            let bytes = source.size_in_bytes();
            stream.transfer_with_host(source, Transfer::ToDevice { from, to }, bytes)
        })
    }

    /// Copies all of `source` to the start of `destination`.
    pub fn then_copy_to_host<T: Pod>(
        &mut self,
        source: &DeviceMemory<T>,
        destination: &mut HostMemory<T>,
    ) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("source", source.device())?;
            let count = source.len();
            let len = destination.len();
            if count > len {
                return Err(Error::Overflow { what: "host destination", offset: 0, count, len });
            }
            let transfer = Transfer::ToHost { from: source.address(), to: destination.as_ptr().cast() };
            stream.transfer_with_host(destination, transfer, source.size_in_bytes())
        })
    }

    /// Copies all of `source` to the start of `destination`.
    pub fn then_copy_on_device<T: Pod>(
        &mut self,
        source: &DeviceMemory<T>,
        destination: &DeviceMemory<T>,
    ) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("destination", destination.device())?;
            // SAFETY: No host memory is involved.
            unsafe { stream.transfer(destination.transfer_from(0, source)?, source.size_in_bytes()) }
        })
    }

    /// Fills `destination` from host memory that the caller manages, such as a part of a [`HostMemory`].
    ///
    /// # Safety
    /// `source` must hold as many elements, and stay allocated and unchanged until the stream has finished the copy.
    pub unsafe fn then_copy_from_pointer<T: Pod>(
        &mut self,
        source: *const T,
        destination: &DeviceMemory<T>,
    ) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("destination", destination.device())?;
            let transfer = Transfer::ToDevice { from: source.cast(), to: destination.address() };
            // SAFETY: The caller upholds the same contract.
            unsafe { stream.transfer(transfer, destination.size_in_bytes()) }
        })
    }

    /// Copies all of `source` to host memory that the caller manages.
    ///
    /// # Safety
    /// `destination` must have room for it, and stay allocated and unused until the stream has finished the copy.
    pub unsafe fn then_copy_to_pointer<T: Pod>(&mut self, source: &DeviceMemory<T>, destination: *mut T) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("source", source.device())?;
            let transfer = Transfer::ToHost { from: source.address(), to: destination.cast() };
            // SAFETY: The caller upholds the same contract.
            unsafe { stream.transfer(transfer, source.size_in_bytes()) }
        })
    }

    pub fn then_memset<T: Pod>(&mut self, memory: &DeviceMemory<T>, byte: u8) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("memory", memory.device())?;
            // SAFETY: No host memory is involved.
            unsafe { stream.transfer(Transfer::Fill { byte, to: memory.address() }, memory.size_in_bytes()) }
        })
    }

    pub fn then_launch(
        &mut self,
        kernel: &Kernel,
        shape: LaunchShape,
        arguments: &Arguments,
        options: &LaunchOptions,
    ) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("kernel", kernel.device())?;
            let rejected = |reason| Error::Launch { kernel: kernel.readable_name().to_owned(), reason };
            shape.check(&stream.device.info().limits, &kernel.info()).map_err(rejected)?;
            stream.raw.launch(kernel.raw(), &shape, arguments.as_bytes(), options)
        })
    }

    pub fn then_launch_typed<A: ArgumentList>(
        &mut self,
        kernel: &TypedKernel<A>,
        shape: LaunchShape,
        arguments: &A,
        options: &LaunchOptions,
    ) -> &mut Self {
        self.then_launch(kernel.untyped(), shape, &arguments.pack(), options)
    }

    /// Makes later work wait for `event`, which may belong to another stream of the same device.
    pub fn then_wait_for(&mut self, event: &Event) -> &mut Self {
        self.then(|stream| {
            stream.device.check_owns("event", &event.device)?;
            stream.raw.wait_for(&*event.raw)
        })
    }

    /// Records an event that completes when the work queued so far has finished.
    pub fn record_event(&self) -> Result<Event> {
        Ok(Event { raw: self.raw.record_event()?.into(), device: self.device.clone() })
    }

    /// Waits for the queued work and returns its first error. Afterwards the stream accepts work again.
    pub fn synchronize(&mut self) -> Result<()> {
        // An error of queued work takes priority, because that work came before whatever could not be queued.
        self.raw.synchronize().and(self.take_error())
    }

    /// Returns, without waiting, the error of work that could not be queued, such as a launch with a bad shape.
    pub fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Returns the profiles of the finished launches that asked for one, in order. Only the emulator records them.
    pub fn take_profiles(&mut self) -> Vec<Profile> {
        self.raw.take_profiles()
    }

    fn then(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> &mut Self {
        if self.error.is_none() {
            self.error = step(self).err();
        }
        self
    }

    /// # Safety
    /// As for [`RawStream::transfer`].
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The caller upholds the same contract.
        if bytes == 0 { Ok(()) } else { unsafe { self.raw.transfer(transfer, bytes) } }
    }

    /// Queues a transfer whose host side is the first `bytes` bytes of `host`.
    fn transfer_with_host<T: Pod>(&self, host: &mut HostMemory<T>, transfer: Transfer, bytes: usize) -> Result<()> {
        self.device.check_owns("host memory", host.device())?;
        if let Some(event) = &host.last_copy {
            self.raw.wait_for(&*event.raw)?;
        }
        // SAFETY: `host` is neither borrowed nor freed until the event recorded below completes. If recording fails,
        // this function waits for the copy instead.
        unsafe { self.transfer(transfer, bytes)? };
        match self.record_event() {
            Ok(event) => host.last_copy = Some(event),
            Err(_) => self.raw.synchronize()?,
        }
        Ok(())
    }
}
