//! The values of the prelude's names. Each is a constant, found by inferring its definition.

use jitpad_ir::{CodeId, Constant, Diagnostic, ErrorKind, FunctionType, Name, Options, Type, TypeKind};
use rustc_hash::FxHashSet;

use crate::infer::{class_of, class_value};
use crate::prelude::{Entry, Prelude};
use crate::syntax::Origin;
use crate::{Compiler, Key, Mode};

impl Compiler {
    pub fn library_value(&mut self, module: &str, name: &str) -> Result<Option<Constant>, Diagnostic> {
        Ok(match self.prelude.entry(module, name) {
            None => None,
            Some(Entry::Class(_)) => Some(class_value(name).into()),
            Some(Entry::Definition(source)) => Some(self.define(module, None, source)?),
            Some(Entry::Import { module, name: None }) => Some(TypeKind::Module(module.into()).into()),
            Some(Entry::Import { module, name: Some(name) }) => {
                let exception = name.parse::<ErrorKind>().ok().map(|_| TypeKind::Class(name.into()).into());
                let submodule = Some(format!("{module}.{name}")).filter(|path| self.prelude.has_module(path));
                self.library_value(module, name)?
                    .or(exception)
                    .or(submodule.map(|path| TypeKind::Module(path.into()).into()))
            }
        })
    }

    pub(crate) fn member(&mut self, class: Name, name: &str) -> Result<Option<Constant>, Diagnostic> {
        let found = self.prelude.member(class, name);
        found.map(|(owner, source)| self.define(owner.module, Some(owner.name), source)).transpose()
    }

    fn define(&mut self, module: &str, class: Option<&str>, source: &'static str) -> Result<Constant, Diagnostic> {
        if let Some(known) = self.prelude.values.get(&source.as_ptr()) {
            return Ok(known.clone());
        }
        let broken = |why: &dyn std::fmt::Display| {
            let first_line = source.trim_start().lines().next().unwrap_or_default();
            Diagnostic::new(ErrorKind::InternalError, format!("the prelude's `{first_line}` in {module}: {why}"))
        };
        let assigned_by_functions = &mut FxHashSet::default();
        let mut origin = Origin { module: module.into(), file: None, codes: &mut self.codes, assigned_by_functions };
        // A member is indented, so it needs a block to stand in.
        let suite = origin
            .parse(&class.map_or(source.into(), |_| format!("if 1:\n{source}")))
            .map_err(|error| broken(&error))?;
        let statement = suite[0].as_if_stmt().map_or(&suite[0], |block| &block.body[0]);
        let thunk = origin.thunk(statement, class).map_err(|error| broken(&error))?;
        let value = self.evaluate(thunk)?.ok_or_else(|| broken(&"its value is not a constant"))?;
        self.prelude.values.insert(source.as_ptr(), value.clone());
        Ok(value)
    }

    /// The value of an expression in a module's scope, if it is valid and constant.
    pub fn library_expression(&mut self, module: &str, text: &str) -> Option<Constant> {
        let assigned_by_functions = &mut FxHashSet::default();
        let mut origin = Origin { module: module.into(), file: None, codes: &mut self.codes, assigned_by_functions };
        let suite = origin.parse(text.trim()).ok().filter(|suite| suite.len() == 1 && suite[0].is_expr_stmt())?;
        let thunk = origin.thunk(&suite[0], None).ok()?;
        self.evaluate(thunk).ok()?
    }

    /// The result of code without parameters, if inference alone can tell it.
    pub(crate) fn evaluate(&mut self, code: CodeId) -> Result<Option<Constant>, Diagnostic> {
        let summary = self.specialise(self.key_for(code, Mode::host()))?;
        self.retire(summary.id);
        Ok(summary.constant)
    }

    pub(crate) fn key_for(&self, code: CodeId, mode: Mode) -> Key {
        let function = FunctionType { code, name: self.codes[code].name, options: Options::default(), env: Vec::new() };
        Key { function: Type::new(TypeKind::Function(function)), args: Vec::new(), mode }
    }

    /// The modules that can be imported, in sorted order.
    pub fn library_modules() -> impl Iterator<Item = &'static str> {
        Prelude::module_names().into_iter().filter(|name| !name.starts_with('_'))
    }

    /// The public names of one of those, in sorted order.
    pub fn library_names(&mut self, module: &str) -> Vec<&'static str> {
        self.prelude.names(module)
    }

    /// The public attributes of what a module's name stands for, if that is a class.
    pub fn library_members(&mut self, module: &str, name: &str) -> Vec<&'static str> {
        match self.prelude.entry(module, name) {
            Some(Entry::Class(_)) => self.prelude.member_names(name.into()),
            Some(Entry::Import { module, name: Some(name) }) => self.library_members(module, name),
            _ => Vec::new(),
        }
    }

    /// Whether a type's values have a method or property of this name, special ones included.
    pub fn has_member(&mut self, ty: Type, name: &str) -> bool {
        self.prelude.member(class_of(ty), name).is_some()
    }

    /// The public methods of a type's values.
    pub fn methods(&mut self, ty: Type) -> Vec<&'static str> {
        let mut names = self.member_names(ty);
        names.retain(|name| {
            self.prelude.member(class_of(ty), name).is_some_and(|(_, source)| source.trim_start().starts_with("def "))
        });
        names
    }

    /// The public attributes of a type's values, in sorted order.
    pub fn member_names(&mut self, ty: Type) -> Vec<&'static str> {
        self.prelude.member_names(class_of(ty))
    }
}
