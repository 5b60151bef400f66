//! Pipelines as values that Python builds and gives to targets.

use jitpad_compiler::{Compiler, default_pipeline};
use jitpad_ir::Name;
use jitpad_jit::PipelineEdit;
use jitpad_pass::PipelineBuilder;
use pyo3::prelude::*;

use crate::errors::invalid;
use crate::host::Lock;

/// A sequence of passes in an order that can work. Each edit returns a new one.
///
/// A pass's name stands for all its steps, and a name such as `dce#2` for the second. LLVM's names work as in `:pipeline`.
#[pyclass(frozen, module = "jitpad")]
pub struct Pipeline {
    steps: jitpad_pass::Pipeline<Compiler>,
    /// The target whose backend checks the edits to LLVM's passes.
    target: Name,
}

impl Pipeline {
    fn build(
        py: Python<'_>,
        target: &str,
        builder: impl FnOnce(&Compiler, Name) -> PipelineBuilder,
    ) -> PyResult<Pipeline> {
        let compiler = &Lock::take(py)?.engine.compiler;
        let target = compiler.targets().get(target).map_err(invalid)?.name;
        Ok(Pipeline { steps: builder(compiler, target).finish(compiler.passes()).map_err(invalid)?, target })
    }

    fn edited(&self, py: Python<'_>, edit: PipelineEdit<'_>) -> PyResult<Pipeline> {
        let steps = Lock::take(py)?.engine.edit_pipeline(self.target, &self.steps, edit);
        Ok(Pipeline { steps: steps.map_err(|error| invalid(error.message))?, target: self.target })
    }
}

#[pymethods]
impl Pipeline {
    #[new]
    #[pyo3(signature = (passes, name = "custom", target = "cpu"))]
    fn new(py: Python<'_>, passes: Vec<String>, name: &str, target: &str) -> PyResult<Pipeline> {
        let then = |builder: PipelineBuilder, pass: &String| builder.then(pass, "listed in Python");
        Pipeline::build(py, target, |_, _| passes.iter().fold(PipelineBuilder::new(name), then))
    }

    /// The pipeline that a target has now.
    #[staticmethod]
    #[pyo3(signature = (target = "cpu"))]
    fn of(py: Python<'_>, target: &str) -> PyResult<Pipeline> {
        Pipeline::build(py, target, |compiler, target| compiler.pipelines(target)[0].edit())
    }

    /// The pipeline that every target starts with.
    #[staticmethod]
    #[pyo3(signature = (target = "cpu"))]
    fn default(py: Python<'_>, target: &str) -> PyResult<Pipeline> {
        Pipeline::build(py, target, |_, _| default_pipeline())
    }

    /// The names of jitpad's own steps.
    #[getter]
    fn passes(&self) -> Vec<&'static str> {
        self.steps.steps().iter().map(|step| step.info.name).collect()
    }

    #[pyo3(signature = (name, *, after, reason = "added in Python"))]
    fn add(&self, py: Python<'_>, name: &str, after: &str, reason: &str) -> PyResult<Pipeline> {
        self.edited(py, PipelineEdit::Add { pass: name, after, reason })
    }

    fn remove(&self, py: Python<'_>, step: &str) -> PyResult<Pipeline> {
        self.edited(py, PipelineEdit::Remove(step))
    }

    fn __repr__(&self) -> String {
        format!("<Pipeline {}: {}>", self.steps.name(), self.passes().join(", "))
    }
}

#[pyfunction]
pub fn set_pipelines(py: Python<'_>, target: &str, pipelines: Vec<PyRef<'_, Pipeline>>) -> PyResult<()> {
    let engine = &mut Lock::take(py)?.engine;
    let target = engine.compiler.targets().get(target).map_err(invalid)?.name;
    let mut checked = Vec::new();
    for Pipeline { steps, .. } in pipelines.iter().map(|it| &**it) {
        if !steps.backend_edits().is_empty() {
            engine.llvm_steps(target, steps.backend_edits()).map_err(|error| invalid(error.message))?;
        }
        // A pass may have been registered again since the pipeline was built.
        checked.push(steps.edit().finish(engine.compiler.passes()).map_err(invalid)?);
    }
    engine.compiler.set_pipelines(target, checked);
    Ok(())
}
