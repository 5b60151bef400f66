//! The public face of a standalone session.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_compiler::{Compiler, Globals as _, Library as _};
use jitpad_ir::{Diagnostic, ErrorKind, FileId, GlobalId, Key, Type};
use jitpad_jit::{Engine, MAIN, STACK_BYTES, Sink, errors, global_registry};
use jitpad_output::{Error, Output, Stream};
use jitpad_pass::{Pass, PipelineBuilder};
use jitpad_runtime::catch_panic;
use jitpad_targets::Registry;

use crate::executor::Executor;
use crate::{CellHistory, Completions, Input, Workspace, completion, describe, normalized, run_file};

const PACKAGE_HINT: &str = "jitpad's Python package can run the program: it leaves to CPython what it cannot compile";

/// The variables, functions and settings that cells build up. A session stays on the thread that made it.
///
/// Dropping a session waits for any compilation in the background. A program that is about to exit without running
/// destructors can forget the session instead.
pub struct Session {
    executor: Executor,
    cells: usize,
    /// Identifies the copy of this crate that made the session. Each copy in the process interns types in its own
    /// table, so any one type tells the copies apart.
    interner_id: Type,
}

/// How a cell ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Finished,
    /// The cell failed, and its last output was an [`Output::Error`].
    Failed,
    /// `:quit` or `sys.exit` asked to end the process with this status.
    Exit(i32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Cell,
    /// Code that shows its values as a cell does, but is not recorded.
    Aside,
    /// Code that shows only what it prints.
    Program,
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    /// A session with the backends and devices of the [`global_registry`].
    pub fn new() -> Session {
        Session::with_registry(global_registry())
    }

    pub fn with_registry(registry: Registry) -> Session {
        Session { executor: Executor::new(registry), cells: 0, interner_id: Type::int() }
    }

    /// Runs a cell of Python and commands, and shows the value of its last expression. Errors call it `<cell N>`.
    pub fn run_cell(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.cells += 1;
        self.run(format!("<cell {}>", self.cells), text, Role::Cell, sink)
    }

    /// Runs code as a cell that does not count: it gets no number, its value is not `_`, and `:save` leaves it out.
    pub fn run_aside(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.run("<input>".into(), text, Role::Aside, sink)
    }

    /// Runs a program, which shows only what it prints. Modules are then looked for beside `path`.
    pub fn run_program(&mut self, path: &Path, text: &str, sink: Sink<'_>) -> Outcome {
        self.executor.folder = path.parent().unwrap_or(Path::new("")).into();
        self.run(path.display().to_string(), text, Role::Program, sink)
    }

    /// Runs a cell and collects its outputs.
    pub fn eval(&mut self, text: &str) -> Result<Vec<Output>, Error> {
        let mut outputs = Vec::new();
        self.run_cell(text, &mut |output| outputs.push(output));
        match outputs.pop_if(|last| matches!(last, Output::Error(_))) {
            Some(Output::Error(error)) => Err(error),
            _ => Ok(outputs),
        }
    }

    /// Runs one command, such as `:target cuda`, without counting it as a cell.
    pub fn run_command(&mut self, line: &str, sink: Sink<'_>) -> Outcome {
        self.run("<command>".into(), line, Role::Program, sink)
    }

    /// Sets `sys.argv`.
    pub fn set_arguments(&mut self, arguments: Vec<String>) {
        self.executor.arguments = arguments;
    }

    /// Setting this flag, from any thread or a signal handler, raises `KeyboardInterrupt` in the running cell. Each
    /// cell starts by clearing it.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.executor.engine.interrupt().clone()
    }

    /// From now on a launch that keeps the emulator busy for longer than this shows a progress bar.
    pub fn show_launches_after(&mut self, delay: std::time::Duration) {
        self.executor.engine.bars.launch_delay = Some(delay);
    }

    /// The target that `:target` last chose. A [`target_override`](crate::target_override) on this thread takes
    /// precedence over it.
    pub fn target(&self) -> &'static str {
        self.executor.engine.target.as_str()
    }

    /// From now on each cell ends as if with `plt.show()`, as it does in a notebook.
    pub fn show_figures_after_cells(&mut self) {
        self.executor.figures.is_inline = true;
    }

    /// Sets the source of `input()`. `read` shows the prompt that it is given and waits for a line. Without a source,
    /// `input()` raises `EOFError`.
    pub fn set_input(&mut self, read: impl FnMut(&str) -> Input + 'static) {
        self.executor.input.reader = Some(Box::new(read));
    }

    /// Completes the text that ends at the byte `cursor`.
    pub fn complete(&mut self, text: &str, cursor: usize) -> Completions {
        let nothing = Completions { start: text.floor_char_boundary(cursor), candidates: Vec::new() };
        self.look_up(|executor| completion::complete(executor, text, cursor)).unwrap_or(nothing)
    }

    /// Describes the name at the byte `cursor`, or else the function whose call the cursor is in.
    pub fn inspect(&mut self, text: &str, cursor: usize, with_source: bool) -> Option<Output> {
        self.look_up(|executor| describe::inspect(executor, text, cursor, with_source)).flatten()
    }

    /// Registers a pass, which pipelines and `:pipeline add` can then name.
    pub fn add_pass(&mut self, pass: impl Pass<Compiler> + 'static) -> Result<(), Error> {
        self.executor.engine.compiler.add_pass(pass).map_err(|error| self.misuse(error))
    }

    /// Adds a target that inherits its parent's overloads, pipelines, backend and device.
    pub fn add_target(&mut self, name: &str, parent: &str) -> Result<(), Error> {
        self.executor.engine.compiler.add_target(name, parent).map(drop).map_err(|error| self.misuse(error))
    }

    /// A copy of a target's first pipeline, to edit and give to [`Session::set_pipelines`].
    pub fn edit_pipeline(&self, target: &str) -> Result<PipelineBuilder, Error> {
        let target = self.executor.engine.compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        Ok(self.executor.engine.compiler.pipelines(target.name)[0].edit())
    }

    /// Gives a target its own pipelines. When a pass returns an error for a function, the next pipeline is tried.
    pub fn set_pipelines(
        &mut self,
        target: &str,
        builders: impl IntoIterator<Item = PipelineBuilder>,
    ) -> Result<(), Error> {
        let compiler = &self.executor.engine.compiler;
        let target = compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        let pipelines = builders.into_iter().map(|builder| builder.finish(compiler.passes())).collect::<Result<_, _>>();
        let pipelines = pipelines.map_err(|error| self.misuse(error))?;
        self.executor.engine.compiler.set_pipelines(target.name, pipelines);
        Ok(())
    }

    /// Overloads a function on a target, as `@overload` does. `function` is a global, a builtin, or a name such as
    /// `math.sqrt` or `operator.add`. Given the argument types, `choose` returns a `lambda` or a `def` as source, or
    /// `None` to leave the call to the next overload.
    pub fn add_overload(
        &mut self,
        function: &str,
        target: &str,
        choose: impl Fn(&[Type]) -> Option<String> + 'static,
    ) -> Result<(), Error> {
        let target = self.executor.engine.compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        let function = find_function(&mut self.executor.engine.compiler, function)
            .map_err(|error| errors::present(error, &self.executor.engine.compiler.sources))?;
        self.executor.engine.compiler.add_native_overload(function, target.name, Rc::new(choose));
        Ok(())
    }

    /// Sets whether the IR is verified after each pass, which is the default in debug builds.
    pub fn set_verification(&mut self, verify: bool) {
        jitpad_pass::Driver::runner(&mut self.executor.engine.compiler).verify = verify;
    }

    /// Makes `:backend auto` treat every loop as hot and wait for LLVM, so that code moves over as early as it can.
    pub fn set_eager_tiering(&mut self, is_eager: bool) {
        self.executor.engine.tiering().is_eager = is_eager;
    }

    fn misuse(&self, error: impl ToString) -> Error {
        errors::present(errors::usage(error), &self.executor.engine.compiler.sources)
    }

    /// Answers a question that is asked while the user types. A panic there loses only the answer.
    fn look_up<T>(&mut self, find: impl FnOnce(&mut Executor) -> T) -> Option<T> {
        catch_panic(|| find(&mut self.executor)).map_err(|panic| self.executor.engine.compiler.recover(panic)).ok()
    }

    fn run(&mut self, name: String, text: &str, role: Role, sink: Sink<'_>) -> Outcome {
        if self.interner_id != Type::int() {
            let error = errors::usage("this session was made by another copy of the jitpad library")
                .with_hint("evcxr links a copy into each cell, so make the session in the cell that uses it");
            sink(Output::Error(errors::present(error, &self.executor.engine.compiler.sources)));
            return Outcome::Failed;
        }
        self.executor.engine.interrupt().store(false, Ordering::Relaxed);
        self.executor.engine.compiler.set_interrupt(Some(self.executor.engine.interrupt().clone()));
        let file = self.executor.engine.compiler.sources.add(name, normalized(text));
        let run_all = || run_file(self, file, role == Role::Cell, role != Role::Program, sink);
        let result = stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || catch_panic(run_all));
        let result = result.unwrap_or_else(|panic| Err(self.executor.engine.compiler.recover(panic)));
        self.executor.engine.compiler.set_interrupt(None);
        let Engine { compiler, slots, history, .. } = &mut self.executor.engine;
        let globals = slots.all().into_iter().map(|(_, slot)| slot.ty());
        compiler.collect_garbage(globals.chain(history.called().flat_map(Key::types)));
        match result.and(if role == Role::Cell {
            self.executor.figures.end_cell(self.executor.engine.interrupt(), sink)
        } else {
            Ok(())
        }) {
            Ok(()) => Outcome::Finished,
            Err(exit) if exit.kind == ErrorKind::SystemExit => Outcome::Exit(exit_status(&exit.message, sink)),
            Err(mut error) => {
                let is_refusal = matches!(error.kind, ErrorKind::UnsupportedError | ErrorKind::ModuleNotFoundError);
                // The hint applies only to the CPU, since on any other target the package refuses the code too.
                if is_refusal && self.executor.engine.target == "cpu" {
                    error.hint = Some(error.hint.map_or(PACKAGE_HINT.into(), |hint| format!("{hint}\n{PACKAGE_HINT}")));
                }
                sink(Output::Error(errors::present(error, &self.executor.engine.compiler.sources)));
                Outcome::Failed
            }
        }
    }
}

