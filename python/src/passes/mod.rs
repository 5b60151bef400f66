//! Passes that are written in Python, and the pipelines and targets that Python builds. `jitpad.passes` is the other half.

mod function;
mod pipeline;

use std::cell::OnceCell;
use std::rc::Rc;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, Function, Name, Stage};
use jitpad_pass::{Analyses, Analysis, Effect, Pass, PassInfo};
use jitpad_runtime::{OwnedValue, TypedValue};
use pyo3::prelude::*;

pub use self::function::IrFunction;
pub use self::pipeline::{Pipeline, set_pipelines};
use crate::errors::invalid;
use crate::functions::on_large_stack;
use crate::host::Lock;
use crate::interop::Interop;
use crate::lock::AssertSendSync;
use crate::proxy::Proxy;

struct PythonPass {
    info: PassInfo,
    /// Takes an [`IrFunction`] and the dict of [`Shared`], and returns whether it changed the function.
    run: Py<PyAny>,
    /// Passes run only under the engine's lock.
    interop: AssertSendSync<Rc<Interop>>,
}

/// What Python's passes keep for each other about one function, such as their analyses. Any other pass's change drops it.
#[derive(Default)]
struct Shared(OnceCell<Py<PyAny>>);

impl Analysis for Shared {
    const NAME: &'static str = "python";

    fn compute(_: &Function, _: &mut Analyses) -> Shared {
        Shared::default()
    }
}

impl Pass<Compiler> for PythonPass {
    fn info(&self) -> PassInfo {
        self.info
    }

    /// Python works on a copy, so a pass that fails leaves the function as it was.
    fn run(
        &self,
        function: &mut Function,
        analyses: &mut Analyses,
        compiler: &mut Compiler,
    ) -> Result<bool, Diagnostic> {
        // The rest is glue that the user has not written, and may hold an inlined copy of what the pass has changed.
        if !compiler.current().is_shown() {
            return Ok(false);
        }
        let shared = analyses.get::<Shared>(function);
        let ran = Python::attach(|py| {
            let copy = Bound::new(py, IrFunction::new(function.clone(), &compiler.sources))?;
            let shared = shared.0.get_or_init(|| pyo3::types::PyDict::new(py).into_any().unbind());
            let changed: bool = self.run.call1(py, (&copy, shared))?.extract(py)?;
            // Even an unchanged copy is kept, for the constants that the pass has asked for.
            *function = copy.borrow().finished(changed);
            Ok(changed)
        });
        ran.map_err(|error| self.interop.0.stash(error))
    }
}

/// Registers a pass. With `replaces`, it takes the place of the one with its name, in pipelines too.
#[pyfunction]
pub fn add_pass(
    py: Python<'_>,
    name: &str,
    description: &str,
    stage: &str,
    run: Py<PyAny>,
    replaces: bool,
) -> PyResult<()> {
    let stages: &[Stage] = match stage.parse() {
        Ok(Stage::Untyped) => &[Stage::Untyped],
        Ok(Stage::Typed) => &[Stage::Typed],
        Ok(Stage::Lowered) => &[Stage::Lowered],
        Err(_) => return Err(invalid(format!("the stage must be 'untyped', 'typed' or 'lowered', not '{stage}'"))),
    };
    let [name, description] = [name, description].map(|text| Name::new(text).as_str());
    let info = PassInfo { preserves: &[Shared::ID], ..PassInfo::new(name, description, stages, Effect::ControlFlow) };
    let mut host = Lock::take(py)?;
    let pass = PythonPass { info, run, interop: AssertSendSync(host.interop.clone()) };
    let compiler = &mut host.engine.compiler;
    if replaces { compiler.replace_pass(pass) } else { compiler.add_pass(pass) }.map_err(invalid)
}

/// Adds a target, unless there is one with this name and this parent, as when a cell runs again.
#[pyfunction]
pub fn add_target(py: Python<'_>, name: &str, parent: &str) -> PyResult<()> {
    let compiler = &mut Lock::take(py)?.engine.compiler;
    let parent = compiler.targets().get(parent).map_err(invalid)?.name;
    if compiler.targets().get(name).is_ok_and(|known| known.parent == Some(parent)) {
        return Ok(());
    }
    compiler.add_target(name, &parent).map(drop).map_err(invalid)
}

/// The typed IR of each signature with which the function of this name has been compiled.
#[pyfunction]
pub fn editable_ir(py: Python<'_>, function: &str) -> PyResult<Vec<String>> {
    let mut host = Lock::take(py)?;
    host.interop.refresh();
    on_large_stack(|| host.engine.guarded(|engine| engine.editable_ir(function))).map_err(|it| host.exception(py, it))
}

/// A function that runs an edited copy of such IR.
#[pyfunction]
pub fn define_edited<'py>(py: Python<'py>, function: &str, text: &str) -> PyResult<Bound<'py, PyAny>> {
    let mut host = Lock::take(py)?;
    host.interop.refresh();
    let name = format!("{function}_edited").into();
    let edited = on_large_stack(|| host.engine.guarded(|engine| engine.define_edited(function, name, text)));
    let edited = edited.map_err(|error| host.exception(py, error))?;
    Proxy::wrap(py, OwnedValue::new(TypedValue::zeroed(edited)), &host.interop)
}
