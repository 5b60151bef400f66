//! The fast path for the usual call of a decorated function, which takes and returns only numbers, tuples and arrays.
//!
//! Nothing is copied or written back, and native code cannot keep an array after the call, so no `Crossing` is needed.

mod guard;

use std::mem::MaybeUninit;
use std::rc::Rc;

use jitpad_ir::{ArrayType, Scalar, Type, TypeKind};
use jitpad_jit::Limits;
use jitpad_runtime::{Owned, OwnedValue, TypedValue};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use crate::border::{arrays, export_number};
use crate::entry::{PythonEnvironment, stack_room};
use crate::functions::{CaptureSource, undecorated};
use crate::host::Host;
use crate::interrupts::{Activity, InterruptScope};
use crate::proxy::Proxy;
use crate::site::Variant;
use guard::{Guard, MAX_WORDS, Operands};

const MAX_RESULT_WORDS: usize = 32;

/// A keyword argument's name and value.
pub type Keyword<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);
/// The error is boxed so that a result fits in registers.
type Exported<'py> = Result<Bound<'py, PyAny>, Box<PyErr>>;

pub struct Shortcut {
    variant: Rc<Variant>,
    /// The function's captured variables and defaults.
    environment: Vec<(CaptureSource, Guard)>,
    /// The guards of the positional arguments, and then of the keyword arguments.
    arguments: Vec<Guard>,
    /// A guard for each of the variant's globals.
    globals: Vec<Guard>,
    /// Reusable owners for the arrays. Arrays that share memory get the same one.
    owners: Vec<Owned>,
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
    /// Makes a shortcut for a variant that has just been called with these arguments, if it is simple enough. The
    /// variant's own first argument is the decorated `function`, which `arguments` leaves out.
    pub fn of<'py>(
        variant: &Rc<Variant>,
        function: &Bound<'py, PyAny>,
        arguments: &[Bound<'py, PyAny>],
        host: &mut Host,
    ) -> Option<Shortcut> {
        let py = function.py();
        let (&decorated, types) = variant.key.args.split_first()?;
        let result = variant.instance.result();
        let is_simple = variant.key.mode.target == "cpu"
            && !(variant.draws_random || variant.draws_numpy_random || variant.footprint.uses_device)
            && !variant.calls_out
            && is_plain_result(result)
            && result.layout().size as usize <= 8 * MAX_RESULT_WORDS;
        is_simple.then_some(())?;

        let mut environment = Vec::new();
        if !decorated.is_singleton() {
            let plain = undecorated(decorated)?;
            let sources = host.interop.functions.with_code(plain.function()?.code)?.sources(function)?;
            for (source, &ty) in sources.into_iter().zip(plain.fields()?) {
                let guard = Guard::of(&source.get(py)?, ty, host)?;
                environment.push((source, guard));
            }
        }
        let arguments = arguments.iter().zip(types).map(|(value, &ty)| Guard::of(value, ty, host));
        let arguments: Vec<Guard> = arguments.collect::<Option<_>>()?;
        let globals = variant.globals.iter().map(|global| {
            let value = global.variable.get(py).filter(|_| !global.is_assigned)?;
            Guard::of(&value, global.ty?, host)
        });
        let globals: Vec<Guard> = globals.collect::<Option<_>>()?;

        let all_types = variant.key.args.iter().copied().chain(variant.globals.iter().filter_map(|it| it.ty));
        let words: usize = all_types.map(|ty| ty.layout().leaves.len()).sum();
        let arrays = environment.iter().map(|it| &it.1).chain(&arguments).chain(&globals).map(Guard::arrays).sum();
        (words <= MAX_WORDS).then_some(())?;
        let owners = (0..arrays).map(|_| Owned::foreign(()).ok()).collect::<Option<_>>()?;
        Some(Shortcut { variant: variant.clone(), environment, arguments, globals, owners })
    }

    /// Makes a call, or returns `None` without any effect if a guard fails. The call must have the same number of
    /// arguments and the same keywords as the one that the shortcut was made for.
    #[inline]
    pub fn call<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        keywords: &[Keyword<'py>],
        host: &mut Host,
    ) -> Option<Exported<'py>> {
        let py = arguments.py();
        let Variant { instance, globals, key, .. } = &*self.variant;
        let is_valid =
            host.engine.is_current(instance) && host.engine.active_target().is_ok_and(|it| it == key.mode.target);
        is_valid.then_some(())?;

