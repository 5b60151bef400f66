//! The pass framework: passes, analyses, pipelines, and the one runner that times, verifies and dumps them.
//!
//! Implement [`Pass`], add it to a [`PassRegistry`], name it in a [`PipelineBuilder`], and give the finished pipeline's
//! steps to [`run`]. Everything is generic over `C`, the context that a pass may consult.
//!
//! A finished [`Pipeline`] satisfies the ordering that its passes declare, and a cached analysis is dropped as soon as
//! a pass may have invalidated it. This crate knows no particular pass.

mod analysis;
mod error;
mod pass;
mod pipeline;
mod registry;
mod report;
mod runner;

pub use analysis::{Analyses, Analysis, AnalysisId};
pub use error::PipelineError;
pub use pass::{Effect, Pass, PassInfo};
pub use pipeline::{BackendEdit, Pipeline, PipelineBuilder, Step, find_steps};
pub use registry::PassRegistry;
pub use report::{Dump, DumpRequest, LLVM_PREFIX, Printed, Report, Row, Selection, Timing, When};
pub use runner::{Driver, Runner, run};
