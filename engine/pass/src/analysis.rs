//! Analyses of a function, which are computed once and cached until a pass invalidates them.

use std::any::Any;
use std::rc::Rc;

use jitpad_ir::{Cfg, Dominators, Function, Loops};

/// A result that is computed from a function and can be cached in [`Analyses`].
pub trait Analysis: Any + Sized {
    /// The analysis's name, which must be unique.
    const NAME: &'static str;
    /// Whether the result depends only on blocks and edges, and so survives changes to instructions.
    const CONTROL_FLOW_ONLY: bool = false;
    /// The handle by which a [`PassInfo`](crate::PassInfo) refers to this analysis.
    const ID: AnalysisId =
        AnalysisId { name: Self::NAME, compute: |function, analyses| drop(analyses.get::<Self>(function)) };

    fn compute(function: &Function, analyses: &mut Analyses) -> Self;
}

/// A type-erased handle to an [`Analysis`].
#[derive(Clone, Copy)]
pub struct AnalysisId {
    pub name: &'static str,
    pub(crate) compute: fn(&Function, &mut Analyses),
}

/// The cached analyses of one function.
#[derive(Default)]
pub struct Analyses(Vec<Cached>);

/// One entry of [`Analyses`].
struct Cached {
    name: &'static str,
    control_flow_only: bool,
    result: Rc<dyn Any>,
}

impl Analyses {
    /// Returns the cached analysis, computing it if needed. A cached result does not reflect the running pass's own
    /// changes, so call [`Analyses::clear`] first if those matter.
    pub fn get<A: Analysis>(&mut self, function: &Function) -> Rc<A> {
        if let Some(result) = self.0.iter().find_map(|cached| cached.result.clone().downcast().ok()) {
            return result;
        }
        let result = Rc::new(A::compute(function, self));
        self.0.push(Cached { name: A::NAME, control_flow_only: A::CONTROL_FLOW_ONLY, result: result.clone() });
        result
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Drops the analyses that a pass may have invalidated by changing the function.
    pub(crate) fn invalidate(&mut self, keeps_control_flow: bool, preserved: &[AnalysisId]) {
        self.0.retain(|cached| {
            let is_implied = cached.control_flow_only && keeps_control_flow;
            is_implied || preserved.iter().any(|kept| kept.name == cached.name)
        });
    }
}

impl Analysis for Cfg {
    const NAME: &'static str = "cfg";
    const CONTROL_FLOW_ONLY: bool = true;

    fn compute(function: &Function, _: &mut Analyses) -> Cfg {
        Cfg::new(function)
    }
}

impl Analysis for Dominators {
    const NAME: &'static str = "dominators";
    const CONTROL_FLOW_ONLY: bool = true;

    fn compute(function: &Function, analyses: &mut Analyses) -> Dominators {
        Dominators::new(&analyses.get(function))
    }
}

impl Analysis for Loops {
    const NAME: &'static str = "loops";
    const CONTROL_FLOW_ONLY: bool = true;

    fn compute(function: &Function, analyses: &mut Analyses) -> Loops {
        Loops::new(&analyses.get(function), &analyses.get(function))
    }
}
