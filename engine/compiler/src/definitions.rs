//! Passes the user's source to the frontend: whole cells in standalone mode, and single functions and loops in hosted
//! mode.

use jitpad_frontend::{Defined, Definition, LoopDefinition, Origin};
use jitpad_ir::{CodeId, CodeKind, Diagnostic, ErrorKind, FileId, Function, Key, Mode, Name, Op, Span, Type};

use crate::Compiler;

impl Compiler {
    /// Parses a cell or a file and translates its top-level statements. With `show_last`, a final expression displays
    /// its value.
    pub fn parse(
        &mut self,
        module: Name,
        file: FileId,
        text: &str,
        show_last: bool,
    ) -> Result<Vec<CodeId>, Diagnostic> {
        if !self.globals.modules.contains_key(&module) {
            self.cache.invalidate_if(|old| old.dependencies.missing_modules.contains(&module));
        }
        let assigned_by_functions = self.globals.modules.entry(module).or_default();
        Origin::file(module, file, &mut self.sources, &mut self.codes).statements(
            text,
            show_last,
            assigned_by_functions,
        )
    }

    pub fn span_of(&self, code: CodeId) -> Option<Span> {
        self.codes[code].span
    }

    /// Lets a module whose import failed be imported again.
    pub fn forget_module(&mut self, name: Name) {
        self.globals.modules.remove(&name);
    }

    /// Forgets the user's modules, and the overloads that cells added.
    pub fn forget_definitions(&mut self) {
        self.globals.modules.clear();
        self.forget_cells_overloads();
        self.cache.invalidate_if(|old| old.code.kind != CodeKind::Prelude || !old.dependencies.overloads.is_empty());
    }

    /// Translates a function that the host has selected in a file.
    pub fn define_function(&mut self, definition: &Definition<'_>) -> Result<Defined, Diagnostic> {
        Origin::file(definition.module, definition.file, &mut self.sources, &mut self.codes).define_function(definition)
    }

    /// Translates a loop that the host has selected in a file, and returns the type of its function.
    pub fn define_loop(&mut self, definition: &LoopDefinition<'_>) -> Result<Type, Diagnostic> {
        let mut origin = Origin::file(definition.module, definition.file, &mut self.sources, &mut self.codes);
        origin.define_loop(definition).map(|code| self.function_type(code))
    }

    /// Defines a function of `params` that returns the expression `text`, and returns the function's type. It is
    /// compiled like a top-level statement. With `module`, it is library code instead, and can use that module's names
    /// and the intrinsics.
    pub fn define_expression(&mut self, params: &[Name], text: &str, module: Option<Name>) -> Result<Type, Diagnostic> {
        let mut origin = match module {
            Some(module) => self.library_origin(&module),
            None => Origin::generated(&mut self.codes),
        };
        origin.function_of(params, text).map(|code| self.function_type(code))
    }

    /// The type of what a function returns for arguments of these types, or the reason why it cannot return.
    pub fn result_of(&mut self, function: Type, args: &[Type]) -> Result<Type, Diagnostic> {
        let summary = self.ensure_inferred(Key { function, args: args.to_vec(), mode: Mode::host() })?;
        if summary.result != Type::never() {
            return Ok(summary.result);
        }
        let bodies = self.cache.reachable(summary.id, |callee| callee.result == Type::never());
        let first_fault = |body: &Function| {
            body.insts().find_map(|inst| match body[inst].op {
                Op::Guard(fault) => Some(Diagnostic::new(fault.kind, fault.message.as_str())),
                _ => None,
            })
        };
        let fault = bodies.into_iter().find_map(|id| first_fault(self.cache[id].typed.as_ref()?));
        Err(fault.unwrap_or_else(|| Diagnostic::new(ErrorKind::TypeError, "these arguments are not valid")))
    }

    fn function_type(&self, code: CodeId) -> Type {
        Key::without_args(code, self.codes[code].name, Mode::host()).function
    }
}