impl Workspace for Session {
    fn engine(&mut self) -> &mut Engine {
        &mut self.executor.engine
    }

    fn cell_history(&mut self) -> &mut CellHistory {
        &mut self.executor.cell_history
    }

    fn run_python(
        &mut self,
        file: FileId,
        range: Range<usize>,
        shows_value: bool,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        self.executor.run_python(file, range, shows_value, sink)
    }

    fn variables(&mut self) -> Result<Vec<[String; 3]>, Diagnostic> {
        let names = self.executor.engine.compiler.global_names(MAIN.into());
        Ok(names.into_iter().map(|name| describe::describe_variable(&mut self.executor, name)).collect())
    }

    fn describe(&mut self, path: &str, with_source: bool) -> Option<Output> {
        describe::describe_name(&mut self.executor, path, with_source)
    }

    fn bind(&mut self, name: &str, singleton: Type) -> Result<(), Diagnostic> {
        self.executor.engine.slots.of(GlobalId { module: MAIN.into(), name: name.into() }).switch(singleton);
        Ok(())
    }

    fn difference(&mut self, first: &str, second: &str) -> Result<f64, Diagnostic> {
        const NAME: &str = "__difference";
        let function = find_function(&mut self.executor.engine.compiler, "_answers.difference")?;
        self.bind(NAME, function)?;
        let text = format!("{NAME} = {NAME}({first}, {second})");
        let file = self.executor.engine.compiler.sources.add("<compare>".to_owned(), text.clone());
        let ran = self.executor.run_python(file, 0..text.len(), false, &mut drop);
        let slot = self.executor.engine.slots.of(GlobalId { module: MAIN.into(), name: NAME.into() });
        let found = slot.read().value().constant().and_then(|it| it.as_float());
        slot.switch(Type::unbound());
        ran.map(|()| found.expect("the function returns a float"))
    }

