//! Runs a cell: each top-level statement is compiled against the globals as the one before left them, and then run.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use jitpad_compiler::{Key, Program, Statement};
use jitpad_ir::{CodeId, Diagnostic, ErrorKind, FileId, Name, Span, Type};
use jitpad_jit::{Engine, Limits, MAIN, errors};
use jitpad_output::{Output, Stream};
use jitpad_runtime::catch_panic;

use crate::environment::Surroundings;
use crate::source::{normalized, read_source};
use crate::{Outcome, Recall, STACK_BYTES, Session, Sink, Workspace, globals, run_file};

const PACKAGE_HINT: &str = "jitpad's Python package can run the program: it leaves to CPython what it cannot compile";

/// How much stack recursion may use. The rest is for the compiler, which running code can call.
const RECURSION_BYTES: usize = STACK_BYTES / 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Cell,
    /// It shows its values as a cell does, but leaves no record.
    Aside,
    /// It shows only what it prints.
    Program,
}

impl Session {
    pub(crate) fn run(&mut self, name: String, text: &str, role: Role, sink: Sink<'_>) -> Outcome {
        if self.witness != jitpad_ir::Type::int() {
            let error = errors::usage("this session was made by another copy of the jitpad library")
                .with_hint("evcxr links a copy into each cell, so make the session in the cell that uses it");
            sink(Output::Error(errors::present(error, &self.engine.compiler.sources)));
            return Outcome::Failed;
        }
        self.engine.interrupt().store(false, Ordering::Relaxed);
        self.engine.compiler.set_interrupt(Some(self.engine.interrupt().clone()));
        let file = self.engine.compiler.sources.add(name, normalized(text));
        let run_all = || run_file(self, file, role == Role::Cell, role != Role::Program, sink);
        let result = stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || catch_panic(run_all));
        let result = result.unwrap_or_else(|panic| Err(self.engine.compiler.recover(panic)));
        self.engine.compiler.set_interrupt(None);
        let Engine { compiler, slots, history, .. } = &mut self.engine;
        let globals = std::iter::once(slots).flat_map(|slots| slots.all()).map(|(_, slot)| slot.ty());
        compiler.sweep(globals.chain(history.called().flat_map(Key::types)));
        match result.and(if role == Role::Cell { self.figures.end_cell(self.engine.interrupt(), sink) } else { Ok(()) })
        {
            Ok(()) => Outcome::Finished,
            Err(exit) if exit.kind == ErrorKind::SystemExit => Outcome::Exit(exit_status(&exit.message, sink)),
            Err(mut error) => {
                let is_refusal = matches!(error.kind, ErrorKind::UnsupportedError | ErrorKind::ModuleNotFoundError);
                // On another target the package refuses too.
                if is_refusal && self.engine.target == "cpu" {
                    error.hint = Some(error.hint.map_or(PACKAGE_HINT.into(), |hint| format!("{hint}\n{PACKAGE_HINT}")));
                }
                sink(Output::Error(errors::present(error, &self.engine.compiler.sources)));
                Outcome::Failed
            }
        }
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
            self.engine.bars.settle(sink);
            result?;
            let is_cell = span.is_some_and(|span| self.recall.finish_statements(span.file, span.end as usize));
            globals::take_shown(&self.engine.slots, is_cell);
            Ok(())
        })
    }

    fn run_statement(&mut self, statement: CodeId, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let target = self.engine.active_target()?;
        let span = self.engine.compiler.span_of(statement);
        let located = |error: Diagnostic| if error.trace.is_empty() { error.at(span) } else { error };
        let mut absent = Vec::new();
        loop {
            self.engine.free_retired();
            let compiled = self.engine.compiling(|compiler| compiler.compile_statement(statement, target, &absent));
            match compiled.map_err(located)? {
                Statement::Binds(bindings) => {
                    for (global, ty) in bindings {
                        self.engine.slots.of(global).switch(ty);
                    }
                    return Ok(());
                }
                Statement::Run(program) => {
                    let result = self.execute(&program, sink);
                    self.engine.compiler.retire_statement(program.0[0]);
                    return result.map_err(located);
                }
                Statement::Wants(modules) => {
                    if !self.import(modules[0], span, sink)? {
                        absent.push(modules[0]);
                    }
                }
            }
        }
    }

    fn execute(&mut self, program: &Program, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let instance = self.engine.link(program, sink)?;
        let Session { engine, state, figures, keyboard, arguments, .. } = self;
        let limits = Limits { stack_bytes: RECURSION_BYTES, is_speculative: false };
        let start = engine.start_running();
        // SAFETY: the statement has just been compiled against the types that the slots have.
        let ran = unsafe {
            engine.call(&instance, &[], limits, state, &mut Surroundings { figures, keyboard, arguments, sink })
        };
        engine.catch_up();
        engine.stop_running(start);
        ran.map(drop)
    }

    /// Runs one of the user's own modules. Says whether there is one of that name.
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

/// As `sys.exit` has it: a number is the status, and anything else is printed.
fn exit_status(argument: &str, sink: Sink<'_>) -> i32 {
    if argument.is_empty() {
        return 0;
    }
    argument.parse().unwrap_or_else(|_| {
        sink(Output::Text(Stream::Stderr, format!("{argument}\n")));
        1
    })
}

impl Workspace for Session {
    fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    fn recall(&mut self) -> &mut Recall {
        &mut self.recall
    }

    fn run_python(
        &mut self,
        file: FileId,
        range: Range<usize>,
        shows_value: bool,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let code = &self.engine.compiler.sources[file].text[range.clone()];
        let shows_value = shows_value && !code.trim_end().ends_with(';');
        // Blank lines in front keep the offsets those of the whole file.
        let text = "\n".repeat(range.start) + code;
        let result = self.run_module(MAIN.into(), file, &text, shows_value, sink);
        let result = self.engine.finish_on_device(result);
        self.engine.end_compilation(sink);
        result
    }

    fn variables(&mut self) -> Result<Vec<[String; 3]>, Diagnostic> {
        let names = self.engine.compiler.global_names(MAIN.into());
        Ok(names.into_iter().map(|name| self.describe_variable(name)).collect())
    }

    fn describe(&mut self, path: &str, with_source: bool) -> Option<Output> {
        self.describe_name(path, with_source)
    }

    fn reset(&mut self) -> Result<(), Diagnostic> {
        for (_, slot) in self.engine.slots.all() {
            slot.switch(Type::unbound());
        }
        self.figures.forget();
        Ok(())
    }

    fn set_folder(&mut self, folder: PathBuf) -> Result<PathBuf, Diagnostic> {
        Ok(std::mem::replace(&mut self.folder, folder))
    }

    fn explain(&mut self, name: &str) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
        let mut refusals = Vec::new();
        for key in self.engine.calls_of(name)? {
            let function = self.engine.compiler.infer_function(&key)?;
            refusals.extend(self.engine.compiler.refusals(function));
        }
        let rest = if refusals.is_empty() { "" } else { ", but stops if it reaches one of these" };
        Ok((format!("{name} ran natively{rest}"), refusals))
    }
}
