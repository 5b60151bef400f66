//! The engine: it owns the parts of the JIT, links programs, and calls them.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use jitpad_compiler::{Compiler, Namespace, Program};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Name, Type};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Context, Continuation, Entry, Host, OwnedValue, State, TypedValue, catch_panic, encode_words};
use jitpad_targets::{NativeCode, Registry};
use smallvec::{SmallVec, smallvec};

use crate::native::HostCode;
use crate::profiler::{Profile, Profiler};
use crate::requests::Requests;
use crate::target::active_target;
use crate::tiering::Tiering;
use crate::{Bars, Clock, Devices, Environment, History, Inspector, Limits, Sink, Slots, TargetPlugin, errors};

/// The compiler, all the code that it has made, and the devices. One thread uses it at a time.
pub struct Engine {
    pub compiler: Compiler,
    registry: Rc<Registry>,
    pub slots: Rc<Slots>,
    /// The target that `:target` last chose.
    pub target: Name,
    /// Whether a command is timing native code, so that a host should compile the user's code however cold it is.
    pub is_timing: bool,
    interrupt: Arc<AtomicBool>,
    pub history: History,
    pub clock: Clock,
    pub devices: Devices,
    pub bars: Bars,
    /// How many requests running code has made.
    pub requests_served: u64,
    pub(crate) native: HostCode,
    pub(crate) tiering: Tiering,
}

/// A function with machine code, ready to be called with arguments of the types that it was compiled for.
pub struct Instance {
    pub function: FunctionId,
    /// The type of the function value, followed by the types of the arguments.
    params: Vec<Type>,
    result: Type,
    pub(crate) entry: Entry,
    _trampoline: Option<Rc<dyn NativeCode>>,
    /// Whether any of the instance's code may still be optimised by a higher tier.
    pub(crate) can_tier: bool,
    generation: (u64, u64),
}

impl Instance {
    pub fn result(&self) -> Type {
        self.result
    }
}

impl Engine {
    /// Compiled code finds the values of the namespace's globals in `slots`.
    pub fn new(registry: Registry, namespace: Rc<dyn Namespace<Compiler>>, slots: Rc<Slots>) -> Engine {
        let registry = Rc::new(registry);
        let interrupt = Arc::<AtomicBool>::default();
        let tiering = Tiering::new(interrupt.clone());
        let mut compiler = Compiler::new(namespace, jitpad_runtime::max_threads);
        for plugin in TargetPlugin::all() {
            (plugin.configure)(&mut compiler).unwrap_or_else(|error| panic!("the target {}: {error}", plugin.name));
        }
        Engine {
            compiler,
            target: "cpu".into(),
            is_timing: false,
            history: History::default(),
            clock: Clock::default(),
            devices: Devices::new(registry.clone(), interrupt.clone()),
            bars: Bars::default(),
            requests_served: 0,
            native: HostCode::new(registry.clone(), slots.clone(), interrupt.clone(), tiering.flag_address()),
            tiering,
            registry,
            slots,
            interrupt,
        }
    }

    /// This thread's override, or else the chosen target.
    pub fn active_target(&self) -> Result<Name, Diagnostic> {
        active_target(self.target, &self.compiler)
    }

