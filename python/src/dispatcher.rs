//! The part of a decorated function that its usual calls go through.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::{Name, Type};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use smallvec::SmallVec;

use crate::call::{Refusals, call};
use crate::host::{Guarded, Lock};
use crate::shortcut::Shortcut;
use crate::site::Site;

const MAX_SHORTCUTS: usize = 4;

/// A subclass has `_call(args, kwargs)` for the calls with keywords, and `_refused(error, args, kwargs)` for those that cannot
/// be compiled.
#[pyclass(frozen, subclass, module = "jitpad._native")]
pub struct Dispatcher {
    pub function: Py<PyAny>,
    /// An expression of `f` in the prelude's `_hosted`.
    pub decorator: Name,
    pub has_typed_locals: bool,
    /// Its type, once that is known to be all that there is to it.
    pub singleton: OnceLock<Type>,
    /// By the number of arguments.
    sites: Guarded<RefCell<Vec<Rc<Site>>>>,
    /// The newest comes first.
    shortcuts: Guarded<Rc<RefCell<Vec<Shortcut>>>>,
    refuses_at_once: AtomicBool,
    is_diverted: AtomicBool,
}

#[pymethods]
impl Dispatcher {
    #[new]
    #[pyo3(signature = (function, decorator, has_typed_locals))]
    fn new(function: Py<PyAny>, decorator: &str, has_typed_locals: bool) -> Dispatcher {
        Dispatcher {
            function,
            decorator: decorator.into(),
            has_typed_locals,
            singleton: OnceLock::new(),
            sites: Guarded::new(RefCell::default()),
            shortcuts: Guarded::new(Rc::default()),
            refuses_at_once: true.into(),
            is_diverted: false.into(),
        }
    }

    /// Says whether a call raises `Refusal` for something unsupported that it may not reach, and whether all calls go
    /// to `_call`.
    fn _configure(&self, refuses_at_once: bool, is_diverted: bool) {
        self.refuses_at_once.store(refuses_at_once, Ordering::Relaxed);
        self.is_diverted.store(is_diverted, Ordering::Relaxed);
    }

    #[pyo3(signature = (*arguments, **keywords))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        arguments: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, dispatcher) = (this.py(), this.get());
        if keywords.is_some() || dispatcher.is_diverted.load(Ordering::Relaxed) {
            return this.call_method1(intern!(py, "_call"), (arguments, keywords));
        }
        let mut host = Lock::take(py)?;
        let shortcuts = dispatcher.shortcuts.get(&host.world).clone();
        let quick = shortcuts.borrow().iter().find_map(|it| it.call(arguments, &mut host));
        if let Some(result) = quick {
            return result;
        }
        let site = {
            let mut sites = dispatcher.sites.get(&host.world).borrow_mut();
            let known = sites.len();
            sites.extend((known..=arguments.len()).map(|count| Rc::new(Site::call(1 + count))));
            sites[arguments.len()].clone()
        };
        let values: SmallVec<[_; 8]> = std::iter::once(this.clone().into_any()).chain(arguments).map(Some).collect();
        let refusals =
            if dispatcher.refuses_at_once.load(Ordering::Relaxed) { Refusals::AtOnce } else { Refusals::WhenReached };
        let result = call(py, &mut host, &site, &values, refusals);
        let entered = site.variants.borrow().first().filter(|_| result.is_ok()).cloned();
        if let Some(variant) = entered.filter(|it| it.may_get_shortcut()) {
            let mut shortcuts = shortcuts.borrow_mut();
            shortcuts.splice(..0, Shortcut::of(py, &variant, &host));
            shortcuts.truncate(MAX_SHORTCUTS);
        }
        drop((site, shortcuts));
        drop(host);
        result.or_else(|error| match error.get_type(py).name()? == "Refusal" {
            true => this.call_method1(intern!(py, "_refused"), (error.into_value(py), arguments, py.None())),
            false => Err(error),
        })
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.function)
    }
}
