//! What inference asks of the compiler.

use jitpad_frontend::Codes;
use jitpad_ir::{
    CodeKind, Constant, DeviceFormula, Diagnostic, FunctionId, GlobalId, Key, Name, Request, SourceMap, Span, Summary,
    Type,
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
    /// The type of a global's current value, or `unbound`.
    fn present_type(&mut self, global: GlobalId) -> Type;

    /// The union of the current type and the types that the code being compiled may assign.
    fn possible_type(&mut self, global: GlobalId) -> Type;

    /// Adds a type to a global's [possible types](Globals::possible_type) at once, and not after this inference.
    fn note_assignment(&mut self, global: GlobalId, ty: Type);

    /// A global's current value, if it consists of numbers and strings.
    fn constant_value(&mut self, global: GlobalId) -> Option<Constant>;

    /// The names that a module has bound, oldest first.
    fn global_names(&self, module: Name) -> Vec<Name>;

    /// Whether this is a user module that has been parsed.
    fn has_module(&self, module: Name) -> bool;

    /// Whether CPython holds this module's attributes.
    fn is_hosted_module(&self, module: Name) -> bool;

    /// The version of Python whose behaviour to reproduce.
    fn python_version(&self) -> (u8, u8);
}

/// The values of the prelude's names. Each is a constant, found by inferring its definition.
pub trait Library {
    /// The value of a name in a prelude module, or `None` if the module does not define it.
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

    /// Whether a function is already known to run entirely in one thread of a device.
    fn is_known_to_be_serial(&mut self, key: &Key) -> bool;

    /// Marks a point for [`Callees::discard_since`] to go back to.
    fn checkpoint(&self) -> usize;

    /// Discards the user functions inferred since `checkpoint`. They were only probed, so no table or dump should show
    /// them.
    fn discard_since(&mut self, checkpoint: usize);
}

/// What inference may know about a function that it has called.
pub struct CalleeState<'a> {
    pub key: &'a Key,
    pub kind: CodeKind,
    pub is_staged: bool,
    pub is_recursive: bool,
    /// `None` while the callee is still being inferred, which means that the call is recursive.
    pub findings: Option<&'a Findings>,
}

/// What the compiler knows about the function that is being inferred.
pub struct CurrentFunction<'a> {
    pub key: &'a Key,
    /// Whether the function is host code for a device target, which launches its loops and array expressions as
    /// kernels.
    pub is_staged: bool,
    /// Whether a recursive call to the function has been seen so far.
    pub is_recursive: bool,
    /// The result type that recursive calls are assumed to have.
    pub assumed_result: Type,
}

/// Everything that the [`Infer`](crate::Infer) pass needs from the compiler.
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

    /// Runs an overload selector that Rust or CPython implements. Returns its implementation for these types, if any.
    fn select_overload(
        &mut self,
        callback: CallbackId,
        positional: &[Type],
        keywords: &[(Name, Type)],
    ) -> Result<Option<Constant>, Diagnostic>;

    /// Returns the number for an [`Op::Request`](jitpad_ir::Op::Request) instruction.
    fn add_request(&mut self, request: Request) -> u32;

    /// Notes the item size and the shape of a shared array, by which reports name its elements.
    fn note_shared_array(&mut self, call: Span, extents: Vec<u64>);

    /// A formula that the `offload` pass has numbered.
    fn device_formula(&self, number: usize) -> DeviceFormula;

    /// The most threads that a `prange` loop may have.
    fn max_threads(&self) -> usize;
}
