//! What identifies one specialisation of a function, and what its callers know about it.
//!
//! Inference, the passes and the compiler's cache all share these types.

use crate::{CodeId, Constant, Diagnostic, FunctionId, FunctionType, Name, Options, Type, TypeKind};

/// Identifies a specialisation. A function is compiled once for each key.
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
    /// Whether the host can undo a run and have CPython repeat it. In such code, anything that cannot be undone, or
    /// that might differ from CPython and NumPy, compiles to an `UnsupportedError`.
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
    /// A top-level statement in user code.
    Statement,
    /// A function in user code.
    User,
    Prelude,
}

/// How a function and its callees could use a device, from least to most.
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
    /// The result, if it is a constant.
    pub constant: Option<Constant>,
    pub may_raise: bool,
    /// The function has no effect and always returns, so a call whose result is known can be removed.
    pub is_trivial: bool,
    pub work: DeviceWork,
    /// The function's first unsupported construct. A function that has one cannot run on a device.
    pub refusal: Option<Diagnostic>,
}
