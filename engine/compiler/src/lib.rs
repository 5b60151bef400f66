//! The compiler's driver. It caches and invalidates specialisations, and runs each through its target's pipeline.
//!
//! The entry point is [`Compiler`]. A host asks it for a top-level statement ([`Compiler::compile_statement`]) or a
//! function ([`Compiler::compile_function`]), and gets a [`Program`] of lowered IR for a backend. The work itself is
//! done by `jitpad-frontend`, `jitpad-infer` and `jitpad-opt`, which see the compiler only through their own traits.
//!
//! The compiler does no I/O, runs no code and owns no value: it learns the types of globals from the host's
//! [`Namespace`]. A specialisation is checked against its dependencies whenever it is next needed, so no stale code is
//! ever handed out. Ids are never reused.

mod cache;
mod compiler;
mod default_pipeline;
mod definitions;
mod dry_run;
mod dumps;
mod edits;
mod footprint;
mod gc;
mod infer_context;
mod ir_text;
mod kernels;
mod library;
mod loops;
mod namespace;
mod overloads;
mod pass_context;
mod pipelines;
mod program;
mod recovery;
mod reflection;
mod refusals;
mod specialisation;
mod specialise;

pub use cache::SpecialisationCache;
pub use compiler::{Compiler, SelectorCallback};
pub use default_pipeline::{default_pipeline, minimal_pipeline};
pub use dry_run::{DryRun, TypesOnly};
pub use dumps::Dumps;
pub use footprint::Footprint;
pub use jitpad_frontend::{Defined, Definition, LoopDefinition, SHOWN, ends_in_block, is_unfinished, is_valid};
pub use jitpad_infer::{
    AttributeSlot, ClassDefinition, Globals, LAST_VALUES, Library, REFUSED_METHODS, Structure, StructureField,
    TypeState, can_be_extended, class_of, complex, half, holds_structure, holds_time, in_numpy, last_value, on_device,
    opaque, opaque_description, storable, time, time_unit,
};
pub use jitpad_opt::{
    ArgumentWrites, DeviceTables, FunctionAbi, LoopReport, Obstacle, Outlined, Remark, Tierable, device_function_entry,
    integer_ranges, live_in, trampoline, with_markers,
};
pub use kernels::{KernelNeeds, declared_limits, kernel_entry, kernels_of};
pub use loops::{loop_reports, remarks};
pub use namespace::{Namespace, Used, Widening};
pub use overloads::{SourceSelector, Subject};
pub use program::{Program, Statement};
pub use reflection::{
    Callable, attribute_type, callable_at, has_member, library_members, library_modules, library_names, member_names,
    methods, type_at, users_attributes,
};
pub use refusals::refusals;
pub use specialisation::Specialisation;
