//! Calls of decorated functions.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use smallvec::SmallVec;

use crate::border::Purpose;
use crate::call::{Refusals, complete, enter};
use crate::decorated::Decorated;
use crate::detached::Gil;
use crate::entry::PreparedCall;
use crate::host::Lock;
use crate::lock::Guarded;
use crate::shortcut::{Keyword, Shortcut};
use crate::site::{Site, Values};

const MAX_SHORTCUTS: usize = 4;

/// The callable that a decorator returns. Its Python subclass defines `_refused(error, args, kwargs)` for a call that
/// cannot be compiled, `_hand_over(args, kwargs)`, which gets every call once they are diverted, and
/// `_compiling(args, kwargs)`. That returns `None`, or a function to call afterwards with the error or `None`.
#[pyclass(frozen, subclass, extends = Decorated, module = "jitpad._native")]
pub struct Dispatcher {
    forms: Guarded<RefCell<Vec<Rc<CallForm>>>>,
    refuses_at_once: AtomicBool,
    is_diverted: AtomicBool,
}

/// The compiled code for the calls that have this number of positional arguments and these keywords.
struct CallForm {
    positional: usize,
    keywords: Vec<Py<PyAny>>,
    site: Site,
    /// The fast paths for these calls, newest first.
    shortcuts: RefCell<Vec<Shortcut>>,
}

impl CallForm {
    fn new(positional: usize, keywords: &[Keyword<'_>]) -> PyResult<CallForm> {
        let mut operands: Vec<String> = (1..=positional).map(|at| format!("a{at}")).collect();
        for (name, _) in keywords {
            if !name.call_method0("isidentifier")?.is_truthy()? {
                return Err(PyTypeError::new_err(format!("got an unexpected keyword argument {}", name.repr()?)));
            }
            operands.push(format!("{name}=a{}", operands.len() + 1));
        }
        Ok(CallForm {
            positional,
            keywords: keywords.iter().map(|(name, _)| name.clone().unbind()).collect(),
            site: Site::new(format!("a0({})", operands.join(", ")), 1 + operands.len()),
            shortcuts: RefCell::default(),
        })
    }

    #[inline]
    fn fits(&self, positional: usize, keywords: &[Keyword<'_>]) -> bool {
        let is_same = |((name, _), own): (&Keyword<'_>, _)| name.is(own) || name.eq(own).unwrap_or(false);
        positional == self.positional
            && keywords.len() == self.keywords.len()
            && keywords.iter().zip(&self.keywords).all(is_same)
    }
}

#[pymethods]
impl Dispatcher {
    #[new]
    #[pyo3(signature = (function, decorator, has_typed_locals, nogil))]
    fn new(
        function: Py<PyAny>,
        decorator: &str,
        has_typed_locals: bool,
        nogil: bool,
    ) -> PyClassInitializer<Dispatcher> {
        let base =
            Decorated { function, decorator: decorator.into(), has_typed_locals, nogil, singleton: OnceLock::new() };
        PyClassInitializer::from(base).add_subclass(Dispatcher {
            forms: Guarded::new(RefCell::default()),
            refuses_at_once: true.into(),
            is_diverted: false.into(),
        })
    }

    /// Sets whether a call raises `Refusal` for unsupported code that it might not reach, and whether all calls go to
    /// `_hand_over`.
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
        let gil = if this.as_super().get().nogil { Gil::Released } else { Gil::Held };
        Dispatcher::dispatch(this, arguments, keywords, gil)
    }
}

impl Dispatcher {
    #[inline]
    pub fn dispatch<'py>(
        this: &Bound<'py, Self>,
        arguments: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        gil: Gil,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = this.py();
        if this.get().is_diverted.load(Ordering::Relaxed) {
            return this.call_method1(intern!(py, "_hand_over"), (arguments, keywords));
        }
        let mut named = SmallVec::<[Keyword<'py>; 4]>::new();
        if let Some(keywords) = keywords {
            named.extend(keywords.iter());
        }
        let mut host = Lock::take(py)?;
        let forms = this.get().forms.get(&host.interop.locked);
        let known = forms.borrow().iter().find(|form| form.fits(arguments.len(), &named)).cloned();
        if let Some(form) = known.as_ref().filter(|_| gil == Gil::Held) {
            for shortcut in form.shortcuts.borrow().iter() {
                if let Some(result) = shortcut.call(arguments, &named, &mut host) {
                    return result.map_err(|error| *error);
                }
            }
        }
        let result = Dispatcher::call_slowly(this, known, arguments, &named, gil, &mut host);
        drop(host);
        result.or_else(|error| match error.get_type(py).name()? == "Refusal" {
            true => this.call_method1(intern!(py, "_refused"), (error.into_value(py), arguments, keywords)),
            false => Err(error),
        })
    }

    /// Makes a call by the general path, and adds a shortcut if later calls like it can take one.
    #[inline(never)]
    fn call_slowly<'py>(
        this: &Bound<'py, Self>,
        form: Option<Rc<CallForm>>,
        arguments: &Bound<'py, PyTuple>,
        keywords: &[Keyword<'py>],
        gil: Gil,
        host: &mut Lock,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = this.py();
        let dispatcher = this.get();
        let form = match form {
            Some(known) => known,
            None => {
                let new = Rc::new(CallForm::new(arguments.len(), keywords)?);
                dispatcher.forms.get(&host.interop.locked).borrow_mut().push(new.clone());
                new
            }
        };
        let given = || arguments.iter().chain(keywords.iter().map(|(_, value)| value.clone()));
        let values: SmallVec<[_; 8]> = std::iter::once(this.clone().into_any()).chain(given()).map(Some).collect();
        let refusals =
            if dispatcher.refuses_at_once.load(Ordering::Relaxed) { Refusals::AtOnce } else { Refusals::WhenReached };
        let entry = match host.enter(py, &form.site, &values, Purpose::Call) {
            Some(entry) => entry,
            None => {
                let named = keywords.iter().cloned().into_py_dict(py)?;
                let finish = host.unlocked(py, || this.call_method1(intern!(py, "_compiling"), (arguments, named)))?;
                compile(&finish, host, &form.site, &values, refusals)?
            }
        };
        let result = complete(entry, host, &form.site, &values, refusals, gil)?;
        let entered = form.site.variants.borrow().first().cloned();
        if let Some(variant) = entered.filter(|it| gil == Gil::Held && it.may_get_shortcut()) {
            let shortcut =
                Shortcut::of(&variant, this.as_super().get().function.bind(py), &given().collect::<Vec<_>>(), host);
            let mut shortcuts = form.shortcuts.borrow_mut();
            shortcuts.splice(..0, shortcut);
            shortcuts.truncate(MAX_SHORTCUTS);
        }
        Ok(result)
    }
}

/// Compiles a call, and then tells `finish`, unless that is `None`.
#[cold]
fn compile<'py>(
    finish: &Bound<'py, PyAny>,
    host: &mut Lock,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
) -> PyResult<PreparedCall<'py>> {
    let py = finish.py();
    if !finish.is_none() {
        // A listener may call compiled code, so it runs without the lock, and the values are imported again after it.
        let compiled = enter(py, host, site, values, refusals).map(drop);
        host.unlocked(py, || finish.call1((compiled.as_ref().err().map(|error| error.value(py)),)))?;
        compiled?;
    }
    enter(py, host, site, values, refusals)
}
