//! The overloads that the user has registered.

use std::rc::Rc;

use jitpad_ir::{CodeId, Constant, Diagnostic, ErrorKind, FileId, Name, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::Compiler;
use crate::syntax::CodeKind;

/// Given the argument types, returns the source of an implementation (a `lambda` or a `def`), or `None`.
pub type NativeChooser = Rc<dyn Fn(&[Type]) -> Option<String>>;

/// Given the types of the positional and of the keyword arguments, returns the implementation, or `None`.
pub type HostChooser = Rc<dyn Fn(&mut Compiler, &[Type], &[(Name, Type)]) -> Result<Option<Constant>, Diagnostic>>;

/// What a host overloads.
pub enum Subject {
    /// A function or any other callable, by its type.
    Callable(Type),
    Method(Name),
    Attribute(Name),
}

#[derive(Default)]
pub struct Overloads {
    registered: FxHashMap<Overloaded, Vec<Overload>>,
    implementations: FxHashMap<String, Constant>,
}

/// What can be overloaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overloaded {
    Function(CodeId),
    /// As in `py.NAME`.
    Operator(Name),
    /// Any other callable, such as `str`.
    Callable(Type),
    Method(Name),
    Attribute(Name),
}

#[derive(Clone)]
pub struct Overload {
    pub target: Name,
    /// For a method or an attribute, the `numba.types` class or type that has it.
    pub receiver: Option<Type>,
    pub chooser: Chooser,
}

#[derive(Clone)]
pub enum Chooser {
    /// A function that captures nothing.
    Function(Type),
    Native(NativeChooser),
    /// An `@overload` body that CPython runs, and the file that it is in.
    Host(HostChooser, Option<FileId>),
}

impl Overloads {
    /// In the order to try them: a later cell's first, so that running a cell again takes effect, but within one
    /// cell or file as they were written, which is Numba's order.
    pub fn of(&self, subject: Overloaded) -> Option<&[Overload]> {
        self.registered.get(&subject).map(Vec::as_slice)
    }

    pub fn keep_native_only(&mut self) {
        self.registered.retain(|_, all| {
            all.retain(|overload| matches!(overload.chooser, Chooser::Native(_)));
            !all.is_empty()
        });
    }

    /// The functions that the overloads consist of.
    pub fn functions(&self) -> impl Iterator<Item = Type> {
        let chooser = |it: &Overload| if let Chooser::Function(ty) = it.chooser { Some(ty) } else { None };
        self.registered.values().flatten().filter_map(chooser).chain(self.implementations.values().map(|it| it.ty))
    }

    /// The targets that have any, in sorted order.
    pub fn targets_of(&self, subject: Overloaded) -> Vec<&'static str> {
        let mut targets: Vec<_> = self.of(subject).into_iter().flatten().map(|it| it.target.as_str()).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}

impl Compiler {
    pub(crate) fn overloaded(&self, callee: Type) -> Overloaded {
        let Some(function) = callee.function() else { return Overloaded::Callable(callee) };
        let code = &self.codes[function.code];
        match code.kind {
            CodeKind::Prelude if code.module == "operator" => {
                Overloaded::Operator(code.name.trim_end_matches('_').into())
            }
            _ => Overloaded::Function(function.code),
        }
    }

    /// Serves the prelude's `@overload` and its kin, whose operands are the kind, the subject, the member's name,
    /// the target and the function.
    pub fn register_overload(&mut self, operands: &[Type]) -> Result<(), Diagnostic> {
        let text = |ty: Type| if let TypeKind::Literal(constant) = ty.kind() { constant.as_text() } else { None };
        let &[kind, subject, name, target, chooser] = operands else {
            unreachable!("the prelude passes five operands")
        };
        if !chooser.is_singleton() {
            let message = "an overload that captures variables, or has computed defaults, is not supported";
            return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
        }
        let (subject, receiver) = match (text(kind).map(Name::as_str), text(name)) {
            (Some("method"), Some(name)) => (Overloaded::Method(name), Some(subject)),
            (Some("attribute"), Some(name)) => (Overloaded::Attribute(name), Some(subject)),
            _ => (self.overloaded(subject), None),
        };
        let target = text(target).expect("the prelude passes a literal target");
        self.add(subject, Overload { target, receiver, chooser: Chooser::Function(chooser) });
        Ok(())
    }

    /// Overloads a function, given by its type, with a choice that Rust code makes.
    pub fn add_native_overload(&mut self, function: Type, target: Name, chooser: NativeChooser) {
        self.add(self.overloaded(function), Overload { target, receiver: None, chooser: Chooser::Native(chooser) });
    }

    /// The chooser of a method or an attribute is asked about receivers of every type.
    pub fn add_host_overload(&mut self, subject: Subject, target: Name, chooser: HostChooser, file: Option<FileId>) {
        let subject = match subject {
            Subject::Callable(callee) => self.overloaded(callee),
            Subject::Method(name) => Overloaded::Method(name),
            Subject::Attribute(name) => Overloaded::Attribute(name),
        };
        self.add(subject, Overload { target, receiver: None, chooser: Chooser::Host(chooser, file) });
    }

    fn add(&mut self, subject: Overloaded, overload: Overload) {
        let below = |target| self.targets.lineage(target).any(|name| name == overload.target);
        let affected: Vec<Name> = self.targets.iter().map(|target| target.name).filter(|&name| below(name)).collect();
        self.retire_if(|old| {
            old.facts.consulted.iter().any(|&(it, target)| it == subject && affected.contains(&target))
        });
        let file_of = |overload: &Overload| match overload.chooser {
            Chooser::Function(chooser) => Some(self.codes[chooser.function()?.code].span?.file),
            Chooser::Native(_) => None,
            Chooser::Host(_, file) => file,
        };
        let file = file_of(&overload);
        let all = self.overloads.registered.entry(subject).or_default();
        all.insert(all.iter().take_while(|old| file.is_some() && file_of(old) == file).count(), overload);
    }

    pub(crate) fn function_from_source(&mut self, source: &str) -> Result<Constant, Diagnostic> {
        if let Some(function) = self.overloads.implementations.get(source) {
            return Ok(function.clone());
        }
        let file = self.sources.add("<overload>".into(), source.into());
        let mut origin = self.origin("__main__".into(), file);
        let not_a_function = || Diagnostic::new(ErrorKind::TypeError, "an implementation must be one lambda or def");
        let thunk = origin.thunk(origin.parse(source)?.first().ok_or_else(not_a_function)?, None)?;
        let function = self.evaluate(thunk)?.ok_or_else(not_a_function)?;
        self.overloads.implementations.insert(source.into(), function.clone());
        Ok(function)
    }
}
