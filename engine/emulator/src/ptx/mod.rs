//! The syntax of PTX. The parser knows the shape of an instruction, and nothing of what any instruction means.

mod lexer;
mod parser;
mod types;

use jitpad_device::Location;
use rustc_hash::FxHashMap;

pub use self::parser::parse;
pub use self::types::{Class, Type};

#[derive(Debug, thiserror::Error)]
#[error("line {line} of the PTX: {message}")]
pub struct PtxError {
    pub line: u32,
    pub message: String,
}

#[derive(Default)]
pub struct Module<'a> {
    pub variables: FxHashMap<&'a str, Variable<'a>>,
    /// The functions that have a body.
    pub functions: FxHashMap<&'a str, Function<'a>>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub line: u32,
    pub is_kernel: bool,
    pub parameters: Vec<Variable<'a>>,
    pub results: Vec<Variable<'a>>,
    /// The limit on threads per block, from `.maxntid` or `.reqntid`.
    pub max_threads: Option<u32>,
    /// The first scope is the function's body, and the others are the braces nested in it.
    pub scopes: Vec<Scope<'a>>,
    pub instructions: Vec<Instruction<'a>>,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub parent: Option<usize>,
    pub names: FxHashMap<&'a str, Declaration<'a>>,
    /// Numbered registers, as a prefix and a count: `%r<8>` declares `%r0` to `%r7`.
    pub register_families: FxHashMap<&'a str, u64>,
}

pub enum Declaration<'a> {
    Register,
    Variable(Variable<'a>),
    /// The index of the instruction that follows the label.
    Label(usize),
    BranchTargets(Vec<&'a str>),
}

pub struct Variable<'a> {
    pub line: u32,
    pub name: &'a str,
    pub space: Space,
    pub is_extern: bool,
    pub element: Type,
    pub alignment: u64,
    pub size: u64,
    pub initializer: Vec<Datum<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "const" => Self::Const,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Param,
            _ => return None,
        })
    }
}

/// One element of an initializer.
pub enum Datum<'a> {
    Literal(Literal),
    /// The address of a symbol, shifted right by `shift` bits. Packed data lists an address one byte at a time.
    Address {
        symbol: &'a str,
        offset: i64,
        shift: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(u64),
    F32(u32),
    F64(u64),
}

impl Literal {
    /// The bits of the literal as an operand of type `ty`.
    pub fn bits(self, ty: Type) -> u64 {
        match (self, ty) {
            (Self::Integer(value), Type::F32) => (value as i64 as f32).to_bits().into(),
            (Self::Integer(value), Type::F64) => (value as i64 as f64).to_bits(),
            (Self::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Self::F64(bits), Type::F32) => (f64::from_bits(bits) as f32).to_bits().into(),
            (Self::F32(bits), _) => bits.into(),
            (Self::Integer(bits) | Self::F64(bits), _) => bits,
        }
    }
}

pub struct Instruction<'a> {
    pub line: u32,
    pub location: Option<Location>,
    pub scope: usize,
    pub guard: Option<Operand<'a>>,
    /// The opcode with its modifiers, such as `ld.global.f32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug, PartialEq)]
pub enum Operand<'a> {
    Name(&'a str),
    /// `!%p`
    Not(&'a str),
    /// `%r|%p`
    Pair(&'a str, &'a str),
    /// `symbol+8`
    Offset(&'a str, i64),
    Literal(Literal),
    /// `[base+8]`
    Memory {
        base: Option<&'a str>,
        offset: i64,
    },
    /// `{a, b}` or `(a, b)`
    List(Vec<Operand<'a>>),
}
