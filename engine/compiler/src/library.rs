//! Evaluates the prelude's definitions. Each is a constant, found by inferring the code that makes it.

use jitpad_frontend::{LibraryModule, Origin};
use jitpad_infer::{Library, class_value};
use jitpad_ir::{Attrs, CodeId, Constant, Diagnostic, ErrorKind, Key, Mode, Name, Type, TypeKind};
use jitpad_opt::prepare_library;
use jitpad_prelude::{Class, Definition, Entry, LangItem, Module};

use crate::Compiler;

impl Library for Compiler {
    fn library_value(&mut self, module: &str, name: &str) -> Result<Option<Constant>, Diagnostic> {
        let Some(entry) = Module::find(module).and_then(|module| module.entry(name)) else { return Ok(None) };
        Ok(match entry {
            Entry::Class => Some(class_value(name).into()),
            Entry::Definition(definition) => Some(self.define(module, None, definition)?),
            Entry::Import { module, name: None } => Some(TypeKind::Module(module.into()).into()),
            Entry::Import { module, name: Some(name) } => {
                let exception = name.parse::<ErrorKind>().ok().map(|_| TypeKind::Class(name.into()).into());
                let submodule =
                    || Some(TypeKind::Module(Module::find(&format!("{module}.{name}"))?.name.into()).into());
                self.library_value(module, name)?.or(exception).or_else(submodule)
            }
        })
    }

    fn member(&mut self, class: Name, name: &str) -> Result<Option<Constant>, Diagnostic> {
        let Some((owner, definition)) = Class::member(&class, name) else { return Ok(None) };
        self.define(owner.module, Some(owner.name), definition).map(Some)
    }

    fn library_expression(&mut self, module: &str, text: &str) -> Option<Constant> {
        let key = (module.into(), text.into());
        if let Some(known) = self.library_expressions.get(&key) {
            return Some(known.clone());
        }
        let thunk = self.library_origin(module).expression_thunk(text)?;
        let value = self.evaluate(thunk).ok()??;
        self.library_expressions.insert(key, value.clone());
        Some(value)
    }
}

impl Compiler {
    /// The type of one of the functions that the compiler itself calls.
    pub(crate) fn lang_item(&mut self, item: LangItem) -> Result<Type, Diagnostic> {
        let (module, name) = item.path();
        Ok(self.library_value(module, name)?.expect("the prelude defines every lang item").ty)
    }

    pub(crate) fn library_origin(&mut self, module: &str) -> Origin<'_> {
        let attrs = Module::find(module).map_or(Attrs::NONE, |module| module.attrs);
        Origin::library(module.into(), LibraryModule { attrs, prepare: prepare_library }, &mut self.codes)
    }

    /// Evaluates a thunk by inferring it. Returns `None` if its result is not a constant.
    pub(crate) fn evaluate(&mut self, thunk: CodeId) -> Result<Option<Constant>, Diagnostic> {
        let summary = self.ensure_inferred(Key::without_args(thunk, self.codes[thunk].name, Mode::host()))?;
        self.cache.invalidate(summary.id);
        Ok(summary.constant)
    }

    /// Evaluates a prelude definition, or returns its cached value.
    fn define(&mut self, module: &str, class: Option<&str>, definition: Definition) -> Result<Constant, Diagnostic> {
        if let Some(known) = self.library_values.get(&definition) {
            return Ok(known.clone());
        }
        let source = definition.source();
        let broken = |why: &dyn std::fmt::Display| {
            let first_line = source.trim_start().lines().next().unwrap_or_default();
            Diagnostic::new(ErrorKind::InternalError, format!("the prelude's `{first_line}` in {module}: {why}"))
        };
        let thunk = self.library_origin(module).library_thunk(source, class.map(Name::new));
        let value = self.evaluate(thunk.map_err(|error| broken(&error))?)?;
        let value = value.ok_or_else(|| broken(&"its value is not a constant"))?;
        self.library_values.insert(definition, value.clone());
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Definitions are translated on first use, so a misspelt attribute would otherwise wait for a user to find it.
    #[test]
    fn every_definition_of_the_library_has_a_value() {
        let mut compiler = Compiler::default();
        let mut broken = Vec::new();
        for module in Module::all() {
            for (name, entry) in module.entries() {
                let mut values = vec![compiler.library_value(module.name, name)];
                let class = Class::find(name).filter(|_| matches!(entry, Entry::Class));
                for (member, _) in class.into_iter().flat_map(Class::own_members) {
                    values.push(compiler.member(name.into(), member));
                }
                let failures = values.into_iter().filter(|value| !matches!(value, Ok(Some(_))));
                broken.extend(failures.map(|value| format!("{}.{name}: {value:?}", module.name)));
            }
        }
        assert!(broken.is_empty(), "{}", broken.join("\n"));
    }
}
