//! Enters and leaves native code. Plain calls and transactions share this.

use std::rc::Rc;

use indexmap::IndexSet;
use jitpad_compiler::{Compiler, Footprint, Globals as _, Library as _};
use jitpad_ir::{Diagnostic, GlobalId, Key, Mode, Type};
use jitpad_jit::{Devices, Environment, Instance, Limits, Slots};
use jitpad_output::Output;
use jitpad_runtime::{OwnedValue, TypedValue};
use pyo3::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::border::{Change, Crossing, Exporter, Imported, Importer, Purpose};
use crate::errors::unsupported;
use crate::host::Host;
use crate::interop::{Interop, Scope};
use crate::loaded::{Loaded, SharedSlots};
use crate::observe::type_of;
use crate::site::{Site, Values, Variant};
use crate::{bridge, random};

/// The stack that compiled recursion must leave for the runtime and for Python.
const STACK_MARGIN: usize = 512 << 10;

/// A call whose arguments and globals have been imported.
pub struct PreparedCall<'py> {
    pub variant: Rc<Variant>,
    pub args: SmallVec<[Imported; 4]>,
    pub loaded: SmallVec<[Rc<Loaded>; 2]>,
    pub crossing: Crossing<'py>,
    /// Whether the call cannot start, because a detached one is reading another value of one of its globals.
    pub is_blocked: bool,
}

pub fn stack_room() -> usize {
    stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_MARGIN)
}

impl Host {
    /// Imports the values for the first of a site's variants that accepts them and the current globals.
    pub fn enter<'py>(
        &mut self,
        py: Python<'py>,
        site: &Site,
        values: Values<'_, 'py>,
        purpose: Purpose,
    ) -> Option<PreparedCall<'py>> {
        let is_speculative = purpose != Purpose::Call;
        self.interop.is_speculative.set(is_speculative);
        let target = self.engine.active_target().ok()?;
        let mut variants = site.variants.borrow_mut();
        for at in 0..variants.len() {
            let variant = &variants[at];
            let Mode { target: own_target, is_speculative: is_own_kind, .. } = variant.key.mode;
            if own_target != target || is_own_kind != is_speculative || !self.engine.is_current(&variant.instance) {
                continue;
            }
            let mut crossing = Crossing::new(py, is_speculative);
            if let Purpose::Transaction { copying_deadline } = purpose {
                if !variant.footprint.fits_classes(&self.engine.compiler) {
                    continue;
                }
                crossing.plans = Some(variant.plans.clone());
                crossing.copying_deadline = copying_deadline;
                crossing.whole_views.clone_from(&variant.footprint.whole_views);
                crossing.ordered_sets.extend(&variant.footprint.ordered_sets);
            }
            let mut entry = PreparedCall {
                variant: variant.clone(),
                args: SmallVec::new(),
                loaded: SmallVec::new(),
                crossing,
                is_blocked: false,
            };
            if entry.import(values, self).is_some() || entry.crossing.is_overdue {
                variants[..=at].rotate_right(1);
                return Some(entry);
            }
        }
        None
    }

    /// Compiles the code that builds the hash tables of a type of dict or set, unless that has been done.
    fn compile_indexer(&mut self, ty: Type, is_speculative: bool) -> Result<(), Diagnostic> {
        let Host { engine, indexers, .. } = self;
        let is_usable = |(code, footprint): &(Instance, Footprint)| {
            engine.is_current(code) && footprint.fits_classes(&engine.compiler)
        };
        if !indexers.get(&(ty, is_speculative)).is_some_and(is_usable) {
            let compiled = engine.guarded(|engine| {
                let function = engine.compiler.library_value("_hosted", "index")?.expect("the prelude has it").ty;
                let key = Key { function, args: vec![ty], mode: Mode { is_speculative, ..Mode::host() } };
                let program = engine.compiling(|compiler| compiler.compile_function(&key))?;
                Ok((engine.link(&program, &mut |_| {})?, Footprint::of(&engine.compiler, program.0[0])))
            });
            indexers.insert((ty, is_speculative), compiled?);
        }
        Ok(())
    }

    /// Builds the hash table of a dict or a set that has been copied in. Returns whether it has kept its order.
    fn index(&mut self, table: Imported, is_speculative: bool) -> Result<bool, Diagnostic> {
        let Host { engine, indexers, state, interop, .. } = self;
        let ty = table.ty();
        let limits = Limits { stack_bytes: stack_room(), is_speculative };
        let mut environment = PythonEnvironment::new(interop);
        // SAFETY: the crossing keeps the table alive. The library reads no global but its own methods in the user's
        // classes, which take no space.
        let kept =
            unsafe { engine.call(&indexers[&(ty, is_speculative)].0, &[table], limits, state, &mut environment) }?;
        Ok(kept.value().words() != [0])
    }
}

