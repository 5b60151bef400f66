//! A *site* is a place from which Python calls native code. It has a compiled *variant* for each set of types that it
//! has seen.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use jitpad_abi::{Changes, Routine};
use jitpad_compiler::{Compiler, Footprint, Program, opaque_description};
use jitpad_ir::{Callee, Diagnostic, FunctionId, GlobalId, Key, Mode, Name, Op, Service, Type, TypeKind};
use jitpad_jit::{Instance, Lease};
use jitpad_runtime::Slot;
use pyo3::prelude::*;

use crate::border::Plans;
use crate::bridge;
use crate::errors::unsupported;
use crate::host::Host;
use crate::interop::Variable;
use crate::interrupts::{Activity, InterruptScope};
use crate::observe::Observer;

/// The values that a site is given. A variable that is unbound is `None`.
pub type Values<'a, 'py> = &'a [Option<Bound<'py, PyAny>>];

pub struct Site {
    /// An expression of the parameters `a0`, `a1` and so on.
    text: String,
    arity: usize,
    function: OnceCell<Type>,
    /// The compiled variants, most recently used first.
    pub variants: RefCell<Vec<Rc<Variant>>>,
}

pub struct Variant {
    pub key: Key,
    pub instance: Instance,
    pub footprint: Footprint,
    /// The globals that the variant reads or assigns.
    pub globals: Vec<Global>,
    pub plans: Rc<Plans>,
    pub draws_random: bool,
    pub draws_numpy_random: bool,
    /// Whether it runs Python or C code, which may call compiled code in turn.
    pub calls_out: bool,
    /// Whether it can run without the engine's lock, and what keeps its code alive if it has.
    pub can_detach: bool,
    pub lease: OnceCell<Lease>,
    /// Whether it needs no slot, no state and no host, and has no loop that tiering could speed up.
    pub is_self_contained: bool,
    slow_calls: Cell<u64>,
}

impl Variant {
    /// Counts a call that took no shortcut, and returns whether to try making one. Tries get exponentially rarer, since
    /// they may never succeed.
    pub fn may_get_shortcut(&self) -> bool {
        self.slow_calls.update(|count| count + 1);
        self.slow_calls.get().is_power_of_two()
    }
}

pub struct Global {
    pub variable: Variable,
    /// The type that the code was compiled for, or `None` if it only assigns the global.
    pub ty: Option<Type>,
    /// The global's slot. It needs none if its type determines its value and the code does not assign it.
    pub slot: Option<Rc<Slot>>,
    pub is_assigned: bool,
}

/// What a call needs besides the runtime.
#[derive(Default, PartialEq)]
struct Needs {
    other_code: bool,
    engine: bool,
    state: bool,
    tiering: bool,
}

impl Needs {
    fn of(compiler: &Compiler, program: &Program) -> Needs {
        let mut needs = Needs::default();
        for body in program.0.iter().filter_map(|&id| compiler.cache[id].typed.as_ref()) {
            for inst in body.insts() {
                match body[inst].op {
                    Op::Request(index) => match compiler.request(index).service {
                        Service::Named(name) if name == "objmode" => needs.other_code = true,
                        _ => needs.engine = true,
                    },
                    Op::Call(Callee::Routine(name)) if name == "call_foreign" => needs.other_code = true,
                    Op::Call(Callee::Routine(name)) => {
                        needs.state |= Routine::find(&name).is_some_and(|it| it.changes == Changes::Session);
                    }
                    Op::Poll => needs.tiering = true,
                    _ => {}
                }
            }
        }
        needs
    }
}

impl Site {
    pub fn new(text: String, arity: usize) -> Site {
        Site { text, arity, function: OnceCell::new(), variants: RefCell::default() }
    }
}

impl Host {
    /// Infers the types of a site for these values. It fails if any of the first `required` values cannot cross.
    pub fn infer(
        &mut self,
        site: &Site,
        values: Values<'_, '_>,
        required: usize,
        is_speculative: bool,
    ) -> Result<FunctionId, Diagnostic> {
        assert_eq!(values.len(), site.arity);
        let interop = self.interop.clone();
        interop.refresh();
        interop.is_speculative.set(is_speculative);
        self.engine.free_invalidated();
        let mode = Mode { target: self.engine.active_target()?, is_speculative, ..Mode::host() };
        let _watch = InterruptScope::start(Activity::Call);
        self.engine.guarded(|engine| {
            engine.compiling(|compiler| {
                let params: Vec<Name> = (0..site.arity).map(|at| format!("a{at}").into()).collect();
                let function = site
                    .function
                    .get()
                    .map_or_else(|| compiler.define_expression(&params, &site.text, None), |&it| Ok(it))?;
                site.function.get_or_init(|| function);

                let bound: Vec<Bound<'_, PyAny>> = values.iter().flatten().cloned().collect();
                let (mut types, failure) = Python::attach(|py| {
                    let mut observer = Observer::new(py, &interop, compiler);
                    (observer.types_of(&bound).into_iter(), observer.failure)
                });
                let type_of = |value: &Option<_>| value.as_ref().and_then(|_| types.next()).unwrap_or(Type::unbound());
                let mut args: Vec<Type> = values.iter().map(type_of).collect();
                if let Some(what) = args[..required].iter().find_map(|&ty| opaque_description(ty)) {
                    return Err(
                        failure.unwrap_or_else(|| unsupported(format!("{what} cannot be passed to compiled code")))
                    );
                }
                loop {
                    let inferred = compiler.infer_function(&Key { function, args: args.clone(), mode })?;
                    let wanted = compiler.cache[inferred].wanted_literals().to_vec();
                    // A transaction could be compiled again for each value, which CPython would beat.
                    if wanted.is_empty() || is_speculative {
                        return Ok(inferred);
                    }
                    for at in wanted {
                        let value = values[at].as_ref().expect("it has the type of a number or a string");
                        args[at] = Observer::new(value.py(), &interop, compiler).literal_type(value);
                    }
                }
            })
        })
    }

