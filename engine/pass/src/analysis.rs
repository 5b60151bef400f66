//! Facts about a function, computed once and kept until a pass may have changed them.

use std::any::Any;
use std::rc::Rc;

use jitpad_ir::{Cfg, Dominators, Function, Loops};

pub trait Analysis: Any + Sized {
    /// Unique among analyses.
    const NAME: &'static str;
    /// Whether it depends on blocks and edges alone.
    const CONTROL_FLOW_ONLY: bool = false;
    /// How a [`PassInfo`] names it.
    const ID: AnalysisId =
        AnalysisId { name: Self::NAME, compute: |function, analyses| drop(analyses.get::<Self>(function)) };

    fn compute(function: &Function, analyses: &mut Analyses) -> Self;
}

#[derive(Clone, Copy)]
pub struct AnalysisId {
    pub name: &'static str,
    pub(crate) compute: fn(&Function, &mut Analyses),
}

#[derive(Default)]
pub struct Analyses(Vec<Cached>);

struct Cached {
    name: &'static str,
    control_flow_only: bool,
    result: Rc<dyn Any>,
}

impl Analyses {
    /// The analysis of the function as it was when the running pass began, unless the pass has called `clear`.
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

    /// Forgets what a pass that changed the function may have made untrue.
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
