//! Registers overloads: those of the user's cells, of a host, and of Rust code.

use std::rc::Rc;

use jitpad_frontend::Origin;
use jitpad_infer::{CallbackId, Overload, OverloadSelector, Overloaded};
use jitpad_ir::{Constant, Diagnostic, ErrorKind, FileId, Name, Type, TypeKind};

use crate::{Compiler, SelectorCallback};

/// Given the argument types, returns the source of an implementation (a `lambda` or a `def`), or `None`.
pub type SourceSelector = Rc<dyn Fn(&[Type]) -> Option<String>>;

/// What a host overloads.
pub enum Subject {
    /// A function or any other callable, by its type.
    Callable(Type),
    Method(Name),
    Attribute(Name),
}

impl Compiler {
    /// Registers an overload for the prelude's `@overload`, `@overload_method` or `@overload_attribute`. The operands
    /// are the kind, the subject, the member's name, the target, the selector function and `prefer_literal`.
    pub fn register_overload(&mut self, operands: &[Type]) -> Result<(), Diagnostic> {
        let text = |ty: Type| if let TypeKind::Literal(constant) = ty.kind() { constant.as_text() } else { None };
        let &[kind, subject, name, target, selector, prefers_literals] = operands else {
            unreachable!("the prelude passes six operands")
        };
        if !selector.is_singleton() {
            let message = "an overload that captures variables, or has computed defaults, is not supported";
            return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
        }
        let (subject, receiver) = match (text(kind).map(Name::as_str), text(name)) {
            (Some("method"), Some(name)) => (Overloaded::Method(name), Some(subject)),
            (Some("attribute"), Some(name)) => (Overloaded::Attribute(name), Some(subject)),
            _ => (Overloaded::callee(&self.codes, subject), None),
        };
        let target = text(target).expect("the prelude passes a literal target");
        let file = selector.function().and_then(|function| self.codes[function.code].span).map(|span| span.file);
        let selector = OverloadSelector::Function(selector);
        let prefers_literals = prefers_literals == Constant::from(true).literal_type();
        self.add_overload(subject, Overload { target, receiver, selector, prefers_literals, file });
        Ok(())
    }

    /// Overloads a function, given by its type, with a selector that is written in Rust.
    pub fn add_native_overload(&mut self, function: Type, target: Name, select: SourceSelector) {
        let callback = move |compiler: &mut Compiler, positional: &[Type], keywords: &[(Name, Type)]| {
            let types: Vec<Type> = positional.iter().copied().chain(keywords.iter().map(|&(_, ty)| ty)).collect();
            if types.iter().any(|ty| matches!(ty.kind(), TypeKind::Literal(_))) {
                return Ok(None);
            }
            select(&types).map(|source| compiler.implementation(&source)).transpose()
        };
        self.add_host_overload(Subject::Callable(function), target, Rc::new(callback), false, None);
    }

    /// Adds an overload whose selector is a callback. `file` is where it was written. The callback for a method or an
    /// attribute is asked about receivers of every type.
    pub fn add_host_overload(
        &mut self,
        subject: Subject,
        target: Name,
        callback: SelectorCallback,
        prefers_literals: bool,
        file: Option<FileId>,
    ) {
        let subject = match subject {
            Subject::Callable(callee) => Overloaded::callee(&self.codes, callee),
            Subject::Method(name) => Overloaded::Method(name),
            Subject::Attribute(name) => Overloaded::Attribute(name),
        };
        let id = CallbackId(self.callbacks.keys().map(|id| id.0 + 1).max().unwrap_or(0));
        self.callbacks.insert(id, callback);
        let selector = OverloadSelector::Callback(id);
        self.add_overload(subject, Overload { target, receiver: None, selector, prefers_literals, file });
    }

    /// Keeps only the overloads that Rust code has added.
    pub(crate) fn forget_cells_overloads(&mut self) {
        self.overloads
            .retain(|overload| matches!(overload.selector, OverloadSelector::Callback(_)) && overload.file.is_none());
        self.callbacks
            .retain(|&id, _| self.overloads.iter().any(|overload| overload.selector == OverloadSelector::Callback(id)));
    }

    fn add_overload(&mut self, subject: Overloaded, overload: Overload) {
        let inherits = |target| self.targets.lineage(target).any(|name| name == overload.target);
        self.cache.invalidate_if(|old| {
            old.dependencies.overloads.iter().any(|&(used, target)| used == subject && inherits(target))
        });
        self.overloads.add(subject, overload);
    }

    /// Evaluates the source that a [`SourceSelector`] returned to a function.
    fn implementation(&mut self, source: &str) -> Result<Constant, Diagnostic> {
        if let Some(function) = self.implementations.get(source) {
            return Ok(function.clone());
        }
        let file = self.sources.add("<overload>".into(), source.into());
        let thunk = Origin::file("__main__".into(), file, &mut self.sources, &mut self.codes).thunk(source)?;
        let not_a_function = || Diagnostic::new(ErrorKind::TypeError, "an implementation must be one lambda or def");
        let function = self.evaluate(thunk.ok_or_else(not_a_function)?)?.ok_or_else(not_a_function)?;
        self.implementations.insert(source.into(), function.clone());
        Ok(function)
    }
}
