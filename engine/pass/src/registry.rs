//! Passes by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Pass, PassInfo, PipelineError};

/// The passes that pipelines can name.
pub struct PassRegistry<C>(BTreeMap<&'static str, Arc<dyn Pass<C>>>);

impl<C> Default for PassRegistry<C> {
    fn default() -> Self {
        PassRegistry(BTreeMap::new())
    }
}

impl<C> PassRegistry<C> {
    pub fn add(&mut self, pass: impl Pass<C> + 'static) -> Result<(), PipelineError> {
        let name = pass.info().name;
        if self.0.contains_key(name) {
            return Err(PipelineError::Duplicate(name));
        }
        self.0.insert(name, Arc::new(pass));
        Ok(())
    }

    /// A copy in which `pass` replaces any other with its name.
    pub fn with(&self, pass: impl Pass<C> + 'static) -> Self {
        let mut passes = self.0.clone();
        passes.insert(pass.info().name, Arc::new(pass));
        PassRegistry(passes)
    }

    pub fn get(&self, name: &str) -> Result<Arc<dyn Pass<C>>, PipelineError> {
        let unknown = || PipelineError::Unknown { name: name.into(), known: self.0.keys().copied().collect() };
        self.0.get(name).cloned().ok_or_else(unknown)
    }

    /// What each pass declares, sorted by name.
    pub fn infos(&self) -> impl Iterator<Item = PassInfo> {
        self.0.values().map(|pass| pass.info())
    }
}
