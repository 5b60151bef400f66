//! Runs a statement again, with big ints, after one of its ints has overflowed.
//!
//! That needs the statement's effects undone. Its globals and random states are saved beforehand, and so are the
//! objects that it reaches, if they are small. If they are not, it can be run again only if it cannot have changed
//! them. What it has printed stays, and is not shown a second time.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use jitpad_abi::{Changes, Routine};
use jitpad_compiler::{Footprint, Program};
use jitpad_ir::{Callee, Fault, Function, Op};
use jitpad_jit::Engine;
use jitpad_output::Output;
use jitpad_runtime::{Generators, OwnedValue, Slot, Snapshot, State};
use rustc_hash::{FxHashSet, FxHasher};

/// The most memory that is saved before a statement. Copying it takes about a tenth of a millisecond.
const MAX_SAVED_BYTES: usize = 1 << 20;

/// The name prefixes of the routines that use the session's state, and that can be called again once it is restored.
const REPEATABLE: &[&str] = &[
    "argument",
    "array_to_str",
    "draw_",
    "epoch_nanoseconds",
    "fault",
    "generator_",
    "has_arguments",
    "keep_arguments",
    "kept_arguments",
    "monotonic_nanoseconds",
    "new_",
    "print_option",
    "random_",
    "request",
    "seed_legacy_stream",
    "sleep",
    "switch_global",
    "system_entropy",
    "transform_rows",
];

/// The state before a statement.
pub struct Checkpoint {
    globals: Vec<(Rc<Slot>, OwnedValue)>,
    objects: Option<Snapshot>,
    generators: Generators,
    requests_served: u64,
}

impl Checkpoint {
    /// Saves the state, unless the program cannot overflow.
    pub fn before(program: &Program, engine: &Engine, state: &State) -> Option<Checkpoint> {
        let overflow = Fault::overflow().message;
        let mut faults = functions(program, engine).flat_map(|function| &function.sites).filter_map(|site| site.fault);
        faults.find(|(fault, _)| fault.message == overflow)?;
        let used: FxHashSet<_> = engine.compiler.globals_used(program.0[0]).collect();
        let slots = used.into_iter().map(|global| engine.slots.of(global));
        let globals: Vec<(Rc<Slot>, OwnedValue)> = slots.map(|slot| (slot.clone(), slot.read())).collect();
        let objects = Snapshot::of(globals.iter().flat_map(|(_, value)| value.value().objects()), MAX_SAVED_BYTES);
        Some(Checkpoint { globals, objects, generators: state.generators(), requests_served: engine.requests_served })
    }

    /// Whether all that the program has done since can be undone.
    pub fn can_restore(&self, program: &Program, engine: &Engine) -> bool {
        let is_repeatable = |function: &Function, inst: jitpad_ir::Value| match function[inst].op {
            Op::Call(Callee::Routine(name)) => {
                Routine::find(&name).is_none_or(|routine| routine.changes != Changes::Session)
                    || name == "write"
                    || REPEATABLE.iter().any(|start| name.starts_with(start))
            }
            _ => true,
        };
        self.requests_served == engine.requests_served
            && functions(program, engine).all(|function| function.insts().all(|inst| is_repeatable(function, inst)))
            && (self.objects.is_some() || !Footprint::of(&engine.compiler, program.0[0]).changes_globals)
    }

    pub fn restore(self, state: &mut State) {
        if let Some(objects) = self.objects {
            // SAFETY: no code is running, and the saved globals own what they refer to.
            unsafe { objects.restore() };
        }
        for (slot, value) in &self.globals {
            slot.assign(value.value());
        }
        state.set_generators(self.generators);
    }
}

fn functions<'e>(program: &Program, engine: &'e Engine) -> impl Iterator<Item = &'e Function> {
    program.0.iter().filter_map(|&id| engine.compiler.cache.get(id)?.lowered.as_deref())
}

/// What a statement has printed, so that a second run shows only what follows.
#[derive(Default)]
pub struct Transcript {
    /// The number of outputs that have been shown, and their hash.
    shown: (u64, u64),
    /// The same for this run.
    current: (u64, u64),
}

impl Transcript {
    pub fn restart(&mut self) {
        self.current = (0, 0);
    }

    /// Records an output, and returns whether to show it.
    pub fn is_new(&mut self, output: &Output) -> bool {
        let Output::Text(_, text) = output else { return true };
        let is_new = self.has_caught_up();
        let mut hasher = FxHasher::with_seed(self.current.1 as usize);
        text.hash(&mut hasher);
        self.current = (self.current.0 + 1, hasher.finish());
        if is_new {
            self.shown = self.current;
        }
        is_new
    }

    /// Whether this run has printed just what was shown. If it never does, it has read a clock or the like.
    pub fn has_caught_up(&self) -> bool {
        self.current == self.shown
    }
}
