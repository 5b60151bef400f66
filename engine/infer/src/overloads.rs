//! The overloads that the user has registered.

use jitpad_frontend::Codes;
use jitpad_ir::{Attr, CodeId, FileId, Name, Operator, Type};
use rustc_hash::FxHashMap;

/// All registered overloads, by what they overload.
#[derive(Default)]
pub struct Overloads {
    registered: FxHashMap<Overloaded, Vec<Overload>>,
}

/// What can be overloaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overloaded {
    Function(CodeId),
    Operator(Operator),
    /// Any other callable, such as `str`.
    Callable(Type),
    Method(Name),
    Attribute(Name),
}

/// One `@overload` of a function, an operator, a method or an attribute.
#[derive(Clone)]
pub struct Overload {
    pub target: Name,
    /// For a method or an attribute, the `numba.types` class or type that has it.
    pub receiver: Option<Type>,
    pub selector: OverloadSelector,
    /// Whether the selector is asked about literal types before ordinary ones, and not after.
    pub prefers_literals: bool,
    /// The cell or file that registered the overload, or `None` if Rust code did.
    pub file: Option<FileId>,
}

/// What picks an implementation for the argument types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverloadSelector {
    /// The body of an `@overload`, which is inferred. It captures nothing.
    Function(Type),
    /// A callback that the compiler runs: a Rust closure or, in hosted mode, a function in CPython.
    Callback(CallbackId),
}

/// Names a callback for [`InferContext::select_overload`](crate::InferContext::select_overload).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallbackId(pub u32);

impl Overloads {
    /// The overloads of `subject`, in the order to try them. A later cell's come first, so that running a cell again
    /// takes effect. Within one cell or file they are in source order, as in Numba.
    pub fn of(&self, subject: Overloaded) -> Option<&[Overload]> {
        self.registered.get(&subject).map(Vec::as_slice)
    }

    pub fn add(&mut self, subject: Overloaded, overload: Overload) {
        let all = self.registered.entry(subject).or_default();
        let from_same_file = all.iter().take_while(|old| old.file.is_some() && old.file == overload.file).count();
        all.insert(from_same_file, overload);
    }

    pub fn retain(&mut self, keep: impl Fn(&Overload) -> bool) {
        self.registered.retain(|_, all| {
            all.retain(&keep);
            !all.is_empty()
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Overload> {
        self.registered.values().flatten()
    }

    /// The targets for which `subject` has overloads, sorted.
    pub fn targets_of(&self, subject: Overloaded) -> Vec<&'static str> {
        let mut targets: Vec<_> =
            self.of(subject).into_iter().flatten().map(|overload| overload.target.as_str()).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}

impl Overloaded {
    /// The subject whose overloads apply when a value of this type is called.
    pub fn callee(codes: &Codes, callee: Type) -> Overloaded {
        let Some(function) = callee.function() else { return Overloaded::Callable(callee) };
        let code = &codes[function.code];
        let operator = code.attrs.contains(Attr::Operator).then(|| code.name.trim_end_matches('_').parse().ok());
        operator.flatten().map_or(Overloaded::Function(function.code), Overloaded::Operator)
    }
}