    /// Infers a loop again if it changes the types of the variables at these positions among its arguments, so that its
    /// code also accepts the values that it leaves.
    pub fn widen_variables(&mut self, function: FunctionId, variables: Range<usize>) -> Result<FunctionId, Diagnostic> {
        let inferred = &self.engine.compiler.cache[function];
        let result = inferred.typed.as_ref().map_or(Type::never(), |typed| typed.result);
        let Some(left) = result.variants().iter().find_map(|ty| ty.items()) else { return Ok(function) };
        let mut key = inferred.key.clone();
        let is_simple = |ty: &Type| {
            matches!(ty.kind(), TypeKind::Python(_) | TypeKind::None | TypeKind::Str | TypeKind::Instance(_))
                || *ty == Type::big_int()
        };
        for (ty, &left) in key.args[variables].iter_mut().zip(&left[1..]) {
            // A number that only starts as an int is faster in code for the one type that it has from then on.
            let settles = left.variants().iter().all(|ty| matches!(ty.kind(), TypeKind::Python(_)));
            if !settles && left.variants().contains(ty) && left.variants().iter().all(is_simple) {
                *ty = left;
            }
        }
        if key == inferred.key {
            return Ok(function);
        }
        let _watch = InterruptScope::start(Activity::Call);
        self.engine.guarded(|engine| engine.compiling(|compiler| compiler.infer_function(&key)))
    }

    /// Compiles and links a function that [`Host::infer`] returned, and makes it the site's first variant.
    pub fn add_variant(
        &mut self,
        py: Python<'_>,
        site: &Site,
        function: FunctionId,
    ) -> Result<Rc<Variant>, Diagnostic> {
        let mut outputs = Vec::new();
        let watch = InterruptScope::start(Activity::Call);
        let linked = self.engine.guarded(|engine| {
            let program = engine.compiling(|compiler| compiler.finish_function(function))?;
            let instance = engine.link(&program, &mut |output| outputs.push(output))?;
            Ok((instance, Footprint::of(&engine.compiler, program.0[0]), Needs::of(&engine.compiler, &program)))
        });
        drop(watch);
        outputs.iter().try_for_each(|output| bridge::show(py, output)).map_err(|error| self.interop.stash(error))?;
        let (instance, footprint, needs) = linked?;

        let only_assigned = footprint.assigns.iter().filter(|&global| !footprint.reads.contains_key(global));
        let all = footprint.reads.iter().map(|(&id, &ty)| (id, Some(ty))).chain(only_assigned.map(|&id| (id, None)));
        let global = |(id, ty): (GlobalId, Option<Type>)| {
            let is_assigned = footprint.assigns.contains(&id);
            let slot = (is_assigned || ty.is_some_and(|ty| !ty.is_singleton())).then(|| self.engine.slots.of(id));
            Some(Global { variable: self.interop.variable(py, id)?, ty, slot, is_assigned })
        };
        let calls =
            |starts: &[&str]| footprint.routines.iter().any(|name| starts.iter().any(|start| name.starts_with(start)));
        let key = self.engine.compiler.cache[instance.function].key.clone();
        let globals: Vec<Global> = all.filter_map(global).collect();
        let variant = Rc::new(Variant {
            is_self_contained: needs == Needs::default() && globals.iter().all(|it| it.slot.is_none()),
            calls_out: needs.other_code,
            can_detach: key.mode.target == "cpu" && !needs.engine && footprint.assigns.is_empty(),
            lease: OnceCell::new(),
            key,
            instance,
            globals,
            plans: Rc::new(Plans::new(&footprint)),
            draws_random: calls(&["random_"]),
            draws_numpy_random: calls(&["draw_", "seed_legacy_stream"]),
            slow_calls: Cell::new(0),
            footprint,
        });
        let mut variants = site.variants.borrow_mut();
        variants.retain(|old| {
            self.engine.is_current(&old.instance)
                && old.footprint.fits_classes(&self.engine.compiler)
                && old.key != variant.key
        });
        variants.insert(0, variant.clone());
        Ok(variant)
    }
}
