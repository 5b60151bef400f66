//! What a pass is, and what it declares about itself.

use jitpad_ir::{Diagnostic, Function, Stage};

use crate::{Analyses, AnalysisId};

pub trait Pass<C>: Send + Sync {
    fn info(&self) -> PassInfo;

    /// Runs before [`Pass::run`], once the required analyses are ready.
    fn set_up(&self, _function: &Function, _context: &mut C) {}

    /// Says whether the function changed. An error makes the compiler try the target's next pipeline, if it has one.
    fn run(&self, function: &mut Function, analyses: &mut Analyses, context: &mut C) -> Result<bool, Diagnostic>;

    fn tear_down(&self, _function: &Function, _context: &mut C) {}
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
    /// Whether this pass, and all that follow it, wait until a function needs machine code of its own. A caller that
    /// inlines the function gets it as it was before them.
    pub is_late: bool,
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
        PassInfo {
            name,
            description,
            stages,
            produces: None,
            effect,
            requires: &[],
            preserves: &[],
            after: &[],
            before: &[],
            is_late: false,
            essential: None,
        }
    }
}