    /// Setting this flag, from any thread or a signal handler, stops the running code with `KeyboardInterrupt`.
    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.interrupt
    }

    pub fn inspector(&mut self) -> Inspector<'_> {
        let Engine { compiler, native, devices, history, registry, target, .. } = self;
        Inspector { compiler, native, devices, history, registry, chosen_target: *target }
    }

    /// The backend that was chosen for all host code, if any.
    pub fn backend(&self) -> Option<&str> {
        self.native.backend()
    }

    pub fn host_backend_names(&self) -> Vec<String> {
        let names = self.registry.backend_names().map(String::from);
        names.filter(|name| self.native.host_backend(name).is_ok()).collect()
    }

    /// Chooses one backend for all host code. With `None`, code starts in the quick tier and is optimised when it is
    /// hot.
    pub fn set_backend(&mut self, name: Option<&str>) -> Result<(), Diagnostic> {
        self.native.set_backend(name, &mut self.compiler)
    }

    pub fn tiering(&mut self) -> &mut Tiering {
        &mut self.tiering
    }

    /// Starts profiling the code that this thread runs. `is_in_engine` says whether the host has left its own
    /// interpreter. No code may be running, here or at the profile's end.
    pub fn start_profile(&mut self, is_in_engine: fn() -> bool) -> Result<(), Diagnostic> {
        if self.native.profiler().is_some() {
            return Err(errors::usage("a profile is running already"));
        }
        self.tiering.finish_jobs(&mut self.native, &mut self.compiler);
        let profiler =
            Profiler::start(is_in_engine).map_err(|error| Diagnostic::new(ErrorKind::OSError, error.to_string()))?;
        self.native.replace_profiler(Some(profiler));
        Ok(())
    }

    /// Panics unless a profile is running.
    pub fn finish_profile(&mut self) -> Profile {
        self.native.replace_profiler(None).expect("a profile is running").finish()
    }

    /// Installs the optimised code that is ready, and starts on the hottest function that lacks it. Call it between
    /// runs.
    pub fn catch_up(&mut self) {
        self.tiering.catch_up(&mut self.native, &mut self.compiler);
    }

    /// Ends the engine's threads, before a `fork` or the end of the process. They start again when they are needed.
    pub fn stop_threads(&mut self) {
        self.tiering.stop_threads(&mut self.native, &mut self.compiler);
    }

    /// Does what [`Engine::stop_threads`] does for a process that is about to exit, without waiting for the optimiser.
    pub fn shut_down(&mut self) {
        self.tiering.abandon_jobs(&self.native);
        self.stop_threads();
    }

    /// Frees the code of the functions that have been invalidated. None of it may be running.
    pub fn free_invalidated(&mut self) {
        for id in self.compiler.cache.take_invalidated() {
            self.native.free(id);
            self.devices.free_kernels(id);
        }
    }

    /// Leaves the device idle at the end of a cell. The cell's own error takes precedence over the device's.
    pub fn finish_on_device(&mut self, ended: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        self.devices.finish(ended, &mut self.compiler)
    }

    /// Generates the machine code that a program still lacks, and returns its first function ready to be called.
    pub fn link(&mut self, program: &Program, sink: Sink<'_>) -> Result<Instance, Diagnostic> {
        let began = Instant::now();
        let function = program.0[0];
        let can_tier = self.native.link_program(program, &mut self.compiler)?;
        // A profile shows a function in the tier that it had reached.
        for &id in program.0.iter().rev() {
            if self.native.lags_behind(id) {
                self.tiering.optimise_now(id, &mut self.native, &mut self.compiler);
            }
        }
        let (address, trampoline) = self.native.entry_of(function)?;
        self.catch_up();
        self.clock.compiling += began.elapsed();
        self.history.publish(program, &mut self.compiler, sink);
        let compiled = &self.compiler.cache[function];
        Ok(Instance {
            function,
            params: std::iter::once(compiled.key.function).chain(compiled.key.args.iter().copied()).collect(),
            result: compiled.typed.as_ref().expect("it has been inferred").result,
            // SAFETY: the address is that of code with this signature, or of code that ignores the last argument.
            entry: unsafe { std::mem::transmute::<usize, Entry>(address) },
            _trampoline: trampoline,
            can_tier,
            generation: self.generation(),
        })
    }

    fn generation(&self) -> (u64, u64) {
        (self.compiler.cache.generation(), self.native.generation())
    }

    /// Whether no code has been invalidated since an instance was linked. Otherwise the host has to compile and link it
    /// again, which costs little for the parts that are still valid.
    pub fn is_current(&self, instance: &Instance) -> bool {
        instance.generation == self.generation()
    }

    /// Calls an instance. Panics unless it is current, takes no captured values, and was compiled for the arguments'
    /// types.
    ///
    /// # Safety
    /// The arguments' objects hold what their types say, and the slot of each global that the code reads has one of the
    /// types that it was compiled for. The environment answers each request with the words of a value of the result's
    /// type.
    pub unsafe fn call(
        &mut self,
        instance: &Instance,
        arguments: &[TypedValue<'_>],
        limits: Limits,
        state: &mut State,
        environment: &mut dyn Environment,
    ) -> Result<OwnedValue, Diagnostic> {
        assert!(self.is_current(instance) && instance.params[0].is_singleton());
        assert!(arguments.iter().map(TypedValue::ty).eq(instance.params[1..].iter().copied()));
        let mut words = SmallVec::<[u64; 32]>::new();
        for argument in arguments.iter() {
            words.extend_from_slice(argument.words());
        }
        let mut result: SmallVec<[u64; 8]> = smallvec![0; instance.result.layout().size.div_ceil(8) as usize];

        // SAFETY: the types were checked above, and the caller guarantees the rest.
        let ran =
            unsafe { self.call_with_words(instance, &words, result.as_mut_ptr().cast(), limits, state, environment) };
        // SAFETY: code that succeeds has stored its result, and passes that result's counts to its caller.
        ran.map(|()| unsafe { OwnedValue::take(result.as_ptr().cast(), instance.result) }).map_err(|error| *error)
    }

    /// # Safety
    /// As for [`Engine::call`]. In addition, since nothing is checked: the instance is current, `words` holds its
    /// arguments' leaves, and `result` has room for what it returns.
    #[inline]
    pub unsafe fn call_with_words(
        &mut self,
        instance: &Instance,
        words: &[u64],
        result: *mut u8,
        limits: Limits,
        state: &mut State,
        environment: &mut dyn Environment,
    ) -> Result<(), Box<Diagnostic>> {
        // Tiering catches up before a call, not after one. After a hosted program's last call, it would start a job
        // that the process has to wait for when it exits.
        if self.tiering.has_pending_work() {
            self.catch_up();
        }
        self.tiering.set_running(instance.can_tier || self.native.detached_calls > 0);
        self.native.profiler().inspect(|profiler| profiler.set_native(true));
        // SAFETY: the engine never replaces its flag. Cloning the `Arc` instead would add a tenth to a short call.
        let interrupt = unsafe { &*Arc::as_ptr(&self.interrupt) };
        let mut host = Callbacks { engine: self, environment };
        let mut context = Context::new(&mut host, interrupt, limits.stack_bytes, state);
        context.is_speculative = limits.is_speculative;
        // SAFETY: guaranteed by the caller, and no code is freed during the run.
        let ran = unsafe { context.run(instance.entry, words, result) };
        self.native.profiler().inspect(|profiler| profiler.set_native(false));
        self.clock.calls += u64::from(ran.is_ok());
        if !limits.is_speculative {
            self.tiering.count_unseen_tick(instance.function, &mut self.native, &mut self.compiler);
        }
        self.tiering.set_running(self.native.detached_calls > 0);
        ran
    }

    /// Runs `work` so that an interrupt stops it between passes, and a panic becomes an `InternalError`.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        self.compiler.set_interrupt(Some(self.interrupt.clone()));
        let result = catch_panic(|| work(self)).unwrap_or_else(|panic| Err(self.compiler.recover(panic)));
        self.compiler.set_interrupt(None);
        if result.as_ref().is_err_and(|error| error.kind == ErrorKind::KeyboardInterrupt) {
            self.interrupt.store(false, Ordering::Relaxed);
        }
        result
    }

    /// Runs `compile`, and adds its duration to the clock's compile time.
    pub fn compiling<T>(&mut self, compile: impl FnOnce(&mut Compiler) -> T) -> T {
        let began = Instant::now();
        let result = compile(&mut self.compiler);
        self.clock.compiling += began.elapsed();
        result
    }
}

