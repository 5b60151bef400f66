//! A decoded kernel with the functions it calls: what the interpreter runs.
//!
//! Names, modifiers and guards are gone. A PTX instruction becomes one [`Op`] or a few, and every basic block ends in
//! an op that names its successors.

use jitpad_device::Location;

use crate::lanes::{Compute, Operands, Register};

/// An index into [`Program::code`].
pub type Pc = u32;

/// Where the running function's frame starts in the thread's local memory.
pub const FRAME_POINTER: Register = Register(0);
/// Takes the results that nothing reads.
pub const SINK: Register = Register(1);
/// The carry flag of `add.cc` and its relatives.
pub const CARRY: Register = Register(2);
pub const RESERVED_REGISTERS: u32 = 3;

/// The most local memory that a card gives a thread.
pub const MAX_STACK_BYTES: u64 = 512 << 10;

#[derive(Default)]
pub struct Program {
    pub code: Vec<Op>,
    /// Parallel to `code`.
    pub origins: Vec<Origin>,
    /// The kernel comes first.
    pub functions: Vec<Function>,
    pub register_count: u32,
    pub constants: Vec<(Register, u64)>,
    pub specials: Vec<(Register, Special)>,
    pub parameter_bytes: usize,
    /// Padded to where dynamic shared memory starts.
    pub static_shared_bytes: usize,
    pub max_threads: Option<u32>,
}

impl Program {
    pub fn kernel(&self) -> &Function {
        &self.functions[0]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub location: Option<Location>,
    /// Whether the op stands for its PTX instruction in a profile. One op of each instruction does.
    pub is_counted: bool,
}

#[derive(Default)]
pub struct Function {
    pub entry: Pc,
    pub frame_bytes: u64,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// What a recursive call must save.
    pub registers: Vec<Register>,
}

/// A variable in a frame.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
}

/// A plain tag is quicker to dispatch on than one hidden in a field.
#[repr(u8)]
pub enum Op {
    Compute(Compute, Operands),
    Load(Move),
    Store(Move),
    Atomic(Atomic),
    Fence,
    /// Lets other threads run soon.
    Sleep,
    ActiveMask(Register),
    Print {
        result: Register,
        format: Register,
        arguments: Register,
    },
    Collective(Collective),
    Barrier(Barrier),
    Call(Box<Call>),
    Jump(Pc),
    Branch {
        condition: Register,
        if_true: Pc,
        if_false: Pc,
    },
    Switch {
        index: Register,
        targets: Box<[Pc]>,
    },
    Return,
    Exit,
    Trap(&'static str),
}

impl Op {
    pub fn targets_mut(&mut self) -> Vec<&mut Pc> {
        match self {
            Self::Jump(target) => vec![target],
            Self::Branch { if_true, if_false, .. } => vec![if_true, if_false],
            Self::Switch { targets, .. } => targets.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    pub space: AddressSpace,
    pub base: Register,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    Generic,
    /// Constant memory too.
    Global,
    Shared,
    Local,
    KernelParameters,
    /// The arguments and results of calls. They lie in local memory, but may be partly undefined.
    CallParameters,
}

/// A load or a store of a scalar or a vector.
pub struct Move {
    pub address: Address,
    pub registers: [Register; 4],
    pub count: u8,
    pub element_bytes: u8,
    pub is_signed: bool,
    /// `.relaxed` or stronger. Volatile is not enough, because a sanitized build makes every access volatile.
    pub is_atomic: bool,
}

pub struct Atomic {
    pub address: Address,
    pub result: Register,
    pub sources: [Register; 2],
    pub bytes: u8,
    pub kind: AtomicKind,
    /// From the old value and the sources to the new value.
    pub update: fn(u64, u64, u64) -> u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtomicKind {
    Exchange,
    CompareAndSwap,
    /// `add`, `inc`, `dec` and `xor`, whose intermediate values mean nothing to a plain read.
    Accumulate,
    /// `min`, `max`, `and` and `or`, which programs often skip after a plain read.
    Narrow,
}

/// An operation that the lanes in `members` do together.
pub struct Collective {
    pub kind: CollectiveKind,
    pub members: Register,
    /// What each lane shows the others.
    pub value: Register,
    pub result: Register,
    pub predicate_result: Register,
}

#[derive(Clone, Copy)]
pub enum CollectiveKind {
    Sync,
    Shuffle { mode: ShuffleMode, lane: Register, clamp: Register },
    Ballot,
    All,
    Any,
    Uniform,
    MatchAny,
    MatchAll,
    Reduce(fn(u32, u32) -> u32),
}

#[derive(Clone, Copy)]
pub enum ShuffleMode {
    Up,
    Down,
    Butterfly,
    Index,
}

pub struct Barrier {
    pub number: Register,
    pub reduction: Option<Reduction>,
}

#[derive(Clone, Copy)]
pub struct Reduction {
    pub predicate: Register,
    pub result: Register,
    /// From the number of threads whose predicate holds, and the number of threads.
    pub combine: fn(u32, u32) -> u64,
}

pub struct Call {
    /// Holds the address of the function.
    pub callee: Register,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// A value that is fixed while a thread runs. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadIndex(usize),
    BlockSize(usize),
    BlockIndex(usize),
    GridSize(usize),
    Lane,
    Warp,
    LaneMask { below: bool, own: bool, above: bool },
    DynamicSharedStart,
    DynamicSharedBytes,
    TotalSharedBytes,
}