impl<'py> PreparedCall<'py> {
    /// Imports the arguments and the globals, those that may change first. See [`crate::border::Importer::may_change`].
    fn import(&mut self, values: Values<'_, 'py>, host: &mut Host) -> Option<()> {
        let PreparedCall { variant, args, loaded, crossing, is_blocked } = self;
        let py = crossing.py;
        let footprint = &variant.footprint;
        let mut importer = Importer::new(crossing, &host.interop, &mut host.engine.compiler, type_of);
        *args = smallvec![TypedValue::zeroed(Type::none()); values.len()];
        for may_change in [true, false] {
            importer.may_change = may_change;
            for at in (0..values.len()).filter(|&at| footprint.changes_args[at] == may_change) {
                args[at] = importer.import_variable(values[at].as_ref(), variant.key.args[at])?;
            }
            for global in variant.globals.iter().filter(|_| footprint.changes_globals == may_change) {
                let value = match global.ty {
                    Some(ty) => importer.import_variable(global.variable.get(py).as_ref(), ty)?.variant(),
                    None => TypedValue::zeroed(Type::unbound()),
                };
                if let Some(slot) = &global.slot {
                    let filled = host.shared_slots.load(slot, value, global.is_assigned);
                    *is_blocked |= filled.is_none();
                    loaded.extend(filled);
                }
            }
        }
        Some(())
    }

    /// Finishes the setup after importing: builds hash tables, checks for overlap, and loads the random states.
    pub fn prepare(&mut self, host: &mut Host) -> Result<(), Diagnostic> {
        let is_speculative = self.variant.key.mode.is_speculative;
        if self.is_blocked {
            return Err(unsupported("a call that is still running has another value of a global that this one uses"));
        }
        if self.crossing.is_overdue {
            return Err(unsupported("copying the instances that it reaches would cost more than it saves"));
        }
        let types: IndexSet<Type> = self.crossing.unindexed.iter().map(Imported::ty).collect();
        types.into_iter().try_for_each(|ty| host.compile_indexer(ty, is_speculative))?;
        if self.is_outdated(host) {
            return Err(unsupported("the attributes of a class changed while it was being entered"));
        }
        for table in std::mem::take(&mut self.crossing.unindexed) {
            let shows_order = self.crossing.ordered_sets.contains(&table.ty());
            if !host.index(table, is_speculative)? && shows_order {
                return Err(unsupported("a set that is copied into native code would not have Python's order"));
            }
        }
        if self.crossing.has_hidden_overlap() {
            return Err(unsupported("two arrays overlap, but neither is a view of the other's base"));
        }
        self.crossing.remember_contents(&mut host.engine.compiler);
        random::load(self.crossing.py, &self.variant, &mut host.state).map_err(|error| host.interop.stash(error))
    }

    /// Whether compiling since the values were imported has made them or the code unusable, as hashing an instance may
    /// by giving its class another attribute.
    pub fn is_outdated(&self, host: &Host) -> bool {
        let compiler = &host.engine.compiler;
        !(host.engine.is_current(&self.variant.instance)
            && self.variant.footprint.fits_classes(compiler)
            && self.crossing.fits_classes(compiler))
    }