    fn reset(&mut self) -> Result<(), Diagnostic> {
        self.executor.globals.clear();
        self.executor.figures.forget();
        Ok(())
    }

    fn set_folder(&mut self, folder: PathBuf) -> Result<PathBuf, Diagnostic> {
        Ok(std::mem::replace(&mut self.executor.folder, folder))
    }

    fn explain(&mut self, name: &str) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
        let mut refusals = Vec::new();
        for key in self.executor.engine.inspector().calls_of(name)? {
            let function = self.executor.engine.compiler.infer_function(&key)?;
            refusals.extend(jitpad_compiler::refusals(&mut self.executor.engine.compiler, function));
        }
        let rest = if refusals.is_empty() { "" } else { ", but stops if it reaches one of these" };
        Ok((format!("{name} ran natively{rest}"), refusals))
    }
}

/// The type of a global, a builtin, or a library function such as `math.sqrt`.
fn find_function(compiler: &mut Compiler, path: &str) -> Result<Type, Diagnostic> {
    let global = compiler.present_type(GlobalId { module: MAIN.into(), name: path.into() });
    if global != Type::unbound() {
        return Ok(global);
    }
    let (module, name) = path.rsplit_once('.').unwrap_or(("builtins", path));
    let unknown = || Diagnostic::new(ErrorKind::NameError, format!("name '{path}' is not defined"));
    compiler.library_value(module, name)?.map(|function| function.ty).ok_or_else(unknown)
}

/// The status for the argument of `sys.exit`. A number is the status itself, and anything else is printed.
fn exit_status(argument: &str, sink: Sink<'_>) -> i32 {
    if argument.is_empty() {
        return 0;
    }
    argument.parse().unwrap_or_else(|_| {
        sink(Output::Text(Stream::Stderr, format!("{argument}\n")));
        1
    })
}
