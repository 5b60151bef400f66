//! What a pass is, and what it declares about itself.

use jitpad_ir::{Diagnostic, Function, Stage};

use crate::{Analyses, AnalysisId};

/// An analysis or transformation of one function. `C` is the context that the pass may consult.
pub trait Pass<C>: Send + Sync {
    fn info(&self) -> PassInfo;

    /// Runs before [`Pass::run`], once the required analyses are ready.
    fn set_up(&self, _function: &Function, _context: &mut C) {}

    /// Runs the pass, and returns whether the function changed. An error makes the compiler try the target's next
    /// pipeline, if there is one.
    fn run(&self, function: &mut Function, analyses: &mut Analyses, context: &mut C) -> Result<bool, Diagnostic>;

    /// Runs after [`Pass::run`] has succeeded.
    fn tear_down(&self, _function: &Function, _context: &mut C) {}
}

/// What a pass declares about itself, so that the runner can cache analyses and a pipeline can reject a bad order.
#[derive(Clone, Copy)]
pub struct PassInfo {
    /// The pass's name, which must be unique within a registry.
    pub name: &'static str,
    pub description: &'static str,
    /// The stages of IR that the pass accepts.
    pub stages: &'static [Stage],
    /// The stage that the pass moves the function to, if it changes the stage.
    pub produces: Option<Stage>,
    pub effect: Effect,
    /// The analyses that the runner computes before the pass runs.
    pub requires: &'static [AnalysisId],
    /// The analyses that stay valid when the pass changes a function, besides those that `effect` implies.
    pub preserves: &'static [AnalysisId],
    /// The passes that must have run.
    pub after: &'static [&'static str],
    /// The passes that must not have run yet.
    pub before: &'static [&'static str],
    /// Whether this pass, and all that follow it, wait until a function needs machine code of its own. A caller that
    /// inlines the function gets it as it was before them.
    pub is_late: bool,
    /// If set, the reason why every pipeline needs this pass. Such a pass runs exactly once.
    pub essential: Option<&'static str>,
}

/// What a pass may change in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The pass changes nothing.
    None,
    /// The pass may change instructions, but not blocks or edges.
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
