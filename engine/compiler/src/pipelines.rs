//! Each target's pipelines, and running a part of one on a specialisation.

use jitpad_ir::{Diagnostic, Function, FunctionId, Name};
use jitpad_pass::{Pass, PassRegistry, Pipeline, PipelineError, Step};
use rustc_hash::FxHashMap;

use crate::syntax::{Code, CodeKind};
use crate::{Compiler, passes};

pub(crate) struct Pipelines {
    registry: PassRegistry<Compiler>,
    /// The prelude always has this one, so that no edit can break the library.
    default: Pipeline<Compiler>,
    /// Those of the targets that do not inherit theirs, in the order that they are tried.
    own: FxHashMap<Name, Vec<Pipeline<Compiler>>>,
    /// How many pipelines have failed for each function in the present compilation.
    pub failures: FxHashMap<Name, usize>,
    /// Whether the last failure left a pipeline to try.
    pub can_retry: bool,
}

impl Default for Pipelines {
    fn default() -> Pipelines {
        let registry = passes::registry();
        let default = passes::default_pipeline().finish(&registry).expect("the default pipeline is in order");
        Pipelines { registry, default, own: FxHashMap::default(), failures: FxHashMap::default(), can_retry: false }
    }
}

impl Compiler {
    pub fn passes(&self) -> &PassRegistry<Compiler> {
        &self.pipelines.registry
    }

    pub fn add_pass(&mut self, pass: impl Pass<Compiler> + 'static) -> Result<(), PipelineError> {
        self.pipelines.registry.add(pass)
    }

    /// A target's own pipelines, or else its nearest ancestor's. There is at least one.
    pub fn pipelines(&self, target: Name) -> &[Pipeline<Compiler>] {
        let own = self.targets.lineage(target).find_map(|name| self.pipelines.own.get(&name));
        own.map_or(std::slice::from_ref(&self.pipelines.default), Vec::as_slice)
    }

    /// When a pass fails for a function, the next pipeline is tried. With none, the target inherits again.
    pub fn set_pipelines(&mut self, target: Name, pipelines: Vec<Pipeline<Compiler>>) {
        match pipelines.is_empty() {
            true => self.pipelines.own.remove(&target),
            false => self.pipelines.own.insert(target, pipelines),
        };
        let is_current = |old: &&crate::Specialisation| {
            old.code.kind == CodeKind::Prelude || self.pipelines(old.key.mode.target)[0].is(&old.pipeline)
        };
        let outdated: Vec<FunctionId> =
            self.specialisations().filter(|old| !is_current(old)).map(|old| old.id).collect();
        self.retire_if(|old| outdated.contains(&old.id));
    }

    pub(crate) fn pipeline_for(&self, code: &Code, target: Name) -> Pipeline<Compiler> {
        let tried = self.pipelines.failures.get(&code.name).copied().unwrap_or(0);
        let pipelines = match code.kind {
            CodeKind::Prelude => return self.pipelines.default.clone(),
            CodeKind::Statement => self.pipelines("cpu".into()),
            CodeKind::User => self.pipelines(target),
        };
        pipelines[tried.min(pipelines.len() - 1)].clone()
    }

    /// Runs the chosen steps of a specialisation's pipeline.
    pub(crate) fn run_passes(
        &mut self,
        id: FunctionId,
        function: &mut Function,
        is_chosen: impl Fn(&Step<Compiler>) -> bool,
    ) -> Result<(), Diagnostic> {
        let pipeline = self.specialisation(id).pipeline.clone();
        let request = self.dump_request(self.specialisation(id));
        let mut report = std::mem::take(&mut self.specialisation_mut(id).report);
        self.specialisations.open.push(id);
        let result = jitpad_pass::run(
            pipeline.steps().iter().filter(|step| is_chosen(step)),
            function,
            self,
            &request,
            &mut report,
        );
        self.specialisations.open.pop();
        self.specialisation_mut(id).report = report;
        if result.is_err() && !self.pipelines.can_retry {
            let failed = self.specialisation(id);
            let code = failed.code.clone();
            let target = failed.key.mode.target;
            *self.pipelines.failures.entry(code.name).or_default() += 1;
            self.pipelines.can_retry = !self.pipeline_for(&code, target).is(&pipeline);
        }
        result
    }
}
