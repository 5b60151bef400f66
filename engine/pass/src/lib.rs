//! Passes, pipelines, and the one runner that times, verifies and dumps them. It knows no particular pass.
//!
//! Everything here is generic over `C`, the state of the compiler that a pass may consult.

mod analysis;
mod pipeline;
mod registry;
mod report;
mod runner;

pub use analysis::{Analyses, Analysis, AnalysisId};
pub use pipeline::{Pipeline, PipelineBuilder, PipelineError, Step};
pub use registry::PassRegistry;
pub use report::{Dump, DumpRequest, Printed, Report, Row, Selection, Timing, When};
pub use runner::{Driver, Runner, run};

use jitpad_ir::{Diagnostic, Function, Stage};

pub trait Pass<C>: Send + Sync {
    fn info(&self) -> PassInfo;

    /// Runs before [`Pass::run`], once the required analyses are ready.
    fn set_up(&self, _function: &Function, _compiler: &mut C) {}

    /// Says whether the function changed. An error makes the compiler try the target's next pipeline, if it has one.
    fn run(&self, function: &mut Function, analyses: &mut Analyses, compiler: &mut C) -> Result<bool, Diagnostic>;

    fn tear_down(&self, _function: &Function, _compiler: &mut C) {}
}

/// What a pass declares, so that the runner can cache analyses and a pipeline can refuse an order that cannot work.
#[derive(Clone, Copy)]
pub struct PassInfo {
    /// Unique within a registry.
    pub name: &'static str,
    pub description: &'static str,
    /// The stages that it accepts.
    pub stages: &'static [Stage],
    /// The stage that it moves the function to.
    pub produces: Option<Stage>,
    pub effect: Effect,
    /// The analyses that the runner computes for it.
    pub requires: &'static [AnalysisId],
    /// The analyses that still hold after it changes a function, beyond what its effect implies.
    pub preserves: &'static [AnalysisId],
    /// The passes that must have run.
    pub after: &'static [&'static str],
    /// The passes that must not have run yet.
    pub before: &'static [&'static str],
    /// Why no pipeline can do without it. Such a pass runs exactly once.
    pub essential: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It only analyses.
    None,
    /// It may change instructions, but no block or edge.
    Instructions,
    ControlFlow,
}

impl PassInfo {
    /// An optional pass that can go anywhere within these stages.
    pub const fn new(
        name: &'static str,
        description: &'static str,
        stages: &'static [Stage],
        effect: Effect,
    ) -> PassInfo {
        let requires = &[];
        let preserves = &[];
        let after = &[];
        let before = &[];
        PassInfo {
            name,
            description,
            stages,
            produces: None,
            effect,
            requires,
            preserves,
            after,
            before,
            essential: None,
        }
    }
}
