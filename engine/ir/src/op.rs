//! What instructions do. Each variant's comment gives its operands.

use std::sync::Arc;

use strum::{Display, EnumString};

use crate::{CodeId, CompareOp, ElementwiseOp, Fault, FunctionId, GlobalId, Name, PyOp, Type};

/// The operation that an instruction performs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Python's operations, before inference.
    /// `()`. SSA construction removes it.
    GetLocal(Name),
    /// `(value)`. SSA construction removes it.
    SetLocal(Name),
    /// `(value)`: yields the value, or raises if the variable with this name is unbound.
    Bound(Name),
    /// `()`: a global or, failing that, a builtin.
    GetName(Name),
    /// `()`: as `GetName` at the start of a top-level statement, but it may yield `unbound`.
    PeekName(Name),
    /// `(value)`: assigns a global, or deletes it if the value is `unbound`.
    SetName(Name),
    /// `(object)`.
    Attribute(Name),
    /// `(operands...)`: an operator or other piece of syntax, such as `add` or `getitem`.
    Apply(PyOp),
    /// `(callee, arguments...)`.
    CallValue(Arc<[Argument]>),
    /// `(captures..., defaults...)`: a function value.
    Closure(CodeId),

    // Typed values of any size.
    /// `(fields...)`: a tuple, record, array or function value.
    Make,
    /// `(aggregate)`.
    Field(u32),
    /// `(value)`: the same value in a wider union, or in a narrower type that it is known to have.
    Retag,
    /// `(union)`: whether it holds this variant.
    Holds(Type),
    /// `(value)`: the same machine scalars with another type.
    Reinterpret,
    /// `(count)`: a heap object of `count` zeroed elements of this type.
    Allocate(Type),
    /// `(array or buffer, indices...)`: an element's address. The indices are in range.
    Element,
    /// `(the sink's arguments..., operands...)`. The `expand` pass turns it into loops.
    Elementwise(Arc<ElementwiseOp>),
    /// `(value)`.
    SetGlobal(GlobalId),
    /// `(value)`: suspends a generator.
    Yield,
    /// `()`: takes the pending exception, in the handler of a `try`.
    Catch,
    /// `(values...)`: asks the session to serve the numbered request, such as a kernel launch.
    Request(u32),

    // Checks. The `error-edges` pass turns them into branches.
    /// `(condition, integers...)`: raises unless the condition holds.
    Guard(Fault),
    /// `()`: raises if the user has interrupted the cell.
    Poll,
    /// `()`: as `Poll`, and raises if the stack is nearly full.
    CheckStack,

    // Reference counting. The `refcount` pass removes these.
    /// `(address, ref)`: stores a reference and yields the one that it replaces.
    Exchange { offset: u32, region: Region },
    /// `(address)`: loads a reference, and takes over the count that the memory owned.
    Take { offset: u32 },
    /// `(ref)`: keeps an object alive up to here, because a raw pointer into it is in use.
    KeepAlive,

    // Machine operations: all that a backend sees.
    /// `(x)`.
    Unary(UnaryOp),
    /// `(x, y)`, of one type.
    Binary(BinaryOp),
    /// `(x, y, z)`, floats of one type: `x * y + z`, rounded once.
    MulAdd,
    /// `(x, y)`, of one type. With a NaN only `ne` holds.
    Compare(CompareOp),
    /// `(x, y)`: whether an integer `add`, `sub` or `mul` would wrap.
    Overflows(BinaryOp),
    /// `(x)`: converts as Rust's `as` does, so floats saturate and NaN gives 0. Addresses convert as `uint64`.
    /// The result is never a boolean: that takes a comparison.
    Cast,
    /// `(x)`: the same bits as another scalar of that size.
    Bitcast,
    /// `(condition, if true, if false)`.
    Select,
    /// `(address, bytes: int64)`: an address within the same allocation.
    Offset,
    /// `(address)`.
    Load { offset: u32, region: Region },
    /// `(address, value)`.
    Store { offset: u32, region: Region },
    /// `(address, operand)`, or `(address, expected, new)` for `cas`: a relaxed update that yields the old value.
    Atomic(AtomicOp),
    /// `()`: the address of 16-byte-aligned memory, which is the same each time that the instruction runs. A
    /// reservation of zero bytes of shared memory is the dynamic shared memory, whose size the launch gives.
    Reserve { space: Space, bytes: u32 },
    /// `(arguments...)`. In the lowered stage the operand and result types are the callee's C signature, and a
    /// result of type `None` is `void`.
    Call(Callee),
}

/// How far a function has been compiled, which decides the operations and types that it may hold.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Untyped,
    Typed,
    /// Every value is a machine scalar, or `None` for an instruction without a result.
    Lowered,
}

