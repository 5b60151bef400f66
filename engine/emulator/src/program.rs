//! The form of a kernel that the interpreter runs, including the functions that it calls.
//!
//! Decoding has resolved names, modifiers and guards. A PTX instruction becomes one or a few [`Op`]s, and every basic
//! block ends in an op that names its successors.

use std::ops::Range;

use jitpad_device::Location;

use crate::lanes::{Compute, Operands, Register};

/// An index into [`Program::code`].
pub type Pc = u32;

/// Where the running function's frame starts in the thread's local memory.
pub const FRAME_POINTER: Register = Register(0);
/// Receives results that nothing reads.
pub const SINK: Register = Register(1);
/// The carry flag of `add.cc`, `addc` and similar instructions.
pub const CARRY: Register = Register(2);
pub const RESERVED_REGISTERS: u32 = 3;

/// The maximum local memory of a thread, as on a GPU.
pub const MAX_STACK_BYTES: u64 = 512 << 10;

#[derive(Clone, Default)]
pub struct Program {
    /// The ops that each warp runs once, however many blocks it serves.
    pub prologue: Vec<Op>,
    pub code: Vec<Op>,
    /// The origin of each op in `code`.
    pub origins: Vec<Origin>,
    /// The kernel, followed by the functions that it calls.
    pub functions: Vec<Function>,
    pub register_count: u32,
    pub constants: Vec<(Register, u64)>,
    pub specials: Vec<(Register, Special)>,
    pub parameter_bytes: usize,
    /// The size of static shared memory, padded to the start of dynamic shared memory.
    pub static_shared_bytes: usize,
    /// The name and the offsets of each static shared variable.
    pub shared_variables: Vec<(String, Range<usize>)>,
    pub constant_bytes: usize,
    pub max_threads: Option<u32>,
}

impl Program {
    pub fn kernel(&self) -> &Function {
        &self.functions[0]
    }

    /// Whether a thread can get from one op to another without returning.
    pub fn reaches(&self, from: Pc, to: Pc) -> bool {
        let mut is_seen = vec![false; self.code.len()];
        let mut pending = vec![from];
        while let Some(pc) = pending.pop() {
            if !std::mem::replace(&mut is_seen[pc as usize], true) {
                match &self.code[pc as usize] {
                    Op::Return | Op::Exit | Op::Trap(_) => {}
                    &Op::Jump(target) => pending.push(target),
                    &Op::Branch { if_true, if_false, .. } => pending.extend([if_true, if_false]),
                    Op::Switch { targets, .. } => pending.extend(targets),
                    _ => pending.push(pc + 1),
                }
            }
        }
        is_seen[to as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub location: Option<Location>,
    /// Whether a profile counts this op as its PTX instruction. Exactly one op of each instruction is counted.
    pub is_counted: bool,
    pub class: OpClass,
}

/// What the sanitizer and the profiler need to know about an [`Op::Compute`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OpClass {
    #[default]
    Other,
    /// `selp`, whose result depends on only one of its first two sources.
    Select,
    /// Part of an instruction that does this many floating-point operations.
    Flops(u8),
}

#[derive(Clone, Default)]
pub struct Function {
    pub entry: Pc,
    pub frame_bytes: u64,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    /// The function's registers, which a recursive call must save.
    pub registers: Vec<Register>,
}

/// A variable in a frame.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
}

/// One step of the interpreter. `repr(u8)` gives it an explicit tag, which is faster to dispatch on than a niche.
#[derive(Clone)]
#[repr(u8)]
pub enum Op {
    Compute(Compute, Operands),
    Load(MemoryAccess),
    Store(MemoryAccess),
    Atomic(Atomic),
    Fence(Scope),
    /// Yields to other threads, for `nanosleep`.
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

/// The threads that a fence orders memory for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    Device,
}

impl Op {
    /// The registers that the op writes.
    pub fn results(&self) -> impl Iterator<Item = Register> {
        let (first, second): (&[Register], _) = match self {
            Self::Compute(_, operands) => (&[], Some(operands.result)),
            Self::Load(load) => (&load.registers[..load.count.into()], None),
            Self::Atomic(Atomic { result, .. }) | Self::ActiveMask(result) | Self::Print { result, .. } => {
                (&[], Some(*result))
            }
            Self::Collective(it) => (std::slice::from_ref(&it.result), Some(it.predicate_result)),
            Self::Barrier(barrier) => (&[], barrier.reduction.map(|reduction| reduction.result)),
            _ => (&[], None),
        };
        first.iter().copied().chain(second)
    }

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
    /// Global and constant memory.
    Global,
    Shared,
    Local,
    KernelParameters,
    /// The arguments and results of calls. They are in local memory, but reading undefined bytes of them is no fault.
    CallParameters,
}

/// A load or a store of a scalar or a vector.
#[derive(Clone)]
pub struct MemoryAccess {
    pub address: Address,
    pub registers: [Register; 4],
    pub count: u8,
    pub element_bytes: u8,
    pub is_signed: bool,
    /// Whether the access is `.relaxed` or stronger. Volatile does not count, since a sanitized build makes every
    /// access volatile.
    pub is_atomic: bool,
}

impl MemoryAccess {
    pub fn bytes(&self) -> usize {
        usize::from(self.element_bytes) * usize::from(self.count)
    }
}

#[derive(Clone)]
pub struct Atomic {
    pub address: Address,
    pub result: Register,
    pub sources: [Register; 2],
    pub bytes: u8,
    pub kind: AtomicKind,
    /// Computes the new value from the old value and the two sources.
    pub update: fn(u64, u64, u64) -> u64,
    /// Whether `update` adds integers, which is common enough to be done without calling it.
    pub is_integer_sum: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtomicKind {
    Exchange,
    CompareAndSwap,
    /// `add`, `inc`, `dec` and `xor`. Their intermediate values are meaningless, so a concurrent plain read is a race.
    Accumulate,
    /// `min`, `max`, `and` and `or`. Programs often do a plain read first to skip these, so that is not a race.
    Idempotent,
}

/// An operation that the lanes in `members` do together.
#[derive(Clone)]
pub struct Collective {
    pub kind: CollectiveKind,
    pub members: Register,
    /// The value that each lane contributes.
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

#[derive(Clone)]
pub struct Barrier {
    pub number: Register,
    pub reduction: Option<Reduction>,
}

#[derive(Clone, Copy)]
pub struct Reduction {
    pub predicate: Register,
    pub result: Register,
    /// Computes the result from the number of threads whose predicate holds, and the total number of threads.
    pub combine: fn(u32, u32) -> u64,
}

#[derive(Clone)]
pub struct Call {
    /// Holds the address of the function.
    pub callee: Register,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// A special register whose value is fixed while a thread runs. An axis is 0, 1 or 2.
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
