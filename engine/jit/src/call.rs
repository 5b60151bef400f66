//! Calls compiled code, and answers it while it runs.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use jitpad_compiler::{Compiler, Program, Request, Service};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, GlobalId, Type};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Context, Continuation, Entry, Host, Leaves, Retained, State, catch_panic};
use jitpad_targets::NativeCode;
use smallvec::{SmallVec, smallvec};

use crate::{Engine, Sink, Words};

/// A function with machine code, ready to be called with arguments of the types that it was compiled for.
pub struct Instance {
    pub function: FunctionId,
    /// The function value's type, and then the arguments'.
    params: Vec<Type>,
    result: Type,
    entry: Entry,
    _trampoline: Option<Rc<dyn NativeCode>>,
    /// Whether any of its code may move to a better tier.
    can_tier: bool,
    generation: (u64, u64),
}

/// The host's side of a call.
pub trait Environment {
    fn output(&mut self, output: Output);

    /// Shows a prompt and waits for a line, which is returned without its line break.
    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic>;

    /// `sys.argv`.
    fn arguments(&self) -> &[String] {
        &[]
    }

    /// Answers a request of the prelude's that is not the engine's own with the leaves of its result.
    fn serve(&mut self, service: &str, operands: &Words, engine: &mut Engine) -> Result<Vec<u64>, Diagnostic>;

    /// Puts the values of these globals in their slots. A kernel is compiled at its launch, so only then is it known
    /// which it reads.
    fn load_globals(&mut self, _globals: &[GlobalId], _engine: &mut Engine) -> Result<(), Diagnostic> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// How much stack recursion may use.
    pub stack_bytes: usize,
    /// See [`jitpad_compiler::Mode::is_speculative`].
    pub is_speculative: bool,
}

impl Instance {
    pub fn result(&self) -> Type {
        self.result
    }
}

impl Engine {
    /// Generates whatever code a program lacks.
    pub fn link(&mut self, program: &Program, sink: Sink<'_>) -> Result<Instance, Diagnostic> {
        let began = Instant::now();
        let function = program.0[0];
        let can_tier = self.link_program(program)?;
        let (address, trampoline) = self.entry_of(function)?;
        self.catch_up();
        self.clock.compiling += began.elapsed();
        self.publish(program, sink);
        let compiled = self.compiler.specialisation(function);
        Ok(Instance {
            function,
            params: std::iter::once(compiled.key.function).chain(compiled.key.args.iter().copied()).collect(),
            result: compiled.typed.as_ref().expect("it has been inferred").result,
            // SAFETY: that is the address of code with this signature, or of code that ignores the last argument.
            entry: unsafe { std::mem::transmute::<usize, Entry>(address) },
            _trampoline: trampoline,
            can_tier,
            generation: self.generation(),
        })
    }

    fn generation(&self) -> (u64, u64) {
        (self.compiler.generation(), self.native.clearings)
    }

    /// Whether no code has gone out of date since an instance was linked. If some has, the host compiles and links it
    /// again, which costs little for the parts that still hold.
    pub fn is_current(&self, instance: &Instance) -> bool {
        instance.generation == self.generation()
    }

    /// Panics unless the instance is current, takes no captured values, and was compiled for the arguments' types.
    ///
    /// # Safety
    /// The arguments' objects are alive, and the slot of each global that it reads has one of the types that it was
    /// compiled for.
    pub unsafe fn call(
        &mut self,
        instance: &Instance,
        arguments: &[Leaves],
        limits: Limits,
        state: &mut State,
        environment: &mut dyn Environment,
    ) -> Result<Retained, Diagnostic> {
        assert!(self.is_current(instance) && instance.params[0].is_singleton());
        assert!(arguments.iter().map(Leaves::ty).eq(instance.params[1..].iter().copied()));
        let mut words = SmallVec::<[u64; 32]>::new();
        for argument in arguments.iter() {
            words.extend_from_slice(argument.words());
        }
        let mut result: SmallVec<[u64; 8]> = smallvec![0; instance.result.layout().size.div_ceil(8) as usize];

        // SAFETY: the types were checked above, and the rest is as the caller promises.
        let ran =
            unsafe { self.call_with_words(instance, &words, result.as_mut_ptr().cast(), limits, state, environment) };
        // SAFETY: code that succeeds stores its result, and gives up its counts.
        ran.map(|()| unsafe { Retained::take(result.as_ptr().cast(), instance.result) }).map_err(|error| *error)
    }

