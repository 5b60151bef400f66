//! Python's operations, as they appear in untyped IR. Each prints as `py.NAME`.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumIter, EnumString, ParseError};

use crate::CompareOp;

/// An operator or other piece of syntax whose meaning depends on its operands' types. Each variant's comment gives the
/// operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SyntaxOp {
    /// `(value)`.
    Not,
    /// `(x, y)`.
    Is,
    /// `(value, class)`.
    Isinstance,
    /// `(items...)`: a tuple display.
    Tuple,
    /// `(tuples...)`: joins the parts of a tuple display that has stars.
    Concat,
    /// `(start, stop, step)`.
    Slice,
    /// `(tuple, constant index)`.
    Field,
    /// `(function, constant index)`: a variable that a closure has captured.
    Capture,
    /// `(iterable, constant count)`: a tuple of exactly that many items.
    Unpack,
    /// `(callee, items...)`: a list display that is passed to `callee`, which may accept a tuple instead.
    ArrayItems,
    /// `(name, value)`: the value, converted to the type that `locals=` declares for the variable.
    Assigned,
    /// `(value)`: a variable that the host passed to a compiled loop, and so may be unbound.
    HostsVariable,
    /// `()`: a heap cell for a variable that closures share.
    NewCell,
    /// `(function, consumer?)`: a version of `zip` or the like that allocates nothing, if the result cannot escape.
    Transient,
    /// `()`: checks for an interrupt.
    Poll,
    /// `(function, arguments...)`: a call that the source does not spell out.
    Invoke,
    /// `(object, name, value)`.
    Setattr,
    /// `(object, shape)`: `variable.shape = shape`. Yields the variable's new value, since an array's shape is part of it.
    SetShape,
    /// `(object, name)`.
    Delattr,
    /// `(name, qualified name, whether it may run again, defined, annotated, slots, bases...)`: a class with no
    /// attributes yet. `defined`, `annotated` and `slots` are names separated by spaces, and `slots` may be `None`.
    NewClass,
    /// `(class, name, value)`: gives a new class one of the attributes that its body has assigned.
    Define,
    /// `(class)`: the class has all the attributes of its body.
    FinishClass,
    /// `(exception)` or `(class, message)`.
    Raise,
    /// `(cause, the operands of a raise...)`.
    RaiseFrom,
    /// `(context manager, outer target)`: the target inside a `with` block.
    Retarget,
    /// `(module)`.
    Import,
    /// `(module, name)`.
    ImportFrom,
    /// `(module)`: `from module import *`.
    ImportAll,
    /// `(strings...)`: joins the pieces of an f-string.
    JoinText,
    /// `(message)`: raises `UnsupportedError`.
    Unsupported,
    /// `(iterable)`: a loop is leaving early, so a generator that only it holds must clean up.
    Close,
    /// `()`: the value that the generator was last resumed with.
    Sent,
}

/// Syntax that the prelude implements, with a function of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LibraryOp {
    BytesLiteral,
    CellGet,
    CellSet,
    CheckCause,
    ConstantSet,
    Enter,
    Escalate,
    Exit,
    ExitWithError,
    FormatField,
    HugeLiteral,
    Insert,
    InsertAll,
    InsertParsed,
    IsMapping,
    IsSequence,
    LargeArgument,
    LargeOperand,
    MatchedAttribute,
    MatchedPosition,
    Memo,
    Reserve,
    Resumed,
    Show,
    Snapshot,
    Successor,
    Suspension,
    ToAscii,
    ToRepr,
    ToStr,
    UnpackStarred,
    WithoutKeys,
}

/// One step of a `for` loop. A loop holds a cursor by value, so it needs no iterator object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum LoopStep {
    /// `(iterable)`: the first cursor.
    Start,
    /// `(iterable, cursor)`: the cursor, moved on to an item if it is between two.
    Seek,
    /// `(iterable, cursor)`: whether the cursor is at an item.
    More,
    /// `(iterable, cursor)`: that item.
    Item,
    /// `(iterable, cursor)`: the next cursor.
    After,
}

/// A list, set or dict display. The operands are its items. For a dict, keys and values alternate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Container {
    List,
    Set,
    Dict,
}

