//! jitpad's SSA IR, with its types, builder, text form, verifier and diagnostics.
//!
//! Start at [`Function`]. It passes through three [`Stage`]s, which share their tables and differ only in the [`Op`]s
//! and [`Type`]s that they allow. [`InstBuilder`] appends instructions, [`Function::parse`] reads the text form, and
//! [`verify()`] checks the invariants:
//!
//! - Every use is dominated by its definition, and nothing jumps to the entry block.
//! - In a block that ends with `try`, only the last instruction may raise.
//! - Operands have the types that their operation's comment gives.
//!
//! Names and types are interned for the life of the process. This crate parses no Python, and knows no pass or backend.

mod attributes;
mod builder;
mod cfg;
mod compare;
mod constant;
mod diagnostic;
mod elementwise;
mod entities;
mod fold;
mod function;
mod instance;
mod loops;
mod name;
mod op;
mod python;
mod request;
mod source;
mod text;
mod types;
mod verify;

pub use attributes::{Attr, Attrs};
pub use builder::{InstBuilder, TryRegion};
pub use cfg::{Cfg, Dominators};
pub use compare::CompareOp;
pub use diagnostic::{Diagnostic, ErrorKind, Fault, MessageForm, Site};
pub use elementwise::{ElementwiseOp, Sink, Step, Term};
pub use entities::{Block, CallSite, ClassId, CodeId, FunctionId, GlobalId, TypeVar, Value};
pub use fold::fold;
pub use function::{BlockData, Def, Edge, Function, Inst, Location, Terminator, Values};
pub use instance::{CodeKind, DeviceWork, Key, Mode, Place, Summary};
pub use loops::{Loop, Loops};
pub use name::Name;
pub use op::{Argument, AtomicOp, BinaryOp, Callee, Flags, Op, Region, Space, Stage, UnaryOp};
pub use python::{BinaryOperator, Container, LibraryOp, LoopStep, Operator, PyOp, Subscript, SyntaxOp, UnaryOperator};
pub use request::{DeviceFormula, Request, Service};
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
pub use text::ParseError;
pub use types::{
    Arithmetic, ArrayType, Constant, Datum, FunctionType, Layout, Leaf, Options, Order, Role, Scalar, Symbol, Type,
    TypeKind, UserClass,
};
pub use verify::{VerifierError, verify};