/// How an operand of a call is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Positional,
    Starred,
    Keyword(Name),
    /// Not an argument: the `target_override` that the call is made under.
    Target,
}

/// The function that an [`Op::Call`] calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A compiled function, with its name for dumps.
    Function(FunctionId, Name),
    /// On the host, a routine of the runtime. On a device, an `llvm.nvvm.*` intrinsic or a `__nv_*` function.
    Routine(Name),
}

/// Extra properties of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    /// The floating-point operation may be reassociated, contracted and assumed finite.
    pub fast: bool,
    /// The call may raise. The `error-edges` pass clears this flag and tests the callee's status instead.
    pub raises: bool,
    /// The call depends only on its operands and has no side effects.
    pub pure: bool,
    /// On a comparison: it is the test of a `prange` loop. On a call to the outlined body of such a loop: the
    /// iterations may be split between threads.
    pub parallel: bool,
    /// The instruction is the test of a loop that leaves most iterations to another copy, so the loop is not worth
    /// optimising. The text form spells this flag `seldom`.
    pub cold: bool,
}

/// A machine operation on one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    Neg,
    /// Bitwise for integers, logical for booleans.
    Not,
    /// For floats and signed integers. The absolute value of the minimum integer wraps to itself.
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Rounds to the nearest integer, ties to even.
    Rint,
    /// This and the other bit counts have the operand's type. Zero has as many leading or trailing zeros as bits.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
}

/// A machine operation on two scalars of one type. Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BinaryOp {
    Add,
    /// An integer `add` that is known not to wrap.
    Step,
    Sub,
    Mul,
    /// The high half of a 64-bit product.
    MulHigh,
    /// Integers truncate. An integer divisor is never zero, nor -1 with the minimum dividend.
    Div,
    /// Integers only, with the sign of the dividend and the preconditions of `div`.
    Rem,
    And,
    Or,
    Xor,
    /// Shift counts are taken modulo the width.
    Shl,
    Shr,
    Copysign,
}

/// An atomic read-modify-write operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum AtomicOp {
    /// Integers and floats. The others take integers only.
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    Cas,
}

/// An alias class of memory. Accesses to different regions never overlap, unless one of them is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Region {
    Any,
    Array,
    Buffer,
    Field,
    Global,
    /// Memory that does not change while its object lives, such as a string's text or a buffer's capacity. A reference
    /// stored there is not counted, so the code that stores it must keep the object alive.
    Frozen,
    /// Memory that another thread may change, so that each access must happen.
    Volatile,
}

/// The address space of an [`Op::Reserve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Space {
    Stack,
    /// Shared by the threads of a block, on a device.
    Shared,
}

impl Op {
    /// Whether the result depends on the operands alone and nothing else happens.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Make | Field(_)
                | Retag
                | Holds(_)
                | Reinterpret
                | Element
                | Unary(_)
                | Binary(_)
                | MulAdd
                | Compare(_)
                | Overflows(_)
                | Cast
                | Bitcast
                | Select
                | Offset
        )
    }

    /// Whether it refers to something that only the compiler can vouch for, such as a callee and its signature.
    pub(crate) fn needs_compiler(&self) -> bool {
        matches!(self, Op::Call(_) | Op::Request(_) | Op::Elementwise(_) | Op::SetGlobal(_) | Op::Closure(_))
    }

    /// Whether a backend can translate it.
    pub fn is_machine(&self) -> bool {
        use Op::*;
        let is_arithmetic = matches!(self, Unary(_) | Binary(_) | MulAdd | Compare(_) | Overflows(_));
        is_arithmetic
            || matches!(
                self,
                Cast | Bitcast | Select | Offset | Load { .. } | Store { .. } | Atomic(_) | Reserve { .. } | Call(_)
            )
    }

    /// Whether the operation may appear in a function of this stage.
    pub fn is_allowed_in(&self, stage: Stage) -> bool {
        use Op::*;
        match self {
            GetLocal(_) | SetLocal(_) | Bound(_) | GetName(_) | PeekName(_) | SetName(_) | Attribute(_) | Apply(_)
            | CallValue(_) | Closure(_) => stage == Stage::Untyped,
            Yield | Catch => stage != Stage::Lowered,
            Make | Field(_) | Retag | Holds(_) | Reinterpret | Allocate(_) | Element | SetGlobal(_) | Request(_) => {
                stage == Stage::Typed
            }
            Elementwise(_) => stage == Stage::Typed,
            Exchange { .. } | Take { .. } => stage == Stage::Lowered,
            _ => stage != Stage::Untyped,
        }
    }
}
