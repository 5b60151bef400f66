//! The analyses and passes that optimise typed IR and lower it to machine operations.
//!
//! Each pass is a [`Builtin`] in a file of `passes/`, and [`Builtin::all`] lists them. A pass is given the function,
//! its cached analyses, and a [`PassContext`], through which it reads its callees and hands over the functions that it
//! makes. It knows nothing else of the compiler.
//!
//! No pass changes what a program prints or raises, nor the order in which floats are added unless the function asks
//! for `fastmath` or has a `prange` reduction. Passes that are not essential can be removed in any combination.

mod analysis;
mod annotations;
mod builtin;
mod context;
mod device;
mod loop_report;
mod markers;
mod osr;
mod outlined;
mod overwrites;
mod passes;
mod row_kernel;
mod trampoline;
mod transform;

pub use analysis::liveness::live_in;
pub use analysis::may_write::{ArgumentWrites, GLOBALS, MayWrite};
pub use analysis::spins::plain_spin;
pub use annotations::{Annotations, ShownAnalysis};
pub use builtin::Builtin;
pub use context::{Callees, FunctionInfo, Offloading, PassContext, Remark};
pub use device::{DeviceTables, device_refusal};
pub use loop_report::{LoopReport, loop_reports};
pub use markers::with_markers;
pub use osr::Tierable;
pub use outlined::{Outlined, Prange, Reduction};
pub use overwrites::Overwrites;
pub use passes::ranges::integer_ranges;
pub use passes::ssa::prepare_library;
pub use passes::version_loops::Obstacle;
pub use row_kernel::RowKernel;
pub use trampoline::{FunctionAbi, device_function_entry, kernel_entry, trampoline};
