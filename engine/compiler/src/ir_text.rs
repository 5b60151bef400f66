//! Runs a pass on functions that come from no cell, such as those parsed from text.

use jitpad_frontend::Code;
use jitpad_ir::{Diagnostic, ErrorKind, Function, Key, Mode, Stage, Type};
use jitpad_pass::{DumpRequest, Report, Step};

use crate::Compiler;

impl Compiler {
    /// Runs one pass on one function, and returns whether the function changed.
    pub fn run_pass(&mut self, pass: &str, function: &mut Function) -> Result<bool, Diagnostic> {
        let step = Step::standalone(self.passes(), pass, function.stage);
        let step = step.map_err(|error| Diagnostic::new(ErrorKind::UsageError, error.to_string()))?;
        let mut report = Report::default();
        jitpad_pass::run([&step], function, self, &DumpRequest::default(), &mut report)?;
        Ok(report.rows[0].changed)
    }

    /// Runs a built-in pass on each of [`Function::parse_all`]'s functions, which may call each other. Untyped ones
    /// take the function value first, and then arguments of the types `args`.
    pub fn run_on_all(pass: &str, functions: &mut [Function], args: &[Type]) -> Result<Vec<bool>, Diagnostic> {
        let mut compiler = Compiler::default();
        compiler.runner.verify = true;
        let declare = |function: &Function| {
            let code = compiler.codes.push(Code::from_ir(function.clone()));
            let key = Key { args: args.to_vec(), ..Key::without_args(code, function.name, Mode::host()) };
            let id = compiler.declare(key, Type::never(), None);
            compiler.cache[id].typed = Some(function.clone());
            compiler.cache[id].is_optimised = function.stage == Stage::Typed;
            id
        };
        let ids: Vec<_> = functions.iter().map(declare).collect();
        let run = |(id, function)| {
            compiler.progress.stack = vec![id];
            compiler.run_pass(pass, function)
        };
        ids.into_iter().zip(functions).map(run).collect()
    }
}
