//! `Expression`, by which the Python package compiles and runs a site.

use std::time::{Duration, Instant};

use jitpad_ir::{Diagnostic, ErrorKind, Type};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use crate::border::Purpose;
use crate::call::{Refusals, call, enter};
use crate::detached::Gil;
use crate::errors::Reason;
use crate::host::{Host, Lock};
use crate::lock::Guarded;
use crate::site::{Site, Variant};
use crate::transaction::{Names, OtherThreads, Outcome, Transaction, Variables};

/// An expression of the parameters `a0`, `a1` and so on, which is compiled for each set of types that it is given.
#[pyclass(frozen, module = "jitpad._native")]
pub struct Expression {
    site: Guarded<Site>,
    refusals: Refusals,
}

/// The result of compiling an expression.
#[pyclass(frozen, get_all, module = "jitpad._native")]
#[derive(Default)]
pub struct Compilation {
    /// Whether code was generated. None is if every run would end in a bailout.
    has_code: bool,
    reasons: Vec<Py<Reason>>,
    /// The names of the globals that the code reads. The next two fields name the globals that it assigns, and the
    /// variables that its closures capture.
    reads: Vec<String>,
    assigns: Vec<String>,
    captures: Vec<String>,
}

type Values<'py> = SmallVec<[Option<Bound<'py, PyAny>>; 8]>;

fn values_of<'py>(arguments: &Bound<'py, PyTuple>, variables: Option<&Variables<'_, 'py>>) -> Values<'py> {
    let variables = variables.into_iter().flat_map(|it| {
        let Names(read, overwritten, ..) = it.names;
        read.iter().map(|name| it.scope.get_item(name).ok()).chain(overwritten.iter().map(|_| None))
    });
    arguments.iter().map(Some).chain(variables).collect()
}

