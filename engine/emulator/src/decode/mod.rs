//! Decodes parsed PTX into a [`Program`] that holds the kernel, and only the functions and data that it reaches.

mod calls;
mod convert;
mod float;
mod function;
mod integer;
mod layout;
mod libdevice;
mod memory;
mod opcode;
mod operands;
mod rounding;
mod sync;

use rustc_hash::FxHashMap;

use self::function::Decoder;
use crate::lanes::Register;
use crate::memory::{FUNCTION_WINDOW, Heap, window_start};
use crate::program::{Program, RESERVED_REGISTERS, Special};
use crate::ptx::{self, Datum, Module, PtxError, Space, Variable};

/// Why an instruction cannot be decoded. [`DecodeError::at`] adds its line and name.
enum Refusal {
    Unsupported,
    BadOperands,
    Other(String),
}

type Result<T> = std::result::Result<T, Refusal>;

/// Decodes `kernel`. The addresses of the variables that it allocates are added to `data`, even on failure, and the
/// caller must free them.
pub fn decode<'a>(
    module: &'a Module<'a>,
    kernel: &'a ptx::Function<'a>,
    heap: &mut Heap,
    data: &mut Vec<u64>,
) -> std::result::Result<Program, PtxError> {
    let mut linker = Linker {
        module,
        heap,
        data,
        program: Program { register_count: RESERVED_REGISTERS, max_threads: kernel.max_threads, ..Program::default() },
        functions: vec![kernel],
        addresses: FxHashMap::default(),
        uninitialized: Vec::new(),
        constants: FxHashMap::default(),
        specials: FxHashMap::default(),
        dynamic_shared_alignment: 1,
    };
    let mut bodies = Vec::new();
    while let Some(&function) = linker.functions.get(bodies.len()) {
        let (function, blocks) = Decoder::new(&mut linker, function).decode()?;
        linker.program.functions.push(function);
        bodies.push(blocks);
        while let Some((variable, address)) = linker.uninitialized.pop() {
            linker.initialize(variable, address).map_err(|refusal| refusal.at(variable.line, variable.name))?;
        }
    }

    let mut program = linker.program;
    // Lay out callees before callers. The lowest program counter runs first, so a warp then reconverges after a call.
    for (index, blocks) in bodies.into_iter().enumerate().rev() {
        program.functions[index].entry = layout::append(blocks, &mut program);
    }
    program.static_shared_bytes = program.static_shared_bytes.next_multiple_of(linker.dynamic_shared_alignment);
    Ok(program)
}

impl Refusal {
    fn at(self, line: u32, name: &str) -> PtxError {
        let message = match self {
            Self::Unsupported => format!("the emulator does not support `{name}`"),
            Self::BadOperands => format!("`{name}` has the wrong operands"),
            Self::Other(message) => message,
        };
        PtxError { line, message }
    }
}

/// The state shared by all the functions of a program while it is decoded.
struct Linker<'a, 'h> {
    module: &'a Module<'a>,
    heap: &'h mut Heap,
    data: &'h mut Vec<u64>,
    program: Program,
    /// The functions reached so far, in the order of [`Program::functions`].
    functions: Vec<&'a ptx::Function<'a>>,
    /// The addresses of variables, keyed by identity because variables in different scopes may share a name.
    addresses: FxHashMap<*const Variable<'a>, u64>,
    uninitialized: Vec<(&'a Variable<'a>, u64)>,
    constants: FxHashMap<u64, Register>,
    specials: FxHashMap<Special, Register>,
    dynamic_shared_alignment: usize,
}

