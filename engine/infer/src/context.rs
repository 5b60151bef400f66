//! What inference asks of the compiler.

use jitpad_frontend::Codes;
use jitpad_ir::{
    CodeKind, Constant, DeviceFormula, Diagnostic, FunctionId, GlobalId, Key, Name, Request, SourceMap, Summary, Type,
};
use jitpad_targets::Targets;

use crate::overloads::{CallbackId, Overloads};
use crate::results::{Dependencies, Findings};
use crate::type_state::TypeState;

/// The names of the last values displayed, newest first. As in Python they are builtins, so a global hides them.
pub const LAST_VALUES: [&str; 3] = ["_", "__", "___"];

/// The global that holds one of the [`LAST_VALUES`].
pub fn last_value(name: &str) -> GlobalId {
    GlobalId { module: jitpad_prelude::BUILTINS.into(), name: name.into() }
}

/// The user's namespace. Inference sees the types of globals, and compiled code reads their values at run time.
pub trait Globals {
    /// The type of a global's present value, or `unbound`.
    fn present_type(&mut self, global: GlobalId) -> Type;

    /// The union of that type and of those that the code being compiled may assign.
    fn possible_type(&mut self, global: GlobalId) -> Type;

    /// The present value, if it consists of numbers and strings.
    fn constant_value(&mut self, global: GlobalId) -> Option<Constant>;

    /// The names that a module has bound, oldest first.
    fn global_names(&self, module: Name) -> Vec<Name>;

    /// Whether this is a module of the user's that has been parsed.
    fn has_module(&self, module: Name) -> bool;

    /// Whether CPython holds this module's attributes.
    fn is_hosted_module(&self, module: Name) -> bool;

    /// The version of Python whose answers to give.
    fn python_version(&self) -> (u8, u8);
}

/// The values of the prelude's names. Each is a constant, found by inferring its definition.
pub trait Library {
    fn library_value(&mut self, module: &str, name: &str) -> Result<Option<Constant>, Diagnostic>;

    /// A method or attribute that a class, or one of its bases, defines.
    fn member(&mut self, class: Name, name: &str) -> Result<Option<Constant>, Diagnostic>;

    /// The value of an expression in a module's scope, if it is valid and constant.
    fn library_expression(&mut self, module: &str, text: &str) -> Option<Constant>;
}

/// The functions that the current one calls.
pub trait Callees {
    /// Infers a function, unless that has been done and is still valid.
    fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic>;

    fn callee(&self, id: FunctionId) -> CalleeState<'_>;

    /// Whether a function has already been found to run whole in one thread of a device.
    fn is_known_to_be_serial(&mut self, key: &Key) -> bool;

    /// Marks a point for [`Callees::discard_since`] to go back to.
    fn checkpoint(&self) -> usize;

    /// Forgets the user's functions that were inferred only to be inspected, so that no table or dump shows them.
    fn discard_since(&mut self, checkpoint: usize);
}

pub struct CalleeState<'a> {
    pub key: &'a Key,
    pub kind: CodeKind,
    pub is_staged: bool,
    /// `None` while the callee is still being inferred, which means that the call is recursive.
    pub findings: Option<&'a Findings>,
}

pub struct CurrentFunction<'a> {
    pub key: &'a Key,
    /// Whether it is host code of a device's target, which launches its loops and array expressions as kernels.
    pub is_staged: bool,
    /// Whether a call has led back to it so far.
    pub is_recursive: bool,
    /// What its recursive calls are taken to return.
    pub assumed_result: Type,
}

pub trait InferContext: Globals + Library + Callees {
    /// The function that is being inferred.
    fn current(&self) -> CurrentFunction<'_>;

    /// Receives the outcome of inferring the current function.
    fn record(&mut self, dependencies: Dependencies, findings: Findings);

    fn codes(&self) -> &Codes;

    fn sources(&self) -> &SourceMap;

    fn targets(&self) -> &Targets;

    fn types(&mut self) -> &mut TypeState;

    fn overloads(&self) -> &Overloads;

    /// Asks an overload that Rust or CPython implements. Returns the implementation for these argument types, if any.
    fn select_overload(
        &mut self,
        callback: CallbackId,
        positional: &[Type],
        keywords: &[(Name, Type)],
    ) -> Result<Option<Constant>, Diagnostic>;

    /// Returns the number for an [`Op::Request`](jitpad_ir::Op::Request) instruction.
    fn add_request(&mut self, request: Request) -> u32;

    /// A formula that the `offload` pass has numbered.
    fn device_formula(&self, number: usize) -> DeviceFormula;

    /// The most threads that a `prange` loop may have.
    fn max_threads(&self) -> usize;
}
