//! Type inference, which also resolves every operator, call and overload: untyped IR in, typed IR out.
//!
//! The entry point is the [`Infer`] pass. It reaches globals, the library and other functions only through an
//! [`InferContext`], and reports what it assumed as [`Dependencies`], so that the compiler can tell when the result is
//! out of date.
//!
//! Each typing rule *emits* the typed instructions, so a builtin's type and meaning are written in one place. Constants
//! fold on the way and prune the branches that they decide. An error of the program, such as a `TypeError`, becomes an
//! instruction that raises it, and costs nothing on a path that is not taken. Inference never changes a type variable:
//! it records [`Constraint`]s, which the compiler solves before it infers the function again. It does widen the types
//! of attributes in the [`ClassTable`], which puts the code that relied on the old ones out of date.

mod arithmetic;
mod arrays;
mod attributes;
mod big_ints;
mod binding;
mod calls;
mod class_definitions;
mod class_table;
mod classes;
mod combinations;
mod containers;
mod context;
mod control;
mod conversions;
mod core_dimensions;
mod declarations;
mod device_expressions;
mod einsum;
mod elementwise;
mod exceptions;
mod function;
mod function_table;
mod inferrer;
mod instances;
mod intrinsics;
mod keyword_dicts;
mod lattice;
mod limits;
mod literals;
mod members;
mod names;
mod operators;
mod overload_resolution;
mod overloads;
mod promotion;
mod recursive_types;
mod requests;
mod reshaping;
mod results;
mod sending;
mod shared_members;
mod speculation;
mod staging;
mod structures;
mod syntax;
mod times;
mod tuples;
mod type_names;
mod type_state;
mod type_vars;
mod views;

pub use class_definitions::can_be_extended;
pub use class_table::{AttributeSlot, ClassDefinition, ClassTable, REFUSED_METHODS};
pub use context::{CalleeState, Callees, CurrentFunction, Globals, InferContext, LAST_VALUES, Library, last_value};
pub use function::Infer;
pub use lattice::{Constraint, storable};
pub use limits::{MAX_ATTEMPTS, unbounded_type_error};
pub use overloads::{CallbackId, Overload, OverloadSelector, Overloaded, Overloads};
pub use promotion::{complex, half, in_numpy};
pub use requests::on_device;
pub use results::{ArrayKind, Dependencies, Findings};
pub use speculation::{opaque, opaque_description};
pub use structures::{Structure, StructureField, holds_structure};
pub use times::{holds_time, time, time_unit};
pub use type_names::{class_of, class_value};
pub use type_state::TypeState;
pub use type_vars::{OpenContainer, TypeVars};
