//! Functions whose typed IR the user has written, starting from that of an ordinary function.
//!
//! Such a function is a copy of the original's code. It is inferred and optimised as the original would be, which finds
//! its callees and what it depends on. The user's IR then takes the place of the result.

use jitpad_frontend::Code;
use jitpad_ir::{Diagnostic, ErrorKind, Function, FunctionId, FunctionType, Key, Name, Type, TypeKind};

use crate::Compiler;

impl Compiler {
    /// Defines a function called `name`, which runs `text` for the arguments of `call`. Returns its type.
    pub fn define_edited(&mut self, call: &Key, name: Name, text: &str) -> Result<Type, Diagnostic> {
        let function = call.function.function().expect("a call is of a function");
        let original = &self.codes[function.code];
        if !call.function.is_singleton() || original.is_generator {
            let message = "a generator, or a function with captured variables or default arguments, cannot be edited";
            return Err(Diagnostic::new(ErrorKind::UsageError, message));
        }
        let mut copy = Code { name, qualified_name: name, ..Code::clone(original) };
        copy.body.name = name;
        let code = self.codes.push(copy);
        self.edits.insert(code, text.into());
        let function = TypeKind::Function(FunctionType { code, name, ..function.clone() }).into();
        self.compile_function(&Key { function, ..call.clone() })?;
        Ok(function)
    }

    /// The text that replaces a specialisation's typed IR, if there is one.
    pub(crate) fn edit_of(&self, id: FunctionId) -> Option<&str> {
        let compiled = &self.cache[id];
        let code = compiled.key.function.function().filter(|_| compiled.outlined.is_none())?.code;
        self.edits.get(&code).map(String::as_str)
    }

    /// Replaces a function's optimised IR by the user's, if it has been edited.
    pub(crate) fn apply_edit(&mut self, id: FunctionId, function: &mut Function) -> Result<(), Diagnostic> {
        let Some(text) = self.edit_of(id) else { return Ok(()) };
        let wrong = |cause| Diagnostic::new(ErrorKind::UsageError, format!("in the IR of {}: {cause}", function.name));
        *function = function.edited(text).map_err(wrong)?;
        self.cache[id].kept_for_inlining = None;
        Ok(())
    }
}
