//! Targets inherit overloads, a backend and a device from their parent.

use jitpad_ir::Name;

/// A named kind of hardware that functions can be compiled and overloaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The name, in lower case. Lookups ignore case.
    pub name: Name,
    pub parent: Option<Name>,
    /// The registered backends that can compile for this target, the default first. A target without any can only carry
    /// overloads.
    pub backends: &'static [&'static str],
    /// Whether the target's code runs on a device.
    pub is_device: bool,
    /// The decorator that compiles a function for this target.
    pub decorator: Option<&'static str>,
}

/// Why a target cannot be found or added.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    #[error("no target is named '{name}'; the targets are {}", known.join(", "))]
    Unknown { name: String, known: Vec<&'static str> },
    #[error("a target named '{0}' exists already")]
    Duplicate(Name),
    #[error("'{0}' cannot name a target: use letters, digits and underscores")]
    BadName(String),
}

/// The hierarchy of all targets.
#[derive(Clone, Debug)]
pub struct Targets(Vec<Target>);

impl Default for Targets {
    fn default() -> Targets {
        let plain = |name: &str, parent: Option<&str>| Target {
            name: name.into(),
            parent: parent.map(Name::new),
            backends: &[],
            is_device: false,
            decorator: None,
        };
        let on_gpu = |name| Target { is_device: true, ..plain(name, Some("gpu")) };
        Targets(vec![
            plain("generic", None),
            Target { backends: &["cranelift", "llvm"], decorator: Some("jit"), ..plain("cpu", Some("generic")) },
            Target { is_device: true, ..plain("gpu", Some("generic")) },
            Target { backends: &["nvptx"], decorator: Some("cuda.jit"), ..on_gpu("cuda") },
            on_gpu("rocm"),
            plain("npyufunc", None),
        ])
    }
}

impl Targets {
    pub fn get(&self, name: &str) -> Result<Target, TargetError> {
        self.iter().find(|target| target.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let mut known: Vec<_> = self.iter().map(|target| target.name.as_str()).collect();
            known.sort_unstable();
            TargetError::Unknown { name: name.into(), known }
        })
    }

    /// Adds a target that is like its parent until it is given overloads or a pipeline of its own.
    pub fn add(&mut self, name: &str, parent: &str) -> Result<Target, TargetError> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(TargetError::BadName(name.into()));
        }
        if let Ok(existing) = self.get(name) {
            return Err(TargetError::Duplicate(existing.name));
        }
        let parent = self.get(parent)?;
        let target = Target { name: name.to_ascii_lowercase().into(), parent: Some(parent.name), ..parent };
        self.0.push(target);
        Ok(target)
    }

    pub fn set_backends(&mut self, name: &str, backends: &'static [&'static str]) -> Result<(), TargetError> {
        let name = self.get(name)?.name;
        for target in self.0.iter_mut().filter(|target| target.name == name) {
            target.backends = backends;
        }
        Ok(())
    }

    /// All targets, with parents before their children.
    pub fn iter(&self) -> impl Iterator<Item = Target> {
        self.0.iter().copied()
    }

    /// A target's name and then its ancestors', most specific first.
    pub fn lineage(&self, name: Name) -> impl Iterator<Item = Name> {
        std::iter::successors(Some(name), |&name| self.iter().find(|target| target.name == name)?.parent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_target_inherits_from_its_parent() {
        let mut targets = Targets::default();
        let tiled = targets.add("Tiled", "CUDA").unwrap();
        assert_eq!((tiled.backends, tiled.is_device), (&["nvptx"][..], true));
        assert_eq!(targets.lineage(tiled.name).collect::<Vec<_>>(), ["tiled", "cuda", "gpu", "generic"]);
        assert_eq!(targets.add("TILED", "cpu"), Err(TargetError::Duplicate("tiled".into())));
    }

    #[test]
    fn npyufunc_stands_outside_generic() {
        assert_eq!(Targets::default().lineage("npyufunc".into()).collect::<Vec<_>>(), ["npyufunc"]);
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = Targets::default().get("tpu").unwrap_err().to_string();
        assert_eq!(message, "no target is named 'tpu'; the targets are cpu, cuda, generic, gpu, npyufunc, rocm");
    }
}
