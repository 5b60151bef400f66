//! Errors as data: Python's exception classes, what a failed check reports, and what the user is finally told.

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
    FileNotFoundError,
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
            FileNotFoundError | TimeoutError => &[OSError],
            NotImplementedError | RecursionError | CudaError => &[RuntimeError],
            IndentationError => &[SyntaxError],
            UnicodeError | LinAlgError => &[ValueError],
            AxisError => &[ValueError, IndexError],
            _ => &[Exception],
        }
    }

    fn descends_from(self, ancestor: ErrorKind) -> bool {
        self == ancestor || self.bases().iter().any(|base| base.descends_from(ancestor))
    }

    /// Whether Python has it among its builtins.
    pub fn is_builtin(self) -> bool {
        self.catches() & ErrorKind::BaseException.catches() != 0
            && !matches!(self, ErrorKind::LinAlgError | ErrorKind::AxisError | ErrorKind::CudaError)
    }

    /// The kinds that `except self` catches, one bit each.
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
    /// How many integers a guard can hand to its message.
    pub const MAX_OPERANDS: usize = 3;

    pub fn new(kind: ErrorKind, message: impl Into<Name>) -> Fault {
        Fault { kind, message: message.into(), hint: None }
    }

    pub fn with_hint(self, hint: Option<impl Into<Name>>) -> Fault {
        Fault { hint: hint.map(Into::into), ..self }
    }
}

/// A place where compiled code can fail, which it names to the runtime when it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The failing expression, then each call that it was inlined through.
    pub frames: Vec<Span>,
    /// The error to raise and its number of operands, or `None` where a callee's error passes through.
    pub fault: Option<(Fault, usize)>,
}

impl Site {
    /// The error that this site raises, if it is a guard's.
    pub fn diagnostic(&self, operands: [i64; Fault::MAX_OPERANDS]) -> Option<Diagnostic> {
        let (fault, count) = self.fault?;
        let fill = |text: String, operand: &i64| text.replacen("{}", &operand.to_string(), 1);
        let error = Diagnostic::new(fault.kind, operands[..count].iter().fold(fault.message.to_string(), fill));
        Some(Diagnostic { hint: fault.hint.map(|hint| hint.to_string()), trace: self.frames.clone(), ..error })
    }
}

/// An error on its way to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    pub form: MessageForm,
    /// Where it happened, innermost frame first.
    pub trace: Vec<Span>,
}

impl Diagnostic {
    /// Put in front of a message, this noncharacter makes it a [`MessageForm::Paraphrase`].
    pub const PARAPHRASE: char = '\u{fdd0}';

    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        let message: String = message.into();
        let (message, form) = match message.strip_prefix(Diagnostic::PARAPHRASE) {
            Some(words) => (words.into(), MessageForm::Paraphrase),
            None => (message, MessageForm::Text),
        };
        Diagnostic { kind, message, hint: None, form, trace: Vec::new() }
    }

    pub fn paraphrase(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        Diagnostic { form: MessageForm::Paraphrase, ..Diagnostic::new(kind, message) }
    }

    /// The error for a program that exceeds one of the limits that `docs/guarantees.md` lists.
    pub fn over_limit(subject: &str, limit: usize, unit: &str) -> Diagnostic {
        let message = format!("{subject} more than {limit} {unit}, which is jitpad's limit");
        Diagnostic::new(ErrorKind::UnsupportedError, message)
    }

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
        write!(f, "{}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// How a message came from the arguments of an exception, which its `repr` shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub enum MessageForm {
    /// It is the one argument, or is empty if there is none.
    #[default]
    Text,
    /// It shows the one argument.
    Shown,
    /// It shows a tuple of several.
    Many,
    /// The one argument is the empty string.
    Empty,
    /// Python raises this class here, but in other words. A report may show it, and a program may not read it.
    Paraphrase,
}