impl<'a> Linker<'a, '_> {
    fn new_register(&mut self) -> Register {
        self.program.register_count += 1;
        Register(self.program.register_count - 1)
    }

    fn constant(&mut self, value: u64) -> Register {
        if !self.constants.contains_key(&value) {
            let register = self.new_register();
            self.constants.insert(value, register);
            self.program.constants.push((register, value));
        }
        self.constants[&value]
    }

    fn special(&mut self, special: Special) -> Register {
        if !self.specials.contains_key(&special) {
            let register = self.new_register();
            self.specials.insert(special, register);
            self.program.specials.push((register, special));
        }
        self.specials[&special]
    }

    fn function_address(&mut self, name: &str) -> Option<u64> {
        let function = self.module.functions.get(name).filter(|function| !function.is_kernel)?;
        let index = self.functions.iter().position(|&known| std::ptr::eq(known, function)).unwrap_or_else(|| {
            self.functions.push(function);
            self.functions.len() - 1
        });
        Some(window_start(FUNCTION_WINDOW) + index as u64)
    }

    /// Returns a register that holds the address, within its state space, of a variable that is not in a stack frame.
    fn variable_base(&mut self, variable: &'a Variable<'a>) -> Result<Register> {
        if variable.space == Space::Shared && variable.is_extern {
            self.dynamic_shared_alignment = self.dynamic_shared_alignment.max(variable.alignment as usize);
            return Ok(self.special(Special::DynamicSharedStart));
        }
        self.variable_address(variable).map(|address| self.constant(address))
    }

    fn variable_address(&mut self, variable: &'a Variable<'a>) -> Result<u64> {
        if let Some(&address) = self.addresses.get(&(variable as *const _)) {
            return Ok(address);
        }
        let name = variable.name;
        let address = match variable.space {
            _ if variable.is_extern => return Err(Refusal::Other(format!("`{name}` is declared but not defined"))),
            Space::Shared => {
                let offset = self.program.static_shared_bytes.next_multiple_of(variable.alignment as usize);
                self.program.static_shared_bytes = offset + variable.size as usize;
                offset as u64
            }
            Space::Global | Space::Const => {
                let address = self.heap.allocate(variable.size as usize);
                let address = address.ok_or_else(|| Refusal::Other(format!("out of memory for `{name}`")))?;
                self.data.push(address);
                self.uninitialized.push((variable, address));
                address
            }
            Space::Local | Space::Param => return Err(Refusal::Other(format!("`{name}` is outside any function"))),
        };
        self.addresses.insert(variable, address);
        Ok(address)
    }

    /// Writes a variable's initializer. Elements without an initial value are zero.
    fn initialize(&mut self, variable: &Variable<'a>, address: u64) -> Result<()> {
        let mut image = Vec::new();
        for datum in &variable.initializer {
            let bits = match *datum {
                Datum::Literal(literal) => literal.bits(variable.element),
                Datum::Address { symbol, offset, shift } => {
                    let address = match self.module.variables.get(symbol) {
                        Some(target) => self.variable_address(target)?,
                        None => self.function_address(symbol).ok_or_else(|| undeclared(symbol))?,
                    };
                    address.wrapping_add_signed(offset) >> shift
                }
            };
            image.extend_from_slice(&bits.to_le_bytes()[..variable.element.bytes() as usize]);
        }
        let (allocation, _) = self.heap.locate(address);
        allocation.region.write(0, variable.size as usize)[..image.len()].copy_from_slice(&image);
        allocation.is_constant = variable.space == Space::Const;
        Ok(())
    }
}

fn undeclared(name: &str) -> Refusal {
    Refusal::Other(format!("`{name}` is not declared, or is a special register that the emulator does not support"))
}

/// Evaluates `$body` with `$alias` standing for the Rust integer type that matches a PTX type.
macro_rules! with_integer {
    ($ty:expr, $alias:ident => $body:expr) => {
        $crate::decode::with_type!($ty, $alias => $body;
            Unsigned 8 u8, Unsigned 16 u16, Unsigned 32 u32, Unsigned 64 u64,
            Signed 8 i8, Signed 16 i16, Signed 32 i32, Signed 64 i64)
    };
}

/// Evaluates `$body` with `$alias` standing for `f32` or `f64`.
macro_rules! with_float {
    ($ty:expr, $alias:ident => $body:expr) => {
        $crate::decode::with_type!($ty, $alias => $body; Float 32 f32, Float 64 f64)
    };
}

/// Evaluates `$body` with `$alias` standing for the listed Rust type. Rejects the instruction if its type is not
/// listed.
macro_rules! with_type {
    ($ty:expr, $alias:ident => $body:expr; $($class:ident $bits:literal $rust:ty),*) => {
        match $ty {
            $($crate::ptx::Type { class: $crate::ptx::Class::$class, bits: $bits } => {
                type $alias = $rust;
                $body
            })*
            _ => return Err($crate::decode::Refusal::Unsupported),
        }
    };
}

use {with_float, with_integer, with_type};
