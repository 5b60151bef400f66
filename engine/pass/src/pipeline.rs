//! Pipelines: sequences of passes whose order has been validated.

use std::sync::Arc;

use jitpad_ir::Stage;

use crate::{Pass, PassInfo, PassRegistry, PipelineError};

/// A validated, immutable sequence of passes. [`Pipeline::edit`] derives a new one.
pub struct Pipeline<C> {
    name: Arc<str>,
    steps: Arc<[Step<C>]>,
    backend_edits: Arc<[BackendEdit]>,
}

/// A change to the passes of the optimising backend, which follow a pipeline's own. The backend checks it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BackendEdit {
    Add { pass: String, after: String },
    Remove { step: String },
}

/// One occurrence of a pass in a pipeline.
pub struct Step<C> {
    pub(crate) pass: Arc<dyn Pass<C>>,
    pub info: PassInfo,
    /// Why the pass runs at this point, for `:pipeline`.
    pub reason: Arc<str>,
    /// The stage of the function when the step begins.
    pub stage: Stage,
    /// Whether this pass or an earlier one is [late](PassInfo::is_late).
    pub is_late: bool,
}

impl<C> Step<C> {
    /// Creates a step outside any pipeline, for running one pass on IR of this stage.
    pub fn standalone(registry: &PassRegistry<C>, name: &str, stage: Stage) -> Result<Step<C>, PipelineError> {
        let pass = registry.get(name)?;
        let info = pass.info();
        check_position(&PassInfo { after: &[], ..info }, stage, |_| false)?;
        Ok(Step { pass, info, reason: "".into(), stage, is_late: info.is_late })
    }
}

impl<C> Pipeline<C> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn steps(&self) -> &[Step<C>] {
        &self.steps
    }

    /// The edits to the backend's passes, in the order that they were made.
    pub fn backend_edits(&self) -> &Arc<[BackendEdit]> {
        &self.backend_edits
    }

    pub fn edit(&self) -> PipelineBuilder {
        let steps = self.steps.iter().map(|step| (step.info.name.into(), step.reason.clone())).collect();
        PipelineBuilder { name: self.name.clone(), steps, backend_edits: self.backend_edits.to_vec(), error: None }
    }

    /// Whether the two are clones of the same pipeline. Separately built pipelines differ even if their steps match.
    pub fn is(&self, other: &Pipeline<C>) -> bool {
        Arc::ptr_eq(&self.steps, &other.steps)
    }
}

impl<C> Clone for Pipeline<C> {
    fn clone(&self) -> Self {
        Pipeline { name: self.name.clone(), steps: self.steps.clone(), backend_edits: self.backend_edits.clone() }
    }
}

/// Builds a [`Pipeline`]. Errors are deferred until [`PipelineBuilder::finish`].
///
/// A pass's name refers to all its occurrences, and a name such as `dce#2` to the second occurrence only.
#[must_use]
pub struct PipelineBuilder {
    name: Arc<str>,
    steps: Vec<(String, Arc<str>)>,
    backend_edits: Vec<BackendEdit>,
    error: Option<PipelineError>,
}

impl PipelineBuilder {
    pub fn new(name: &str) -> Self {
        PipelineBuilder { name: name.into(), steps: Vec::new(), backend_edits: Vec::new(), error: None }
    }

    pub fn named(self, name: &str) -> Self {
        PipelineBuilder { name: name.into(), ..self }
    }

    pub fn then(mut self, pass: &str, reason: &str) -> Self {
        self.steps.push((pass.into(), reason.into()));
        self
    }

    /// Adds a pass after the first step that `anchor` names.
    pub fn add_after(mut self, anchor: &str, pass: &str, reason: &str) -> Self {
        if let Some(&at) = self.find(anchor).first() {
            self.steps.insert(at + 1, (pass.into(), reason.into()));
        }
        self
    }

    /// Removes every step that `step` names.
    pub fn remove(mut self, step: &str) -> Self {
        for at in self.find(step).into_iter().rev() {
            self.steps.remove(at);
        }
        self
    }

    pub fn edit_backend(mut self, edit: BackendEdit) -> Self {
        self.backend_edits.push(edit);
        self
    }

    /// Keeps only the steps whose pass satisfies `keep`.
    pub fn retain(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.steps.retain(|(pass, _)| keep(pass));
        self
    }

    /// The positions of the steps that `step` names. Records an error if there are none.
    fn find(&mut self, step: &str) -> Vec<usize> {
        let found = find_steps(self.steps.iter().map(|(pass, _)| pass.as_str()), step);
        if found.is_empty() {
            self.error.get_or_insert(PipelineError::Absent(step.into()));
        }
        found
    }

    /// Looks up the passes, and checks their order against what they declare.
    pub fn finish<C>(self, registry: &PassRegistry<C>) -> Result<Pipeline<C>, PipelineError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        for info in registry.infos().filter(|info| self.steps.iter().all(|(name, _)| name != info.name)) {
            if let Some(reason) = info.essential {
                return Err(PipelineError::Essential { pass: info.name, reason });
            }
        }
        let mut steps: Vec<Step<C>> = Vec::new();
        let mut stage = Stage::Untyped;
        for (name, reason) in self.steps {
            let pass = registry.get(&name)?;
            let info = pass.info();
            check_position(&info, stage, |name| steps.iter().any(|step| step.info.name == name))?;
            let is_late = info.is_late || steps.last().is_some_and(|step| step.is_late);
            steps.push(Step { pass, info, reason, stage, is_late });
            stage = info.produces.unwrap_or(stage);
        }
        Ok(Pipeline { name: self.name, steps: steps.into(), backend_edits: self.backend_edits.into() })
    }
}

/// The positions among `passes` that `step` names: all those of `dce`, or only the second for `dce#2`.
pub fn find_steps<'a>(passes: impl Iterator<Item = &'a str>, step: &str) -> Vec<usize> {
    let (name, occurrence) = step.split_once('#').map_or((step, None), |(name, number)| (name, Some(number)));
    let all = passes.enumerate().filter(|&(_, pass)| pass == name).zip(1..);
    let wanted = all.filter(|(_, number)| occurrence.is_none_or(|text| text.parse() == Ok(*number)));
    wanted.map(|((at, _), _)| at).collect()
}

/// Checks that a pass can run on IR of `stage`, after the passes for which `has_run` is true.
fn check_position(info: &PassInfo, stage: Stage, has_run: impl Fn(&str) -> bool) -> Result<(), PipelineError> {
    let pass = info.name;
    if info.essential.is_some() && has_run(pass) {
        Err(PipelineError::Repeated(pass))
    } else if !info.stages.contains(&stage) {
        let accepted = info.stages.iter().map(Stage::to_string).collect();
        Err(PipelineError::WrongStage { pass, accepted, found: stage })
    } else if let Some(other) = info.after.iter().find(|other| !has_run(other)) {
        Err(PipelineError::TooEarly { pass, other })
    } else if let Some(other) = info.before.iter().find(|other| has_run(other)) {
        Err(PipelineError::TooLate { pass, other })
    } else {
        Ok(())
    }
}
