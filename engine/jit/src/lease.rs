//! Lets a call run while other threads use the engine.

use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::FunctionId;
use jitpad_runtime::{Continuation, Entry};
use rustc_hash::FxHashMap;

use crate::native::Resident;
use crate::{Engine, Instance};

/// Keeps the code of an [`Instance`] alive, whatever the engine invalidates or frees.
pub struct Lease {
    pub entry: Entry,
    root: FunctionId,
    functions: FxHashMap<FunctionId, Resident>,
    can_tier: bool,
    tick_flag: usize,
}

impl Lease {
    /// Panics unless the instance is current. `entry` is valid for as long as both the lease and the instance live.
    pub fn new(engine: &Engine, instance: &Instance) -> Lease {
        assert!(engine.is_current(instance));
        Lease {
            entry: instance.entry,
            root: instance.function,
            functions: engine.native.residents(instance.function),
            can_tier: instance.can_tier,
            tick_flag: engine.tiering.flag_address(),
        }
    }

    /// Tells the engine that a call is starting, so that it samples the call until [`Lease::end_call`].
    pub fn begin_call(&self, engine: &mut Engine) {
        if engine.tiering.has_pending_work() {
            engine.catch_up();
        }
        engine.native.profiler().inspect(|profiler| profiler.set_native(true));
        engine.native.detached_calls += usize::from(self.can_tier);
        engine.tiering.set_running(engine.native.detached_calls > 0);
    }

    pub fn end_call(&self, engine: &mut Engine) {
        if engine.native.is_linked_as(self.root, &self.functions[&self.root].slot) {
            engine.tiering.count_unseen_tick(self.root, &mut engine.native, &mut engine.compiler);
        }
        engine.native.profiler().inspect(|profiler| profiler.set_native(false));
        engine.native.detached_calls -= usize::from(self.can_tier);
        engine.tiering.set_running(engine.native.detached_calls > 0);
    }

    /// Implements [`jitpad_runtime::Host::tick`]. The tick is dropped if the engine is busy, and so is not given, or
    /// has freed the function.
    ///
    /// # Safety
    /// The engine that made the lease is alive.
    pub unsafe fn tick(
        &self,
        engine: Option<&mut Engine>,
        function: u32,
        point: usize,
        call_ticks: u64,
    ) -> Option<Continuation> {
        let function = FunctionId::from_u32(function);
        match (engine, self.functions.get(&function)) {
            (Some(Engine { tiering, native, compiler, .. }), Some(kept))
                if native.is_linked_as(function, &kept.slot) =>
            {
                tiering.tick(function, point, call_ticks, native, compiler)
            }
            _ => {
                // SAFETY: the flag lives as long as the engine.
                let flag = unsafe { &*std::ptr::with_exposed_provenance::<AtomicBool>(self.tick_flag) };
                flag.store(false, Ordering::Relaxed);
                None
            }
        }
    }
}
