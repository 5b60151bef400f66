//! The description of one routine.

use jitpad_ir::Type;

/// A function of the runtime that compiled code may call. The prelude calls it as `_rt.name(...)`.
#[derive(Clone, Debug)]
pub struct Routine {
    pub name: &'static str,
    pub params: Vec<Type>,
    pub result: Type,
    /// Whether the routine can fail. If so, it has the calling convention of compiled functions,
    /// `(context, result address, arguments...) -> succeeded`. If not, it takes only its arguments and returns its
    /// result, which depends on nothing else.
    pub raises: bool,
    pub changes: Changes,
}

/// The most that a routine may modify. This decides whether several threads may call it at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// Nothing, or only an array that the caller has just allocated for the result.
    Result,
    /// Only the elements of the buffers that it is given.
    Buffers,
    /// Only memory that is reachable from the arguments.
    Arguments,
    /// The session's state or the outside world.
    Session,
}
