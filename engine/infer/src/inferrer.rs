//! The state of inferring one function, and the small steps that all typing rules share.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use jitpad_frontend::Code;
use jitpad_ir::{
    Block, Cfg, Constant, Diagnostic, ErrorKind, Fault, Function, InstBuilder, Key, Mode, Name, Place, Type, TypeKind,
    Value,
};
use rustc_hash::FxHashMap;

use crate::context::InferContext;
use crate::results::{Dependencies, Findings};

/// Signals that the emitted code is certain to raise. The current block has ended, and the operation has no result.
#[derive(Clone, Copy)]
pub struct Diverged;

/// The result of a typing rule. `Err` is not a compile error: `?` just skips emitting code that cannot be reached.
pub type Flow<T = Value> = Result<T, Diverged>;

/// The result of a rule that has accepted its operands and cannot raise.
pub fn done(value: Value) -> Option<Flow> {
    Some(Ok(value))
}

/// Translates one function from untyped IR (`source`) to typed IR (`out`). The typing rules are its methods.
pub struct Inferrer<'a> {
    pub context: &'a mut dyn InferContext,
    pub source: &'a Function,
    pub cfg: &'a Cfg,
    pub key: &'a Key,
    pub code: Rc<Code>,
    /// The mode of this code. A top-level statement stays on the host, and its key's mode applies only to its calls.
    pub mode: Mode,
    /// See [`CurrentFunction::is_staged`](crate::CurrentFunction::is_staged).
    pub is_staged: bool,
    pub out: InstBuilder<'a>,
    /// The value of each of the key's arguments.
    pub params: Vec<Value>,
    /// How often a callee has wanted an argument as a literal.
    pub literal_requests: usize,
    /// The source instruction being translated.
    pub inst: Value,
    /// Whether that instruction's ints may outgrow 64 bits.
    pub is_wide: bool,
    /// The typed value for each source value.
    pub values: SecondaryMap<Value, Option<Value>>,
    /// The edges into source blocks that are not translated yet.
    pub arriving: SecondaryMap<Block, Vec<Arm>>,
    /// For each loop header, its typed block and the number of the tail copy that contains it.
    pub headers: FxHashMap<Block, (Block, usize)>,
    /// The types that earlier attempts found for the parameters of loop headers, in each tail copy.
    pub loop_types: &'a mut FxHashMap<(usize, Value), Type>,
    /// The number of the current tail copy. `copies` counts them all. See [`Inferrer::duplicate_tail`].
    pub copy: usize,
    pub copies: usize,
    pub is_stable: bool,
    /// The returns and yields, which are emitted once the result type is known. A yield has a block to resume in.
    pub exits: Vec<(Arm, Option<Block>)>,
    /// What the tests and assignments leading here have established.
    pub facts: Vec<Fact>,
    /// The booleans whose outcome narrows a union.
    pub tests: FxHashMap<Value, Test>,
    pub dependencies: Dependencies,
    pub findings: Findings,
    /// A failure of the compiler itself, as opposed to an error of the program.
    pub error: Option<Diagnostic>,
}

/// A typed block without a terminator yet. Its jump is added once the types at the destination are known.
#[derive(Clone)]
pub struct Arm {
    pub block: Block,
    pub values: Vec<Value>,
    pub facts: Vec<Fact>,
}

/// Something that holds on every path to some point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// A union holds the value `narrow`, which has fewer variants.
    Narrowed {
        union: Value,
        narrow: Value,
    },
    HasAttribute(Value, Name),
    /// A union of instances refers to this object.
    Address {
        union: Value,
        address: Value,
    },
}

/// What a boolean implies about a union: the variants that it may hold if the boolean is false, and if it is true.
#[derive(Clone)]
pub struct Test {
    pub union: Value,
    pub variants: [Vec<Type>; 2],
}

/// The arguments of a call.
#[derive(Clone, Default)]
pub struct Args {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Name, Value)>,
    /// The target that the call carries, if it is not the caller's.
    pub target: Option<Name>,
}

impl Args {
    pub fn of(positional: &[Value]) -> Args {
        Args { positional: positional.to_vec(), ..Args::default() }
    }

    /// The same arguments, with `first` inserted before them.
    pub fn with_first(&self, first: Value) -> Args {
        Args { positional: [&[first], &self.positional[..]].concat(), ..self.clone() }
    }

    pub fn has_keyword(&self, name: Name) -> bool {
        self.keywords.iter().any(|&(passed, _)| passed == name)
    }

