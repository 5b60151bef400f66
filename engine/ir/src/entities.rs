//! Handles: small typed indices into tables that a function or the compiler owns.

use cranelift_entity::entity_impl;

use crate::Name;

/// An SSA value: a block parameter, a constant or an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A call that was inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallSite(u32);
entity_impl!(CallSite, "call");

/// The source of a function: a `def`, a `lambda`, a generator expression or a top-level statement.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CodeId(u32);
entity_impl!(CodeId, "code");

/// One specialisation of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "fn");

/// A class that the user has defined. Running a `class` statement again makes a new one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(u32);
entity_impl!(ClassId, "class");

/// A type variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeVar(u32);
entity_impl!(TypeVar, "?");

/// A module-level variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId {
    pub module: Name,
    pub name: Name,
}
