//! A quick way into a decorated function, for the usual call: numbers and plain arrays in, and the same out.
//!
//! Nothing is copied or written back, and no array can outlive the call natively, so there is no [`Crossing`] to keep.

use std::mem::MaybeUninit;
use std::rc::Rc;

use jitpad_ir::{ArrayType, Scalar, Type, TypeKind};
use jitpad_jit::Limits;
use jitpad_runtime::{Leaves, Owned, Retained};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::border::arrays::{self, Pattern};
use crate::border::{Crossing, export_number, import_number};
use crate::dispatcher::Dispatcher;
use crate::entry::{Outside, stack_room};
use crate::host::Host;
use crate::interrupts::{Watch, Watching};
use crate::proxy::Proxy;
use crate::site::{Global, Variant};

const MAX_WORDS: usize = 64;
const MAX_ARRAYS: usize = 12;
const MAX_RESULT_WORDS: usize = 32;

pub struct Shortcut {
    variant: Rc<Variant>,
    params: Vec<Param>,
    /// For each of the variant's globals, the object that it has to be. A number also has its value for the slot.
    globals: Vec<(Py<PyAny>, Option<Leaves>)>,
    /// The owners that arrays are given, one for each different array that has the memory.
    owners: Vec<Owned>,
}

enum Param {
    Number(Scalar),
    Array(Pattern),
}

/// A call's arguments.
struct Words<'a, 'py> {
    words: [MaybeUninit<u64>; MAX_WORDS],
    /// For each owner in use, the array that has its memory.
    roots: [usize; MAX_ARRAYS],
    arguments: &'a Bound<'py, PyTuple>,
}

fn is_plain_result(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::None | TypeKind::Python(_) | TypeKind::Scalar(_) => true,
        TypeKind::Array(array) => !array.on_device,
        TypeKind::Tuple(parts) => parts.iter().copied().all(is_plain_result),
        _ => false,
    }
}

impl Shortcut {
    /// For a variant that has just been entered, if it is simple enough. Its first argument is the function.
    pub fn of(py: Python<'_>, variant: &Rc<Variant>, host: &Host) -> Option<Shortcut> {
        let (function, args) = variant.key.args.split_first()?;
        let result = variant.instance.result();
        let is_simple = function.is_singleton()
            && variant.key.mode.target == "cpu"
            && !(variant.draws_random || variant.draws_numpy_random || variant.footprint.uses_device)
            && is_plain_result(result)
            && result.layout().size as usize <= 8 * MAX_RESULT_WORDS
            && args.iter().map(|&ty| Leaves::zeroed(ty).words().len()).sum::<usize>() <= MAX_WORDS;
        is_simple.then_some(())?;
        let param = |ty: &Type| match *ty.kind() {
            TypeKind::Python(scalar) => Some(Param::Number(scalar)),
            TypeKind::Array(array) => Pattern::of(py, array).map(Param::Array),
            _ => None,
        };
        let params: Vec<Param> = args.iter().map(param).collect::<Option<_>>()?;
        let arrays = params.iter().filter(|it| matches!(it, Param::Array(_))).count();
        let owners =
            (0..arrays).map(|_| Owned::foreign(()).ok()).collect::<Option<_>>().filter(|_| arrays <= MAX_ARRAYS)?;
        let global = |global: &Global| {
            let (value, ty) = (global.variable.get(py).filter(|_| !global.is_assigned)?, global.ty?);
            if let TypeKind::Python(scalar) = *ty.kind() {
                let leaves = Leaves::scalar(ty, import_number(&value, scalar)?);
                return Some((value.unbind(), Some(leaves)));
            }
            // Any other object could change its type while it stays the same object.
            let known = host.world.known.borrow().get(&value.as_ptr().addr()).map(|known| known.1);
            let fixed = known.or_else(|| value.cast::<Dispatcher>().ok()?.get().singleton.get().copied());
            (fixed == Some(ty) && ty.is_singleton()).then(|| (value.unbind(), None))
        };
        let globals = variant.globals.iter().map(global).collect::<Option<_>>()?;
        Some(Shortcut { variant: variant.clone(), params, globals, owners })
    }