/// The engine, as running code sees it.
struct Callbacks<'a> {
    engine: &'a mut Engine,
    environment: &'a mut dyn Environment,
}

// SAFETY: `tick` touches only the engine, which its own thread does not use during a parallel job. A continuation is
// kept for as long as its function is linked.
unsafe impl Host for Callbacks<'_> {
    fn write(&mut self, stream: jitpad_runtime::OutputStream, text: &str) {
        let stream = if stream == jitpad_runtime::OutputStream::Stdout { Stream::Stdout } else { Stream::Stderr };
        self.environment.output(Output::Text(stream, text.into()));
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        self.environment.read_line(prompt)
    }

    fn write_later(&mut self, file: usize, text: &str, flushes: bool) -> Result<(), Diagnostic> {
        self.environment.write_later(file, text, flushes)
    }

    fn note_clock_reading(&mut self) {
        self.environment.note_clock_reading();
    }

    fn arguments(&self) -> &[String] {
        self.environment.arguments()
    }

    fn tick(&mut self, function: u32, point: usize, call_ticks: u64) -> Option<Continuation> {
        let Engine { tiering, native, compiler, .. } = self.engine;
        tiering.tick(FunctionId::from_u32(function), point, call_ticks, native, compiler)
    }

    unsafe fn serve(&mut self, request: u32, operands: *const u8, result: *mut u8) -> Result<(), Diagnostic> {
        self.engine.requests_served += 1;
        let request = self.engine.compiler.request(request);
        // SAFETY: the caller passes a tuple of the request's operands, which it keeps alive until this returns.
        let operands = unsafe { TypedValue::read(operands, request.operands) };
        let Engine { compiler, devices, history, clock, bars, slots, target, .. } = self.engine;
        let mut requests = Requests { compiler, devices, history, clock, bars, slots, chosen_target: *target };
        let answered = catch_panic(|| requests.answer(&request, operands, self.environment));
        let answer = answered.unwrap_or_else(|panic| Err(self.engine.compiler.recover(panic)))?;
        if !answer.is_empty() {
            // SAFETY: the caller has room for the request's result.
            let room = unsafe { std::slice::from_raw_parts_mut(result, request.result.layout().size as usize) };
            encode_words(&answer, room, request.result);
        }
        Ok(())
    }
}
