//! Errors as data: Python's exception classes, the faults that failed checks raise, and the diagnostics that users see.

use strum::{Display, EnumIter, EnumString, FromRepr, IntoEnumIterator, IntoStaticStr};

use crate::{Name, Span};

/// Python's built-in exception classes, and jitpad's own errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, EnumString, FromRepr, IntoStaticStr)]
#[repr(u8)]
pub enum ErrorKind {
    BaseException,
    KeyboardInterrupt,
    SystemExit,
    GeneratorExit,
    Exception,
    ArithmeticError,
    FloatingPointError,
    OverflowError,
    ZeroDivisionError,
    AssertionError,
    AttributeError,
    EOFError,
    ImportError,
    ModuleNotFoundError,
    LookupError,
    IndexError,
    KeyError,
    MemoryError,
    NameError,
    UnboundLocalError,
    OSError,
    FileExistsError,
    FileNotFoundError,
    IsADirectoryError,
    PermissionError,
    TimeoutError,
    RuntimeError,
    NotImplementedError,
    RecursionError,
    StopIteration,
    SyntaxError,
    IndentationError,
    TypeError,
    ValueError,
    UnicodeError,
    UnicodeDecodeError,
    UnicodeEncodeError,
    LinAlgError,
    /// NumPy's, which is both a `ValueError` and an `IndexError`.
    AxisError,
    /// A launch, a copy or a kernel failed on the device.
    CudaError,
    /// A command was given wrong arguments.
    UsageError,
    /// Valid Python that jitpad cannot compile. No `except` catches it: Python would not have raised.
    UnsupportedError,
    /// A bug in jitpad. No `except` catches it either.
    InternalError,
}

impl ErrorKind {
    fn bases(self) -> &'static [ErrorKind] {
        use ErrorKind::*;
        match self {
            BaseException | UsageError | UnsupportedError | InternalError => &[],
            KeyboardInterrupt | SystemExit | GeneratorExit | Exception => &[BaseException],
            FloatingPointError | OverflowError | ZeroDivisionError => &[ArithmeticError],
            ModuleNotFoundError => &[ImportError],
            IndexError | KeyError => &[LookupError],
            UnboundLocalError => &[NameError],
            FileExistsError | FileNotFoundError | IsADirectoryError | PermissionError | TimeoutError => &[OSError],
            UnicodeDecodeError | UnicodeEncodeError => &[UnicodeError],
            NotImplementedError | RecursionError | CudaError => &[RuntimeError],
            IndentationError => &[SyntaxError],
            UnicodeError | LinAlgError => &[ValueError],
            AxisError => &[ValueError, IndexError],
            _ => &[Exception],
        }
    }

    pub fn descends_from(self, ancestor: ErrorKind) -> bool {
        self == ancestor || self.bases().iter().any(|base| base.descends_from(ancestor))
    }

    /// Whether the class is in Python's `builtins` module.
    pub fn is_builtin(self) -> bool {
        self.catches() & ErrorKind::BaseException.catches() != 0
            && !matches!(self, ErrorKind::LinAlgError | ErrorKind::AxisError | ErrorKind::CudaError)
    }

    /// A bit mask of the kinds that an `except` clause for this class catches.
    pub fn catches(self) -> u64 {
        ErrorKind::iter().filter(|kind| kind.descends_from(self)).fold(0, |mask, kind| mask | 1 << kind as u8)
    }
}

/// What a failed guard raises. Each `{}` in the message takes one of the guard's integer operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub kind: ErrorKind,
    pub message: Name,
    pub hint: Option<Name>,
}

impl Fault {
    /// The most integer operands that a guard's message can take.
    pub const MAX_OPERANDS: usize = 3;

    pub fn new(kind: ErrorKind, message: impl Into<Name>) -> Fault {
        Fault { kind, message: message.into(), hint: None }
    }

    /// The fault for a Python int that outgrows 64 bits where no big int is expected.
    pub fn overflow() -> Fault {
        Fault::new(ErrorKind::UnsupportedError, "the result does not fit in a 64-bit int")
    }

    pub fn with_hint(self, hint: Option<impl Into<Name>>) -> Fault {
        Fault { hint: hint.map(Into::into), ..self }
    }
}

/// A place where compiled code can fail. On failure, the code passes the site to the runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The failing expression, followed by the calls that it was inlined through.
    pub frames: Vec<Span>,
    /// The error to raise and its number of operands, or `None` for a call that propagates its callee's error.
    pub fault: Option<(Fault, usize)>,
}

impl Site {
    /// The error that this site raises, or `None` if it only propagates a callee's error.
    pub fn diagnostic(&self, operands: [i64; Fault::MAX_OPERANDS]) -> Option<Diagnostic> {
        let (fault, count) = self.fault?;
        let fill = |text: String, operand: &i64| text.replacen("{}", &operand.to_string(), 1);
        let error = Diagnostic::new(fault.kind, operands[..count].iter().fold(fault.message.to_string(), fill));
        Some(Diagnostic { hint: fault.hint.map(|hint| hint.to_string()), trace: self.frames.clone(), ..error })
    }
}

/// An error to report to the user, from either the compiler or the running program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: ErrorKind,
    /// The name of the user's exception class, if one was raised. `kind` is then the built-in class that it extends.
    pub class: Option<Name>,
    pub message: String,
    pub hint: Option<String>,
    pub form: MessageForm,
    /// The traceback, innermost frame first.
    pub trace: Vec<Span>,
}

impl Diagnostic {
    /// A Unicode noncharacter. A message that starts with it is a [`MessageForm::Paraphrase`].
    pub const PARAPHRASE: char = '\u{fdd0}';

    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        let message: String = message.into();
        let (message, form) = match message.strip_prefix(Diagnostic::PARAPHRASE) {
            Some(words) => (words.into(), MessageForm::Paraphrase),
            None => (message, MessageForm::Text),
        };
        Diagnostic { kind, class: None, message, hint: None, form, trace: Vec::new() }
    }

    /// An error whose message is jitpad's own wording. See [`MessageForm::Paraphrase`].
    pub fn paraphrase(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        Diagnostic { form: MessageForm::Paraphrase, ..Diagnostic::new(kind, message) }
    }

    /// The error for a program that exceeds one of the limits that `docs/guarantees.md` lists.
    pub fn over_limit(subject: &str, limit: usize, unit: &str) -> Diagnostic {
        let message = format!("{subject} more than {limit} {unit}, which is jitpad's limit");
        Diagnostic::new(ErrorKind::UnsupportedError, message)
    }

    /// Whether an int has outgrown 64 bits, which compiling the failing expression with big ints may cure.
    pub fn is_overflow(&self) -> bool {
        self.kind == ErrorKind::UnsupportedError && self.message == Fault::overflow().message.as_str()
    }

    pub fn class_name(&self) -> &'static str {
        self.class.map_or(self.kind.into(), Name::as_str)
    }

    /// Appends outer frames to the traceback.
    pub fn at(mut self, spans: impl IntoIterator<Item = Span>) -> Diagnostic {
        self.trace.extend(spans);
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.class_name(), self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// How an exception's message relates to its arguments. `repr` needs this to reconstruct them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum MessageForm {
    /// The message is the only argument, or is empty because there are no arguments.
    #[default]
    Text,
    /// The message is the printed form of the only argument.
    Shown,
    /// The message is the printed tuple of several arguments.
    Many,
    /// The only argument is the empty string.
    Empty,
    /// Python raises the same class here with different wording. The message may appear in an error report, but the
    /// program may not read it.
    Paraphrase,
}
