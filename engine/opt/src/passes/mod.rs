//! The built-in passes. Each registers itself with `inventory::submit!`.

mod cse;
pub mod dce;
mod defer_signs;
mod error_edges;
mod expand;
pub mod fold;
mod forward_attributes;
mod forward_loads;
mod fuse;
mod generators;
mod hoist_bounds;
mod if_convert;
pub mod inline;
mod interchange;
mod licm;
mod lower;
mod merge_floats;
mod offload;
mod parallel;
pub(crate) mod ranges;
mod refcount;
pub mod simplify_cfg;
mod split_cursors;
pub mod ssa;
mod strip_mine;
mod unroll;
pub mod version_loops;
