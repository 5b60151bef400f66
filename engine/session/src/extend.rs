//! Extending a session from Rust.

use std::rc::Rc;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind, GlobalId, Type};
use jitpad_pass::{Pass, PipelineBuilder};

use jitpad_jit::{MAIN, errors};

use crate::{Error, Session};

impl Session {
    /// Registers a pass, which pipelines and `:pipeline add` can then name.
    pub fn add_pass(&mut self, pass: impl Pass<Compiler> + 'static) -> Result<(), Error> {
        self.engine.compiler.add_pass(pass).map_err(|error| self.misuse(error))
    }

    /// Adds a target that inherits its parent's overloads, pipelines, backend and device.
    pub fn add_target(&mut self, name: &str, parent: &str) -> Result<(), Error> {
        self.engine.compiler.add_target(name, parent).map(drop).map_err(|error| self.misuse(error))
    }

    /// A copy of a target's first pipeline, to edit and give to [`Session::set_pipelines`].
    pub fn edit_pipeline(&self, target: &str) -> Result<PipelineBuilder<Compiler>, Error> {
        let target = self.engine.compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        Ok(self.engine.compiler.pipelines(target.name)[0].edit())
    }

    /// Gives a target its own pipelines. When a pass returns an error for a function, the next pipeline is tried.
    pub fn set_pipelines(
        &mut self,
        target: &str,
        builders: impl IntoIterator<Item = PipelineBuilder<Compiler>>,
    ) -> Result<(), Error> {
        let compiler = &self.engine.compiler;
        let target = compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        let pipelines = builders.into_iter().map(|builder| builder.finish(compiler.passes())).collect::<Result<_, _>>();
        let pipelines = pipelines.map_err(|error| self.misuse(error))?;
        self.engine.compiler.set_pipelines(target.name, pipelines);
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
        let target = self.engine.compiler.targets().get(target).map_err(|error| self.misuse(error))?;
        let function = self.find(function).map_err(|error| errors::present(error, &self.engine.compiler.sources))?;
        self.engine.compiler.add_native_overload(function, target.name, Rc::new(choose));
        Ok(())
    }

    /// Whether the IR is verified after each pass, which is the default in debug builds.
    pub fn set_verification(&mut self, verify: bool) {
        jitpad_pass::Driver::runner(&mut self.engine.compiler).verify = verify;
    }

    /// Makes `:backend auto` treat every loop as hot and wait for LLVM, so that code moves over as early as it can.
    pub fn set_eager_tiering(&mut self, is_eager: bool) {
        self.engine.set_eager(is_eager);
    }

    fn find(&mut self, path: &str) -> Result<Type, Diagnostic> {
        let compiler = &mut self.engine.compiler;
        let global = compiler.present_type(GlobalId { module: MAIN.into(), name: path.into() });
        if global != Type::unbound() {
            return Ok(global);
        }
        let (module, name) = path.rsplit_once('.').unwrap_or(("builtins", path));
        let unknown = || Diagnostic::new(ErrorKind::NameError, format!("name '{path}' is not defined"));
        compiler.library_value(module, name)?.map(|function| function.ty).ok_or_else(unknown)
    }

    fn misuse(&self, error: impl ToString) -> Error {
        errors::present(errors::usage(error), &self.engine.compiler.sources)
    }
}
