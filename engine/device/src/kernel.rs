//! Loaded kernels.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::platform::RawKernel;
use crate::{ArgumentList, ComputeCapability, Device, Error, Result};

/// One kernel's code for several compute capabilities, as PTX or cubins. A device loads the image that suits it best.
#[derive(Clone, Debug)]
pub struct LoaderSpec {
    name: String,
    readable_name: String,
    ptx: BTreeMap<ComputeCapability, Image>,
    cubins: BTreeMap<ComputeCapability, Image>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Image {
    Ptx(Arc<str>),
    Cubin(Arc<[u8]>),
}

impl LoaderSpec {
    /// Starts a spec with no images. `name` is the kernel's symbol, and the default for its readable name.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { readable_name: name.clone(), name, ptx: BTreeMap::new(), cubins: BTreeMap::new() }
    }

    /// Sets the name that errors and profiles show.
    pub fn with_readable_name(self, readable_name: impl Into<String>) -> Self {
        Self { readable_name: readable_name.into(), ..self }
    }

    /// Adds PTX, which runs on `capability` and everything newer.
    pub fn with_ptx(mut self, capability: ComputeCapability, ptx: impl Into<Arc<str>>) -> Self {
        self.ptx.insert(capability, Image::Ptx(ptx.into()));
        self
    }

    /// Adds machine code, which runs on `capability` and its later minor versions. The driver is not told the cubin's
    /// length, so it must be complete.
    pub fn with_cubin(mut self, capability: ComputeCapability, cubin: impl Into<Arc<[u8]>>) -> Self {
        self.cubins.insert(capability, Image::Cubin(cubin.into()));
        self
    }

    /// Picks the newest compatible cubin, since that needs no compilation, or else the newest compatible PTX.
    fn pick(&self, capability: ComputeCapability, runs_machine_code: bool) -> Option<&Image> {
        let mut cubins = self.cubins.range(ComputeCapability::new(capability.major, 0)..=capability);
        let cubin = cubins.next_back().filter(|_| runs_machine_code);
        cubin.or_else(|| self.ptx.range(..=capability).next_back()).map(|(_, image)| image)
    }
}

/// A shared handle to a loaded kernel. Dropping the last handle unloads the code.
#[derive(Clone)]
pub struct Kernel(Arc<Loaded>);

struct Loaded {
    raw: Box<dyn RawKernel>,
    device: Device,
    name: String,
    readable_name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    pub static_shared_bytes: usize,
    /// On a GPU, this is lower than the device's limit if the kernel needs many registers.
    pub max_threads_per_block: u32,
}

impl Kernel {
    pub(crate) fn load(device: &Device, spec: &LoaderSpec) -> Result<Self> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_picks_the_newest_image_that_fits() {
        let sm = ComputeCapability::new;
        let spec = LoaderSpec::new("k").with_ptx(sm(7, 0), "old").with_ptx(sm(8, 0), "new").with_cubin(sm(8, 6), [1]);
        let ptx = |text: &str| Some(Image::Ptx(text.into()));
        assert_eq!(spec.pick(sm(6, 1), true), None);
        assert_eq!(spec.pick(sm(7, 5), true).cloned(), ptx("old"));
        assert_eq!(spec.pick(sm(8, 0), true).cloned(), ptx("new"));
        assert_eq!(spec.pick(sm(8, 9), true), Some(&Image::Cubin([1].into())));
        assert_eq!(spec.pick(sm(8, 9), false).cloned(), ptx("new"));
        assert_eq!(spec.pick(sm(9, 0), true).cloned(), ptx("new"));
    }
}
