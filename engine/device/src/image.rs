//! The code that a kernel is loaded from.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::ComputeCapability;

/// One kernel's code for several compute capabilities, as PTX or cubins. A device loads the image that suits it best.
#[derive(Clone, Debug)]
pub struct LoaderSpec {
    pub(crate) name: String,
    pub(crate) readable_name: String,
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
    pub(crate) fn pick(&self, capability: ComputeCapability, runs_machine_code: bool) -> Option<&Image> {
        let mut cubins = self.cubins.range(ComputeCapability::new(capability.major, 0)..=capability);
        let cubin = cubins.next_back().filter(|_| runs_machine_code);
        cubin.or_else(|| self.ptx.range(..=capability).next_back()).map(|(_, image)| image)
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
