//! Hands out a function's typed IR as text, and makes a function from an edited copy.

use jitpad_ir::{Diagnostic, Function, Key, Mode, Name, Type};

use crate::Engine;

impl Engine {
    /// The typed IR of each signature with which a function has been called.
    pub fn editable_ir(&mut self, function: &str) -> Result<Vec<String>, Diagnostic> {
        Ok(self.editable_calls(function)?.iter().map(|(_, typed)| typed.to_string()).collect())
    }

    /// Defines a function that runs `text`, which is an edited copy of one of [`Engine::editable_ir`]'s.
    pub fn define_edited(&mut self, function: &str, name: Name, text: &str) -> Result<Type, Diagnostic> {
        let calls = self.editable_calls(function)?;
        let chosen = calls.iter().find(|(_, typed)| text.contains(&typed.display_header(typed.entry())));
        self.compiler.define_edited(&chosen.unwrap_or(&calls[0]).0, name, text)
    }

    /// An edited function has no Python to fall back on, so it starts from IR that does not count on that.
    fn editable_calls(&mut self, function: &str) -> Result<Vec<(Key, Function)>, Diagnostic> {
        let mut calls: Vec<(Key, Function)> = Vec::new();
        for call in self.inspector().calls_to_show(function, "typed")? {
            let call = Key { mode: Mode { is_speculative: false, ..call.mode }, ..call };
            if calls.iter().all(|(known, _)| *known != call) {
                let program = self.compiler.compile_function(&call)?;
                calls.push((call, self.compiler.cache[program.0[0]].typed.clone().expect("it has been inferred")));
            }
        }
        Ok(calls)
    }
}
