//! Runs Python standalone: each top-level statement is compiled against the globals as the one before left them, and
//! then run.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use jitpad_compiler::{Globals as _, Program, Statement};
use jitpad_ir::{CodeId, Diagnostic, ErrorKind, FileId, GlobalId, Name, Span, Type};
use jitpad_jit::{Engine, Instance, Limits, MAIN, STACK_BYTES, Sink};
use jitpad_runtime::State;
use jitpad_targets::Registry;

use crate::CellHistory;
use crate::environment::StandaloneEnvironment;
use crate::figures::Figures;
use crate::globals::{self, Globals};
use crate::input::InputSource;
use crate::replay::{Checkpoint, Transcript};
use crate::source::read_source;

/// The stack that compiled code may use for recursion. The rest is for the compiler, which running code can call.
const RECURSION_BYTES: usize = STACK_BYTES / 4;

const NO_REPLAY: &str = "a statement is run again with big ints only if it can be undone, and this one has changed large \
    data, a file, a figure or a device";

/// The engine, with everything else that a standalone program can change.
pub struct Executor {
    pub engine: Engine,
    pub globals: Rc<Globals>,
    state: State,
    pub cell_history: CellHistory,
    pub figures: Figures,
    pub input: InputSource,
    /// The value of `sys.argv`.
    pub arguments: Vec<String>,
    /// The folder in which the user's modules are looked for.
    pub folder: PathBuf,
}

impl Executor {
    pub fn new(registry: Registry) -> Executor {
        let globals = Rc::<Globals>::default();
        let engine = Engine::new(registry, globals.clone(), globals.slots.clone());
        Executor {
            input: InputSource { reader: None, interrupt: engine.interrupt().clone() },
            engine,
            globals,
            state: State::default(),
            cell_history: CellHistory::default(),
            figures: Figures::default(),
            arguments: vec![String::new()],
            folder: PathBuf::new(),
        }
    }

    /// Runs a part of a file, which holds no commands, in the main module.
    pub fn run_python(
        &mut self,
        file: FileId,
        range: Range<usize>,
        shows_value: bool,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let code = &self.engine.compiler.sources[file].text[range.clone()];
        let shows_value = shows_value && !code.trim_end().ends_with(';');
        // Leading blank lines keep the code's offsets the same as in the whole file.
        let text = "\n".repeat(range.start) + code;
        if shows_value && self.is_bare_exit(text.trim()) {
            return Err(Diagnostic::new(ErrorKind::SystemExit, ""));
        }
        let result = self.run_module(MAIN.into(), file, &text, shows_value, sink);
        let result = self.engine.finish_on_device(result);
        self.engine.history.end_compilation(sink);
        result
    }

    /// Whether a cell is only `exit` or `quit`, which IPython takes for a call unless the user has assigned the name.
    fn is_bare_exit(&mut self, code: &str) -> bool {
        ["exit", "quit"].contains(&code)
            && self.engine.compiler.present_type(GlobalId { module: MAIN.into(), name: code.into() }) == Type::unbound()
    }

    fn run_module(
        &mut self,
        module: Name,
        file: FileId,
        text: &str,
        shows_value: bool,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let statements = self.engine.compiling(|compiler| compiler.parse(module, file, text, shows_value))?;
        statements.into_iter().try_for_each(|statement| {
            let span = self.engine.compiler.span_of(statement);
            let result = self.run_statement(statement, sink);
            self.engine.bars.refresh_all(sink);
            result?;
            let is_cell = span.is_some_and(|span| self.cell_history.finish_statements(span.file, span.end as usize));
            globals::take_shown(&self.engine.slots, is_cell);
            Ok(())
        })
    }

    fn run_statement(&mut self, statement: CodeId, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let target = self.engine.active_target()?;
        let span = self.engine.compiler.span_of(statement);
        let located = |error: Diagnostic| if error.trace.is_empty() { error.at(span) } else { error };
        let mut absent = Vec::new();
        let mut transcript = Transcript::default();
        loop {
            self.engine.free_invalidated();
            let compiled = self.engine.compiling(|compiler| compiler.compile_statement(statement, target, &absent));
            match compiled.map_err(located)? {
                Statement::Binds(bindings) => {
                    for (global, ty) in bindings {
                        self.engine.slots.of(global).switch(ty);
                    }
                    return Ok(());
                }
                Statement::Run(program) => {
                    if let Some(result) = self.attempt(&program, &mut transcript, sink) {
                        self.engine.compiler.discard_statement(program.0[0]);
                        return result.map_err(located);
                    }
                }
                Statement::NeedsImports(modules) => {
                    if !self.import(modules[0], span, sink)? {
                        absent.push(modules[0]);
                    }
                }
            }
        }
    }

    /// Runs a statement. Returns `None` if it has been undone, and has to be compiled again with big ints.
    fn attempt(
        &mut self,
        program: &Program,
        transcript: &mut Transcript,
        sink: Sink<'_>,
    ) -> Option<Result<(), Diagnostic>> {
        let linked =
            self.globals.update_instances(&mut self.engine.compiler).and_then(|()| self.engine.link(program, sink));
        let instance = match linked {
            Ok(instance) => instance,
            Err(error) => return Some(Err(error)),
        };
        let checkpoint = Checkpoint::before(program, &self.engine, &self.state);
        transcript.restart();
        let result = self.execute(&instance, &mut |output| {
            if transcript.is_new(&output) {
                sink(output);
            }
        });
        match result {
            Err(error) if error.is_overflow() => {
                let checkpoint = checkpoint.filter(|it| it.can_restore(program, &self.engine));
                match (self.engine.compiler.learn_from(&error), checkpoint) {
                    (true, Some(checkpoint)) => checkpoint.restore(&mut self.state),
                    (true, None) => return Some(Err(error.with_hint(NO_REPLAY))),
                    (false, _) => return Some(Err(error)),
                }
                None
            }
            Ok(()) if !transcript.has_caught_up() => {
                let message = "this statement printed something else when it was run again with big ints";
                Some(Err(Diagnostic::new(ErrorKind::UnsupportedError, message)))
            }
            result => Some(result),
        }
    }

    fn execute(&mut self, instance: &Instance, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let Executor { engine, state, figures, input, arguments, .. } = self;
        let limits = Limits { stack_bytes: RECURSION_BYTES, is_speculative: false };
        let start = engine.clock.start_running();
        let interrupt = &engine.interrupt().clone();
        let mut environment = StandaloneEnvironment { figures, input, arguments, interrupt, sink };
        // SAFETY: the statement has just been compiled against the types that the slots have, and the environment
        // answers each request as the prelude expects.
        let ran = unsafe { engine.call(instance, &[], limits, state, &mut environment) };
        engine.catch_up();
        engine.clock.stop_running(start);
        ran.map(drop)
    }

    /// Runs one of the user's own modules. Returns whether there is one of that name.
    fn import(&mut self, module: Name, importer: Option<Span>, sink: Sink<'_>) -> Result<bool, Diagnostic> {
        let path = self.folder.join(format!("{module}.py"));
        if !path.is_file() {
            return Ok(false);
        }
        let unreadable = |error: std::io::Error| Diagnostic::new(ErrorKind::ImportError, error.to_string());
        let text = read_source(&path).map_err(|error| unreadable(error).at(importer))?;
        let file = self.engine.compiler.sources.add(path.display().to_string(), text.clone());
        self.run_module(module, file, &text, false, sink).map(|()| true).map_err(|error| {
            self.engine.compiler.forget_module(module);
            error.at(importer)
        })
    }
}
