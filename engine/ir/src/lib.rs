//! jitpad's one SSA IR, with its types, text form, verifier and diagnostics.
//!
//! A [`Function`] passes through three [`Stage`]s, which share their tables and differ only in the [`Op`]s and
//! [`Type`]s that they allow. This crate knows nothing of Python's syntax, of passes or of backends.

mod cfg;
mod constant;
mod diagnostic;
mod fold;
mod function;
mod loops;
mod name;
mod op;
mod source;
mod sweep;
mod text;
mod types;
mod verify;

pub use cfg::{Cfg, Dominators};
pub use constant::{Constant, Datum, Symbol};
pub use diagnostic::{Diagnostic, ErrorKind, Fault, MessageForm, Site};
pub use fold::fold;
pub use function::{Block, BlockData, CallSite, Def, Edge, Function, Inst, Location, Stage, Terminator, Value, Values};
pub use loops::{Loop, Loops};
pub use name::Name;
pub use op::{
    Argument, AtomicOp, BinaryOp, Callee, CompareOp, Flags, FunctionId, GlobalId, Op, Region, Space, UnaryOp,
};
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
pub use sweep::{Sink, Step, Sweep, Term};
pub use text::ParseError;
pub use types::{
    Arithmetic, ArrayType, CodeId, FunctionType, Layout, Leaf, Options, Order, Role, Scalar, Type, TypeKind, TypeVar,
};
pub use verify::{VerifierError, verify};