    pub fn values(&self) -> Vec<Value> {
        self.positional.iter().copied().chain(self.keywords.iter().map(|&(_, value)| value)).collect()
    }

    /// The same call with other values, in the order of [`Args::values`].
    pub fn with_values(&self, values: &[Value]) -> Args {
        let (positional, keywords) = values.split_at(self.positional.len());
        let keywords = self.keywords.iter().zip(keywords).map(|(&(name, _), &value)| (name, value)).collect();
        Args { positional: positional.to_vec(), keywords, target: self.target }
    }
}

impl Inferrer<'_> {
    /// The typed value for a value of the untyped source.
    pub fn value(&mut self, source: Value) -> Value {
        match self.source.as_constant(source) {
            Some(constant) => self.out.constant(constant.clone()),
            None => self.narrowest(self.values[source].expect("a definition is translated before its uses")),
        }
    }

    pub fn kind(&self, value: Value) -> &'static TypeKind {
        self.out.ty(value).kind()
    }

    pub fn constant_of(&self, value: Value) -> Option<Constant> {
        self.out.function.as_constant(value).cloned()
    }

    pub fn text_of(&self, value: Value) -> Option<Name> {
        self.out.function.as_constant(value)?.as_text()
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.out.constant(Name::new(text))
    }

    /// A type as a value.
    pub fn type_value(&mut self, ty: Type) -> Value {
        self.out.constant(TypeKind::TypeOf(ty))
    }

    /// Moves a constant into the type, where it survives a call or a capture.
    pub fn wrap_literal(&mut self, value: Value) -> Value {
        self.constant_of(value).map_or(value, |constant| self.out.zeroed(constant.literal_type()))
    }

    /// The inverse of [`Inferrer::wrap_literal`].
    pub fn unwrap_literal(&mut self, value: Value) -> Value {
        match self.kind(value) {
            TypeKind::Literal(constant) => self.out.constant(constant.clone()),
            _ => value,
        }
    }

    pub fn field(&mut self, aggregate: Value, index: usize) -> Value {
        let field = self.out.field(aggregate, index as u32);
        self.unwrap_literal(field)
    }

    /// Emits code that raises `fault`, and diverges.
    pub fn fail<T>(&mut self, fault: Fault) -> Flow<T> {
        self.raise_here(fault);
        Err(Diverged)
    }

    /// Emits code that raises `fault`, but lets inference continue.
    pub fn raise_here(&mut self, fault: Fault) {
        // As in Numba, a kernel's wrong names and types are refused at once, unless the value is only sometimes `None`.
        let is_mistake = match fault.kind {
            ErrorKind::NameError => true,
            ErrorKind::AttributeError | ErrorKind::TypeError => !fault.message.contains("'NoneType'"),
            _ => false,
        };
        if fault.kind == ErrorKind::UnsupportedError || is_mistake && self.mode.place == Place::Kernel {
            let refusal = Diagnostic::new(fault.kind, fault.message.as_str()).at(self.out.location.span);
            let refusal = Diagnostic { hint: fault.hint.map(|hint| hint.to_string()), ..refusal };
            self.findings.refusal.get_or_insert_with(|| refusal.clone());
            self.findings.refusals.push(refusal);
        }
        self.emit_fault(fault);
    }

    pub fn emit_fault(&mut self, fault: Fault) {
        self.findings.may_stop |= fault.kind == ErrorKind::StopIteration;
        self.out.fail(fault);
    }

    pub fn type_error<T>(&mut self, message: String) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::TypeError, message))
    }

    pub fn unsupported<T>(&mut self, message: impl Into<String>) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::UnsupportedError, message.into()))
    }

    /// Raises `InternalError`: the prelude has misused an intrinsic, or a rule's precondition does not hold.
    pub fn bug<T>(&mut self, message: impl std::fmt::Display) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::InternalError, format!("in {}: {message}", self.source.signature)))
    }

    /// In speculative code, raises `UnsupportedError` so that CPython takes over. In other code, does nothing.
    pub fn leave_to_python(&mut self, reason: &str) -> Flow<()> {
        if self.mode.is_speculative { self.unsupported(reason) } else { Ok(()) }
    }

    /// On a device, raises an `UnsupportedError` that names `action`.
    pub fn require_host(&mut self, action: &str) -> Flow<()> {
        if self.mode.place == Place::Host { Ok(()) } else { self.unsupported(format!("a device cannot {action}")) }
    }
}
