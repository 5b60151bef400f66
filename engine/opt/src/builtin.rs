//! How a built-in pass declares itself.

use jitpad_ir::{Diagnostic, Function, Stage};
use jitpad_pass::{Analyses, Pass, PassInfo};

use crate::context::PassContext;

pub const UNTYPED: &[Stage] = &[Stage::Untyped];
pub const TYPED: &[Stage] = &[Stage::Typed];
pub const LOWERED: &[Stage] = &[Stage::Lowered];
pub const TYPED_OR_LOWERED: &[Stage] = &[Stage::Typed, Stage::Lowered];

/// Transforms a function, and returns whether it changed.
type Run = fn(&mut Function, &mut Analyses, &mut dyn PassContext) -> Result<bool, Diagnostic>;

/// A pass that is a plain function.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub info: PassInfo,
    run: Run,
    /// The step of the default pipeline that the pass follows, and why it runs there. A pass that runs several times,
    /// or that later steps rely on, is listed in the pipeline itself instead.
    pub default_position: Option<(&'static str, &'static str)>,
}

inventory::collect!(Builtin);

impl Builtin {
    pub(crate) const fn new(info: PassInfo, run: Run) -> Builtin {
        Builtin { info, run, default_position: None }
    }

    /// Puts the pass in the default pipeline, after a step such as `fold` or `dce#2`.
    pub(crate) const fn by_default_after(self, step: &'static str, reason: &'static str) -> Builtin {
        Builtin { default_position: Some((step, reason)), ..self }
    }

    /// Every built-in pass, in order of name.
    pub fn all() -> Vec<Builtin> {
        let mut all: Vec<Builtin> = inventory::iter::<Builtin>().copied().collect();
        all.sort_unstable_by_key(|pass| pass.info.name);
        all
    }
}

impl<C: PassContext> Pass<C> for Builtin {
    fn info(&self) -> PassInfo {
        self.info
    }

    fn run(&self, function: &mut Function, analyses: &mut Analyses, context: &mut C) -> Result<bool, Diagnostic> {
        (self.run)(function, analyses, context)
    }
}
