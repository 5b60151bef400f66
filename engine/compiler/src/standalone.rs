//! Runs a pass on functions that come from no cell, such as those parsed from text.

use std::rc::Rc;

use jitpad_ir::{Diagnostic, ErrorKind, Function, Stage, Type};
use jitpad_pass::{DumpRequest, Report, Step};

use crate::syntax::{Code, CodeKind};
use crate::{Compiler, Key, Mode};

impl Compiler {
    /// Runs one pass on one function, and says whether it changed.
    pub fn run_pass(&mut self, pass: &str, function: &mut Function) -> Result<bool, Diagnostic> {
        let step = Step::alone(self.passes(), pass, function.stage);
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
            let code = compiler.codes.push(Rc::new(Code {
                name: function.name,
                qualified_name: function.name,
                module: "__main__".into(),
                kind: CodeKind::User,
                span: None,
                params: Vec::new(),
                body: function.clone(),
                is_generator: false,
                is_repeated: false,
                doc: None,
            }));
            let id = compiler.begin(Key { args: args.to_vec(), ..compiler.key_for(code, Mode::host()) }, Type::never());
            let declared = compiler.specialisation_mut(id);
            (declared.typed, declared.is_optimised) = (Some(function.clone()), function.stage == Stage::Typed);
            id
        };
        let ids: Vec<_> = functions.iter().map(declare).collect();
        let run = |(id, function)| {
            compiler.specialisations.open = vec![id];
            compiler.run_pass(pass, function)
        };
        ids.into_iter().zip(functions).map(run).collect()
    }
}