    /// Is `None`, with nothing done, unless the call suits it.
    #[inline]
    pub fn call<'py>(&self, arguments: &Bound<'py, PyTuple>, host: &mut Host) -> Option<PyResult<Bound<'py, PyAny>>> {
        let (py, Variant { instance, globals, key, .. }) = (arguments.py(), &*self.variant);
        let is_same = |(global, (object, _)): (&Global, &(Py<PyAny>, _))| global.variable.is(py, object);
        let is_valid = host.engine.is_current(instance)
            && host.engine.active_target().is_ok_and(|target| target == key.mode.target)
            && globals.iter().zip(&self.globals).all(is_same);
        let mut words = Words { words: [MaybeUninit::uninit(); _], roots: [0; _], arguments };
        let count = is_valid.then(|| self.import(&mut words))??;
        let slots = || {
            globals
                .iter()
                .zip(&self.globals)
                .filter_map(|(global, (_, value))| global.slot.as_ref().zip(value.as_ref()))
        };
        slots().for_each(|(slot, value)| slot.assign(value));

        let mut result = [MaybeUninit::<u64>::uninit(); MAX_RESULT_WORDS];
        let (watch, limits) =
            (Watch::start(Watching::Call), Limits { stack_bytes: stack_room(), is_speculative: false });
        let Host { engine, state, world, .. } = host;
        // SAFETY: `import` has written so many words, for the variant's types. The tuple keeps the arrays alive, and
        // the slots are filled.
        let ran = unsafe {
            let words = std::slice::from_raw_parts(words.words.as_ptr().cast(), count);
            engine.call_with_words(instance, words, result.as_mut_ptr().cast(), limits, state, &mut Outside::new(world))
        };
        let interrupt = watch.finish(py, ran.as_ref().err());
        slots().for_each(|(slot, _)| slot.switch(Type::unbound()));
        Some(match (ran, instance.result().kind()) {
            (Err(error), _) => Err(interrupt.unwrap_or_else(|| host.exception(py, error))),
            (Ok(()), TypeKind::None) => Ok(py.None().into_bound(py)),
            (Ok(()), &TypeKind::Python(scalar)) if scalar != Scalar::Bool => {
                // SAFETY: code that succeeds stores its result.
                Ok(export_number(py, scalar, unsafe { result[0].assume_init() }))
            }
            (Ok(()), _) => {
                // SAFETY: likewise, and it gives up its counts.
                let result = unsafe { Retained::take(result.as_ptr().cast(), instance.result()) };
                self.export(&result, &words, &mut Crossing::new(py, false), host)
            }
        })
    }

    /// Returns the number of words.
    #[inline]
    fn import(&self, Words { words, roots, arguments }: &mut Words<'_, '_>) -> Option<usize> {
        (arguments.len() == self.params.len()).then_some(())?;
        let mut count = 0;
        let mut push = |word: u64| {
            words[count].write(word);
            count += 1;
        };
        for (param, value) in self.params.iter().zip(arguments.iter_borrowed()) {
            match param {
                Param::Number(scalar) => push(import_number(&value, *scalar)?),
                Param::Array(pattern) => {
                    let (array, root) = pattern.matches(&value)?;
                    let at = roots.iter().position(|&it| it == root || it == 0)?;
                    roots[at] = root;
                    push(self.owners[at].address() as u64);
                    push(arrays::data(array).expose_provenance() as u64);
                    array.shape().iter().for_each(|&length| push(length as u64));
                    array.strides().iter().for_each(|&stride| push(stride as u64));
                }
            }
        }
        Some(count)
    }

    fn export<'py>(
        &self,
        value: &Leaves,
        words: &Words<'_, 'py>,
        crossing: &mut Crossing<'py>,
        host: &mut Host,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = crossing.py;
        let is_owner = |owner: &Owned| owner.address() as u64 == value.words()[ArrayType::OWNER as usize];
        match value.ty().kind() {
            TypeKind::Tuple(_) => {
                let items = value
                    .fields()
                    .expect("it is a tuple")
                    .into_iter()
                    .map(|it| self.export(&it, words, crossing, host));
                PyTuple::new(py, items.collect::<PyResult<Vec<_>>>()?).map(Bound::into_any)
            }
            TypeKind::Array(_) if let Some(at) = self.owners.iter().position(is_owner) => {
                let sharing = self.params.iter().zip(words.arguments).filter_map(|(param, argument)| {
                    let Param::Array(pattern) = param else { return None };
                    pattern.matches(&argument).filter(|it| it.1 == words.roots[at]).map(|it| it.0.clone())
                });
                let sharing: Vec<Bound<'py, PyUntypedArray>> = sharing.collect();
                let view = arrays::view_with_base(value, sharing[0].clone().into_any())?;
                let is_same = |it: &&Bound<'py, PyUntypedArray>| arrays::are_same(it, &view);
                Ok(sharing.iter().find(is_same).unwrap_or(&view).clone().into_any())
            }
            // Nothing else that goes out can be the same array.
            TypeKind::Array(_) if value.ty() == self.variant.instance.result() => {
                let base = Bound::new(py, Proxy::of(Retained::new(value.clone())))?;
                arrays::view_with_base(value, base.into_any()).map(Bound::into_any)
            }
            _ => crossing
                .exporter(&host.world, &mut host.engine.compiler)
                .export(value)
                .map_err(|error| host.exception(py, error)),
        }
    }
}