#[pymethods]
impl Expression {
    /// With `refuses_at_once`, a call raises `Refusal` if there is something unsupported on any path.
    #[new]
    #[pyo3(signature = (text, arity, refuses_at_once = false))]
    fn new(text: String, arity: usize, refuses_at_once: bool) -> Expression {
        let refusals = if refuses_at_once { Refusals::AtOnce } else { Refusals::WhenReached };
        Expression { site: Guarded::new(Site::new(text, arity)), refusals }
    }

    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let mut host = Lock::take(arguments.py())?;
        let site = self.site.get(&host.interop.locked);
        call(arguments.py(), &mut host, site, &values_of(arguments, None), self.refusals, Gil::Held)
    }

    /// Compiles a plain call with these arguments, without making it.
    #[pyo3(signature = (*arguments))]
    fn prepare(&self, arguments: &Bound<'_, PyTuple>) -> PyResult<()> {
        let mut host = Lock::take(arguments.py())?;
        let site = self.site.get(&host.interop.locked);
        enter(arguments.py(), &mut host, site, &values_of(arguments, None), self.refusals).map(drop)
    }

    /// Compiles the expression for these values, speculatively if the target is the CPU. A loop's variables follow the
    /// arguments.
    #[pyo3(signature = (arguments, scope = None, names = None))]
    fn compile<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        scope: Option<&Bound<'py, PyAny>>,
        names: Option<Names<'py>>,
    ) -> PyResult<Compilation> {
        let py = arguments.py();
        let mut host = Lock::take(py)?;
        let site = self.site.get(&host.interop.locked);
        let values =
            values_of(arguments, scope.zip(names.as_ref()).map(|(scope, names)| Variables { scope, names }).as_ref());
        let is_speculative = host.engine.active_target().is_ok_and(|target| target == "cpu");
        let mut reasons = Vec::new();
        let inferred = host.infer(site, &values, arguments.len(), is_speculative).and_then(|function| match &names {
            Some(Names(read, ..)) => host.widen_variables(function, arguments.len()..arguments.len() + read.len()),
            None => Ok(function),
        });
        let compiled = inferred.and_then(|function| {
            reasons = jitpad_compiler::refusals(&mut host.engine.compiler, function);
            let result = host.engine.compiler.cache[function].typed.as_ref().map(|typed| typed.result);
            let is_hopeless = result == Some(Type::never()) && !reasons.is_empty();
            (!is_hopeless).then(|| host.add_variant(py, site, function)).transpose()
        });
        let compilation = match compiled {
            Ok(variant) => variant.map(|variant| Compilation::of(&variant, &host)).unwrap_or_default(),
            Err(error) => {
                reasons.push(raise_if_interrupt(py, error, &host)?);
                Compilation::default()
            }
        };
        let reasons = reasons.into_iter().map(|reason| Py::new(py, Reason::of(reason))).collect::<PyResult<_>>()?;
        Ok(Compilation { reasons, ..compilation })
    }

    /// Runs the expression as a transaction. Returns `None` if it has not been compiled for these values, or the engine
    /// is busy. See [`Transaction`] for when it bails out. It also does if copying instances in takes over
    /// `copying_seconds`.
    #[pyo3(signature = (arguments, company, bail_at, numpys_seconds, copying_seconds, scope = None, names = None))]
    #[expect(clippy::too_many_arguments, reason = "Python passes each of them")]
    fn attempt<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        company: OtherThreads,
        bail_at: Option<u64>,
        numpys_seconds: Option<f64>,
        copying_seconds: Option<f64>,
        scope: Option<&Bound<'py, PyAny>>,
        names: Option<Names<'py>>,
    ) -> PyResult<Option<Outcome>> {
        let began = Instant::now();
        let Some(mut host) = Lock::try_take() else { return Ok(None) };
        let site = self.site.get(&host.interop.locked);
        let variables = scope.zip(names.as_ref()).map(|(scope, names)| Variables { scope, names });
        let values = values_of(arguments, variables.as_ref());
        let copying_deadline = copying_seconds.and_then(|it| began.checked_add(Duration::try_from_secs_f64(it).ok()?));
        let Some(entry) = host.enter(arguments.py(), site, &values, Purpose::Transaction { copying_deadline }) else {
            if !site.variants.borrow().is_empty() && host.interop.has_sampled.take() {
                host.interop.failed_samples.update(|count| count + 1);
            }
            // SAFETY: this thread holds the engine, and no code is running.
            unsafe { jitpad_runtime::collect_cycles() };
            return Ok(None);
        };
        let numpys_time = numpys_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Transaction { entry, variables, other_threads: company, bail_at, numpys_time, began }.run(&mut host).map(Some)
    }
}

fn raise_if_interrupt(py: Python<'_>, error: Diagnostic, host: &Host) -> PyResult<Diagnostic> {
    py.check_signals()?;
    match host.interop.unstash(&error) {
        Some(raised) if !raised.is_instance_of::<pyo3::exceptions::PyException>(py) => Err(raised),
        Some(raised) => Ok(Diagnostic::new(ErrorKind::UnsupportedError, raised.to_string())),
        None => Ok(error),
    }
}

impl Compilation {
    fn of(variant: &Variant, host: &Host) -> Compilation {
        let Variant { key, footprint, .. } = variant;
        let mut captures = Vec::new();
        let mut pending: Vec<Type> = key.args.iter().chain(footprint.reads.values()).copied().collect();
        while let Some(ty) = pending.pop() {
            let function = ty.function().and_then(|function| host.interop.functions.with_code(function.code));
            captures.extend(function.iter().flat_map(|it| &it.defined.captures).map(ToString::to_string));
            pending.extend(ty.kind().children());
        }
        Compilation {
            has_code: true,
            reasons: Vec::new(),
            reads: footprint.reads.keys().map(|global| global.name.to_string()).collect(),
            assigns: footprint.assigns.iter().map(|global| global.name.to_string()).collect(),
            captures,
        }
    }
}
