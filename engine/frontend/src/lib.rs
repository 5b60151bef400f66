//! Translates Python source to untyped IR.
//!
//! Make an [`Origin`] for a module, and call one of its methods, such as [`Origin::statements`]. Each function and
//! top-level statement becomes a [`Code`] in a [`Codes`] table.
//!
//! Variables become `get_local` and `set_local`, for the `ssa` pass to remove. Nearly all other syntax becomes a
//! [`PyOp`](jitpad_ir::PyOp), which inference gives a meaning. Instructions are emitted in Python's order of
//! evaluation. Valid Python that jitpad cannot compile becomes an instruction that raises, so only a syntax error or an
//! exceeded limit fails here. This crate knows no types but those of literals.

mod builder;
mod classes;
mod code;
mod comprehensions;
mod exceptions;
mod expressions;
mod functions;
mod hosted;
mod large_ints;
mod limits;
mod literals;
mod origin;
mod patterns;
mod prompt;
mod scope;
mod signature;
mod statements;
mod top_level;

pub use code::{Code, Codes, Param, ParamKind};
pub use hosted::{Defined, Definition, LoopDefinition};
pub use origin::{LibraryModule, Origin};
pub use prompt::{ends_in_block, is_unfinished, is_valid};
pub use signature::parameter_list;
pub use statements::SHOWN;