/// A binary operator, named as in Python's `operator` module but without a trailing underscore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum BinaryOperator {
    Add,
    Sub,
    Mul,
    MatMul,
    TrueDiv,
    FloorDiv,
    Mod,
    Pow,
    LShift,
    RShift,
    And,
    Or,
    Xor,
}

/// A unary operator, named as in Python's `operator` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum UnaryOperator {
    Neg,
    Pos,
    Invert,
}

/// A subscript operation. The operands are the container, the index and, for `SetItem`, the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Subscript {
    GetItem,
    SetItem,
    DelItem,
}

/// An operation that classes define through special methods, and that users can overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Binary(BinaryOperator),
    /// An augmented assignment, such as `+=`.
    InPlace(BinaryOperator),
    Compare(CompareOp),
    Unary(UnaryOperator),
    Subscript(Subscript),
    Truth,
    /// `(container, item)`.
    Contains,
}

/// What an [`Op::Apply`](crate::Op::Apply) instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
pub enum PyOp {
    #[strum(transparent)]
    Operator(Operator),
    #[strum(transparent)]
    Syntax(SyntaxOp),
    #[strum(transparent)]
    Library(LibraryOp),
    #[strum(transparent)]
    Loop(LoopStep),
    #[strum(transparent)]
    Container(Container),
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOperator::Add => "+",
            BinaryOperator::Sub => "-",
            BinaryOperator::Mul => "*",
            BinaryOperator::MatMul => "@",
            BinaryOperator::TrueDiv => "/",
            BinaryOperator::FloorDiv => "//",
            BinaryOperator::Mod => "%",
            BinaryOperator::Pow => "**",
            BinaryOperator::LShift => "<<",
            BinaryOperator::RShift => ">>",
            BinaryOperator::And => "&",
            BinaryOperator::Or => "|",
            BinaryOperator::Xor => "^",
        }
    }
}

impl UnaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOperator::Neg => "-",
            UnaryOperator::Pos => "+",
            UnaryOperator::Invert => "~",
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operator::Binary(op) => op.fmt(f),
            Operator::InPlace(op) => write!(f, "i{op}"),
            Operator::Compare(op) => op.fmt(f),
            Operator::Unary(op) => op.fmt(f),
            Operator::Subscript(op) => op.fmt(f),
            Operator::Truth => f.write_str("truth"),
            Operator::Contains => f.write_str("contains"),
        }
    }
}

impl FromStr for Operator {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Operator, ParseError> {
        match name {
            "truth" => Ok(Operator::Truth),
            "contains" => Ok(Operator::Contains),
            _ if let Some(Ok(op)) = name.strip_prefix('i').map(str::parse) => Ok(Operator::InPlace(op)),
            _ => (name.parse().map(Operator::Binary))
                .or_else(|_| name.parse().map(Operator::Compare))
                .or_else(|_| name.parse().map(Operator::Unary))
                .or_else(|_| name.parse().map(Operator::Subscript)),
        }
    }
}

impl FromStr for PyOp {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<PyOp, ParseError> {
        (name.parse().map(PyOp::Operator))
            .or_else(|_| name.parse().map(PyOp::Syntax))
            .or_else(|_| name.parse().map(PyOp::Library))
            .or_else(|_| name.parse().map(PyOp::Loop))
            .or_else(|_| name.parse().map(PyOp::Container))
    }
}

/// Lets each kind of operation be passed where a wider kind is expected.
macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl From<$from> for $to {
            fn from(op: $from) -> $to {
                $convert(op)
            }
        }
    )*};
}

conversions! {
    BinaryOperator => Operator: Operator::Binary;
    CompareOp => Operator: Operator::Compare;
    UnaryOperator => Operator: Operator::Unary;
    Subscript => Operator: Operator::Subscript;
    SyntaxOp => PyOp: PyOp::Syntax;
    LibraryOp => PyOp: PyOp::Library;
    LoopStep => PyOp: PyOp::Loop;
    Container => PyOp: PyOp::Container;
}

impl<T: Into<Operator>> From<T> for PyOp {
    fn from(op: T) -> PyOp {
        PyOp::Operator(op.into())
    }
}