    /// Runs the call with the GIL held, and passes its effects straight to Python.
    pub fn run(&mut self, host: &mut Host) -> Result<OwnedValue, Diagnostic> {
        let Host { engine, state, interop, shared_slots, .. } = host;
        let limits = Limits { stack_bytes: stack_room(), is_speculative: false };
        let variant = self.variant.clone();
        let args = std::mem::take(&mut self.args);
        // SAFETY: the crossing keeps the arguments alive, and `import` has filled the slots.
        unsafe {
            engine.call(
                &variant.instance,
                &args,
                limits,
                state,
                &mut PythonEnvironment { interop, entry: Some((self, shared_slots)) },
            )
        }
    }

    pub fn exporter<'a>(&'a mut self, host: &'a mut Host) -> Exporter<'a, 'py> {
        Exporter::new(&mut self.crossing, &host.interop, &mut host.engine.compiler)
    }

    /// The changes that the run has made to containers and to globals.
    pub fn changes(&mut self, host: &mut Host) -> Result<Vec<Change<'py>>, Diagnostic> {
        let py = self.crossing.py;
        let mut exporter = Exporter::new(&mut self.crossing, &host.interop, &mut host.engine.compiler);
        let mut changes = exporter.changes()?;
        let with_slots = self.variant.globals.iter().filter(|global| global.slot.is_some());
        for (global, loaded) in with_slots.zip(&self.loaded).filter(|(global, _)| global.is_assigned) {
            // SAFETY: nothing assigns the slot before the entry is dropped.
            let now = unsafe { loaded.slot.peek() };
            if now != loaded.value {
                let name = global.variable.name.bind(py);
                changes.push(match &global.variable.scope {
                    Scope::Module { .. } => exporter.assignment(global.variable.module.bind(py), name, &now)?,
                    Scope::Class { class, .. } => Change::Member {
                        class: class.bind(py).clone(),
                        name: name.clone(),
                        value: exporter.export(&now)?,
                    },
                });
            }
        }
        Ok(changes)
    }

    pub fn apply(&mut self, changes: Vec<Change<'py>>, host: &mut Host) -> PyResult<()> {
        self.exporter(host).apply(changes)?;
        random::store(self.crossing.py, &self.variant, &host.state)
    }
}

/// The environment of a plain call, which passes input and output to Python.
pub struct PythonEnvironment<'a, 'py> {
    interop: &'a Interop,
    entry: Option<(&'a mut PreparedCall<'py>, &'a SharedSlots)>,
}

impl<'a> PythonEnvironment<'a, '_> {
    /// Makes an environment for code that launches no kernel.
    pub fn new(interop: &'a Interop) -> Self {
        PythonEnvironment { interop, entry: None }
    }
}

impl Environment for PythonEnvironment<'_, '_> {
    fn output(&mut self, output: Output) {
        bridge::show_or_report(&output);
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        let read = |py: Python<'_>| py.import("builtins")?.call_method1("input", (prompt,))?.extract();
        Python::attach(read).map_err(|error| self.interop.stash(error))
    }

    fn serve(
        &mut self,
        service: &str,
        _: &TypedValue<'_>,
        _: &mut Compiler,
        _: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic> {
        Err(unsupported(format!("compiled code cannot use {service} here")))
    }

    fn load_globals(&mut self, globals: &[GlobalId], slots: &Slots, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let Some((entry, shared_slots)) = &mut self.entry else { return Ok(()) };
        let py = entry.crossing.py;
        for &global in globals {
            let slot = slots.of(global);
            let ty = compiler.present_type(global);
            if slot.ty() == ty && entry.loaded.iter().any(|it| Rc::ptr_eq(&it.slot, &slot)) {
                continue;
            }
            let value = self.interop.variable(py, global).and_then(|variable| variable.get(py));
            let value =
                Importer::new(&mut entry.crossing, self.interop, compiler, type_of).import_variable(value.as_ref(), ty);
            let value = value.ok_or_else(|| unsupported(format!("{} cannot be passed to a kernel", global.name)))?;
            let blocked = || unsupported(format!("a call that is still running has another value of {}", global.name));
            entry.loaded.push(shared_slots.load(&slot, value, false).ok_or_else(blocked)?);
        }
        Ok(())
    }
}
