//! Backends, which compile, and platforms, whose devices run code. Each is made on first use and then shared, so
//! that nothing starts LLVM or the CUDA driver until it is needed.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use jitpad_device::Platform;

use crate::{DeviceBackend, HostBackend, Optimiser};

/// A code generator of either kind.
#[derive(Clone)]
pub enum Backend {
    Host(Arc<dyn HostBackend>),
    Device(Arc<dyn DeviceBackend>),
}

impl Backend {
    pub fn phases(&self) -> &[(&'static str, &'static str)] {
        match self {
            Backend::Host(backend) => backend.phases(),
            Backend::Device(backend) => backend.phases(),
        }
    }

    pub fn optimiser(&self) -> Option<&dyn Optimiser> {
        match self {
            Backend::Host(backend) => backend.optimiser(),
            Backend::Device(backend) => backend.optimiser(),
        }
    }
}

/// Why a backend or a platform cannot be found or added.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("a {kind} named '{name}' is registered already")]
    Duplicate { kind: &'static str, name: String },
    #[error("no {kind} is named '{name}'; the {kind}s are {}", known.join(", "))]
    Unknown { kind: &'static str, name: String, known: Vec<String> },
}

/// The backends and platforms, by name. Clones share them, even those that have not been created yet.
#[derive(Clone)]
pub struct Registry {
    backends: Table<Backend>,
    platforms: Table<Arc<dyn Platform>>,
}

impl Default for Registry {
    fn default() -> Registry {
        Registry { backends: Table::new("backend"), platforms: Table::new("platform") }
    }
}

impl Registry {
    pub fn add_backend(
        &mut self,
        name: &str,
        make: impl FnOnce() -> Backend + Send + 'static,
    ) -> Result<(), RegistryError> {
        self.backends.add(name, Box::new(make))
    }

    pub fn add_platform(
        &mut self,
        name: &str,
        make: impl FnOnce() -> Arc<dyn Platform> + Send + 'static,
    ) -> Result<(), RegistryError> {
        self.platforms.add(name, Box::new(make))
    }

    /// Adds all the entries of another registry, such as a plugin's. If any name is taken, it adds none.
    pub fn merge(&mut self, other: &Registry) -> Result<(), RegistryError> {
        for name in other.backend_names() {
            self.backends.check_free(name)?;
        }
        for name in other.platform_names() {
            self.platforms.check_free(name)?;
        }
        self.backends.entries.extend(other.backends.entries.clone());
        self.platforms.entries.extend(other.platforms.entries.clone());
        Ok(())
    }

    pub fn backend(&self, name: &str) -> Result<Backend, RegistryError> {
        self.backends.get(name)
    }

    pub fn platform(&self, name: &str) -> Result<Arc<dyn Platform>, RegistryError> {
        self.platforms.get(name)
    }

    /// The names of the backends, sorted.
    pub fn backend_names(&self) -> impl Iterator<Item = &str> {
        self.backends.entries.keys().map(String::as_str)
    }

    /// The names of the platforms, sorted.
    pub fn platform_names(&self) -> impl Iterator<Item = &str> {
        self.platforms.entries.keys().map(String::as_str)
    }
}

/// Creates an entry of a [`Table`] on first use.
type Factory<T> = Box<dyn FnOnce() -> T + Send>;

/// Lazily created entries, by name. `kind` describes an entry in error messages.
#[derive(Clone)]
struct Table<T> {
    kind: &'static str,
    entries: BTreeMap<String, Arc<LazyLock<T, Factory<T>>>>,
}

impl<T: Clone> Table<T> {
    fn new(kind: &'static str) -> Table<T> {
        Table { kind, entries: BTreeMap::new() }
    }

    fn check_free(&self, name: &str) -> Result<(), RegistryError> {
        if self.entries.contains_key(name) {
            return Err(RegistryError::Duplicate { kind: self.kind, name: name.into() });
        }
        Ok(())
    }

    fn add(&mut self, name: &str, make: Factory<T>) -> Result<(), RegistryError> {
        self.check_free(name)?;
        self.entries.insert(name.into(), Arc::new(LazyLock::new(make)));
        Ok(())
    }

    fn get(&self, name: &str) -> Result<T, RegistryError> {
        let known = || self.entries.keys().cloned().collect();
        let entry = self.entries.get(name);
        let entry =
            entry.ok_or_else(|| RegistryError::Unknown { kind: self.kind, name: name.into(), known: known() })?;
        Ok(LazyLock::force(entry).clone())
    }
}