    /// # Safety
    /// As for [`Engine::call`], and nothing is checked: the instance is current, the words are its arguments' leaves,
    /// and `result` has room for what it returns.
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
        // After a hosted program's last call, this would start a job that the end of the process has to wait for.
        if self.tiering.has_news() {
            self.catch_up();
        }
        self.tiering.set_running(instance.can_tier);
        // SAFETY: the engine never replaces its flag. Counting a reference would be a tenth of a short call.
        let interrupt = unsafe { &*Arc::as_ptr(&self.interrupt) };
        let mut host = Callbacks { engine: self, environment };
        let mut context = Context::new(&mut host, interrupt, limits.stack_bytes, state);
        context.is_speculative = limits.is_speculative;
        // SAFETY: as the caller promises, and no code is freed while it runs.
        let ran = unsafe { context.run(instance.entry, words, result) };
        self.tiering.set_running(false);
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

    /// When some code starts to run, for [`Engine::stop_running`].
    pub fn start_running(&self) -> (Instant, Duration, Duration) {
        (Instant::now(), self.clock.compiling, self.clock.running)
    }

    /// Adds the time since then to the clock, less what has gone into compiling.
    pub fn stop_running(&mut self, (began, compiling, running): (Instant, Duration, Duration)) {
        self.clock.running = running + began.elapsed().saturating_sub(self.clock.compiling.saturating_sub(compiling));
    }

    /// Adds the time that `compile` takes to the clock.
    pub fn compiling<T>(&mut self, compile: impl FnOnce(&mut Compiler) -> T) -> T {
        let began = Instant::now();
        let result = compile(&mut self.compiler);
        self.clock.compiling += began.elapsed();
        result
    }
}

struct Callbacks<'a> {
    engine: &'a mut Engine,
    environment: &'a mut dyn Environment,
}

impl Host for Callbacks<'_> {
    fn write(&mut self, stream: jitpad_runtime::Stream, text: &str) {
        let stream = if stream == jitpad_runtime::Stream::Stdout { Stream::Stdout } else { Stream::Stderr };
        self.environment.output(Output::Text(stream, text.into()));
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        self.environment.read_line(prompt)
    }

    fn arguments(&self) -> &[String] {
        self.environment.arguments()
    }

    fn tick(&mut self, function: u32, point: usize, call_ticks: u64) -> Option<Continuation> {
        self.engine.tick(FunctionId::from_u32(function), point, call_ticks)
    }

    unsafe fn serve(&mut self, request: u32, operands: *const u8, result: *mut u8) -> Result<(), Diagnostic> {
        let request = self.engine.compiler.request(request);
        // SAFETY: the caller passes a tuple of the request's operands, which it keeps alive until this returns.
        let operands = unsafe { Words::read(operands, request.operands) };
        let answered = catch_panic(|| self.answer(&request, operands));
        let answer = answered.unwrap_or_else(|panic| Err(self.engine.compiler.recover(panic)))?;
        // SAFETY: the caller has room for the request's result.
        unsafe { Words::write(&answer, result, request.result) };
        Ok(())
    }
}

impl Callbacks<'_> {
    /// Returns the leaves of the result.
    fn answer(&mut self, request: &Request, operands: Words) -> Result<Vec<u64>, Diagnostic> {
        let Callbacks { engine, environment } = self;
        let sink = &mut |output| environment.output(output);
        match &request.service {
            Service::Offload(function) => engine.offload(*function, operands, request.result, sink),
            Service::Spread(kernel) => engine.spread(*kernel, operands, sink).map(|()| Vec::new()),
            Service::Launch(key) => {
                let kernel = engine.load_kernel(key, sink)?;
                environment.load_globals(&kernel.globals, engine)?;
                engine.launch(kernel, operands, &mut |output| environment.output(output)).map(|()| Vec::new())
            }
            Service::Named(name) => match name.split_once('.') {
                Some(("device", service)) => engine.serve_device(service, &operands, sink),
                Some(("bar", service)) => engine.bars.serve(service, &operands, sink),
                _ => environment.serve(name, &operands, engine),
            },
        }
    }
}
