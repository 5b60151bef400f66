//! Loaded kernels.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::raw::RawKernel;
use crate::{ArgumentList, Device, Error, KernelInfo, LoaderSpec, Result};

/// A shared handle to a loaded kernel. Dropping the last handle unloads the code.
#[derive(Clone)]
pub struct Kernel(Arc<Loaded>);

struct Loaded {
    raw: Box<dyn RawKernel>,
    device: Device,
    name: String,
    readable_name: String,
}

impl Device {
    /// Loads the image in `spec` that suits this device best.
    pub fn load(&self, spec: &LoaderSpec) -> Result<Kernel> {
        Kernel::load(self, spec)
    }
}

impl Kernel {
    fn load(device: &Device, spec: &LoaderSpec) -> Result<Self> {
        let name = spec.name.clone();
        let readable_name = spec.readable_name.clone();
        let capability = device.info().compute_capability;
        let Some(image) = spec.pick(capability, device.raw().runs_machine_code()) else {
            return Err(Error::NoImage { kernel: readable_name, capability });
        };
        let raw = device.raw().load(image, &name, &readable_name)?;
        Ok(Self(Arc::new(Loaded { raw, device: device.clone(), name, readable_name })))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn readable_name(&self) -> &str {
        &self.0.readable_name
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub fn info(&self) -> KernelInfo {
        self.0.raw.info()
    }

    /// How many blocks of this size, with this much dynamic shared memory, the device can run at once.
    pub fn resident_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u64> {
        let each = self.0.raw.resident_blocks(threads, shared_bytes)?;
        Ok(u64::from(each) * u64::from(self.device().info().multiprocessors))
    }

    /// Declares the kernel's signature, such as `(f32, DeviceMemory<f32>)`.
    pub fn typed<A: ArgumentList>(self) -> TypedKernel<A> {
        TypedKernel { kernel: self, signature: PhantomData }
    }

    pub(crate) fn raw(&self) -> &dyn RawKernel {
        &*self.0.raw
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel {} on {:?}", self.readable_name(), self.device())
    }
}

/// A kernel whose arguments the Rust compiler checks.
#[derive(Clone, Debug)]
pub struct TypedKernel<A> {
    kernel: Kernel,
    signature: PhantomData<fn(A)>,
}

impl<A> TypedKernel<A> {
    pub fn untyped(&self) -> &Kernel {
        &self.kernel
    }
}
