//! Analyses that several passes share.

pub mod affine;
pub mod bounded_counters;
pub mod counted;
pub mod liveness;
pub mod may_write;
mod overwrites;
pub mod spins;