        let mut room = [MaybeUninit::uninit(); MAX_WORDS];
        let mut operands = Operands::new(&mut room, &self.owners);
        for (source, guard) in &self.environment {
            guard.import(&source.get(py)?, &mut operands)?;
        }
        let (positional, named) = self.arguments.split_at(arguments.len());
        for (guard, value) in positional.iter().zip(arguments.iter_borrowed()) {
            guard.import(&value, &mut operands)?;
        }
        for (guard, (_, value)) in named.iter().zip(keywords) {
            guard.import(value, &mut operands)?;
        }
        let count = operands.words().len();
        for (guard, global) in self.globals.iter().zip(globals) {
            guard.import(&global.variable.get(py)?, &mut operands)?;
        }

        let (words, of_globals) = operands.words().split_at(count);
        let mut of_globals = of_globals.iter().copied();
        let slots = || globals.iter().filter_map(|global| global.slot.as_ref().zip(global.ty));
        // A slot that is filled between calls is in use by a detached one.
        slots().all(|(slot, _)| slot.ty() == Type::unbound()).then_some(())?;
        for (slot, ty) in slots() {
            // SAFETY: a guard gives the words of its type, and a global without a slot has none.
            slot.assign(&unsafe { TypedValue::from_words(ty, of_globals.by_ref().take(ty.layout().leaves.len())) });
        }
        let mut result = [MaybeUninit::<u64>::uninit(); MAX_RESULT_WORDS];
        let watch = InterruptScope::start(Activity::Call);
        let limits = Limits { stack_bytes: stack_room(), is_speculative: false };
        let Host { engine, state, interop, .. } = host;
        // SAFETY: the guards have given the words of the variant's types, `operands` keeps the arrays alive, and the
        // slots are filled.
        let ran = unsafe {
            engine.call_with_words(
                instance,
                words,
                result.as_mut_ptr().cast(),
                limits,
                state,
                &mut PythonEnvironment::new(interop),
            )
        };
        let interrupt = watch.finish(py, ran.as_ref().err().map(Box::as_ref));
        for (slot, _) in slots() {
            slot.switch(Type::unbound());
        }
        if let Err(error) = ran {
            return Some(Err(interrupt.unwrap_or_else(|| host.exception(py, *error)).into()));
        }
        // SAFETY: code that succeeds has stored its result, and passes that result's counts to its caller.
        Some(unsafe {
            Results { py, operands: &operands, arrays: SmallVec::new() }
                .export(result.as_ptr().cast(), instance.result())
        })
    }
}

struct Results<'a, 'py> {
    py: Python<'py>,
    operands: &'a Operands<'a, 'py>,
    /// The arrays that have been exported, each with the address of its owner.
    arrays: SmallVec<[(u64, arrays::Array<'py>); 2]>,
}

impl<'py> Results<'_, 'py> {
    /// # Safety
    /// `address` holds a value of type `ty`, for which [`is_plain_result`] is true. Its counts pass to this function.
    #[inline]
    unsafe fn export(&mut self, address: *const u8, ty: Type) -> Exported<'py> {
        let py = self.py;
        // SAFETY: each arm reads what its type says is there.
        unsafe {
            match *ty.kind() {
                TypeKind::None => Ok(py.None().into_bound(py)),
                TypeKind::Python(Scalar::Bool) => Ok(export_number(py, Scalar::Bool, address.read().into())),
                TypeKind::Python(scalar) => Ok(export_number(py, scalar, address.cast::<u64>().read())),
                TypeKind::Tuple(ref parts) => {
                    let mut items = SmallVec::<[_; 4]>::new();
                    for (&part, &offset) in parts.iter().zip(&ty.layout().field_offsets) {
                        items.push(self.export(address.add(offset as usize), part)?);
                    }
                    Ok(PyTuple::new(py, items)?.into_any())
                }
                TypeKind::Array(_) => Ok(self.export_array(OwnedValue::take(address, ty))?.into_any()),
                _ => {
                    Ok(arrays::export_scalar(py, &TypedValue::read(address, ty))
                        .expect("it is one of NumPy's scalars")?)
                }
            }
        }
    }

    fn export_array(&mut self, value: OwnedValue) -> PyResult<arrays::Array<'py>> {
        let value = value.value();
        let owner = value.words()[ArrayType::OWNER as usize];
        let known = self.operands.arrays.iter().chain(&self.arrays);
        let mut sharing = known.filter(|(other, _)| *other == owner).map(|(_, array)| array).peekable();
        let base = match sharing.peek() {
            Some(&array) => array.clone().into_any(),
            None => Bound::new(self.py, Proxy::of(OwnedValue::new(value.clone())))?.into_any(),
        };
        let view = arrays::view_with_base(value, base)?;
        let array = sharing.find(|it| arrays::are_same(it, &view)).cloned().unwrap_or(view);
        self.arrays.push((owner, array.clone()));
        Ok(array)
    }
}
