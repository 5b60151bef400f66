//! What identifies one specialisation of a function, and what its callers know about it.
//!
//! Inference, the passes and the compiler's cache all speak of specialisations in these terms.

use crate::{CodeId, Constant, Diagnostic, FunctionId, FunctionType, Name, Options, Type, TypeKind};

/// A function is compiled once for each key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub function: Type,
    pub args: Vec<Type>,
    pub mode: Mode,
}

impl Key {
    /// The key of code that has no parameters and captures nothing.
    pub fn without_args(code: CodeId, name: Name, mode: Mode) -> Key {
        let function = FunctionType { code, name, options: Options::default(), env: Vec::new() };
        Key { function: TypeKind::Function(function).into(), args: Vec::new(), mode }
    }

    /// The types of the arguments, and then that of the function.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.args.iter().copied().chain([self.function])
    }
}

/// Everything but types that decides how a function is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    pub options: Options,
    pub target: Name,
    pub place: Place,
    /// The host can undo a run and have CPython repeat it. So whatever cannot be undone, or might not be exactly what
    /// CPython and NumPy do, is compiled as a refusal.
    pub is_speculative: bool,
}

impl Mode {
    /// The mode of undecorated code on the CPU.
    pub fn host() -> Mode {
        Mode { options: Options::default(), target: "cpu".into(), place: Place::Host, is_speculative: false }
    }
}

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Host,
    /// On a device. The code is compiled together with the host code that calls it.
    Offloaded,
    /// On a device. The code is compiled at launch, so the values of globals can serve as constants.
    Kernel,
}

/// Who wrote some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    /// A top-level statement of the user's.
    Statement,
    /// A function of the user's.
    User,
    Prelude,
}

/// What a function, or one that it calls, has for a device to do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceWork {
    /// Nothing that could use more than one thread.
    #[default]
    Serial,
    /// `prange` loops or array expressions, which can become kernels.
    Parallel,
    /// The function launches kernels or makes device arrays itself.
    Explicit,
}

/// What a caller needs to know about a specialisation.
pub struct Summary {
    pub id: FunctionId,
    pub name: Name,
    pub result: Type,
    /// The result, if it is always the same.
    pub constant: Option<Constant>,
    pub may_raise: bool,
    /// The function has no effect and always returns, so a call whose result is known can be removed.
    pub is_trivial: bool,
    pub work: DeviceWork,
    /// The first unsupported construct in it, which rules it out on a device.
    pub refusal: Option<Diagnostic>,
}
